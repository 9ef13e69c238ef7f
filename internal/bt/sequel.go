package bt

import "slices"

// This file tells a leaf when the work that it has led to is over.

// OnSequelDone finds the nearest sequence in which an action that takes time comes after n, and reports whether there is one
// on this side of a loop. It has f called whenever that has run on from n to a result. A halt is no result, nor is what a guard
// has made of the work. Call it while the tree is opened. f must not tick or halt.
func (n *Node) OnSequelDone(f func(sequence *Node, result Status)) bool {
	for branch := n; !branch.IsRoot() && !branch.parent.element.Spec.Repeats; branch = branch.parent {
		p := branch.parent
		if p.element.Spec.Sequence && slices.ContainsFunc(p.children[branch.index+1:], func(later *Node) bool { return later.Has(lasts) }) {
			p.behavior = &sequel{Behavior: p.behavior, leaf: n, branch: branch, done: f}
			return true
		}
	}
	return false
}

// sequel wraps the behavior of such a sequence. branch is the child that is, or has, the leaf.
type sequel struct {
	Behavior
	leaf, branch *Node
	done         func(*Node, Status)
}

func (s *sequel) Tick(n *Node) Status {
	result := s.Behavior.Tick(n)
	if result.Done() && s.cameThrough(n) && !n.keptFromWork(result) {
		if s.done(n, result); result == Failure {
			n.Rewind() // a sequence with memory would try the same work again
		}
	}
	return result
}

func (s *sequel) Explain(n *Node) string { return explanation(s.Behavior, n) }

// cameThrough reports whether the run that ends went by way of the leaf. A branch that has never been ticked was finished in an earlier tree.
func (s *sequel) cameThrough(n *Node) bool {
	last := n.tickedBefore(n.tree.nodeTicks + 1)
	return last != nil && last.index > s.branch.index && (s.branch == s.leaf || s.branch.ticked == 0 || s.branch.ran(s.leaf))
}

// keptFromWork is [Node.Holder] and [Node.Hinderer] for the result of the tick under way.
func (n *Node) keptFromWork(result Status) bool {
	if result == Failure {
		return n.Hinderer() != nil
	}
	return n.heldBy() != nil || slices.ContainsFunc(n.children, func(child *Node) bool { return n.ran(child) && child.Holder() != nil })
}
