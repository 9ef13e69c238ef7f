package ledger

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
)

// This file decides when a queued goal is sent: break before make.

const (
	// maxOffered goals per server at once, since its queue keeps only the last 10 requests.
	maxOffered = 4
	// storeWait bounds how long a slow disk can hold a goal back.
	storeWait = 100 * time.Millisecond
	// guardianWait bounds how long after we have found a server its goals wait for the guardian
	// to find it too. Fast DDS can miss a peer's answer, and the next comes 3 s later.
	guardianWait = 5 * time.Second
)

// wait is what a queued goal is waiting for.
type wait struct {
	what    waitKind
	blocker *Goal
	since   time.Time
}

type waitKind uint8

const (
	forNothing waitKind = iota
	forServer
	forHandover
	forGuardian
)

// admit sends a queued goal if it may go, and fails it if it has waited too long.
func (l *Ledger) admit(g *Goal) {
	s := g.Server
	if g.state != Queued {
		return
	}
	if !s.Available() {
		verb := "appear"
		if s.Open {
			verb = "answer"
		}
		if l.waitFor(g, forServer, nil); l.Expired(g.wait.since.Add(g.Limits.Server)) {
			l.refuse(g, fmt.Sprintf("the action server %s did not %s in %v", g.Action, verb, g.Limits.Server))
		}
		return
	}
	if blocker := l.Policy.Blocker(g, l.conflicts(g)); blocker != nil {
		if l.waitFor(g, forHandover, blocker); l.Expired(g.wait.since.Add(g.Limits.Handover)) {
			l.refuse(g, fmt.Sprintf("%v did not end in %v", blocker, g.Limits.Handover))
		}
		return
	}
	if s.unguarded && !l.Due(s.FoundAt.Add(guardianWait)) {
		l.waitFor(g, forGuardian, nil)
		return
	}
	l.waitFor(g, forNothing, nil)
	if !g.Recorded() || !slices.Equal(g.record.servers, s.ids) {
		g.record.servers = s.ids
		l.remember(g)
	}
	if g.record.stored || l.Due(g.record.at.Add(storeWait)) {
		if l.Now.Sub(g.record.at) > storeWait {
			l.remember(g) // it was held up since, and the record says how long an accept may take
		}
		l.step(g, send, "")
		l.Due(g.SentAt.Add(g.Limits.Accept))
		s.Asked(&l.Clock)
	}
}

func (l *Ledger) waitFor(g *Goal, what waitKind, blocker *Goal) {
	l.batch.Changed = l.batch.Changed || what != g.wait.what || blocker != g.wait.blocker
	if what != g.wait.what {
		g.wait.since = l.Now
	}
	g.wait.what, g.wait.blocker = what, blocker
}

func (l *Ledger) refuse(g *Goal, reason string) {
	l.event(NotSent, g, reason)
	l.Abandon(g, reason)
}

// conflicts lists the goals that have to end, or be answered, before next is sent.
func (l *Ledger) conflicts(next *Goal) (conflicts []*Goal) {
	offered := 0
	for _, g := range l.open {
		s := g.Server
		if s == next.Server && g.state == Offered {
			offered++
		}
		if g.awaitedBy(next) {
			conflicts = append(conflicts, g)
			continue
		}
		conflict := s == next.Server && (!g.Wanted() || offered == maxOffered) || g.Shares(next) || g.origin == Recovered && !g.cancel.answered
		// After a partition the two servers do not come back at the same instant.
		lastSign := liveness.Latest(liveness.Latest(s.LostAt, s.HeardAt), next.Server.FoundAt)
		if g.Live() && conflict && g != next.line.prev && (s.Reachable || !l.Expired(lastSign.Add(liveness.GoneAfter))) {
			conflicts = append(conflicts, g)
		}
	}
	return conflicts
}
