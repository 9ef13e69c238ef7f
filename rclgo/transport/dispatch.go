package transport

import (
	"slices"
	"time"
)

// recheckGraph is how soon after a wait the graph is read unasked: rmw_fastrtps can lose a
// graph event that comes as a wait is ending. A wait that follows a reading needs no limit.
const recheckGraph = 2 * time.Second

// dispatch serves the endpoints and runs their callbacks, until all are closed and freed.
func (t *transport) dispatch() {
	var (
		callbacks []func()
		graphRead time.Time
	)
	t.mu.Lock()
	for {
		now := time.Now()
		graph := t.graphStale || now.Sub(graphRead) >= recheckGraph
		if graph {
			t.graphStale, graphRead = false, now
		}
		var next time.Time
		if !graph {
			next = graphRead.Add(recheckGraph)
		}
		for _, e := range t.endpoints {
			if graph {
				e.state().hashes.refresh()
			}
			next = earlier(next, e.poll(now, graph))
		}

		if len(t.callbacks) > 0 {
			callbacks, t.callbacks, t.delivering = t.callbacks, callbacks[:0], true
			t.mu.Unlock()
			for _, callback := range callbacks {
				callback()
			}
			clear(callbacks)
			t.mu.Lock()
			t.delivering = false
		}

		next = earlier(next, t.freeClosed(now))
		if t.closed && len(t.endpoints) == 0 {
			break
		}
		t.waits.fill(t.endpoints)
		t.mu.Unlock()
		t.waits.wait(next)
		t.mu.Lock()
		t.graphStale = t.waits.serve() || t.graphStale
	}
	t.waits.free()
	t.mu.Unlock()

	process.Lock()
	defer process.Unlock()
	t.release(t.node)
	t.release(t.context)
	close(t.done)
}

// freeClosed frees the closed endpoints that have settled or had their time.
// It returns when to look at the rest again.
func (t *transport) freeClosed(now time.Time) (next time.Time) {
	t.endpoints = slices.DeleteFunc(t.endpoints, func(e endpoint) bool {
		if e.state().open() {
			return false
		}
		if now.Sub(e.state().closed) < linger && !e.settled(now) {
			next = now.Add(2 * time.Millisecond)
			return false
		}
		e.free()
		return true
	})
	return next
}

// earlier picks the sooner of two times, of which zero means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// backoff is when to look again at something that has been awaited since a time.
func backoff(now, since time.Time, longest time.Duration) time.Time {
	return now.Add(min(max(now.Sub(since), 2*time.Millisecond), longest))
}
