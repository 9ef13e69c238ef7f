package bt

import "slices"

// This file tells a SUCCESS that means "done" from one that means "held".

// Holder returns the guard that n's last SUCCESS rests on, or nil if there is none. That is a guard whose
// success kept work from being done. One that only leads to work, as in Sequence(CheckBattery, Dock), holds nothing.
func (n *Node) Holder() *Node {
	if n.last != Success {
		return nil
	}
	for _, child := range n.children {
		if n.ran(child) {
			if holder := child.Holder(); holder != nil {
				return holder
			}
		}
	}
	return n.heldBy()
}

// WaitWhenHeld is for nodes that are run to get something done. While wait returns true, one that a guard holds is
// RUNNING where it stands, so that no sequence or loop above it moves on, and none starts again.
// The tree's own root, which has none above it, still succeeds.
func (s *scope) WaitWhenHeld(wait func() bool) { s.waitWhenHeld = wait }

// Holder returns the guard for which a node waited in the latest tick, or nil.
func (t *Tree) Holder() *Node { return t.holder }

// holdable wraps the behavior of a node that has a guard under it.
type holdable struct {
	Behavior
	held bool
}

func (h *holdable) Tick(n *Node) Status {
	if h.held { // this is a new run of its children
		h.held, n.began = false, n.ticked
	}
	result := h.Behavior.Tick(n)
	if result != Success || !n.waitsWhenHeld() || n.standsForRoot() {
		return result
	}
	guard := n.heldBy()
	if guard == nil {
		return Success
	}
	h.held, n.tree.holder = true, guard
	return Running
}

func (h *holdable) Explain(n *Node) string { return explanation(h.Behavior, n) }

// standsForRoot reports whether there is nothing above n but the tree's own SubTree nodes.
func (n *Node) standsForRoot() bool {
	return n.parent == nil || !n.IsRoot() && n.parent.element.Call != nil && n.parent.standsForRoot()
}

// Cause returns the guard that led to what n's last tick did, or else its [Node.Decider].
func (n *Node) Cause() *Node {
	for on := n; on != nil; on = on.decidingChild() {
		if guard := on.trigger(false); guard != nil {
			return guard
		}
	}
	return n.Decider()
}

// heldBy returns a guard, under one of n's children, that has kept that child or another from its work.
func (n *Node) heldBy() *Node {
	for i, child := range n.children {
		if !n.ran(child) {
			continue
		}
		if guard := child.trigger(n.element.Spec.Reactive); guard != nil && n.skippedWork(i) {
			return guard
		}
	}
	return nil
}

// skippedWork reports whether the i-th child's result left work undone.
func (n *Node) skippedWork(i int) bool {
	done := func(child *Node) bool { return n.ran(child) && child.last == Success }
	if done(n.children[i]) {
		return slices.ContainsFunc(n.children[i+1:], func(later *Node) bool { return !done(later) && later.works() }) ||
			slices.ContainsFunc(n.children[:i], func(earlier *Node) bool { return n.ran(earlier) && earlier.last == Idle }) // and so was halted
	}
	// Its guard made it fail, as through an Inverter.
	rest := n.children[i:]
	return slices.ContainsFunc(rest, func(child *Node) bool { return child.Has(lasts) }) &&
		!slices.ContainsFunc(rest, func(child *Node) bool { return done(child) && child.Has(lasts) })
}

// trigger returns a guard that succeeded in n's last run. One that came after work, as a test of it, counts only if late is set.
func (n *Node) trigger(late bool) *Node {
	if n.element.Spec.Guard && n.last == Success {
		return n
	}
	for _, child := range n.children {
		if !n.ran(child) {
			continue
		}
		if guard := child.trigger(late); guard != nil || !late && child.last == Success && child.Has(lasts) {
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

// works reports whether n has something to do while all is clear. The likes of AlwaysSuccess do nothing.
func (n *Node) works() bool {
	s := n.element.Spec
	if s.Sequence && len(n.children) > 0 && n.children[0].element.Spec.Guard {
		return false
	}
	return lasts(s) || s.Slot || s.Kind == KindAction && len(s.Ports) > 0 || slices.ContainsFunc(n.children, (*Node).works)
}

// Has reports whether n, or a node under it, is of a type with some trait.
func (n *Node) Has(trait func(*Spec) bool) bool {
	return trait(n.element.Spec) || slices.ContainsFunc(n.children, func(child *Node) bool { return child.Has(trait) })
}

// Under reports whether n is top, or below it.
func (n *Node) Under(top *Node) bool {
	for n != nil && n != top {
		n = n.parent
	}
	return n != nil
}

func lasts(s *Spec) bool { return s.Kind == KindAction && !s.Instant }
