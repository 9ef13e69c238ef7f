package goals

import (
	"fmt"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Update has a new goal take the place of a wanted one with no cancel, and returns the goal to go on with. That one stands
// for both: to abandon it abandons both. A goal that has not been sent yet just gets the new message, so updates that wait are merged.
func (d *Dispatcher) Update(old *Goal, goal rosmsg.Message) (*Goal, error) {
	id := old.ID
	if old.State() != ledger.Queued {
		id = d.sign(d.newID())
	}
	data, err := ros.EncodeGoal(old.typ, id, goal)
	if err != nil {
		return nil, fmt.Errorf("goal for %s: %w", old.Action, err)
	}
	g := old
	if id != old.ID {
		g = d.goalOf(d.now().Update(old.Goal, id))
		g.work, g.before, d.wanted = old.work, old, append(d.wanted, g)
		d.flushSoon()
	}
	g.request = data
	return g, nil
}

// Decider is the goal whose end has decided the outcome: g, unless it is an update that was never sent because the goal before it failed.
func (g *Goal) Decider() *Goal {
	if g.before != nil && g.before.Outcome() == ledger.Failed {
		return g.before
	}
	return g
}
