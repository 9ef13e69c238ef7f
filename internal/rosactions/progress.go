package rosactions

import (
	"slices"
	"strconv"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros/rosmsg"
)

// progress is what a leaf knows of the goal that its ports spell: that it has been reached, or how many of its waypoints have.
func (g *goalLeaf) progress(m *bt.Memory) {
	var goal string
	var reached, here bool
	var next int
	if !m.Taking() {
		if g.goal == nil && (g.reached && g.resend != resendAlways || g.waypoints.next > 0) {
			g.refresh() // as its next tick would
		}
		reached, next = g.resend != resendAlways && g.stands(), g.waypointsNow().next
		if here = reached && g.usedLast(); reached || next > 0 {
			goal = g.goalDigest()
		}
	}
	m.Text("goal", &goal)
	m.Flag("reached", &reached)
	m.Flag("here", &here)
	m.Count("waypoint", &next)
	if !m.Taking() || goal == "" {
		return
	}
	if g.refresh(); g.goalDigest() != goal {
		return
	}
	if g.waypoints.action != nil {
		g.waypoints.next = min(next, max(len(g.draft.Message.Poses(g.waypoints.action.list))-1, 0))
	}
	if reached && !g.stands() {
		g.reached, g.reachedAt, g.arrival = true, g.draft.Writes, g.node.Now()
	}
	switch {
	case g.ties != nil: // somebody may have moved the robot meanwhile
		g.reached = false
	case here && g.node.Tree().Owns(g.node): // an order may have made way for another
		g.lastUser[g.resource()] = g
	}
}

func (g *goalLeaf) goalDigest() string {
	return strconv.FormatUint(uint64(bt.DigestOf(script.StringValue(g.draft.Gist().Value()))), 16)
}

// waypointsNow returns how far the goal has come, as if it were given up.
func (g *goalLeaf) waypointsNow() waypoints {
	w := g.waypoints
	if w.action != nil && g.goal != nil && !g.outdated {
		w.interrupted(g.sent, g.dispatcher.LastFeedback(g.goal), g.goal.Outcome() == ledger.Succeeded)
	}
	return w
}

// noteWaypoint has the place saved when the robot has passed one.
func (g *goalLeaf) noteWaypoint(feedback rosmsg.Message) {
	if w := &g.waypoints; w.action != nil {
		if passed := w.action.passed(len(g.sent.Poses(w.action.list)), feedback); passed != w.noted {
			w.noted = passed
			g.node.Progressed()
		}
	}
}

// tiedBy returns the reactive sequence that ticks a leaf at n again while later steps run, or nil.
func tiedBy(n *bt.Node) *bt.Node {
	for !n.IsRoot() && len(n.Parent().Element().Children) <= 1 {
		n = n.Parent()
	}
	if n.IsRoot() {
		return nil
	}
	if p := n.Parent().Element(); !p.Spec.Reactive || !p.Spec.Sequence || !slices.ContainsFunc(p.Children[n.Index()+1:], acts) {
		return nil
	}
	return n.Parent()
}

// othersMove reports whether a leaf under top, other than n, may move the robot.
func othersMove(n, top *bt.Node) bool {
	if e := top.Element(); top != n && e.Moves() {
		return true
	}
	return slices.ContainsFunc(top.Children(), func(child *bt.Node) bool { return othersMove(n, child) })
}
