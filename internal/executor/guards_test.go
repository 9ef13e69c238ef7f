package executor_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

const (
	guards = `<CheckEmergency/><CheckObstacle/><Sequence><CheckBattery/><ForceSuccess><ReturnToBase base="-30;0;0"/></ForceSuccess></Sequence>`
	broken = `<Script code="a := 'x' * 2"/>`
)

// withOrders is a file with this main tree, and some to order.
func withOrders(main string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main">
	<BehaviorTree ID="Main">` + main + `</BehaviorTree>
	<BehaviorTree ID="Go"><NavigateToGoal goal="{to}"/></BehaviorTree>
	<BehaviorTree ID="Broken"><Sequence><Sleep msec="100"/>` + broken + `</Sequence></BehaviorTree>
	</root>`
}

func guardedRig(t *testing.T, rest string) *rig {
	return newRig(t, settings{"tree": treeFile(t, withOrders(`<ReactiveFallback>`+guards+rest+`</ReactiveFallback>`))}, simrobot.Options{})
}

const work = `<NavigateToGoal goal="50;0;0"/>`

func TestAnOrderWaitsUnderTheGuards(t *testing.T) {
	r := guardedRig(t, work)
	r.do("emergency on")
	c := r.execute("Go", "8;0;0")
	r.staysStill(time.Minute)
	assert.Equal(t, "CheckEmergency succeeded (the emergency stop is set)", c.heldBy())
	assert.Equal(t, "Go", r.status.Text("tree"))

	r.do("emergency off")
	r.drives(8)
	assert.Empty(t, c.heldBy())
	r.do("battery 0.15")
	r.drives(-30)
	assert.Contains(t, c.heldBy(), "CheckBattery succeeded")
	r.mustTrigger("pause")
	r.run(time.Second)
	assert.Equal(t, "~/pause was called", c.heldBy())
	r.do("battery 0.9")
	r.mustTrigger("resume")
	require.False(t, c.state.Over())
	r.await(c)
	assert.Equal(t, ros.GoalSucceeded, c.state)
	assert.InDelta(t, 8, r.robot.Pose().X, 0.01)

	assert.Equal(t, "idle", r.state())
	r.staysStill(time.Minute)
	r.do("battery 0.05")
	r.drives(-30)
}

func TestAnOrderDisturbsNoGuardAtWork(t *testing.T) {
	r := guardedRig(t, work)
	r.do("battery 0.15")
	r.drives(-30)
	before := r.robot.Counts()
	c := r.executeWith("Go", "to", "8;0;0")
	c.cancel()
	assert.Equal(t, ros.GoalCanceled, c.state)
	assert.Equal(t, before, r.robot.Counts())
}

func TestWorkAboveTheLastChildIsNoGuard(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, withOrders(`<ReactiveFallback>`+guards+`<RunOnce>`+work+`</RunOnce><BackUp/></ReactiveFallback>`))}, simrobot.Options{})
	r.staysStill(10 * time.Second)
	r.do("active off")
	assert.Equal(t, ros.GoalAborted, r.execute("Go", "1;0;0").state)
	r.do("active on")
	r.await(r.execute("Go", "1;0;0"))
	r.staysStill(10 * time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Succeeded: 1, Rejected: 1}, r.robot.Counts())
}

func TestOrdersRunsThemWhereItStands(t *testing.T) {
	r := guardedRig(t, `<Orders/>`+work)
	r.drives(50)
	c := r.execute("Go", "3;0;0")
	r.await(c)
	assert.Equal(t, ros.GoalSucceeded, c.state)
	r.drives(50)
	assert.Equal(t, "running", r.state())

	assert.ErrorContains(t, guardedRig(t, `<Orders/><Orders/>`).startErr, "the tree has a second Orders")
}

func TestAnOrderInALoopEndsOnce(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<root main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><Repeat num_cycles="3"><Orders/></Repeat></BehaviorTree>
		<BehaviorTree ID="Go"><NavigateToPose goal="{to}"/></BehaviorTree></root>`)}, simrobot.Options{})
	r.await(r.execute("Go", "3;0;0"))
	r.staysStill(time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Succeeded: 1}, r.robot.Counts())
}

