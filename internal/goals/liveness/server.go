// Package liveness tells living servers from dead ones. It has no I/O, and imports nothing of ours.
//
// DDS takes a 10 to 20 s lease to notice a killed peer, so a server that matters and has been quiet is probed.
package liveness

import "time"

const (
	probeGap = 400 * time.Millisecond
	// MaxProbes go unanswered in a row, and a server is silent. That takes SilenceLimit.
	MaxProbes    = 4
	SilenceLimit = (MaxProbes + 1) * probeGap
	// A server that is unmatched this soon after we heard from it has said goodbye: no lease is that short.
	goodbyeWindow = time.Second
	// GoneAfter is how long a lost server may still be there. After a partition servers come back, but not at the same instant.
	GoneAfter = 4 * time.Second
)

// Server is whether one server is there.
type Server struct {
	Reachable bool // a cancel would reach it, says DDS
	Open      bool // so would a goal
	Silent    bool // it has stopped answering

	FoundAt, HeardAt time.Time
	LostAt           time.Time // or, if it has never been found, since when it has been looked for

	probeAt time.Time
	probes  int // unanswered
}

// Loss is how a server has left, if it has.
type Loss uint8

// The losses.
const (
	NotLost Loss = iota
	Goodbye      // it has shut down
	Lease        // it has died or is cut off
)

// Answers reports whether a request can be expected to get through.
func (s *Server) Answers() bool { return s.Reachable && !s.Silent }

// Doubted reports whether a probe is overdue, so that other requests may have been lost too.
func (s *Server) Doubted() bool { return s.probes > 1 }

// Link takes a change in what DDS has matched.
func (s *Server) Link(c *Clock, reachable, open bool) Loss {
	was := s.Reachable
	s.Reachable, s.Open = reachable, open
	switch {
	case reachable == was:
		return NotLost
	case reachable:
		s.FoundAt, s.Silent, s.probes = c.Now, false, 0
		return NotLost
	}
	if s.LostAt = c.Now; c.Now.Sub(s.HeardAt) < goodbyeWindow && c.Now.Sub(c.resumedAt) >= goodbyeWindow {
		return Goodbye
	}
	return Lease
}

// Heard takes any sign of life, with the time when it came.
func (s *Server) Heard(at time.Time) {
	if s.Silent {
		s.FoundAt = at
	}
	s.HeardAt, s.probeAt, s.probes, s.Silent = Latest(s.HeardAt, at), Latest(s.probeAt, at.Add(probeGap)), 0, false
}

// Asked notes a request, whose answer will do for a probe's.
func (s *Server) Asked(c *Clock) {
	if s.probes == 0 {
		s.probeAt = c.Now.Add(probeGap)
	}
}

// FallsSilent reports, once, that too many probes have gone unanswered. It counts probes rather than time, since we may have stalled.
func (s *Server) FallsSilent(c *Clock) bool {
	if s.Silent || s.probes < MaxProbes || !c.Due(s.probeAt) {
		return false
	}
	s.Silent = true
	return true
}

// Probe reports whether one is to be sent now. Once probed, a server is probed until it answers, whether it matters or not.
func (s *Server) Probe(c *Clock, matters bool) bool {
	if !s.Reachable || !matters && s.probes == 0 || !c.Due(s.probeAt) {
		return false
	}
	s.probes, s.probeAt = s.probes+1, c.Now.Add(probeGap)
	c.Due(s.probeAt)
	return true
}

// ExpectedBack reports whether s is lost, but may be about to follow a server that has just been found.
func (s *Server) ExpectedBack(c *Clock, found *Server) bool {
	return !s.Reachable && s.LostAt.Before(found.FoundAt) && !s.FoundAt.IsZero() && !c.Due(found.FoundAt.Add(GoneAfter))
}
