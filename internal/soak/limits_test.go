package soak

import (
	"cmp"
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// This file says where the invariants end. Each limit is a fact about the network or the servers,
// never about the ledger's state: it names what a client had not been told, and so could not know.
// Each time that one is invoked is counted, the counts are capped, and a fair run may invoke none.

const (
	// absence is how long a server must have been unmatched for its goal to hold up no other server's.
	absence = 4 * time.Second
	// lag is how late a list may be, and still hold back another server's goal or save someone else's inner goal.
	lag = 100 * ms
	// storedFor is how late an inner server's list may be, and its leak still be ended after our own death.
	storedFor = 500 * ms
	// lateInner is how long after our navigation a goal on one of its inner actions still counts as begun during it.
	lateInner = 100 * ms
	// blurAllowed is how uncertain the difference between two clocks may be, and do no harm.
	blurAllowed = 30 * ms
)

// excused reports whether a limit covers what g has done. A goal counts once for each.
func (w *world) excused(g *goal, limit counter) bool {
	if limit == none || w.fair {
		return false
	}
	if !slices.Contains(g.excuses, limit) {
		w.say("%v is beyond a %s", g, counterNames[limit])
		g.excuses = append(g.excuses, limit)
		w.tally[limit]++
	}
	return true
}

// noteWhatIsKnown keeps, for a goal that is being sent, what its sender cannot know.
func (w *world) noteWhatIsKnown(g *goal) {
	for _, c := range g.sentBy.callers {
		if c.name == c.server.cancel.Name && !c.matched && w.since(c.lostAt) >= absence {
			g.unmatched = append(g.unmatched, c.server)
		}
	}
}

func (w *world) overlapLimit(earlier, later *goal) counter {
	first, second := earlier.navigation(), later.navigation()
	c, timeout := second.sentBy, w.shape.acceptTimeout
	before := func(t time.Time) bool { return !t.IsZero() && !t.After(second.sentAt) }
	switch {
	case first.acceptedAt.Sub(first.sentAt) > timeout && second.sentAt.Sub(first.sentAt) >= timeout && !before(c.of(first).listedAt):
		return acceptAfterTimeout
	case slices.Contains(second.unmatched, earlier.server), slices.Contains(second.unmatched, first.server):
		return serverLongGone
	case earlier.parent == nil:
		return none
	case !before(c.of(earlier).listedAt) && second.sentAt.Sub(earlier.acceptedAt) > lag:
		return innerListLate
	}
	return w.leakLimit(earlier)
}

// unheardOf reports whether a navigation has run for long without a client's having had a sign of it.
func (w *world) unheardOf(c *client, n *goal) bool {
	return n != nil && n.sender == stranger && c.of(n).listedAt.IsZero() && c.of(n).feedbackAt.IsZero() && w.since(n.acceptedAt) > lag
}

// foreignCancelLimit is why c may take someone else's goal for an inner goal of ours.
func (w *world) foreignCancelLimit(c *client, g *goal) counter {
	// during holds for a navigation of ours that, by what c was told, was interrupted after g began.
	during := func(n *goal) bool {
		t := c.of(n)
		early, late := min(c.blur(n.server, g.server), blurAllowed), lateInner
		if differ(n, g) {
			early, late = early+c.blur(n.server, g.server), late+c.blur(n.server, g.server)
		}
		switch {
		case n.sender != us || n.state == ros.GoalSucceeded && !t.overList.IsZero() || n.acceptedAt.Sub(g.acceptedAt) > early || t.listedAt.IsZero():
			return false
		case n.endedAt.IsZero() || g.acceptedAt.Sub(n.endedAt) <= late:
			return true
		case !t.overList.IsZero(): // a partition or a stall keeps only the latest list, which then has to date the end
			return g.acceptedAt.Sub(t.overList) <= late
		}
		return c.of(g).listedAt.Sub(c.lastSignOf(n)) <= lateInner || c.of(g).listedAt.Sub(t.answeredAt) <= lateInner
	}
	switch {
	case w.nav2 == nil || !slices.ContainsFunc(w.nav2.history, during):
		return none
	case g.sender == stranger && (g.server.action == backup || g.server.action == spin):
		return directInnerGoal
	case w.unheardOf(c, g.starter) || w.unheardOf(c, g.parent):
		return outerListLate
	case g.starter != nil && differ(g.starter, g) && max(c.blur(g.starter.server, g.server), c.blur(w.nav2.navigator, g.server)) > g.acceptedAt.Sub(g.starter.acceptedAt):
		return clocksUnread
	case g.starter != nil && g.starter.state.Over() && slices.ContainsFunc(w.nav2.history, func(n *goal) bool {
		return during(n) && g.starter.acceptedAt.Before(n.acceptedAt)
	}):
		return strayInnerGoal
	}
	return none
}

// differ reports whether two goals were stamped by different clocks.
func differ(a, b *goal) bool { return a.server.host.ahead != b.server.host.ahead }

// blur is how well c can know the difference between two servers' clocks: no better than its round trips to them.
func (c *client) blur(a, b *server) time.Duration {
	return cmp.Or(c.roundTrips[a], 3*time.Hour) + cmp.Or(c.roundTrips[b], 3*time.Hour)
}

// lastSignOf is when c last learnt that a goal was being worked on.
func (c *client) lastSignOf(g *goal) time.Time {
	if t := c.of(g); t.feedbackAt.After(t.listedAt) {
		return t.feedbackAt
	}
	return c.of(g).listedAt
}

// leakLimit is why nobody could know that an inner goal is ours. There is none if any client could.
func (w *world) leakLimit(g *goal) counter {
	if g.parent == nil {
		return none
	}
	if w.ambiguous(g, 0) {
		return navigationBetween
	}
	limit := none
	for _, c := range w.clients {
		if c.standby || !c.alive && c.exitedAt.Before(g.parent.endedAt) || !c.keeps[g.parent] {
			continue
		}
		switch its := c.unaware(g); {
		case its == none && c.alive:
			return none
		case limit == none:
			limit = its
		}
	}
	return limit
}

// unaware is why a client that had an inner goal's navigation to see to could not end the inner goal.
func (c *client) unaware(g *goal) counter {
	n := g.parent
	nav, inner := c.of(n), c.of(g)
	switch {
	case nav.overList.IsZero() && n.diedWithServer() && (nav.listedAt.IsZero() || inner.listedAt.Sub(c.lastSignOf(n)) > lateInner):
		return navigatorDied
	case differ(n, g) && c.blur(n.server, g.server) > blurAllowed:
		return clocksUnread
	case c.w.simTime && n.state == ros.GoalAborted && (nav.feedbackAt.IsZero() || nav.feedbackAt.After(n.endedAt)) && nav.overList.Sub(nav.firstList) < 20*ms:
		return abortUndated
	case differ(n, g) && c.w.ambiguous(g, c.blur(n.server, g.server)):
		return clocksUnread
	case c.misledByDeadNavigator():
		return deadNavigatorsList
	case c.alive:
		return none
	case inner.listedAt.IsZero() && c.exitedAt.Sub(n.endedAt) >= storedFor,
		inner.listedAt.Sub(n.endedAt) >= storedFor && c.exitedAt.Sub(inner.listedAt) < 100*ms: // too soon for the disk
		return innerListLate
	}
	return none
}

func (g *goal) diedWithServer() bool { return g.server.known(g.id) == nil }

// misledByDeadNavigator reports whether c holds a dead navigator's list with an active goal of someone else's, and has had no sign of the death.
func (c *client) misledByDeadNavigator() bool {
	for _, s := range c.w.servers {
		l := c.lists[s.index]
		for g, state := range l.states {
			if s.work == c.w.nav2 && !l.replaced && state.Active() && g.diedWithServer() {
				return true
			}
		}
	}
	return false
}

// ambiguous reports whether someone else's navigation has had an inner goal of ours, or could have started it.
func (w *world) ambiguous(g *goal, blur time.Duration) bool {
	return slices.ContainsFunc(w.nav2.history, func(n *goal) bool {
		return n.sender == stranger && !n.acceptedAt.Before(g.starter.acceptedAt) &&
			(!n.acceptedAt.After(g.acceptedAt.Add(blur)) || !n.acceptedAt.After(g.parent.acceptedAt))
	})
}
