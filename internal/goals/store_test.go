package goals_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
)

// store keeps records, and says so only when a test has it.
type store struct {
	routes  []string
	records map[ros.GoalID]goals.Record
	done    func()
}

func newStore() *store { return &store{records: map[ros.GoalID]goals.Record{}} }

func (s *store) Expect(route goals.Route)             { s.routes = append(s.routes, route.Action) }
func (s *store) Remember(r goals.Record, done func()) { s.records[r.ID], s.done = r, done }
func (s *store) Forget(id ros.GoalID)                 { delete(s.records, id) }

type guard struct {
	*store
	covered func(string, bool)
}

func (g *guard) Report(covered func(string, bool)) { g.covered = covered }

func TestAGoalIsSentOnceEveryStoreHasIt(t *testing.T) {
	first, second := newStore(), newStore()
	r := newRig(t, goals.Options{Stores: []goals.Store{first, second}})
	assert.Equal(t, []string{"/job"}, first.routes)
	began := r.Now()
	g := r.start(nil)
	record := first.records[g.ID]
	assert.Len(t, record.Servers, 1)
	assert.Equal(t, goals.Record{
		ID: g.ID, Route: goals.Route{Action: "/job", Habits: r.route.Habits}, Owner: "Leaf", Time: began, AcceptTimeout: ledger.DefaultTimeout, Servers: record.Servers,
	}, record)

	first.done()
	r.RunFor(10 * ms)
	assert.Empty(t, r.held)
	second.done()
	r.RunFor(10 * ms)
	assert.True(t, first.records[g.ID].Accepted)
	assert.Equal(t, began.Add(20*ms), first.records[g.ID].Time)

	r.last().Finish(ros.GoalSucceeded, nil)
	r.RunFor(10 * ms)
	assert.Empty(t, second.records)
}

func TestAGoalWaitsForTheGuardToFindItsServer(t *testing.T) {
	g := &guard{store: newStore()}
	r := newRig(t, goals.Options{Stores: []goals.Store{g}})
	g.covered("/job", false)
	assert.Equal(t, "the guardian to find /job", r.start(nil).Waiting())
	r.RunFor(time.Second)
	g.covered("/job", true)
	r.RunFor(200 * ms)
	assert.Len(t, r.held, 1)
}

func TestAnEarlierRunsGoalIsCancelled(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.send(r.stranger(), ros.GoalID{1})
	assert.ErrorContains(t, r.Recover(goals.Record{Route: r.route}), "no goal id")
	require.NoError(t, r.Recover(goals.Record{ID: ros.GoalID{1}, Route: r.route}))
	r.RunFor(20 * ms)
	assert.Equal(t, ros.GoalCanceled, r.last().State())
}

func TestAStandbyEndsItsGoalsOnlyWhenItTakesOver(t *testing.T) {
	var reached []bool
	r := newRig(t, goals.Options{Standby: true, Reached: func(_ string, is bool) { reached = append(reached, is) }})
	assert.Contains(t, reached, true)
	c := r.stranger()
	for _, id := range []ros.GoalID{{1}, {2}} {
		require.NoError(t, r.Entrust(goals.Record{ID: id, Route: r.route, Time: r.Now()}))
		r.send(c, id)
	}
	r.Dismiss(ros.GoalID{1})
	r.RunFor(time.Minute)
	assert.Zero(t, r.cancels)
	r.TakeOver()
	r.RunFor(20 * ms)
	assert.Equal(t, []ros.GoalState{ros.GoalExecuting, ros.GoalCanceled}, []ros.GoalState{r.held[0].State(), r.held[1].State()})
	assert.False(t, r.InReach())
}

func TestAGoalThatMayYetBeAcceptedIsInReach(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.decide = func(*ros.ServerGoal) {}
	g := r.start(nil)
	r.RunFor(time.Minute)
	assert.Equal(t, []*ledger.Goal{g.Goal}, r.Unanswered())
	assert.True(t, r.Settled() && r.InReach())

	r.last().Reject()
	r.RunFor(10 * ms)
	assert.Empty(t, r.Unanswered())
	assert.False(t, g.Rejected, "its leaf had given up before")
}
