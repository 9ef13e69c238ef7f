package bt

import (
	"cmp"
	"fmt"
	"slices"
)

// resumption lays a place over a tree.
type resumption struct {
	applies          bool
	afresh, lostKeys []string
	// byWhole is for nodes that have moved to another parent. It is nil until one is looked for.
	byWhole map[Digest][]*Node
	top     *Node
	taken   map[*Node]bool
}

func (r *resumption) keys(b *Blackboard, keys []Key) {
	for _, key := range keys {
		if v, why := b.refit(key); why != "" {
			r.lostKeys = append(r.lostKeys, fmt.Sprintf("{%s}, %s", key.Name, why))
		} else if r.applies {
			b.rewrite(key, v)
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
	// Under another call, or another list, the same nodes do other work.
	otherWork := n.own != p.Own && (n.element.Call != nil || n.element.hasOutput())
	if lost := p.Memory != nil || live && !passesOn || otherWork; why != "" && lost && !told {
		r.note(n, why)
		told = !passesOn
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
	if otherWork {
		return
	}
	kin := kin{parent: n}
	for _, q := range p.Children {
		child := kin.find(q, r.taken)
		if child == nil {
			r.moved(q, n, passesOn, told)
			continue
		}
		shifted := passesOn && q.Status == Running && child.Index() != q.Index && !n.element.Spec.Reactive
		if shifted && !told {
			r.note(child, "which has been moved")
		}
		r.node(child, q, passesOn && !shifted, told || shifted)
	}
}

func (r *resumption) note(n *Node, why string) {
	r.afresh = append(r.afresh, fmt.Sprintf("%s (%s), %s", n.Name(), n.Location(), why))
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
	if same := r.byWhole[p.Whole]; len(same) == 1 && !p.Twin && !r.taken[same[0]] && same[0].instance.ID == r.instanceID(parent) {
		n := same[0]
		above, direct := n.wayUpTo(parent)
		if live = live && direct && p.Status == Running && (parent == nil || parent.element.Spec.Reactive || above[len(above)-1].Index() == p.Index); live && r.applies {
			for _, between := range above[1:] {
				between.resumes = cmp.Or(between.resumes, anew)
			}
		}
		if !live && p.Status == Running && !told {
			r.note(n, "which has been moved")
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
