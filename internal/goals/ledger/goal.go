package ledger

import (
	"cmp"
	"fmt"
	"time"

	"bt_executor/internal/ros"
)

// Request is a leaf's wish for a goal.
type Request struct {
	Action   string // fully qualified
	Owner    string // the leaf's name, for messages
	Node     int    // the leaf's UID, handed on in events
	Resource string // goals that share one never overlap; "" for none
	Limits   Limits
	Terms    any // for the Policy
}

// Limits bound a goal's waits, in real time. Zero means the default, and Forever no bound.
type Limits struct {
	Server   time.Duration // for the server to be there
	Handover time.Duration // for earlier goals on the server or resource to end
	Accept   time.Duration // for the server to accept or reject
	Feedback time.Duration // for each feedback; by default, no bound
}

// The default of the first three Limits, and of the last.
const (
	DefaultTimeout = 10 * time.Second
	Forever        = 100 * 365 * 24 * time.Hour
)

func (l Limits) withDefaults() Limits {
	return Limits{cmp.Or(l.Server, DefaultTimeout), cmp.Or(l.Handover, DefaultTimeout), cmp.Or(l.Accept, DefaultTimeout), cmp.Or(l.Feedback, Forever)}
}

// Outcome is what a goal came to, as its leaf sees it.
type Outcome uint8

// The outcomes.
const (
	Pending   Outcome = iota // and so wanted
	Succeeded                // the server says so
	Failed                   // Goal.Reason says why
)

// Goal is one entry in the ledger. Only the ledger writes to it.
type Goal struct {
	ID ros.GoalID
	Request
	Server *Server
	Report Report // what the server has said of it

	SentAt, EndedAt time.Time
	ProgressAt      time.Time // of the accept, or the latest feedback
	FedBack         bool

	state   State
	origin  Origin
	outcome Outcome
	reason  string

	wait   wait         // send.go
	record record       // record.go
	cancel cancellation // cancel.go
	ask    Retry        // deadlines.go
	doubt  doubt        // answers.go
	line   succession   // update.go
}

// State is where the goal is in its life.
func (g *Goal) State() State { return g.state }

// Live reports whether a server may be working on the goal.
func (g *Goal) Live() bool { return g.state == Offered || g.state == Active }

// Wanted reports whether a leaf is still waiting for the goal.
func (g *Goal) Wanted() bool { return g.outcome == Pending }

// Outcome is Pending until the leaf has its answer. It then never changes.
func (g *Goal) Outcome() Outcome { return g.outcome }

// Reason says why the goal failed.
func (g *Goal) Reason() string { return g.reason }

// Shares reports whether two goals need the same resource.
func (g *Goal) Shares(other *Goal) bool { return g.Resource != "" && g.Resource == other.Resource }

// Waiting says in plain words what the goal is waiting for.
func (g *Goal) Waiting() string {
	switch {
	case g.state == Queued && g.wait.what == forGuardian:
		return "the guardian to find " + g.Action
	case g.state == Queued && g.wait.what == forServer:
		return "the action server " + g.Action
	case g.state == Queued && g.wait.what == forHandover:
		return g.wait.blocker.String() + " to end"
	case !g.Wanted():
		return g.Action + " to cancel the goal"
	case g.state < Active:
		return g.Action + " to accept the goal"
	}
	return g.Action + " to finish the goal"
}

func (g *Goal) String() string { return GoalName(g.ID.String(), g.Owner, g.Action) }

// GoalName is what a goal is called in a sentence.
func GoalName(id, owner, action string) string {
	return fmt.Sprintf("goal %.8s of %s on %s", id, owner, action)
}

// ShortID is enough of a goal's id for a person to find it in a log.
func ShortID(id ros.GoalID) string { return id.String()[:8] }

// conclude gives a wanted goal's leaf its answer.
func (l *Ledger) conclude(g *Goal, outcome Outcome, reason string) {
	if g.Wanted() {
		g.outcome, g.reason, g.cancel.since, l.batch.Changed = outcome, reason, l.Now, true
		l.concludeLine(g)
	}
}
