package navigator

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
)

// This file keeps a goal from inheriting the end of the one that it took over from. The tree goes on with
// the old path until it has planned anew, and may get to the end of that first.

// maxReplaced bounds the earlier targets that are kept, for a client that sends goal after goal.
const maxReplaced = 8

// preemption watches whether a tree has taken a new goal in.
type preemption struct {
	v        *navigation
	replaced []target
	// planners are the nodes that read the goal, and take time over it. Those are true that have begun a run since it came.
	planners       map[*bt.Node]bool
	tried, planned bool
	readsGoal      bool // any node does
	unwatch        func()
}

func preempt(old, v *navigation) *preemption {
	p := &preemption{v: v, planners: map[*bt.Node]bool{}}
	if earlier := old.preemption; earlier != nil {
		p.replaced = earlier.replaced[max(0, len(earlier.replaced)+1-maxReplaced):]
	}
	p.replaced = append(p.replaced, old.target)
	tree := v.tree.Tree()
	readers := tree.RootKeys()[v.key].NeededBy
	p.readsGoal = len(readers) > 0
	for _, n := range readers {
		if n.Kind() != bt.KindCondition && !n.Element().Spec.Instant {
			p.planners[n] = false
		}
	}
	p.unwatch = tree.Observe(bt.Changes, p.observe)
	return p
}

func (p *preemption) observe(t bt.Transition) {
	begun, plans := p.planners[t.Node]
	if !plans {
		return
	}
	begun = begun || t.From != bt.Running
	p.planners[t.Node] = begun
	p.tried = p.tried || begun && t.To.Done()
	p.planned = p.planned || begun && t.To == bt.Success
}

// counts reports whether a result of the tree is the new goal's own.
func (p *preemption) counts(result bt.Status) bool {
	if !p.readsGoal {
		return true
	}
	if result != bt.Success {
		return p.tried || len(p.planners) == 0
	}
	// A path that has been planned may still have been on its way to the controller.
	here, err := p.v.tree.robot.Pose(time.Time{})
	atEarlier := err == nil && slices.ContainsFunc(p.replaced, func(t target) bool { return t.distance(here) < p.v.target.distance(here) })
	return (p.planned || len(p.planners) == 0) && !atEarlier
}

// stop takes nil.
func (p *preemption) stop() {
	if p != nil {
		p.unwatch()
	}
}
