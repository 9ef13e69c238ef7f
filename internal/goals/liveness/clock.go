package liveness

import "time"

// hang is a stall long enough for a guardian to have taken us for dead.
const hang = time.Second

// Clock is the time as its owner was last told it, and the earliest deadline that has been asked about.
// It notices when this process has stalled, so that a stall of our own is never blamed on a server.
type Clock struct {
	Now    time.Time
	HungAt time.Time // when we last came out of a long stall

	next, promised, resumedAt time.Time
}

// Advance sets the time, and reports whether we have stalled: what is heard next may then be old.
func (c *Clock) Advance(now time.Time) (stalled bool) {
	c.Now = now
	if c.promised.IsZero() || now.Sub(c.promised) < probeGap {
		return false
	}
	if now.Sub(c.promised) >= hang {
		c.HungAt = now
	}
	c.promised, c.resumedAt = time.Time{}, now
	return true
}

// Round runs work, and returns the earliest time that it found not yet Due, or zero. The next round is expected by then.
func (c *Clock) Round(work func()) time.Time {
	c.next = time.Time{}
	work()
	c.promised = c.next
	return c.next
}

// Due reports whether a time has come.
func (c *Clock) Due(at time.Time) bool {
	if !at.After(c.Now) {
		return true
	}
	if c.next.IsZero() || at.Before(c.next) {
		c.next = at
	}
	return false
}

// Expired is Due for a deadline that a server has to meet: after a stall it first gets time to be heard.
func (c *Clock) Expired(at time.Time) bool { return c.Due(Latest(at, c.resumedAt.Add(probeGap))) }

// Latest is the later of two times.
func Latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
