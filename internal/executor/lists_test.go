package executor_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

func TestTheInspectionRoundInTheOffice(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it is a long drive")
	}
	r := inOffice(t, settings{"tree": "../../config/examples/inspection.xml", "until": "done"}, simrobot.Options{})
	var photos [][2]float64
	var reports []string
	_, err := r.operator.Serve("take_photo", "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) {
		photos = append(photos, [2]float64{math.Round(r.robot.Pose().X*10) / 10, math.Round(r.robot.Pose().Y*10) / 10})
		reply(rosmsg.Message{"success": true})
	})
	require.NoError(t, err)
	_, err = r.operator.Subscribe("inspection_report", "std_msgs/msg/String", ros.Reliable, func(m rosmsg.Message) { reports = append(reports, m.Text("data")) })
	require.NoError(t, err)
	thermometer := r.advertise("temperature", "sensor_msgs/msg/Temperature")
	loop.Every(r.loop, 500*time.Millisecond, func() { thermometer(rosmsg.Message{"temperature": 32.0}) })

	r.passes(2.5)
	r.do("emergency on")
	r.stays(2 * time.Second)
	r.do("emergency off")
	r.passes(4.5)
	r.mustTrigger("pause")
	r.mustTrigger("resume")
	r.drivesUntil("the end of the round", 2*time.Minute, func(simrobot.Snapshot) bool { return len(r.finished) > 0 })
	r.run(time.Second)
	assert.Equal(t, []error{nil}, r.finished)
	assert.Equal(t, [][2]float64{{1.5, 1.5}, {6.5, 1.5}, {4.5, 1}, {2, -0.5}, {2, -0.5}, {2, -0.5}}, photos)
	assert.Equal(t, []string{"Skipped: Desk"}, reports)
}

const overStops = `<ForEach items="{stops}" item="{stop}" skip_failed="true" skipped="{skipped}"><NavigateToGoal goal="{stop}"/></ForEach>`

func TestEachOfManyEqualStopsGetsItsGoal(t *testing.T) {
	stops := strings.Fields(strings.Repeat("0.1;0;0 ", 10))
	r := newRig(t, settings{"tree": treeFile(t, overStops), "blackboard.stops": stops, "until": "done"}, simrobot.Options{})
	r.run(20 * time.Second)
	assert.Equal(t, []error{nil}, r.finished)
	assert.Equal(t, 10, r.robot.Counts().Succeeded)
}

func TestAStopThatAnOperatorCancelsIsNotSkipped(t *testing.T) {
	for _, xml := range []string{overStops, `<ReactiveFallback><CheckOperator/>` + overStops + `</ReactiveFallback>`} {
		r := newRig(t, settings{"tree": treeFile(t, xml), "blackboard.stops": "50;0;0|60;0;0"}, simrobot.Options{})
		operator := r.rviz()
		r.drives(50)
		r.run(time.Second)
		operator.cancelAll()
		r.staysStill(3 * time.Second)
		r.mustTrigger("resume")
		r.drives(50)
	}
}

func TestAFolderWithABrokenTreeRunsAndIsReloaded(t *testing.T) {
	folder := t.TempDir()
	save := func(name, xml string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(xml), 0o600))
	}
	save("main.xml", `<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><NavigateToGoal goal="50;0;0"/></BehaviorTree></root>`)
	save("Go.xml", `<NavigateToGoal gaol="{to}"/>`)
	r := newRig(t, settings{"tree": folder}, simrobot.Options{})
	assert.Contains(t, r.log.String(), `warning: the tree \"Go\" cannot run: NavigateToGoal has no port`)
	refused := r.execute("Go", "5;0;0")
	assert.Equal(t, ros.GoalAborted, refused.state)
	assert.Contains(t, refused.reason, `Go.xml:1: NavigateToGoal has no port "gaol"`)
	r.drives(50)

	save("Go.xml", `<NavigateToGoal goal="{to}"/>`)
	r.mustTrigger("reload")
	r.execute("Go", "5;0;0")
	r.drives(5)
}

func TestAGoalThatTheTreeWorksOutLeavesAWallButDoesNotNearIt(t *testing.T) {
	for name, work := range map[string]string{
		"a loop":   `<ForEach items="%s|" item="{to}"><NavigateToGoal goal="{to}"/></ForEach>`,
		"a script": `<Sequence><Script code="to := '%s'"/><NavigateToGoal goal="{to}"/></Sequence>`,
	} {
		start := func(t *testing.T, goal string) *rig {
			xml := `<ReactiveFallback><CheckObstacle/>` + fmt.Sprintf(work, goal) + `</ReactiveFallback>`
			return inOffice(t, settings{"tree": treeFile(t, xml)}, simrobot.Options{})
		}
		t.Run(name+" that leads away", func(t *testing.T) { start(t, "1.5;0;0").passes(1) })
		t.Run(name+" that leads ahead", func(t *testing.T) {
			r := start(t, "-3;0;0")
			r.stays(5 * time.Second)
			assert.Zero(t, r.robot.Counts())
			assert.Contains(t, r.statusText(), "CheckObstacle succeeded")
		})
	}
}
