package goals

import (
	"fmt"
	"slices"
	"time"
)

// This file decides when a queued goal is sent: break before make.

const (
	// maxUnanswered goals per server at once, since its queue keeps only the last 10 requests.
	maxUnanswered = 4
	// storeWait bounds how long a slow disk can hold a goal back.
	storeWait = 100 * time.Millisecond
	// guardianWait bounds how long after we have found a server its goals wait for the guardian
	// to find it too. Fast DDS can miss a peer's answer, and the next comes 3 s later.
	guardianWait = 5 * time.Second
	// goneAfter is how long a lost server's goal still holds up a server that can be
	// reached. After a partition both come back, but not at the same instant.
	goneAfter = 4 * time.Second
)

// admit sends a queued goal if it may go, and fails it if it has waited too long.
func (l *Ledger) admit(g *Goal) {
	s := g.server
	if !s.open || s.silent {
		if l.waitFor(g, waitServer, nil, g.Limits.Server) {
			verb := "appear"
			if s.open {
				verb = "answer"
			}
			l.refuse(g, fmt.Sprintf("the action server %s did not %s in %v", g.Action, verb, g.Limits.Server))
		}
		return
	}
	if blocker := l.blocker(g); blocker != nil {
		if l.waitFor(g, waitHandover, blocker, g.Limits.Handover) {
			l.refuse(g, fmt.Sprintf("%v did not end in %v", blocker, g.Limits.Handover))
		}
		return
	}
	if s.unguarded && !l.due(s.foundAt.Add(guardianWait)) {
		l.waitFor(g, waitGuardian, nil, Forever)
		return
	}
	l.waitFor(g, waitNothing, nil, Forever)
	if g.recordedAt.IsZero() || !slices.Equal(g.sentTo, s.ids) {
		g.sentTo = s.ids
		l.remember(g)
	}
	if g.stored || l.due(g.recordedAt.Add(storeWait)) {
		g.phase, g.sentAt = sent, l.now
		l.due(g.sentAt.Add(g.Limits.Accept))
		if l.now.Sub(g.recordedAt) > storeWait {
			l.remember(g) // it was held up since, and the record says how long an accept may take
		}
		if s.unanswered == 0 {
			s.probeAt = latest(s.probeAt, l.now.Add(probeGap))
		}
		l.command(Send, g)
		l.event(Sent, g, "")
	}
}

// waitFor notes what g waits for, and reports whether it has done so for limit.
func (l *Ledger) waitFor(g *Goal, what wait, blocker *Goal, limit time.Duration) bool {
	if what != g.wait || blocker != g.blocker {
		l.batch.Changed = true
	}
	if what != g.wait {
		g.waitSince = l.now
	}
	g.wait, g.blocker = what, blocker
	return what != waitNothing && l.expired(g.waitSince.Add(limit))
}

func (l *Ledger) refuse(g *Goal, reason string) {
	l.event(NotSent, g, reason)
	l.giveUp(g, reason)
}

// blocker returns a goal that has to end, or be answered, before g is sent.
func (l *Ledger) blocker(g *Goal) *Goal {
	unanswered := 0
	for _, other := range l.goals {
		if other.phase == ending && other.mayLeak() && l.hasInner(other) && sharesResource(g, other) {
			return other // its sweep has yet to begin
		}
		if !other.live() || other.server == g.server && l.parked(other) {
			continue
		}
		s := other.server
		if s == g.server && other.phase == sent {
			unanswered++
		}
		conflict := s == g.server && (!other.wanted || unanswered == maxUnanswered) ||
			sharesResource(g, other) ||
			other.origin == recovered && !other.cancelAnswered
		if conflict && (s.reachable || !l.expired(latest(latest(s.lostAt, s.heardAt), g.server.foundAt).Add(goneAfter))) {
			return other
		}
	}
	for _, s := range l.servers {
		if old := l.sweepHolds(s, g); old != nil {
			return old
		}
	}
	return l.justEnded(g)
}

func sharesResource(a, b *Goal) bool { return a.Resource != "" && a.Resource == b.Resource }
