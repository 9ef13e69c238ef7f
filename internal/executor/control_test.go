package executor_test

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

var slowToStop = simrobot.Options{Faults: simrobot.Faults{StopDelay: time.Second}}

func TestLifecycle(t *testing.T) {
	r := newRig(t, settings{"blackboard.goal": "50;0;0", "autostart": false}, slowToStop)
	assert.Equal(t, "unconfigured", r.state())
	ok, message := r.trigger("reload")
	assert.False(t, ok)
	assert.Contains(t, message, "configure it")

	for round := 1; round <= 2; round++ {
		require.True(t, r.transition("configure"))
		assert.Equal(t, "inactive", r.state())
		assert.Nil(t, r.drivingTo())

		require.True(t, r.transition("activate"))
		r.run(time.Second)
		assert.Equal(t, 50.0, r.drivingTo())

		require.True(t, r.transition("deactivate"))
		assert.Equal(t, simrobot.Counts{Accepted: round, Cancelled: round}, r.robot.Counts(), "it answers once the goal has ended")
		require.True(t, r.transition("cleanup"))
	}
	require.True(t, r.transition("shutdown"))
	assert.Equal(t, "finalized", r.state())
}

func TestPauseAndResume(t *testing.T) {
	r := newRig(t, mission, slowToStop)
	r.mustTrigger("pause")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts(), "it answers once the goal has ended")
	r.mustTrigger("reload")
	r.run(time.Minute)
	assert.Equal(t, "paused", r.state())
	assert.Nil(t, r.drivingTo())
	assert.Contains(t, r.status.Text("last_stop"), "~/pause")

	r.mustTrigger("resume")
	r.run(time.Second)
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestAPauseThatCannotStopTheRobotSaysSo(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{RefuseCancels: true}})
	ok, message := r.trigger("pause")
	assert.False(t, ok)
	assert.Contains(t, message, "the robot may still be moving")
}

func TestReload(t *testing.T) {
	path := treeFile(t, `<NavigateToGoal goal="50;0;0"/>`)
	r := newRig(t, settings{"tree": path}, slowToStop)

	require.NoError(t, os.WriteFile(path, []byte("<Sequence>\n<NavigateToGaol/></Sequence>"), 0o644))
	ok, message := r.trigger("reload")
	assert.False(t, ok)
	assert.Contains(t, message, "tree.xml:2")
	r.run(5 * time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts(), "a broken file leaves the running tree alone")

	require.NoError(t, os.WriteFile(path, []byte(`<NavigateToGoal goal="60;0;0"/>`), 0o644))
	r.mustTrigger("reload")
	r.run(5 * time.Second)
	assert.Equal(t, 60.0, r.drivingTo())
	assert.Equal(t, simrobot.Counts{Accepted: 2, Cancelled: 1, Running: 2}, r.robot.Counts())
}

func TestAReloadKeepsTheGoalAndTheHold(t *testing.T) {
	r := newRig(t, nil, simrobot.Options{})
	require.NoError(t, r.params.Put("blackboard.goal", "50;0;0"))
	r.do("emergency on")
	accepted := r.robot.Counts().Accepted
	r.mustTrigger("reload")
	r.run(5 * time.Second)
	assert.Equal(t, accepted, r.robot.Counts().Accepted)
	r.do("emergency off")
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestAValueThatAPortCannotReadIsRefused(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	assert.ErrorContains(t, r.params.Put("blackboard.goal", "kitchen"), `port "goal" of NavigateToGoal cannot read {goal}: "kitchen" is not a pose`)
	r.run(time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts())
}

func TestAStartingValueThatAPortCannotReadIsReported(t *testing.T) {
	r := newRig(t, settings{"blackboard.base": "dock"}, simrobot.Options{})
	assert.Contains(t, r.log.String(), "ReturnToBase cannot read {base}", "long before the battery is low")
}

func TestARefusedResumeLeavesThePause(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.mustTrigger("pause")
	require.True(t, r.transition("deactivate"))
	ok, _ := r.trigger("resume")
	require.False(t, ok)
	require.True(t, r.transition("activate"))
	assert.Equal(t, "paused", r.state())
}

func TestAPauseThatIsUndoneDoesNotClaimToHold(t *testing.T) {
	r := newRig(t, mission, slowToStop)
	resume, err := r.operator.Connect("bt_executor/resume", "std_srvs/srv/Trigger", nil)
	require.NoError(t, err)
	r.loop.After(500*time.Millisecond, func() { resume.Call(nil, func(rosmsg.Message, error) {}) })
	ok, message := r.trigger("pause")
	assert.False(t, ok)
	assert.Contains(t, message, "~/resume was called")
}

func TestAMisspeltKeyIsReported(t *testing.T) {
	r := newRig(t, settings{"blackboard.bsae": "0;0;0", "blackboard.goal": "1;0;0", "blackboard.goal2": "2;0;0", "blackboard.other": true}, simrobot.Options{})
	require.NoError(t, r.params.Put("blackboard.gaol", "3;0;0"))
	assert.Equal(t, []string{
		`key \"bsae\"; did you mean \"base\"?`, `key \"gaol\"; did you mean \"goal\"?`,
	}, regexp.MustCompile(`key .*\?`).FindAllString(r.log.String(), -1))
}

func TestOneTreeCannotGiveAnActionTwoTypes(t *testing.T) {
	const drive = `<NavigateToGoal goal="50;0;0"/>`
	r := newRig(t, settings{"tree": treeFile(t, drive)}, simrobot.Options{})
	r.drives(50)
	require.NoError(t, r.params.Put("tree", treeFile(t, `<Sequence><RosAction action="navigate_to_pose" type="nav2_msgs/action/Spin"/>`+drive+`</Sequence>`)))
	ok, message := r.trigger("reload")
	assert.False(t, ok)
	assert.Contains(t, message, "/navigate_to_pose is already in use as nav2_msgs/action/Spin, so it cannot also be nav2_msgs/action/NavigateToPose")
	r.run(2 * time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts())
}
