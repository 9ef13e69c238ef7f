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

// judgeBy gives the condition its criteria. With the first, it takes over.
func (c *condition) judgeBy(criteria criteria) {
	h, first, other := c.cohort, c.peers == nil, criteria.subject != c.criteria.subject
	if c.criteria = criteria; other {
		h.file(c)
	}
	if first {
		c.takeOver()
		h.unready--
		h.letGo()
	}
	h.changed(c)
}

// terms are what two conditions with one subject may differ in.
type terms struct {
	on, off float64
	detail  string
	hold    time.Duration
}

func (c *condition) terms() terms {
	return terms{c.criteria.on, c.criteria.off, c.criteria.detail, c.hold}
}

// choice is the peers that are worth taking over from, worked out once for all who ask.
type choice struct {
	byTerms map[terms]*condition // the first that holds, or else the first
	holding []*condition
	clear   *condition // the first that does not hold
}

// offer returns the peer that suits c best, or nil.
func (p *peers) offer(c *condition) *condition {
	if p.choice == nil {
		p.choice = &choice{byTerms: map[terms]*condition{}}
		for old := range p.Every() {
			p.choice.add(old)
		}
	}
	if same := p.choice.byTerms[c.terms()]; same != nil {
		return same
	}
	if i := slices.IndexFunc(p.choice.holding, c.wouldHoldLike); i >= 0 {
		return p.choice.holding[i]
	}
	return p.choice.clear
}

func (ch *choice) add(old *condition) {
	if first := ch.byTerms[old.terms()]; first == nil || old.holds && !first.holds {
		ch.byTerms[old.terms()] = old
	}
	if old.holds {
		ch.holding = append(ch.holding, old)
	} else if ch.clear == nil {
		ch.clear = old
	}
}

// takeOver continues one of the earlier conditions: the one with the same criteria, or else one that holds as this would, or else one that does not hold.
func (c *condition) takeOver() {
	var best *condition
	rank := func(old *condition) (rank int) {
		if old.terms() == c.terms() {
			rank += 2
		}
		if old.holds {
			rank++
		}
		return rank
	}
	for _, earlier := range c.cohort.earlier {
		if p := earlier.bySubject[c.criteria.subject]; p != nil {
			if old := p.offer(c); old != nil && (best == nil || rank(old) > rank(best)) {
				best = old
			}
		}
	}
	if best == nil {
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
