package ledger

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file applies a server's comings and goings to its goals.

// Server is what the ledger knows of one action name.
type Server struct {
	Name string
	liveness.Server
	List
	Offset Offset
	Ended  []*Goal // the latest of our goals to have run here, oldest first

	ids       []ros.GID
	unguarded bool
}

// Server returns the one for a fully qualified action.
func (l *Ledger) Server(action string) *Server {
	for _, s := range l.servers {
		if s.Name == action {
			return s
		}
	}
	s := &Server{Name: action, Server: liveness.Server{LostAt: l.Now}, Offset: Offset{Least: -Forever, Most: Forever}}
	l.servers = append(l.servers, s)
	return s
}

// Servers lists all that have been asked for. The caller must not change the slice.
func (l *Ledger) Servers() []*Server { return l.servers }

// Available reports whether a goal could be sent now.
func (s *Server) Available() bool { return s.Open && !s.Silent }

// ServedBy takes the identities of those who serve the action, which tell a restarted server from the one that got a goal.
func (s *Server) ServedBy(ids []ros.GID) { s.ids = ids }

// Alone reports whether no more than one serves it.
func (s *Server) Alone() bool { return len(s.ids) <= 1 }

// Guarded says whether the guardian could cancel a goal there, and reports whether that is news.
func (s *Server) Guarded(is bool) (changed bool) {
	changed, s.unguarded = s.unguarded == is, !is
	return changed
}

// Link takes a change in what DDS has matched: whether a cancel, and whether a goal,
// would reach the server. It is also called when a further or restarted server is found.
func (l *Ledger) Link(s *Server, reachable, open bool) {
	busy := l.listsActiveGoal(s)
	loss := s.Link(&l.Clock, reachable, open)
	if loss != liveness.NotLost {
		s.lose(busy && loss == liveness.Lease)
	}
	if reachable {
		l.askAgain(s)
	}
	l.each(l.open, func(g *Goal) {
		switch {
		case g.Server != s || !g.Live():
		case reachable:
			l.suspectRestart(g)
		case l.Standby && g.state == Offered: // its sender may yet send it to the next server
		case loss == liveness.Goodbye:
			l.conclude(g, Failed, "the action server "+s.Name+" shut down")
			l.step(g, lost, "its server shut down")
		case loss == liveness.Lease:
			l.Abandon(g, "the action server "+s.Name+" is gone: it has died or is cut off")
		}
	})
}

// Heard takes the answer to a Probe, or any other sign of life.
func (l *Ledger) Heard(s *Server) { l.heard(s, l.Now) }

func (l *Ledger) heard(s *Server, at time.Time) {
	if s.Doubted() {
		l.askAgain(s)
	}
	s.Heard(at)
}

// askAgain repeats every request at once, since the server may be a new one or have dropped us.
func (l *Ledger) askAgain(s *Server) {
	for _, g := range l.open {
		if g.Server == s {
			g.cancel.retry, g.ask, g.doubt.denials = Retry{inFlight: g.cancel.retry.inFlight}, Retry{}, 0
		}
	}
}

// checkLife fails the leaves that wait on a server which has fallen silent.
func (l *Ledger) checkLife(s *Server) {
	if l.NoAcknowledgments || !s.FallsSilent(&l.Clock) {
		return
	}
	l.each(l.open, func(g *Goal) {
		if g.Server == s && g.Live() {
			l.Abandon(g, fmt.Sprintf("the action server %s has not answered for %v: it has died or is cut off", s.Name, liveness.SilenceLimit))
		}
	})
}

// probe checks a server that has a goal of ours. It also checks the others when one has just been
// lost with a goal: if they are silent too then it is we who are cut off, and that goal still runs.
func (l *Ledger) probe(s *Server) {
	matters := slices.ContainsFunc(l.open, func(g *Goal) bool {
		justLost := !g.Server.Reachable && l.Now.Sub(g.Server.LostAt) < liveness.GoneAfter
		return g.Live() && (g.Server == s || justLost && s.Open)
	})
	if s.Probe(&l.Clock, matters) {
		l.batch.Commands = append(l.batch.Commands, Command{Kind: Probe, Action: s.Name})
	}
}
