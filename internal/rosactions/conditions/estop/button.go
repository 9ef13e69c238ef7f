package estop

import (
	"time"

	"bt_executor/internal/ros"
)

const (
	// discoveryTime is how long a publisher that is there may go unlisted.
	discoveryTime = 3 * time.Second
	// skew is how far messages, announcements and discovery may lag behind one another.
	skew = 500 * time.Millisecond
	// shortestLease and longestLease bound how long after its death DDS still lists a publisher.
	shortestLease = 2 * time.Second
	longestLease  = 25 * time.Second
)

// button is one publisher.
type button struct {
	id      ros.GID
	latched bool
	cameAt  time.Time // zero if an earlier process knew it

	heardAt              time.Time
	stamp                int64 // of its last message
	pressed, everPressed bool
	// A driver may repeat only one of the two values.
	whilePressed, whileClear rhythm

	expectedBy time.Time // zero once it has been listed
	unlistedAt time.Time
	goodbyeAt  time.Time
	lost       bool // as an earlier process found it

	retired bool
	claimed State
}

func (b *button) rhythm() *rhythm {
	if b.pressed {
		return &b.whilePressed
	}
	return &b.whileClear
}

func (b *button) heard() bool  { return !b.heardAt.IsZero() }
func (b *button) listed() bool { return b.expectedBy.IsZero() && b.unlistedAt.IsZero() }

// departure is how a publisher has gone, and the span of time in which it did.
type departure struct {
	gone, orderly    bool
	earliest, latest time.Time
}

// departure also returns when to look again.
func (b *button) departure(now time.Time) (d departure, due time.Time) {
	passed := func(at time.Time) bool {
		if now.Before(at) && (due.IsZero() || at.Before(due)) {
			due = at
		}
		return !now.Before(at)
	}
	switch repeats := b.rhythm().period > 0; {
	case b.lost, repeats && passed(b.heardAt.Add(b.rhythm().patience())):
		return departure{true, false, b.heardAt, b.heardAt}, due
	case !b.goodbyeAt.IsZero():
		at := latest(b.heardAt, b.goodbyeAt.Add(-skew))
		return departure{true, true, at, at}, due
	case !b.expectedBy.IsZero() && passed(b.expectedBy),
		!b.unlistedAt.IsZero() && b.unlistedAt.Sub(latest(b.heardAt, b.cameAt)) < shortestLease:
		return departure{true, true, b.heardAt, b.heardAt}, due
	case !b.unlistedAt.IsZero() && passed(b.unlistedAt.Add(skew)):
		return departure{true, false, latest(b.heardAt, b.unlistedAt.Add(-longestLease)), b.unlistedAt}, due
	}
	return d, due
}

func (b *button) claim(d departure) State {
	switch {
	case b.pressed && d.gone:
		return Abandoned
	case b.pressed:
		return Pressed
	case d.gone && !d.orderly && !b.retired:
		return Lost
	}
	return Clear
}

// succeeds reports whether b came after old had gone, and so speaks in its place. When old was killed, that
// moment is known only roughly. One that came about then gets the benefit of the doubt, unless that would release a press.
func (b *button) succeeds(old *button, d departure) bool {
	switch {
	case b == old || b.cameAt.IsZero() || !b.heard() && (old.heard() || old.cameAt.IsZero()):
		return false
	case old.pressed && !b.everPressed:
		return b.cameAt.After(d.latest)
	}
	return b.cameAt.After(d.earliest)
}

// retire ends the claim of a publisher that has been succeeded. Should it speak again, it is heard afresh.
func (b *button) retire() { b.pressed, b.lost, b.whileClear, b.retired = false, false, rhythm{}, true }

// rhythm finds out whether a publisher repeats itself. A burst does not count, and nor does a person at a keyboard.
type rhythm struct {
	period time.Duration // 0 until it has

	first, span time.Duration // of the present run of steady gaps
	gaps        int
}

func (r *rhythm) beat(gap time.Duration) {
	const (
		jitter      = 50 * time.Millisecond
		longestGap  = 15 * time.Second
		shortestRun = time.Second
		fewestGaps  = 3
	)
	if r.gaps == 0 || (gap-r.first).Abs() > r.first/4+jitter {
		r.first, r.span, r.gaps = gap, 0, 0
	}
	if r.span, r.gaps = r.span+gap, r.gaps+1; r.gaps >= fewestGaps && r.span >= shortestRun && r.first <= longestGap {
		r.period, r.gaps = r.span/time.Duration(r.gaps), 0
	}
}

// patience lets two messages in a row be lost, and a busy machine be late.
func (r *rhythm) patience() time.Duration { return max(r.period*7/2, time.Second) }
