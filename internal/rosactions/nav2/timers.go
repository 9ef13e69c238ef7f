package nav2

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

func timers() []bt.Spec {
	seconds := bt.Port{Name: "seconds", Type: bind.Seconds, Default: "1.0", Doc: "The period."}
	return []bt.Spec{{
		Name: "TimeExpired", Kind: bt.KindCondition, Steady: true, Ports: []bt.Port{seconds},
		Doc: "Succeeds once each period, as in Nav2. The first period begins when its branch is entered.",
		New: func(c *bt.Config) (bt.Behavior, error) { return periodic(c, new(bt.Watch).Begins), nil },
	}, {
		Name: "PathExpiringTimer", Kind: bt.KindCondition, Steady: true,
		Doc:   "Succeeds once each period for which a path has stayed the same, as in Nav2.",
		Ports: []bt.Port{seconds, {Name: "path", Tolerant: true, Doc: "The path. Another value begins a new period."}},
		New: func(c *bt.Config) (bt.Behavior, error) {
			path, started := change{cell: cellOf(c, "path")}, false
			return periodic(c, func(*bt.Node) bool {
				restarts := path.happened() || !started
				started = true
				return restarts
			}), nil
		},
	}}
}

// periodic succeeds when a period is over, and then begins the next.
func periodic(c *bt.Config, restarts func(*bt.Node) bool) bt.Behavior {
	seconds := bt.Input[time.Duration](c, "seconds")
	var timer bt.Timer
	var period time.Duration
	return &bt.Condition{
		Holds: func(n *bt.Node) bool {
			restarted := restarts(n)
			expired := !restarted && timer.Expired(n)
			if restarted || expired {
				period = seconds.Must(n)
				timer.Start(n, period)
			}
			return expired
		},
		Why: func(n *bt.Node) string {
			return "its period of " + period.String() + saying(" is over", " is not over")(n)
		},
	}
}
