package scenario

import (
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
)

// This file acts as another client of the tree's action servers, such as RViz.

// foreignServer returns the server that a command names, with a client of it, or nil after an error.
func (r *run) foreignServer(line int, name string) *server {
	s := r.servers[r.endpoint(line, name, "sends goals to no action", r.wiring.actions)]
	if s == nil || s.client != nil {
		return s
	}
	var err error
	s.client, err = r.world.WatchAction(s.name, ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {}})
	if err == nil {
		err = s.client.SetType(s.action)
	}
	r.must(err)
	return s
}

func (r *run) readForeignGoal(c command) (apply func()) {
	s := r.foreignServer(c.Line, c.Name)
	if s == nil {
		return nil
	}
	goal, _ := r.message(c.entry, s.action.Goal, nil)
	send := func() {
		if s.node == nil || !s.client.CanSend() {
			r.complain(c.Line, r.now(), "another client cannot send a goal to %s, which is not there", s.name)
			return
		}
		g := r.goal(r.newClientID())
		g.foreign = true
		request, err := ros.EncodeGoal(s.action, g.id, goal)
		r.must(err)
		r.notef("another client sends goal %s to %s", ledger.ShortID(g.id), s.name)
		s.client.SendGoal(request, func(bool) {})
	}
	return func() { r.loop.After(latency, send) } // by then it has found a server that this step starts
}

func (r *run) readForeignCancel(c command) (apply func()) {
	s := r.foreignServer(c.Line, r.text(c.entry))
	return func() {
		running := r.running(s.name)
		if len(running) == 0 {
			r.complain(c.Line, r.now(), "another client cannot cancel a goal on %s, since none is running", s.name)
		}
		for _, g := range running {
			r.notef("another client cancels goal %s on %s", ledger.ShortID(g.id), s.name)
			g.foreignCancel = g.held.State() != ros.GoalCanceling
			s.client.Cancel(g.id, func(ros.CancelAnswer) {})
		}
	}
}

func (r *run) running(action string) (goals []*goal) {
	for _, g := range r.goals {
		if g.action == action && g.accepted != never && g.ended == never {
			goals = append(goals, g)
		}
	}
	return goals
}

// preempt aborts the goals that a new one takes the robot from, as Nav2 does. Unless it is an update,
// two of the executor's own are left to overlap, since that is what a scenario has to show.
func (r *run) preempt(by *goal) {
	if !by.update && !r.servers[by.action].isShared() {
		return
	}
	for _, g := range r.running(by.action) {
		if g != by && (g.foreign || by.foreign || by.update && g.leaf == by.leaf) {
			r.finish(g, g.held, ros.GoalAborted, nil)
		}
	}
}

func (s *server) isShared() bool { return s.client != nil }
