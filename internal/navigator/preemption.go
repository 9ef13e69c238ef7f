package navigator

import (
	"slices"

	"bt_executor/internal/bt"
)

// This file keeps a goal from inheriting the end of the one that it took over from. The tree goes on with
// the old path until it has planned anew, and may get to the end of that first.

// preemption watches whether a tree has taken a new goal in.
type preemption struct {
	// planners are the nodes that read the goal, and take time over it. Those are true that have begun a run since it came.
	planners       map[*bt.Node]bool
	tried, planned bool
	// refiners are the leaves that worked on that first plan before it could be followed, as a smoother does. handed is set once no more can.
	refiners []*bt.Node
	handed   bool
	unwatch  func()
}

// plannersOf takes the key of the goal.
func plannersOf(tree *bt.Tree, key string) []*bt.Node {
	return slices.DeleteFunc(slices.Clone(tree.RootKeys()[key].NeededBy), func(n *bt.Node) bool {
		return n.Kind() == bt.KindCondition || n.Element().Spec.Instant
	})
}

func moves(n *bt.Node) bool {
	return n.Element().Moves() || slices.ContainsFunc(n.Children(), moves)
}

// plansOnce reports whether a tree would drive all the way to the old goal, since no planner of its runs again while it drives.
func plansOnce(planners []*bt.Node) bool {
	return len(planners) > 0 && !slices.ContainsFunc(planners, func(n *bt.Node) bool {
		for n != nil && !moves(n) {
			n = n.Parent()
		}
		return n == nil || n.Kind().IsLeaf() || n.Element().Spec.Rechecks || n.Element().Spec.Reactive || n.Element().Spec.Parallel
	})
}

func preempt(tree *bt.Tree, planners []*bt.Node) *preemption {
	p := &preemption{planners: map[*bt.Node]bool{}}
	for _, n := range planners {
		p.planners[n] = false
	}
	p.unwatch = tree.Observe(bt.Changes, p.observe)
	return p
}

func (p *preemption) observe(t bt.Transition) {
	n := t.Node
	switch begun, plans := p.planners[n]; {
	case plans:
		if p.planned && t.To == bt.Running && n.Kind().IsLeaf() {
			p.refiners, p.handed = nil, true
		}
		begun = begun || t.From != bt.Running
		p.planners[n] = begun
		p.tried = p.tried || begun && t.To.Done()
		p.planned = p.planned || begun && t.To == bt.Success
	case !p.planned || p.handed || !n.Kind().IsLeaf():
	case moves(n):
		p.handed = t.To.Done()
	case t.To == bt.Running && n.Kind() == bt.KindAction && !slices.Contains(p.refiners, n):
		p.refiners = append(p.refiners, n)
	}
}

// counts reports whether a result of the tree is the new goal's own. p may be nil.
func (p *preemption) counts(result bt.Status) bool {
	switch {
	case p == nil || len(p.planners) == 0:
		return true
	case result != bt.Success:
		return p.tried
	}
	return p.planned && !slices.ContainsFunc(p.refiners, func(n *bt.Node) bool { return n.Visited() && n.Last() == bt.Idle }) // cut short by the end
}

// stop takes nil.
func (p *preemption) stop() {
	if p != nil {
		p.unwatch()
	}
}
