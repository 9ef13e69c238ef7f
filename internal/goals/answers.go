package goals

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file takes what servers say about goals.

// recheckDelay is the pause before asking again after an answer that may have raced another.
const recheckDelay = 100 * time.Millisecond

// Stored says that every store knows the goal, so that it may be sent.
func (l *Ledger) Stored(g *Goal) { g.stored = true }

// GoalAnswered takes the answer to Send.
func (l *Ledger) GoalAnswered(now time.Time, g *Goal, yes bool) {
	l.hear(now, g.server)
	switch {
	case yes:
		l.seenActive(g)
	case g.phase == sent:
		g.rejected = true
		l.end(g, "rejected")
		l.conclude(g, Failed, g.Action+" rejected the goal")
	default:
		l.writeOff(g, "rejected")
	}
}

// CancelAnswered takes the answer to the goal's latest Cancel.
func (l *Ledger) CancelAnswered(now time.Time, g *Goal, answer ros.CancelAnswer) {
	l.hear(now, g.server)
	g.cancel.inFlight, g.cancelAnswered = false, true
	if !g.live() {
		return
	}
	if answer == ros.CancelUnknown {
		// A cancel that overtook its goal says nothing of the goal, however late it is answered.
		if g.phase == sent || g.cancelAfterAccept {
			l.denied(g)
		}
		return
	}
	l.seenActive(g)
	switch answer {
	case ros.CancelAccepted:
		g.cancel.at = now.Add(longestCancelGap) // from here on, only to notice a restart
	case ros.CancelTerminated:
		g.ask.hasten(now.Add(recheckDelay))
	}
}

// ResultAnswered takes the answer to the goal's latest AskResult.
func (l *Ledger) ResultAnswered(now time.Time, g *Goal, state ros.GoalState, result rosmsg.Message) {
	l.hear(now, g.server)
	switch {
	case g.phase == closed:
	case state.Over():
		g.state, g.result = state, result
		l.finish(g)
	case g.phase == accepted:
		g.doubt(now)
		g.ask.hasten(now.Add(recheckDelay))
		l.denied(g)
	}
}

// Feedback notes a feedback message for any client's goal, and returns the goal if it is an
// open one of ours. Unless news is true, nothing has changed that needs a Poll.
func (l *Ledger) Feedback(now time.Time, action string, id ros.GoalID) (g *Goal, news bool) {
	s := l.server(action)
	news = s.silent || s.unanswered > 1
	l.hear(now, s)
	if g = find(l.goals, id); g != nil && g.live() {
		news = news || g.phase == sent
		l.seenActive(g)
		g.progressAt, g.fedBack = now, true
	}
	if g == nil && find(s.ended, id) == nil {
		if _, listed := s.entry(id); !listed {
			s.unlisted, s.unlistedAt = id, now
		}
	}
	return g, news
}

// Status takes a server's list of goals. The ledger keeps the slice.
func (l *Ledger) Status(now time.Time, action string, list []ros.GoalStatus) {
	s := l.server(action)
	if s.superseded(now, list) {
		return
	}
	l.hear(now, s)
	s.setStatus(now, list)
	for _, active := range s.active {
		if g := find(l.dormant, active.ID); g != nil {
			l.seenActive(g)
		}
	}
	for _, g := range s.ended {
		if !g.state.Over() || g.listedOver != 0 {
			continue
		}
		if entry, listed := s.entry(g.ID); listed {
			g.note(entry)
		}
	}
	for _, g := range l.snapshot() {
		if g.server == s && g.live() && !l.lookUp(g) && g.phase == accepted {
			// The server has restarted, or the list is older than the accept: asking tells which.
			g.doubt(now)
			g.ask.hasten(now.Add(recheckDelay))
		}
	}
}

// lookUp applies what the server's latest list says of g, and reports whether it is listed.
func (l *Ledger) lookUp(g *Goal) bool {
	entry, listed := g.server.entry(g.ID)
	if !listed {
		return false
	}
	g.note(entry)
	switch {
	case entry.State.Active():
		if g.state != entry.State {
			g.state, g.stateAt = entry.State, l.now
			l.noticeCancel(g)
		}
		l.seenActive(g)
	case entry.State.Over():
		l.seenOver(g, entry.State)
	}
	return true
}

// seenActive takes any sign that the server has the goal.
func (l *Ledger) seenActive(g *Goal) {
	if g.phase == closed && slices.Contains(l.dormant, g) {
		l.revive(g)
	}
	if !g.live() {
		return
	}
	g.denials, g.doubtedAt = 0, time.Time{}
	if g.phase == sent {
		g.phase, g.progressAt = accepted, l.now
		g.cancel, g.cancelAfterAccept = retry{inFlight: g.cancel.inFlight}, false
		l.event(Accepted, g, "")
		l.remember(g)
	}
}

