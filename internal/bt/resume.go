package bt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// This file takes a place back. A node that was running is then dormant: it is Idle to everyone, until its next tick
// goes on with its run. A parent that resets it before that has halted it, just as if it had never stopped.

// anew is what a dormant node resumes with if it starts a new run, though nodes under it may go on with theirs.
const anew Status = 254

// Suspend is [Tree.Halt], except that the next tick goes on where this left off. The leaves that were running start again.
func (t *Tree) Suspend(cause string) error {
	if t.busy || !t.stirred {
		return t.Halt(cause)
	}
	roots := []*Node{t.members[0]}
	if t.graft != nil {
		roots = append(roots, t.graft.Root())
	}
	places := make([]*NodePlace, len(roots))
	for i, root := range roots {
		places[i] = root.place(false)
	}
	err := t.Halt(cause)
	for i, root := range roots {
		(&resumption{applies: true}).root(root, places[i])
	}
	return errors.Join(err, t.endBusy())
}

// Resume takes a place, wherever the nodes are as they were, and says what starts afresh. Call it between the opening and the first tick.
func (s *scope) Resume(p *Place) (afresh []string) {
	r := &resumption{applies: true}
	r.keys(s.board, p.Keys)
	r.root(s.members[0], p.Root)
	return r.afresh
}

// WouldRestart says which nodes [scope.Resume] would start afresh, and changes nothing.
func (s *scope) WouldRestart(p *Place) (afresh []string) {
	r := &resumption{}
	r.root(s.members[0], p.Root)
	return r.afresh
}

// Resumed reports whether the tick under way is the first of a node that goes on from a place.
// One with children is Running by then. A leaf is fresh, since it has to start its work again.
func (n *Node) Resumed() bool { return n.woke == n.ticked && n.woke != 0 }

// wake begins the tick of a dormant node.
func (n *Node) wake() {
	status := n.resumes
	if n.resumes = Idle; status != Running {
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

// staysDormant reports whether the parent resets n only because an earlier child has to ask again for the answer that let n run.
func (n *Node) staysDormant() bool {
	return !n.tree.halting && slices.ContainsFunc(n.parent.children[:n.index], func(earlier *Node) bool {
		return earlier.status == Running && n.tree.awaited >= earlier.ticked
	})
}

// resumption lays a place over a tree.
type resumption struct {
	applies bool
	afresh  []string
	// byWhole is for nodes that have moved to another parent. It is nil until one is looked for.
	byWhole map[Digest][]*Node
	top     *Node
	taken   map[*Node]bool
}

func (r *resumption) keys(b *Blackboard, keys []Key) {
	if r.applies {
		for _, name := range b.rewrite(keys) {
			r.afresh = append(r.afresh, fmt.Sprintf("{%s}, whose type has changed", name))
		}
	}
}

func (r *resumption) root(n *Node, p *NodePlace) {
	if r.top, r.taken = n, map[*Node]bool{}; p == nil {
		return
	}
	if p.Type == n.Type() {
		r.node(n, p, true, false)
	} else {
		r.moved(p, nil, true, false)
	}
}

// node gives n what it can take of p. Unless live is set, a node above has started afresh, which is a halt. told says that this has been noted.
func (r *resumption) node(n *Node, p *NodePlace, live, told bool) {
	if n.cleansUp {
		return
	}
	r.taken[n] = true
	why := n.differsFrom(p)
	live = live && p.Status != Idle
	goesOn := live && why == "" && !p.StartsOver
	passesOn := live && (goesOn || (why != "" || p.StartsOver) && n.isTransparent())
	if lost := p.Memory != nil || live && !passesOn; why != "" && lost && !told {
		r.afresh, told = append(r.afresh, fmt.Sprintf("%s (%s), %s", n.Name(), n.Location(), why)), !passesOn
	}
	if board := n.privateBoard(); board != nil && n.own == p.Own {
		r.keys(board, p.Keys)
	}
	if r.applies {
		n.take(p, why == "", goesOn)
		if passesOn && !goesOn {
			n.resumes = anew
		}
	}
	kin := kin{parent: n}
	for _, q := range p.Children {
		child := kin.find(q, r.taken)
		if child == nil {
			r.moved(q, n, passesOn, told)
			continue
		}
		r.node(child, q, passesOn && (child.Index() == q.Index || n.element.Spec.Reactive), told)
	}
}

func (n *Node) take(p *NodePlace, same, goesOn bool) {
	if same && n.progress != nil {
		n.progress(&Memory{node: n, place: p, taking: true})
		if p.Status == Running && !goesOn && len(n.children) > 0 {
			n.behavior.Halt(n, "")
		}
	}
	if goesOn {
		n.resumes, n.steady = p.Status, unsteady
	}
}

// differsFrom says why n cannot take the progress of p, or is "".
func (n *Node) differsFrom(p *NodePlace) string {
	changed := func(q *NodePlace) bool {
		return q.Status.Done() && (q.Index >= len(n.children) || n.ownChild(q.Index).whole != q.Whole)
	}
	switch {
	case n.own != p.Own:
		return "which has been edited"
	case n.whole != p.Whole && (n.pastDigest(p.Finished) != p.Past || slices.ContainsFunc(p.Children, changed)):
		return "since a step that it had finished has been edited"
	}
	return ""
}

// isTransparent reports whether a new run of n takes its children as it finds them.
func (n *Node) isTransparent() bool {
	s := n.element.Spec
	return (s.Reactive || s.PassesThrough) && n.element.Guards == nil
}

// moved is for a place that has no node where it was, under parent. It looks for the only one that is just the same, or else does that for those under it.
func (r *resumption) moved(p *NodePlace, parent *Node, live, told bool) {
	if r.byWhole == nil {
		r.byWhole = map[Digest][]*Node{}
		for _, n := range r.top.scope.members {
			r.byWhole[n.whole] = append(r.byWhole[n.whole], n)
		}
	}
	if same := r.byWhole[p.Whole]; len(same) == 1 && !r.taken[same[0]] && same[0].instance.ID == r.instanceID(parent) {
		n := same[0]
		above, direct := n.wayUpTo(parent)
		if live = live && direct && p.Status == Running && (parent == nil || parent.element.Spec.Reactive || above[len(above)-1].Index() == p.Index); live && r.applies {
			for _, between := range above[1:] {
				between.resumes = cmp.Or(between.resumes, anew)
			}
		}
		if !live && p.Status == Running && !told {
			r.afresh = append(r.afresh, fmt.Sprintf("%s (%s), which has been moved", n.Name(), n.Location()))
		}
		r.node(n, p, live, told || !live)
		return
	}
	if (p.Memory != nil || p.Status == Running && (p.Children == nil || parent != nil && !live)) && !told {
		r.afresh, told = append(r.afresh, p.Name+", which is no longer there"), true
	}
	for _, q := range p.Children {
		if q.Children != nil || q.Memory != nil || q.Status == Running {
			inner := *q
			inner.Index = p.Index
			r.moved(&inner, parent, live && p.Memory == nil && p.Status == Running, told)
		}
	}
}

func (r *resumption) instanceID(parent *Node) string {
	if parent == nil {
		return r.top.instance.ID
	}
	return parent.ownChild(0).instance.ID
}

// wayUpTo returns n and the nodes above it, up to a child of top, and whether those others are all transparent. A nil top is above the root.
func (n *Node) wayUpTo(top *Node) (way []*Node, direct bool) {
	for way = []*Node{n}; n.parent != top; way = append(way, n) {
		if n = n.parent; n == nil || n.scope != way[0].scope || !n.isTransparent() {
			return way, false
		}
	}
	return way, true
}
