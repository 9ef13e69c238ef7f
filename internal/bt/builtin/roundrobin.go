package builtin

import "bt_executor/internal/bt"

var roundRobinSpecs = []bt.Spec{{
	Name: "RoundRobin", Kind: bt.KindControl,
	Doc: "Nav2's Fallback that starts each run at the child after the one that succeeded last. It fails when all have failed in a row.",
	New: func(c *bt.Config) (bt.Behavior, error) { return remembering(c, &roundRobin{}) },
}}

type roundRobin struct{ next, failed int }

func (r *roundRobin) Tick(n *bt.Node) bt.Status {
	children, skipped := n.Children(), 0
	for r.failed+skipped < len(children) {
		result := children[r.next].Tick()
		if result == bt.Running {
			return bt.Running
		}
		r.next = (r.next + 1) % len(children)
		switch result {
		case bt.Success:
			r.failed = 0
			n.ResetChildren()
			return bt.Success
		case bt.Failure:
			r.failed++
		default:
			skipped++
		}
	}
	n.ResetChildren()
	r.Halt(n, "")
	if skipped > 0 && skipped == len(children) {
		return bt.Skipped
	}
	return bt.Failure
}

func (r *roundRobin) Halt(*bt.Node, string) { *r = roundRobin{} }

func (r *roundRobin) progress(m *bt.Memory) {
	m.Count("next", &r.next)
	m.Count("failed", &r.failed)
}
