package goals_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

// feedBack has the latest goal count up a hundred times a second.
func (r *rig) feedBack() (stop func()) {
	done := 0
	return loop.Every(r.Virtual, 10*ms, func() {
		done++
		require.NoError(r, r.last().Feedback(rosmsg.Message{"done": done}))
	})
}

func TestFeedbackThatNoLeafReadsWaitsForTheLedger(t *testing.T) {
	r := newRig(t, goals.Options{})
	g := r.start(nil)
	r.RunFor(time.Second)
	r.feedBack()
	probes := 0
	r.bus.Fault = func(p membus.Packet) (time.Duration, bool) {
		if strings.HasSuffix(p.Name, "cancel_goal") {
			probes++
		}
		return ms, false
	}
	heard := map[time.Time]bool{}
	for range 1000 {
		r.RunFor(10 * ms)
		heard[g.Server.HeardAt] = true
	}
	assert.InDelta(t, 26, len(heard), 2, "of 1,000 messages")
	assert.Zero(t, probes)
	assert.EqualValues(t, 999, r.Feedback(g).Int("done"), "whoever asks gets the latest")
}

func TestFeedbackThatALeafReadsComesAtOnce(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.Abandon(r.start(nil), "halted")
	r.RunFor(time.Second)
	var latest int64
	r.start(func(m rosmsg.Message) { latest = m.Int("done") })
	r.feedBack()
	r.RunFor(ms)
	for want := range int64(100) {
		require.Equal(t, want, latest)
		r.RunFor(10 * ms)
	}
}

func TestHeldFeedbackDoesNotPutOffNoticingADeadServer(t *testing.T) {
	for phase := time.Duration(0); phase < 400*ms; phase += 50 * ms {
		r := newRig(t, goals.Options{})
		g := r.start(nil)
		stop := r.feedBack()
		r.RunFor(time.Second + phase + ms)
		stop()
		r.bus.Conn("/robot").Kill()
		killed := r.Now()
		r.RunUntil(time.Minute, func() bool { return g.Outcome() == ledger.Failed })
		assert.Equal(t, liveness.SilenceLimit, r.Now().Sub(killed))
	}
}

func TestAnotherGoalsFeedbackDoesNotRunOutAFeedbackTimeout(t *testing.T) {
	r := newRig(t, goals.Options{})
	r.send(r.stranger(), ros.GoalID{1})
	theirs := r.last()
	g := must(r.Start(goals.Request{Route: r.route, Owner: "Leaf", Limits: ledger.Limits{Feedback: 1500 * ms}}, nil, nil))
	r.RunFor(10 * ms)
	ours := r.last()
	require.NotSame(t, theirs, ours)
	loop.Every(r.Virtual, 10*ms, func() { require.NoError(t, theirs.Feedback(nil)) })
	stop := loop.Every(r.Virtual, 970*ms, func() { _ = ours.Feedback(nil) }) // which fails once it is cancelled
	r.RunFor(time.Minute)
	require.Equal(t, ledger.Pending, g.Outcome(), g.Reason())

	stop()
	r.RunFor(1500 * ms)
	assert.Contains(t, g.Reason(), "sent no feedback for 1.5s")
}
