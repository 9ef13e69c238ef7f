package nav2

import (
	"time"

	"bt_executor/internal/goals/ledger"
)

// This file puts the stamps of servers on different computers on one clock.

// simulated is how far from its system time a server's ROS time must be to count as a simulator's, which all servers share.
const simulated = 24 * time.Hour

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
	case time.Duration(g.Report.First-g.Report.Accepted).Abs() > simulated:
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
