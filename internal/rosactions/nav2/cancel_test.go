package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

const somePath = `path="{poses: [{}]}"`

// sendAsAnother has another client start a goal.
func sendAsAnother(r *leaftest.Rig, action, typeName string) {
	client, err := r.Robot.WatchAction("/"+action, ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {}})
	require.NoError(r, err)
	typ, err := leaftest.Types.Action(typeName)
	require.NoError(r, err)
	require.NoError(r, client.SetType(typ))
	r.Run(leaftest.Moment)
	request, err := ros.EncodeGoal(typ, ros.GoalID{1}, nil)
	require.NoError(r, err)
	client.SendGoal(request, func(bool) {})
	r.Run(leaftest.Moment)
}

func TestEachCancelEndsAnotherClientsGoal(t *testing.T) {
	for xml, action := range map[string]string{
		`<CancelControl server_timeout="10"/>`: "follow_path", `<CancelSpin/>`: "spin", `<CancelBackUp/>`: "backup", `<CancelWait/>`: "wait",
		`<CancelDriveOnHeading/>`: "drive_on_heading", `<CancelAssistedTeleop/>`: "assisted_teleop",
		`<CancelComputeAndTrackRoute/>`: "compute_and_track_route", `<CancelSpin server_name="turn"/>`: "turn",
	} {
		t.Run(xml, func(t *testing.T) {
			r := leaftest.New(t)
			s := r.Serve(action, "nav2_msgs/Wait")
			s.StopIn = time.Hour
			sendAsAnother(r, action, "nav2_msgs/Wait")
			r.Start(xml)
			r.Run(100 * time.Millisecond)
			assert.Equal(t, ros.GoalCanceling, s.Last().State())
			assert.Equal(t, bt.Success, r.Status())
		})
	}
}

func TestACancelNeedsItsServer(t *testing.T) {
	r := leaftest.New(t)
	r.Start(`<CancelControl wait_for_server="1"/>`)
	r.Expect(bt.Running, "waiting for the action server /follow_path")
	r.Run(time.Second)
	r.Expect(bt.Failure, "the action server /follow_path did not appear in 1s")
}

func TestACancelWithNothingToDoInterruptsNothing(t *testing.T) {
	r := leaftest.New(t)
	r.Serve("spin", "nav2_msgs/Spin")
	controller := r.Serve("follow_path", "nav2_msgs/FollowPath")
	r.KeepRunning(`<ReactiveSequence><CancelSpin/><FollowPath ` + somePath + `/></ReactiveSequence>`)
	r.Run(2 * time.Second)
	require.Len(t, controller.Goals, 1)
	assert.Equal(t, ros.GoalExecuting, controller.Last().State())
}

func TestWhatALeafMakesOfItsOwnTreesCancel(t *testing.T) {
	for _, c := range []struct {
		leaf, cancel, action, typeName string
		want                           bt.Status
	}{
		{`<Spin/>`, "CancelSpin", "spin", "Spin", bt.Success},
		{`<Wait/>`, "CancelWait", "wait", "Wait", bt.Success},
		{`<FollowPath ` + somePath + `/>`, "CancelControl", "follow_path", "FollowPath", bt.Failure},
		{`<NavigateToPose goal="1;0;0"/>`, "CancelControl", "navigate_to_pose", "NavigateToPose", bt.Failure},
	} {
		t.Run(c.leaf, func(t *testing.T) {
			r := leaftest.New(t)
			s := r.Serve(c.action, "nav2_msgs/"+c.typeName)
			r.Start(`<Parallel success_threshold="2">` + c.leaf + `<Delay delay_msec="1000"><` + c.cancel + `/></Delay></Parallel>`)
			if c.action == "navigate_to_pose" {
				r.Serve("follow_path", "nav2_msgs/FollowPath")
				sendAsAnother(r, "follow_path", "nav2_msgs/FollowPath")
			}
			r.Run(2 * time.Second)
			require.Len(t, s.Goals, 1)
			assert.Equal(t, ros.GoalCanceled, s.Last().State())
			assert.Equal(t, c.want, r.Status())
			assert.NotContains(t, r.Logged.String(), "someone else")
			if c.want == bt.Failure {
				r.Expect(bt.Failure, "CancelControl cancelled the goal on /follow_path")
			}
		})
	}
}

func TestTheRobotWaitsAfterCancelControlAndThenGoesOn(t *testing.T) {
	r := leaftest.New(t)
	controller, waits := r.Serve("follow_path", "nav2_msgs/FollowPath"), r.Serve("wait", "nav2_msgs/Wait")
	r.Start(`<Sequence><Script code="blocked := false"/><ReactiveSequence>
		<SequenceWithMemory _skipIf="!blocked"><CancelControl/><Wait/><Script code="blocked := false"/></SequenceWithMemory>
		<FollowPath ` + somePath + `/>
	</ReactiveSequence></Sequence>`)
	r.Set("blocked", true)
	r.Tick()
	r.Run(200 * time.Millisecond)
	require.Len(t, controller.Goals, 1)
	assert.Equal(t, ros.GoalCanceled, controller.Last().State())
	waits.Finish(ros.GoalSucceeded, nil)
	require.Len(t, controller.Goals, 2)
	controller.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}
