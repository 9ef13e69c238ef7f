package bt_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

func (r *rig) pass(d time.Duration) { r.now = r.now.Add(d) }

func (r *rig) requireWakeIn(d time.Duration) {
	at, asked := r.tree.NextWake()
	require.True(r.t, asked)
	require.Equal(r.t, d, at.Sub(r.now))
}

func TestTimeoutHaltsItsChild(t *testing.T) {
	r := load4(t, `<Timeout msec="5000"><Act name="a"/></Timeout>`, nil)
	r.tick(bt.Running, "start:a")
	r.requireWakeIn(5 * time.Second)
	r.pass(4999 * time.Millisecond)
	r.tick(bt.Running, "run:a")
	r.requireWakeIn(time.Millisecond)
	r.pass(time.Millisecond)
	r.tick(bt.Failure, "halt:a")
	assert.Equal(t, "Timeout expired after 5s", r.causes["a"])
	assert.Equal(t, "Timeout expired after 5s", r.tree.Root().Reason())

	r.tick(bt.Running, "start:a")
	r.requireWakeIn(5 * time.Second)
}

func TestTimeoutOfZeroIsNoLimit(t *testing.T) {
	r := load4(t, `<Timeout msec="0"><Act name="a"/></Timeout>`, map[string]string{"a": "RS"})
	r.tick(bt.Running, "start:a")
	r.pass(time.Hour)
	r.tick(bt.Success, "run:a")
}

func TestTimersCountOnlyTimeThatMovesForward(t *testing.T) {
	r := load4(t, `<Sleep msec="3000"/>`, nil)
	r.tick(bt.Running, "")
	r.pass(time.Second)
	r.tick(bt.Running, "")
	r.tick(bt.Running, "") // paused
	r.pass(-time.Hour)
	r.tick(bt.Running, "")
	r.requireWakeIn(2 * time.Second)
	r.pass(2 * time.Second)
	r.tick(bt.Success, "")
}

func TestDelayStartsAgainAfterAHalt(t *testing.T) {
	r := load4(t, `<Delay delay_msec="100"><Act name="a"/></Delay>`, nil)
	r.tick(bt.Running, "")
	assert.Equal(t, "Delay waits 100ms before a", r.tree.Running()[0].Reason())
	r.pass(90 * time.Millisecond)
	r.halt("")
	r.tick(bt.Running, "")
	r.pass(90 * time.Millisecond)
	r.tick(bt.Running, "")
	r.pass(10 * time.Millisecond)
	r.tick(bt.Running, "start:a")
	r.tick(bt.Running, "run:a")
}

func TestRateControllerReplansOnceAPeriod(t *testing.T) {
	r := load3(t, `<PipelineSequence><RateController hz="2"><Act name="plan"/></RateController><Act name="follow"/></PipelineSequence>`,
		map[string]string{"plan": "RS"})
	r.tick(bt.Running, "start:plan")
	r.tick(bt.Running, "run:plan start:follow")
	r.requireWakeIn(500 * time.Millisecond)
	r.pass(499 * time.Millisecond)
	r.tick(bt.Running, "run:follow")
	r.pass(time.Millisecond)
	r.tick(bt.Running, "start:plan run:follow")
	r.tick(bt.Running, "run:plan run:follow")
	r.tick(bt.Running, "run:follow")
}

func TestRateControllerRunsAtOnceWhenOutdated(t *testing.T) {
	r := load3(t, `<PipelineSequence><RateController hz="0.1"><Act name="plan"/></RateController><Act name="follow"/></PipelineSequence>`,
		map[string]string{"plan": "RS"})
	r.tick(bt.Running, "start:plan")
	r.tick(bt.Running, "run:plan start:follow")
	r.tree.Outdate()
	r.tick(bt.Running, "start:plan run:follow")
	r.tree.Outdate()
	r.tick(bt.Running, "run:plan run:follow")
	r.requireWakeIn(0)
	r.tick(bt.Running, "start:plan run:follow") // the last run began before the change
	r.tick(bt.Running, "run:plan run:follow")
	r.requireWakeIn(10 * time.Second)
	r.tick(bt.Running, "run:follow")
}

func TestTheEarliestWakeWins(t *testing.T) {
	r := load4(t, `<Parallel><Sleep msec="300"/><Sleep msec="100"/><Sleep msec="200"/></Parallel>`, nil)
	for range 3 {
		r.tick(bt.Running, "")
		r.requireWakeIn(100 * time.Millisecond)
		r.pass(100 * time.Millisecond)
	}
	r.tick(bt.Success, "")
}

func TestALeafCanWakeTheOwnerBetweenTicks(t *testing.T) {
	r := load4(t, `<AsyncSequence><AlwaysSuccess/><Act name="a"/></AsyncSequence>`, nil)
	woken := 0
	r.tree.OnWake(func() { woken++ })
	r.tick(bt.Running, "")
	r.requireWakeIn(0)
	r.tick(bt.Running, "start:a")
	_, asked := r.tree.NextWake()
	require.False(t, asked)
	require.Zero(t, woken)

	r.tree.Running()[0].WakeNow()
	assert.Equal(t, 1, woken)
	r.requireWakeIn(0)
}

func TestManualSelectorWaitsForEachChoice(t *testing.T) {
	r := load3(t, `<ManualSelector><Act name="a"/><Act name="b"/></ManualSelector>`, map[string]string{"b": "RS"})
	r.tick(bt.Running, "")
	r.set("manual_choice", 2)
	r.tick(bt.Running, "start:b")
	r.tick(bt.Success, "run:b")
	r.tick(bt.Running, "")
	assert.Equal(t, "ManualSelector waits for a number from 1 to 2 in {manual_choice}", r.tree.Root().Reason())
	r.set("manual_choice", 3)
	r.tick(bt.Failure, "")
}
