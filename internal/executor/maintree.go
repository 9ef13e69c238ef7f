package executor

import (
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/bt"
)

// This file finds where, in a main tree, work from outside may run.

var ordersSpec = bt.Spec{
	Name: "Orders", Kind: bt.KindAction, Slot: true, Instant: true,
	Doc: "Marks the place where a `~/execute_tree` goal runs, and fails while there is none. " +
		"A tree that has no Orders runs them in place of the last child of its reactive root.",
	New: func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(n *bt.Node) bt.Status { return n.Fail("there is no order") }), nil
	},
}

// mainTree is the tree that the node ticks. Orders, and the lack of work, are grafted on to it.
type mainTree struct {
	*bt.Tree
	top *bt.Node // its own root
	// branches are the children of its reactive root, in order of priority. It may have none.
	branches []*bt.Node
	place    *bt.Node // that an order takes: top, if there is no other
}

func newMainTree(tree *bt.Tree) (*mainTree, error) {
	m := &mainTree{Tree: tree, top: tree.Root(), place: tree.Root()}
	root := m.top
	for len(root.Children()) == 1 {
		root = root.Child()
	}
	if root.Element().Spec.Reactive && len(root.Children()) > 0 {
		m.branches = slices.Clone(root.Children())
		m.place = m.branches[len(m.branches)-1]
		if i := slices.IndexFunc(m.branches, actsUnasked); i >= 0 {
			m.place = m.branches[i] // which would otherwise move an idle robot
		}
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
	return m, nil
}

// actsUnasked reports whether a branch begins with an action that takes time, and no condition.
func actsUnasked(n *bt.Node) bool {
	switch e := n.Element(); {
	case e.Guards != nil || len(e.Reads) > 0 && len(n.Children()) > 0:
		return false
	case len(n.Children()) > 0:
		return !slices.ContainsFunc(e.Bindings, func(b bt.Binding) bool { return b.Key != "" }) && actsUnasked(n.Children()[0])
	}
	return n.Kind() == bt.KindAction && !n.Element().Spec.Instant
}

func (m *mainTree) hasSlot() bool { return m.place.Element().Spec.Slot }

// branchOf returns the branch that n is part of, or else top.
func (m *mainTree) branchOf(n *bt.Node) *bt.Node {
	if g := m.Graft(); g != nil && under(n, g.Root()) {
		n = g.Place()
	}
	if i := slices.IndexFunc(m.branches, func(branch *bt.Node) bool { return under(n, branch) }); i >= 0 {
		return m.branches[i]
	}
	return m.top
}

// above returns the branches that come before orders.
func (m *mainTree) above() []*bt.Node {
	return m.branches[:max(0, slices.Index(m.branches, m.branchOf(m.place)))]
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

// under reports whether n is top, or below it.
func under(n, top *bt.Node) bool {
	for n != nil && n != top {
		n = n.Parent()
	}
	return n != nil
}

func isGuard(s *bt.Spec) bool { return s.Guard }
