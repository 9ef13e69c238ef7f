package rosactions

import (
	"cmp"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
)

// This file notices that a person has taken the robot over.

// strayTime is how long a goal on one of Nav2's lowest servers is given to show who it was sent for.
const strayTime = 500 * time.Millisecond

func (e *Env) operatorCondition() bt.Spec {
	return bt.Spec{
		Name: "CheckOperator", Kind: bt.KindCondition, Guard: true,
		Doc: "Succeeds once someone else has cancelled a goal that moves the robot, or has sent one of their own to Nav2. " +
			"It holds until `{goal}` is given again or `~/resume` is called.",
		New: e.online(func(c *bt.Config) (bt.Behavior, error) {
			e.deferrers.add(c, struct{}{})
			return &bt.Condition{
				Holds: func(*bt.Node) bool { return e.LeftTo != "" },
				Why:   func(*bt.Node) string { return cmp.Or(e.LeftTo, "nobody has taken over") },
			}, e.observeMotion()
		}),
	}
}

func (e *Env) intervened(i goals.Intervention) {
	e.Wake() // an emergency stop must cancel it before it has begun
	if len(e.deferrers) == 0 {
		return
	}
	tier, isMotionServer := e.tierOf(i.Action)
	switch {
	case i.Cancelled:
		onBase := func(g *goalLeaf) bool { return g.request.Action == i.Action && g.request.Resource == baseResource }
		if isMotionServer || slices.ContainsFunc(slices.Collect(e.senders.all), onBase) {
			e.LeaveRobot(i.String())
		}
	case !isMotionServer || e.mayHaveCaused(i.Action):
	case tier != drivers:
		e.LeaveRobot(i.String())
	default:
		e.Node.Loop.After(strayTime, func() {
			if e.Goals.Runs(i.Action, i.Goal) && !e.busyAbove(drivers) && !e.mayHaveCaused(i.Action) {
				e.LeaveRobot(i.String())
			}
		})
	}
}

// Defers reports whether a tree has a CheckOperator.
func (e *Env) Defers(tree *bt.Tree) bool {
	return slices.ContainsFunc(e.deferrers, func(d entry[struct{}]) bool { return d.node.Tree() == tree })
}

// Overruled says why a leaf that moves the robot has failed since the last call, if that was someone else's doing.
func (e *Env) Overruled() (why string) {
	why, e.overruled = e.overruled, ""
	return why
}

// overrule is a leaf's failure that someone else has caused.
type overrule struct {
	leaf *goalLeaf
	why  string
	at   time.Time
}

// wouldUndoOverrule leaves the robot to the operator if a leaf that they have just stopped is started again.
func (e *Env) wouldUndoOverrule(g *goalLeaf) bool {
	o := e.lastOverrule
	if o.leaf != g || e.Node.Loop.Now().Sub(o.at) > time.Second || e.Defers(g.node.Tree()) {
		return false
	}
	e.LeaveRobot(o.why)
	return true
}

// LeaveRobot begins an operator's turn.
func (e *Env) LeaveRobot(why string) {
	if e.LeftTo != "" {
		return
	}
	e.LeftTo = why + ", so the robot is left to them until a new goal or ~/resume"
	e.Node.Log.Warn(e.LeftTo)
	e.HoldsChanged()
	e.Wake()
}

// TakeBack ends an operator's turn, and reports whether there was one.
func (e *Env) TakeBack() bool {
	if e.LeftTo == "" {
		return false
	}
	// They may have driven it away from where a guard had sent it.
	for g := range e.senders.all {
		g.reached = g.reached && !slices.ContainsFunc(before(g.node), func(n *bt.Node) bool { return n.Element().Spec.Guard })
	}
	e.LeftTo, e.lastOverrule = "", overrule{}
	e.HoldsChanged()
	e.Wake()
	return true
}
