package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// This file goes the way to a violation once more, and tells it.

// Step is one move of a story.
type Step struct {
	Move Move
	Tree string // of an Order; "" if any will do
	// Results are those of the leaves that were stood in for, in the order of their ticks.
	Results []Outcome
	// Holds has each condition that must stand one way in this tick, also if it was not ticked.
	Holds   map[*Condition]bool
	Started []Timer
	Expired []*bt.Node
	Guesses []Guess
	// Hurries says that the tree has asked for its next tick at once.
	Hurries bool
	// Publish has, by topic, a message that makes the real conditions answer as Holds and Results say.
	// Blackboard likewise has a value for each root key that no node writes, for the scripts and ports that could not be followed.
	Publish, Blackboard map[string]Witness
	answers             map[*Condition]bool
	// Lines say what happened, as the log would.
	Lines []string
}

// Outcome is the result of one tick of a node.
type Outcome struct {
	Node   *bt.Node
	Status bt.Status
}

// Timer is one that a node has started.
type Timer struct {
	Node   *bt.Node
	Length time.Duration
}

var verbs = [...]string{bt.Running: " started", bt.Success: " succeeded", bt.Failure: " failed", bt.Skipped: " was skipped"}

// tell leaves out the controls, and conditions that fail as they did before or from the start.
func (s *Step) tell(t bt.Transition) {
	n := t.Node
	switch {
	case n.Parent() == nil && t.To.Done() && !n.Kind().IsLeaf():
		s.Lines = append(s.Lines, "the tree "+n.Tree().ID()+verbs[t.To])
	case !n.Kind().IsLeaf() || n.Element().File == "":
	case t.Halted:
		s.Lines = append(s.Lines, story.Because(n.Name()+" halted", t.Reason()))
	case t.To == bt.Failure && t.From == bt.Idle && (n.Kind() == bt.KindCondition || n.Element().Spec.Slot):
	default:
		s.Lines = append(s.Lines, n.Name()+verbs[t.To])
	}
}

func named(n *bt.Node) string { return fmt.Sprintf("%s (%s)", n.Name(), n.Location()) }

// report adds a finding to its property. It goes from the first state without another restore, so a state that had lost something would show.
func (s *search) report(first *saved, f finding) {
	ways := []trail{f.way}
	for from := f.way.from; s.trails[from].from != none; from = s.trails[from].from {
		ways = append(ways, s.trails[from])
	}
	v := &Violation{UntilDone: s.untilDone, model: s.model, stop: f.stop}
	s.restore(first)
	defer s.tree.Observe(bt.Changes, func(t bt.Transition) { s.step.tell(t) })()
	for _, way := range slices.Backward(ways) {
		s.step = &Step{Move: way.move.Move, Blackboard: map[string]Witness{}}
		if i := way.move.order; i > 0 {
			if last := len(v.Story) - 1; v.Story[last].Move == Order { // the idle one only led to this
				s.step, v.Story = v.Story[last], v.Story[:last]
			}
			s.step.Tree = s.orders[i-1].Root().Name()
		}
		s.follow(way.choices)
		s.make(way.move)
		s.noteConditions()
		at, asked := s.tree.NextWake()
		s.step.Hurries = asked && !at.After(s.now)
		v.Story = append(v.Story, s.step)
	}
	if Kind(f.property) == Finishes {
		v.Nodes = s.tree.Running()
		v.Text = "from here on the tree can neither finish nor start over" + waitsIn(v.Nodes)
	}
	s.violations(func(again finding) {
		if again.way = f.way; again == f && v.Text == "" {
			s.noteConditions()
			s.describe(v, f)
		}
	})
	if s.step = nil; v.Text == "" {
		panic("verify: a state has lost something that the engine goes by")
	}
	p := s.properties[f.property]
	p.Violations = append(p.Violations, v)
}

func (m *model) noteConditions() {
	m.step.Holds = map[*Condition]bool{}
	for _, c := range m.conditions {
		if c.can(true) != c.can(false) {
			m.step.Holds[c] = c.can(true)
		}
	}
	m.noteWitnesses()
}

func waitsIn(nodes []*bt.Node) string {
	if len(nodes) == 0 {
		return ", unless a guard ends it"
	}
	var names []string
	for _, n := range nodes[:min(len(nodes), 3)] {
		names = append(names, named(n))
	}
	return "; it stays in " + strings.Join(names, " and ")
}

func (m *model) describe(v *Violation, f finding) {
	first, second := f.culprits[0], f.culprits[1]
	switch Kind(min(f.property, int(Never))) {
	case Stops:
		v.Nodes = []*bt.Node{first}
		if f.stop.Nodes == nil {
			v.Text = fmt.Sprintf("%s drives while %s is set, since the tree has no emergency condition", named(first), f.stop.Topic)
		} else {
			v.Text = fmt.Sprintf("%s drives while %s holds", named(first), named(f.stop.Nodes[0]))
		}
	case Exclusive:
		v.Nodes = f.culprits[:]
		v.Text = fmt.Sprintf("%s and %s both want %s", named(first), named(second), m.goalOf(first).sharedWith(m.goalOf(second)))
	case NoError:
		fault, _ := errors.AsType[*bt.Error](m.tick.err)
		v.Nodes, v.Text = []*bt.Node{first}, "the tree meets an error: "+fault.Error()
	default:
		formula := m.opts.Never[f.property-int(Never)]
		for t := range formula.Terms {
			v.Nodes = append(v.Nodes, slices.DeleteFunc(slices.Clone(m.terms[t].nodes), func(n *bt.Node) bool { return !m.runs(n) })...)
		}
		v.Text = formula.String() + " is true"
		v.rest, _ = m.remainder(formula, true)
	}
}
