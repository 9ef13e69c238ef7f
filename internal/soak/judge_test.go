package soak

import (
	"slices"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// This file holds the invariants. They go by what the servers hold and what is on the wire.

// maxCalls bounds one client's unanswered calls to one service.
const maxCalls = 16

func (w *world) judgeSend(c *caller, id ros.GoalID) {
	if old := w.goals[id]; old != nil {
		w.violate("sent twice", "%v", old)
	}
	g := w.newGoal(id, c.server, us)
	g.sentBy = c.client
	w.tally[goalsSent]++
	w.noteWhatIsKnown(g)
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
	if g.mayCancel() {
		return
	}
	if g.cancelExcused = w.excused(w.foreignCancelLimit(c.client, g)); !g.cancelExcused {
		w.violate("foreign cancel", "%s cancels %v", c.client.name, g)
	}
}

// mayCancel reports whether the goal is ours, or was and has since been dropped by the navigation that took it.
func (g *goal) mayCancel() bool {
	return g.ours() || g.starter != nil && g.starter.sender == us && g.parent.state.Over() || g.cancelExcused
}

func (w *world) judgeCalls(c *caller) {
	if c.inFlight > maxCalls {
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
			if s.resource == g.server.resource && other.state.Active() && other.ours() && overlap(g, other) && !w.excused(w.overlapLimit(g, other)) {
				w.violate("overlap", "%v begins while %v is %v", g, other, other.state)
			}
		}
	}
}

// overlap reports whether two active goals both drive their resource. A navigator drives only through
// the controller, which follows one path at a time, so an inner goal is no rival to any navigation.
func overlap(a, b *goal) bool {
	if a.parent == nil && b.parent == nil {
		return true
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
			if g.state.Active() && g.ours() && (w.executor == nil || !w.executor.wants(g.navigation().id)) {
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
		if g.state.Active() && g.ours() && !w.excused(w.leakLimit(g)) {
			w.violate("leak", "%v is still %v", g, g.state)
		}
	}
}

// judgeRest checks that, long after the last goal, nothing is left waiting.
func (w *world) judgeRest() {
	for _, c := range w.clients {
		if !c.alive {
			continue
		}
		if e := w.executor; e != nil && e.guardian != nil && c == e.guardian.client {
			if open := c.dispatcher.Goals(); slices.ContainsFunc(open, func(g *goals.Goal) bool { return !w.unanswered(g.ID, e.client) }) {
				w.violate("unsettled", "%s still guards %v", c.name, open)
			}
			continue
		}
		if !c.dispatcher.Settled() || c.name[0] == 'g' && len(c.dispatcher.Unanswered()) == 0 {
			w.violate("unsettled", "%s still has %v", c.name, c.dispatcher.Goals())
		}
		for _, call := range c.callers {
			if call.name == call.server.result.Name && call.inFlight > 0 {
				w.violate("calls in flight", "%s still has %d on %s", c.name, call.inFlight, call.name)
			}
		}
	}
	if w.executor != nil && slices.ContainsFunc(w.journal.records, func(r goals.Record) bool { return !w.unanswered(r.ID, w.executor.client) }) {
		w.violate("unsettled", "the journal still lists %v", w.journal.records)
	}
}

// unanswered reports whether a client keeps a goal that its server does not have, in case it is yet accepted.
func (w *world) unanswered(id ros.GoalID, c *client) bool {
	kept := slices.ContainsFunc(c.dispatcher.Unanswered(), func(g *goals.Goal) bool { return g.ID == id })
	return kept && (w.goals[id] == nil || w.goals[id].server.known(id) == nil)
}
