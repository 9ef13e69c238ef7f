package bt

// Watch is for a condition that compares now with when its branch was entered. [Node.Fresh] cannot
// tell it that, since a reactive control resets such a condition on every tick.
type Watch struct{ ticked uint64 }

// Begins reports whether the tick under way enters the node's branch, rather than asks again in the same run of it.
// Call it on every tick.
func (w *Watch) Begins(n *Node) bool {
	previous := w.ticked
	if w.ticked = n.ticked; previous != 0 && !n.Fresh() {
		return false
	}
	for above := n.parent; above != nil; above = above.parent {
		if s := above.element.Spec; above.status == Running && !s.PassesThrough {
			asksAgain := s.Reactive || s.Rechecks || s.Loops() && s.Branches == nil
			return !asksAgain || previous <= above.began
		}
	}
	return true
}
