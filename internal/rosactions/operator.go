package rosactions

import (
	"cmp"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/rosactions/bind"
)

// strayTime is how long a goal on one of Nav2's lowest servers is given to show who it was sent for.
const strayTime = 500 * time.Millisecond

// Operator notices that a person has taken the robot over, and keeps their turn.
type Operator struct {
	// Navigates says that this node is Nav2's navigator, so that the goals on it and above it are its work.
	Navigates bool

	senders *Senders
	changed func()
	leftTo  string
	motion  motion
	checks  bind.List[*bt.Node] // the CheckOperator leaves
	// unchecked are the goals of others that were listed while no such leaf was open, as while the first tree opens.
	unchecked []goals.Intervention

	overruled  string    // see Overruled
	stopped    *goalLeaf // the last leaf that they made fail
	stoppedWhy string
	stoppedAt  time.Time
}

// LeftTo says why the robot is left to an operator, or is "".
func (o *Operator) LeftTo() string { return o.leftTo }

// CheckOperator declares the guard that holds during an operator's turn.
func (o *Operator) CheckOperator() bt.Spec {
	return bt.Spec{
		Name: "CheckOperator", Kind: bt.KindCondition, Steady: true, Guard: true,
		Senses: func(*bt.Element) bt.Sense { return bt.Sense{Test: "operator"} },
		Doc: "Succeeds after another client has cancelled a motion goal, or sent Nav2 its own. " +
			"It keeps succeeding until {goal} is set again or ~/resume is called.",
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior {
			observeMotion(l, func(opening *bt.Opening) { o.motion.observeNext(opening, o.senders.dispatcher) })
			l.OnOpen(func(opening *bt.Opening) { o.checks.Keep(opening, opening.Node) })
			return &bt.Condition{
				Holds: func(*bt.Node) bool {
					o.catchUp()
					return o.leftTo != ""
				},
				Why: func(*bt.Node) string { return cmp.Or(o.leftTo, "nobody has taken over") },
			}
		}),
	}
}

// Defers reports whether a tree has a CheckOperator.
func (o *Operator) Defers(tree *bt.Tree) bool {
	return o.checks.Has(func(n *bt.Node) bool { return n.Tree() == tree })
}

func (o *Operator) intervened(i goals.Intervention) {
	o.senders.wake() // an emergency stop must cancel it before it has begun
	if _, checked := o.checks.First(); checked {
		o.check(i)
	} else if !i.Cancelled {
		if len(o.unchecked) == cap(o.unchecked) { // not for each goal, since one list may bring many
			o.unchecked = slices.DeleteFunc(o.unchecked, o.hasEnded)
		}
		o.unchecked = append(o.unchecked, i)
	}
}

func (o *Operator) hasEnded(i goals.Intervention) bool {
	return !o.senders.dispatcher.Runs(i.Action, i.Goal)
}

// catchUp checks the goals that came too early for it, and still run.
func (o *Operator) catchUp() {
	missed := slices.DeleteFunc(o.unchecked, o.hasEnded)
	o.unchecked = nil
	for _, i := range missed {
		o.check(i)
	}
}

// check leaves the robot to whoever intervened, if that concerns its motion and was not done on our behalf.
func (o *Operator) check(i goals.Intervention) {
	tier, isMotionServer := o.motion.tierOf(i.Action)
	switch {
	case o.Navigates && isMotionServer && tier != drivers:
	case i.Cancelled:
		onBase := func(g *goalLeaf) bool { return g.request.Action == i.Action && g.request.Resource == baseResource }
		if isMotionServer || o.senders.leaves.Has(onBase) {
			o.LeaveRobot(i.String())
		}
	case !isMotionServer || o.motion.mayHaveCaused(i.Action):
	case tier != drivers:
		o.LeaveRobot(i.String())
	default:
		o.senders.ros.Loop.After(strayTime, func() {
			if !o.hasEnded(i) && !o.motion.busyAbove(drivers) && !o.motion.mayHaveCaused(i.Action) {
				o.LeaveRobot(i.String())
			}
		})
	}
}

// overrule notes a leaf's failure that someone else has caused.
func (o *Operator) overrule(g *goalLeaf, why string) {
	o.overruled, o.stopped, o.stoppedWhy, o.stoppedAt = why, g, why, g.ros.Loop.Now()
}

// Overruled says why a leaf that moves the robot has failed since the last call, if that was someone else's doing.
func (o *Operator) Overruled() (why string) {
	why, o.overruled = o.overruled, ""
	return why
}

// GivesWay leaves the robot to an operator who has made a leaf fail in this tick, and reports whether one has.
func (o *Operator) GivesWay() bool {
	why := o.Overruled()
	if why != "" {
		o.LeaveRobot(why)
	}
	return why != ""
}

// wouldUndo leaves the robot to the operator if a leaf that they have just stopped is started again.
func (o *Operator) wouldUndo(g *goalLeaf) bool {
	if o.stopped != g || g.ros.Loop.Now().Sub(o.stoppedAt) > time.Second || o.Defers(g.node.Tree()) {
		return false
	}
	o.LeaveRobot(o.stoppedWhy)
	return true
}

// LeaveRobot begins an operator's turn.
func (o *Operator) LeaveRobot(why string) {
	if o.leftTo != "" {
		return
	}
	o.leftTo = why + ", so the robot is left to them until a new goal or ~/resume"
	o.senders.ros.Log.Warn(o.leftTo)
	o.changed()
	o.senders.wake()
}

// TakeBack ends an operator's turn, and reports whether there was one.
func (o *Operator) TakeBack() bool {
	o.unchecked, o.stopped = nil, nil
	if o.leftTo == "" {
		return false
	}
	// They may have driven it away from where a guard had sent it, or a step is tied to.
	for g := range o.senders.leaves.All() {
		g.reached = g.reached && g.ties == nil && !inSequenceAfter(g.node, func(n *bt.Node) bool { return n.Element().Spec.Guard })
	}
	o.leftTo = ""
	o.changed()
	o.senders.wake()
	return true
}
