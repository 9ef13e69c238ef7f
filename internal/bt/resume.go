package bt

import "slices"

// This file takes a place back. A node that was running is then dormant: it is Idle to everyone, until its next tick
// goes on with its run. A parent that resets it before that has halted it, just as if it had never stopped.

// anew is what a dormant node resumes with if it starts a new run, though nodes under it may go on with theirs.
const anew Status = 254

// Suspend is [Tree.Halt], except that the next tick goes on where this left off. The leaves that were running start again.
func (t *Tree) Suspend(cause string) error {
	var roots []*Node
	if t.stirred {
		if roots = append(roots, t.members[0]); t.graft != nil {
			roots = append(roots, t.graft.Root())
		}
	}
	return t.suspend(roots, func() error { return t.Halt(cause) })
}

// Suspend is [Tree.Suspend] for the graft alone.
func (g *Graft) Suspend(cause string) error {
	return g.place.tree.suspend([]*Node{g.Root()}, func() error { return g.Root().Interrupt(cause) })
}

func (t *Tree) suspend(roots []*Node, halt func() error) error {
	if t.busy {
		return errBusy
	}
	places := make([]*NodePlace, len(roots))
	for i, root := range roots {
		places[i] = root.place(toSuspend)
	}
	err := halt()
	for i, root := range roots {
		(&resumption{applies: true}).root(root, places[i])
	}
	return err
}

// Resume takes a place, wherever the nodes are as they were, and says what starts afresh. Call it between the opening and the first tick.
func (s *scope) Resume(p *Place) (afresh []string) { return s.resume(p, true) }

// WouldRestart says what Resume would, and changes nothing.
func (s *scope) WouldRestart(p *Place) (afresh []string) { return s.resume(p, false) }

func (s *scope) resume(p *Place, applies bool) []string {
	r := &resumption{applies: applies}
	r.keys(s.board, p.Keys)
	r.root(s.members[0], p.Root)
	return slices.Concat(r.afresh, r.lostKeys)
}

// Resumed reports whether the tick under way is the first of a node that goes on from a place.
// One with children is Running by then. A leaf is fresh, since it has to start its work again.
func (n *Node) Resumed() bool { return n.woke == n.ticked && n.woke != 0 }

// wake begins the tick of a dormant node.
func (n *Node) wake() {
	status := n.resumes
	if n.resumes = Idle; status != Running {
		n.wokeAnew = n.ticked
		return
	}
	if n.woke = n.ticked; len(n.children) > 0 {
		n.become(Running)
	}
	for _, child := range n.children {
		if status := child.resumes; status.Done() {
			child.resumes = Idle
			child.become(status)
		}
	}
}

// Confirms is for the tick of a leaf that only makes sure of what later steps rely on. Those that are dormant stay so while it runs.
func (n *Node) Confirms() { n.tree.awaited = n.ticked }

// staysDormant reports whether the parent resets n only because an earlier child has to make sure again of what let n run.
func (n *Node) staysDormant() bool {
	return !n.tree.halting && slices.ContainsFunc(n.parent.children[:n.index], func(earlier *Node) bool {
		return earlier.status == Running && n.tree.awaited >= earlier.ticked
	})
}
