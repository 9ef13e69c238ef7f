package guardian

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/simrobot"
)

func TestADeathAtAnyMomentLeavesNothingRunning(t *testing.T) {
	for name, faults := range map[string]simrobot.Faults{
		"a sound server": {},
		"a slow accept":  {AcceptDelay: 40 * ms},
		"Nav2's leak":    {LeakWithin: 30 * ms},
	} {
		leaks := 0
		for _, halt := range []time.Duration{5 * ms, 20 * ms, time.Hour} {
			for death := time.Duration(0); death < 200*ms; death += 4 * ms {
				r := newRig(t, faults)
				g := r.navigate(r.goals)
				r.executor.After(halt, func() { r.goals.Abandon(g, "halted") })
				r.RunFor(death)
				r.killExecutor()
				require.True(t, r.RunUntil(2*time.Second, r.allGone), "%s, halt at %v, death at %v", name, halt, death)
				r.RunFor(time.Second)
				require.True(t, r.stopped(), "%s, halt at %v, death at %v:\n%s", name, halt, death, &r.text)
				require.NoError(t, r.latest().failure)
				leaks += r.robot.Counts().Leaks
			}
		}
		assert.Equal(t, faults.LeakWithin > 0, leaks > 0, name)
	}
}

func TestTheCancelFollowsADeathAtOnce(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	r.RunFor(Patience)
	require.True(t, r.driving(), "a healthy executor's goal is left alone")
	r.killExecutor()
	assert.True(t, r.RunUntil(100*ms, r.stopped))
}

func TestAHangIsToldFromAHiccup(t *testing.T) {
	for phase := time.Duration(0); phase < beatGap; phase += 50 * ms {
		r := newRig(t, simrobot.Faults{})
		r.drive()
		r.RunFor(time.Second + phase)
		r.executor.Freeze()
		r.RunFor(1400 * ms)
		r.executor.Thaw()
		r.RunFor(time.Second + phase)
		require.True(t, r.driving())

		r.executor.Freeze()
		require.True(t, r.RunUntil(2100*ms, r.stopped))
		require.True(t, r.RunUntil(time.Second, r.allGone))
	}
}

func TestAnExecutorThatResumesKeepsItsNewGoalsAndIsGuardedAgain(t *testing.T) {
	// It resumes while the old guardian is cancelling, is sweeping, and has gone.
	for _, stall := range []time.Duration{1910 * ms, 2200 * ms, Patience} {
		r := newRig(t, simrobot.Faults{})
		old := r.drive()
		r.executor.Freeze()
		r.RunFor(stall)
		r.executor.Thaw()
		require.True(t, r.RunUntil(time.Second, func() bool { return old.Outcome() == ledger.Failed }))
		next := r.navigate(r.goals)
		r.RunFor(Patience + time.Second)
		assert.Equal(t, ledger.Pending, next.Outcome())
		assert.Equal(t, 2, r.robot.Counts().Running, "the goal and its inner goal")
		assert.True(t, r.children[0].exited)
		assert.NoError(t, r.supervisor.Trouble())
		assert.Contains(t, r.text.String(), "this process stalled")

		r.killExecutor()
		assert.True(t, r.RunUntil(100*ms, r.stopped))
	}
}

func TestAPausedMachineIsNoHang(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	r.executor.Freeze()
	r.latest().process.Freeze()
	r.RunFor(Patience)
	r.latest().process.Thaw()
	r.RunFor(100 * ms)
	r.executor.Thaw()
	r.RunFor(Patience)
	assert.True(t, r.driving())
}

func TestWithNoGoalItIsSilentAndLeavesWithTheExecutor(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.goals.Abandon(r.drive(), "halted")
	r.RunFor(2 * time.Second)
	orders := r.latest().orders
	r.RunFor(Patience)
	assert.Equal(t, orders, r.latest().orders)
	assert.False(t, r.allGone())
	r.killExecutor()
	assert.True(t, r.RunUntil(ms, r.allGone))
}

func TestSomeoneElsesNavigationIsLeftAlone(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	other, _ := r.client(r.Virtual, "other")
	theirs := r.navigate(other)
	r.RunFor(5 * ms)
	r.killExecutor()
	require.True(t, r.RunUntil(Patience, r.allGone))
	r.RunFor(time.Second)
	assert.Equal(t, ledger.Pending, theirs.Outcome())
	assert.Equal(t, 2, r.robot.Counts().Running)
}

func TestItOutwaitsAPartition(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	r.latest().conn.Cut()
	r.killExecutor()
	r.RunFor(10 * time.Second)
	require.True(t, r.driving())
	r.latest().conn.Heal()
	assert.True(t, r.RunUntil(2*time.Second, r.stopped))
}

func TestItGivesUpOnlyOnAServerThatItCannotReach(t *testing.T) {
	r := newRig(t, simrobot.Faults{RefuseCancels: true})
	g := r.drive()
	r.killExecutor()
	require.False(t, r.RunUntil(3*Patience, r.allGone))
	r.latest().conn.Cut()
	require.True(t, r.RunUntil(2*Patience, r.allGone))
	assert.ErrorContains(t, r.latest().failure, g.String())
}

func TestItWaitsForAnAcceptForAsLongAsTheServerLives(t *testing.T) {
	for _, death := range []time.Duration{time.Second, 30 * time.Second} {
		r := newRig(t, simrobot.Faults{AcceptDelay: time.Minute})
		r.navigate(r.goals)
		r.RunFor(death)
		r.killExecutor()
		require.True(t, r.RunUntil(2*time.Minute, r.allGone))
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
		assert.NoError(t, r.latest().failure)
	}
}
