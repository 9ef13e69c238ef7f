package builtin

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
)

var rateSpecs = []bt.Spec{{
	Name: "RateController", Kind: bt.KindDecorator, Repeats: true, PassesThrough: true,
	Doc: "Limits how often its child runs, as in Nav2. It ticks its child at once, and after a success returns RUNNING until the period is over. " +
		"The period starts over when its parent resets it, as every parent except PipelineSequence does. In the navigator, a new goal ends the period.",
	Ports: []bt.Port{{Name: "hz", Type: periodType, Default: "10.0", Doc: "How often to run the child, per second."}},
	New: func(c *bt.Config) (bt.Behavior, error) {
		r := &rateController{period: bt.Input[time.Duration](c, "hz")}
		c.OnOutdate(func() { r.outdated = true })
		return r, nil
	},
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

type rateController struct {
	period   *bt.Reader[time.Duration]
	timer    bt.Timer
	outdated bool // the child's latest run began before that
}

func (r *rateController) Tick(n *bt.Node) bt.Status {
	begins := n.Child().Status() != bt.Running
	if n.Fresh() {
		r.timer.Start(n, r.period.Must(n))
	} else if begins && !r.outdated && !r.timer.Expired(n) {
		n.Say("RateController waits for its next period")
		return bt.Running
	}
	r.outdated = r.outdated && !begins
	result := runChild(n)
	if result == bt.Success {
		if r.timer.Start(n, r.period.Must(n)); r.outdated {
			n.WakeNow()
		}
	}
	return result
}

func (*rateController) Halt(*bt.Node, string) {}
