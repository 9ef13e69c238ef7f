package soak

import (
	"slices"
	"time"
)

// This file says where the invariants end. Each limit is a fact about the network or the
// servers, never about the ledger's state, and each time that it is invoked is counted.

const (
	// absence is how long a server must have been unmatched for its goal to hold up no other server's.
	absence = 4 * time.Second
	// innerLag is how late an inner server's list may be, and still hold back another server's goal.
	innerLag = 100 * ms
	// outerLag is how late a navigator's list may be, and still save someone else's inner goal.
	outerLag = 100 * ms
	// storedFor is how late an inner server's list may be, and its leak still be ended after our own death.
	storedFor = 500 * ms
	// lateInner is how long after our navigation a goal on one of its inner actions still counts as begun during it.
	lateInner = 100 * ms
)

func (w *world) excused(limit counter) bool {
	if limit != none {
		w.say("beyond a limit: %s", counterNames[limit])
		w.tally[limit]++
	}
	return limit != none
}

// noteWhatIsKnown keeps, for a goal that is being sent, what its sender cannot know.
func (w *world) noteWhatIsKnown(g *goal) {
	for _, c := range g.sentBy.callers {
		if c.name == c.server.cancel.Name && !c.matched && w.since(c.lostAt) >= absence {
			g.unmatched = append(g.unmatched, c.server)
		}
	}
	if w.nav2 != nil {
		g.listed = slices.Clone(g.sentBy.listed)
	}
}

func (w *world) overlapLimit(a, b *goal) counter {
	earlier, later := a, b
	if b.navigation().sentAt.Before(a.navigation().sentAt) {
		earlier, later = b, a
	}
	first, second := earlier.navigation(), later.navigation()
	switch {
	case first.acceptedAt.Sub(first.sentAt) > w.shape.acceptTimeout:
		return acceptAfterTimeout
	case slices.Contains(second.unmatched, earlier.server), slices.Contains(second.unmatched, first.server):
		return serverLongGone
	case earlier.parent != nil && second.listed[earlier.server.index] < earlier.acceptedAt.UnixNano() && second.sentAt.Sub(earlier.acceptedAt) > innerLag:
		return innerListLate
	case earlier.parent != nil && second.listed[first.server.index] < first.endedAt.UnixNano() && second.sentAt.Sub(first.endedAt) > storedFor:
		return outerListLate
	}
	return w.leakLimit(earlier)
}

// unheardOf reports whether a navigation has run for long without a client's having had a sign of it.
func (w *world) unheardOf(c *client, p *goal) bool {
	return p != nil && c.listed[p.server.index] < p.acceptedAt.UnixNano() && w.since(p.acceptedAt) > outerLag && !slices.Contains(p.fedBackTo, c)
}

func (w *world) foreignCancelLimit(c *client, g *goal) counter {
	if g.adoptedBlind || w.unheardOf(c, g.parent) || w.unheardOf(c, g.starter) {
		return outerListLate
	}
	during := func(n *goal) bool {
		if n.sender == us && n.server.known(n.id) == nil { // its navigator has died, and the news of it may be old
			return !g.acceptedAt.Before(n.acceptedAt) && g.acceptedAt.Sub(n.endedAt) <= absence
		}
		// A partition or a stall keeps only the latest list, which then has to date the end.
		return n.sender == us && !g.acceptedAt.Before(n.acceptedAt) &&
			(n.state.Active() || g.acceptedAt.Sub(n.endedAt) <= lateInner || g.acceptedAt.Sub(n.endListedAt) <= lateInner)
	}
	if w.nav2 != nil && g.sender == stranger && (g.server.action == backup || g.server.action == spin) && slices.ContainsFunc(w.nav2.history, during) {
		return directInnerGoal
	}
	if p := g.parent; p != nil && (p.state.Over() || p.server.known(p.id) == nil) && slices.ContainsFunc(w.nav2.history, during) {
		return strayInnerGoal
	}
	return none
}

func (w *world) leakLimit(g *goal) counter {
	if g.parent == nil {
		return none
	}
	// A navigator's list dies with it, and only that says when its goal began and ended.
	listLost := g.parent.server.known(g.parent.id) == nil && !slices.ContainsFunc(g.parent.endListedTo, func(c *client) bool { return c.alive && !c.standby })
	switch {
	case g.orphan || listLost || w.misledByDeadNavigator():
		return navigatorDied
	case w.ambiguous(g):
		return navigationBetween
	case slices.ContainsFunc(w.clients, func(c *client) bool { return c.endedUnaware(g) }):
		return innerListLate
	}
	return none
}

// endedUnaware reports whether a client that is gone had waited in vain for a list that shows an inner goal.
func (c *client) endedUnaware(g *goal) bool {
	end, listed := g.parent.endedAt, c.listed[g.server.index]
	switch {
	case c.alive || c.exitedAt.Before(end):
		return false
	case listed < g.acceptedAt.UnixNano():
		return listed == 0 || c.exitedAt.Sub(end) >= storedFor
	}
	return c.innerListAt.Sub(end) >= storedFor && c.exitedAt.Sub(c.innerListAt) < 100*ms // too soon for the disk
}

// misledByDeadNavigator reports whether a client holds a dead navigator's last list, and has had no sign of the death since.
func (w *world) misledByDeadNavigator() bool {
	for _, c := range w.clients {
		for _, s := range w.servers {
			if c.alive && s.work == w.nav2 && c.listStands[s.index] && c.listed[s.index] < s.openedAt.UnixNano() {
				return true
			}
		}
	}
	return false
}

// ambiguous reports whether someone else's navigation has had an inner goal of ours, or could have started it.
func (w *world) ambiguous(g *goal) bool {
	return slices.ContainsFunc(w.nav2.history, func(n *goal) bool {
		return n.sender == stranger && !n.acceptedAt.Before(g.starter.acceptedAt) &&
			(!n.acceptedAt.After(g.acceptedAt) || !n.acceptedAt.After(g.parent.acceptedAt))
	})
}
