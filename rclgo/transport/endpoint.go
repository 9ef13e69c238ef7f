package transport

import (
	"fmt"
	"time"

	"bt_executor/internal/ros"
)

// An endpoint is what the dispatcher serves. Its methods are called with the transport's lock.
type endpoint interface {
	// join adds it to the wait set, if it receives anything.
	join(*waitSet)
	// poll does what is due; graph says that the ROS graph may have changed.
	// It returns when it next wants to be polled, or zero.
	poll(now time.Time, graph bool) time.Time
	// settled reports whether it could go without harm to what it has sent.
	settled(now time.Time) bool
	// free destroys it. It is in no wait set by then.
	free()
	state() *base
}

// base is in every endpoint. It implements ros.Endpoint, and does nothing for the rest.
type base struct {
	t      *transport
	closed time.Time // zero while open
	hashes *hashWatch
}

func (c *base) state() *base                 { return c }
func (c *base) open() bool                   { return c.closed.IsZero() }
func (*base) join(*waitSet)                  {}
func (*base) poll(time.Time, bool) time.Time { return time.Time{} }
func (*base) settled(time.Time) bool         { return true }
func (*base) free()                          {}

// Close only marks the endpoint. The dispatcher frees it, once it has settled.
func (c *base) Close() error {
	c.t.mu.Lock()
	defer c.t.mu.Unlock()
	if c.open() {
		c.closed = time.Now()
		c.t.waits.interrupt()
	}
	return nil
}

// add creates an endpoint under the lock, and hands it to the dispatcher.
func add[E endpoint](t *transport, name string, create func(base) (E, error)) (e E, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return e, errClosed
	}
	if e, err = create(base{t: t}); err != nil {
		return e, fmt.Errorf("%s: %w", name, err)
	}
	t.endpoints = append(t.endpoints, e)
	t.graphStale = true
	t.waits.interrupt()
	return e, nil
}

// emit queues a callback of an endpoint, from the dispatcher.
func (c *base) emit(callback func()) {
	if c.open() {
		c.t.callbacks = append(c.t.callbacks, callback)
	}
}

// asEndpoint keeps a nil pointer from becoming an interface that is not nil.
func asEndpoint[E ros.Endpoint](e E, err error) (ros.Endpoint, error) {
	if err != nil {
		return nil, err
	}
	return e, nil
}
