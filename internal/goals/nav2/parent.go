package nav2

import (
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file tells on whose behalf an inner goal was started.
//
// Status lists name no owners. The servers' own stamps decide, since the order in
// which their lists reach us means nothing after a partition or a stall.

// acceptWait is how long a navigator waits for an inner goal's accept before it aborts.
const acceptWait = 20 * time.Millisecond

// parentOf returns the ended goal of ours on s during which an inner goal began, if no one else's goal was accepted in between.
// It is not sure while the clocks, or a list that dates an end, are awaited, and then returns the earliest that it may be.
func (p *Policy) parentOf(s, innerServer *ledger.Server, listed *ledger.Report) (parent *ledger.Goal, sure bool) {
	clocksKnown := false
	for _, g := range slices.Backward(s.Ended) {
		if !mayLeak(g) || !slices.Contains(Of(g).Inner, innerServer.Name) || listed.SeenAt.Before(g.SentAt) {
			continue
		}
		clocksKnown = clocksKnown || p.readClocks(g)
		undated := !clocksKnown || g.Report.State.Over() && g.Report.Over == 0
		k := skewOf(innerServer, g)
		switch inner := k.remove(listed); {
		case undated && !p.Expired(g.EndedAt.Add(ledger.StuckAfter)):
			parent = g
		case inner.Accepted+k.doubt < g.Report.Accepted:
		case g.Report.Over != 0 && !outlived(g, inner):
			return parent, false // nor did any that ended before it
		case !outlived(g, inner) || turnedAway(g):
		case p.anyOuter(g, func(outer *ledger.Server) bool { return p.hasRival(outer, g, k.latest(inner)) }):
		default:
			return g, parent == nil
		}
	}
	return parent, false
}

// outlived reports whether g had not ended, but for lateAccept, when a later inner goal began.
func outlived(g *ledger.Goal, inner *ledger.Report) bool {
	switch sinceAccept := time.Duration(inner.Accepted - g.Report.Accepted); {
	case g.Report.Accepted == 0:
		return false
	case sinceAccept > 0 && sinceAccept <= lateAccept: // zero may be a paused simulator
		return true
	case g.Report.Over != 0:
		return time.Duration(inner.First-g.Report.Over) <= lateAccept
	}
	return inner.SeenAt.Sub(liveness.Latest(g.ProgressAt, g.Report.SeenAt)) <= lateAccept // its server died, some time after this
}

// hasRival reports whether someone else's goal on an outer server, accepted after g, may have started an inner goal that began by a stamp.
func (p *Policy) hasRival(outer *ledger.Server, g *ledger.Goal, began int64) bool {
	k := skewOf(outer, g)
	rival := func(id ros.GoalID, accepted int64) bool {
		accepted -= k.accepted
		return accepted >= g.Report.Accepted && accepted <= began && !p.Knows(g.Server, id) && !shutOut(g, outer, id)
	}
	return slices.ContainsFunc(outer.Recent, func(r *ledger.Report) bool { return rival(r.ID, r.Accepted) }) ||
		slices.ContainsFunc(outer.Latest, func(entry ros.GoalStatus) bool { return rival(entry.ID, entry.Stamp) })
}

// turnedAway reports whether g was aborted with no sign of having run. That is how the
// navigators, those that we do not know of too, exclude each other: the inner goals are another's.
func turnedAway(g *ledger.Goal) bool {
	began := g.Report.Accepted
	if onSimulatedTime(g) {
		began = g.Report.First
	}
	return g.Report.State == ros.GoalAborted && !g.FedBack && time.Duration(g.Report.Over-began) < acceptWait
}

// shutOut reports whether a goal on an outer server came while g ran, and was aborted without taking g's place.
func shutOut(g *ledger.Goal, outer *ledger.Server, id ros.GoalID) bool {
	return g.Report.State == ros.GoalCanceled && slices.ContainsFunc(outer.Recent, func(r *ledger.Report) bool {
		return r.ID == id && r.State == ros.GoalAborted && r.First-skewOf(outer, g).listed <= g.Report.LastActive
	})
}
