package nav2

import (
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file keeps goals out of a trap in Nav2's servers, and gets past one that is in it.
//
// Such a server reports a goal's end while its worker thread is still exiting. A goal
// that arrives then is accepted and parked: nothing works on it, its cancel never
// completes, and only the next goal, which aborts it, frees the server.

// workerExit is how long that thread is given. On a busy machine it has taken 4 ms.
const workerExit = 50 * time.Millisecond

// justEnded returns the goal whose end is too recent for next to be sent.
func (p *Policy) justEnded(next *ledger.Goal) *ledger.Goal {
	ended := next.Server.Ended
	if Of(next).Parks && len(ended) > 0 && !p.Due(ended[len(ended)-1].EndedAt.Add(workerExit)) {
		return ended[len(ended)-1]
	}
	return nil
}

// clears reports whether g was never begun, and next would free it: its server took the cancel
// long ago and has answered ever since, but has given no feedback, as it did for the goal before.
func (p *Policy) clears(next, g *ledger.Goal) bool {
	s := g.Server
	return Of(g).Parks && s == next.Server && !g.Wanted() && g.Report.State == ros.GoalCanceling && !g.FedBack &&
		len(s.Ended) > 0 && s.Ended[len(s.Ended)-1].FedBack && s.Answers() &&
		p.Expired(liveness.Latest(g.Report.ChangedAt, s.FoundAt).Add(ledger.StuckAfter))
}
