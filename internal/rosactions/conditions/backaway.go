package conditions

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

// This file decides when the robot may back away from an obstacle.

// BackAwayDistance is how far the robot backs away by default, in metres.
const BackAwayDistance = "0.3"

// behindPoll is how often the room behind is looked at, once the robot is impatient.
const behindPoll = 100 * time.Millisecond

func (s *Set) shouldBackAway() bt.Spec {
	return bt.Spec{
		Name: "ShouldBackAway", Kind: bt.KindCondition, Steady: true, Guard: true,
		Doc: "Succeeds, once, when the robot should back away from an obstacle. That is when an obstacle condition's patience has run out, a later leaf wants to drive, and the lidar shows room behind. " +
			"The later leaf's goal waits meanwhile. Follow it with AvoidObstacle, so that Nav2 has room to plan round.",
		Ports: []bt.Port{{Name: "distance", Type: metres, Default: BackAwayDistance, Doc: "Metres that must be free behind the robot."}},
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior {
			b := &backAway{set: s, node: l.Node, distance: bt.Input[float64](l.Config, "distance")}
			l.OnOpen(func(o *bt.Opening) { s.backAways.Keep(o, b) })
			return b
		}),
	}
}

// backAway stands above the leaves that drive, so it cannot see whether one would. It makes an offer, which such
// a leaf takes up in place of sending its goal. So a robot that has nowhere to go never backs away.
type backAway struct {
	set               *Set
	node              *bt.Node
	distance          *bt.Reader[float64]
	offered, accepted bool
}

func (b *backAway) Tick(n *bt.Node) bt.Status {
	accepted := b.accepted
	b.offered, b.accepted = false, false
	impatient := func(s *scanSensor) bool { return s.impatient && partOf(n.Tree(), s.condition.node) }
	if !b.set.scans.Has(impatient) {
		return n.Fail("nothing has outlasted the robot's patience")
	}
	n.WakeAt(n.Now().Add(behindPoll))
	switch blocked, seen := b.set.behind(b.distance.Must(n)); {
	case blocked:
		return n.Fail("something is behind the robot")
	case !seen:
		return n.Fail("no lidar sees behind the robot")
	case !accepted:
		b.offered = true
		return n.Fail("no leaf wants to drive")
	}
	for s := range b.set.scans.All() {
		s.impatient = false
	}
	n.Say("the way ahead has stayed blocked, and there is room behind")
	return bt.Success
}

func (*backAway) Halt(*bt.Node, string) {}

// BacksAwayFirst accepts an offer that was made in this tick, and reports whether there was one.
func (s *Set) BacksAwayFirst(leaf *bt.Node) bool {
	for b := range s.backAways.All() {
		if b.offered && partOf(leaf.Tree(), b.node) && b.node.Visited() {
			b.accepted = true
			leaf.WakeNow()
			return true
		}
	}
	return false
}

// canBackAway reports whether a tree would back away, and has the room.
func (s *Set) canBackAway(tree *bt.Tree) bool {
	return s.backAways.Has(func(b *backAway) bool {
		distance, err := b.distance.Get()
		blocked, seen := s.behind(distance)
		return partOf(tree, b.node) && err == nil && seen && !blocked
	})
}

// behind reports whether any lidar shows something within a distance behind the robot, and whether any shows that floor at all.
func (s *Set) behind(distance float64) (blocked, seen bool) {
	for scan := range s.scans.All() {
		if scan.condition.answer(s.inputs.Clock.Now()).trouble != inputs.Healthy || scan.condition.judged == 0 {
			continue
		}
		if view, err := scan.look(scan.condition.in); err == nil {
			b, sees := view.Behind(distance)
			blocked, seen = blocked || b, seen || sees
		}
	}
	return blocked, seen
}

// ReverseVeto gives a reason not to back up by a distance, or "". If the reason is final, waiting is no use.
func (s *Set) ReverseVeto(tree *bt.Tree, distance float64) (why string, final bool) {
	held := false
	for scan := range s.scans.All() {
		a := scan.condition.answer(s.inputs.Clock.Now())
		if scan.condition.onNoData == noDataSuccess && a.trouble != inputs.Healthy {
			return "waiting for a good scan, so as not to move blind", false
		}
		held = held || a.success && scan.condition.node.Tree() == tree
	}
	// While an obstacle is ahead, failing would hand the tick to a branch that drives at it.
	if blocked, _ := s.behind(distance); blocked {
		return "something is behind the robot", !held
	}
	return "", false
}

func partOf(tree *bt.Tree, n *bt.Node) bool { return n.Tree() == tree && n.Attached() }
