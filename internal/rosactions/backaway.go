package rosactions

import (
	"slices"

	"bt_executor/internal/bt"
)

// This file decides when the robot may back away from an obstacle.

const backAwayDistance = "0.3"

func (e *Env) backAwayCondition() bt.Spec {
	return bt.Spec{
		Name: "ShouldBackAway", Kind: bt.KindCondition, Guard: true,
		Doc: "Succeeds once when an obstacle condition's patience has run out, a later leaf wants to drive, and the lidar shows that there is room behind. " +
			"That leaf's goal waits for it. Follow it with AvoidObstacle, so that Nav2 has room to plan round.",
		Ports: []bt.Port{{Name: "distance", Type: metres, Default: backAwayDistance, Doc: "Metres that must be free behind the robot."}},
		New: e.online(func(c *bt.Config) (bt.Behavior, error) {
			b := &backAway{env: e, node: c.Node, distance: bt.Input[float64](c, "distance")}
			e.backAways.add(c, b)
			return b, nil
		}),
	}
}

// backAway stands above the leaves that drive, so it cannot see whether one would. It makes an offer, which such
// a leaf takes up in place of sending its goal. So a robot that has nowhere to go never backs away.
type backAway struct {
	env               *Env
	node              *bt.Node
	distance          *bt.Reader[float64]
	offered, accepted bool
}

func (b *backAway) Tick(n *bt.Node) bt.Status {
	accepted := b.accepted
	b.offered, b.accepted = false, false
	impatient := func(e entry[*scanSensor]) bool {
		return e.leaf.impatient && e.node.Tree() == n.Tree() && e.node.Attached()
	}
	if !slices.ContainsFunc(b.env.lookouts, impatient) {
		return n.Fail("nothing has outlasted the robot's patience")
	}
	switch blocked, seen := b.env.behind(b.distance.Must(n)); {
	case blocked:
		return n.Fail("something is behind the robot")
	case !seen:
		return n.Fail("no lidar sees behind the robot")
	case !accepted:
		b.offered = true
		return n.Fail("no leaf wants to drive")
	}
	for s := range b.env.lookouts.all {
		s.impatient = false
	}
	n.Say("the way ahead has stayed blocked, and there is room behind")
	return bt.Success
}

func (*backAway) Halt(*bt.Node, string) {}

// backsAwayFirst accepts an offer that was made in this tick, and reports whether there was one.
func (e *Env) backsAwayFirst(leaf *bt.Node) bool {
	for _, b := range e.backAways.in(leaf.Tree()) {
		if b.offered && b.node.Visited() {
			b.accepted = true
			leaf.WakeNow()
			return true
		}
	}
	return false
}

// canBackAway reports whether a tree would back away, and has the room.
func (e *Env) canBackAway(tree *bt.Tree) bool {
	return slices.ContainsFunc(e.backAways.in(tree), func(b *backAway) bool {
		distance, err := b.distance.Get()
		blocked, seen := e.behind(distance)
		return err == nil && seen && !blocked
	})
}

// behind reports whether any lidar shows something within a distance behind the robot, and whether any shows that floor at all.
func (e *Env) behind(distance float64) (blocked, seen bool) {
	for s := range e.lookouts.all {
		if s.condition.answer(e.Clock.Now()).trouble == healthy && s.condition.judged > 0 {
			b, sees := s.view.Behind(distance)
			blocked, seen = blocked || b, seen || sees
		}
	}
	return blocked, seen
}

// reverseVeto gives a reason not to back up by a distance, or "". If the reason is final, waiting is no use.
func (e *Env) reverseVeto(tree *bt.Tree, distance float64) (why string, final bool) {
	held := false
	for s := range e.lookouts.all {
		a := s.condition.answer(e.Clock.Now())
		if s.condition.onNoData == noDataSuccess && a.trouble != healthy {
			return "waiting for a good scan, so as not to move blind", false
		}
		held = held || a.success && s.tree == tree
	}
	// While an obstacle is ahead, failing would hand the tick to a branch that drives at it.
	if blocked, _ := e.behind(distance); blocked {
		return "something is behind the robot", !held
	}
	return "", false
}
