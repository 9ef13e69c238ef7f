package ledger

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file acts when a server has not said what it should have.

const (
	// An open get_result is normally answered. It is repeated, ever more rarely, in case it was lost.
	firstAskGap   = 5 * time.Second
	longestAskGap = 5 * time.Minute
	// resultWait is how long a leaf waits for the result of a goal that the status list shows as over.
	resultWait = 2 * time.Second
	// restartGrace is how long a server that has just been found anew may take to speak of an earlier goal.
	restartGrace = time.Second
	// maxAge is when a goal that nothing is heard of is given up.
	maxAge = 24 * time.Hour
)

// supervise applies an open goal's deadlines, and keeps its result asked for.
func (l *Ledger) supervise(g *Goal) {
	l.superviseUpdated(g)
	s, doubted := g.Server, !g.doubt.since.IsZero()
	switch {
	case g.state == Ending && l.Expired(g.EndedAt.Add(resultWait)):
		l.finish(g)
	case g.Wanted() && g.state == Offered && l.Expired(g.SentAt.Add(g.Limits.Accept)):
		l.Abandon(g, fmt.Sprintf("%s neither accepted nor rejected the goal in %v", g.Action, g.Limits.Accept))
	case g.Wanted() && g.state == Offered && doubted && l.Expired(g.doubt.since.Add(restartGrace)):
		l.Abandon(g, g.Action+" has not answered the goal, and was found anew: it must have restarted")
	case g.Wanted() && g.state == Active && l.Expired(g.ProgressAt.Add(g.Limits.Feedback)):
		l.Abandon(g, fmt.Sprintf("%s sent no feedback for %v", g.Action, g.Limits.Feedback))
	case g.Live() && !s.Reachable && l.Due(liveness.Latest(s.LostAt, g.cancel.since).Add(liveness.GoneAfter)) && l.Due(g.SentAt.Add(maxAge)):
		l.step(g, lost, "its server has not been seen again")
	}
	l.reportStuck(g)
	if (g.state == Active || g.state == Ending) && s.Open && l.Due(g.ask.At) {
		gap := firstAskGap
		if g.state == Ending || doubted {
			gap = 2 * recheckDelay
		}
		l.Due(g.ask.Sent(l.Now, gap, longestAskGap))
		l.command(AskResult, g)
	}
}

// writeOff lets go of an Unanswered goal once no server that it was sent to can accept it.
func (l *Ledger) writeOff(g *Goal) {
	if g.state != Unanswered {
		return
	}
	s, sentTo := g.Server, g.record.servers
	replaced := len(sentTo) > 0 && len(s.ids) > 0 && !slices.ContainsFunc(sentTo, func(id ros.GID) bool { return slices.Contains(s.ids, id) })
	switch entry, _ := s.Entry(g.ID); {
	case entry.State.Over():
		l.step(g, over, entry.State.String())
	case replaced || !s.Reachable:
		l.step(g, lost, "its server has gone without answering")
	case l.Due(g.SentAt.Add(maxAge)):
		l.step(g, lost, "its server has not answered it in a day")
	}
}
