package rosactions

import (
	"fmt"
	"slices"
	"strconv"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// KeepReached tells a tree that replaces another which of its goals have been reached: those that
// their counterparts had reached there, and would not have sent again.
//
// Two leaves are counterparts if they have the same goal and, of all with that goal, each is the one most like the other.
func (s *Senders) KeepReached(old, tree *bt.Tree) {
	for _, g := range s.leaves {
		if g.goal == nil {
			g.refresh() // as its next tick would
		}
	}
	places := map[*goalLeaf]place{} // worked out only for leaves that share a goal
	likeness := func(a, b *goalLeaf) int {
		for _, g := range []*goalLeaf{a, b} {
			if _, known := places[g]; !known {
				places[g] = placeOf(g.node)
			}
		}
		return places[a].likeness(places[b])
	}
	mostLike := func(g *goalLeaf, in *bt.Tree) (best *goalLeaf) {
		for _, other := range s.leaves {
			if in.Owns(other.node) && other.request.Action == g.request.Action && bind.Same(other.draft.Message, g.draft.Message) &&
				(best == nil || likeness(g, other) > likeness(g, best)) {
				best = other
			}
		}
		return best
	}
	for _, was := range s.leaves {
		if !old.Owns(was.node) || !was.stillReached() { // an order's leaves are not the tree's own
			continue
		}
		if g := mostLike(was, tree); g != nil && mostLike(g, old) == was {
			g.reached, g.reachedAt, g.arrival = true, g.draft.Writes, was.arrival
			if s.lastUser[g.resource()] == was {
				s.lastUser[g.resource()] = g
			}
		}
	}
}

// place is what tells a leaf from others with the same goal, from the weightiest down: the name that it was given,
// its attributes, the nodes above it, the leaf before it, that after it, and its number in the tree.
type place [6]string

func placeOf(n *bt.Node) place {
	name, _ := n.Element().Attr("name")
	p := place{name, describe(n.Element()), "", neighbour(n, -1), neighbour(n, 1), strconv.Itoa(n.UID())}
	for above := n.Parent(); above != nil; above = above.Parent() {
		p[2] += describe(above.Element())
	}
	return p
}

func (p place) likeness(q place) (score int) {
	for i := range p {
		if score *= 2; p[i] == q[i] && (i > 0 || p[i] != "") { // to have no name is no likeness
			score++
		}
	}
	return score
}

// describe spells an element out, but for its name.
func describe(e *bt.Element) string {
	return fmt.Sprint(e.Spec.Name, slices.DeleteFunc(slices.Clone(e.Attrs), func(a bt.Attr) bool { return a.Name == "name" }))
}

// neighbour describes the nearest leaf on one side of n, or is "".
func neighbour(n *bt.Node, side int) string {
	for ; n.Parent() != nil; n = n.Parent() {
		siblings := n.Parent().Element().Children // as the file has them, whatever has been grafted on
		if i := slices.Index(siblings, n.Element()) + side; i >= 0 && i < len(siblings) {
			e := siblings[i]
			for len(e.Children) > 0 {
				e = e.Children[max(0, -side*(len(e.Children)-1))]
			}
			return describe(e)
		}
	}
	return ""
}
