package verify

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions/nav2"
)

// writes tells the keys that can change within a tick.
type writes struct {
	anyKey bool
	cells  map[*script.Cell]bool
}

func (w *writes) survey(nodes []*bt.Node) {
	w.cells = map[*script.Cell]bool{}
	for _, n := range nodes {
		e := n.Element()
		w.anyKey = w.anyKey || e.WritesAny
		names := slices.Concat(e.Writes, e.Updates, []string{"@" + nav2.RecoveriesKey})
		for _, b := range e.Bindings {
			if b.Key != "" && b.Port.Dir != bt.In && e.Call == nil {
				names = append(names, b.Key)
			}
		}
		for _, name := range names {
			for source := range n.Blackboard().Sources(name) {
				w.cells[source.Board.Cell(source.Name)] = true
			}
		}
	}
}

// isWritten reports whether any node writes a key of n's, or one that it is a field of.
func (w *writes) isWritten(n *bt.Node, key string) bool {
	for source := range n.Blackboard().Sources(key) {
		if w.anyKey || w.cells[source.Board.Cell(source.Name)] {
			return true
		}
	}
	return false
}

// literal returns the value that a SubTree element has given a key for good, or none. No other has one before the first tick.
func (w *writes) literal(n *bt.Node, key string) bt.Value {
	if v := n.Blackboard().Cell(key).Get(); isPlain(v) && !w.isWritten(n, key) {
		return v
	}
	return bt.Value{}
}

// withLiterals returns a node's element with such values in place of their keys. It lists the ports that were given a number, which a script tells from a text.
func (w *writes) withLiterals(n *bt.Node) (_ *bt.Element, numbers []string) {
	e := *n.Element()
	e.Bindings = slices.Clone(e.Bindings)
	for i := range e.Bindings {
		b := &e.Bindings[i]
		if b.Key == "" {
			continue
		}
		if v := w.literal(n, b.Key); !v.IsNone() {
			if b.Key, b.Text = "", v.String(); v.Kind() != script.String {
				numbers = append(numbers, b.Name)
			}
		}
	}
	slices.Sort(numbers)
	return &e, numbers
}
