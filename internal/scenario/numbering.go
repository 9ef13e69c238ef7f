package scenario

import (
	"maps"
	"slices"
	"strconv"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

// Numbering tells apart the nodes of one name: Sleep#2 is the second Sleep in the files. Unlike a path, that outlasts most edits.
type Numbering struct {
	roots map[string]*bt.Element
	names map[*bt.Element]string
}

// NewNumbering serves the nodes of any reading of the same files.
func NewNumbering(d *btxml.Document) Numbering {
	all, counts := Numbering{map[string]*bt.Element{}, map[*bt.Element]string{}}, map[string]int{}
	for _, id := range d.TreeIDs() {
		if root, err := d.Root(id); err == nil {
			all.roots[id] = root
			walk(root, func(e *bt.Element) {
				counts[e.Name]++
				all.names[e] = e.Name + "#" + strconv.Itoa(counts[e.Name])
			})
		}
	}
	return all
}

// Name returns "" for a node that is from no file.
func (all Numbering) Name(n *bt.Node) string { return all.names[all.elementOf(n)] }

func (all Numbering) elementOf(n *bt.Node) *bt.Element {
	if n.IsRoot() || n.Parent().Element().Call != nil {
		return all.roots[n.Instance().ID]
	}
	if parent := all.elementOf(n.Parent()); parent != nil && n.Index() < len(parent.Children) {
		return parent.Children[n.Index()]
	}
	return nil
}

func (all Numbering) has(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(all.names)), name)
}
