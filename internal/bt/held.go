package bt

import "slices"

// This file tells a SUCCESS that means "done" from one that means "held".

// Holder returns the guard that n's last SUCCESS rests on, or nil if there is none. That is a guard whose
// success kept work from being done. One that only leads to work, as in Sequence(CheckBattery, Dock), holds nothing.
func (n *Node) Holder() *Node {
	if n.last != Success {
		return nil
	}
	for i, child := range n.children {
		if !n.ran(child) {
			continue
		}
		if holder := child.Holder(); holder != nil {
			return holder
		}
		if guard := child.trigger(); guard != nil && n.skippedWork(i) {
			return guard
		}
	}
	return nil
}

// Cause returns the guard that led to what n's last tick did, or else its [Node.Decider].
func (n *Node) Cause() *Node {
	for on := n; on != nil; on = on.decidingChild() {
		if guard := on.trigger(); guard != nil {
			return guard
		}
	}
	return n.Decider()
}

// skippedWork reports whether the i-th child's result left work undone.
func (n *Node) skippedWork(i int) bool {
	done := func(child *Node) bool { return n.ran(child) && child.last == Success }
	if done(n.children[i]) {
		return slices.ContainsFunc(n.children[i+1:], func(later *Node) bool { return !done(later) && later.Has(works) })
	}
	// Its guard made it fail, as through an Inverter.
	rest := n.children[i:]
	return slices.ContainsFunc(rest, func(child *Node) bool { return child.Has(lasts) }) &&
		!slices.ContainsFunc(rest, func(child *Node) bool { return done(child) && child.Has(lasts) })
}

// trigger returns a guard that succeeded in n's last run before any action took time.
func (n *Node) trigger() *Node {
	if n.element.Spec.Guard && n.last == Success {
		return n
	}
	for _, child := range n.children {
		if !n.ran(child) {
			continue
		}
		if guard := child.trigger(); guard != nil || child.Has(lasts) {
			return guard
		}
	}
	return nil
}

// ran reports whether a child was ticked in n's last run, which may have taken several ticks.
func (n *Node) ran(child *Node) bool {
	if n.last == Running || n.ended == n.ticked {
		return child.ticked > n.began
	}
	return child.ticked > n.ticked
}

// Has reports whether n, or a node under it, is of a type with some trait.
func (n *Node) Has(trait func(*Spec) bool) bool {
	return trait(n.element.Spec) || slices.ContainsFunc(n.children, func(child *Node) bool { return child.Has(trait) })
}

func lasts(s *Spec) bool { return s.Kind == KindAction && !s.Instant }

// works leaves out the likes of AlwaysSuccess.
func works(s *Spec) bool { return lasts(s) || s.Slot || s.Kind == KindAction && len(s.Ports) > 0 }
