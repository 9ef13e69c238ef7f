package executor_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// rviz is an operator's client of the navigator.
type rviz struct{ *caller }

func (r *rig) rviz() rviz {
	return rviz{r.client("/navigate_to_pose", "nav2_msgs/action/NavigateToPose")}
}

func (v rviz) send(x float64) {
	goal := rosmsg.Message{}
	goal.Set("pose.pose.position.x", x)
	goal.Set("pose.header.frame_id", "map")
	v.caller.send(goal)
}

// cancelAll cancels whatever the server lists.
func (c *caller) cancelAll() {
	for _, g := range c.listed {
		c.client.Cancel(g.ID, func(ros.CancelAnswer) {})
	}
	c.r.run(100 * time.Millisecond)
}

func TestAnOperatorsCancelStands(t *testing.T) {
	unguarded := settings{"tree": treeFile(t, `<ReactiveFallback><CheckEmergency/><NavigateToGoal/></ReactiveFallback>`), "blackboard.goal": "50;0;0"}
	for name, s := range map[string]settings{"the shipped mission": mission, "a tree that would only start again": unguarded} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, s, simrobot.Options{})
			rviz := r.rviz()
			for _, handBack := range []func(){
				func() { r.mustTrigger("resume") },
				func() { require.NoError(t, r.params.Put("blackboard.goal", "50;0;0")) },
			} {
				rviz.cancelAll()
				r.staysStill(time.Minute)
				assert.Contains(t, r.statusText(), "someone else cancelled the goal on /navigate_to_pose, so the robot is left to them until a new goal or ~/resume")
				r.mustTrigger("reload")
				r.crash()
				r.staysStill(time.Minute)
				handBack()
				r.drives(50)
			}

			rviz.send(-20)
			r.run(30 * time.Second)
			assert.Equal(t, -20.0, r.drivingTo(), "and so does their own goal")
			r.Stop("interrupted", func(err error) { assert.NoError(t, err) })
			r.run(time.Second)
			assert.Zero(t, r.holds, "whoever starts it again wants the mission")
		})
	}
}

func TestAnOperatorHoldsOrdersUntilOneBringsANewGoal(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.rviz().cancelAll()
	assert.Contains(t, r.execute("", "").heldBy(), "CheckOperator succeeded")
	r.executeWith("", "goal", "20;0;0")
	r.drives(20)
}

func TestWithoutCheckOperatorNoOtherBranchUndoesACancel(t *testing.T) {
	r := guardedRig(t, `<Orders/>`+work)
	rviz := r.rviz()
	r.execute("Go", "20;0;0")
	rviz.cancelAll()
	r.staysStill(time.Minute)
	r.mustTrigger("resume")
	r.do("battery 0.1")
	r.drives(-30)
	rviz.cancelAll()
	r.staysStill(time.Minute)

	r = newRig(t, settings{"tree": treeFile(t, `<ReactiveFallback><Sequence><CheckBattery/><ReturnToBase base="-30;0;0"/></Sequence>`+work+`</ReactiveFallback>`)}, simrobot.Options{})
	r.do("battery 0.1")
	r.drives(-30)
	r.rviz().cancelAll()
	r.staysStill(time.Minute)
	r.mustTrigger("resume")
	r.drives(-30)
}

func TestATreeThatAnswersACancelKeepsItsSay(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<Fallback><NavigateToGoal goal="50;0;0"/><NavigateToGoal goal="-50;0;0"/></Fallback>`)}, simrobot.Options{})
	r.rviz().cancelAll()
	r.drives(-50)
}

func TestALowBatteryDoesNotTakeTheRobotFromAnOperator(t *testing.T) {
	r := newRig(t, settings{"blackboard.base": "-5;0;0"}, simrobot.Options{})
	rviz := r.rviz()
	rviz.send(3)
	r.drives(3)
	r.do("battery 0.15")
	r.await(rviz.caller)
	assert.Equal(t, ros.GoalSucceeded, rviz.state)
	r.staysStill(time.Minute)

	r.mustTrigger("resume")
	r.drives(-5)
	rviz.cancelAll()
	r.staysStill(time.Minute)

	r.mustTrigger("resume")
	r.drives(-5)
	r.run(30 * time.Second)
	rviz.send(-3)
	r.await(rviz.caller)
	r.mustTrigger("resume")
	r.drives(-5) // it had been there, but is no longer
}

func TestAnOperatorsBackUpCountsToo(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.do("obstacle 0.45")
	r.run(time.Second)
	r.client("/backup", "nav2_msgs/action/BackUp").send(rosmsg.Message{"target": rosmsg.Message{"x": 1.0}, "speed": 0.1})
	r.run(time.Second)
	assert.Contains(t, r.status.Text("tree_reason"), "someone else sent a goal to /backup")
}

func TestAnOperatorsGoalCountsIfItIsListedBeforeTheTreeIsOpen(t *testing.T) {
	const guarded = `<ReactiveFallback><CheckOperator/><Sequence><Slow/><Slow/><Slow/><NavigateToGoal goal="50;0;0"/></Sequence></ReactiveFallback>`
	underWay := func(t *testing.T, x float64) *rig {
		r := newRig(t, settings{"tree": treeFile(t, `<Sequence><Sleep msec="1000000"/><ExecuteEmergencyProtocol/></Sequence>`)}, simrobot.Options{})
		r.rviz().send(x)
		r.drives(x)
		return r
	}
	for name, open := range map[string]func(*rig){
		"by a reload": func(r *rig) { r.beginReload(guarded) },
		"at the start": func(r *rig) {
			require.NoError(r.t, os.WriteFile(r.params.Text("tree"), []byte(guarded), 0o644))
			r.crash()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := underWay(t, -20)
			open(r)
			r.run(10 * time.Second)
			assert.Equal(t, -20.0, r.drivingTo())
			assert.Contains(t, r.statusText(), "someone else sent a goal to /navigate_to_pose")
			r.mustTrigger("resume")
			r.drives(50)

			r = underWay(t, -1)
			r.run(time.Minute)
			open(r)
			r.drives(50) // their goal is long over
		})
	}
}

func TestOurOwnGoalsAreNoOperators(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{LeakWithin: time.Hour}})
	for range 3 {
		r.do("obstacle 0.45")
		r.do("obstacle off")
	}
	r.crash() // with no journal: its goal runs on
	r.run(10 * time.Second)
	assert.NotContains(t, r.log.String(), "someone else")
	assert.Equal(t, 50.0, r.drivingTo())
}
