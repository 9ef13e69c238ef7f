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

// waitsWhenHeld reports whether n is run to get something done; see [scope.WaitWhenHeld].
func (n *Node) waitsWhenHeld() bool {
	for above := n.parent; above != nil; above = above.parent {
		if above.element.Spec.Tallies {
			return true
		}
	}
	return n.scope.waitWhenHeld != nil && n.scope.waitWhenHeld()
}

// WaitForGuard reports whether the child has just failed only because a guard kept it from work that
// comes later, as ReactiveSequence(Inverter(CheckObstacle), Drive) does. If so, n must return Running.
func (n *Node) WaitForGuard() bool {
	guard := n.Child().Decider()
	if !guard.element.Spec.Guard || guard.last != Success {
		return false
	}
	for on := guard; on != n.Child(); on = on.parent {
		if slices.ContainsFunc(on.parent.children[on.index+1:], (*Node).works) {
			n.tree.holder = guard
			return true
		}
	}
	return false
}