// revive reopens a dormant goal.
func (l *Ledger) revive(g *Goal) {
	l.dormant = slices.DeleteFunc(l.dormant, func(other *Goal) bool { return other == g })
	l.leaveSweep(g)
	l.goals = append(l.goals, g)
	g.phase, g.abandonedAt, g.ask, g.denials, g.reportedStuck = sent, l.now, retry{}, 0, false
	if !l.unshelve(g) {
		l.event(Adopted, g, "it was presumed over, but is running")
	}
}

// seenOver takes a final state from the status topic, which carries no result.
func (l *Ledger) seenOver(g *Goal, state ros.GoalState) {
	g.state = state
	if l.noticeCancel(g); !g.wanted {
		l.finish(g)
		return
	}
	g.phase, g.endedAt = ending, l.now
	g.ask.count = 0
	g.ask.hasten(l.now.Add(recheckDelay)) // the result is usually just behind
}

// denied takes the server's word that it has no such goal. Denials that come together
// may have raced the accept. A goal never accepted may yet be, by a slow server or
// over a network that held it back, so it must be denied for longer.
func (l *Ledger) denied(g *Goal) {
	if g.denials++; g.denials == 1 {
		g.firstDenial = l.now
	}
	switch {
	case g.phase == accepted && l.now.Sub(g.firstDenial) >= firstCancelGap:
		l.presumeOver(g, "unknown to the server", g.Action+" no longer knows the goal: it must have restarted")
	case g.phase == sent && l.now.Sub(g.firstDenial) >= silenceLimit && l.now.Sub(g.sentAt) >= min(g.Limits.Accept, longestAccept):
		l.shelve(g)
	}
}

// longestAccept caps how long an unanswered goal that the server denies holds others up.
const longestAccept = time.Minute

// finish closes a goal that the server has brought to a final state.
func (l *Ledger) finish(g *Goal) {
	l.noticeCancel(g)
	l.end(g, g.state.String())
	switch g.state {
	case ros.GoalSucceeded:
		l.conclude(g, Succeeded, "")
	case ros.GoalCanceled:
		l.conclude(g, Failed, "someone else cancelled the goal on "+g.Action)
	default:
		l.conclude(g, Failed, g.Action+" aborted the goal"+errorDetail(g.result))
	}
}

// errorDetail quotes the fields in which Nav2 and its like say what went wrong.
func errorDetail(result rosmsg.Message) string {
	detail := ""
	if code := result.Int("error_code"); code != 0 {
		detail = fmt.Sprintf(" with error code %d", code)
	}
	if text := result.Text("error_msg"); text != "" {
		detail += ": " + text
	}
	return detail
}

// presumeOver closes a goal without the server's word on it, and keeps watching for it.
func (l *Ledger) presumeOver(g *Goal, how, reason string) {
	l.conclude(g, Failed, reason)
	g.server.active = slices.DeleteFunc(g.server.active, func(a activeGoal) bool { return a.ID == g.ID })
	l.close(g, how)
	l.makeDormant(g)
}

func (l *Ledger) makeDormant(g *Goal) {
	if len(l.dormant) == maxDormant {
		l.writeOff(l.dormant[0], "too many later goals have gone unanswered")
		l.command(Discard, l.dormant[0])
		l.dormant = slices.Delete(l.dormant, 0, 1)
	}
	l.dormant = append(l.dormant, g)
}

// end closes a goal for good.
func (l *Ledger) end(g *Goal, how string) {
	l.close(g, how)
	l.command(Discard, g)
}

func (l *Ledger) close(g *Goal, how string) {
	if g.phase != queued {
		l.event(Ended, g, how)
	}
	if g.phase != ending {
		g.endedAt = l.now
	}
	ran := g.phase >= accepted || g.state != ros.GoalUnknown
	if l.unlist(g); ran {
		g.server.last = g
	}
	if !ran || !l.joinSweep(g) {
		l.forget(g)
	}
}

func (l *Ledger) unlist(g *Goal) {
	g.phase = closed
	l.goals = slices.DeleteFunc(l.goals, func(other *Goal) bool { return other == g })
	l.command(Release, g)
}

// conclude gives a wanted goal's leaf its answer.
func (l *Ledger) conclude(g *Goal, outcome Outcome, reason string) {
	if g.wanted {
		g.wanted, g.outcome, g.reason, g.abandonedAt = false, outcome, reason, l.now
		l.batch.Changed = true
	}
}
