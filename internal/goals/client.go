package goals

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file connects to servers, and tells the ledger what they say unasked.

// retypeGap is the time between tries to give a client a new type.
const retypeGap = time.Second

// client is one action's endpoints.
type client struct {
	*ros.ActionClient
	server   *ledger.Server
	users    []*rosmsg.Action           // the type of each Open, oldest first but for one that has been claimed
	retypeAt time.Time                  // the next try
	probes   [liveness.MaxProbes]func() // in flight
	probed   int
	askTime  func()                // in flight
	whole    bool                  // every one of its services was matched, at the last Link
	others   map[ros.GoalID]*other // the active goals that have been noticed, with their cancels
}

// Open prepares to send goals of a type to a server, which need not exist yet.
// It takes names as a user writes them, and returns the resolved Route for requests.
// Call it when a tree is opened: making endpoints takes milliseconds.
func (d *Dispatcher) Open(action, typeName string, habits nav2.Habits) (Route, error) {
	typ, err := d.node.Types.Action(typeName)
	if err != nil {
		return Route{}, err
	}
	names := slices.Concat([]string{action}, habits.Inner, habits.Peers)
	for i, name := range names {
		if names[i], err = d.node.ResolveAction(name); err != nil {
			return Route{}, err
		}
	}
	habits.Inner, habits.Peers = names[1:1+len(habits.Inner)], names[1+len(habits.Inner):]
	route := Route{names[0], habits, typ}
	if err := d.Watch(route); err != nil {
		return Route{}, err
	}
	c := d.clients[route.Action]
	if c.Type == nil {
		if err := c.SetType(typ); err != nil {
			return Route{}, err
		}
	}
	d.use(c, append(c.users, typ))
	return route, nil
}

// Close undoes an Open. The endpoints stay, since goals outlive trees.
func (d *Dispatcher) Close(route Route) {
	c := d.clients[route.Action]
	i := len(c.users) - 1 // the last of that type is the cheapest to take out
	for c.users[i] != route.typ {
		i--
	}
	d.use(c, slices.Delete(c.users, i, i+1))
}

// claim has a route's type be the one that its client is to have. Another gives way unless a leaf wants
// a goal of it, since the tree that opened it may have been replaced, and not be closed yet.
func (d *Dispatcher) claim(route Route) error {
	c := d.clients[route.Action]
	if c == nil || !slices.Contains(c.users, route.typ) {
		return fmt.Errorf("the action %s has not been opened", route.Action)
	}
	if c.users[0] == route.typ {
		return nil
	}
	if slices.ContainsFunc(d.wanted, func(g *Goal) bool { return g.Server == c.server && g.Wanted() }) {
		return fmt.Errorf("the action %s is still in use as %s, so it cannot be %s", route.Action, c.users[0].Name, route.typ.Name)
	}
	i := slices.Index(c.users, route.typ)
	d.use(c, slices.Insert(slices.Delete(c.users, i, i+1), 0, route.typ))
	return nil
}

// use sets a client's users. No goal is sent while it has another type than the first.
func (d *Dispatcher) use(c *client, users []*rosmsg.Action) {
	if c.users = users; c.server.Open != (c.CanSend() && c.fits()) {
		d.now().Link(c.server, c.CanCancel(), !c.server.Open)
	}
	d.flushSoon()
}

// retype gives a client the type that a reload has changed it to. Goals of the old type end first: a server can abort if its client has gone.
func (d *Dispatcher) retype(c *client) {
	sent := func(g *ledger.Goal) bool { return g.Server == c.server && g.State() != ledger.Queued }
	if c.fits() || d.node.Loop.Now().Before(c.retypeAt) || slices.ContainsFunc(d.Goals(), sent) || slices.ContainsFunc(d.Unanswered(), sent) {
		return
	}
	if err := c.SetType(c.users[0]); err != nil { // the middleware may still be letting go of the old type
		d.node.Log.Warn(err.Error())
		c.retypeAt = d.node.Loop.Now().Add(retypeGap)
		d.node.Loop.After(retypeGap, d.Flush)
	}
	c.whole = false
}

// fits reports whether the client has the type that the next goal will be of.
func (c *client) fits() bool { return len(c.users) == 0 || c.Type == c.users[0] }

// Watch prepares to follow and cancel goals on a route.
func (d *Dispatcher) Watch(route Route) error {
	for _, name := range slices.Concat([]string{route.Action}, route.Inner, route.Peers) {
		if err := d.watch(name); err != nil {
			return err
		}
	}
	for _, store := range d.opts.Stores {
		store.Expect(route)
	}
	return nil
}

// Mismatch names the type of a server that has an opened action's name but cannot take its goals, or is nil.
func (d *Dispatcher) Mismatch(action string) error { return d.clients[action].Mismatch() }

// TypeName is that of the goals that an opened action is to take.
func (d *Dispatcher) TypeName(action string) string { return d.clients[action].users[0].Name }

// Available reports whether the server of an opened action is there.
func (d *Dispatcher) Available(action string) bool { return d.clients[action].server.Available() }

func (d *Dispatcher) watch(name string) (err error) {
	if d.clients[name] != nil {
		return nil
	}
	c := &client{server: d.now().Server(name), others: map[ros.GoalID]*other{}}
	c.ActionClient, err = d.node.WatchAction(name, ros.ActionEvents{
		Link: func() { d.onLink(c) },
		Servers: func(servers []ros.Peer) {
			ids := make([]ros.GID, len(servers))
			for i, server := range servers {
				ids[i] = server.ID
			}
			c.server.ServedBy(ids)
			d.Flush()
		},
		Status: func(list []ros.GoalStatus) {
			d.upToDate(c).Status(c.server, list)
			d.Flush()
		},
		Feedback: func(id ros.GoalID, s ros.Sample) { d.onFeedback(c, id, s) },
	})
	if err == nil {
		d.clients[name] = c
	}
	return err
}

func (d *Dispatcher) onLink(c *client) {
	c.CollectFeedback()
	was := c.whole
	if c.whole = c.CanSend() || c.Type == nil && c.CanCancel(); was && c.whole {
		d.now().FoundAnew(c.server)
	}
	d.now().Link(c.server, c.CanCancel(), c.CanSend() && c.fits())
	if d.opts.Reached != nil {
		d.opts.Reached(c.Name, c.CanCancel())
	}
	d.Flush()
}
