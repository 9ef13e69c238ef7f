package soak

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const ourMachine = "our machine"

// client is an executor or a guardian, as the judge sees it: by what crosses its transport.
type client struct {
	*process
	w       *world
	standby bool // it is a guardian that has not taken over
	callers []*caller
	askedAt time.Time // when it last called a server

	lists      []list // the latest from each server
	pending    []*list
	told       map[*goal]*told
	roundTrips map[*server]time.Duration // the shortest
	keeps      map[*goal]bool            // it has sent them, or been given their record
}

// list is a status message.
type list struct {
	publishedAt time.Time
	states      map[*goal]ros.GoalState
	replaced    bool // a further server has been matched since
}

// told is what a client has been told of a goal. A zero time is never.
type told struct {
	listedAt   time.Time // when it first read a list with the goal
	firstList  time.Time // when that list was published
	overList   time.Time // likewise for the first that had it as over
	answeredAt time.Time // when it last read an answer about it, from the server that has it
	feedbackAt time.Time // when it last read feedback
}

func (w *world) newClient(role string) *client {
	c := &client{w: w, process: w.spawn(role+strconv.Itoa(len(w.clients)), ourMachine), told: map[*goal]*told{}, roundTrips: map[*server]time.Duration{}, keeps: map[*goal]bool{}}
	c.lists, c.pending = make([]list, len(w.servers)), make([]*list, len(w.servers))
	w.clients = append(w.clients, c)
	w.say("%s starts", c.name)
	return c
}

// join makes the process's node.
func (c *client) join(name string) *ros.Node {
	dial := func(ros.Identity) (ros.Transport, error) { return tap{c.conn, c}, nil }
	return must(ros.NewNode(c.Process, dial, ros.Options{Identity: ros.Identity{Name: name}, Log: slog.New(console{c})}))
}

func (c *client) of(g *goal) *told {
	if c.told[g] == nil {
		c.told[g] = &told{}
	}
	return c.told[g]
}

// timed notes how long a server took to tell its time.
func (c *client) timed(s *server, roundTrip time.Duration) {
	if best, known := c.roundTrips[s]; !known || roundTrip < best {
		c.roundTrips[s] = roundTrip
	}
}

// readList notes a server's latest list. Those that came before it while the process was stalled go unread.
func (c *client) readList(s *server) {
	l := *c.pending[s.index]
	c.lists[s.index], c.pending[s.index] = l, nil
	c.w.say("%s reads the list of %s, %v old", c.name, s.name, c.w.since(l.publishedAt).Round(ms/10))
	for g, state := range l.states {
		t := c.of(g)
		if t.listedAt.IsZero() {
			t.listedAt, t.firstList = c.w.now(), l.publishedAt
		}
		if state.Over() && t.overList.IsZero() {
			t.overList = l.publishedAt
		}
	}
}

// console puts a process's log in the transcript.
type console struct{ *client }

func (c console) Enabled(context.Context, slog.Level) bool { return c.w.transcript != nil }
func (c console) WithAttrs([]slog.Attr) slog.Handler       { return c }
func (c console) WithGroup(string) slog.Handler            { return c }

func (c console) Handle(_ context.Context, r slog.Record) error {
	c.w.say("%s: %s", c.name, r.Message)
	return nil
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
			c.Post(func() { c.of(c.w.goals[idIn(sample.Data)]).feedbackAt = c.w.now() })
			receive(sample)
		})
	}
	return t.Transport.Subscribe(topic, func(sample ros.Sample) {
		l := &list{publishedAt: time.Unix(0, sample.Stamp), states: map[*goal]ros.GoalState{}}
		r := rosmsg.NewReader(sample.Data)
		for range r.Count(1) {
			g := c.w.goals[ros.GoalID(r.Raw(len(ros.GoalID{})))]
			r.Time()
			l.states[g] = ros.GoalState(r.Int8())
		}
		if c.pending[s.index] == nil {
			c.Post(func() { c.readList(s) })
		}
		c.pending[s.index] = l
		sample.Stamp += int64(s.host.ahead)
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
			c.lists[s.index].replaced = true
		}
		if call.matched, call.lostAt = found, c.w.now(); c.alive {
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
	last     *goal // that it has sent
}

func (c *caller) Call(request []byte, reply func(ros.Sample)) (func(), error) {
	switch w := c.client.w; c.name {
	case c.server.send.Name:
		w.judgeSend(c, request)
	case c.server.cancel.Name:
		w.judgeCancel(c, request)
	}
	over, askedAt := c.begin(), c.client.Now()
	forget, err := c.Client.Call(request, func(response ros.Sample) {
		over()
		c.client.Post(func() {
			if g := c.client.w.goals[idIn(request)]; g == nil {
				c.client.timed(c.server, c.client.w.since(askedAt))
			} else if g.endedAt.IsZero() || response.Stamp-int64(c.server.host.ahead) <= g.endedAt.UnixNano() {
				c.client.of(g).answeredAt = c.client.Now()
			}
		})
		response.Stamp += int64(c.server.host.ahead)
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
	c.client.askedAt = c.client.w.now()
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
