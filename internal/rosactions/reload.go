package rosactions

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// KeepReached tells a tree that replaces another which of its goals have been reached: those that
// their counterparts had reached there, and would not have sent again.
func (s *Senders) KeepReached(old, tree *bt.Tree) {
	for _, g := range s.leaves {
		if g.goal == nil {
			g.refresh() // as its next tick would
		}
	}
	unedited := slices.EqualFunc(old.Nodes(), tree.Nodes(), func(a, b *bt.Node) bool {
		return a.Type() == b.Type() && len(a.Children()) == len(b.Children()) &&
			slices.EqualFunc(a.Element().Attrs, b.Element().Attrs, func(x, y bt.Attr) bool { return x.Name == y.Name && x.Value == y.Value })
	})
	for _, was := range s.leaves {
		if !old.Owns(was.node) || !was.stillReached() { // an order's leaves are not the tree's own
			continue
		}
		// Its counterpart has the same goal; of several, the same name; and of those, the same place in an unedited tree.
		before, after := s.twins(was, old), s.twins(was, tree)
		if len(before) > 1 || len(after) > 1 {
			otherName := func(g *goalLeaf) bool { return g.node.Name() != was.node.Name() }
			before, after = slices.DeleteFunc(before, otherName), slices.DeleteFunc(after, otherName)
		}
		if i := slices.Index(before, was); i >= 0 && len(before) == len(after) && (len(after) == 1 || unedited) {
			g := after[i]
			g.reached, g.reachedAt, g.arrival = true, g.draft.Writes, was.arrival
			if was.usedLast() {
				s.lastUser[g.resource()] = g
			}
		}
	}
}

// twins returns the leaves of a tree that have the same goal as g.
func (s *Senders) twins(g *goalLeaf, in *bt.Tree) []*goalLeaf {
	return slices.DeleteFunc(slices.Clone(s.leaves), func(other *goalLeaf) bool {
		return !in.Owns(other.node) || other.request.Action != g.request.Action || !bind.Same(other.draft.Message, g.draft.Message)
	})
}
