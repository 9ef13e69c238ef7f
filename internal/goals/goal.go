package goals

import (
	"cmp"
	"fmt"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Route names an action server. All names are fully qualified.
type Route struct {
	Action string `json:"action"`
	// Inner are the actions that the server calls on a goal's behalf, and may leave running.
	Inner []string `json:"inner,omitempty"`
	// Peers are other servers that call the same inner actions.
	Peers []string `json:"peers,omitempty"`
}

// Limits bound a goal's waits, in real time. Zero means the default, and Forever no bound.
type Limits struct {
	Server   time.Duration // for the server to be there
	Handover time.Duration // for earlier goals on the server or resource to end
	Accept   time.Duration // for the server to accept or reject
	Feedback time.Duration // for each feedback; by default, no bound
}

// The default Limits.
const (
	DefaultServerTimeout   = 10 * time.Second
	DefaultHandoverTimeout = 10 * time.Second
	DefaultAcceptTimeout   = 10 * time.Second
	Forever                = 100 * 365 * 24 * time.Hour
)

func (l Limits) withDefaults() Limits {
	return Limits{
		Server:   cmp.Or(l.Server, DefaultServerTimeout),
		Handover: cmp.Or(l.Handover, DefaultHandoverTimeout),
		Accept:   cmp.Or(l.Accept, DefaultAcceptTimeout),
		Feedback: cmp.Or(l.Feedback, Forever),
	}
}

// Request is a leaf's wish for a goal.
type Request struct {
	Route
	Owner    string // the leaf's name, for messages
	Node     int    // the leaf's UID, handed on in events
	Resource string // goals that share one never overlap; "" for none
	Limits   Limits
	// SweepOnAbort extends the sweep of Inner to a goal that the server aborts. It is wrong
	// for a server that aborts because someone else has sent a goal to an inner action.
	SweepOnAbort bool
	// Nav2Server says that the server can park a goal: see parked.go.
	Nav2Server bool
}

// Outcome is what a goal came to, as its leaf sees it.
type Outcome uint8

// The outcomes.
const (
	Pending   Outcome = iota
	Succeeded         // the server says so
	Failed            // Goal.Reason says why
)

type phase uint8

const (
	queued   phase = iota // not sent
	sent                  // and not answered
	accepted              // the server has it
	ending                // over on the server; the leaf still waits for the result
	closed
)

// Goal is one entry in the ledger.
type Goal struct {
	ID ros.GoalID
	Request

	server *server
	phase  phase
	wanted bool
	origin origin

	outcome Outcome
	reason  string
	result  rosmsg.Message
	state   ros.GoalState // the last heard from the server
	stateAt time.Time     // when a list first showed it in that active state

	// On the server's clocks, 0 if not seen: when it accepted the goal, last listed it as active, and first as over.
	stamp, listedActive, listedOver int64

	wait      wait
	waitSince time.Time
	blocker   *Goal

	sentAt, progressAt, abandonedAt, endedAt time.Time

	sentTo     []ros.GID // the servers that were there
	recordedAt time.Time // zero unless the stores hold it
	stored     bool      // every one of them knows the id
	rejected   bool
	overruled  *Intervention
	fedBack    bool
	doubtedAt  time.Time // since when the server may be a new one that does not know it

	cancelAsked, cancelAnswered, reportedStuck bool

	cancel, ask       retry
	cancelAfterAccept bool // the cancel in flight was sent once the goal was accepted
	denials           int  // answers in a row that the server has no such goal
	firstDenial       time.Time
}

// origin is how a goal came into the ledger.
type origin uint8

const (
	requested origin = iota // by a leaf
	entrusted               // to a guardian, while its sender lived
	recovered               // from the journal of an earlier run
	inherited               // an inner goal that one of ours left running
	awaited                 // an inner goal that its sender is already cancelling
)

// wait is what a queued goal is waiting for.
type wait uint8

const (
	waitNothing wait = iota
	waitServer
	waitHandover
	waitGuardian
)

// Outcome is Pending until the leaf has its answer. It then never changes.
func (g *Goal) Outcome() Outcome { return g.outcome }

// Reason says why the goal failed.
func (g *Goal) Reason() string { return g.reason }

// Result is the server's result message. It is nil if none came: the goal never ran,
// or the status topic told how it ended but the result was lost.
func (g *Goal) Result() rosmsg.Message { return g.result }

// Rejected reports whether the server refused the goal, which therefore never ran.
func (g *Goal) Rejected() bool { return g.rejected }

// Overruled returns another client's cancel of the goal, or its goal on the same server meanwhile; or nil.
func (g *Goal) Overruled() *Intervention { return g.overruled }

// Wanted reports whether a leaf is still waiting for the goal.
func (g *Goal) Wanted() bool { return g.wanted }

// Stuck reports whether the goal has outlived its cancels for too long.
func (g *Goal) Stuck() bool { return g.reportedStuck }

// Waiting says in plain words what the goal is waiting for.
func (g *Goal) Waiting() string {
	switch {
	case g.phase == queued && g.wait == waitGuardian:
		return "the guardian to find " + g.Action
	case g.phase == queued && g.wait == waitServer:
		return "the action server " + g.Action
	case g.phase == queued && g.blocker != nil:
		return g.blocker.String() + " to end"
	case !g.wanted:
		return g.Action + " to cancel the goal"
	case g.phase < accepted:
		return g.Action + " to accept the goal"
	}
	return g.Action + " to finish the goal"
}

func (g *Goal) String() string {
	return fmt.Sprintf("goal %s of %s on %s", ShortID(g.ID), g.Owner, g.Action)
}

// ShortID is enough of a goal's id for a person to find it in a log.
func ShortID(id ros.GoalID) string { return id.String()[:8] }

// live reports whether a server may be working on the goal.
func (g *Goal) live() bool { return g.phase == sent || g.phase == accepted }

// hearsay reports whether the goal is an earlier run's, on a server that this run has never seen.
// After a power cut that is so until the server has started, and no cause for alarm.
func (g *Goal) hearsay() bool { return g.origin == recovered && g.server.foundAt.IsZero() }

// doubt notes that the server may have lost the goal, which is then asked about more often.
func (g *Goal) doubt(now time.Time) {
	if g.doubtedAt.IsZero() {
		g.doubtedAt, g.ask.count = now, 0
	}
}

// note takes the stamps from the goal's line in a status list.
func (g *Goal) note(entry ros.GoalStatus) {
	g.stamp = entry.Stamp
	if entry.State.Active() {
		g.listedActive = entry.Listed
	}
	if entry.State.Over() && g.listedOver == 0 {
		g.listedOver = entry.Listed
	}
}

// retry schedules a request that is repeated with back-off.
type retry struct {
	at       time.Time // when the next is due; zero for at once
	count    int
	inFlight bool
}

func (r *retry) sent(now time.Time, first, longest time.Duration) {
	r.at, r.inFlight = now.Add(min(first<<min(r.count, 16), longest)), true
	r.count++
}

// hasten makes the next request due by at.
func (r *retry) hasten(at time.Time) {
	if at.Before(r.at) {
		r.at = at
	}
}
