package goals

import (
	"slices"

	"bt_executor/internal/ros"
)

// This file keeps the goals that a server has neither accepted nor rejected, and long denied having.
//
// Most were lost on the way, so they hold nobody up. But a slow server may yet accept one, so
// the stores keep it for as long as that server lives, and it is cancelled if it shows up.

// Servers takes the identities of an action's servers, which tell a restarted one from the one that got a goal.
func (l *Ledger) Servers(action string, ids []ros.GID) { l.server(action).ids = ids }

// Unanswered lists those goals. The caller must not change the slice or keep it.
func (l *Ledger) Unanswered() []*Goal { return l.unanswered }

func (l *Ledger) shelve(g *Goal) {
	l.unlist(g)
	l.makeDormant(g)
	l.unanswered = append(l.unanswered, g)
}

// unshelve reports whether g was unanswered.
func (l *Ledger) unshelve(g *Goal) bool {
	i := slices.Index(l.unanswered, g)
	if i >= 0 {
		l.unanswered, l.batch.Changed = slices.Delete(l.unanswered, i, i+1), true
	}
	return i >= 0
}

func (l *Ledger) writeOff(g *Goal, how string) {
	if l.unshelve(g) {
		l.event(Ended, g, how)
		l.forget(g)
	}
}

func (l *Ledger) reviewUnanswered() {
	for _, g := range slices.Clone(l.unanswered) {
		entry, _ := g.server.entry(g.ID)
		switch {
		case entry.State.Over():
			l.writeOff(g, entry.State.String())
		case !g.serverLives():
			l.writeOff(g, "its server has gone without answering")
		case l.due(g.sentAt.Add(maxAge)):
			l.writeOff(g, "its server has not answered it in a day")
		}
	}
}

// serverLives reports whether a server that g was sent to may still be there.
func (g *Goal) serverLives() bool {
	s := g.server
	known := len(g.sentTo) > 0 && len(s.ids) > 0
	return s.reachable && (!known || slices.ContainsFunc(g.sentTo, func(id ros.GID) bool { return slices.Contains(s.ids, id) }))
}
