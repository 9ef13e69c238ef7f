package goals

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Options connects a Dispatcher to the rest of the process. All are optional.
// Wake and Observe must not call back into the dispatcher.
type Options struct {
	// Stores learn each goal's id before it is sent.
	Stores []Store
	// Wake is called when a leaf has something new to learn from its goal, or the ledger has settled.
	Wake func()
	// Observe gets every Event.
	Observe func(ledger.Event)
	// Reached is called with whether a cancel would reach an action's server, when that may have changed.
	Reached func(action string, is bool)
	// Random is the source of goal ids; simulations seed it.
	Random io.Reader
	// Standby keeps the dispatcher listening but idle until TakeOver, as a guardian is.
	Standby bool
}

// Dispatcher runs a ledger on a node. Call it on the node's loop. No call waits for anything.
type Dispatcher struct {
	node    *ros.Node
	opts    Options
	ledger  ledger.Ledger
	clients map[string]*client
	goals   map[*ledger.Goal]*Goal

	wanted     []*Goal // by leaves, at the last Flush or since
	intervened func(Intervention)

	timer           *loop.Timer
	timerDue        time.Time
	posted, settled bool
	flushPosted     func() // made once
}

// NewDispatcher returns a dispatcher with an empty ledger.
func NewDispatcher(node *ros.Node, opts Options) *Dispatcher {
	opts.Random = cmp.Or(opts.Random, rand.Reader)
	d := &Dispatcher{node: node, opts: opts, clients: map[string]*client{}, goals: map[*ledger.Goal]*Goal{}, intervened: func(Intervention) {}, settled: true}
	d.ledger = ledger.Ledger{Policy: nav2.New(&d.ledger), Standby: opts.Standby, NoAcknowledgments: node.Limits().NoAcknowledgments}
	d.timer = loop.NewTimer(node.Loop, d.Flush)
	d.flushPosted = func() {
		if d.posted {
			d.Flush()
		}
	}
	d.awaitGuards()
	return d
}

// Start enters a goal for a route that Open returned. Nothing is sent during the
// current tick, so a goal abandoned in that same tick is never sent.
// If onFeedback is not nil it gets the goal's feedback while the goal is wanted.
func (d *Dispatcher) Start(request Request, goal rosmsg.Message, onFeedback func(rosmsg.Message)) (*Goal, error) {
	if err := d.claim(request.Route); err != nil {
		return nil, err
	}
	id := d.sign(d.newID())
	data, err := ros.EncodeGoal(request.typ, id, goal)
	if err != nil {
		return nil, fmt.Errorf("goal for %s: %w", request.Action, err)
	}
	g := d.goalOf(d.now().Want(id, request.forLedger()))
	g.work, g.request, d.wanted = &work{typ: request.typ, onFeedback: onFeedback}, data, append(d.wanted, g)
	d.flushSoon()
	return g, nil
}

// Abandon says that a goal is no longer wanted, and why. Nor is one that it updates. A nil or finished goal is left alone.
// The ledger (ledger/cancel.go) has a cancel sent when the tick ends, and repeats it until the goal is over.
func (d *Dispatcher) Abandon(g *Goal, why string) {
	if g != nil && g.Wanted() {
		d.now().Abandon(g.Goal, why)
		d.wanted = slices.DeleteFunc(d.wanted, func(other *Goal) bool { return other.work == g.work })
		d.flushSoon()
	}
}

// Goals lists the open goals, oldest first. The caller must not change the slice or keep it.
func (d *Dispatcher) Goals() []*ledger.Goal { return d.ledger.Goals() }

// Unanswered lists the goals that a server may yet accept.
func (d *Dispatcher) Unanswered() []*ledger.Goal { return d.ledger.Unanswered() }

// Settled reports whether no server is working for us, as far as can be known.
func (d *Dispatcher) Settled() bool { return d.ledger.Settled() }

// now returns the ledger, told the time.
func (d *Dispatcher) now() *ledger.Ledger { return d.ledger.At(d.node.Loop.Now()) }

func (d *Dispatcher) goalOf(g *ledger.Goal) *Goal {
	if d.goals[g] == nil {
		d.goals[g] = &Goal{Goal: g}
	}
	return d.goals[g]
}

func (d *Dispatcher) newID() ros.GoalID { return uuid.Must(uuid.NewRandomFromReader(d.opts.Random)) }
