package goals

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// This file finds the inner goals that a server leaves running.
//
// Cancelled at the wrong moment, Nav2's navigator reports CANCELED while its
// follow_path goal drives on. On a busy machine it also gives up waiting for that
// goal's accept, and reports ABORTED. Status lists name no owners, so the inner servers'
// lists are swept for goals that can only have been started on behalf of one of
// our latest goals. The servers' own stamps decide that, since the order in which
// their lists reach us means nothing after a partition or a stall.

const (
	// lateAccept is how long after our goal's end an inner goal may still be accepted: it
	// leaks precisely because the outer server stopped waiting for that. It is also how long
	// an inner goal is left alone, in case someone else's navigation turns up to own it.
	lateAccept = 100 * time.Millisecond
	// statusSkew is how far an inner list is expected to lag behind the outer one.
	statusSkew = 30 * time.Millisecond
	// sweepWindow is how long after its end the stores keep a goal that may have leaked.
	sweepWindow = 500 * time.Millisecond
	maxSwept    = 16
)

// mayLeak reports whether a closed goal was interrupted, by a cancel, an abort or its server's end.
// An aborted goal must have had feedback: one that a peer shut out has none, and the inner goals are the peer's.
func (g *Goal) mayLeak() bool {
	return g.state == ros.GoalCanceled || !g.state.Over() || g.state == ros.GoalAborted && g.SweepOnAbort && g.fedBack
}

// joinSweep keeps a goal that has just ended for the sweep, and reports whether the stores
// must keep it too. Those that cannot leak are kept so as not to be taken for someone else's.
func (l *Ledger) joinSweep(g *Goal) bool {
	s := g.server
	if len(g.Inner) == 0 {
		return false
	}
	if len(s.ended) == maxSwept {
		l.leaveSweep(s.ended[0])
	}
	stored := s.sweeping() || g.mayLeak() && l.hasInner(g)
	s.ended = append(s.ended, g)
	return stored
}

func (l *Ledger) leaveSweep(g *Goal) {
	if i := slices.Index(g.server.ended, g); i >= 0 {
		g.server.ended = slices.Delete(g.server.ended, i, i+1)
		l.forget(g)
	}
}

// hasInner reports whether any of the inner actions that g names has ever been seen to exist.
func (l *Ledger) hasInner(g *Goal) bool {
	return slices.ContainsFunc(g.Inner, func(name string) bool {
		inner := l.server(name)
		return !inner.foundAt.IsZero() || !inner.heardAt.IsZero()
	})
}

// sweeping reports whether a leak on s is still to be expected.
func (s *server) sweeping() bool {
	return s.suspect != nil || slices.ContainsFunc(s.ended, func(g *Goal) bool { return !g.recordedAt.IsZero() })
}

// sweep adopts the inner goals that our ended goals on s left running.
func (l *Ledger) sweep(s *server) {
	s.suspect = nil
	if len(s.ended) == 0 {
		return
	}
	last := s.ended[len(s.ended)-1]
	for _, name := range last.Inner {
		inner := l.server(name)
		if s.sweeping() && l.expectedBack(inner, s) {
			s.suspect = last
		}
		for i := range inner.active {
			l.judge(last, inner, &inner.active[i])
		}
	}
	if s.suspect != nil { // the lists may have come after the stores had let it go
		for _, g := range s.ended[slices.Index(s.ended, s.suspect):] {
			if g.recordedAt.IsZero() {
				l.remember(g)
			}
		}
	}
	if s.suspect == nil && s.sweeping() && l.expired(last.endedAt.Add(sweepWindow)) {
		for _, g := range s.ended {
			l.forget(g)
		}
	}
}

// judge adopts one inner goal, or suspects it, or lets it be. last is our latest goal to have ended.
func (l *Ledger) judge(last *Goal, inner *server, candidate *activeGoal) {
	if candidate.adopted || find(l.goals, candidate.ID) != nil {
		return
	}
	s := last.server
	parent, sure := l.parentOf(s, candidate)
	if parent == nil {
		return
	}
	from := inherited
	switch {
	case sure && candidate.State == ros.GoalCanceling:
		from = awaited
	case sure && l.idle(last, inner) && l.expired(latest(candidate.seenAt.Add(lateAccept), last.endedAt.Add(statusSkew))):
	default:
		// A dead server's list may never change again, so suspicion has to lapse.
		if s.hasGoal(l.goals) || !l.due(latest(candidate.seenAt, last.endedAt).Add(stuckAfter)) {
			s.suspect = parent
		}
		return
	}
	candidate.adopted = true
	record := Record{ID: candidate.ID, Route: Route{Action: inner.name}, Owner: parent.Owner, Resource: parent.Resource, Time: l.now, Accepted: true}
	l.adopt(l.now, record, from, fmt.Sprintf("%v left it running", parent), parent.Node)
	if g := find(l.goals, candidate.ID); g != nil && from == awaited {
		g.cancel.at = l.now.Add(longestCancelGap) // only to notice a restart, which no list would show
	}
}

// hasGoal reports whether any of the open goals has been sent to s.
func (s *server) hasGoal(open []*Goal) bool {
	return slices.ContainsFunc(open, func(g *Goal) bool { return g.server == s && g.phase != queued })
}

