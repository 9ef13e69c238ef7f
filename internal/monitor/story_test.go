package monitor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
)

const obstacleHalt = "NavigateToGoal halted: CheckObstacle succeeded (0.32 m < 0.5 m)"

func (r *rig) drive(id byte) {
	delete(r.answers, "CheckObstacle")
	r.tick(r.event(ledger.Sent, id, ""))
	r.Goal(r.event(ledger.Accepted, id, ""))
}

func (r *rig) block(id byte) {
	r.answers["CheckObstacle"] = answer{bt.Success, "0.32 m < 0.5 m"}
	r.tick(r.event(ledger.CancelAsked, id, "CheckObstacle succeeded (0.32 m < 0.5 m)"))
}

func TestAHaltIsToldWithItsCauseAndItsGoalsEnd(t *testing.T) {
	r, v := virtualRig(t, mission)
	assert.Zero(t, r.LastStop())
	r.drive(1)
	v.RunFor(time.Minute)
	r.block(1)
	halted := v.Now()
	assert.Equal(t, story.Stop{Time: halted, Text: obstacleHalt, UID: navigateUID}, r.LastStop())
	v.RunFor(12 * ms)
	r.Goal(r.event(ledger.Ended, 1, "canceled"))
	v.RunFor(0)

	assert.Equal(t, []string{
		"INFO NavigateToGoal started",
		"INFO " + obstacleHalt,
		"INFO the tree Mission succeeded: CheckObstacle succeeded (0.32 m < 0.5 m)",
		"INFO " + obstacleHalt + "; goal ended 12 ms later",
	}, r.logged())
	assert.Equal(t, story.Stop{Time: halted, Text: obstacleHalt + "; goal ended 12 ms later", UID: navigateUID}, r.LastStop())

	var last []string
	for _, e := range r.entries[len(r.entries)-5:] {
		last = append(last, strings.Fields(e.Text)[0])
	}
	assert.Equal(t, []string{"CheckObstacle", "NavigateToGoal", "the", "asked", "NavigateToGoal"}, last, "cause before effect")
}

func TestAGoalThatOutlivesItsTreeNamesNoNodeOfTheNext(t *testing.T) {
	r, v := virtualRig(t, mission)
	r.drive(1)
	require.NoError(t, r.tree.Halt("the tree was reloaded"))
	r.load(mission)
	r.tick()
	v.RunFor(1500 * ms)
	r.Goal(r.event(ledger.Ended, 1, "aborted"))
	assert.Equal(t, "NavigateToGoal halted: the tree was reloaded; goal ended 1.5 s later (aborted)", r.LastStop().Text)
	assert.Zero(t, r.entries[len(r.entries)-1].UID)
}

func TestALateGoalDoesNotHideANewerStop(t *testing.T) {
	r, v := virtualRig(t, mission)
	r.drive(1)
	r.block(1)
	v.RunFor(ms)
	r.answers = map[string]answer{"NavigateToGoal": {bt.Failure, "no server"}}
	r.tick()
	r.Goal(r.event(ledger.Ended, 1, "canceled"))
	assert.Equal(t, "NavigateToGoal failed: no server", r.LastStop().Text)
}

func TestArrivingIsAStopToo(t *testing.T) {
	r, _ := virtualRig(t, mission)
	r.drive(1)
	r.answers["NavigateToGoal"] = answer{status: bt.Success}
	r.tick()
	assert.Equal(t, "NavigateToGoal succeeded", r.LastStop().Text)
}

func TestAHaltOutsideATickIsToldUnasked(t *testing.T) {
	r, v := virtualRig(t, mission)
	r.tick()
	r.State("paused", "asked by a service call")
	r.State("paused", "asked by a service call")
	require.NoError(t, r.tree.Halt("paused"))
	v.RunFor(0)
	assert.Equal(t, []string{
		"INFO NavigateToGoal started", "INFO the executor is paused: asked by a service call", "INFO NavigateToGoal halted: paused",
	}, r.logged())
}

