package goals

import (
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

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
	Observe func(Event)
	// Reached is called with whether a cancel would reach an action's server, when that may have changed.
	Reached func(action string, is bool)
	// Random is the source of goal ids; simulations seed it.
	Random io.Reader
	// Standby keeps the dispatcher listening but idle until TakeOver, as a guardian is.
	Standby bool
}

// Dispatcher runs a Ledger on a node. Call it on the node's loop. No call waits for anything.
type Dispatcher struct {
	node    *ros.Node
	opts    Options
	ledger  Ledger
	clients map[string]*client
	calls   map[*Goal]*calls

	intervened func(Intervention)

	timer           *loop.Timer
	timerDue        time.Time
	posted, settled bool
	flushPosted     func() // made once
}

// client is one action's endpoints and its probes in flight.
type client struct {
	*ros.ActionClient
	probes [maxProbes]func()
	probed int
	whole  bool // every one of its services was matched, at the last Link
}

// calls is what is in flight for one goal. Each func forgets a call.
type calls struct {
	request           []byte
	onFeedback        func(rosmsg.Message)
	feedback          []byte // the latest
	send, cancel, ask func()
}

// NewDispatcher returns a dispatcher with an empty ledger.
func NewDispatcher(node *ros.Node, opts Options) *Dispatcher {
	if opts.Random == nil {
		opts.Random = rand.Reader
	}
	d := &Dispatcher{node: node, opts: opts, clients: map[string]*client{}, calls: map[*Goal]*calls{}, settled: true}
	d.ledger.sender, d.intervened = node.Identity().FullName(), func(Intervention) {}
	d.ledger.unacknowledged = node.Limits().NoAcknowledgments
	d.timer = loop.NewTimer(node.Loop, d.Flush)
	d.flushPosted = func() {
		if d.posted {
			d.Flush()
		}
	}
	for _, w := range opts.Stores {
		if guard, ok := w.(Guard); ok {
			guard.Report(func(action string, is bool) {
				if d.ledger.Guarded(action, is) {
					node.Loop.Post(d.Flush)
				}
			})
		}
	}
	return d
}

// Open prepares to send goals of a type to a server, which need not exist yet.
// It takes names as a user writes them, and returns the resolved Route for requests.
// Call it when a tree is loaded: making endpoints takes milliseconds.
func (d *Dispatcher) Open(action, typeName string, inner, peers []string) (Route, error) {
	typ, err := d.node.Types.Action(typeName)
	if err != nil {
		return Route{}, err
	}
	names := append(append([]string{action}, inner...), peers...)
	for i, name := range names {
		if names[i], err = d.node.ResolveAction(name); err != nil {
			return Route{}, err
		}
	}
	route := Route{Action: names[0], Inner: names[1 : 1+len(inner)], Peers: names[1+len(inner):]}
	if err := d.Watch(route); err != nil {
		return Route{}, err
	}
	return route, d.clients[route.Action].SetType(typ)
}

// Watch prepares to follow and cancel goals on a route.
func (d *Dispatcher) Watch(route Route) error {
	for _, names := range [][]string{{route.Action}, route.Inner, route.Peers} {
		for _, name := range names {
			if err := d.watch(name); err != nil {
				return err
			}
		}
	}
	for _, w := range d.opts.Stores {
		w.Expect(route)
	}
	return nil
}

func (d *Dispatcher) watch(name string) (err error) {
	if d.clients[name] != nil {
		return nil
	}
	c := &client{}
	c.ActionClient, err = d.node.WatchAction(name, ros.ActionEvents{
		Link: func() {
			was := c.whole
			if c.whole = c.CanSend() || c.Type == nil && c.CanCancel(); was && c.whole {
				d.ledger.FoundAnew(d.now(), name)
			}
			d.ledger.Link(d.now(), name, c.CanCancel(), c.CanSend())
			if d.opts.Reached != nil {
				d.opts.Reached(name, c.CanCancel())
			}
			d.Flush()
		},
		Servers: func(servers []ros.Peer) {
			ids := make([]ros.GID, len(servers))
			for i, server := range servers {
				ids[i] = server.ID
			}
			d.ledger.Servers(name, ids)
			d.Flush()
		},
		Status: func(list []ros.GoalStatus) {
			d.ledger.Status(d.now(), name, list)
			d.Flush()
		},
		Feedback: func(id ros.GoalID, data []byte) { d.onFeedback(c, id, data) },
	})
	if err == nil {
		d.clients[name] = c
	}
	return err
}