// idle reports whether nobody navigates on g's server or its peers. Until then even a goal that is
// surely ours is left alone, because on Nav2 a cancel also ends the goal that is waiting behind it.
func (l *Ledger) idle(g *Goal, inner *server) bool {
	return !l.navigating(g.server) && !l.anyOuter(g, func(o *server) bool {
		return l.busy(o) || l.listIsBehind(o) || l.expectedBack(o, inner)
	})
}

// busy reports whether s lists an active goal, unless a server that has no list has taken its place.
// One that was lost while busy stays so for a time: if we are cut off, the inner servers' leases run out next.
func (l *Ledger) busy(s *server) bool {
	if !s.reachable && s.lostBusy && !l.due(s.lostAt.Add(goneAfter)) {
		return true
	}
	return len(s.active) > 0 && (s.listDoubtedAt.IsZero() || !l.expired(s.listDoubtedAt.Add(restartGrace)))
}

// navigating reports whether a goal of ours on s is about to replace a leak with its own inner goal.
// One that is unwanted will not, and one that goes unanswered may have been lost.
func (l *Ledger) navigating(s *server) bool {
	return slices.ContainsFunc(l.goals, func(g *Goal) bool {
		return g.server == s && (g.phase >= accepted || g.phase == sent && g.wanted && !l.expired(g.sentAt.Add(sweepWindow)))
	})
}

// listIsBehind reports whether s has given feedback for someone's goal that it has yet to list.
func (l *Ledger) listIsBehind(s *server) bool {
	if s.unlistedAt.IsZero() {
		return false
	}
	_, listed := s.entry(s.unlisted)
	return !listed && !l.due(s.unlistedAt.Add(stuckAfter))
}

func (l *Ledger) anyOuter(g *Goal, holds func(*server) bool) bool {
	return holds(g.server) || slices.ContainsFunc(g.Peers, func(name string) bool { return holds(l.server(name)) })
}

// expectedBack reports whether a lost server may be about to follow one that has just been found.
func (l *Ledger) expectedBack(lost, found *server) bool {
	return !lost.reachable && lost.lostAt.Before(found.foundAt) && !lost.foundAt.IsZero() && !l.due(found.foundAt.Add(goneAfter))
}

// parentOf returns the ended goal of ours on s during which an inner goal began, if no one
// else's goal was accepted in between. It is not sure while the list that dates the end is awaited.
func (l *Ledger) parentOf(s *server, inner *activeGoal) (parent *Goal, sure bool) {
	for _, g := range slices.Backward(s.ended) {
		if !g.mayLeak() || inner.Stamp < g.stamp || inner.seenAt.Before(g.sentAt) {
			continue
		}
		if g.state.Over() && g.listedOver == 0 && !l.due(g.endedAt.Add(stuckAfter)) {
			return g, false
		}
		if !g.outlived(inner) {
			continue
		}
		if l.anyOuter(g, func(o *server) bool { return l.hasRival(o, g, inner) }) {
			return nil, false
		}
		return g, true
	}
	return nil, false
}

// hasRival reports whether someone else's goal on o, accepted after g, may have started an inner goal.
func (l *Ledger) hasRival(o *server, g *Goal, inner *activeGoal) bool {
	rival := func(entry ros.GoalStatus) bool {
		return entry.Stamp >= g.stamp && entry.Stamp <= inner.Stamp &&
			find(g.server.ended, entry.ID) == nil && find(l.goals, entry.ID) == nil && !g.shutOut(o, entry.ID)
	}
	return slices.ContainsFunc(o.recent, rival) || slices.ContainsFunc(o.status, rival)
}

// shutOut reports whether a goal on o came while g ran, and was aborted without taking g's place.
func (g *Goal) shutOut(o *server, id ros.GoalID) bool {
	return g.state == ros.GoalCanceled && slices.ContainsFunc(o.recent, func(r ros.GoalStatus) bool {
		return r.ID == id && r.State == ros.GoalAborted && r.Listed <= g.listedActive
	})
}

// outlived reports whether g had not ended, but for lateAccept, when a later inner goal began.
func (g *Goal) outlived(inner *activeGoal) bool {
	switch sinceAccept := time.Duration(inner.Stamp - g.stamp); {
	case g.stamp == 0:
		return false
	case sinceAccept > 0 && sinceAccept <= lateAccept: // zero may be a paused simulator
		return true
	case g.listedOver != 0:
		return time.Duration(inner.Listed-g.listedOver) <= lateAccept
	}
	return inner.seenAt.Sub(g.progressAt) <= lateAccept // its server died, some time after this
}

// sweepHolds returns the ended goal on s whose sweep the queued goal next has to wait for.
// A new goal on s itself need not wait for a leak to show: its own inner goal replaces that.
func (l *Ledger) sweepHolds(s *server, next *Goal) *Goal {
	if s.suspect != nil && !s.hasGoal(l.goals) && (s == next.server || sharesResource(next, s.suspect)) {
		return s.suspect
	}
	if s == next.server {
		return nil
	}
	for _, g := range slices.Backward(s.ended) {
		if g.mayLeak() && sharesResource(next, g) && l.hasInner(g) && !l.due(g.endedAt.Add(lateAccept+statusSkew)) {
			return g
		}
	}
	return nil
}
