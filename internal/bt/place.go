package bt

import (
	"cmp"
	"slices"
)

// This file gives out a tree's place in its mission. resume.go takes it back.

// Place is how far a tree or a graft has come. It is only data, and any goroutine may read it.
type Place struct {
	Keys []Key      // of the root blackboard
	Root *NodePlace // nil if no node has any progress
}

// NodePlace is the progress of a node, and of those under it that have any.
type NodePlace struct {
	// These find the node again, also in a tree that has been edited.
	Index      int // among its parent's children
	Type, Name string
	Own, Whole Digest // of the element alone, and with all that is under it
	Twin       bool   // another node was wholly the same
	Finished   int    // see [Memory.Finished]
	Past       Digest // of those children

	// Status is Running, the result that a finished child keeps while its parent goes on ticking it, or else Idle.
	Status     Status
	StartsOver bool
	Memory     map[string]Value
	Keys       []Key // of a SubTree's own blackboard
	Children   []*NodePlace
}

// Key is a key that a tree has written.
type Key struct {
	Name  string
	Value Value // none if the tree has removed it
	// Over is the digest of the value that it had been given from outside, if any. Another such value wins over the tree's.
	Over Digest
	// Writers are some of the nodes that write it. Once they have all been edited, the value is no longer this tree's.
	Writers []Digest
	// Before is set if Value is an answer: see [Answers.Retract].
	Before *Value
}

// Place gives out the progress of its own nodes, whatever is grafted on, and the keys that they have written. Call it between ticks.
func (s *scope) Place() *Place { return &Place{s.board.Written(), s.members[0].place(toHandOn)} }

// PlaceToSave is Place with its timers rounded up, so that it changes less often.
func (s *scope) PlaceToSave() *Place { return &Place{s.board.Written(), s.members[0].place(toSave)} }

// purpose is what a place is taken for.
type purpose uint8

const (
	toSuspend purpose = iota // the keys stay where they are
	toHandOn
	toSave
)

func (n *Node) place(why purpose) *NodePlace {
	if n.cleansUp {
		return nil
	}
	p := &n.scope.scratch // most nodes have nothing to tell, and cost no allocation
	var children []*NodePlace
	for i := range n.children {
		if child := n.ownChild(i).place(why); child != nil {
			children = append(children, child)
		}
	}
	*p = NodePlace{Status: n.lastingStatus(), Children: children}
	if n.progress != nil && n.resumes != anew {
		n.scope.memory = Memory{node: n, place: p, saving: why == toSave}
		n.progress(&n.scope.memory)
	}
	if board := n.privateBoard(); board != nil && why != toSuspend {
		p.Keys = board.Written()
	}
	// To go on with a run that has got nowhere is to start one, but for the pre-conditions.
	isUnderWay := func(child *NodePlace) bool { return child.Status != Idle }
	if p.Status == Running && p.Memory == nil && n.element.Guards == nil && !slices.ContainsFunc(children, isUnderWay) {
		p.Status = Idle
	}
	if p.Status == Idle && p.Memory == nil && p.Keys == nil && children == nil {
		return nil
	}
	p.StartsOver = p.StartsOver || n.resumes == anew
	p.Index, p.Type, p.Name, p.Own, p.Whole, p.Twin = n.Index(), n.Type(), n.Name(), n.own, n.whole, n.twin
	return new(*p)
}

// lastingStatus is what the node's parent would miss if it were Idle.
func (n *Node) lastingStatus() Status {
	switch status := cmp.Or(n.resumes, n.status); {
	case status == Running, status == anew:
		return Running
	case status.Done() && n.parent != nil && (n.parent.element.Spec.Parallel || n.parent.element.Spec.Rechecks):
		return status
	}
	return Idle
}

// ownChild sees through a graft.
func (n *Node) ownChild(i int) *Node {
	if child := n.children[i]; child.scope == n.scope {
		return child
	}
	return n.tree.graft.place
}

// privateBoard returns the blackboard that a SubTree node has made for its tree, or nil.
func (n *Node) privateBoard() *Blackboard {
	if call := n.element.Call; call == nil || call.Shared || call.Board != nil {
		return nil
	}
	return n.ownChild(0).Blackboard()
}
