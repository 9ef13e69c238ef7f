package builtin

import "bt_executor/internal/bt"

var tryCatchSpecs = []bt.Spec{{
	Name: "TryCatch", Kind: bt.KindControl, Only: bt.Format4, Unconditional: true,
	Doc: "Runs all children but the last as a Sequence, and the last to clean up after a failure. It fails after the clean-up.",
	Ports: []bt.Port{guessed(input("catch_on_halt", bt.Bool, "false",
		"Whether the last child also runs after a halt, for up to a minute. It then skips anything that would move the robot."), "true", "false")},
	CleansUp: func(e *bt.Element) bool {
		wanted, known := bt.Literal[bool](e, "catch_on_halt")
		return wanted || !known
	},
	Check: func(c *bt.Check) {
		if len(c.Children) == 1 {
			c.Errorf("TryCatch needs at least 2 children (something to try, and the clean-up), but has 1 child")
		}
	},
	New: func(c *bt.Config) (bt.Behavior, error) {
		return remembering(c, &tryCatch{onHalt: bt.Input[bool](c, "catch_on_halt")})
	},
}}

type tryCatch struct {
	onHalt *bt.Reader[bool]

	next, skipped int
	failed        *bt.Node // set while the clean-up runs
	owed          bool     // it has begun, and the clean-up has neither ended nor met an error
	held          *bt.Node // the guard for which it has cleaned up, while a child waits for that
}

func (t *tryCatch) Tick(n *bt.Node) bt.Status {
	tries, catch := splitLast(n.Children())
	if !t.owed && n.AwaitsCleanUp() {
		return bt.Running
	}
	for t.failed == nil && t.next < len(tries) {
		t.owed = t.held == nil
		result := tries[t.next].Tick()
		if t.held != nil && t.held.Last() != bt.Success && n.HeldBelow() == nil { // what has been switched off is needed again
			n.ResetChildren()
			*t = tryCatch{onHalt: t.onHalt}
			continue
		}
		if result == bt.Running {
			t.noteHold(n)
			return bt.Running
		}
		switch t.owed, t.held = true, nil; result {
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
		if catch.Fresh() && n.AwaitsCleanUp() {
			return bt.Running
		}
		t.owed = false // in case the tick does not return
		if t.owed = catch.Tick() == bt.Running; t.owed {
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

// noteHold takes a guard that keeps a child waiting for a halt.
func (t *tryCatch) noteHold(n *bt.Node) {
	guard := n.HeldBelow()
	if wanted, _ := t.onHalt.Get(); guard == nil || !wanted {
		return
	}
	if t.held = guard; t.owed {
		t.owed = false
		n.BeginCleanUp(guard.Account())
	}
}

func (t *tryCatch) Halt(n *bt.Node, _ string) {
	owed := t.owed
	*t = tryCatch{onHalt: t.onHalt}
	if wanted, _ := t.onHalt.Get(); wanted && owed {
		n.CleanUp()
	}
}

// progress is none if a halt switches off what the first steps have switched on. A crash may have done so too.
func (t *tryCatch) progress(m *bt.Memory) {
	if m.Whole() {
		m.Flag("owed", &t.owed)
		m.Below("held", &t.held)
	} else if wanted, _ := t.onHalt.Get(); wanted {
		m.StartsOver()
		return
	}
	m.Count("next", &t.next)
	m.Count("skipped", &t.skipped)
	m.Child("failed", &t.failed)
	m.Finished(t.next)
}

func splitLast(nodes []*bt.Node) ([]*bt.Node, *bt.Node) {
	return nodes[:len(nodes)-1], nodes[len(nodes)-1]
}
