package ledger

import "slices"

// State is where a goal is in its life.
type State uint8

// The states, in the order of a goal's life, by which they are compared. A goal is open up to Ending.
const (
	Queued     State = iota + 1 // wanted, and not yet sent
	Offered                     // sent, and neither accepted nor rejected
	Active                      // the server has it
	Ending                      // over on the server; its leaf waits for the result
	Unanswered                  // offered, and long denied. It holds nobody up, but stays in the stores: a slow server may yet accept it
	Missing                     // presumed over, without the server's word. It is cancelled should it show up
	Closed
)

// input is what has happened to a goal.
type input uint8

const (
	send     input = iota // nothing holds it back
	running               // any sign that the server has it
	over                  // the server names a final state
	rejected              // the server refuses it
	denied                // the server keeps saying that it has no such goal
	lost                  // the server has gone
	drop                  // we need know no more
	inputs
)

// transitions is the whole state machine. An input that a state does not list changes nothing.
// Whether a goal is wanted is no state: one that is not is cancelled for as long as it is Offered or Active.
var transitions = [...][inputs]State{
	Queued:     {send: Offered, drop: Closed},
	Offered:    {running: Active, over: Ending, rejected: Closed, denied: Unanswered, lost: Missing},
	Active:     {over: Ending, denied: Missing, lost: Missing},
	Ending:     {drop: Closed},
	Unanswered: {running: Active, over: Missing, rejected: Missing, lost: Missing, drop: Closed},
	Missing:    {running: Active, drop: Closed},
	Closed:     {},
}

const (
	maxWatched = 256 // goals that are Unanswered or Missing
	maxEnded   = 16  // for each server
)

// step is the only way from one state to another. how says, if the goal has ended, in what way.
func (l *Ledger) step(g *Goal, in input, how string) {
	from, to := g.state, transitions[g.state][in]
	if to == 0 {
		return
	}
	g.state = to
	if from > Ending && to <= Ending {
		l.reopen(g, from)
	}
	switch to {
	case Offered:
		g.SentAt = l.Now
		l.command(Send, g)
		l.event(Sent, g, g.noteSent())
	case Active:
		g.ProgressAt, g.cancel.retry, g.cancel.afterAccept = l.Now, Retry{inFlight: g.cancel.retry.inFlight}, false
		l.event(Accepted, g, "")
		l.remember(g)
	case Ending:
		g.EndedAt, g.ask.count = l.Now, 0
		g.ask.hasten(l.Now.Add(recheckDelay)) // the result is usually just behind
	case Missing, Closed:
		if from != Queued && from != Missing {
			l.event(Ended, g, how)
		}
	}
	if from <= Ending && to > Ending {
		l.leaveOpen(g, from)
	}
	if to >= Missing && !slices.Contains(g.Server.Ended, g) {
		l.forget(g)
	}
	if to == Closed {
		l.watched = without(l.watched, g.ID)
		l.command(Discard, g)
	}
	l.batch.Changed = l.batch.Changed || from == Unanswered
}

func (l *Ledger) leaveOpen(g *Goal, from State) {
	s := g.Server
	l.open = without(l.open, g.ID)
	l.command(Release, g)
	if from != Ending {
		g.EndedAt = l.Now
	}
	if from >= Active {
		if len(s.Ended) == maxEnded {
			l.forget(s.Ended[0])
			s.Ended = slices.Delete(s.Ended, 0, 1)
		}
		s.Ended = append(s.Ended, g)
	}
	if g.state != Closed {
		if len(l.watched) == maxWatched {
			l.step(l.watched[0], drop, "too many later goals have gone unanswered")
		}
		l.watched = append(l.watched, g)
	}
}

func (l *Ledger) reopen(g *Goal, from State) {
	l.watched, g.Server.Ended, l.open = without(l.watched, g.ID), without(g.Server.Ended, g.ID), append(l.open, g)
	g.cancel.since, g.cancel.stuck, g.ask = l.Now, false, Retry{}
	if from == Missing {
		l.event(Adopted, g, "it was presumed over, but is running")
	}
}
