package bt

import "time"

// Clock tells a tree the time. It may stand still or jump back, as a simulator's does.
type Clock interface{ Now() time.Time }

// ClockFunc makes a Clock of a function, such as time.Now.
type ClockFunc func() time.Time

// Now calls f.
func (f ClockFunc) Now() time.Time { return f() }

// Now returns the time on the tree's clock.
func (n *Node) Now() time.Time { return n.tree.clock.Now() }

// TickTime is Now, but the same for all who ask in one tick. Call it from Tick.
func (n *Node) TickTime() time.Time {
	if n.tree.tickTime.IsZero() {
		n.tree.tickTime = n.Now()
	}
	return n.tree.tickTime
}

// WakeAt asks for a tick at that time on the tree's clock. Call it from Tick:
// requests last until the next tick, so a node that still waits then asks again.
func (n *Node) WakeAt(at time.Time) {
	if t := n.tree; !t.wakeAsked || at.Before(t.wakeAt) {
		t.wakeAsked, t.wakeAt = true, at
	}
}

// WakeNow asks for another tick as soon as possible. It may also be called between ticks,
// on the tree's goroutine, when something has happened that the node waits for.
func (n *Node) WakeNow() {
	t := n.tree
	t.wakeNow = true
	if !t.busy && !t.closed && t.onWake != nil {
		t.onWake()
	}
}

// NextWake returns the earliest time, on the tree's clock, at which a node has asked to be ticked.
// Ask after each tick. A time that is not in the future means at once; a tree that loops
// for ever over instant actions says so after every tick, so the owner should set a pace.
func (t *Tree) NextWake() (at time.Time, asked bool) {
	if t.wakeNow {
		return t.clock.Now(), true
	}
	return t.wakeAt, t.wakeAsked
}

// OnWake sets the function that is called when a node calls [Node.WakeNow] between ticks.
func (t *Tree) OnWake(f func()) { t.onWake = f }

// Timer counts down on the tree's clock. It counts only time that moves forward,
// so a jump back neither fires it nor makes it wait for the lost time again.
type Timer struct {
	left    time.Duration
	seen    time.Time
	stopped bool // no time counts until it is next asked
}

// Start sets the timer to expire d from now, and asks for a tick then.
func (t *Timer) Start(n *Node, d time.Duration) {
	*t = Timer{left: d, seen: n.Now()}
	if d > 0 {
		n.WakeAt(t.seen.Add(d))
	}
	if o := n.tree.oracle; o != nil {
		o.Starts(n, d)
	}
}

// Expired reports whether the time is up. If it is not, it asks for a tick when it will be.
func (t *Timer) Expired(n *Node) bool {
	now := n.Now()
	if o := n.tree.oracle; o != nil && t.left > 0 && !t.stopped && !t.seen.Equal(now) && o.Expires(n) {
		t.left = 0
	}
	*t = Timer{left: t.leftAt(now), seen: now}
	if t.left > 0 {
		n.WakeAt(now.Add(t.left))
	}
	return t.left <= 0
}

func (t *Timer) leftAt(now time.Time) time.Duration {
	if t.stopped {
		return t.left
	}
	return t.left - min(max(now.Sub(t.seen), 0), t.left)
}
