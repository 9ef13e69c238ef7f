package goals

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// This file tells living servers from dead ones.
//
// DDS takes a 10 to 20 s lease to notice a killed peer, so a server that has a
// goal of ours and has been quiet is probed. Counting probes rather than time
// means that a stall of our own is never blamed on the server.

const (
	probeGap     = 400 * time.Millisecond
	maxProbes    = 4 // unanswered in a row
	silenceLimit = (maxProbes + 1) * probeGap
	// A server that is unmatched this soon after we heard from it has said goodbye:
	// no lease is that short.
	goodbyeWindow = time.Second

	maxRecent = 32
)

// server is what the ledger knows of one action name.
type server struct {
	name string
	ids  []ros.GID // of those who serve it

	reachable bool // a cancel would reach it, says DDS
	open      bool // so would a goal
	silent    bool // it has stopped answering
	unguarded bool // the guardian has yet to find it
	lostBusy  bool // when its lease last ran out, it listed an active goal

	foundAt, lostAt, heardAt, probeAt time.Time
	unanswered                        int // probes

	status []ros.GoalStatus // its latest list
	active []activeGoal     // the part of the list that is not over
	recent []ros.GoalStatus // the latest goals of all its lists, which outlive it; Listed is that of the first

	listedAt      time.Time // when the latest list came
	listDoubtedAt time.Time // zero unless the list may be a dead server's

	// The latest feedback for a goal that was neither ours nor in the list.
	unlisted   ros.GoalID
	unlistedAt time.Time

	ended   []*Goal // our latest, whose inner goals are still looked for
	suspect *Goal   // one of them that seems to have leaked, which cannot be judged yet
	last    *Goal   // the latest of our goals to have run here and ended
}

// activeGoal is anyone's goal. Its Listed, like seenAt, is that of the first list to show it.
type activeGoal struct {
	ros.GoalStatus
	seenAt  time.Time
	adopted bool // the list may lag behind its end
	noticed bool
	cancel  retry // see CancelOthers
}

func (l *Ledger) server(name string) *server {
	for _, s := range l.servers {
		if s.name == name {
			return s
		}
	}
	s := &server{name: name, lostAt: l.now}
	l.servers = append(l.servers, s)
	return s
}

func (s *server) setStatus(now time.Time, list []ros.GoalStatus) {
	var active []activeGoal
	for i := range list {
		entry := &list[i]
		if entry.Listed == 0 { // not every RMW stamps its samples
			entry.Listed = now.UnixNano()
		}
		if !entry.State.Active() {
			continue
		}
		goal := activeGoal{GoalStatus: *entry, seenAt: now}
		if i := slices.IndexFunc(s.active, func(a activeGoal) bool { return a.ID == entry.ID }); i >= 0 {
			goal = s.active[i]
			goal.State = entry.State
		}
		active = append(active, goal)
	}
	s.status, s.active, s.listedAt, s.listDoubtedAt = list, active, now, time.Time{}
	for _, entry := range list[max(0, len(list)-maxRecent/2):] {
		if i := slices.IndexFunc(s.recent, func(r ros.GoalStatus) bool { return r.ID == entry.ID }); i >= 0 {
			s.recent[i].State = entry.State
		} else {
			s.recent = append(s.recent[max(0, len(s.recent)+1-maxRecent):], entry)
		}
	}
}

// superseded reports whether a list is a dead server's last, just overtaken by its successor's.
// Being older is not enough, since a clock can be set back.
func (s *server) superseded(now time.Time, list []ros.GoalStatus) bool {
	if len(list) == 0 || len(s.status) == 0 || now.Sub(s.listedAt) > silenceLimit {
		return false
	}
	if age := time.Duration(s.status[0].Listed - list[0].Listed); age <= 0 || age > goneAfter {
		return false
	}
	return !slices.ContainsFunc(list, func(entry ros.GoalStatus) bool {
		_, shared := s.entry(entry.ID)
		return shared
	})
}

// entry finds a goal in the latest list, where the new ones come last.
func (s *server) entry(id ros.GoalID) (ros.GoalStatus, bool) {
	for _, entry := range slices.Backward(s.status) {
		if entry.ID == id {
			return entry, true
		}
	}
	return ros.GoalStatus{}, false
}

