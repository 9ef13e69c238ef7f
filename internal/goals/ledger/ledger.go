// Package ledger holds every goal that a leaf wants or a server may be working on, and decides when to send,
// cancel and ask again. A goal that may have reached a server stays until that server says that it is over.
//
// It is a state machine with no I/O and no clock: its methods take what has happened, and Poll says what to do
// about it. It knows ROS actions, and leaves the habits of any one server to a Policy. It may import liveness and ros.
package ledger

import (
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// Policy adds what is known of some servers beyond the action protocol. Poll calls it, and it may call the Ledger.
type Policy interface {
	// Blocker says whether a goal may be sent now: it returns the goal to wait for, or nil. conflicts are those that hold
	// its server or resource. To let it past one is to have the server replace that goal, whose id stays ours until it is over.
	Blocker(next *Goal, conflicts []*Goal) *Goal
	// Review is shown a server's status list, with its stamps and other clients' goals. It may Adopt some.
	Review(*Server)
	// Keeps says whether the stores must keep the record of one of a server's Ended goals.
	Keeps(*Goal) bool
}

// Ledger is the state machine. Set Policy before use, and tell it the time with At.
type Ledger struct {
	liveness.Clock
	Policy Policy
	// Standby says that the Entrusted goals' sender lives, so that the ledger only listens and is not polled.
	Standby bool
	// NoAcknowledgments says that a busy server answers no probe, so that only the graph tells of a death.
	NoAcknowledgments bool

	open, watched []*Goal // oldest first; the watched are Unanswered or Missing
	servers       []*Server
	batch         Batch
}

// At sets the time for the calls that follow.
func (l *Ledger) At(now time.Time) *Ledger {
	if l.Advance(now) {
		for _, g := range l.open {
			g.doubt.denials = 0 // they may be old
		}
	}
	return l
}

// Want enters a leaf's goal. It is not sent before the next Poll.
func (l *Ledger) Want(id ros.GoalID, request Request) *Goal {
	request.Limits = request.Limits.withDefaults()
	g := &Goal{ID: id, Request: request, Server: l.Server(request.Action), state: Queued}
	l.open = append(l.open, g)
	return g
}

// Poll returns what is to be done now. The batch is valid until the next call of any method.
func (l *Ledger) Poll() Batch {
	l.batch.Next = l.Round(func() {
		for _, s := range l.servers {
			l.checkLife(s)
		}
		l.each(l.open, l.supervise)
		l.each(l.watched, l.writeOff)
		for _, s := range l.servers {
			l.Policy.Review(s)
		}
		for _, s := range l.servers {
			l.sendCancels(s)
			l.keepRecords(s)
		}
		l.each(l.open, l.admit)
		for _, s := range l.servers {
			l.probe(s)
		}
	})
	return l.handOut()
}

// each walks a copy of a list, since goals may leave it. A copy of a few stays on the stack.
func (l *Ledger) each(goals []*Goal, do func(*Goal)) {
	for _, g := range append(make([]*Goal, 0, 16), goals...) {
		do(g)
	}
}

// Goals lists the open goals, oldest first. The caller must not change the slice or keep it.
func (l *Ledger) Goals() []*Goal { return l.open }

// Unanswered lists the goals in that state.
func (l *Ledger) Unanswered() []*Goal {
	return slices.DeleteFunc(slices.Clone(l.watched), func(g *Goal) bool { return g.state != Unanswered })
}

// Knows reports whether a goal on s is an open one of ours, or has lately been.
func (l *Ledger) Knows(s *Server, id ros.GoalID) bool {
	return find(l.open, id) != nil || find(s.Ended, id) != nil
}

// Settled reports whether no server is working for us, as far as can be known.
func (l *Ledger) Settled() bool {
	return !slices.ContainsFunc(l.open, func(g *Goal) bool { return !g.unconfirmed() }) &&
		!slices.ContainsFunc(l.servers, (*Server).KeepsRecords)
}

func find(goals []*Goal, id ros.GoalID) *Goal {
	for _, g := range goals {
		if g.ID == id {
			return g
		}
	}
	return nil
}

func without(goals []*Goal, id ros.GoalID) []*Goal {
	return slices.DeleteFunc(goals, func(g *Goal) bool { return g.ID == id })
}
