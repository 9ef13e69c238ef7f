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

// Rewind calls the [Config.OnRewind] functions of n and the nodes under it. None of them may be running.
func (n *Node) Rewind() {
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

// WaitFor returns Running, for a node that a guard under it holds.
func (n *Node) WaitFor(guard *Node) Status {
	n.tree.holder = guard
	return Running
}
