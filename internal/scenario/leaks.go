package scenario

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"bt_executor/internal/goals/ledger"
)

const (
	// leakGrace is how long a server may work on a goal that no leaf wants before a cancel has reached it.
	leakGrace = 2 * time.Second
	// maxWindDown is how long the end of a run waits for slow servers to answer.
	maxWindDown = time.Minute
)

// windDown stops the executor, and gives it the time to cancel what is left.
func (r *run) windDown() {
	p := r.process
	if p.successor, p.errands = nil, nil; !p.ending {
		p.executor.Stop("the scenario is over", func(error) {}) // the servers know best what has ended
	}
	open := func(g *goal) bool { return !g.foreign && g.ended == never && g.cancelled == never }
	for end := r.now() + maxWindDown; r.now() < end && r.broken == nil && slices.ContainsFunc(r.goals, open); {
		r.advance(leakGrace)
	}
}

// leaks finds the goals that a server went on with, uncancelled, after their leaf had stopped running.
// What a server does with a cancel is the scenario's doing, and no leak.
func (r *run) leaks() (failures []Failure) {
	for _, g := range r.goals {
		if g.accepted == never || g.foreign {
			continue
		}
		from, to, owner := max(g.accepted, r.abandoned(g)), r.now(), "no leaf"
		for _, end := range []time.Duration{g.cancelled, g.ended} {
			if end != never {
				to = min(to, end)
			}
		}
		if g.leaf != nil {
			owner = g.leaf.node.Name()
		}
		if to-from > leakGrace {
			text := fmt.Sprintf("goal %s of %s leaked: it was not wanted from %v, but %s had no cancel for it by %v", ledger.ShortID(g.id), owner, from, g.action, to)
			failures = append(failures, Failure{r.Line, text, from, to})
		}
	}
	return failures
}

// abandoned returns when the run of a leaf that sent a goal came to its end.
func (r *run) abandoned(g *goal) time.Duration {
	if g.leaf == nil {
		return g.sent
	}
	runs := g.leaf.runs
	later := sort.Search(len(runs), func(i int) bool { return runs[i].from > g.sent })
	if later == 0 || runs[later-1].to == never {
		return r.Duration
	}
	return runs[later-1].to
}
