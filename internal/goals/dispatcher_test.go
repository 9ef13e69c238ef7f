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
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

func TestAGoalRunsToItsResult(t *testing.T) {
	r := newRig(t, goals.Options{})
	var heard []int64
	g := r.start(func(m rosmsg.Message) { heard = append(heard, m.Int("done")) })
	assert.EqualValues(t, 3, r.last().Goal.Int("size"))
	assert.Nil(t, r.Feedback(g))
	assert.False(t, r.Settled())

	require.NoError(t, r.last().Feedback(rosmsg.Message{"done": 2}))
	r.RunFor(time.Minute)
	assert.Equal(t, []int64{2}, heard)
	assert.EqualValues(t, 2, r.Feedback(g).Int("done"))
	r.wakes = 0

	r.last().Finish(ros.GoalSucceeded, rosmsg.Message{"error_msg": "none"})
	r.RunFor(10 * ms)
	assert.Equal(t, ledger.Succeeded, g.Outcome())
	assert.Equal(t, "none", g.Result.Text("error_msg"))
	assert.Empty(t, g.Reason())
	assert.False(t, g.Rejected)
	assert.Nil(t, r.Feedback(g))
	assert.Nil(t, r.Feedback(nil))
	assert.Equal(t, 1, r.wakes)
	assert.Equal(t, []ledger.EventKind{ledger.Sent, ledger.Accepted, ledger.Ended}, r.events)
	assert.Empty(t, r.interventions)
}

func TestAFailureSaysWhy(t *testing.T) {
	for want, result := range map[string]rosmsg.Message{
		"/job aborted the goal":                               nil,
		"/job aborted the goal with error code 208":           {"error_code": 208},
		"/job aborted the goal with error code 1: no way out": {"error_code": 1, "error_msg": "no way out"},
	} {
		r := newRig(t, goals.Options{})
		g := r.start(nil)
		r.last().Finish(ros.GoalAborted, result)
		r.RunFor(10 * ms)
		assert.Equal(t, want, g.Reason())
	}
	r := newRig(t, goals.Options{})
	r.decide = (*ros.ServerGoal).Reject
	g := r.start(nil)
	assert.True(t, g.Rejected)
	assert.Equal(t, "/job rejected the goal", g.Reason())
}

func TestAnAbandonedGoalIsCancelledUntilItEnds(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.obeys = false
	g, other := r.start(func(rosmsg.Message) { t.Error("feedback after the halt") }), r.start(nil)
	r.Abandon(nil, "")
	r.Abandon(g, "halted")
	require.NoError(t, r.held[0].Feedback(nil))
	r.RunFor(400 * ms)
	assert.Equal(t, 4, r.cancels)

	r.obeys = true
	r.RunFor(time.Second)
	assert.Equal(t, ros.GoalCanceled, r.held[0].State())
	assert.True(t, other.Wanted())
	assert.Empty(t, r.interventions, "our own cancel")
}

func TestACancelLeavesAsTheTickEnds(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.Abandon(r.start(nil), "halted")
	r.TickEnded()
	assert.Equal(t, []ledger.EventKind{ledger.Sent, ledger.Accepted, ledger.CancelAsked}, r.events)

	next := must(r.Start(goals.Request{Route: r.route}, nil, nil))
	r.TickEnded()
	assert.Contains(t, next.Waiting(), "of Leaf on /job to end")
}

func TestItWakesWhenTheLastGoalHasEnded(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.Abandon(r.start(nil), "halted")
	r.RunFor(5 * ms)
	r.wakes = 0
	r.RunFor(time.Second)
	assert.True(t, r.Settled())
	assert.Equal(t, 1, r.wakes)
}

func TestADeadServerIsToldFromAQuietOne(t *testing.T) {
	r := newRig(t, goals.Options{})
	g := r.start(nil)
	r.RunFor(time.Minute)
	require.True(t, g.Wanted() && r.Available("/job") && r.InReach())

	r.bus.Conn("/robot").Kill()
	r.RunFor(2 * time.Second)
	assert.Contains(t, g.Reason(), "has not answered for 2s")
	assert.False(t, r.Available("/job") || r.InReach())
}

