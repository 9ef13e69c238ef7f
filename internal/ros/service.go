package ros

import (
	"cmp"
	"errors"
	"fmt"

	"bt_executor/internal/ros/rosmsg"
)

// requestBacklog is how many requests to one service may wait for the loop.
const requestBacklog = 64

// ServiceClient calls one service.
type ServiceClient struct {
	Name string // resolved
	Type *rosmsg.Service

	node   *Node
	client *fitting[Client]
	owned  endpoints
	served string       // a server's type, if it is not ours
	found  *fit[Client] // the client that a server has matched, if one has
	ready  bool
	closed bool
}

// Connect creates a service client. If readiness is not nil it hears each time a
// server is found (true) and when the last is lost (false).
func (n *Node) Connect(name, typeName string, readiness func(ready bool)) (*ServiceClient, error) {
	full, typ, err := n.service(name, typeName)
	if err != nil {
		return nil, err
	}
	c, err := n.connect(full, typ, readiness)
	if err != nil {
		return nil, err
	}
	watch, err := n.Watch(Servers, full, func(servers []Peer) { c.served = otherType(servers, typ.Name) })
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.owned = append(c.owned, watch)
	return c, nil
}

// Mismatch names the type of a server that has the service's name but cannot be called, or is nil.
func (c *ServiceClient) Mismatch() error {
	return cmp.Or(mismatch(c.Name, c.served, c.Type.Name), c.node.conflictOn(c.Name))
}

func (n *Node) connect(name string, typ *rosmsg.Service, readiness func(bool)) (*ServiceClient, error) {
	c := &ServiceClient{Name: name, Type: typ, node: n}
	// report tells of a change, and of every server that is found.
	report := func(found bool) {
		was := c.ready
		c.ready = c.found == c.client.current.Load() && c.found.clear()
		if readiness != nil && (c.ready != was || c.ready && found) {
			readiness(c.ready)
		}
	}
	c.client = &fitting[Client]{node: n, name: name, typ: typ.Name, parts: []*rosmsg.Type{typ.Request, typ.Response}, changed: func() { report(false) }}
	c.client.open = func(f *fit[Client]) (Client, error) {
		return n.transport.Connect(Service{Name: name, Type: typ.Name, Hashes: &f.hashes}, func(ready bool) {
			n.Loop.Post(func() {
				if c.closed || f != c.client.current.Load() {
					return
				}
				if c.found = nil; ready {
					c.found = f
				}
				report(ready)
			})
		})
	}
	if err := c.client.start(); err != nil {
		return nil, fmt.Errorf("connect to %s: %w", name, err)
	}
	c.owned = endpoints{c.client}
	return c, nil
}

// send calls the service with an encoded request.
func (c *ServiceClient) send(request []byte, answer func(Sample)) (forget func(), err error) {
	f := c.client.current.Load()
	if !f.clear() {
		return nil, fmt.Errorf("%w: its server's %s has other fields than ours", errRefused, c.Type.Name)
	}
	if request, err = f.outgoing(c.Type.Request, request); err != nil {
		return nil, err
	}
	return f.endpoint.Call(request, func(response Sample) {
		response.Data = f.received(c.Type.Response, response.Data)
		answer(response)
	})
}

// Ready reports whether a request would reach a server.
func (c *ServiceClient) Ready() bool { return c.ready }

// Call sends a request once and calls reply at most once: with the response, or with
// why it could not be sent or read. A request or its reply can be lost without
// notice, so the caller keeps the time, and calls forget when it stops waiting.
func (c *ServiceClient) Call(request rosmsg.Message, reply func(rosmsg.Message, error)) (forget func()) {
	data, err := c.Type.Request.Encode(request)
	send := func(answer func(Sample)) (func(), error) {
		if err != nil {
			return nil, err
		}
		return c.send(data, answer)
	}
	return c.ask(send, func(response rosmsg.Message, err error) {
		if err != nil {
			err = fmt.Errorf("call %s: %w", c.Name, err)
		}
		reply(response, err)
	})
}

