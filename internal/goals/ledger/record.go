package ledger

import (
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// This file hands goals from one process to another, by way of the stores.

// Record is what another ledger needs to end a goal.
type Record struct {
	ID ros.GoalID
	Request
	Time     time.Time // when it was sent, or about to be
	Accepted bool
	Servers  []ros.GID // those that were there to get it, if that is known
}

// record is what the stores have been told of a goal.
type record struct {
	at      time.Time // zero unless they hold it
	stored  bool      // every one of them has said so
	servers []ros.GID
}

// Origin is how a goal that no leaf of ours asked for came into the ledger.
type Origin uint8

// The origins.
const (
	Entrusted Origin = iota + 1 // to a guardian, by its living sender
	Recovered                   // from an earlier run. Nothing is sent until its server has answered a cancel for it, or is found to be gone
	Inherited                   // one of ours left it running
	Awaited                     // likewise, but its sender is already cancelling it. It is only waited for, and not told of
)

// Origin is 0 for a leaf's goal.
func (g *Goal) Origin() Origin { return g.origin }

// Record returns the goal's.
func (g *Goal) Record() Record {
	at := g.SentAt
	if g.state == Queued {
		at = g.record.at
	}
	return Record{ID: g.ID, Request: g.Request, Time: at, Accepted: g.state >= Active, Servers: g.record.servers}
}

// Recorded reports whether the stores have been given the goal, and not told to forget it.
func (g *Goal) Recorded() bool { return !g.record.at.IsZero() }

// unconfirmed reports whether the goal is an earlier run's, on a server that this run has never seen.
// After a power cut that is so until the server has started, and no cause for alarm.
func (g *Goal) unconfirmed() bool { return g.origin == Recovered && g.Server.FoundAt.IsZero() }

// Stored takes the answer to Remember, and reports whether the goal was waiting for it.
func (l *Ledger) Stored(g *Goal) bool {
	g.record.stored = true
	return g.state == Queued
}

// Adopt enters, or updates, an unwanted goal that this ledger did not send.
func (l *Ledger) Adopt(record Record, from Origin, why string) {
	if find(l.watched, record.ID) != nil {
		l.Dismiss(record.ID) // its sender knows better
	}
	g := find(l.open, record.ID)
	if g == nil {
		if l.Knows(l.Server(record.Action), record.ID) {
			return
		}
		g = l.Want(record.ID, record.Request)
		g.state, g.origin, g.outcome, g.reason, g.cancel.since = Offered, from, Failed, why, l.Now
		if l.event(Adopted, g, why); record.Accepted {
			g.state = Active
		}
	} else if record.Accepted {
		l.seenRunning(g)
	}
	// The record's time is another process's wall clock, which may since have been set back.
	g.SentAt, g.record.servers = l.Now.Add(-max(0, l.Now.Sub(record.Time))), record.Servers
	l.remember(g)
	if l.lookUp(g); from == Awaited {
		g.cancel.retry.At = l.Now.Add(LongestCancelGap) // only to notice a restart, which no list would show
	}
}

// Dismiss drops an Entrusted goal that its sender has seen to the end.
func (l *Ledger) Dismiss(id ros.GoalID) {
	l.open, l.watched = without(l.open, id), without(l.watched, id)
	for _, s := range l.servers {
		s.Ended = without(s.Ended, id)
	}
	// What piled up for an unpolled ledger would otherwise grow without bound.
	l.batch.Commands = slices.DeleteFunc(l.batch.Commands, func(c Command) bool { return c.Goal != nil && c.Goal.ID == id })
	l.batch.Events = slices.DeleteFunc(l.batch.Events, func(e Event) bool { return e.Goal == id })
}

// TakeOver ends the standby: the Entrusted goals' sender has just died.
func (l *Ledger) TakeOver() {
	l.Standby = false
	for _, g := range l.open {
		g.cancel.since = l.Now
	}
}

// KeepsRecords reports whether the stores still hold any of the server's Ended goals.
func (s *Server) KeepsRecords() bool { return slices.ContainsFunc(s.Ended, (*Goal).Recorded) }

func (l *Ledger) keepRecords(s *Server) {
	for _, g := range s.Ended {
		if !l.Policy.Keeps(g) {
			l.forget(g)
		} else if !g.Recorded() {
			l.remember(g)
		}
	}
}

func (l *Ledger) remember(g *Goal) {
	if g.origin != Awaited {
		g.record.at = l.Now
		l.command(Remember, g)
	}
}

func (l *Ledger) forget(g *Goal) {
	if g.Recorded() {
		g.record.at = time.Time{}
		l.command(Forget, g)
	}
}
