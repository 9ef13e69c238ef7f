package builtin

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
)

var rateSpecs = []bt.Spec{{
	Name: "RateController", Kind: bt.KindDecorator, Steady: true, Repeats: true, PassesThrough: true,
	Doc: "Limits how often its child runs, as in Nav2. It ticks its child at once, and after a success returns RUNNING until the period is over. " +
		"The period starts over when its parent resets it, as every parent except PipelineSequence does. In the navigator, a new goal ends the period.",
	Ports: []bt.Port{guessed(bt.Port{Name: "hz", Type: periodType, Default: "10.0", Doc: "How often to run the child, per second."}, "1")},
	New:   newRateController,
}}

// periodType reads a frequency and yields its period.
var periodType = bt.NewType("double", func(v bt.Value) (time.Duration, error) {
	hz, err := v.AsDouble()
	if err == nil && !(hz >= 0) {
		err = fmt.Errorf("%v is not a frequency", hz)
	}
	const never = 100 * 365 * 24 * time.Hour
	return time.Duration(min(float64(time.Second)/hz, float64(never))), err
})

func newRateController(c *bt.Config) (bt.Behavior, error) {
	period, pacer := bt.Input[time.Duration](c, "hz"), NewPacer(c, "its next period")
	var timer bt.Timer
	c.Remember(func(m *bt.Memory) {
		if m.Whole() {
			m.Timer("left", &timer, 0)
		}
	})
	return bt.Func(func(n *bt.Node) bt.Status {
		if n.Fresh() {
			timer.Start(n, period.Must(n))
		}
		result := pacer.Tick(n, timer.Expired)
		if result == bt.Success {
			timer.Start(n, period.Must(n))
		}
		return result
	}), nil
}