// Start enters a goal for a route that Open returned. Nothing is sent during the
// current tick, so a goal abandoned in that same tick is never sent.
// If onFeedback is not nil it gets the goal's feedback while the goal is wanted.
func (d *Dispatcher) Start(request Request, goal rosmsg.Message, onFeedback func(rosmsg.Message)) (*Goal, error) {
	c := d.clients[request.Action]
	if c == nil || c.Type == nil {
		return nil, fmt.Errorf("the action %s has not been opened", request.Action)
	}
	id := sign(d.newID(), d.ledger.sender)
	data, err := c.EncodeGoal(id, goal)
	if err != nil {
		return nil, fmt.Errorf("goal for %s: %w", request.Action, err)
	}
	g := d.ledger.Want(d.now(), id, request)
	d.calls[g] = &calls{request: data, onFeedback: onFeedback}
	d.flushSoon()
	return g, nil
}

// Abandon says that a goal is no longer wanted, and why. The ledger ends it.
// A nil or finished goal is left alone.
func (d *Dispatcher) Abandon(g *Goal, why string) {
	if g != nil && g.wanted {
		d.ledger.Abandon(d.now(), g, why)
		d.flushSoon()
	}
}

// Feedback decodes a goal's latest feedback. It is nil if there is none, and for a goal that is nil or over.
func (d *Dispatcher) Feedback(g *Goal) rosmsg.Message {
	if d.calls[g] == nil || d.calls[g].feedback == nil {
		return nil
	}
	feedback, _ := d.clients[g.Action].DecodeFeedback(d.calls[g].feedback)
	return feedback
}

// Recover ends a goal that an earlier run left behind; see Ledger.Recover.
func (d *Dispatcher) Recover(record Record) error { return d.enter(record, d.ledger.Recover) }

// Entrust takes a goal for a dispatcher on standby; see Ledger.Entrust.
func (d *Dispatcher) Entrust(record Record) error { return d.enter(record, d.ledger.Entrust) }

// Dismiss drops an entrusted goal.
func (d *Dispatcher) Dismiss(id ros.GoalID) { d.ledger.Dismiss(id) }

// TakeOver ends the standby, and so every entrusted goal.
func (d *Dispatcher) TakeOver() {
	d.opts.Standby = false
	d.ledger.TakeOver(d.now())
	d.Flush()
}

// Goals lists the open goals; see Ledger.Goals.
func (d *Dispatcher) Goals() []*Goal { return d.ledger.Goals() }

// Settled reports whether no server is working for us; see Ledger.Settled.
func (d *Dispatcher) Settled() bool { return d.ledger.Settled() }

// Unanswered lists the goals that a server may yet accept; see Ledger.Unanswered.
func (d *Dispatcher) Unanswered() []*Goal { return d.ledger.Unanswered() }

// InReach reports whether a server that may be working for us, now or later, can be reached.
func (d *Dispatcher) InReach() bool {
	return len(d.ledger.unanswered) > 0 || slices.ContainsFunc(d.ledger.goals, func(g *Goal) bool { return g.server.reachable && !g.server.silent })
}

// Mismatch names the type of a server that has an opened action's name but cannot take its goals, or is nil.
func (d *Dispatcher) Mismatch(action string) error { return d.clients[action].Mismatch() }

// Available reports whether the server of an opened action is there.
func (d *Dispatcher) Available(action string) bool { return d.ledger.Available(action) }

func (d *Dispatcher) enter(record Record, enter func(time.Time, Record)) error {
	if record.ID == (ros.GoalID{}) {
		return fmt.Errorf("a record for %s has no goal id", record.Action)
	}
	if err := d.Watch(record.Route); err != nil {
		return err
	}
	enter(d.now(), record)
	d.flushSoon()
	return nil
}

func (d *Dispatcher) onFeedback(c *client, id ros.GoalID, data []byte) {
	g, news := d.ledger.Feedback(d.now(), c.Name, id)
	if news {
		d.Flush()
	}
	if g == nil || !g.wanted {
		return
	}
	if d.calls[g].feedback = data; d.calls[g].onFeedback == nil {
		return
	}
	feedback, err := c.DecodeFeedback(data)
	if err != nil {
		d.node.Log.Warn(fmt.Sprintf("dropped feedback from %s that does not fit its definition: %v", c.Name, err))
		return
	}
	d.calls[g].onFeedback(feedback)
}

func (d *Dispatcher) now() time.Time { return d.node.Loop.Now() }

func (d *Dispatcher) newID() ros.GoalID { return uuid.Must(uuid.NewRandomFromReader(d.opts.Random)) }
