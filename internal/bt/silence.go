package bt

import "slices"

// This file keeps the lack of an answer from being taken for a no.

// OnlyAsks reports whether all that takes time at or under n is the wait for answers.
func (n *Node) OnlyAsks() bool {
	if e := n.element; n.Kind() == KindAction {
		return e.Spec.Instant || e.Asks()
	}
	return !n.element.Spec.Loops() && allOnlyAsk(n.children)
}

func allOnlyAsk(nodes []*Node) bool {
	return !slices.ContainsFunc(nodes, func(n *Node) bool { return !n.OnlyAsks() })
}

// Informs reports whether a leaf only gets something to be checked: a condition follows it, or nothing in its reactive branch does any work.
func (n *Node) Informs() bool {
	isCondition := func(s *Spec) bool { return s.Kind == KindCondition }
	for ; !n.IsRoot(); n = n.parent {
		for _, later := range n.parent.children[n.index+1:] {
			switch p := n.parent.element.Spec; {
			case p.Sequence && later.OnlyAsks() && later.Has(isCondition):
				return true
			case !later.OnlyAsks():
				return n.rechecks() && !p.Sequence && n.OnlyAsks()
			}
		}
	}
	return false
}

// FailureOpensWay reports whether a failure of n may let a later child of a reactive node run, or of any node if n has a guard.
// A check that has no answer must not fail there. A plain fallback to other work, and the end of an order, are ways that the tree means.
func (n *Node) FailureOpensWay() bool {
	guard := n.Has(func(s *Spec) bool { return s.Guard })
	for results := Only(Failure); !n.IsRoot(); n = n.parent {
		p, later := n.parent.element, n.parent.children[n.index+1:]
		switch s := p.Spec; {
		case len(later) > 0 && (s.Sequence && results.Has(Success) || s.Fallback && results.Has(Failure) || s.Branches != nil && n.index == 0):
			if opens := guard || s.Reactive || s.Rechecks; opens || s.Fallback && !allOnlyAsk(later) {
				return opens
			}
			results = AnyResult
		case s.Kind == KindDecorator && s.Returns != nil:
			results = s.Returns(p, results)
		case !s.Sequence && !s.Fallback && p.Call == nil:
			results = AnyResult
		}
	}
	return false
}

// GiveUp is for a decorator whose time is up. It resets the child, and reports whether to fail. If the child was only waiting
// for an answer, that failure is a miss. For a condition's answer, where a failure would open the way, it is to start again instead.
func (n *Node) GiveUp() (fails bool) {
	silent := n.silentSince(n.began)
	if n.Child().Reset(); silent == nil || !n.OnlyAsks() {
		return true
	}
	if silent.Kind() == KindCondition && n.FailureOpensWay() {
		n.tree.awaited = n.ticked
		return false
	}
	n.tree.missed = n.ticked
	return true
}

// silentSince returns a running leaf under n that asks, and has had no answer since a count of ticks; or nil.
func (n *Node) silentSince(count uint64) *Node {
	if len(n.children) == 0 && n.element.Asks() && n.ended < count {
		return n
	}
	for _, child := range n.children {
		if child.status == Running {
			if leaf := child.silentSince(count); leaf != nil {
				return leaf
			}
		}
	}
	return nil
}
