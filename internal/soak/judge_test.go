package soak

import (
	"slices"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// This file holds the invariants. They go by what the servers hold, and what is on the wire and the disk.

const (
	// maxCalls bounds one client's unanswered calls to one service.
	maxCalls = 16
	// quiet is how long the wire must have been so at the end of a run.
	quiet = 5 * time.Second
)

func (w *world) judgeSend(c *caller, request []byte) {
	id := idIn(request)
	if old := w.goals[id]; old != nil {
		w.violate("sent twice", "%v", old)
	}
	g := w.newGoal(id, c.server, us)
	g.sentBy, c.client.keeps[g] = c.client, true
	w.tally[goalsSent]++
	if w.noteWhatIsKnown(g); c.server.action == followPath {
		w.judgeUpdate(c, g, request)
	}
}

func (w *world) judgeCancel(c *caller, request []byte) {
	id := idIn(request)
	if id == (ros.GoalID{}) || stampIn(request) != 0 {
		w.violate("foreign cancel", "%s cancels everyone's goals on %s", c.client.name, c.server.name)
	}
	g := w.goals[id]
	if g == nil {
		return
	}
	w.say("%s cancels %v", c.client.name, g)
	if g.cancelsSent++; g.cancelsSent == 1 && g.state == ros.GoalUnknown {
		w.tally[haltBeforeAccept]++
	}
	if !w.stopPressedFor(c.client) || g.server.resource != "base" {
		w.judgeRecord(c.client, id)
	}
}

// stopPressedFor reports whether c is carrying out an emergency stop, which cancels whatever is listed as moving the robot.
func (w *world) stopPressedFor(c *client) bool {
	return w.executor != nil && w.executor.client == c && w.executor.sensors.stopPressed()
}

// judgeRecord takes a client's decision to end a goal, which a later one may carry out.
func (w *world) judgeRecord(c *client, id ros.GoalID) {
	if g := w.goals[id]; g != nil && !g.mayCancel() {
		if g.cancelExcused = w.excused(g, w.foreignCancelLimit(c, g)); !g.cancelExcused {
			w.violate("foreign cancel", "%s cancels %v", c.name, g)
		}
	}
}

// mayCancel reports whether the goal is ours, or was and has since been dropped by the navigation that took it.
func (g *goal) mayCancel() bool {
	return g.ours() || g.starter != nil && g.starter.sender == us && g.parent.state.Over() || g.cancelExcused
}

func (w *world) judgeCalls(c *caller) {
	if c.inFlight > maxCalls && c.name != c.server.send.Name { // a lost goal's answer is awaited for as long as the goal is kept
		w.violate("calls in flight", "%s has %d on %s", c.client.name, c.inFlight, c.name)
	}
}

// judgeAccept looks for another goal of ours that has the resource which g is taking.
func (w *world) judgeAccept(g *goal) {
	w.countAccept(g)
	if !g.ours() || g.server.resource == "" {
		return
	}
	for _, s := range w.servers {
		for _, other := range s.goals {
			if s.resource != g.server.resource || !other.state.Active() || !other.ours() || !overlap(g, other) {
				continue
			}
			earlier, later := other, g
			if g.navigation().sentAt.Before(other.navigation().sentAt) {
				earlier, later = g, other
			}
			if !w.excused(earlier, w.overlapLimit(earlier, later)) {
				w.violate("overlap", "%v begins while %v is %v", g, other, other.state)
			}
		}
	}
}

// overlap reports whether two active goals both drive their resource. A navigator drives only through
// the controller, which follows one path at a time, so an inner goal is no rival to any navigation.
func overlap(a, b *goal) bool {
	if a.parent == nil && b.parent == nil {
		return a.updates != b && b.updates != a && !a.parked && !b.parked
	}
	return a.navigation().server != b.navigation().server
}

// navigation is the goal on whose behalf g runs, which may be g itself.
func (g *goal) navigation() *goal {
	if g.parent != nil {
		return g.parent
	}
	return g
}

// unwanted lists the goals of ours that a server is working on, and no leaf waits for.
func (w *world) unwanted() (found []*goal) {
	for _, s := range w.servers {
		for _, g := range s.goals {
			if g.state.Active() && g.ours() && (w.executor == nil || !w.executor.wants(g.navigation())) {
				found = append(found, g)
			}
		}
	}
	return found
}

func firstActive(goals []*goal) *goal {
	if i := slices.IndexFunc(goals, func(g *goal) bool { return g.state.Active() }); i >= 0 {
		return goals[i]
	}
	return nil
}

func (w *world) judgeLeaks(unwanted []*goal) {
	for _, g := range unwanted {
		idle := g.parked && g.state == ros.GoalCanceling // it has had its cancel, and does not drive
		if g.state.Active() && g.ours() && !idle && !w.excused(g, w.leakLimit(g)) {
			w.violate("leak", "%v is still %v", g, g.state)
		}
	}
}

// judgeCleanExit holds an executor to its word that none of its goals is running.
func (w *world) judgeCleanExit(c *client) {
	w.tally[cleanExits]++
	for _, g := range w.unwanted() {
		if g.sentBy == c && !slices.ContainsFunc(w.disk.records, func(r goals.Record) bool { return r.ID == g.id }) {
			w.violate("leak", "%s calls its exit clean while %v is %v", c.name, g, g.state)
		}
	}
}

// judgeRest checks that, long after the last goal, nothing is left waiting.
// Only a goal that no server has accepted may still be kept, in case one yet does.
func (w *world) judgeRest() {
	accepted := func(id ros.GoalID) bool { return w.goals[id] != nil && w.goals[id].server.known(id) != nil }
	for _, c := range w.clients {
		if c.alive && w.since(c.askedAt) < quiet {
			w.violate("unsettled", "%s still calls a server", c.name)
		}
		for _, call := range c.callers {
			if c.alive && call.name == call.server.result.Name && call.inFlight > 0 {
				w.violate("calls in flight", "%s still has %d on %s", c.name, call.inFlight, call.name)
			}
		}
	}
	for _, g := range w.guardians {
		unanswered := 0
		for id := range g.open {
			if !accepted(id) {
				unanswered++
			}
		}
		if g.alive && (g.standby && unanswered < len(g.open) || !g.standby && unanswered == 0) {
			w.violate("unsettled", "%s still guards goals that are over", g.name)
		}
	}
	if w.executor != nil && slices.ContainsFunc(w.disk.records, func(r goals.Record) bool { return accepted(r.ID) }) {
		w.violate("unsettled", "the journal still lists %v", w.disk.records)
	}
}
