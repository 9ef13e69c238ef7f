package verify

import (
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/formula"
	"bt_executor/internal/spelling"
)

// This file judges the state after a tick.

const (
	// maxSuppositions bounds the ways in which the terms of one formula are tried, after one tick.
	maxSuppositions = 1 << 16
	// maxViolations bounds those of one property, in one exploration.
	maxViolations = 6
)

type rules struct {
	goals    []goal
	stops    []stop
	terms    map[*formula.Formula]term
	instants []*bt.Node // that a term asks about
	trials   int
	tooHard  *formula.Formula // that has used up its trials
}

// goal is a leaf that needs a resource while it runs.
type goal struct {
	*bt.Node
	resource string // "" if it is not known
	drives   bool
	moves    bool // it is known to, by a goal
}

// sharedWith returns the resource that two goals both want, or "". A goal that moves the robot takes the base from one that has it.
func (g goal) sharedWith(other goal) string {
	switch {
	case g.resource == other.resource:
		return g.resource
	case g.resource == bt.Base && other.moves, other.resource == bt.Base && g.moves:
		return bt.Base
	}
	return ""
}

// stop is an emergency condition, with the leaves that may drive while it holds.
type stop struct {
	*Condition
	own map[*bt.Node]bool
}

// term is what a name stands for. Any one of them makes it true.
type term struct {
	nodes      []*bt.Node
	conditions []*Condition
	scripts    []*program
}

// finding is a violation whose story has yet to be told.
type finding struct {
	property int
	culprits [2]*bt.Node
	stop     *Condition
	way      trail
}

func (m *model) findRules() error {
	for _, n := range m.nodes {
		e, _ := m.withLiterals(n)
		if e.Spec.Unknown && m.isNamedCondition(n) {
			continue
		}
		g := goal{Node: n, moves: e.Moves() && !e.Spec.Instant}
		g.resource, g.drives = e.Demand()
		if g.drives || g.resource != "" {
			if m.goals = append(m.goals, g); isInstant(n) {
				m.instants = append(m.instants, n)
			}
		}
	}
	m.findStops()
	m.terms = map[*formula.Formula]term{}
	var errs []error
	for _, f := range m.opts.Never {
		for t := range f.Terms {
			if err := m.findTerm(t); err != nil {
				errs = append(errs, NeverError{f, err})
			}
		}
	}
	return errors.Join(errs...)
}

// goalOf returns the zero goal for a node that is none.
func (r *rules) goalOf(n *bt.Node) goal {
	if i := slices.IndexFunc(r.goals, func(g goal) bool { return g.Node == n }); i >= 0 {
		return r.goals[i]
	}
	return goal{}
}

func (m *model) findStops() {
	inMain := func(c *Condition) bool { return c.Emergency && slices.ContainsFunc(c.Nodes, m.tree.Owns) }
	if !m.opts.Unguarded && !slices.ContainsFunc(m.conditions, inMain) && slices.ContainsFunc(m.goals, func(g goal) bool { return g.drives }) {
		c := newCondition()
		c.Topic, c.Emergency, m.conditions = stopTopic, true, append(m.conditions, c)
		m.share(c.input)
	}
	for _, c := range m.conditions {
		if !c.Emergency {
			continue
		}
		s := stop{c, map[*bt.Node]bool{}}
		for _, other := range m.conditions {
			for _, n := range other.Nodes {
				if other == c || isStop(c) && isStop(other) && other.Topic == c.Topic {
					for _, top := range ownBranch(n) {
						s.own[top] = true
					}
				}
			}
		}
		for _, n := range m.nodes {
			s.own[n] = s.own[n] || s.own[n.Parent()]
		}
		m.stops = append(m.stops, s)
	}
}

func (m *model) findTerm(f *formula.Formula) error {
	var t term
	if f.Op == formula.Holds {
		t.conditions = slices.DeleteFunc(slices.Clone(m.conditions), func(c *Condition) bool { return !c.answersTo(f.Name) })
		for _, n := range m.nodes {
			if p := m.scripts[n]; p != nil && len(p.writes) == 0 && n.AnswersTo(f.Name) {
				t.scripts = append(t.scripts, p)
				m.share(p.condition.input)
			}
		}
		if m.terms[f] = t; len(t.conditions)+len(t.scripts) == 0 {
			return m.noCondition(f.Name)
		}
		return nil
	}
	var names []string
	for _, n := range m.nodes {
		if names = append(names, n.Name()); !n.AnswersTo(f.Name) {
			continue
		}
		if n.Kind() == bt.KindCondition {
			return fmt.Errorf("%.80q is a condition (%s); to ask whether it holds, leave out running()", f.Name, n.Location())
		}
		if t.nodes = append(t.nodes, n); isInstant(n) {
			m.instants = append(m.instants, n)
		}
	}
	for _, g := range m.orders {
		if names = append(names, g.Root().Name()); g.Root().Name() == f.Name {
			t.nodes = append(t.nodes, g.Root().Child())
		}
	}
	for _, g := range m.goals {
		if names = append(names, g.resource); g.resource == f.Name || f.Name == bt.Base && g.drives {
			t.nodes = append(t.nodes, g.Node)
		}
	}
	if m.terms[f] = t; t.nodes == nil {
		return fmt.Errorf("the tree has no node or resource %.80q%s", f.Name, spelling.Hint(f.Name, slices.DeleteFunc(names, func(name string) bool { return name == "" })))
	}
	return nil
}

