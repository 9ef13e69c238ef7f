//go:build cgo

package fastdds

import (
	"math/rand/v2"
	"time"

	"bt_executor/internal/ros"
)

// patience is how long we wait for a sign that a peer knows our end of a
// service, before going ahead without it: the sign itself can be lost.
const patience = 3 * time.Second

// remoteWriter is a server's reply writer.
type remoteWriter struct {
	matched time.Time // zero until it is
	heard   bool      // it has sent our reader a heartbeat, so it knows it
}

type call struct {
	reply func(ros.Sample) // for Call
	alive func()           // for Probe
}

type client struct {
	endpoint
	requests *writer
	replies  *reader
	tag      uint64 // tells our replies from other clients' on Cyclone
	ready    func(bool)
	peers    map[guid]remoteWriter
	servers  map[prefix]int // how many are ready, by participant

	calls  map[int64]call // by the number of the request's first sample
	probes int            // how many of them are probes

	// The last request, forgotten or not, and when it was sent. Zero once answered.
	lastSeq  int64
	lastSent time.Time
}

// Connect implements ros.Transport.
func (t *transport) Connect(service ros.Service, ready func(bool)) (ros.Client, error) {
	requests, replies, err := serviceTopics(service)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	c := &client{tag: rand.Uint64(), ready: ready, peers: map[guid]remoteWriter{}, calls: map[int64]call{}}
	if c.replies, err = t.newReader(replies, true, c.handle); err != nil {
		return nil, err
	}
	if c.requests, err = t.newWriter(requests, urgentWriter); err != nil {
		c.replies.close()
		return nil, err
	}
	c.requests.onChange, c.requests.onAck = c.recount, c.acknowledged
	c.endpoint = t.watchHashes(service.Hashes, requests, replies, func() {
		c.requests.close()
		c.replies.close()
		delete(t.clients, c)
		delete(t.chores, c)
	})
	t.clients[c] = struct{}{}
	return c, nil
}

func (c *client) Call(request []byte, reply func(ros.Sample)) (func(), error) {
	return c.send(request, call{reply: reply})
}

func (c *client) Probe(request []byte, alive func()) (func(), error) {
	return c.send(request, call{alive: alive})
}

// send writes the request in the form of each kind of server that is matched.
func (c *client) send(request []byte, pending call) (forget func(), err error) {
	c.t.mu.Lock()
	defer c.t.mu.Unlock()
	w := c.requests
	if err := w.check(request); err != nil {
		return nil, err
	}
	if len(w.peers) == 0 {
		return func() {}, nil // lost, as it would be on the wire
	}
	var plain, tagged bool
	for g := range w.peers {
		plain, tagged = plain || !g.cyclone(), tagged || g.cyclone()
	}

	seq := w.written + 1
	c.calls[seq] = pending
	if pending.alive != nil {
		c.probes++
		w.watchAcks(true)
	}
	if plain {
		err = w.write(request, toNotCyclone, sampleID{})
	}
	if tagged && err == nil {
		err = w.write(callTag{c.tag, seq}.insert(request), toCyclone, sampleID{})
	}
	if err != nil {
		c.take(seq)
		return nil, err
	}
	c.lastSeq, c.lastSent = seq, time.Now()
	return func() {
		c.t.mu.Lock()
		defer c.t.mu.Unlock()
		c.take(seq)
	}, nil
}

// take removes a call. It returns the zero call if there is none.
func (c *client) take(seq int64) call {
	pending := c.calls[seq]
	delete(c.calls, seq)
	if pending.alive != nil {
		c.probes--
		c.requests.watchAcks(c.probes > 0)
	}
	return pending
}

func (c *client) expectsReply() bool { return c.lastSeq != 0 && time.Since(c.lastSent) < linger }

func (c *client) acknowledged(before int64) {
	for seq, pending := range c.calls {
		if pending.alive != nil && seq < before {
			c.t.emit(c.take(seq).alive)
		}
	}
}

func (c *client) handle(e event) {
	peer := c.peers[e.from.guid]
	switch e.kind {
	case eventSample:
		c.receive(e)
		return
	case eventHeartbeat:
		if peer.heard {
			return
		}
		c.peers[e.from.guid] = remoteWriter{peer.matched, true}
	case eventMatched:
		c.peers[e.from.guid] = remoteWriter{time.Now(), peer.heard}
		c.t.chores[c] = struct{}{}
	case eventUnmatched:
		delete(c.peers, e.from.guid)
	}
	c.recount(false)
}

// receive picks our replies from those to all of the service's clients.
func (c *client) receive(e event) {
	var (
		seq      int64
		response []byte
	)
	if e.from.guid.cyclone() {
		tag, rest, ok := cutTag(e.data)
		if !ok || tag.client != c.tag {
			return
		}
		seq, response = tag.seq, rest
	} else {
		if e.related.guid != c.requests.raw.guid {
			return
		}
		seq, response = e.related.seq, e.data
	}
	if seq == c.lastSeq {
		c.lastSeq = 0
	}
	if pending := c.take(seq); pending.reply != nil {
		sample := ros.Sample{Data: response, Stamp: e.stamp}
		c.t.emit(func() { pending.reply(sample) })
	} else if pending.alive != nil {
		c.t.emit(pending.alive)
	}
}

// run gives up waiting for heartbeats that are overdue.
func (c *client) run(now time.Time) (next time.Time) {
	for g, peer := range c.peers {
		if peer.heard {
			continue
		}
		if due := peer.matched.Add(patience); now.Before(due) {
			next = earlier(next, due)
		} else {
			c.peers[g] = remoteWriter{peer.matched, true}
			c.recount(false)
		}
	}
	return next
}

// recount reports servers that have come or gone. A server is a request reader
// and a reply writer of one participant, both of which know us.
func (c *client) recount(rediscovered bool) {
	servers := map[prefix]int{}
	for g, peer := range c.peers {
		p := g.prefix()
		readers := c.requests.confirmed(func(r guid) bool { return r.prefix() == p })
		if peer.heard && !peer.matched.IsZero() && servers[p] < readers {
			servers[p]++
		}
	}
	gained := rediscovered && len(servers) > 0
	for p, n := range servers {
		gained = gained || n > c.servers[p]
	}
	if lost := len(servers) == 0 && len(c.servers) > 0; gained || lost {
		c.t.emit(func() { c.ready(gained) })
	}
	c.servers = servers
}
