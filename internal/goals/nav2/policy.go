// Package nav2 is the ledger's policy for servers with Nav2's habits: they leave inner goals
// running (sweep.go), and they park a goal that comes just as the last one ends (parked.go).
// A goal whose Terms name no Habits is left to the ledger alone. It may import ledger, liveness and ros.
package nav2

import (
	"slices"

	"bt_executor/internal/goals/ledger"
)

// Habits are a goal's Terms. Their JSON form is stored in journals.
type Habits struct {
	// Inner are the actions that the server calls on a goal's behalf, and may leave running.
	Inner []string `json:"inner,omitempty"`
	// Peers are other servers that call the same inner actions.
	Peers []string `json:"peers,omitempty"`
	// SweepOnAbort extends the sweep of Inner to a goal that the server aborts. It is wrong
	// for a server that aborts because someone else has sent a goal to an inner action.
	SweepOnAbort bool `json:"sweep_on_abort,omitempty"`
	// Parks says that the server can park a goal.
	Parks bool `json:"-"`
}

// Of returns a goal's habits.
func Of(g *ledger.Goal) Habits {
	habits, _ := g.Terms.(Habits)
	return habits
}

// Policy implements ledger.Policy.
type Policy struct {
	*ledger.Ledger
	// suspects has, for a server, the ended goals of ours that seem to have leaked but cannot be judged yet.
	suspects map[*ledger.Server][]*ledger.Goal
	// inner has the inner servers that any of its ended goals has named.
	inner map[*ledger.Server][]*ledger.Server
}

// New returns the policy for a ledger.
func New(l *ledger.Ledger) *Policy {
	return &Policy{l, map[*ledger.Server][]*ledger.Goal{}, map[*ledger.Server][]*ledger.Server{}}
}

// Blocker implements ledger.Policy.
func (p *Policy) Blocker(next *ledger.Goal, conflicts []*ledger.Goal) *ledger.Goal {
	if i := slices.IndexFunc(conflicts, func(g *ledger.Goal) bool { return !p.passes(next, g) }); i >= 0 {
		return conflicts[i]
	}
	if g := p.unswept(next); g != nil {
		return g
	}
	return p.justEnded(next)
}

// Review implements ledger.Policy.
func (p *Policy) Review(s *ledger.Server) {
	for _, g := range p.Goals() {
		if g.Server == s && g.Live() && len(Of(g).Inner) > 0 {
			p.readClocks(g) // while its server lives
		}
		if g.Server == s && p.seemsParked(g) {
			p.Stall(g)
		}
	}
	p.sweep(s)
}

// Keeps implements ledger.Policy. Whoever ends our goals after our death needs those that may
// have leaked, and the later ones too, so as not to take them for someone else's.
func (p *Policy) Keeps(g *ledger.Goal) bool {
	ended, suspects := g.Server.Ended, p.suspects[g.Server]
	if !g.Recorded() && len(suspects) == 0 {
		return false
	}
	return slices.ContainsFunc(ended[:slices.Index(ended, g)+1], func(earlier *ledger.Goal) bool {
		return slices.Contains(suspects, earlier) || earlier.Recorded() && p.awaitsSweep(earlier) && !p.Expired(earlier.EndedAt.Add(sweepWindow))
	})
}
