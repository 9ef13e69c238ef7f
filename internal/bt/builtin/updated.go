package builtin

import (
	"cmp"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var updatedSpecs = []bt.Spec{
	updatedSpec("WasEntryUpdated", bt.KindAction, bt.Failure, "Succeeds if a key has been written since this node last checked it, and fails if not."),
	updatedSpec("SkipUnlessUpdated", bt.KindDecorator, bt.Skipped, "Runs its child if a key has been written since this node last checked it, and returns SKIPPED if not."),
	updatedSpec("WaitValueUpdate", bt.KindDecorator, bt.Running, "Waits until a key has been written since this node last checked it, then runs its child."),
}

func updatedSpec(name string, kind bt.Kind, otherwise bt.Status, doc string) bt.Spec {
	return bt.Spec{
		Name: name, Kind: kind, Only: bt.Format4, Instant: true, Doc: doc,
		Ports: []bt.Port{{Name: "entry", Tolerant: true, Doc: "The key, with or without braces."}},
		Check: func(c *bt.Check) {
			if key := entryKey(c.Element); key == "" {
				c.Errorf(`%s needs the port "entry"`, name)
			} else {
				c.Reads = append(c.Reads, key)
			}
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			key := entryKey(c.Element)
			w := &watcher{cell: c.Node.Blackboard().Cell(key), otherwise: otherwise, silence: "{" + key + "} has not been written"}
			if kind == bt.KindDecorator {
				w.silence = c.Name + ": " + w.silence
			}
			return remembering(c, w)
		},
	}
}

func entryKey(e *bt.Element) string {
	b, _ := e.Binding("entry")
	return cmp.Or(b.Key, b.Text)
}

type watcher struct {
	cell      *script.Cell
	seen      uint64
	otherwise bt.Status
	silence   string
	busy      bool // its child is running
}

func (w *watcher) Tick(n *bt.Node) bt.Status {
	leaf := n.Kind().IsLeaf()
	if !w.busy {
		if !w.cell.Exists() || w.cell.Writes() == w.seen {
			n.Say(w.silence)
			return w.otherwise
		}
		w.seen = w.cell.Writes()
	}
	if leaf {
		return bt.Success
	}
	result := n.RunChild()
	w.busy = result == bt.Running
	return result
}

func (w *watcher) Halt(*bt.Node, string) { w.busy = false }

func (w *watcher) progress(m *bt.Memory) {
	seen := w.seen != 0 && w.seen == w.cell.Writes()
	if m.Flag("seen", &seen); seen {
		w.seen = w.cell.Writes()
	}
	m.Flag("busy", &w.busy)
}
