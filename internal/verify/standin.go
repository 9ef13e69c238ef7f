package verify

import (
	"slices"

	"bt_executor/internal/bt"
)

// This file stands in for the nodes that are not Pure.

// stage has node types whose constructors go to the model that is being built.
type stage struct {
	registry *bt.Registry
	model    *model
}

func newStage(types *bt.Registry, allowUnknown bool) *stage {
	s := &stage{registry: types.Clone()}
	for _, spec := range types.Specs() {
		s.registry.Replace(s.cast(*spec))
	}
	if allowUnknown {
		s.registry.Unknown = func(name string, kind bt.Kind) (bt.Spec, bool) {
			return s.cast(bt.Spec{Name: name, Kind: kind, Unknown: true, Ports: []bt.Port{{Name: "*", Dir: bt.InOut}}}), true
		}
	}
	return s
}

func isPure(e *bt.Element) bool { return e.Spec.Pure != nil && e.Spec.Pure(e) }

func (s *stage) cast(spec bt.Spec) bt.Spec {
	construct := spec.New
	spec.New = func(c *bt.Config) (bt.Behavior, error) {
		switch m := s.model; {
		case c.Spec.Slot:
			return construct(c)
		case isPure(c.Element):
			behavior, err := construct(c)
			if c.Spec.Sequence && hasSequel(c.Node) {
				behavior = &rewinding{behavior, m}
			}
			return m.watchCopies(c, behavior), err
		case c.Spec.Kind.IsLeaf():
			return m.newLeaf(c), nil
		default:
			return m.newSteering(c), nil
		}
	}
	return spec
}

// rewinding is a sequence that a leaf under it may have start afresh after a failure.
type rewinding struct {
	bt.Behavior
	m *model
}

func hasSequel(n *bt.Node) bool {
	return has(n.Element().Spec.HasSequel, n.Element()) || slices.ContainsFunc(n.Children(), hasSequel)
}

func (r *rewinding) Tick(n *bt.Node) bt.Status {
	result := r.Behavior.Tick(n)
	if result == bt.Failure && r.m.guess(n, "may start afresh after a failure, for the next message", 2, true) == 1 {
		n.Rewind()
	}
	return result
}

// resultsOf lists, in the order given, what an element can return of itself.
func (m *model) resultsOf(e *bt.Element, order ...bt.Status) []bt.Status {
	bare := *e
	bare.Guards = nil
	return among(m.outcomes.Of(&bare), order...)
}

func among(results bt.Results, order ...bt.Status) []bt.Status {
	return slices.DeleteFunc(order, func(s bt.Status) bool { return !results.Has(s) })
}

func writesKeys(e *bt.Element) bool {
	return e.WritesAny || len(e.Writes) > 0 || slices.ContainsFunc(e.Bindings, func(b bt.Binding) bool { return b.Key != "" && b.Port.Dir != bt.In })
}

// leaf gives any result that its type can.
type leaf struct {
	*model
	results               []bt.Status
	asks, moves, confirms bool
	writes                bool
	condition             *Condition // that it answers by, or nil
	question              bt.Question
}

func (m *model) newLeaf(c *bt.Config) bt.Behavior {
	e := c.Element
	l := &leaf{model: m, asks: e.Asks(), moves: e.Moves(), confirms: has(e.Spec.StaysDone, e), writes: writesKeys(e), results: m.resultsOf(e, bt.Running, bt.Success, bt.Failure, bt.Skipped)}
	m.leaves = append(m.leaves, placedLeaf{c.Node, l})
	if e.Spec.Kind == bt.KindCondition || e.Spec.Unknown && m.isNamedCondition(c.Node) {
		l.results = m.resultsOf(e, bt.Failure, bt.Success, bt.Running)
		return bt.Func(l.check)
	}
	if e.Spec.Instant {
		return bt.Func(l.instant)
	}
	return &bt.Action{Start: l.act, Running: l.act, Halted: l.halted, Moves: func() bool { return l.moves }, Yields: l.yields}
}

// yields stands for an answer that was missed or is late, which keeps the robot from setting off.
func (l *leaf) yields(n *bt.Node) bool {
	return l.moves && l.tick.asked && l.guess(n, "may wait to start, for a check that has had no answer", 2, true) == 1
}

func has(trait func(*bt.Element) bool, e *bt.Element) bool { return trait != nil && trait(e) }

func (l *leaf) act(n *bt.Node) bt.Status {
	result := l.results[l.chooseAt(n, len(l.results))]
	// Such a leaf may keep what a pause has left dormant after it.
	if result == bt.Running && !l.asks && l.confirms && l.explorer.DormantAfter(n) && l.choose(2) == 1 {
		n.Confirms()
	}
	return l.give(n, result)
}

// halted may write too, as a planner empties its path.
func (l *leaf) halted(*bt.Node, string) {
	if l.writes {
		l.keysChanged()
	}
}

