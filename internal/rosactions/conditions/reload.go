package conditions

import (
	"math"
	"slices"
	"time"
)

// This file carries verdicts over to a new tree: a reloaded one, or an order's. Names and places play no part. A verdict follows
// from the messages and the criteria, so a condition takes one over only if its own criteria would have led to it.

// criteria are what a sensor judges by.
type criteria struct {
	// subject is comparable, and is the same for two sensors that make the same value of a message.
	subject any
	// A value under on makes the condition true, and one under off keeps it so.
	on, off float64
	// detail tells apart two that judge alike but remember differently.
	detail string
}

// limitless returns the criteria of a sensor that has no limits.
func limitless(subject any) criteria {
	return criteria{subject: subject, on: math.Inf(1), off: math.Inf(1)}
}

// stateful is a sensor that remembers earlier messages. old has the same subject.
type stateful interface{ inherit(old sensor) }

// follow notes an earlier condition or, if that has yet to take over itself, those that it follows.
func (c *condition) follow(old *condition) {
	for _, older := range old.earlier {
		c.follow(older)
	}
	if old.earlier == nil && !slices.Contains(c.earlier, old) {
		c.earlier = append(c.earlier, old)
	}
}

// takeOver continues one of the earlier conditions: the one with the same criteria, or else one that holds as this would, or else one that does not hold.
func (c *condition) takeOver() {
	var best *condition
	rank := func(old *condition) (rank int) {
		if old.criteria == c.criteria && old.hold == c.hold {
			rank += 2
		}
		if old.holds {
			rank++
		}
		return rank
	}
	for _, old := range c.earlier {
		if old.criteria.subject == c.criteria.subject && (!old.holds || c.wouldHoldLike(old)) && (best == nil || rank(old) > rank(best)) {
			best = old
		}
	}
	if c.earlier = nil; best == nil {
		return
	}
	if c.streak = best.streak; c.criteria.on < best.criteria.on {
		c.trueSince, c.longest = time.Time{}, 0 // they were measured against a laxer limit
	}
	if s, ok := c.sensor.(stateful); ok {
		s.inherit(best.sensor)
	}
}

// wouldHoldLike reports whether the values of another's streak would have made this condition true, and kept it so.
func (c *condition) wouldHoldLike(old *condition) bool {
	on, off := c.criteria.on, c.criteria.off
	began := old.most < on || old.least < on && c.hold == 0 || old.criteria.on <= on && max(old.hold, old.longest) >= c.hold
	return began && (old.most < off || old.criteria.off <= off)
}
