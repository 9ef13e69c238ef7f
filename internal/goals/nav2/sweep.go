package nav2

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file ends the inner goals that a server leaves running.
//
// Cancelled at the wrong moment, Nav2's navigator reports CANCELED while its follow_path goal
// drives on. On a busy machine it also gives up waiting for that goal's accept, and reports
// ABORTED. So the inner servers' lists are swept for goals whose parent is an ended goal of ours.

const (
	// lateAccept is how long after our goal's end an inner goal may still be accepted: it
	// leaks precisely because the outer server stopped waiting for that. It is also how long
	// an inner goal is left alone, in case someone else's navigation turns up to own it.
	lateAccept = 100 * time.Millisecond
	// statusSkew is how far an inner list is expected to lag behind the outer one.
	statusSkew = 30 * time.Millisecond
	// sweepWindow is how long after its end the stores keep a goal that may have leaked.
	sweepWindow = 500 * time.Millisecond
)

// mayLeak reports whether a goal was interrupted, by a cancel, an abort or its server's end.
func mayLeak(g *ledger.Goal) bool {
	state := g.Report.State
	return state == ros.GoalCanceled || !state.Over() || state == ros.GoalAborted && Of(g).SweepOnAbort
}

// awaitsSweep reports whether a goal may have leaked, on an inner action that has been seen to exist.
// A process that has started only to end the goal may not have discovered that yet.
func (p *Policy) awaitsSweep(g *ledger.Goal) bool {
	return mayLeak(g) && slices.ContainsFunc(Of(g).Inner, func(name string) bool {
		inner := p.Server(name)
		return !inner.FoundAt.IsZero() || !inner.HeardAt.IsZero() || g.Origin() != 0 && g.EndedAt.Sub(inner.LostAt) < liveness.GoneAfter
	})
}

// sweep adopts the inner goals that our ended goals on s left running.
func (p *Policy) sweep(s *ledger.Server) {
	delete(p.suspects, s)
	for _, g := range s.Ended {
		if !g.Recorded() { // each is, when it has just ended
			continue
		}
		for _, name := range Of(g).Inner {
			inner := p.Server(name)
			if mayLeak(g) && inner.ExpectedBack(&p.Clock, &s.Server) { // after a partition its list is yet to come
				p.suspects[s] = append(p.suspects[s], g)
			}
			if !slices.Contains(p.inner[s], inner) {
				p.inner[s] = append(p.inner[s], inner)
			}
		}
	}
	for _, inner := range p.inner[s] {
		for _, candidate := range inner.Active {
			if !p.Knows(inner, candidate.ID) {
				p.judge(s, inner, candidate)
			}
		}
	}
}

// judge adopts one inner goal, or suspects it, or lets it be.
func (p *Policy) judge(s, inner *ledger.Server, candidate *ledger.Report) {
	parent, sure := p.parentOf(s, inner, candidate)
	if parent == nil {
		return
	}
	last, from := s.Ended[len(s.Ended)-1], ledger.Inherited
	switch {
	case sure && candidate.State == ros.GoalCanceling:
		from = ledger.Awaited
	case sure && p.idle(parent, inner) && p.Expired(liveness.Latest(candidate.ChangedAt.Add(lateAccept), last.EndedAt.Add(statusSkew))):
	default:
		// A dead server's list may never change again, so suspicion has to lapse.
		if p.hasGoal(s) || !p.Expired(liveness.Latest(candidate.ChangedAt, last.EndedAt).Add(ledger.StuckAfter)) {
			p.suspects[s] = append(p.suspects[s], parent)
		}
		return
	}
	request := ledger.Request{Action: inner.Name, Owner: parent.Owner, Node: parent.Node, Resource: parent.Resource}
	p.Adopt(ledger.Record{ID: candidate.ID, Request: request, Time: p.Now, Accepted: true}, from, fmt.Sprintf("%v left it running", parent))
}

// hasGoal reports whether any open goal has been sent to s.
func (p *Policy) hasGoal(s *ledger.Server) bool {
	return slices.ContainsFunc(p.Goals(), func(g *ledger.Goal) bool { return g.Server == s && g.State() != ledger.Queued })
}

// idle reports whether nobody navigates on a goal's server or its peers. Until then even an inner goal that is
// surely ours is left alone, because on Nav2 a cancel also ends the goal that is waiting behind it.
func (p *Policy) idle(parent *ledger.Goal, inner *ledger.Server) bool {
	// A goal of ours is about to replace the leak with its own inner goal, unless it is unwanted or may have been lost.
	ours := func(g *ledger.Goal) bool {
		return g.Server == parent.Server && (g.State() >= ledger.Active || g.State() == ledger.Offered && g.Wanted() && !p.Expired(g.SentAt.Add(sweepWindow)))
	}
	return !slices.ContainsFunc(p.Goals(), ours) && !p.anyOuter(parent, func(outer *ledger.Server) bool {
		return p.MayBeBusy(outer) || outer.ExpectedBack(&p.Clock, &inner.Server)
	})
}

// anyOuter tries a goal's server, and then its peers.
func (p *Policy) anyOuter(g *ledger.Goal, holds func(*ledger.Server) bool) bool {
	return holds(g.Server) || slices.ContainsFunc(Of(g).Peers, func(name string) bool { return holds(p.Server(name)) })
}

// unswept returns the ended goal whose sweep next has to wait for. On that goal's own
// server it need not wait for a leak to show, since its own inner goal replaces that.
func (p *Policy) unswept(next *ledger.Goal) *ledger.Goal {
	for _, g := range p.Goals() {
		if g.State() == ledger.Ending && g.Shares(next) && p.awaitsSweep(g) {
			return g
		}
	}
	for _, s := range p.Servers() {
		for _, g := range p.suspects[s] {
			if !p.hasGoal(s) && (s == next.Server || g.Shares(next)) {
				return g
			}
		}
		for _, g := range slices.Backward(s.Ended) {
			if s != next.Server && g.Shares(next) && p.awaitsSweep(g) && !p.Due(g.EndedAt.Add(lateAccept+statusSkew)) {
				return g
			}
		}
	}
	return nil
}
