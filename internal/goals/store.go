package goals

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
)

// This file gives goals to the journal and the guardian, and takes those of another process.

// Record is what another process needs to end a goal for us. Its JSON form is stored in journals.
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

func (d *Dispatcher) awaitGuards() {
	for _, store := range d.opts.Stores {
		if guard, ok := store.(Guard); ok {
			guard.Report(func(action string, is bool) {
				if d.ledger.Server(action).Guarded(is) {
					d.node.Loop.Post(d.Flush)
				}
			})
		}
	}
}

// remember tells the stores of a goal, and the ledger once they all know.
func (d *Dispatcher) remember(g *ledger.Goal) {
	waiting := len(d.opts.Stores) + 1
	done := func() {
		d.node.Loop.Post(func() {
			if waiting--; waiting == 0 && d.ledger.Stored(g) {
				d.Flush()
			}
		})
	}
	r := g.Record()
	for _, store := range d.opts.Stores {
		store.Remember(Record{r.ID, routeOf(g), r.Owner, r.Resource, r.Time, r.Accepted, r.Limits.Accept, r.Servers}, done)
	}
	done()
}

// Recover ends a goal that an earlier run left behind.
func (d *Dispatcher) Recover(record Record) error {
	return d.adopt(record, ledger.Recovered, "an earlier run left it behind")
}

// Entrust enters, or updates, a goal that a living process is sending, for a dispatcher on standby.
func (d *Dispatcher) Entrust(record Record) error {
	return d.adopt(record, ledger.Entrusted, "its executor died")
}

// Dismiss drops an entrusted goal.
func (d *Dispatcher) Dismiss(id ros.GoalID) { d.ledger.Dismiss(id) }

// TakeOver ends the standby, and so every entrusted goal.
func (d *Dispatcher) TakeOver() {
	d.now().TakeOver()
	d.Flush()
}

// InReach reports whether a server that may be working for us, now or later, can be reached.
func (d *Dispatcher) InReach() bool {
	return len(d.Unanswered()) > 0 || slices.ContainsFunc(d.Goals(), func(g *ledger.Goal) bool { return g.Server.Answers() })
}

func (d *Dispatcher) adopt(r Record, from ledger.Origin, why string) error {
	if r.ID == (ros.GoalID{}) {
		return fmt.Errorf("a record for %s has no goal id", r.Action)
	}
	if err := d.Watch(r.Route); err != nil {
		return err
	}
	request := Request{Route: r.Route, Owner: r.Owner, Resource: r.Resource, Limits: ledger.Limits{Accept: r.AcceptTimeout}}
	d.now().Adopt(ledger.Record{ID: r.ID, Request: request.forLedger(), Time: r.Time, Accepted: r.Accepted, Servers: r.Servers}, from, why)
	d.flushSoon()
	return nil
}
