//go:build cgo

package fastdds

import (
	"encoding/binary"
	"time"
)

// A chore is work that waits on time. It returns when it next wants to run, or
// zero when it is done. It may be run sooner.
type chore interface {
	run(now time.Time) (next time.Time)
}

// dispatch handles events and chores, and runs the callbacks that they give rise
// to, until the transport is closed. It waits in Go's poller, so the goroutine
// that a callback wakes can take over its thread.
func (t *transport) dispatch() {
	defer t.release()
	var callbacks []func()
	serve := func(uintptr) (closed bool) {
		t.mu.Lock()
		if t.closed {
			t.mu.Unlock()
			return true
		}
		t.queue.drain(t.route)
		_ = t.wake.SetReadDeadline(t.runChores()) // an eventfd supports deadlines
		callbacks, t.callbacks = t.callbacks, callbacks[:0]
		t.mu.Unlock()

		for _, callback := range callbacks {
			callback()
		}
		clear(callbacks)
		return false
	}
	// The poller calls serve again after each write to the eventfd, which therefore need not be read.
	poller, _ := t.wake.SyscallConn() // fails only for a nil file
	for poller.Read(serve) != nil {   // fails only when a chore is due
		_ = t.wake.SetReadDeadline(time.Time{})
	}
}

func (t *transport) route(e event) {
	if w := t.writers[e.local]; w != nil {
		w.handle(e)
	} else if r := t.readers[e.local]; r != nil {
		r.handle(e)
	} else if e.kind == eventHeartbeat {
		// Cyclone greets a new reader by naming only its participant.
		for c := range t.clients {
			if c.replies.topic == t.graph.writers[e.from.guid].name {
				c.handle(e)
			}
		}
	} else {
		t.discover(e)
	}
}

func (t *transport) runChores() (first time.Time) {
	now := time.Now()
	for c := range t.chores {
		if next := c.run(now); next.IsZero() {
			delete(t.chores, c)
		} else {
			first = earlier(first, next)
		}
	}
	return first
}

// earlier picks the sooner of two times, of which zero means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// emit queues a callback. From outside the dispatcher, nudge must follow.
func (t *transport) emit(callback func()) { t.callbacks = append(t.callbacks, callback) }

// nudge wakes the dispatcher.
func (t *transport) nudge() {
	_, _ = t.wake.Write(binary.NativeEndian.AppendUint64(nil, 1)) // fails only if it is awake already
}