// isInstant reports whether a node runs only within a tick.
func isInstant(n *bt.Node) bool { return n.Kind() == bt.KindAction && n.Element().Spec.Instant }

func (r *rules) identify(id []byte) []byte {
	for _, n := range r.instants {
		id = appendFlags(id, n.Attached() && n.Visited())
	}
	return id
}

// inUse reports whether a node is the main tree's, or the running order's.
func (m *model) inUse(n *bt.Node) bool {
	return m.tree.Owns(n) || m.tree.Graft() != nil && m.tree.Graft().Owns(n)
}

func (m *model) runs(n *bt.Node) bool {
	if isInstant(n) {
		return n.Attached() && n.Visited()
	}
	return m.inUse(n) && m.explorer.Starts(n)
}

// violations yields those of the present state. During each call the inputs stand as that one needs.
func (m *model) violations(yield func(finding)) {
	if fault, ok := errors.AsType[*bt.Error](m.tick.err); ok {
		yield(finding{property: int(NoError), culprits: [2]*bt.Node{fault.Node}})
		return
	}
	var room [4]goal
	running := room[:0]
	for _, g := range m.goals {
		if (g.Status() == bt.Running || isInstant(g.Node)) && m.runs(g.Node) {
			running = append(running, g)
		}
	}
	for i, g := range running {
		for _, other := range running[:i] {
			if g.sharedWith(other) != "" {
				yield(finding{property: int(Exclusive), culprits: [2]*bt.Node{other.Node, g.Node}})
			}
		}
		for _, s := range m.stops {
			if g.drives && !s.own[g.Node] && s.can(true) && (s.Nodes == nil || slices.ContainsFunc(s.Nodes, m.inUse)) {
				s.suppose(true, func() bool {
					yield(finding{property: int(Stops), culprits: [2]*bt.Node{g.Node}, stop: s.Condition})
					return true
				})
			}
		}
	}
	for i, f := range m.opts.Never {
		m.trials = 0
		found := m.satisfy(f, true, func() bool {
			m.trials = 0
			yield(finding{property: int(Never) + i})
			return true
		})
		if !found && m.trials > maxSuppositions {
			m.tooHard = f
		}
	}
}

// satisfy looks for a way for the conditions that the tick has not asked to stand, in which a formula has some truth and then succeeds.
func (m *model) satisfy(f *formula.Formula, want bool, then func() bool) bool {
	m.trials++
	switch t := m.terms[f]; {
	case m.trials > maxSuppositions:
		return false
	case f.Op == formula.Running:
		return slices.ContainsFunc(t.nodes, m.runs) == want && then()
	case f.Op == formula.Holds:
		return m.satisfyAny(t, want, then)
	case f.Op == formula.Not:
		return m.satisfy(f.A, !want, then)
	case (f.Op == formula.And) != want:
		return m.satisfy(f.A, want, then) || m.satisfy(f.B, want, then)
	}
	return m.mayBe(f.B, want) && m.satisfy(f.A, want, func() bool { return m.satisfy(f.B, want, then) })
}

func (m *model) mayBe(f *formula.Formula, want bool) bool {
	return m.satisfy(f, want, func() bool { return true })
}

// satisfyAny is satisfy for a name, which holds if any of its conditions does.
func (m *model) satisfyAny(t term, want bool, then func() bool) bool {
	var first func(holds bool, then func() bool) bool
	switch {
	case len(t.conditions) > 0:
		first, t.conditions = t.conditions[0].suppose, t.conditions[1:]
	case len(t.scripts) > 0:
		first, t.scripts = t.scripts[0].suppose, t.scripts[1:]
	default:
		return !want && then()
	}
	if want {
		return first(true, then) || m.satisfyAny(t, true, then)
	}
	return first(false, func() bool { return m.satisfyAny(t, false, then) })
}

func (p *program) suppose(holds bool, then func() bool) bool {
	switch {
	case !p.inUse(p.node):
		return !holds && then()
	case !p.isReal():
		return p.condition.suppose(holds != p.negated, then)
	}
	is, err := p.Script.Decide()
	return (is == holds || err != nil) && then()
}

// judge notes the violations that are the first of their kind.
func (s *search) judge(way trail) {
	s.violations(func(f finding) {
		count := 0
		for _, earlier := range s.findings {
			if earlier.property == f.property && f.property < int(Never) && earlier.culprits == f.culprits && earlier.stop == f.stop {
				return
			} else if earlier.property == f.property {
				count++
			}
		}
		if count < maxViolations {
			f.way, f.way.choices = way, s.taken()
			s.findings = append(s.findings, f)
		}
	})
}

// checkUnguarded is for a tree with no emergency condition, in which no leaf that drives can run. That is what is left when a guard is deleted from its sequence.
func (m *model) checkUnguarded(p *Property) {
	i := slices.IndexFunc(m.goals, func(g goal) bool { return g.drives })
	if len(p.Violations) == 0 && !m.opts.NoGuesses && slices.ContainsFunc(m.stops, func(s stop) bool { return s.Nodes == nil }) {
		g := m.goals[i].Node
		p.Violations = []*Violation{{Text: fmt.Sprintf("the tree has no emergency condition, and %s can never run", named(g)), Nodes: []*bt.Node{g}, model: m}}
	}
}
