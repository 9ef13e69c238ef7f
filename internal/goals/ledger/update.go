package ledger

import (
	"fmt"
	"time"

	"bt_executor/internal/ros"
)

// This file lets a goal take the place of another with no cancel, on a server that ends the old goal when it gets the new.
//
// Both stay wanted until the old one is over. The newest goal that has been sent decides: its end abandons all the others.

// supersedeWait is how long a goal may run on after its update was sent. Then it is cancelled, since the update may be lost.
const supersedeWait = time.Second

// The Text of an update's Sent event, and of the Ended event of the goal that made way for it. They are stored in recordings.
const (
	AsUpdate   = "an update"
	Superseded = "superseded"
)

// succession ties a goal to the one that it updates, and to its own update.
type succession struct {
	prev, next *Goal
	stalled    bool
}

// Update enters a goal that is to take the place of old, which must be wanted, sent, and without an update.
func (l *Ledger) Update(old *Goal, id ros.GoalID) *Goal {
	g := l.Want(id, old.Request)
	g.line.prev, old.line.next = old, g
	return g
}

// Updates returns the goal whose place this one takes, or nil. It is forgotten once this one has been superseded in turn.
func (g *Goal) Updates() *Goal { return g.line.prev }

// Stall is for a Policy that finds that a server has accepted a goal but does not work on it. An update would free it.
func (l *Ledger) Stall(g *Goal) { g.line.stalled, l.batch.Changed = true, true }

// Stalled reports whether Stall has been called.
func (g *Goal) Stalled() bool { return g.line.stalled }

// superseded reports whether the goal's update has been sent.
func (g *Goal) superseded() bool { return g.line.next != nil && !g.line.next.SentAt.IsZero() }

// Cancelled reports whether the server has said that it takes, or took, a cancel for the goal.
func (g *Goal) Cancelled() bool {
	return g.Report.State == ros.GoalCanceling || g.Report.State == ros.GoalCanceled
}

// awaitedBy reports whether an update has to wait for an open goal. Only one is in flight: a server may drop
// a goal that it has not begun for a third, and then that goal's end would not prove the end of the first.
func (g *Goal) awaitedBy(update *Goal) bool {
	prev := update.line.prev
	return prev != nil && (g == prev && g.state != Active || g == prev.line.prev && g.Live())
}

// noteSent returns the text of a goal's Sent event.
func (g *Goal) noteSent() string {
	prev := g.line.prev
	if prev == nil {
		return ""
	}
	if first := prev.line.prev; first != nil { // so that no goal keeps all the others in memory
		first.line.next, prev.line.prev = nil, nil
	}
	if !prev.Live() { // it has succeeded meanwhile, so this is a goal like any other
		g.line.prev = nil
		return ""
	}
	return AsUpdate
}

// superviseUpdated is for a goal that has an update.
func (l *Ledger) superviseUpdated(g *Goal) {
	switch {
	case g.line.next == nil || !g.Wanted():
	case g.Cancelled(): // the update may swallow the cancel, which was meant for the work as a whole
		l.Abandon(g.line.next, cancelledByOthers(g))
	case g.superseded() && g.Live() && l.Expired(g.line.next.SentAt.Add(supersedeWait)):
		l.Abandon(g, fmt.Sprintf("its update has not ended it in %v", supersedeWait))
	}
}

// concludeLine passes a goal's outcome on to its neighbours.
func (l *Ledger) concludeLine(g *Goal) {
	if prev := g.line.prev; prev != nil {
		why := g.reason
		if g.outcome == Succeeded {
			why = "its update has succeeded"
		}
		l.Abandon(prev, why)
	}
	if next := g.line.next; next != nil && g.outcome == Failed && (!g.superseded() || g.Cancelled()) {
		l.Abandon(next, g.reason)
	}
}

// ending says how a goal has ended that its server lists as over.
func (g *Goal) ending() string {
	if g.Report.State == ros.GoalAborted && g.superseded() {
		return Superseded
	}
	return g.Report.State.String()
}
