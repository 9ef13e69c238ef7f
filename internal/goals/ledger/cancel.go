package ledger

import (
	"slices"
	"time"
)

// This file ends the goals that are not wanted.

const (
	// A cancel is repeated after FirstCancelGap, doubling up to LongestCancelGap.
	FirstCancelGap   = 50 * time.Millisecond
	LongestCancelGap = time.Second
	// MaxCancels per server at once. Its queue keeps the last 10 requests, and probes share it.
	MaxCancels = 6
	// StuckAfter is how long a goal may take to end before that is reported.
	StuckAfter = 5 * time.Second
)

// cancellation is how far the ending of a goal has come.
type cancellation struct {
	since                  time.Time // it has been unwanted
	retry                  Retry
	asked, answered, stuck bool
	afterAccept            bool // the cancel in flight was sent once the goal was accepted
}

// Abandon says that a goal is no longer wanted, and why. If it has been sent, the next Poll cancels it.
func (l *Ledger) Abandon(g *Goal, why string) {
	if !g.Wanted() {
		return
	}
	l.conclude(g, Failed, why)
	l.step(g, drop, g.ending()) // if it is queued, or already over
}

// PollCancels is the part of Poll that cannot wait. A Poll must follow.
func (l *Ledger) PollCancels() Batch {
	for _, s := range l.servers {
		l.sendCancels(s)
	}
	batch := l.handOut()
	l.batch.Changed = batch.Changed // for that Poll to tell
	return batch
}

// sendCancels asks a server, again, to cancel its unwanted goals, the longest overdue first.
func (l *Ledger) sendCancels(s *Server) {
	if !s.Reachable {
		return
	}
	var overdue []*Goal
	room := MaxCancels
	for _, g := range l.open {
		switch {
		case g.Server != s || g.Wanted() || !g.Live():
		case l.Due(g.cancel.retry.At):
			overdue = append(overdue, g)
		case g.cancel.retry.inFlight:
			room--
		}
	}
	slices.SortStableFunc(overdue, func(a, b *Goal) int { return a.cancel.retry.At.Compare(b.cancel.retry.At) })
	for _, g := range overdue[:max(0, min(room, len(overdue)))] {
		if !g.cancel.asked {
			l.event(CancelAsked, g, g.reason)
		}
		g.cancel.asked, g.cancel.afterAccept = true, g.state == Active
		l.Due(g.cancel.retry.Sent(l.Now, FirstCancelGap, LongestCancelGap))
		// A cancel goes ahead of whatever else is waiting.
		l.batch.Commands = slices.Insert(l.batch.Commands, l.batch.cancels, Command{Kind: Cancel, Goal: g, Action: g.Action})
		l.batch.cancels++
	}
}

// AwaitsCancelAnswer reports whether the goal is unwanted, and its server has not yet answered a cancel for it.
func (g *Goal) AwaitsCancelAnswer() bool { return g.Live() && !g.Wanted() && !g.cancel.answered }

// Stuck reports whether the goal has outlived its cancels for too long.
func (g *Goal) Stuck() bool { return g.cancel.stuck }

func (l *Ledger) reportStuck(g *Goal) {
	if !g.Live() || g.Wanted() || g.cancel.stuck || g.unconfirmed() || !l.Due(g.cancel.since.Add(StuckAfter)) {
		return
	}
	g.cancel.stuck = true
	l.event(Stuck, g, g.WhyStuck())
}

// WhyStuck says what keeps an unwanted goal from ending.
func (g *Goal) WhyStuck() string {
	switch {
	case !g.Server.Answers():
		return "its server cannot be reached"
	case g.state == Offered:
		return "its server has not said whether it accepts it"
	}
	return "its server keeps it running"
}

// Retry schedules a request that is repeated with back-off.
type Retry struct {
	At       time.Time // when the next is due; zero for at once
	count    int
	inFlight bool
}

// Sent notes a request, and returns when the next is due.
func (r *Retry) Sent(now time.Time, first, longest time.Duration) time.Time {
	r.At, r.inFlight = now.Add(min(first<<min(r.count, 16), longest)), true
	r.count++
	return r.At
}

// hasten makes the next request due by at.
func (r *Retry) hasten(at time.Time) {
	if at.Before(r.At) {
		r.At = at
	}
}
