package membus

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

var errClosed = errors.New("the endpoint is closed")

// Conn is one node's connection to a Bus.
type Conn struct {
	bus       *Bus
	name      string
	domain    int
	id        ros.GID
	made      uint32 // counts its endpoints
	endpoints []*endpoint

	closed, dead, cut bool
	expired           bool // dead or cut off for longer than the lease
	lease             *loop.Timer
}

// sees reports whether c believes that other is there.
func (c *Conn) sees(other *Conn) bool {
	return c == other || c.domain == other.domain && !c.expired && !other.expired
}

// reaches reports whether c could discover other now.
func (c *Conn) reaches(other *Conn) bool {
	return c == other || !c.dead && !c.cut && !other.dead && !other.cut
}

// Kill silences the node for good, as SIGKILL does: it says no goodbye.
func (c *Conn) Kill() { c.vanish(&c.dead) }

// Cut parts the node from all others. The latest reliable packets, as many as their
// writer's depth, are held, and arrive if Heal comes within the lease.
func (c *Conn) Cut() { c.vanish(&c.cut) }

func (c *Conn) vanish(flag *bool) {
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	if !c.dead && !c.cut {
		c.lease = c.bus.loop.After(c.bus.Lease, func() {
			c.bus.mu.Lock()
			defer c.bus.mu.Unlock()
			c.expired = true
			c.rematch()
		})
	}
	*flag = true
}

// Heal ends a Cut.
func (c *Conn) Heal() {
	b := c.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	if !c.cut || c.dead {
		return
	}
	c.lease.Stop()
	c.cut, c.expired = false, false
	c.rematch()
	for _, conn := range b.conns {
		for _, e := range conn.endpoints {
			for _, l := range e.lanes {
				l.resume()
			}
		}
	}
}

func (c *Conn) rematch() {
	for _, e := range c.endpoints {
		c.bus.rematch(e.name)
	}
}

func (c *Conn) add(e *endpoint) (*endpoint, error) {
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	c.made++
	e.conn, e.id = c, c.id
	binary.BigEndian.PutUint32(e.id[12:], c.made)
	c.endpoints = append(c.endpoints, e)
	c.bus.endpoints[e.name] = append(c.bus.endpoints[e.name], e)
	c.bus.rematch(e.name)
	return e, nil
}

// Advertise implements ros.Transport.
func (c *Conn) Advertise(topic ros.Topic) (ros.Publisher, error) {
	return c.add(&endpoint{role: publishing, name: topic.Name, typ: topic.Type, qos: topic.QoS, hashes: topic.Hashes})
}

// Subscribe implements ros.Transport.
func (c *Conn) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	s := &subscription{handOn: receive}
	s.endpoint = &endpoint{role: subscribing, name: topic.Name, typ: topic.Type, qos: topic.QoS, hashes: topic.Hashes, receive: s.arrive}
	if _, err := c.add(s.endpoint); err != nil {
		return nil, err
	}
	return s, nil
}

// Watch implements ros.Transport.
func (c *Conn) Watch(of ros.Role, name string, changed func([]ros.Peer)) (ros.Endpoint, error) {
	watched := [...]role{ros.Publishers: publishing, ros.Subscribers: subscribing, ros.Servers: serving}[of]
	return c.add(&endpoint{role: watching, watched: watched, name: name, changed: changed})
}

// Announcements implements ros.Transport.
func (c *Conn) Announcements(receive func(ros.Sample)) (ros.Endpoint, error) {
	return c.add(&endpoint{role: overhearing, receive: receive})
}

// sayGoodbye announces the publishers that are left.
func (c *Conn) sayGoodbye() {
	sample := ros.Sample{Stamp: c.bus.stamp(), Publisher: c.id}
	for _, e := range c.endpoints {
		if !e.closed {
			sample.Data = append(sample.Data, e.id[:]...)
		}
	}
	for _, e := range c.bus.endpoints[""] {
		if !e.closed && c.sees(e.conn) && c.reaches(e.conn) {
			c.bus.loop.Post(func() { e.receive(sample) })
		}
	}
}

// Connect implements ros.Transport.
func (c *Conn) Connect(service ros.Service, ready func(bool)) (ros.Client, error) {
	return c.add(&endpoint{role: calling, name: service.Name, typ: service.Type, hashes: service.Hashes, ready: ready})
}

// Serve implements ros.Transport.
func (c *Conn) Serve(service ros.Service, handle func([]byte, func([]byte))) (ros.Endpoint, error) {
	return c.add(&endpoint{role: serving, name: service.Name, typ: service.Type, hashes: service.Hashes, handle: handle})
}

// Close implements ros.Transport. A node that is cut off can say no goodbye, so it dies.
func (c *Conn) Close() error {
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	c.closed = true
	if c.dead = c.dead || c.cut; c.dead {
		return nil
	}
	for _, e := range c.endpoints {
		e.closed = true
	}
	c.sayGoodbye()
	c.rematch()
	c.endpoints = nil
	c.bus.conns = slices.DeleteFunc(c.bus.conns, func(other *Conn) bool { return other == c })
	return nil
}

func (e *endpoint) Close() error {
	c := e.conn
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	if e.closed = true; e.role == publishing {
		c.sayGoodbye()
	}
	c.bus.rematch(e.name)
	c.endpoints = slices.DeleteFunc(c.endpoints, func(other *endpoint) bool { return other == e })
	return nil
}

func (e *endpoint) Publish(data []byte) error {
	b := e.conn.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	if e.closed || e.conn.dead {
		return errClosed
	}
	sample := ros.Sample{Data: data, Stamp: b.stamp(), Publisher: e.id}
	if e.qos.Latched {
		e.stored = append(e.stored[max(0, len(e.stored)+1-max(e.qos.Depth, 1)):], sample)
	}
	for _, peer := range e.peers {
		if peer.role == subscribing {
			b.deliver(e, peer, sample)
		}
	}
	return nil
}

func (e *endpoint) Subscribers() int {
	e.conn.bus.mu.Lock()
	defer e.conn.bus.mu.Unlock()
	count := 0
	for _, peer := range e.peers {
		if peer.role == subscribing {
			count++
		}
	}
	return count
}

func (e *endpoint) Call(request []byte, reply func(ros.Sample)) (func(), error) {
	return e.request(request, false, reply)
}

func (e *endpoint) Probe(request []byte, alive func()) (func(), error) {
	return e.request(request, true, func(ros.Sample) { alive() })
}

// request goes to every matched server, and the first answer counts.
func (e *endpoint) request(request []byte, acknowledge bool, reply func(ros.Sample)) (forget func(), err error) {
	b := e.conn.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	if e.closed || e.conn.dead {
		return nil, errClosed
	}
	var done atomic.Bool
	for _, server := range e.peers {
		answer := func(response []byte) {
			b.mu.Lock()
			defer b.mu.Unlock()
			if !server.conn.dead && slices.Contains(server.peers, e) {
				stamp := b.stamp()
				b.send(server, e, response, func() {
					if !done.Swap(true) {
						reply(ros.Sample{Data: slices.Clone(response), Stamp: stamp})
					}
				})
			}
		}
		b.send(e, server, request, func() {
			if acknowledge {
				answer(nil)
			}
			server.handle(slices.Clone(request), answer)
		})
	}
	return func() { done.Store(true) }, nil
}