// instant may also do as a bt.Action does about a clean-up.
func (l *leaf) instant(n *bt.Node) bt.Status {
	results := slices.Clip(l.results)
	if n.FollowsCleanUp() || n.Status() == bt.Running {
		results = append(results, bt.Running)
	}
	if n.InCleanUp() && l.moves {
		results = append(results, bt.Skipped)
	}
	return l.give(n, results[l.chooseAt(n, len(results))])
}

func (l *leaf) check(n *bt.Node) bt.Status {
	var room [3]bt.Status
	results := room[:0]
	for _, result := range l.results {
		if result == bt.Running || l.condition.can(result == bt.Success) {
			results = append(results, result)
		}
	}
	result := results[l.chooseAt(n, len(results))]
	if result != bt.Running {
		l.answer(l.condition, result == bt.Success)
	}
	l.tick.alarmed = l.tick.alarmed || result == bt.Success && (n.Element().Spec.Guard || l.condition.Emergency)
	return l.give(n, result)
}

func (l *leaf) give(n *bt.Node, result bt.Status) bt.Status {
	if l.writes {
		l.keysChanged()
	}
	if l.step != nil {
		l.step.Results = append(l.step.Results, Outcome{n, result})
	}
	if result == bt.Running && l.asks {
		return l.question.Await(n)
	}
	for above := n.Parent(); l.asks && above != nil; above = above.Parent() {
		spec := above.Element().Spec
		l.tick.asked = l.tick.asked || spec.Reactive || spec.Rechecks && spec.Branches != nil
	}
	return result
}

// steering is a decorator or a control that may tick any child or none, and return any result.
type steering struct {
	*model
	idle    []bt.Status               // what it may return without a child's result
	after   map[bt.Status][]bt.Status // and after each, that one first
	writes  bool
	rewind  func()      // nil unless it tallies, and then
	attempt *bt.Attempt // runs its child
}

const steered = "may run its child or not, and give any result"

func (m *model) newSteering(c *bt.Config) bt.Behavior {
	e, all := c.Element, []bt.Status{bt.Running, bt.Failure, bt.Success, bt.Skipped}
	s := &steering{model: m, writes: writesKeys(e), idle: m.resultsOf(e, slices.Clone(all)...), after: map[bt.Status][]bt.Status{}}
	for _, result := range all {
		may := bt.AnyResult
		if e.Spec.Returns != nil && e.Spec.Kind == bt.KindDecorator {
			may = e.Spec.Returns(e, bt.Only(result))
		}
		s.after[result] = append(among(may, result), among(may&^bt.Only(result), slices.Clone(all)...)...)
	}
	if e.Spec.Tallies {
		s.rewind, s.attempt = c.Rewinder(), &bt.Attempt{}
		c.Remember(func(memory *bt.Memory) {
			if memory.Whole() {
				s.attempt.Remember(memory)
			}
		})
	}
	return s
}

func (s *steering) Tick(n *bt.Node) bt.Status {
	spec := n.Element().Spec
	for {
		if s.writes {
			s.keysChanged()
		}
		children := n.Children()
		if i := slices.IndexFunc(children, func(child *bt.Node) bool { return child.Status() == bt.Running }); i >= 0 {
			children = children[i : i+1]
		}
		pick := s.guess(n, steered, len(children)+len(s.idle), true)
		if pick >= len(children) {
			return s.end(n, s.idle[pick-len(children)])
		}
		result, hinderer := s.run(n, children[pick])
		if s.writes {
			s.keysChanged()
		}
		if hinderer != nil {
			if s.guess(n, steered, 2, true) == 0 {
				return n.WaitFor(hinderer)
			}
			return bt.Failure
		}
		results, again := s.after[result], 0
		if result != bt.Running && (spec.Repeats || spec.Kind == bt.KindControl) {
			again = 1
		}
		switch pick = s.guess(n, steered, len(results)+again, true); {
		case pick < len(results) && results[pick] == bt.Running && result == bt.Running:
			return bt.Running
		case pick < len(results):
			return s.end(n, results[pick])
		}
		n.ResetChildren()
		if s.unbounded = true; !n.MayLoop() {
			return bt.Running
		}
	}
}

func (s *steering) run(n, child *bt.Node) (_ bt.Status, hinderer *bt.Node) {
	for _, other := range n.Children() {
		if other != child {
			other.Reset()
		}
	}
	if s.attempt == nil {
		return child.Tick(), nil
	}
	if child.Status() != bt.Running && s.guess(n, steered, 2, true) == 1 { // on to other work
		child.Reset()
		s.attempt.Halt()
		*s.attempt = bt.Attempt{}
		s.rewind()
	}
	return s.attempt.Tick(n)
}

// end leaves no child running. While the node runs, one that is dormant stays so.
func (s *steering) end(n *bt.Node, result bt.Status) bt.Status {
	for _, child := range n.Children() {
		if result != bt.Running || child.Status() != bt.Idle {
			child.Reset()
		}
	}
	s.Halt(n, "")
	return result
}

func (s *steering) Halt(*bt.Node, string) {
	if s.attempt != nil {
		s.attempt.Halt()
	}
}