// Link takes a change in what DDS has matched: whether a cancel, and whether a goal,
// would reach the server. It is also called when a further or restarted server is found.
func (l *Ledger) Link(now time.Time, action string, reachable, open bool) {
	l.advance(now)
	s := l.server(action)
	was := s.reachable
	s.reachable, s.open = reachable, open
	switch {
	case reachable:
		if !was {
			s.foundAt, s.silent, s.unanswered = now, false, 0
		}
		l.recheck(s)
		for _, g := range l.goals {
			if g.server == s && g.live() {
				g.doubt(now)
			}
		}
	case was:
		l.lose(s)
	}
}

// FoundAnew says that a server has been found while one was still matched, as after a quick restart.
// The old one's list is then in doubt: a new server publishes none until it has a goal.
func (l *Ledger) FoundAnew(now time.Time, action string) { l.server(action).listDoubtedAt = now }

// Guarded says whether the guardian could cancel a goal on a server, and reports whether that is news.
func (l *Ledger) Guarded(action string, is bool) (changed bool) {
	s := l.server(action)
	changed, s.unguarded = s.unguarded == is, !is
	return changed
}

// Heard takes the answer to a Probe.
func (l *Ledger) Heard(now time.Time, action string) { l.hear(now, l.server(action)) }

// Available reports whether a goal for this action could be sent now.
func (l *Ledger) Available(action string) bool {
	s := l.server(action)
	return s.open && !s.silent
}

func (l *Ledger) hear(now time.Time, s *server) {
	l.advance(now)
	if s.unanswered > 1 {
		l.recheck(s) // what we asked meanwhile may be lost too
	}
	if s.silent {
		s.foundAt = now
	}
	s.heardAt, s.probeAt, s.unanswered, s.silent = now, now.Add(probeGap), 0, false
}

// recheck asks again about every goal, since the server may be a new one or have dropped us.
func (l *Ledger) recheck(s *server) {
	for _, g := range l.goals {
		if g.server == s {
			g.cancel, g.ask, g.denials = retry{inFlight: g.cancel.inFlight}, retry{}, 0
		}
	}
}

func (l *Ledger) lose(s *server) {
	goodbye := l.now.Sub(s.heardAt) < goodbyeWindow && l.now.Sub(l.resumedAt) >= goodbyeWindow
	s.lostBusy = !goodbye && l.busy(s)
	s.lostAt, s.status, s.active = l.now, nil, nil
	for _, g := range l.snapshot() {
		switch {
		case g.server != s || !g.live():
		case g.origin == entrusted && g.phase == sent && !l.tookOver: // its sender may yet send it to the next server
		case goodbye:
			l.presumeOver(g, "its server shut down", "the action server "+s.name+" shut down")
		case g.wanted:
			l.giveUp(g, "the action server "+s.name+" is gone: it has died or is cut off")
		}
	}
}

// checkLife fails the leaves that wait on a server which has left too many probes unanswered.
func (l *Ledger) checkLife(s *server) {
	if s.silent || l.unacknowledged || s.unanswered < maxProbes || !l.due(s.probeAt) {
		return
	}
	s.silent = true
	for _, g := range l.goals {
		if g.server == s && g.live() && g.wanted {
			l.giveUp(g, fmt.Sprintf("the action server %s has not answered for %v: it has died or is cut off", s.name, silenceLimit))
		}
	}
}

// needsProbes reports whether it matters that s is alive. When another server has just been lost with
// a goal of ours it does: if s is silent too then it is we who are cut off, and that goal still runs.
func (l *Ledger) needsProbes(s *server) bool {
	return s.unanswered > 0 || slices.ContainsFunc(l.goals, func(g *Goal) bool {
		justLost := !g.server.reachable && l.now.Sub(g.server.lostAt) < goneAfter
		return g.live() && (g.server == s || justLost && s.open)
	})
}

func (l *Ledger) probe(s *server) {
	if !s.reachable || !l.needsProbes(s) || !l.due(s.probeAt) {
		return
	}
	s.unanswered++
	s.probeAt = l.now.Add(probeGap)
	l.due(s.probeAt)
	l.batch.Commands = append(l.batch.Commands, Command{Kind: Probe, Action: s.name})
}
