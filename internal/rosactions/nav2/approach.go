package nav2

import (
	"bt_executor/internal/bt"
)

var pathLongerOnApproach = bt.Spec{
	Name: "PathLongerOnApproach", Kind: bt.KindDecorator, Steady: true, Returns: bt.Also(bt.Success),
	Doc: "Runs its child when, near the goal, a new path to it is much longer than the last, as in Nav2. Otherwise it succeeds. " +
		"The child is halted if the path becomes short again, or there is a new goal.",
	Ports: []bt.Port{
		pathPort("path", "The path."),
		{Name: "prox_len", Type: amount, Default: "3.0", Doc: "The goal is near if the last path was shorter than this, in metres."},
		{Name: "length_factor", Type: amount, Default: "2.0", Doc: "How many times longer the new path must be."},
	},
	New: func(c *bt.Config) (bt.Behavior, error) {
		in, near, factor := bt.Input[path](c, "path"), bt.Input[float64](c, "prox_len"), bt.Input[float64](c, "length_factor")
		var old path
		c.OnOutdate(func() { old = path{} })
		return bt.Func(func(n *bt.Node) bt.Status {
			p, result := orZero(n, in), bt.Success
			if len(old.track) != len(p.track) && sameEnd(old.track, p.track) && old.length < near.Must(n) && p.length > factor.Must(n)*old.length {
				result = n.RunChild()
			} else {
				n.Say("the path is no detour near the goal")
				n.ResetChildren()
			}
			if result.Done() {
				old = p
			}
			return result
		}), nil
	},
}

func sameEnd(a, b Track) bool {
	return len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]
}