// unreadableError marks a response that came, but does not fit its definition.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// ask is await for a response that is to be decoded. A big one is, away from the loop.
func (c *ServiceClient) ask(send func(answer func(Sample)) (func(), error), reply func(rosmsg.Message, error)) (forget func()) {
	forgotten := false
	release := c.await(send, func(response Sample, err error) {
		if err != nil {
			reply(nil, err)
			return
		}
		var message rosmsg.Message
		decode := func() {
			if message, err = c.Type.Response.Decode(response.Data); err != nil {
				err = unreadableError{err}
			}
		}
		answer := func() {
			if !forgotten && !c.closed {
				reply(message, err)
			}
		}
		if response.Big() {
			c.node.Loop.Aside(decode, answer)
			return
		}
		decode()
		answer()
	})
	return func() {
		forgotten = true
		release()
	}
}

// await brings the outcome of send to the loop, unless it is forgotten first.
func (c *ServiceClient) await(send func(answer func(Sample)) (func(), error), reply func(Sample, error)) (forget func()) {
	forgotten := false
	outcome := func(response Sample, err error) func() {
		return func() {
			if !forgotten && !c.closed {
				reply(response, err)
			}
		}
	}
	release, err := send(func(response Sample) { c.node.Loop.Deliver(outcome(response, nil)) })
	if err != nil {
		c.node.Loop.Post(outcome(Sample{}, err))
	}
	return func() {
		if !forgotten && release != nil {
			release()
		}
		forgotten = true
	}
}

// Close forgets every call.
func (c *ServiceClient) Close() error {
	c.closed = true
	return c.owned.Close()
}

// ServiceHandler answers a request by calling reply, at once or later.
type ServiceHandler func(request rosmsg.Message, reply func(response rosmsg.Message))

// Serve offers a service. A request that cannot be decoded is logged and gets no reply.
func (n *Node) Serve(name, typeName string, handle ServiceHandler) (Endpoint, error) {
	full, typ, err := n.service(name, typeName)
	if err != nil {
		return nil, err
	}
	return n.serve(full, typ, handle)
}

func (n *Node) serve(name string, typ *rosmsg.Service, handle ServiceHandler) (Endpoint, error) {
	type call struct {
		request []byte
		reply   func([]byte)
	}
	in := newInbox(n.Loop, requestBacklog, func(c call) {
		request, err := typ.Request.Decode(c.request)
		if err != nil {
			n.dropped("request", name, err)
			return
		}
		handle(request, func(response rosmsg.Message) {
			data, err := typ.Response.Encode(response)
			if err != nil {
				n.dropped("response", name, err)
				return
			}
			c.reply(data)
		})
	})
	source := &fitting[Endpoint]{node: n, name: name, typ: typ.Name, parts: []*rosmsg.Type{typ.Request, typ.Response}}
	source.open = func(f *fit[Endpoint]) (Endpoint, error) {
		return n.transport.Serve(Service{Name: name, Type: typ.Name, Hashes: &f.hashes}, func(request []byte, reply func([]byte)) {
			if !f.clear() { // not every RMW says whose request it is
				return
			}
			in.put(call{f.received(typ.Request, request), func(response []byte) {
				response, err := f.outgoing(typ.Response, response)
				if err != nil {
					n.dropped("response", name, err)
					return
				}
				reply(response)
			}}, len(request))
		})
	}
	if err := source.start(); err != nil {
		return nil, fmt.Errorf("serve %s: %w", name, err)
	}
	return in.feeding(source), nil
}

func (n *Node) service(name, typeName string) (string, *rosmsg.Service, error) {
	full, err := n.Resolve(name)
	if err != nil {
		return "", nil, err
	}
	typ, err := n.Types.Service(typeName)
	return full, typ, err
}