func TestAnInstantActionIsToldOncePerEmergency(t *testing.T) {
	r, _ := virtualRig(t, mission)
	r.answers["Brake"] = answer{status: bt.Success}
	for range 2 {
		delete(r.answers, "CheckEmergency")
		r.tick()
		r.logged()
		r.answers["CheckEmergency"] = answer{status: bt.Success}
		for range 50 {
			r.tick()
		}
		assert.Equal(t, []string{
			"INFO Brake succeeded", "INFO NavigateToGoal halted: Brake succeeded", "INFO the tree Mission succeeded: Brake succeeded",
		}, r.logged())
	}
}

func TestALongWaitIsToldEverMoreRarely(t *testing.T) {
	r, v := virtualRig(t, mission)
	r.answers["NavigateToGoal"] = answer{why: "waiting for the server"}
	r.tick()
	v.RunFor(time.Minute)
	r.block(1)
	v.RunFor(time.Hour)
	assert.Equal(t, []string{
		"INFO NavigateToGoal started (waiting for the server)",
		"INFO NavigateToGoal is still running after 1 s (waiting for the server)",
		"INFO NavigateToGoal is still running after 10 s (waiting for the server)",
		"INFO " + obstacleHalt,
		"INFO the tree Mission succeeded: CheckObstacle succeeded (0.32 m < 0.5 m)",
	}, r.logged())
}

func TestTroubledGoalsAreWarnings(t *testing.T) {
	r, v := virtualRig(t, mission)
	r.Goal(r.event(ledger.Stuck, 1, "it refuses cancels"))
	r.Goal(r.event(ledger.NotSent, 2, "no server\n\x1b[2J"))
	r.Goal(r.event(ledger.Adopted, 3, "an earlier run left it"))
	r.Goal(r.event(ledger.Ended, 3, "canceled"))
	v.RunFor(0)
	assert.Equal(t, []string{
		"WARN goal 01000000 of NavigateToGoal on /navigate_to_pose is stuck: it refuses cancels",
		`WARN goal 02000000 of NavigateToGoal was not sent: no server\\n\\x1b[2J`,
		"WARN adopted goal 03000000 of NavigateToGoal on /navigate_to_pose, to end it: an earlier run left it",
		"INFO goal 03000000 of NavigateToGoal ended: canceled",
	}, r.logged())
}

func TestAFlappingTreeDoesNotFloodTheLog(t *testing.T) {
	r, v := virtualRig(t, mission)
	for range 500 {
		r.drive(1)
		r.block(1)
		v.RunFor(ms)
	}
	v.RunFor(5 * time.Second)
	lines := r.logged()
	require.Len(t, lines, 101)
	assert.Contains(t, lines[100], "left out 1400 lines")
}

// spinning makes more changes in one tick than the story takes.
var spinning = `<root BTCPP_format="3"><BehaviorTree ID="Spin"><Sequence>
	<Repeat num_cycles="900"><Sequence>` + strings.Repeat(`<ForceSuccess><Flip/></ForceSuccess>`, 8) + `</Sequence></Repeat>
	<Do/></Sequence></BehaviorTree></root>`

func TestATickThatLoopsIsCutShortButEndsTrue(t *testing.T) {
	r, _ := virtualRig(t, spinning)
	for range 2 {
		r.tick()
	}
	assert.NotZero(t, r.Dropped().Story)
	told := map[int]string{}
	for _, e := range r.entries {
		if e.Kind == story.KindChange {
			told[e.UID] = e.Change.To
		}
	}
	for _, n := range r.tree.Nodes() {
		assert.Equal(t, n.Last().String(), told[n.UID()], n.Path())
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	r, _ := virtualRig(t, mission)
	r.tick()
	assert.Zero(t, testing.AllocsPerRun(100, func() { r.tick() }))
}
