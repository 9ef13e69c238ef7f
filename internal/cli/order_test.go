package cli

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

// desk is an order on virtual time, and a stand-in for the executor that does what the test says.
type desk struct {
	*testing.T
	*loop.Virtual
	bus   *membus.Bus
	order *order
	said  strings.Builder

	process *loop.Process
	goals   []*ros.ServerGoal
}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, Virtual: loop.NewVirtual()}
	d.bus = membus.New(d.Virtual)
	d.bus.Lease = 20 * time.Second
	var err error
	d.order, err = placeOrder(d.node(d.Virtual, "run", slog.New(slog.NewTextHandler(&d.said, nil))),
		"/bt_executor", rosmsg.Message{"tree": "Visit"}, waits{5 * time.Second, time.Minute}, func() {})
	require.NoError(t, err)
	return d
}

func (d *desk) node(l loop.Loop, name string, log *slog.Logger) *ros.Node {
	node, err := ros.NewNode(l, d.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Log: log})
	require.NoError(d, err)
	return node
}

// serve starts an executor, which leaves it to the test to accept a goal.
func (d *desk) serve() {
	d.process = loop.NewProcess(d.Virtual)
	_, err := d.node(d.process, "bt_executor", nil).ServeAction("~/execute_tree", "bt_executor/action/ExecuteTree", ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) { d.goals = append(d.goals, g) },
	})
	require.NoError(d, err)
	d.RunFor(time.Second)
}

func (d *desk) accepted() *ros.ServerGoal {
	d.serve()
	require.Len(d, d.goals, 1)
	d.goals[0].Accept()
	d.RunFor(time.Second)
	return d.goals[0]
}

func (d *desk) kill() {
	d.process.Kill()
	d.bus.Conn("/bt_executor").Kill()
}

// restore has the present executor serve the order's goal, as one with a state file does.
func (d *desk) restore() *ros.ServerGoal {
	client, err := d.node(d.Virtual, "state_file", nil).WatchAction(d.order.client.Name,
		ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {}})
	require.NoError(d, err)
	require.NoError(d, client.SetType(d.order.client.Type))
	require.True(d, d.RunUntil(time.Second, client.CanSend))
	client.SendGoal(d.order.request, func(bool) {})
	d.RunFor(time.Second)
	require.Len(d, d.goals, 2, "the order itself is sent only once")
	d.goals[1].Accept()
	return d.goals[1]
}

func (d *desk) ends(outcome string, within time.Duration) *verdict {
	d.Helper()
	require.True(d, d.RunUntil(within, func() bool { return d.order.verdict != nil }), d.said.String())
	assert.Equal(d, outcome, d.order.verdict.Outcome, d.order.verdict.Reason)
	return d.order.verdict
}

func TestEachOutcomeHasAnExitStatusOfItsOwn(t *testing.T) {
	for outcome, status := range map[string]int{"failed": 1, "refused": 2, "cancelled": 3, "unheard of": 4, "displaced": 5} {
		d := newDesk(t)
		d.accepted().Finish(ros.GoalAborted, rosmsg.Message{"outcome": outcome, "reason": "why", "outputs": []rosmsg.Message{{"key": "a", "value": "1\nb=2"}}})
		d.RunFor(time.Second)
		var out strings.Builder
		var exit exitError
		require.ErrorAs(t, d.order.verdict.print(&out, false), &exit)
		assert.Equal(t, status, exit.status, outcome)
		assert.ErrorContains(t, exit, ": why")
		assert.Equal(t, `a=1\nb=2`+"\n", out.String())
	}
}

func TestProgressIsSaidWhenItChanges(t *testing.T) {
	d := newDesk(t)
	goal := d.accepted()
	queued := rosmsg.Message{"ahead": uint32(1), "orders": []rosmsg.Message{{"tree": "Deliver"}, {"tree": "Visit"}}}
	driving := rosmsg.Message{"running": []rosmsg.Message{{"name": "Drive", "waiting_for": "its goal"}}}
	for _, feedback := range []rosmsg.Message{queued, queued, driving, driving, queued} {
		require.NoError(t, goal.Feedback(feedback))
		d.RunFor(time.Hour)
	}
	assert.Regexp(t, `^.*with 1 ahead: Deliver"\n.*Drive: its goal"\n.*with 1 ahead: Deliver"\n$`, d.said.String())
}

func TestAnOrderThatEndedUnsentIsNeverSent(t *testing.T) {
	cancelled, late := newDesk(t), newDesk(t)
	cancelled.order.cancel()
	assert.Empty(t, cancelled.ends(orderCancelled, 0).ID)
	assert.Contains(t, late.ends(orderUnknown, 6*time.Second).Reason, "nothing was sent")
	for _, d := range []*desk{cancelled, late} {
		d.serve()
		assert.Empty(t, d.goals)
	}
}

func TestACancelBeforeTheAcceptIsRepeatedAndAwaited(t *testing.T) {
	d := newDesk(t)
	d.serve()
	d.order.cancel()
	d.RunFor(2 * time.Second)
	d.bus.Fault = func(p membus.Packet) (time.Duration, bool) {
		return 0, p.Reply && strings.HasSuffix(p.Name, "send_goal")
	}
	goal := d.goals[0]
	goal.Accept()
	d.RunFor(time.Minute)
	require.Equal(t, ros.GoalCanceling, goal.State())
	require.Nil(t, d.order.verdict)
	goal.Finish(ros.GoalCanceled, rosmsg.Message{"outcome": "cancelled"})
	d.ends(orderCancelled, time.Second)
}

func TestAnOrderIsFollowedThroughARestart(t *testing.T) {
	for _, away := range []time.Duration{0, 10 * time.Second, 40 * time.Second} {
		d := newDesk(t)
		d.accepted()
		d.kill()
		d.RunFor(away)
		d.serve()
		goal := d.restore()
		d.RunFor(time.Hour)
		assert.Equal(t, away > 0, strings.Contains(d.said.String(), "/bt_executor has gone"), away)
		goal.Finish(ros.GoalSucceeded, rosmsg.Message{"outcome": "done"})
		d.ends(orderDone, time.Millisecond)
	}
}

func TestACancelWaitsForTheExecutorToComeBack(t *testing.T) {
	d := newDesk(t)
	d.accepted()
	d.kill()
	d.order.cancel()
	d.RunFor(30 * time.Second)
	d.serve()
	goal := d.restore()
	d.RunFor(time.Second)
	assert.Equal(t, ros.GoalCanceling, goal.State())
}

func TestTheOutcomeIsUnknownIfTheOrderIsLost(t *testing.T) {
	d := newDesk(t)
	d.accepted()
	d.kill()
	d.serve()
	assert.Contains(t, d.ends(orderUnknown, 7*time.Second).Reason, "does not know the order")
	assert.Len(t, d.goals, 1)

	d = newDesk(t)
	d.accepted()
	d.kill()
	assert.Contains(t, d.ends(orderUnknown, 65*time.Second).Reason, "has not come back within 1m0s")
}
