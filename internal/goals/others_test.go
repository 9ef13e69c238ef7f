package goals_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/ros"
)

const (
	theirCancel = "someone else cancelled the goal on /job"
	theirGoal   = "someone else sent a goal to /job"
)

func TestAnotherClientsCancelIsToldOnce(t *testing.T) {
	r := newRig(t, goals.Options{})
	g, c := r.start(nil), r.stranger()
	r.send(c, ros.GoalID{1})
	c.Cancel(g.ID, func(ros.CancelAnswer) {})
	r.RunFor(5 * ms)
	assert.Equal(t, []string{theirGoal, theirCancel}, r.interventions, "while it is canceling")
	r.RunFor(time.Second)
	assert.Equal(t, []string{theirGoal, theirCancel}, r.interventions)
	assert.True(t, g.Overruled.Cancelled)
}

func TestACancelSoonAfterWeHungIsTheGuardians(t *testing.T) {
	for _, c := range []struct {
		after      time.Duration
		anew, told bool
	}{{after: 4 * time.Second}, {after: 6 * time.Second, told: true}, {after: time.Second, anew: true, told: true}} {
		r := newRig(t, goals.Options{})
		g, guardian := r.start(nil), r.stranger()
		r.process.Freeze()
		r.RunFor(3 * time.Second)
		r.process.Thaw()
		if r.RunFor(c.after); c.anew {
			g = r.start(nil)
		}
		guardian.Cancel(g.ID, func(ros.CancelAnswer) {})
		r.RunFor(time.Second)
		assert.Equal(t, c.told, g.Overruled != nil, "%+v", c)
	}
}

func TestAnotherClientsGoalOverrulesThoseSentToItsServer(t *testing.T) {
	r := newRig(t, goals.Options{})
	sent := r.start(nil)
	elsewhere := must(r.Start(goals.Request{Route: must(r.Open("absent", job, nav2.Habits{})), Resource: "arm"}, nil, nil))
	assert.Equal(t, "/job", must(r.Observe("job")))
	r.send(r.stranger(), ros.GoalID{1})
	r.RunFor(time.Second)
	assert.Equal(t, []string{theirGoal}, r.interventions)
	assert.Equal(t, theirGoal, sent.Overruled.String())
	assert.Nil(t, elsewhere.Overruled)
	assert.True(t, r.Runs("/job", ros.GoalID{1}))
	assert.False(t, r.Runs("/job", ros.GoalID{2}))
}

func TestAbandoningOneGoalHidesNothingDoneToAnother(t *testing.T) {
	r := newRig(t, goals.Options{})
	halted, kept := r.start(nil), r.start(nil)
	r.Abandon(halted, "halted")
	r.stranger().Cancel(kept.ID, func(ros.CancelAnswer) {})
	r.RunFor(time.Second)
	assert.Equal(t, []string{theirCancel}, r.interventions)
}

func TestAnEarlierRunsGoalIsNotSomeoneElses(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.start(nil)
	for name, want := range map[string]int{"executor": 0, "another": 1} {
		d, told := goals.NewDispatcher(r.node(r.Virtual, name), goals.Options{}), 0
		d.OnIntervention(func(goals.Intervention) { told++ })
		must(d.Observe("job"))
		r.RunFor(10 * ms)
		assert.Equal(t, want, told, name)
	}
}

func TestRecentGoals(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.start(nil)
	r.RunFor(time.Minute)
	assert.Equal(t, []goals.Request{{Route: goals.Route{Action: "/job", Habits: r.route.Habits}, Owner: "Leaf"}}, r.Recent(0))
	r.last().Finish(ros.GoalSucceeded, nil)
	r.RunFor(time.Second + ms)
	assert.Len(t, r.Recent(time.Second+ms), 1)
	assert.Empty(t, r.Recent(time.Second))
}

func TestCancelOthers(t *testing.T) {
	r := newRig(t, goals.Options{})
	assert.False(t, r.Busy("/job"))
	r.obeys = false
	ours, c := r.start(nil), r.stranger()
	for i := range byte(ledger.MaxCancels + 1) {
		r.send(c, ros.GoalID{i + 1})
	}
	assert.True(t, r.Busy("/job"))
	assert.Equal(t, []int{ledger.MaxCancels, 1, 0}, []int{r.CancelOthers("/job"), r.CancelOthers("/job"), r.CancelOthers("/job")})
	r.RunFor(ledger.FirstCancelGap)
	assert.Equal(t, ledger.MaxCancels+1, r.cancels)

	r.obeys = true
	assert.Zero(t, r.CancelOthers("/job")+r.CancelOthers("/job"), "none is asked about for the first time")
	r.RunFor(time.Second)
	assert.Len(t, r.server.Active(), 1)
	assert.True(t, ours.Wanted())
}

func TestAGoalThatItsServerDeniesIsNoLongerBusy(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.send(r.stranger(), ros.GoalID{1})
	r.bus.Conn("/robot").Kill()
	// Its successor publishes no list until it has a goal.
	silent := must(r.bus.Dial(ros.Identity{Name: "successor", Namespace: "/"}))
	must(silent.Serve(ros.Service{Name: "/job/_action/cancel_goal", Type: "action_msgs/srv/CancelGoal"}, func(_ []byte, reply func([]byte)) {
		reply([]byte{0, 1, 0, 0, byte(ros.CancelUnknown), 0, 0, 0, 0, 0, 0, 0})
	}))
	must(silent.Serve(ros.Service{Name: "/job/_action/send_goal", Type: job + "_SendGoal"}, func([]byte, func([]byte)) {}))
	r.RunFor(10 * ms)
	r.CancelOthers("/job")
	r.RunFor(r.bus.Lease)
	require.True(t, r.Busy("/job"), "the other server might have had it")
	r.CancelOthers("/job")
	r.RunFor(10 * ms)
	assert.False(t, r.Busy("/job"))
}
