package bt

import (
	"slices"
	"sort"
)

// This file is for a node that takes one item of work after another through the same child.

// OnRewind has f called when a loop above the node goes on to another item. A node that keeps
// its place through a halt or a failure forgets it then, since that was a place in other work.
func (c *Config) OnRewind(f func()) {
	c.Node.scope.rewinds = append(c.Node.scope.rewinds, rewind{c.Node, f})
}

type rewind struct {
	node *Node
	f    func()
}

// Rewinder returns what calls the [Config.OnRewind] functions of the nodes under this one.
func (c *Config) Rewinder() func() {
	all := c.Node.scope.rewinds // a node is made just after those under it, which have the higher numbers
	first := sort.Search(len(all), func(i int) bool { return all[i].node.uid >= c.Node.uid })
	scope, node, end := c.Node.scope, c.Node, len(all)
	return func() {
		for _, r := range scope.rewinds[first:end] {
			if r.node != node {
				r.f()
			}
		}
	}
}

// rewind calls the [Config.OnRewind] functions of n and the nodes under it.
func (n *Node) rewind() {
	for _, r := range n.scope.rewinds {
		if r.node.Under(n) {
			r.f()
		}
	}
}

// waitsWhenHeld reports whether n is run to get something done; see [scope.WaitWhenHeld].
func (n *Node) waitsWhenHeld() bool {
	for above := n.parent; above != nil; above = above.parent {
		if above.element.Spec.Tallies {
			return true
		}
	}
	return n.scope.waitWhenHeld != nil && n.scope.waitWhenHeld()
}

// HeldBelow returns the guard for which a node under n has waited in n's latest tick, or nil.
func (n *Node) HeldBelow() *Node {
	if guard := n.tree.holder; guard != nil && guard.Under(n) {
		return guard
	}
	return nil
}

// Hinderer returns a guard that made n's last run fail by keeping it from work that
// comes later, as in ReactiveSequence(Inverter(CheckObstacle), Drive), or nil.
func (n *Node) Hinderer() *Node {
	undone := func(later *Node) bool { return later.works() && (!n.ran(later) || later.last == Idle) }
	for i, child := range n.children {
		if !n.ran(child) || child.last != Failure {
			continue
		}
		guard := child.Decider()
		if guard.element.Spec.Guard && guard.last == Success && slices.ContainsFunc(n.children[i+1:], undone) {
			return guard
		}
		if guard = child.Hinderer(); guard != nil {
			return guard
		}
	}
	return nil
}

// feeders lists the leaves under n that come before a guard and write what it reads, but for those that send goals.
func (n *Node) feeders(guard *Node) (leaves []*Node) {
	feeds := func(b Binding) bool {
		return b.Key != "" && b.Port.Dir != In && guard.reads(n.Blackboard().Cell(b.Key))
	}
	if len(n.children) == 0 && n.uid < guard.uid && n.element.Spec.Moves == nil && slices.ContainsFunc(n.element.Bindings, feeds) {
		return []*Node{n}
	}
	for _, child := range n.children {
		leaves = append(leaves, child.feeders(guard)...)
	}
	return leaves
}

// WaitFor returns Running, for a node that a guard under it holds.
func (n *Node) WaitFor(guard *Node) Status {
	n.tree.holder = guard
	return Running
}

// Attempt runs the child of a node that has the trait Tallies, and tells a failure from one that a guard has caused.
type Attempt struct {
	// holder is the guard that the child last waited for, and hinderer one that has ended its run, and must let go before the next.
	holder, hinderer *Node
	feeders          []*Node // of a hinderer that knows only what its ports tell it
}

// stillHeld ticks the hinderer by itself, while the branch that it stands in is idle, so that the steps before it are not done again.
func (a *Attempt) stillHeld() bool {
	tick := func(n *Node) Status {
		result := n.Tick()
		if result != Running {
			n.Reset()
		}
		return result
	}
	for _, feeder := range a.feeders {
		tick(feeder)
	}
	if result := tick(a.hinderer); result == Success || result == Running {
		return true
	}
	a.Halt()
	return false
}

// Tick ticks n's child, and resets it unless it runs on. If a guard has made it fail, that is returned too,
// and the child is not started again for as long as the guard holds.
func (a *Attempt) Tick(n *Node) (_ Status, hinderer *Node) {
	if a.hinderer != nil && a.stillHeld() {
		return Failure, a.hinderer
	}
	child := n.Child()
	result := child.Tick()
	if a.hinderer = nil; result == Running {
		if guard := n.HeldBelow(); !child.AwaitsCleanUp() || guard != nil {
			a.holder = guard
		}
		return Running, nil
	}
	if result == Failure {
		if a.hinderer = child.Hinderer(); a.holder != nil && a.holder.Last() == Success { // as when a Timeout ends the wait
			a.hinderer = a.holder
		}
	}
	child.Reset()
	if a.holder, a.feeders = nil, nil; a.hinderer != nil && a.hinderer.element.Asks() {
		a.feeders = child.feeders(a.hinderer)
	}
	return result, a.hinderer
}

// Halt is for the node's own.
func (a *Attempt) Halt() {
	if a.holder = nil; a.hinderer != nil {
		for _, n := range append(a.feeders, a.hinderer) {
			n.Reset()
		}
	}
}
