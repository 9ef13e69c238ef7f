package ledger

import (
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

// This file takes what servers say about our goals.

const (
	// recheckDelay is the pause before asking again after an answer that may have raced another.
	recheckDelay = 100 * time.Millisecond
	// longestAccept caps how long an offered goal that the server denies holds others up.
	longestAccept = time.Minute
)

// doubt is the evidence that a server does not have a goal.
type doubt struct {
	since       time.Time // the server may have been a new one; zero if not
	denials     int       // answers in a row that it has no such goal
	firstDenial time.Time
}

// GoalAnswered takes the answer to Send.
func (l *Ledger) GoalAnswered(g *Goal, accepted bool) {
	if l.Heard(g.Server); accepted {
		l.seenRunning(g)
	} else if l.step(g, rejected, "rejected"); g.state == Closed {
		l.conclude(g, Failed, g.Action+" rejected the goal")
	}
}

// CancelAnswered takes the answer to the goal's latest Cancel.
func (l *Ledger) CancelAnswered(g *Goal, answer ros.CancelAnswer) {
	l.Heard(g.Server)
	g.cancel.retry.inFlight, g.cancel.answered = false, true
	if answer == ros.CancelUnknown {
		// A cancel that overtook its goal says nothing of the goal, however late it is answered.
		if g.state == Offered || g.cancel.afterAccept {
			l.seenDenied(g)
		}
		return
	}
	switch l.seenRunning(g); answer {
	case ros.CancelAccepted:
		g.cancel.retry.At = l.Now.Add(LongestCancelGap) // from here on, only to notice a restart
	case ros.CancelTerminated:
		g.ask.hasten(l.Now.Add(recheckDelay))
	}
}

// ResultAnswered takes the answer to the goal's latest AskResult.
func (l *Ledger) ResultAnswered(g *Goal, state ros.GoalState) {
	l.Heard(g.Server)
	switch {
	case state.Over() && g.state <= Ending:
		g.Report.State = state
		l.step(g, over, "")
		l.finish(g)
	case g.state == Active:
		l.askSoon(g)
		l.seenDenied(g)
	}
}

// Feedback notes a feedback message for any client's goal, which came some time ago, and returns the goal
// if it is an open one of ours. Unless news is true, nothing has changed that needs a Poll.
func (l *Ledger) Feedback(s *Server, id ros.GoalID, ago time.Duration) (g *Goal, news bool) {
	at := l.Now.Add(-ago)
	news = s.Doubted()
	l.heard(s, at)
	if g = find(l.open, id); g != nil && g.Live() {
		news = news || g.state == Offered
		l.seenRunning(g)
		g.ProgressAt, g.FedBack = liveness.Latest(g.ProgressAt, at), true
	}
	if late := find(s.Ended, id); late != nil && late.state == Missing { // a goodbye has overtaken it
		late.ProgressAt, news = liveness.Latest(late.ProgressAt, at), true
	} else if late == nil && g == nil {
		s.noteFeedback(at, id)
	}
	return g, news
}

// AwaitsFeedback reports whether a server's feedback could be news. If not, it may wait until something else is to be told, or for the next Poll.
// Of what waits only the newest is kept, whichever goal it is for. So a goal that is ended for lack of feedback awaits it too.
func (l *Ledger) AwaitsFeedback(s *Server) bool {
	awaits := func(g *Goal) bool {
		return g.Server == s && (g.state == Offered || g.Wanted() && g.Limits.Feedback < Forever)
	}
	return s.Doubted() || slices.ContainsFunc(l.open, awaits) || slices.ContainsFunc(s.Ended, func(g *Goal) bool { return g.state == Missing })
}

// Status takes a server's list of goals. The ledger keeps the slice.
func (l *Ledger) Status(s *Server, list []ros.GoalStatus) {
	if !s.take(l.Now, list) {
		return
	}
	l.Heard(s)
	for _, active := range s.Active {
		if g := find(l.watched, active.ID); g != nil {
			l.seenRunning(g)
		}
	}
	for _, g := range s.Ended {
		if g.Report.State.Over() && g.Report.Over == 0 { // its result came first
			s.update(l.Now, g.ID, &g.Report)
		}
	}
	l.each(l.open, func(g *Goal) {
		if g.Server == s && g.Live() && !l.lookUp(g) && g.state == Active {
			l.askSoon(g) // the server has restarted, or the list is older than the accept: asking tells which
		}
	})
}

// lookUp applies what the server's latest list says of a live goal, and reports whether it is listed.
func (l *Ledger) lookUp(g *Goal) bool {
	if !g.Server.update(l.Now, g.ID, &g.Report) {
		return false
	}
	if g.Report.State.Active() {
		l.seenRunning(g)
	} else if g.Report.State.Over() {
		if l.step(g, over, ""); !g.Wanted() || g.superseded() {
			l.finish(g) // nobody needs the result
		}
	}
	return true
}

func (l *Ledger) seenRunning(g *Goal) {
	g.doubt = doubt{}
	l.step(g, running, "")
}

// seenDenied takes the server's word that it has no such goal. Denials that come together
// may have raced the accept. A goal never accepted may yet be, by a slow server or
// over a network that held it back, so it must be denied for longer.
func (l *Ledger) seenDenied(g *Goal) {
	if g.doubt.denials++; g.doubt.denials == 1 {
		g.doubt.firstDenial = l.Now
	}
	switch since := l.Now.Sub(g.doubt.firstDenial); {
	case g.state == Active && since >= FirstCancelGap:
		l.conclude(g, Failed, g.Action+" no longer knows the goal: it must have restarted")
		g.Server.Strike(g.ID)
		l.step(g, denied, "unknown to the server")
	case g.state == Offered && since >= liveness.SilenceLimit && l.Now.Sub(g.SentAt) >= min(g.Limits.Accept, longestAccept):
		l.step(g, denied, "")
	}
}

// suspectRestart has a goal asked about more often, since its server may have lost it.
func (l *Ledger) suspectRestart(g *Goal) {
	if g.doubt.since.IsZero() {
		g.doubt.since, g.ask.count = l.Now, 0
	}
}

func (l *Ledger) askSoon(g *Goal) {
	l.suspectRestart(g)
	g.ask.hasten(l.Now.Add(recheckDelay))
}

func cancelledByOthers(g *Goal) string { return "someone else cancelled the goal on " + g.Action }

// finish closes a goal that is Ending.
func (l *Ledger) finish(g *Goal) {
	switch l.step(g, drop, g.ending()); g.Report.State {
	case ros.GoalSucceeded:
		l.conclude(g, Succeeded, "")
	case ros.GoalCanceled:
		l.conclude(g, Failed, cancelledByOthers(g))
	default:
		l.conclude(g, Failed, g.Action+" aborted the goal")
	}
}
