package executor

import (
	"slices"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

// This file writes and reads bt_executor/msg/Status.

// running returns a bt_executor/Activity for each node that the tree waits for.
func (e *Executor) running() (running []rosmsg.Message) {
	if e.shown != nil {
		for _, n := range first(e.shown.Running()) {
			running = append(running, rosmsg.Message{"name": n.Name(), "waiting_for": n.Reason()})
		}
	}
	return running
}

// status returns a bt_executor/Status with no stamp.
func (e *Executor) status() rosmsg.Message {
	var open []rosmsg.Message
	var problems []string
	status := rosmsg.Message{"state": string(e.state), "state_reason": e.stateReason}
	if tree := e.shown; tree != nil {
		status["tree"], status["tree_status"], status["tree_reason"] = tree.ID(), tree.Root().Last().String(), tree.Root().Reason()
	}
	if e.order != nil {
		status["tree"] = e.order.id
	}
	for _, g := range first(slices.Concat(e.goals.Goals(), e.goals.Unanswered())) {
		open = append(open, rosmsg.Message{"name": g.String(), "waiting_for": goalWait(g)})
	}
	for _, finding := range e.Findings() {
		if finding.Level != inputs.OK {
			problems = append(problems, story.Problem{Name: finding.Name, Text: finding.Message}.String())
		}
	}
	if stop := e.monitor.LastStop(); stop.Text != "" {
		status["last_stop"], status["last_stop_time"] = stop.Text, rosmsg.Stamp(stop.Time)
	}
	status["orders"] = e.listOrders()
	status["running"], status["goals"], status["problems"] = e.running(), open, first(problems)
	return status
}

func goalWait(g *ledger.Goal) string {
	if g.State() == ledger.Queued {
		return "waiting for " + g.Waiting()
	}
	return story.GoalWait(g.State() == ledger.Active || g.State() == ledger.Ending, g.Wanted())
}

func first[T any](list []T) []T { return list[:min(len(list), story.MaxListed)] }

// ReadStatus takes a message from ~/status.
func ReadStatus(m rosmsg.Message) *story.Status {
	activities := func(field string) (list []story.Activity) {
		for _, a := range m.List(field) {
			list = append(list, story.Activity{Name: a.Text("name"), WaitingFor: a.Text("waiting_for")})
		}
		return list
	}
	var orders []story.Order
	for _, o := range m.List("orders") {
		orders = append(orders, story.Order{ID: o.Text("id"), Tree: o.Text("tree"), Priority: int(o.Int("priority")), State: o.Text("state")})
	}
	problems, _ := m["problems"].([]string)
	return &story.Status{
		State: m.Text("state"), StateReason: m.Text("state_reason"),
		Tree: m.Text("tree"), Result: m.Text("tree_status"), Reason: m.Text("tree_reason"),
		Running: activities("running"), Goals: activities("goals"), Orders: orders, Problems: problems,
		Stop: story.Stop{Time: m.Time("last_stop_time"), Text: m.Text("last_stop")},
	}
}
