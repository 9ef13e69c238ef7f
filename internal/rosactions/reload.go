package rosactions

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// Handover tells a tree that replaces another which of its goals have been reached: those that
// their counterparts had reached there, and would not have sent again.
type Handover struct {
	old, tree *bt.Tree
	leaves    []*goalLeaf // of both; an order's leaves are not a tree's own
	read      int         // of the leaves
	compared  int         // of the nodes
	unedited  bool
}

// NewHandover takes two trees that are open. The old one may go on running until Finish.
func (s *Senders) NewHandover(old, tree *bt.Tree) *Handover {
	h := &Handover{old: old, tree: tree, unedited: len(old.OwnNodes()) == len(tree.OwnNodes())}
	for g := range s.leaves.All() {
		// One that always sends its goal has nothing to hand over, and its goal may be a long path. One that ties steps makes sure again.
		if g.resend != resendAlways && g.ties == nil && (old.Owns(g.node) || tree.Owns(g.node)) {
			h.leaves = append(h.leaves, g)
		}
	}
	return h
}

// Next does one short step of what can be done ahead, so that Finish is short too.
func (h *Handover) Next() (more bool) {
	switch {
	case h.read < len(h.leaves):
		h.leaves[h.read].aim()
		h.read++
	case h.unedited && h.compared < len(h.tree.OwnNodes()):
		a, b := h.old.OwnNodes()[h.compared].Element(), h.tree.OwnNodes()[h.compared].Element()
		h.unedited = a.Spec.Name == b.Spec.Name && len(a.Children) == len(b.Children) &&
			slices.EqualFunc(a.Attrs, b.Attrs, func(x, y bt.Attr) bool { return x.Name == y.Name && x.Value == y.Value })
		h.compared++
	default:
		return false
	}
	return true
}

// Finish hands over. Call it once Next has no more to do, at the moment that the old tree makes way.
func (h *Handover) Finish() {
	// A counterpart has the same goal; of several, the same name; and of those, the same place in an unedited tree.
	byGoal, byName := map[aim]*twins{}, map[aim]*twins{}
	for _, g := range h.leaves {
		if !h.old.Owns(g.node) || !g.reached {
			continue
		}
		if a := g.aim(); g.stillReached() {
			byGoal[a], byName[a.of(g)] = &twins{}, &twins{}
		}
	}
	if len(byGoal) == 0 {
		return
	}
	for _, g := range h.leaves {
		if a := g.aim(); byGoal[a] != nil {
			byGoal[a].add(g, h.old)
			byName[a.of(g)].add(g, h.old)
		}
	}
	var pairs [][2]*goalLeaf // all are found before any changes who has used a resource last
	for a, t := range byName {
		if a.name = ""; len(byGoal[a].before) == 1 && len(byGoal[a].after) == 1 {
			t = byGoal[a]
		}
		for i, was := range t.before {
			if len(t.before) == len(t.after) && (len(t.after) == 1 || h.unedited) && was.stillReached() {
				pairs = append(pairs, [2]*goalLeaf{was, t.after[i]})
			}
		}
	}
	for _, pair := range pairs {
		was, g := pair[0], pair[1]
		g.reached, g.reachedAt, g.arrival = true, g.draft.Writes, was.arrival
		if was.usedLast() {
			g.lastUser[g.resource()] = g
		}
	}
}

// aim is a goal on a server, and perhaps the name of a leaf that has it.
type aim struct {
	action string
	goal   bind.Gist
	name   string
}

func (g *goalLeaf) aim() aim {
	if g.goal == nil {
		g.refresh() // as its next tick would
	}
	return aim{action: g.request.Action, goal: g.draft.Gist()}
}

func (a aim) of(g *goalLeaf) aim {
	a.name = g.node.Name()
	return a
}

// twins are the leaves that have one aim, in the old tree and in the new.
type twins struct{ before, after []*goalLeaf }

func (t *twins) add(g *goalLeaf, old *bt.Tree) {
	switch {
	case t == nil:
	case old.Owns(g.node):
		t.before = append(t.before, g)
	default:
		t.after = append(t.after, g)
	}
}
