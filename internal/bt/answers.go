package bt

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt/script"
)

// SetAnswer is SetValue for what [Answers.Retract] is to take back.
func (w *Writer) SetAnswer(v Value) error {
	if w.cell == nil {
		return nil
	}
	if err := w.cell.SetAnswer(v); err != nil {
		return fmt.Errorf("cannot write %s: %w", w.binding.describe(), err)
	}
	return nil
}

// Answers are the keys in which a leaf tells what came of a goal or a request.
type Answers []*script.Cell

// AnswersOf binds the keys of all of a leaf's output ports.
func AnswersOf(c *Config) (answers Answers) {
	for _, b := range c.Bindings {
		if b.Key != "" && b.Port.Dir == Out {
			answers = append(answers, c.Node.Blackboard().Cell(b.Key))
		}
	}
	return answers
}

// Retract gives each key back what it held before any leaf wrote an answer to it. A key that is the input of the leaf itself,
// or of a node that runs beside it, is left alone: a controller follows the old path while the next is planned.
func (a Answers) Retract(leaf *Node) {
	for _, cell := range a {
		if cell.HoldsAnswer() && !leaf.inUse(cell) {
			cell.Retract()
		}
	}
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
