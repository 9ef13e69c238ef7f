package loop

import (
	"sync"
	"time"
)

// Real is a Loop on the machine's clock. The goroutine that calls Run owns it, and lends it out while it is idle;
// before Run, the goroutine that made it counts as being on the loop.
type Real struct {
	mu     sync.Mutex
	posted []func()
	idle   bool          // whoever clears it has the loop, and passes it on through rest or wake
	wake   chan struct{} // gives the loop to Run

	timers   timerQueue
	alarm    *alarm
	alarmDue time.Time
	stopped  bool

	lentSince, returnedAt time.Time // of the latest loans that came with no gap between them
}

// NewReal returns a loop that does nothing until Run is called.
func NewReal() *Real { return &Real{wake: make(chan struct{}, 1)} }

// Now implements Loop.
func (r *Real) Now() time.Time { return time.Now() }

// Post implements Loop.
func (r *Real) Post(f func()) {
	r.mu.Lock()
	idle := r.idle
	r.posted, r.idle = append(r.posted, f), false
	r.mu.Unlock()
	if idle {
		r.wake <- struct{}{}
	}
}

// Deliver implements Loop. What f posts is left to Run, so the caller is kept for no longer than f takes.
func (r *Real) Deliver(f func()) {
	if !r.borrow() {
		r.Post(f)
		return
	}
	f()
	if r.returnedAt = time.Now(); !r.rest() {
		r.wake <- struct{}{}
	}
}

// borrow takes the loop if it is idle, unless it has been lent over and over for a slice. Such a caller has
// a backlog, and what is urgent may be at the end of it: only what has been posted can take turns.
func (r *Real) borrow() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.idle {
		return false
	}
	if now := time.Now(); now.Sub(r.returnedAt) > sliceGap {
		r.lentSince = now
	} else if now.Sub(r.lentSince) > slice {
		return false
	}
	r.idle = false
	return true
}

// After implements Loop.
func (r *Real) After(d time.Duration, f func()) *Timer {
	return r.timers.add(time.Now().Add(d), f)
}

// Aside implements Loop.
func (r *Real) Aside(work, done func()) {
	go func() {
		work()
		r.Deliver(done)
	}()
}

// Stop makes Run return once what was posted before has run. Any goroutine may call it.
func (r *Real) Stop() { r.Post(func() { r.stopped = true }) }

// Do runs f on the running loop and waits for it. Call it from another goroutine.
func (r *Real) Do(f func()) {
	done := make(chan struct{})
	r.Post(func() {
		defer close(done)
		f()
	})
	<-done
}

// Run runs callbacks until Stop.
func (r *Real) Run() {
	ring := func() {
		if !r.stopped {
			r.runTimers()
		}
	}
	r.alarm, r.alarmDue = newAlarm(func() { r.Deliver(ring) }), time.Time{}
	defer r.alarm.close()
	var batch []func()
	for r.stopped = false; ; {
		r.mu.Lock()
		batch, r.posted = r.posted, batch[:0]
		r.mu.Unlock()
		for i, f := range batch {
			batch[i] = nil
			f()
		}
		if r.stopped {
			return
		}
		if r.runTimers(); r.rest() {
			<-r.wake
		}
	}
}

// runTimers runs those that are due and then, unless there is other work, those that may as well run now.
func (r *Real) runTimers() {
	now, woken := time.Now(), false
	for t := r.timers.takeDue(now); t != nil; t = r.timers.takeDue(now) {
		woken = true
		t.run()
	}
	for woken && !r.busy() {
		t := r.timers.takeEarly(now)
		if woken = t != nil; woken {
			t.run()
		}
	}
}

func (r *Real) busy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.posted) > 0
}

// rest leaves the loop idle, unless something has been posted.
func (r *Real) rest() (idle bool) {
	if r.busy() {
		return false
	}
	if r.timers.Len() > 0 && !r.timers.timers[0].due.Equal(r.alarmDue) {
		r.alarmDue = r.timers.timers[0].due
		r.alarm.set(time.Until(r.alarmDue))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = len(r.posted) == 0
	return r.idle
}
