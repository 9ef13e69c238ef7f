package executor

import (
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor/statefile"
)

// This file finds where, in a main tree, work from outside may run.

var ordersSpec = bt.Spec{
	Name: "Orders", Kind: bt.KindAction, Steady: true, Slot: true, Instant: true,
	Doc: "Marks the place where a ~/execute_tree goal runs, and fails while there is none. " +
		"A tree that has no Orders runs them in place of the last child of its reactive root.",
	New: func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(n *bt.Node) bt.Status { return n.Fail("there is no order") }), nil
	},
}

// mainTree is the tree that the node ticks. Orders, and the lack of work, are grafted on to it.
// Its own fields never change, so an order may read them away from the loop.
type mainTree struct {
	*bt.Tree
	top *bt.Node // its own root
	// branches are the children of its reactive root. It may have none.
	// A last one that is a further list of guards and work is listed as those.
	branches map[*bt.Node]bool
	above    map[*bt.Node]bool           // the branches that come before orders
	place    *bt.Node                    // that an order takes: top, if there is no other
	guarded  bool                        // it has a guard
	digests  map[string]statefile.Digest // of the trees that were loaded with it
}

func newMainTree(tree *bt.Tree) (*mainTree, error) {
	m := &mainTree{Tree: tree, top: tree.Root(), place: tree.Root(), guarded: hasGuard(tree.Root()), branches: map[*bt.Node]bool{}, above: map[*bt.Node]bool{}}
	var branches []*bt.Node // in order of priority
	for list := priorities(m.top); len(list) > 0; {
		i := slices.IndexFunc(list, actsUnasked) // which would otherwise move an idle robot
		if i < 0 {
			i = len(list) - 1
		}
		m.place = list[i]
		inner := priorities(m.place)
		if i < len(list)-1 || len(inner) == 0 || !slices.ContainsFunc(inner[:len(inner)-1], hasGuard) {
			branches = append(branches, list...)
			break
		}
		branches, list = append(branches, list[:i]...), inner
	}
	for _, n := range tree.Nodes() {
		switch {
		case !n.Element().Spec.Slot:
		case m.hasSlot() && m.place.UID() < n.UID():
			return nil, fmt.Errorf("%s: the tree has a second %s, after the one at %s; orders run in one place", n.Location(), n.Type(), m.place.Location())
		default:
			m.place = n
		}
	}
	for _, branch := range branches {
		m.branches[branch] = true
	}
	for _, branch := range branches[:max(0, slices.Index(branches, m.branchOf(m.place)))] {
		m.above[branch] = true
	}
	return m, nil
}

// priorities returns the children of the reactive node that n is, or wraps; or nil.
func priorities(n *bt.Node) []*bt.Node {
	for len(n.Children()) == 1 {
		n = n.Child()
	}
	if !n.Element().Spec.Reactive {
		return nil
	}
	return n.Children()
}

// actsUnasked reports whether a branch begins with an action that takes time, and no condition.
func actsUnasked(n *bt.Node) bool { return beginsWithAction(n) && !n.OnlyAsks() }

func beginsWithAction(n *bt.Node) bool {
	switch e := n.Element(); {
	case e.Guards != nil || len(e.Reads) > 0 && len(n.Children()) > 0:
		return false
	case len(n.Children()) > 0:
		return !slices.ContainsFunc(e.Bindings, func(b bt.Binding) bool { return b.Key != "" }) && beginsWithAction(n.Children()[0])
	}
	return n.Kind() == bt.KindAction && !n.Element().Spec.Instant
}

func (m *mainTree) hasSlot() bool { return m.place.Element().Spec.Slot }

// branchOf returns the branch that n is part of, or else top.
func (m *mainTree) branchOf(n *bt.Node) *bt.Node {
	if g := m.Graft(); g != nil && n.Under(g.Root()) {
		n = g.Replaces()
	}
	for ; n != nil; n = n.Parent() {
		if m.branches[n] {
			return n
		}
	}
	return m.top
}

// StopTopics lists the topics of the emergency conditions among some nodes.
type StopTopics func(among func(*bt.Node) bool) []string

// losesGuards reports whether an order would switch off an emergency stop, or every guard.
func (m *mainTree) losesGuards(order *bt.Graft, topics StopTopics) bool {
	place := order.Replaces()
	kept := topics(func(n *bt.Node) bool {
		return order.Owns(n) || m.Owns(n) && (m.hasSlot() || m.above[m.branchOf(n)]) && !n.Under(place)
	})
	lost := slices.ContainsFunc(topics(m.Owns), func(topic string) bool { return !slices.Contains(kept, topic) })
	return lost || place == m.top && m.guarded && !hasGuard(order.Root())
}

// Host tells how an executor would run orders under a main tree.
type Host struct{ main *mainTree }

// NewHost fails for a tree that an executor would refuse.
func NewHost(tree *bt.Tree) (*Host, error) {
	main, err := newMainTree(tree)
	return &Host{main}, err
}

// Place returns the node that an order takes the place of.
func (h *Host) Place() *bt.Node { return h.main.place }

// Refuses reports whether an order would be, for lack of the guards.
func (h *Host) Refuses(order *bt.Graft, topics StopTopics) bool {
	return h.main.losesGuards(order, topics)
}

// faultyBranch returns the branch in which a tick met an error.
func (m *mainTree) faultyBranch(fault error) *bt.Node {
	if e, ok := errors.AsType[*bt.Error](fault); ok {
		return m.branchOf(e.Node)
	}
	return m.top
}

// standIn makes a graft that only runs, so that the branches above its place go on and those below do not.
func standIn(place *bt.Node, name, reason string) *bt.Graft {
	spec := ordersSpec
	spec.New = func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(n *bt.Node) bt.Status {
			n.Say(reason)
			return bt.Running
		}), nil
	}
	from := place.Element()
	graft, _ := place.NewGraft(&bt.Element{Spec: &spec, Name: name, File: from.File, Line: from.Line, Format: from.Format}) // New cannot fail
	return graft
}

func hasGuard(n *bt.Node) bool { return n.Has(func(s *bt.Spec) bool { return s.Guard }) }
