package bt

import "strconv"

// Node is one node of a running tree. The engine keeps its status; its [Behavior] keeps the rest.
type Node struct {
	// A steady tick touches only this first group.
	behavior Behavior
	tree     *Tree
	ticked   uint64 // the tree's count of node ticks when this node's last one began
	status   Status
	steady   Status // the result that needs no bookkeeping, or unsteady
	last     Status
	resumes  Status // what a dormant node goes on with, and otherwise Idle
	uid      int32
	children []*Node

	element  *Element
	scope    *scope
	parent   *Node
	index    int32 // among its parent's children
	cleansUp bool  // it is the top of a clean-up that a halt has left to finish
	bypassed bool  // it is Skipped by its own guard, so its behavior has nothing to forget
	twin     bool  // another of its tree or graft has the same whole digest
	instance *Instance
	note     note
	// The values of ticked when its last run of several ticks began, and ended.
	began, ended   uint64
	woke, wokeAnew uint64 // and when it last went on from a place, with its run or with a new one
	retried        uint64 // the tree's count at its last Retry

	onEarlierFailure func()
	progress         func(*Memory)
	own, whole       Digest
	explored         *explored // nil without an Explorer
}

// Instance is one use of a BehaviorTree: the main tree, or what a SubTree node runs.
type Instance struct {
	ID string
	// Path is "" for the main tree. Otherwise it is the SubTree nodes that lead here, joined by
	// "/", each as its name attribute or as ID::uid. No two instances of a tree share one.
	Path       string
	Blackboard *Blackboard
	Root       *Node
}

// IsRoot reports whether the node is the top of a tree that no file calls: the main tree, or one that was grafted on.
func (n *Node) IsRoot() bool {
	return n.parent == nil || n.parent.element.Call != nil && n.parent.element.Call.Board != nil
}

// UID numbers the nodes of a tree from 1, depth first, as Groot2 expects. A [Graft] renumbers those after it.
func (n *Node) UID() int { return int(n.uid) }

// Type returns the name of the node's type.
func (n *Node) Type() string { return n.element.Spec.Name }

// Name returns the name attribute; without one the type's name, or a SubTree's ID.
func (n *Node) Name() string { return n.element.Name }

// Kind returns the kind of the node's type.
func (n *Node) Kind() Kind { return n.element.Spec.Kind }

// Element returns the node as its file describes it: Spec, file, line and raw attributes.
func (n *Node) Element() *Element { return n.element }

// Location returns file:line.
func (n *Node) Location() string { return n.element.File + ":" + strconv.Itoa(n.element.Line) }

// Tree returns the tree that the node is part of.
func (n *Node) Tree() *Tree { return n.tree }

// Parent returns nil for the root.
func (n *Node) Parent() *Node { return n.parent }

// Index returns the node's place among its parent's children. A graft's root has that of the node that it stands in for.
func (n *Node) Index() int { return int(n.index) }

// Children returns the node's own slice, which must not be changed.
// The one child of a SubTree is the root of its instance.
func (n *Node) Children() []*Node { return n.children }

// Child returns the only child of a decorator or a SubTree.
func (n *Node) Child() *Node { return n.children[0] }

// RunChild ticks the only child, and resets it if it has finished.
func (n *Node) RunChild() Status {
	result := n.Child().Tick()
	if result.Done() {
		n.Child().Reset()
	}
	return result
}

// Instance returns the tree instance that the node stands in.
func (n *Node) Instance() *Instance { return n.instance }

// Subtree returns the instance that a SubTree node runs, and nil for any other node.
func (n *Node) Subtree() *Instance {
	if n.element.Call == nil {
		return nil
	}
	return n.Child().instance
}

// Blackboard returns the blackboard that the node's ports refer to.
func (n *Node) Blackboard() *Blackboard { return n.instance.Blackboard }

// Path returns the instance's path and the node's name, with ::uid added to a node
// that has no name of its own, as in "dock/Sleep::7".
func (n *Node) Path() string {
	name := n.Name()
	if given, _ := n.element.Attr("name"); given == "" || given == n.Type() {
		name += "::" + strconv.Itoa(n.UID())
	}
	if n.instance.Path == "" {
		return name
	}
	return n.instance.Path + "/" + name
}

// Status returns the node's state now. A parent resets a finished child to Idle,
// often within the same tick, so [Node.Last] is the better one to show.
func (n *Node) Status() Status { return n.status }

// Last returns the result of the node's last tick, or Idle if it has had none or was halted since.
func (n *Node) Last() Status { return n.last }

// Visited reports whether the tree's latest tick reached the node.
func (n *Node) Visited() bool { return n.ticked > n.tree.tickBegan }

// Attached reports whether the node is part of its tree now: a [Graft] may have taken its place, or may itself be waiting.
func (n *Node) Attached() bool { return int(n.uid) <= len(n.tree.nodes) && n.tree.nodes[n.uid-1] == n }

// Fresh reports whether the next tick, or the one under way, is the first since the node was reset.
func (n *Node) Fresh() bool { return n.status == Idle && n.resumes == Idle || n.status == Skipped }
