package goals

import (
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// maxDormant is how many goals that are presumed over are still watched for.
const maxDormant = 256

// Ledger holds every goal that a leaf wants or a server may be working on.
// Its methods take what happened, and when; Poll says what to do about it.
//
// A goal that may have reached a server stays here until the server says that it
// is over. If instead the server denies having it, or leaves, the goal lies
// dormant: it holds nobody up, and is cancelled should it ever show up as active.
type Ledger struct {
	goals      []*Goal // open, oldest first
	dormant    []*Goal // oldest first
	unanswered []*Goal // some of the dormant: see unanswered.go
	servers    []*server
	sender     string // the node whose goals these are
	// unacknowledged says that a busy server answers no probe, so only the graph tells of a death.
	unacknowledged bool

	now       time.Time
	pollAt    time.Time // the last batch's Next
	resumedAt time.Time // when our own process last came out of a stall
	hungAt    time.Time // likewise, if that was long enough for the guardian to act
	tookOver  bool      // the sender of the entrusted goals has died
	batch     Batch
}

// Batch is the work that Poll hands out.
type Batch struct {
	Commands      []Command // in order, the cancels first
	Events        []Event
	Interventions []Intervention
	Changed       bool      // some leaf's goal has a new outcome, or waits for something else
	Next          time.Time // when to poll again if nothing happens; zero for never

	cancels int // how many of the first commands are cancels
}

// Command is one thing to do.
type Command struct {
	Kind   CommandKind
	Goal   *Goal // nil for Probe
	Action string
}

// CommandKind says what a Command is, and so which Ledger method takes its answer.
// A Cancel or AskResult replaces the goal's last one, whose answer must be dropped.
type CommandKind uint8

// The commands.
const (
	Send      CommandKind = iota // answer: GoalAnswered
	Cancel                       // answer: CancelAnswered
	AskResult                    // answer: ResultAnswered
	Probe                        // answer: Heard
	Remember                     // tell the stores; answer: Stored
	Forget                       // tell the stores
	Release                      // the goal's Cancel and AskResult are no longer awaited
	Discard                      // nor is anything else about it
)

// Want enters a goal. It is not sent before the next Poll.
func (l *Ledger) Want(now time.Time, id ros.GoalID, request Request) *Goal {
	l.advance(now)
	request.Limits = request.Limits.withDefaults()
	g := &Goal{ID: id, Request: request, server: l.server(request.Action), wanted: true}
	l.goals = append(l.goals, g)
	return g
}

// Abandon says that a goal's leaf no longer wants it.
func (l *Ledger) Abandon(now time.Time, g *Goal, why string) {
	l.advance(now)
	if g.wanted {
		l.giveUp(g, why)
	}
}

// Entrust enters, or updates, a goal that a living process is sending, to be ended
// by the next Poll. A guardian calls it as records arrive, and polls only once
// that process has died.
func (l *Ledger) Entrust(now time.Time, record Record) {
	l.adopt(now, record, entrusted, "its executor died", 0)
}

// Recover enters a goal that an earlier run left behind. Nothing is sent until
// its server has answered a cancel for it, or is found to be gone.
func (l *Ledger) Recover(now time.Time, record Record) {
	l.adopt(now, record, recovered, "an earlier run left it behind", 0)
}

// Dismiss drops an entrusted goal that its sender has seen to the end.
func (l *Ledger) Dismiss(id ros.GoalID) {
	same := func(g *Goal) bool { return g.ID == id }
	l.goals, l.dormant = slices.DeleteFunc(l.goals, same), slices.DeleteFunc(l.dormant, same)
	l.unanswered = slices.DeleteFunc(l.unanswered, same)
	for _, s := range l.servers {
		s.ended = slices.DeleteFunc(s.ended, same)
	}
	// What piled up for an unpolled ledger would otherwise grow without bound.
	l.batch.Commands = slices.DeleteFunc(l.batch.Commands, func(c Command) bool { return c.Goal != nil && same(c.Goal) })
	l.batch.Events = slices.DeleteFunc(l.batch.Events, func(e Event) bool { return e.Goal == id })
}

// TakeOver starts the clock on the entrusted goals: their sender has just died.
func (l *Ledger) TakeOver(now time.Time) {
	l.tookOver = true
	for _, g := range l.goals {
		g.abandonedAt = now
	}
}

// Goals lists the open goals, oldest first. The caller must not change the slice or keep it.
func (l *Ledger) Goals() []*Goal { return l.goals }

// Settled reports whether no server is working for us, as far as can be known.
// An earlier run's goal whose server has never been seen does not count.
func (l *Ledger) Settled() bool {
	for _, g := range l.goals {
		if !g.hearsay() {
			return false
		}
	}
	return !slices.ContainsFunc(l.servers, (*server).sweeping)
}

// Poll returns what is to be done now. The batch is valid until the next call of any method.
func (l *Ledger) Poll(now time.Time) Batch {
	l.advance(now)
	l.batch.Next = time.Time{}
	for _, s := range l.servers {
		l.checkLife(s)
	}
	for _, g := range l.snapshot() {
		l.supervise(g)
	}
	l.reviewUnanswered()
	for _, s := range l.servers {
		l.sweep(s)
		l.sendCancels(s)
		l.noticeGoals(s)
	}
	for _, g := range l.snapshot() {
		if g.phase == queued {
			l.admit(g)
		}
	}
	for _, s := range l.servers {
		l.probe(s)
	}
	batch := l.batch
	l.pollAt = batch.Next
	l.batch = Batch{Commands: batch.Commands[:0], Events: batch.Events[:0]}
	return batch
}

// advance sets the time. If a Poll is long overdue we have stalled, and what is heard next may be old.
func (l *Ledger) advance(now time.Time) {
	l.now = now
	if l.pollAt.IsZero() || now.Sub(l.pollAt) < probeGap {
		return
	}
	if now.Sub(l.pollAt) >= guardianStall {
		l.hungAt = now
	}
	l.pollAt, l.resumedAt = time.Time{}, now
	for _, g := range l.goals {
		g.denials = 0
	}
}

// expired is due for a deadline that a server has to meet: after a stall it first gets time to be heard.
func (l *Ledger) expired(at time.Time) bool { return l.due(latest(at, l.resumedAt.Add(probeGap))) }

// snapshot copies the open goals, for a walk during which some may close.
// A copy of a few stays on the caller's stack.
func (l *Ledger) snapshot() []*Goal { return append(make([]*Goal, 0, 16), l.goals...) }

// due reports whether a time has come and, if not, has Poll called again by then.
func (l *Ledger) due(at time.Time) bool {
	if !at.After(l.now) {
		return true
	}
	if l.batch.Next.IsZero() || at.Before(l.batch.Next) {
		l.batch.Next = at
	}
	return false
}

func (l *Ledger) command(kind CommandKind, g *Goal) {
	l.batch.Commands = append(l.batch.Commands, Command{Kind: kind, Goal: g, Action: g.Action})
}

func (l *Ledger) forget(g *Goal) {
	if !g.recordedAt.IsZero() {
		g.recordedAt = time.Time{}
		l.command(Forget, g)
	}
}

func (l *Ledger) remember(g *Goal) {
	if g.origin != awaited {
		g.recordedAt = l.now
		l.command(Remember, g)
	}
}

func (l *Ledger) event(kind EventKind, g *Goal, text string) {
	if g.origin == awaited {
		return
	}
	l.batch.Events = append(l.batch.Events, Event{
		Time: l.now, Kind: kind, Goal: g.ID, Action: g.Action, Owner: g.Owner, Node: g.Node, Text: text,
	})
}

func find(goals []*Goal, id ros.GoalID) *Goal {
	for _, g := range goals {
		if g.ID == id {
			return g
		}
	}
	return nil
}

// adopt enters an unwanted goal that this ledger did not send.
func (l *Ledger) adopt(now time.Time, record Record, from origin, why string, node int) {
	l.advance(now)
	s := l.server(record.Action)
	if old := find(l.dormant, record.ID); old != nil {
		l.revive(old)
	}
	g := find(l.goals, record.ID)
	if g == nil && find(s.ended, record.ID) != nil {
		return
	}
	if g == nil {
		limits := Limits{Accept: record.AcceptTimeout}.withDefaults()
		g = &Goal{
			ID: record.ID, server: s, phase: sent, origin: from, reason: why, abandonedAt: now,
			Request: Request{Route: record.Route, Owner: record.Owner, Node: node, Resource: record.Resource, Limits: limits},
		}
		l.goals = append(l.goals, g)
		l.event(Adopted, g, why)
	}
	// The record's time is another process's wall clock, which may since have been set back.
	g.sentAt, g.sentTo = now.Add(-max(0, now.Sub(record.Time))), record.Servers
	if record.Accepted && g.phase == sent {
		g.phase = accepted
	}
	l.remember(g)
	l.lookUp(g)
}
