package bt

import (
	"slices"

	"bt_executor/internal/bt/script"
)

// SetAnswer is SetValue for what [Answers.Retract] is to take back.
func (w *Writer) SetAnswer(v Value) error { return w.write(v, (*script.Cell).SetAnswer) }

// Answers are the keys in which a leaf tells what came of a goal or a request.
type Answers []answer

type answer struct {
	cell *script.Cell
	kept uint64 // its version when Retract last had to leave it, or 0
}

// AnswersOf binds the keys of all of a leaf's output ports.
func AnswersOf(c *Config) (answers Answers) {
	for _, b := range c.Bindings {
		if b.Key != "" && b.Port.Dir == Out {
			answers = append(answers, answer{cell: c.Node.Blackboard().Cell(b.Key)})
		}
	}
	return answers
}

// Retract gives each key back what it held before any leaf wrote an answer to it. A key that is the input of the leaf itself,
// or of a node above or beside it, is left until [Answers.Settle]: a controller follows the old path while the next is planned.
func (a Answers) Retract(leaf *Node) {
	for i, key := range a {
		if a[i].kept = 0; key.cell.HoldsAnswer() && leaf.inUse(key.cell) {
			a[i].kept = key.cell.Version()
		} else {
			key.cell.Retract()
		}
	}
}

// Settle is for a leaf that has ended. It takes back what Retract left and nothing has replaced,
// unless it is the input of the leaf itself, or of another that is running.
func (a Answers) Settle(leaf *Node) {
	for _, key := range a {
		if key.kept == key.cell.Version() && key.cell.HoldsAnswer() && !leaf.reads(key.cell) && !leaf.tree.Root().worksOn(key.cell) {
			key.cell.Retract()
		}
	}
}

// worksOn reports whether a running leaf at or under n reads a key.
func (n *Node) worksOn(cell *script.Cell) bool {
	if len(n.children) == 0 {
		return n.status == Running && n.reads(cell)
	}
	return slices.ContainsFunc(n.children, func(child *Node) bool { return child.status == Running && child.worksOn(cell) })
}

// inUse reports whether a key is the input of n, of a node above it, or of one that runs or is about to.
func (n *Node) inUse(cell *script.Cell) bool {
	var from *Node
	for ; n != nil; from, n = n, n.parent {
		all := n.element.Spec.Parallel
		if n.reads(cell) || slices.ContainsFunc(n.children, func(child *Node) bool { return child != from && child.runsOn(cell, all) }) {
			return true
		}
	}
	return false
}

func (n *Node) reads(cell *script.Cell) bool {
	return slices.ContainsFunc(n.element.Bindings, func(b Binding) bool {
		if b.Key == "" || b.Port.Dir == Out {
			return false
		}
		for source := range n.Blackboard().Sources(b.Key) {
			if source.Board.Cell(source.Name) == cell {
				return true
			}
		}
		return false
	})
}

// runsOn reports whether n, or a node under it, reads a key. Unless all are asked for, only those that run count.
func (n *Node) runsOn(cell *script.Cell, all bool) bool {
	return (all || n.status == Running) &&
		(n.reads(cell) || slices.ContainsFunc(n.children, func(child *Node) bool { return child.runsOn(cell, all) }))
}
