package nav2

import (
	"path"
	"slices"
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

const (
	// workerExit is how long that thread is given. On a busy machine it has taken 4 ms.
	workerExit = 50 * time.Millisecond
	// slowestExit is the longest that it is believed ever to take.
	slowestExit = time.Second
	// firstFeedback is how long a goal that has begun is given to show it.
	firstFeedback = time.Second
)

// justEnded returns the goal whose end is too recent for next to be sent.
func (p *Policy) justEnded(next *ledger.Goal) *ledger.Goal {
	ended := next.Server.Ended
	if Of(next).Parks && len(ended) > 0 && !p.Due(ended[len(ended)-1].EndedAt.Add(workerExit)) {
		return ended[len(ended)-1]
	}
	return nil
}

// seemsParked reports whether an update has given no feedback since the goal before it ended. It cannot keep clear of
// that end, which may have been the goal's own. To send it again costs little, and is tried once.
func (p *Policy) seemsParked(g *ledger.Goal) bool {
	prev := g.Updates()
	return prev != nil && Of(g).Parks && g.Wanted() && g.State() == ledger.Active && !g.FedBack && !g.Stalled() &&
		!prev.Live() && !prev.Stalled() && p.Expired(liveness.Latest(prev.EndedAt, g.ProgressAt).Add(firstFeedback))
}

// passes reports whether next need not wait for g, which seems to be parked: its server
// took the cancel long ago and has answered ever since, but has given no feedback.
func (p *Policy) passes(next, g *ledger.Goal) bool {
	s := g.Server
	// Had it begun, it would have given feedback as others did.
	mute := Of(g).Parks && slices.ContainsFunc(s.Ended, func(earlier *ledger.Goal) bool { return earlier.FedBack })
	// A server runs one goal at a time, so there one sign is enough. Another server must be sure that g does not run.
	parked := cameAsAnotherEnded(g) && mute || frees(next, s) && (cameAsAnotherEnded(g) || mute)
	return parked && !g.Wanted() && g.Report.State == ros.GoalCanceling && !g.FedBack && s.Answers() &&
		p.Expired(liveness.Latest(g.Report.ChangedAt, s.FoundAt).Add(ledger.StuckAfter))
}

// frees reports whether next is sure to put a goal on s. Every navigation calls follow_path.
func frees(next *ledger.Goal, s *ledger.Server) bool {
	return Of(next).Parks && (s == next.Server || path.Base(s.Name) == "follow_path" && slices.Contains(Of(next).Inner, s.Name))
}

func cameAsAnotherEnded(g *ledger.Goal) bool {
	return slices.ContainsFunc(g.Server.Recent, func(r *ledger.Report) bool {
		return r.Accepted < g.Report.Accepted && time.Duration(g.Report.First-r.Over).Abs() <= slowestExit
	})
}