func TestOrdersThatAreRefusedBeforeTheRobotMoves(t *testing.T) {
	r := guardedRig(t, work)
	c := r.executeWith("Go", "speed", "1")
	assert.Equal(t, ros.GoalAborted, c.state)
	assert.Regexp(t, `^Go needs the blackboard key "to", which NavigateToGoal \(.*tree.xml:3\) reads$`, c.reason)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts())

	r = newRig(t, settings{"tree": treeFile(t, withOrders(`<Sequence><Sleep msec="1"/><ReactiveFallback>`+guards+work+`</ReactiveFallback></Sequence>`))}, simrobot.Options{})
	assert.Equal(t, "Go would run without the guards of Main, whose place it would take; put <Orders/> below them", r.execute("Go", "1;0;0").reason)

	r = newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, `<Sequence><Script code="m := 0; m += 1"/><Script code="n += 1"/></Sequence>`)}, simrobot.Options{})
	assert.Regexp(t, `^Main needs the blackboard key "n"[^\n]*$`, r.execute("", "").reason)

	r = newRig(t, nil, simrobot.Options{})
	assert.Regexp(t, `^Mission needs the blackboard key "goal"[^\n]*$`, r.execute("", "").reason)
}

func TestAnOrderThatItsOwnGuardHoldsIsNotDone(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false}, simrobot.Options{})
	c := r.executeWith("", "goal", "30;0;0")
	r.do("obstacle 0.3")
	r.run(10 * time.Second)
	require.False(t, c.state.Over())
	assert.Contains(t, c.heldBy(), "CheckObstacle succeeded")
	r.do("obstacle off")
	r.await(c)
	assert.Equal(t, ros.GoalSucceeded, c.state)
	assert.InDelta(t, 30, r.robot.Pose().X, 0.01)
}

func TestHeldWorkIsNeitherRepeatedNorSkipped(t *testing.T) {
	const lap = `<Sequence><NavigateToPose goal="1;0;0"/><ReactiveFallback><CheckEmergency/><NavigateToPose goal="3;0;0"/></ReactiveFallback><Sleep msec="100"/></Sequence>`
	file := treeFile(t, `<root BTCPP_format="4"><BehaviorTree ID="Laps"><Repeat num_cycles="2">`+lap+`</Repeat></BehaviorTree></root>`)
	for _, ordered := range []bool{false, true} {
		r := newRig(t, settings{"tree": file, "until": "done", "run_main_tree": !ordered}, simrobot.Options{})
		var c *caller
		if ordered {
			c = r.execute("Laps", "")
		}
		r.drives(3)
		r.robot.SetEmergency(true)
		r.staysStill(30 * time.Second)
		r.do("emergency off")
		r.run(time.Minute)
		assert.Equal(t, simrobot.Counts{Accepted: 5, Cancelled: 1, Succeeded: 4}, r.robot.Counts())
		if ordered {
			assert.Equal(t, ros.GoalSucceeded, c.state)
		} else {
			assert.Equal(t, []error{nil}, r.finished)
		}
	}
}

func TestNoOrderSwitchesTheEmergencyStopOff(t *testing.T) {
	const stopped = `<ReactiveFallback><CheckEmergency/>` + work + `</ReactiveFallback>`
	for rest, refused := range map[string]bool{
		stopped: false, `<Sequence>` + stopped + `<Sleep msec="1"/></Sequence>`: true, `<RunOnce><Sleep msec="1"/></RunOnce>` + stopped: true,
	} {
		r := newRig(t, settings{"tree": treeFile(t, withOrders(`<ReactiveSequence><Inverter><CheckBattery/></Inverter>`+rest+`</ReactiveSequence>`))}, simrobot.Options{})
		r.do("emergency on")
		c := r.execute("Go", "5;0;0")
		r.staysStill(time.Second)
		assert.Equal(t, refused, c.state.Over(), c.reason)
	}
}

func TestTheRobotGoesHomeAgainAfterAnOrderHasTakenItAway(t *testing.T) {
	r := newRig(t, settings{"blackboard.base": "0;0;0"}, simrobot.Options{})
	r.do("battery 0.1")
	c := r.executeWith("", "goal", "30;0;0")
	r.run(time.Minute)
	r.do("battery 0.19")
	r.drives(0)
	r.run(time.Second)
	assert.Contains(t, c.heldBy(), "CheckBattery succeeded")
	c.cancel()
	r.drives(0)
}

