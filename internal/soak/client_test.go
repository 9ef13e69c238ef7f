package soak

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const ourMachine = "our machine"

// client is an executor or a guardian: a real node and dispatcher, on a transport that the judge taps.
type client struct {
	*process
	w           *world
	node        *ros.Node
	dispatcher  *goals.Dispatcher
	callers     []*caller
	listed      []int64   // the stamp of the latest list from each server
	innerListAt time.Time // when the controller's latest list came
	standby     bool      // it is a guardian whose executor lives
	listStands  []bool    // no further server has been matched since
}

func (w *world) newClient(role string, opts goals.Options) *client {
	c := &client{w: w, standby: opts.Standby, process: w.spawn(role+strconv.Itoa(len(w.clients)), ourMachine)}
	c.listed, c.listStands = make([]int64, len(w.servers)), make([]bool, len(w.servers))
	w.clients = append(w.clients, c)
	w.say("%s starts", c.name)
	dial := func(ros.Identity) (ros.Transport, error) { return tap{c.conn, c}, nil }
	c.node = must(ros.NewNode(c.Process, dial, ros.Options{Identity: ros.Identity{Name: c.name}}))
	opts.Random, opts.Observe = w.dice, c.observe
	c.dispatcher = goals.NewDispatcher(c.node, opts)
	return c
}

func (c *client) observe(e goals.Event) {
	if c.w.transcript != nil {
		c.w.say("%s: %s %s %s", c.name, goals.ShortID(e.Goal), e.Kind, e.Text)
	}
	c.w.countEvent(e)
	g := c.w.goals[e.Goal]
	if e.Kind != goals.Adopted || g == nil {
		return
	}
	// The decision is made now, however late its cancel goes out.
	if g.adoptedBlind = c.w.unheardOf(c, g.starter); !g.mayCancel() {
		g.cancelExcused = c.w.excused(c.w.foreignCancelLimit(c, g))
	}
}

// tap shows the judge what a client puts on the wire, and what it has been told.
type tap struct {
	ros.Transport
	client *client
}

func (t tap) serverOf(endpoint string) *server {
	name, _, _ := strings.Cut(endpoint, "/_action/")
	for _, s := range t.client.w.servers {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (t tap) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	s, c := t.serverOf(topic.Name), t.client
	if s == nil {
		return t.Transport.Subscribe(topic, receive)
	}
	if topic.Name == s.feedback.Name {
		return t.Transport.Subscribe(topic, func(sample ros.Sample) {
			g := c.w.goals[idIn(sample.Data)]
			g.fedBackTo = append(g.fedBackTo, c)
			receive(sample)
		})
	}
	return t.Transport.Subscribe(topic, func(sample ros.Sample) {
		if c.w.transcript != nil {
			c.w.say("%s gets the list of %s, %v old", c.name, s.name, c.w.since(time.Unix(0, sample.Stamp)).Round(ms/10))
		}
		c.listed[s.index], c.listStands[s.index] = sample.Stamp, true
		if s.action == followPath {
			c.innerListAt = c.w.now()
		}
		for _, g := range s.goals {
			if g.state.Over() && g.endedAt.UnixNano() <= sample.Stamp && !slices.Contains(g.endListedTo, c) {
				if !c.stalled { // or a later list may yet take this one's place
					g.endListedTo = append(g.endListedTo, c)
				}
				if at := time.Unix(0, sample.Stamp); at.After(g.endListedAt) {
					g.endListedAt = at
				}
			}
		}
		receive(sample)
	})
}

func (t tap) Connect(service ros.Service, ready func(bool)) (ros.Client, error) {
	s, c := t.serverOf(service.Name), t.client
	if s == nil {
		return t.Transport.Connect(service, ready)
	}
	call := &caller{client: c, server: s, name: service.Name, lostAt: c.w.now()}
	c.callers = append(c.callers, call)
	var err error
	call.Client, err = t.Transport.Connect(service, func(found bool) {
		if call.matched {
			c.listStands[s.index] = false
		}
		if call.matched, call.lostAt = found, c.w.now(); c.w.transcript != nil && c.alive {
			c.w.say("%s matches %s: %v", c.name, service.Name, found)
		}
		ready(found)
	})
	return call, err
}

// caller is a client's end of one service.
type caller struct {
	ros.Client
	client   *client
	server   *server
	name     string
	matched  bool
	lostAt   time.Time
	inFlight int
}

func (c *caller) Call(request []byte, reply func([]byte)) (func(), error) {
	switch w := c.client.w; c.name {
	case c.server.send.Name:
		w.judgeSend(c, idIn(request))
	case c.server.cancel.Name:
		w.judgeCancel(c, request)
	}
	over := c.begin()
	forget, err := c.Client.Call(request, func(response []byte) {
		over()
		reply(response)
	})
	return func() { over(); forget() }, err
}

func (c *caller) Probe(request []byte, alive func()) (func(), error) {
	c.client.w.judgeCancel(c, request)
	over := c.begin()
	forget, err := c.Client.Probe(request, func() {
		over()
		alive()
	})
	return func() { over(); forget() }, err
}

// begin counts a call as in flight, until it is answered or forgotten.
func (c *caller) begin() (over func()) {
	c.inFlight++
	c.client.w.judgeCalls(c)
	open := true
	return func() {
		if open {
			open = false
			c.inFlight--
		}
	}
}

// stampIn reads the time in a cancel request.
func stampIn(request []byte) int64 {
	r := rosmsg.NewReader(request)
	r.Raw(len(ros.GoalID{}))
	return int64(r.Int32())*1e9 + int64(r.Uint32())
}
