package goals

import (
	"time"

	"bt_executor/internal/ros"
)

// Record is what another process needs to end a goal for us.
// Its JSON form is stored in journals.
type Record struct {
	ID ros.GoalID `json:"id"`
	Route
	Owner    string    `json:"owner"`
	Resource string    `json:"resource,omitempty"`
	Time     time.Time `json:"time"` // when it was sent, or about to be
	Accepted bool      `json:"accepted,omitempty"`
	// AcceptTimeout is how long after Time the server might still accept it.
	AcceptTimeout time.Duration `json:"accept_timeout_ns"`
	// Servers are those that were there to get it, if that is known.
	Servers []ros.GID `json:"servers,omitempty"`
}

// Store keeps the ledger's open goals somewhere that outlives this process.
// Its methods are called on the loop and must not block.
type Store interface {
	// Expect announces a server that goals may later be sent to.
	Expect(Route)
	// Remember adds or replaces a record. It calls done, on any goroutine, once the
	// record would survive our death, or once that is known to have failed.
	Remember(record Record, done func())
	// Forget drops the record of a goal that is over.
	Forget(ros.GoalID)
}

// Guard is a Store that ends goals itself, and so must have found their server.
type Guard interface {
	Store
	// Report has covered called, on the loop, with whether a goal for an expected action need wait for it no longer.
	Report(covered func(action string, is bool))
}

func (g *Goal) record() Record {
	at := g.sentAt
	if at.IsZero() {
		at = g.recordedAt
	}
	return Record{
		ID: g.ID, Route: g.Route, Owner: g.Owner, Resource: g.Resource,
		Time: at, Accepted: g.phase >= accepted, AcceptTimeout: g.Limits.Accept, Servers: g.sentTo,
	}
}
