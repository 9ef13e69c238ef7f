// Package loop runs callbacks one at a time, on real or on virtual time.
//
// A process has one loop. The tree, the goal ledger and every ROS callback run
// on it, so none of them takes a lock, and the same code runs unchanged in a
// deterministic simulation. It imports nothing of this project.
package loop

import (
	"container/heap"
	"time"
)

// Loop runs callbacks in order, never two at once. A callback must not block.
type Loop interface {
	// Now is the loop's own time. It never follows /clock.
	Now() time.Time
	// Post runs f soon, after everything posted before it.
	// It never blocks and may be called from any goroutine.
	Post(f func())
	// Deliver is Post, except that an idle loop may run f at once, on the caller's goroutine,
	// which saves waking a thread. The caller must hold no lock that a callback could want.
	Deliver(f func())
	// After runs f once, d from now. Call it on the loop.
	After(d time.Duration, f func()) *Timer
	// Aside runs work away from the loop, and then done on it. On virtual time work runs in line.
	Aside(work, done func())
}

// Timer is a callback that is waiting for its time.
type Timer struct {
	// Slack is how much earlier it may run, on real time, when another timer has woken the process anyway.
	// It must be less than the time for which the timer is set.
	Slack time.Duration

	due     time.Time
	order   uint64 // breaks ties, first come first served
	run     func()
	queue   *timerQueue
	index   int // in the queue; -1 once it has fired or been stopped
	stopped bool
}

// Stop keeps the callback from running. Call it on the loop.
// A nil, fired or stopped timer is left alone.
func (t *Timer) Stop() {
	if t == nil {
		return
	}
	t.stopped = true
	if t.waiting() {
		heap.Remove(t.queue, t.index)
	}
}

// Reset has the callback run once at due, a time on the loop's clock, whether or not the timer
// has fired or been stopped. Unlike a new timer, it allocates nothing. Call it on the loop.
func (t *Timer) Reset(due time.Time) {
	t.Stop()
	t.queue.added++
	t.due, t.order, t.stopped = due, t.queue.added, false
	heap.Push(t.queue, t)
}

func (t *Timer) waiting() bool { return t.index >= 0 }

// NewTimer returns a timer for f that waits for a Reset. Call it on the loop.
func NewTimer(l Loop, f func()) *Timer {
	t := l.After(time.Hour, f)
	t.Stop()
	return t
}

// Every runs f each period until stop is called. Call both on the loop.
// Periods that a stalled loop missed are not made up.
func Every(l Loop, period time.Duration, f func()) (stop func()) {
	var timer *Timer
	timer = l.After(period, func() {
		timer.Reset(l.Now().Add(period))
		f()
	})
	return timer.Stop
}

// Roughly runs f once for each period, but up to half a second early, so as to share a waking
// of the process with another timer. That costs more than most chores do. Call it on the loop.
func Roughly(l Loop, period time.Duration, f func()) *Timer {
	var timer *Timer
	timer = l.After(period, func() {
		from := l.Now()
		if timer.due.After(from) {
			from = timer.due
		}
		timer.Reset(from.Add(period))
		f()
	})
	timer.Slack = min(period*9/10, time.Second/2)
	return timer
}

// timerQueue is a heap of timers, the earliest first.
type timerQueue struct {
	timers []*Timer
	added  uint64
}

func (q *timerQueue) add(due time.Time, f func()) *Timer {
	t := &Timer{run: f, queue: q, index: -1}
	t.Reset(due)
	return t
}

// takeDue removes and returns the earliest timer if it is due by now.
func (q *timerQueue) takeDue(now time.Time) *Timer {
	if len(q.timers) == 0 || q.timers[0].due.After(now) {
		return nil
	}
	return heap.Pop(q).(*Timer)
}

// takeEarly removes and returns a timer whose Slack lets it run now.
func (q *timerQueue) takeEarly(now time.Time) *Timer {
	for i, t := range q.timers {
		if t.Slack > 0 && t.due.Sub(now) <= t.Slack {
			return heap.Remove(q, i).(*Timer)
		}
	}
	return nil
}

func (q *timerQueue) Len() int { return len(q.timers) }

func (q *timerQueue) Less(i, j int) bool {
	a, b := q.timers[i], q.timers[j]
	if c := a.due.Compare(b.due); c != 0 {
		return c < 0
	}
	return a.order < b.order
}

func (q *timerQueue) Swap(i, j int) {
	q.timers[i], q.timers[j] = q.timers[j], q.timers[i]
	q.timers[i].index, q.timers[j].index = i, j
}

func (q *timerQueue) Push(x any) {
	t := x.(*Timer)
	t.index = len(q.timers)
	q.timers = append(q.timers, t)
}

func (q *timerQueue) Pop() any {
	last := len(q.timers) - 1
	t := q.timers[last]
	q.timers[last], q.timers = nil, q.timers[:last]
	t.index = -1
	return t
}
