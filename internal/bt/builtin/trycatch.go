package builtin

import "bt_executor/internal/bt"

var tryCatchSpecs = []bt.Spec{{
	Name: "TryCatch", Kind: bt.KindControl, Only: bt.Format4, Unconditional: true,
	Doc:   "Runs all children but the last as a Sequence. If one fails, it runs the last child to clean up, and then fails.",
	Ports: []bt.Port{input("catch_on_halt", bt.Bool, "false", "Also tick the last child, once, when the others are halted.")},
	Check: func(c *bt.Check) {
		if len(c.Children) == 1 {
			c.Errorf("TryCatch needs at least 2 children (something to try, and the clean-up), but has 1 child")
		}
	},
	New: func(c *bt.Config) (bt.Behavior, error) {
		return &tryCatch{onHalt: bt.Input[bool](c, "catch_on_halt")}, nil
	},
}}

type tryCatch struct {
	onHalt *bt.Reader[bool]

	next, skipped int
	failed        *bt.Node // set while the clean-up runs
}

func (t *tryCatch) Tick(n *bt.Node) bt.Status {
	tries, catch := splitLast(n.Children())
	for t.failed == nil && t.next < len(tries) {
		switch tries[t.next].Tick() {
		case bt.Running:
			return bt.Running
		case bt.Failure:
			t.failed = tries[t.next]
			n.ResetChildren()
		case bt.Skipped:
			t.skipped++
		}
		t.next++
	}
	result := bt.Success
	if t.failed != nil {
		if catch.Tick() == bt.Running {
			return bt.Running
		}
		n.Blame(t.failed)
		result = bt.Failure
	} else if t.skipped == len(tries) {
		result = bt.Skipped
	}
	n.ResetChildren()
	*t = tryCatch{onHalt: t.onHalt}
	return result
}

func (t *tryCatch) Halt(n *bt.Node, _ string) {
	trying := n.Status() == bt.Running && t.failed == nil
	*t = tryCatch{onHalt: t.onHalt}
	if wanted, _ := t.onHalt.Get(); wanted && trying {
		n.ResetChildren()
		_, catch := splitLast(n.Children())
		catch.Tick()
	}
}

func splitLast(nodes []*bt.Node) ([]*bt.Node, *bt.Node) {
	return nodes[:len(nodes)-1], nodes[len(nodes)-1]
}
