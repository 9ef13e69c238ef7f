package ros

import (
	"sync"
	"time"

	"bt_executor/internal/loop"
)

const (
	// inboxBytes bounds what waits in one inbox, apart from its newest value.
	inboxBytes = 8 << 20
	// inboxTurn is how long an inbox may keep the loop before everything else that waits has a turn.
	inboxTurn = 100 * time.Microsecond
)

// inbox carries values from a transport's goroutines to the loop. It is bounded:
// when the loop falls behind, the oldest values go, as under DDS's keep-last.
type inbox[T any] struct {
	loop    loop.Loop
	limit   int
	deliver func(T)
	turn    func() // made once, so that a message costs no closure

	mu      sync.Mutex
	waiting []parcel[T] // from first on
	first   int
	bytes   int
	dropped uint64
	due     bool // a turn is posted, or will be when the pause ends

	paused, closed bool // on the loop
}

type parcel[T any] struct {
	value T
	bytes int
}

func newInbox[T any](l loop.Loop, limit int, deliver func(T)) *inbox[T] {
	in := &inbox[T]{loop: l, limit: max(limit, 1), deliver: deliver}
	in.turn = in.takeTurn
	return in
}

// put may be called from any goroutine that holds no lock.
func (in *inbox[T]) put(v T, bytes int) {
	in.mu.Lock()
	for n := len(in.waiting) - in.first; n > 0 && (n >= in.limit || in.bytes+bytes > inboxBytes); n-- {
		in.pop()
		in.dropped++
	}
	if in.first > len(in.waiting)/2 {
		kept := copy(in.waiting, in.waiting[in.first:])
		clear(in.waiting[kept:])
		in.waiting, in.first = in.waiting[:kept], 0
	}
	in.waiting, in.bytes = append(in.waiting, parcel[T]{v, bytes}), in.bytes+bytes
	due := in.due
	in.due = true
	in.mu.Unlock()
	if !due {
		in.loop.Deliver(in.turn)
	}
}

// pop takes the oldest value, under the lock.
func (in *inbox[T]) pop() T {
	p := in.waiting[in.first]
	in.waiting[in.first] = parcel[T]{}
	in.first, in.bytes = in.first+1, in.bytes-p.bytes
	return p.value
}

// next hands the oldest value on, and reports whether there was one.
func (in *inbox[T]) next() bool {
	in.mu.Lock()
	if in.first == len(in.waiting) {
		in.mu.Unlock()
		return false
	}
	v := in.pop()
	in.mu.Unlock()
	if !in.closed {
		in.deliver(v)
	}
	return true
}

func (in *inbox[T]) takeTurn() {
	for began := in.loop.Now(); ; {
		if in.next(); in.paused {
			return
		}
		in.mu.Lock()
		more := in.first < len(in.waiting)
		in.due = more
		in.mu.Unlock()
		if !more {
			return
		}
		if in.loop.Now().Sub(began) >= inboxTurn {
			in.loop.Post(in.turn)
			return
		}
	}
}

// drain delivers at once what fill puts in, and so saves the loop a turn. Call it on the loop.
func (in *inbox[T]) drain(fill func()) {
	in.mu.Lock()
	due := in.due
	in.due = true
	in.mu.Unlock()
	for fill(); in.next(); {
	}
	if !due {
		in.takeTurn()
	}
}

// aside is Loop.Aside for the value that is being delivered: the later ones wait until done has run.
func (in *inbox[T]) aside(work, done func()) {
	in.paused = true
	in.loop.Aside(work, func() {
		if in.paused = false; !in.closed {
			done()
		}
		in.takeTurn()
	})
}

// lost counts the values that were dropped.
func (in *inbox[T]) lost() uint64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.dropped
}

// feeding returns an Endpoint that closes both source and the inbox.
func (in *inbox[T]) feeding(source Endpoint) Endpoint {
	return closeFunc(func() error {
		in.closed = true
		return source.Close()
	})
}

type closeFunc func() error

func (f closeFunc) Close() error { return f() }
