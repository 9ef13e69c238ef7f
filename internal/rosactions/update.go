package rosactions

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/spelling"
)

// This file has a running goal follow its leaf's ports.

var updatePort = bt.Port{
	Name: "update_fields", Type: bind.Names,
	Doc: "The goal's fields, as a;b, whose change is sent over the running goal with no cancel. The server must end the old goal when it gets the new, as Nav2's controller does. " +
		"While one of them has no value, or is a wholly empty message, the running goal stays as it is.",
}

func checkUpdateFields(c *bt.Check, goal *rosmsg.Type) {
	fields, _ := bt.Literal[[]string](c.Element, updatePort.Name)
	if len(fields) == 0 || goal == nil {
		return
	}
	var known []string
	for _, f := range goal.Fields {
		known = append(known, f.Name)
	}
	for _, name := range fields {
		if !slices.Contains(known, name) {
			c.Errorf("%s: update_fields: the goal has no field %.60q%s", c.Spec.Name, name, spelling.Hint(name, known))
		}
	}
	if inner, _ := bt.Literal[[]string](c.Element, "inner_actions"); len(inner) > 0 {
		c.Errorf("%s: update_fields cannot go with inner_actions, since the new goal could succeed by the old one's inner goal", c.Spec.Name)
	}
}

// follow updates or drops the leaf's goal if the ports spell another, and updates one that its server has stalled.
func (g *goalLeaf) follow(n *bt.Node) {
	changed := g.outdated && g.replace && !g.draft.Lacks(g.updatable)
	switch outcome := g.goal.Outcome(); {
	case !changed:
	case !g.mayUpdate():
		g.drop("its goal has changed")
		return
	case bind.Same(g.sent, g.draft.Message):
		g.outdated = false
	case outcome == ledger.Succeeded: // but not at what is wanted now
		g.goal = nil
		return
	case outcome == ledger.Pending:
		g.sent, g.outdated, g.polling = g.draft.Message, false, false
		g.pause.Start(n, g.retryDelay)
		g.update()
	}
	if g.goal != nil && g.goal.Wanted() && g.goal.Stalled() {
		g.update()
	}
}

// mayUpdate reports whether the ports differ from the goal only in fields that may change. The feedback of one list of waypoints would be misread for the next.
func (g *goalLeaf) mayUpdate() bool {
	if len(g.updatable) == 0 || g.draft.Err != nil || g.waypoints.action != nil {
		return false
	}
	for name, value := range g.draft.Message {
		if !slices.Contains(g.updatable, name) && !bind.Same(value, g.sent[name]) {
			return false
		}
	}
	return true
}

func (g *goalLeaf) update() {
	if goal, err := g.dispatcher.Update(g.goal, g.draft.WithFreshStamps(g.sent, g.Stamp())); err != nil {
		g.drop(err.Error()) // and sending it afresh fails the leaf
	} else {
		g.goal = goal
	}
}
