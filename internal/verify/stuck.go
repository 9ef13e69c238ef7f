package verify

import (
	"slices"
)

// This file finds the states from which the tree can no longer finish or start over.

// graph is the ticks of the main tree, with no order.
type graph struct {
	source vertex // the state whose moves are being made
	edges  []edge
	ends   []vertex // from which a tick can end a run or a round
	stuck  []bool   // by vertex; at first, for each state that is to be judged
}

type edge struct{ from, to vertex }

func (s *search) link(to vertex) {
	if e := (edge{s.from, to}); s.from != none && s.from != to && s.tree.Graft() == nil && (len(s.edges) == 0 || s.edges[len(s.edges)-1] != e) {
		s.edges = append(s.edges, e)
		s.budget.memory += edgeSize
	}
}

func (s *search) noteEnd(ended bool) {
	if ended && (len(s.ends) == 0 || s.ends[len(s.ends)-1] != s.from) {
		s.ends = append(s.ends, s.from)
	}
}

// findStuck goes back from every end.
func (s *search) findStuck() {
	byTarget := func(e edge, to vertex) int { return int(e.to - to) }
	slices.SortFunc(s.edges, func(a, b edge) int { return byTarget(a, b.to) })
	seen := make([]bool, len(s.stuck))
	for open := s.ends; len(open) > 0; {
		v := open[len(open)-1]
		if open = open[:len(open)-1]; seen[v] {
			continue
		}
		seen[v], s.stuck[v] = true, false
		for i, _ := slices.BinarySearchFunc(s.edges, v, byTarget); i < len(s.edges) && s.edges[i].to == v; i++ {
			open = append(open, s.edges[i].from)
		}
	}
	for v, stuck := range s.stuck {
		if way := s.trails[v]; stuck && way.from != none && way.move.Move == Tick { // so that something runs, to be named
			s.findings = append(s.findings, finding{property: int(Finishes), way: way})
			return
		}
	}
	if s.stuck[0] { // each tick ends, but only as a guard has it
		s.findings = append(s.findings, finding{property: int(Finishes), way: trail{from: 0}})
	}
}
