package bt

import (
	"time"

	"bt_executor/internal/bt/script"
)

// This file lets an explorer decide what a tree would otherwise take from its clock and its keys. state.go takes the tree from state to state.

// Oracle is the Clock of a tree that is being explored. Its time only tells one tick from the next.
type Oracle interface {
	Clock
	// Starts hears that a node starts a timer, and Expires says whether that has run out since it was last asked.
	Starts(n *Node, length time.Duration)
	Expires(n *Node) bool
	// CountUp returns the count after a further round of a loop that has a limit.
	CountUp(n *Node, count, limit int) int
	// RunsOut reports whether the loops have used up the rounds of this tick.
	RunsOut(n *Node) bool
	// Read returns the value of a port that is bound to a key.
	Read(n *Node, b Binding, cell *script.Cell) Value
	// Script returns what stands for a script of a node that is being built.
	Script(n *Node, program *script.Program, bound Script) Script
}

// Script is a program that is bound to a node's keys.
type Script interface {
	Eval() (Value, error)
	Decide() (bool, error)
}

// Bind binds a program to the node's blackboard.
func (n *Node) Bind(program *script.Program) Script {
	bound := program.Bind(n.Blackboard().Cell, nil)
	if o := n.tree.oracle; o != nil {
		return o.Script(n, program, bound)
	}
	return bound
}

// CountUp adds a round to the count of a loop, whose limit is in a port that has the trait Counts.
func (n *Node) CountUp(count *int, limit int) {
	if o := n.tree.oracle; o != nil {
		*count = o.CountUp(n, *count, limit)
	} else {
		*count++
	}
}
