package loop

import "time"

// crossing is how long a callback takes over a Bridge on virtual time. It makes time pass in a loop of instant work.
const crossing = time.Millisecond

// IsVirtual reports whether a loop's time is.
func IsVirtual(l Loop) bool {
	switch l := l.(type) {
	case *Virtual:
		return true
	case *Process:
		return IsVirtual(l.parent)
	}
	return false
}

// Bridge brings callbacks to a loop from work that goes on for a while on another goroutine.
// Virtual time stands still until that work rests, so that a run repeats exactly.
type Bridge struct {
	loop    Loop
	waiting chan func() // nil on real time. A nil callback is a rest
	closed  <-chan struct{}
}

// NewBridge takes a channel that is closed when the loop no longer listens.
func NewBridge(l Loop, closed <-chan struct{}) *Bridge {
	b := &Bridge{loop: l, closed: closed}
	if IsVirtual(l) {
		b.waiting = make(chan func(), 64)
	}
	return b
}

// Tell has f run on the loop. It is for the work's side.
func (b *Bridge) Tell(f func()) {
	if b.waiting == nil {
		b.loop.Deliver(f)
		return
	}
	select {
	case b.waiting <- f:
	case <-b.closed:
	}
}

// Rest says that the work has ended, or waits for the loop.
func (b *Bridge) Rest() {
	if b.waiting != nil {
		b.Tell(nil)
	}
}

// Await is for the loop, once it has given the work something to do. On virtual time it waits
// for a Rest, and reports whether that came within a real time. On real time it returns at once.
func (b *Bridge) Await(patience time.Duration) (rests bool) {
	if b.waiting == nil {
		return true
	}
	for limit := time.After(patience); ; {
		select {
		case f := <-b.waiting:
			if f == nil {
				return true
			}
			b.loop.After(crossing, f)
		case <-limit:
			return false
		}
	}
}