func TestAFailedOrderStartsNoWorkThatWasNotAskedFor(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, withOrders(`<ReactiveFallback>`+guards+`<Orders/>`+work+`</ReactiveFallback>`))}, simrobot.Options{Inactive: true})
	assert.Equal(t, ros.GoalAborted, r.execute("Go", "5;0;0").state)
	assert.Equal(t, simrobot.Counts{Rejected: 1}, r.robot.Counts())
	assert.Contains(t, r.status.Text("last_stop"), "Go ended with FAILURE")
}

func TestAReloadWaitsForTheOrder(t *testing.T) {
	path := treeFile(t, withOrders(`<ReactiveFallback>`+guards+work+`</ReactiveFallback>`))
	r := newRig(t, settings{"tree": path}, simrobot.Options{})
	c := r.execute("Go", "8;0;0")
	require.NoError(t, os.WriteFile(path, []byte(withOrders(`<NavigateToGoal goal="60;0;0"/>`)), 0o644))
	r.mustTrigger("reload")
	r.do("emergency on")
	r.staysStill(time.Second)
	r.do("emergency off")
	r.await(c)
	assert.Equal(t, ros.GoalSucceeded, c.state)
	r.mustTrigger("resume")
	r.drives(60)
}

func TestTheGuardsGoOnAfterAnError(t *testing.T) {
	for name, cause := range map[string]func() *rig{
		"in the work": func() *rig { return guardedRig(t, `<Sequence><Sleep msec="100"/>`+broken+`</Sequence>`) },
		"in an order": func() *rig {
			r := guardedRig(t, work)
			assert.Equal(t, ros.GoalAborted, r.execute("Broken", "").state)
			return r
		},
		"in a later guard": func() *rig { return guardedRig(t, `<Inverter>`+broken+`</Inverter>`+work) },
	} {
		t.Run(name, func(t *testing.T) {
			r := cause()
			r.staysStill(10 * time.Second)
			assert.Equal(t, "faulted", r.state())
			assert.Regexp(t, `^the tree met an error: .*tree.xml:\d+: Script`, r.status.Text("last_stop"))
			r.do("battery 0.05")
			r.drives(-30)
			r.do("emergency on")
			r.staysStill(time.Second)
			assert.Equal(t, "faulted", r.state())
		})
	}
}

func TestNothingRunsBelowAGuardThatHasMetAnError(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, withOrders(`<ReactiveFallback><Inverter>`+broken+`</Inverter>`+guards+work+`</ReactiveFallback>`))}, simrobot.Options{})
	r.do("battery 0.05")
	assert.Contains(t, r.execute("Go", "1;0;0").reason, "a guard has met an error")
	assert.Zero(t, r.robot.Counts().Accepted)
}

func TestUntilDoneWaitsWhileTheRobotIsHeld(t *testing.T) {
	for _, hold := range [][2]string{{"emergency on", "emergency off"}, {"obstacle 0.3", "obstacle off"}, {"scan off", "scan on"}, {"battery 0.1", "battery 0.9"}} {
		r := newRig(t, settings{"until": "done", "blackboard.goal": "5;0;0"}, simrobot.Options{}) // with no base, its return fails
		r.do(hold[0])
		r.run(20 * time.Second)
		require.Empty(t, r.finished, hold[0])
		r.do(hold[1])
		r.run(20 * time.Second)
		assert.Equal(t, []error{nil}, r.finished, hold[0])
		assert.InDelta(t, 5, r.robot.Pose().X, 0.01)
	}
}

func TestCleanupKeepsWhatTheGuardsKnow(t *testing.T) {
	r := newRig(t, settings{"blackboard.goal": "1;0;0"}, simrobot.Options{})
	cycle := func() {
		for _, label := range []string{"deactivate", "cleanup", "configure", "activate"} {
			require.True(t, r.transition(label))
		}
	}
	r.run(5 * time.Second)
	cycle()
	r.do("battery 0.1")
	r.do("battery 0.22")
	cycle()
	r.run(time.Second)
	assert.Contains(t, r.status.Text("tree_reason"), "22% <= 25%")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Succeeded: 1}, r.robot.Counts(), "nor does it drive to a goal that it has reached")
}
