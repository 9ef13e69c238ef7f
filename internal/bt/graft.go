package bt

import (
	"errors"
	"slices"
)

// Graft is a branch that is built later, to stand in for one of a tree's own nodes.
// The rest of the tree keeps its state, and goes on running.
type Graft struct {
	scope
	place *Node
}

// NewGraft builds a branch for the place of one of a tree's own nodes, and changes nothing in the tree. Open it before it is attached.
// If e's Call has a root blackboard, the graft has that, and any goroutine may build it while the tree runs. The error is as for [Build].
func (n *Node) NewGraft(e *Element) (*Graft, error) {
	g, board := &Graft{place: n}, n.tree.board
	if e.Call != nil && e.Call.Board != nil {
		board = e.Call.Board
	}
	b := newBuilder(n.tree, &g.scope, e, board, 1+slices.Index(n.tree.members, n))
	b.node(e, n.parent, n.Index(), n.instance)
	if err := errors.Join(b.errs...); err != nil {
		return nil, err
	}
	g.markTwins()
	return g, nil
}

// Root returns the graft's top node.
func (g *Graft) Root() *Node { return g.members[0] }

// Replaces returns the node that it stands in for.
func (g *Graft) Replaces() *Node { return g.place }

// Close releases what its nodes took. It must not be attached.
func (g *Graft) Close() { g.release() }

// Graft returns the one that is attached, or nil.
func (t *Tree) Graft() *Graft { return t.graft }

// Attach puts g in its place, and puts back the node that the last graft stood in for. With nil it only does that.
// Call it between ticks, after [Node.Interrupt] on the nodes that leave.
func (t *Tree) Attach(g *Graft) {
	if old := t.graft; old != nil {
		swap(old.Root(), old.place)
	}
	size := len(t.members)
	if t.graft = g; g != nil {
		swap(g.place, g.Root())
		size += len(g.members)
	}
	main := t.instances[0]
	t.nodes, t.instances = make([]*Node, 0, size), []*Instance{main}
	t.list(main.Root)
}

func swap(out, in *Node) {
	if out.parent != nil {
		out.parent.children[out.index] = in
	}
	if out.instance.Root == out {
		out.instance.Root = in
	}
}

func (t *Tree) list(n *Node) {
	t.nodes = append(t.nodes, n)
	n.uid, n.steady = int32(len(t.nodes)), unsteady
	if inner := n.Subtree(); inner != nil {
		t.instances = append(t.instances, inner)
	}
	for _, child := range n.children {
		t.list(child)
	}
}
