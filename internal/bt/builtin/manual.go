package builtin

import (
	"errors"
	"fmt"

	"bt_executor/internal/bt"
)

// BehaviorTree.CPP asks on the terminal and blocks the tick until it is answered. A robot
// has no terminal and must go on checking its conditions, so the answer comes through a key.
var manualSpecs = []bt.Spec{{
	Name: "ManualSelector", Kind: bt.KindControl, Only: bt.Format3,
	Doc: "Waits until an operator writes the number of a child to a key, then runs that child.",
	Ports: []bt.Port{
		{Name: "choice", Type: bt.Int, Default: "{manual_choice}", Doc: "The child to run, from 1. Each run waits for a new write."},
		input("repeat_last_selection", bt.Bool, "false", "Run the child that was chosen last without waiting again."),
	},
	New: func(c *bt.Config) (bt.Behavior, error) {
		return remembering(c, &manualSelector{choice: bt.Input[int](c, "choice"), repeat: bt.Input[bool](c, "repeat_last_selection")})
	},
}}

type manualSelector struct {
	choice  *bt.Reader[int]
	repeat  *bt.Reader[bool]
	chosen  *bt.Node
	waiting bool
}

func (m *manualSelector) Tick(n *bt.Node) bt.Status {
	if n.Status() != bt.Running {
		m.waiting = m.chosen == nil || !m.repeat.Must(n)
	}
	if m.waiting {
		if !m.choice.Changed() {
			return bt.Running
		}
		number, err := m.choice.Get()
		if errors.Is(err, bt.ErrNoValue) {
			return bt.Running
		}
		if err != nil || number < 1 || number > len(n.Children()) {
			return n.Fail(fmt.Sprintf("the choice for %s is not a number from 1 to %d", n.Name(), len(n.Children())))
		}
		m.chosen, m.waiting = n.Children()[number-1], false
	}
	m.chosen = n.Children()[m.chosen.Index()] // a graft may have come or gone
	result := m.chosen.Tick()
	if result != bt.Running {
		m.chosen.Reset()
	}
	return result
}

func (*manualSelector) Halt(*bt.Node, string) {}

func (m *manualSelector) progress(memory *bt.Memory) {
	memory.Child("chosen", &m.chosen)
	memory.Flag("waiting", &m.waiting)
	used := !m.choice.Changed()
	if memory.Flag("used", &used); used {
		_, _ = m.choice.Get() // clears Changed
	}
}

func (m *manualSelector) Explain(n *bt.Node) string {
	if !m.waiting {
		return ""
	}
	return fmt.Sprintf("%s waits for a number from 1 to %d in {%s}", n.Name(), len(n.Children()), m.choice.Key())
}
