package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/yamlfile"
)

// stint is a time for which a server had a goal, or a node ran.
type stint struct {
	span
	who string
}

func (r *run) expectExclusive(x *expectation, e entry) func() string {
	var actions, known []string
	var nodes []*role
	for name := range r.wiring.actions {
		known = append(known, short(name))
	}
	before := len(r.Errors)
	for _, item := range yamlfile.List(e, subjectExclusive) {
		name := r.text(item)
		if full := r.resolve(name); r.wiring.actions[full] != "" {
			actions = append(actions, full)
			continue
		}
		found := r.someNodes(item.Line, name, known...)
		if found != nil && !slices.ContainsFunc(found, (*role).mayRun) {
			r.Errorf(item.Line, "%s never runs, so this says nothing about it", name)
		}
		for _, n := range found {
			if !slices.Contains(nodes, n) {
				nodes = append(nodes, n)
			}
		}
	}
	if len(actions) == 0 && len(nodes) < 2 && len(r.Errors) == before {
		r.Errorf(e.Line, "%s needs an action or at least two nodes, or it could never fail", subjectExclusive)
	}
	return func() string { return overlap(r.stints(actions, nodes), x) }
}

func (r *run) stints(actions []string, nodes []*role) (all []stint) {
	for _, g := range r.goals {
		if g.accepted != never && slices.Contains(actions, g.action) {
			all = append(all, stint{span{g.accepted, g.ended}, "goal " + ledger.ShortID(g.id) + " on " + g.action})
		}
	}
	for _, n := range nodes {
		for _, player := range n.players {
			for _, run := range player.runs {
				all = append(all, stint{run, n.Name()})
			}
		}
	}
	return all
}

// overlap names the first two stints that share some time in the window. A handover within one tick is none.
func overlap(stints []stint, x *expectation) string {
	slices.SortStableFunc(stints, func(a, b stint) int { return cmp.Compare(a.from, b.from) })
	var latest stint // to end, of those so far
	for _, s := range stints {
		if s.from = max(s.from, x.from); s.to == never || s.to > x.to {
			s.to = x.to
		}
		if shared := min(s.to, latest.to); shared > s.from {
			verdict := fmt.Sprintf("expected one at a time %s, but %s and %s both ran from %v to %v", x.window(), latest.who, s.who, s.from, shared)
			x.span = span{s.from, shared}
			return verdict
		}
		if s.to > latest.to {
			latest = s
		}
	}
	return ""
}