func TestWhatCannotBeSentIsRefused(t *testing.T) {
	r := newRig(t, goals.Options{})
	_, err := r.Open("job", "test_msgs/action/None", nav2.Habits{})
	assert.ErrorContains(t, err, "None")
	_, err = r.Open("job", job, nav2.Habits{Peers: []string{"no name"}})
	assert.ErrorContains(t, err, "no name")
	_, err = r.Start(goals.Request{Route: goals.Route{Action: "/other"}}, nil, nil)
	assert.ErrorContains(t, err, "/other has not been opened")
	_, err = r.Start(goals.Request{Route: r.route}, rosmsg.Message{"size": "big"}, nil)
	assert.ErrorContains(t, err, "goal for /job")
	r.Close(r.route)
	_, err = r.Start(goals.Request{Route: r.route}, nil, nil)
	assert.ErrorContains(t, err, "/job has not been opened")
	assert.True(t, r.Settled())
}

func TestANewTypeWaitsForTheOldOnesUsersAndGoals(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.obeys = false
	old := r.start(nil)
	spin := must(r.Open("job", "nav2_msgs/action/Spin", nav2.Habits{}))
	_, err := r.Start(goals.Request{Route: spin}, nil, nil)
	assert.ErrorContains(t, err, "still in use as "+job)
	assert.True(t, r.Available("/job"))

	r.Abandon(old, "reloaded")
	r.Close(r.route)
	g := must(r.Start(goals.Request{Route: spin}, nil, nil))
	r.RunFor(time.Second)
	assert.NoError(t, r.Mismatch("/job"))
	assert.False(t, r.Available("/job"))

	r.obeys = true
	r.RunFor(time.Second)
	assert.ErrorContains(t, r.Mismatch("/job"), job)
	assert.Len(t, r.held, 1)

	require.NoError(t, r.server.Close())
	must(r.robot.ServeAction("job", "nav2_msgs/action/Spin", ros.ActionHandler{Goal: (*ros.ServerGoal).Accept}))
	r.RunFor(10 * ms)
	assert.Equal(t, ledger.Active, g.State())
}

func TestANewTypeWaitsForAGoalThatMayYetBeAccepted(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.decide = func(*ros.ServerGoal) {}
	r.start(nil)
	r.RunFor(time.Minute)
	must(r.Open("job", "nav2_msgs/action/Spin", nav2.Habits{}))
	r.Close(r.route)
	r.RunFor(time.Second)
	r.last().Reject()
	r.RunFor(10 * ms)
	assert.Empty(t, r.Unanswered())
	assert.Error(t, r.Mismatch("/job"))
}

func TestALeakedInnerGoalIsCancelled(t *testing.T) {
	r := newRig(t, goals.Options{})
	must(r.robot.ServeAction("outer", job, ros.ActionHandler{
		Goal: (*ros.ServerGoal).Accept, Canceling: func(g *ros.ServerGoal) { g.Finish(ros.GoalCanceled, nil) },
	}))
	r.route = must(r.Open("outer", job, nav2.Habits{Inner: []string{"job", "idle"}, Peers: []string{"peer"}}))
	assert.Equal(t, nav2.Habits{Inner: []string{"/job", "/idle"}, Peers: []string{"/peer"}}, r.route.Habits)
	g := r.start(nil)
	r.send(r.stranger(), ros.GoalID{1})
	r.Abandon(g, "halted")
	r.RunFor(200 * ms)
	assert.Equal(t, ros.GoalCanceled, r.last().State())
}

func TestFeedbackMakesUpForALostAccept(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.bus.Fault = func(p membus.Packet) (time.Duration, bool) { return 0, p.Reply || p.Name == "/job/_action/status" }
	g := r.start(nil)
	assert.Equal(t, "/job to accept the goal", g.Waiting())
	require.NoError(t, r.last().Feedback(nil))
	r.RunFor(ms)
	assert.Equal(t, []ledger.EventKind{ledger.Sent, ledger.Accepted}, r.events)
}
