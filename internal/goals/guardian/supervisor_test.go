package guardian

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/simrobot"
)

func TestAKilledGuardianIsReplacedAndToldEverything(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	r.latest().Kill()
	r.RunFor(ms)
	assert.ErrorContains(t, r.supervisor.Trouble(), "killed")
	r.RunFor(time.Second)
	assert.NoError(t, r.supervisor.Trouble())
	require.True(t, r.driving())
	r.killExecutor()
	assert.True(t, r.RunUntil(100*ms, r.stopped))
}

func TestAGuardianThatIsStillStartingEndsTheGoalToo(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.latest().Kill()
	r.navigate(r.goals)
	r.RunFor(startUp / 2)
	require.True(t, r.driving())
	r.killExecutor()
	assert.True(t, r.RunUntil(200*ms, r.stopped))
}

func TestAGuardianThatHangsIsReportedAndThenReplaced(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.latest().process.Freeze()
	r.drive()
	r.RunFor(3 * time.Second)
	assert.ErrorContains(t, r.supervisor.Trouble(), "does not answer")
	r.RunFor(8 * time.Second)
	assert.NoError(t, r.supervisor.Trouble())
	assert.True(t, r.children[0].exited)
	r.killExecutor()
	assert.True(t, r.RunUntil(100*ms, r.stopped))
}

func TestAGuardianThatCannotStartHoldsNoGoalUp(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.launchFails = true
	r.latest().Kill()
	r.navigate(r.goals)
	assert.True(t, r.RunUntil(10*ms, r.driving))
	r.RunFor(Patience)
	assert.ErrorContains(t, r.supervisor.Trouble(), "no more processes")
	assert.Less(t, len(r.children), 15, "it backs off")
	assert.Equal(t, 1, strings.Count(r.text.String(), "starting another"))

	r.launchFails = false
	r.RunFor(longestPause + time.Second)
	assert.NoError(t, r.supervisor.Trouble())
	r.killExecutor()
	assert.True(t, r.RunUntil(100*ms, r.stopped))
}

func TestADismissedGuardianTouchesNothing(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	r.drive()
	r.latest().Send(Order{Dismiss: true}, func() {})
	r.supervisor.Release()
	r.RunFor(Patience)
	assert.True(t, r.allGone())
	assert.True(t, r.driving())
}

func TestNothingPilesUp(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	for range 100 {
		r.goals.Abandon(r.drive(), "halted")
		r.RunFor(100 * ms)
		require.NoError(t, r.goals.Watch(r.route))
	}
	r.RunFor(time.Second)
	assert.Len(t, r.supervisor.routes, 1)
	assert.Empty(t, r.supervisor.open)
	assert.Empty(t, r.latest().watch.open)
	assert.Empty(t, r.latest().watch.goals.Goals())
}

func TestNoGoalIsSentThatTheGuardianCouldNotYetCancel(t *testing.T) {
	r := newRig(t, simrobot.Faults{})
	require.NoError(t, r.bus.Conn("/robot").Close())
	r.RunFor(time.Second)
	r.latest().process.Freeze()
	var err error
	r.robot, err = simrobot.New(r.node(r.Virtual, "restarted"), simrobot.Options{})
	require.NoError(t, err)
	g := r.navigate(r.goals)
	r.RunFor(time.Second)
	assert.Equal(t, "the guardian to find /navigate_to_pose", g.Waiting())
	assert.True(t, r.stopped())

	r.latest().process.Thaw()
	require.True(t, r.RunUntil(10*ms, r.driving))
	r.killExecutor()
	assert.True(t, r.RunUntil(100*ms, r.stopped))
}
