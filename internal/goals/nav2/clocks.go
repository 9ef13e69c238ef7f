package nav2

import (
	"time"

	"bt_executor/internal/goals/ledger"
)

// This file puts the stamps of servers on different computers on one clock.

// onSimulatedTime reports whether a goal's stamp is too far from its server's system time to be that. All servers share a simulator's.
func onSimulatedTime(g *ledger.Goal) bool {
	return time.Duration(g.Report.First-g.Report.Accepted).Abs() > 24*time.Hour
}

// readClocks reports whether those of all the servers that a goal's sweep compares are known.
func (p *Policy) readClocks(g *ledger.Goal) bool {
	known := p.ReadClock(g.Server)
	for _, names := range [...][]string{Of(g).Inner, Of(g).Peers} {
		for _, name := range names {
			known = p.ReadClock(p.Server(name)) && known
		}
	}
	return known
}

// skew is how far a server's stamps are ahead of those of a goal's own server.
type skew struct {
	listed, accepted int64
	// doubt is how much later than its stamp says a goal may have been accepted.
	doubt int64
}

// skewOf takes two clocks to be as close as their readings allow, and so one computer's to be the same.
func skewOf(s *ledger.Server, g *ledger.Goal) skew {
	least, most := s.Offset.Least-g.Server.Offset.Most, s.Offset.Most-g.Server.Offset.Least
	ahead := min(max(0, least), most)
	switch {
	case s == g.Server:
		return skew{}
	case onSimulatedTime(g):
		return skew{listed: int64(ahead)}
	}
	return skew{listed: int64(ahead), accepted: int64(ahead), doubt: int64(min(ahead-least, statusSkew))}
}

// remove returns a report with the stamps that the goal's own server would have given it.
func (k skew) remove(r *ledger.Report) *ledger.Report {
	moved := *r
	moved.Accepted, moved.First = r.Accepted-k.accepted, r.First-k.listed
	return &moved
}

// latest is when an inner goal may have begun, for the sake of someone else's claim to it. Clocks that seem to be the same are taken to be.
func (k skew) latest(inner *ledger.Report) int64 {
	if k.accepted == 0 {
		return inner.Accepted
	}
	return inner.Accepted + k.doubt
}
