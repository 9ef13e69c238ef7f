package bt

import "slices"

// This file keeps a tree from getting ahead of its saved place.

// Progress grows whenever a run of several ticks ends or is halted, and at each [Node.Progressed].
func (t *Tree) Progress() uint64 { return t.progress }

// Progressed is for a node that has come on without ending, so that its place is saved soon. It asks for a tick.
func (n *Node) Progressed() {
	n.tree.progress++
	n.WakeNow()
}

// Saving is for the owner of a tree whose place is saved.
type Saving struct{ through uint64 }

// SavesPlace has leaves wait for [Tree.Saved]; see [Node.AwaitsSave].
func (t *Tree) SavesPlace() { t.saves = true }

// Saves reports whether that has been called.
func (t *Tree) Saves() bool { return t.saves }

// BeginSave returns the mark for a [Place] that is taken now.
func (t *Tree) BeginSave() Saving { return Saving{t.nodeTicks} }

// Saved lets the leaves go on that were running when a save began.
func (t *Tree) Saved(s Saving) { t.savedThrough = max(t.savedThrough, s.through) }

// SaveAwaited reports whether a leaf has waited for a save in the latest tick.
func (t *Tree) SaveAwaited() bool { return t.saveAwaited > t.tickBegan }

// AwaitsSave is asked by a leaf that is about to send something, and will then be Running. If the answer is yes it only
// returns Running, and is ticked when the saved place has it running. So a restart repeats no step before it. A clean-up never waits,
// nor does the first thing that a guard leads to.
func (n *Node) AwaitsSave() bool {
	t := n.tree
	if !t.saves || n.last == Running && n.began <= t.savedThrough || n.InCleanUp() || n.answersGuard() {
		return false
	}
	t.saveAwaited = n.ticked
	return true
}

// answersGuard reports whether n comes after a guard in a sequence, with nothing between them that takes time.
func (n *Node) answersGuard() bool {
	for ; n.parent != nil && !n.parent.element.Spec.Loops(); n = n.parent {
		if !n.parent.element.Spec.Sequence {
			continue
		}
		for _, earlier := range slices.Backward(n.parent.children[:n.index]) {
			if earlier.element.Spec.Guard || earlier.Has(lasts) {
				return earlier.element.Spec.Guard
			}
		}
	}
	return false
}
