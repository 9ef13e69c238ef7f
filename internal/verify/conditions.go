package verify

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/formula"
	"bt_executor/internal/spelling"
)

// This file keeps the conditions on one input in agreement, within a tick.

// stopTopic is where a tree that has no emergency condition is taken to miss one.
const stopTopic = "emergency_stop"

// Condition is the leaves that always agree.
type Condition struct {
	Nodes     []*bt.Node
	Topic     string // or ""
	Emergency bool
	sense     bt.Sense

	input *input // its own answer
	// related, unless it is nil, is an input that it has with others. A reading may allow both answers.
	related          *input
	mayHold, mayFail readings
}

// readings is a set of the ways in which an input can stand.
type readings uint64

// The readings of a condition's own answer.
const (
	failing readings = 1 << iota
	holding
)

// input is what some conditions answer from.
type input struct {
	all, left readings // left by the answers of this tick
	// shared is set if it can be asked of again, by another node or by a property. Otherwise no answer narrows it.
	shared bool
	onKeys bool
}

type placedLeaf struct {
	node *bt.Node
	*leaf
}

type world struct {
	leaves     []placedLeaf
	conditions []*Condition
	byTest     map[string]*Condition // of scripts
	programs   []*program
	narrowed   []*input // those that are shared
	writes
}

func newAnswer() *input { return &input{all: failing | holding, left: failing | holding} }

// newCondition returns one that is related to no other.
func newCondition() *Condition { return &Condition{input: newAnswer()} }

func (w *world) share(in *input) {
	if !in.shared {
		in.shared, w.narrowed = true, append(w.narrowed, in)
	}
}

// where returns the readings of its own input, and of the related one, in which it may answer so.
func (c *Condition) where(holds bool) (own, related readings) {
	if holds {
		return holding, c.mayHold
	}
	return failing, c.mayFail
}

func (c *Condition) can(hold bool) bool {
	own, related := c.where(hold)
	return c.input.left&own != 0 && (c.related == nil || c.related.left&related != 0)
}

func (c *Condition) settle(holds bool) {
	own, related := c.where(holds)
	if c.input.shared {
		c.input.left &= own
	}
	if c.related != nil {
		c.related.left &= related
	}
}

// suppose calls then with a condition settled, if it can be so.
func (c *Condition) suppose(holds bool, then func() bool) bool {
	if !c.can(holds) {
		return false
	}
	own, related := c.input.left, readings(0)
	if c.related != nil {
		related = c.related.left
	}
	c.settle(holds)
	found := then()
	if c.input.left = own; c.related != nil {
		c.related.left = related
	}
	return found
}

// answer takes a leaf's result.
func (m *model) answer(c *Condition, holds bool) {
	c.settle(holds)
	m.step.noteAnswer(c, holds)
}

func (w *world) begin() {
	for _, in := range w.narrowed {
		in.left = in.all
	}
}

func (w *world) forgetKeys() {
	for _, in := range w.narrowed {
		if in.onKeys {
			in.left = in.all
		}
	}
}

func (w *world) identify(id []byte) []byte {
	for _, in := range w.narrowed {
		id = binary.AppendUvarint(id, uint64(in.left))
	}
	return id
}

// onKeys returns the condition that a script is while its keys are not known.
func (w *world) onKeys(test string) *Condition {
	if c := w.byTest[test]; c != nil {
		w.share(c.input)
		return c
	}
	if w.byTest == nil {
		w.byTest = map[string]*Condition{}
	}
	c := newCondition()
	c.input.onKeys, w.byTest[test] = true, c
	return c
}

func senseOf(e *bt.Element) (sense bt.Sense) {
	if e.Spec.Senses != nil {
		sense = e.Spec.Senses(e)
	}
	sense.Topic = strings.TrimPrefix(sense.Topic, "/") // as in the root namespace
	return sense
}

// topicOf tells apart the stops of emergency conditions.
func topicOf(n *bt.Node) string {
	if topic := senseOf(n.Element()).Topic; topic != "" {
		return topic
	}
	return n.Location()
}

// conditionNames yields those that the options use as conditions.
func (m *model) conditionNames(yield func(string) bool) {
	for _, name := range m.opts.Emergencies {
		if !yield(name) {
			return
		}
	}
	for _, f := range m.opts.Never {
		for term := range f.Terms {
			if term.Op == formula.Holds && !yield(term.Name) {
				return
			}
		}
	}
}

func (m *model) isNamedCondition(n *bt.Node) bool {
	for name := range m.conditionNames {
		if n.AnswersTo(name) {
			return true
		}
	}
	return false
}

// findConditions gives each leaf that checks its Condition.
// Leaves agree if they sense the same, or if their type does not say and they are named in the options and written alike.
func (m *model) findConditions() error {
	same, listed := map[string]*Condition{}, map[*bt.Node]bool{}
	for _, n := range m.nodes {
		listed[n] = true
	}
	m.leaves = slices.DeleteFunc(m.leaves, func(l placedLeaf) bool { return !listed[l.node] })
	slices.SortStableFunc(m.leaves, func(a, b placedLeaf) int { return a.node.Element().Line - b.node.Element().Line })
	m.writes.survey(m.nodes)
	for _, l := range m.leaves {
		n, e := l.node, l.node.Element()
		named := m.isNamedCondition(n)
		if m.free = append(m.free, n); e.Spec.Kind != bt.KindCondition && (!e.Spec.Unknown || !named) {
			continue
		}
		sense, test := m.senseAt(n, named)
		c := same[test]
		if c == nil {
			c = newCondition()
			c.Topic, c.sense, same[test], m.conditions = sense.Topic, sense, c, append(m.conditions, c)
		}
		l.condition, c.Nodes = c, append(c.Nodes, n)
		c.Emergency = c.Emergency || e.Spec.Emergency || slices.ContainsFunc(m.opts.Emergencies, func(name string) bool { return n.AnswersTo(name) })
	}
	m.relateTopics()
	m.relateScripts()
	for _, c := range m.conditions {
		again := len(c.Nodes) > 1 || c.sense.Test != "" && m.mayBeAskedAgain(c.Nodes[0])
		if again || c.Emergency || slices.ContainsFunc(c.Nodes, m.isNamedCondition) {
			m.share(c.input)
		}
	}
	for _, name := range m.opts.Emergencies {
		if !slices.ContainsFunc(m.conditions, func(c *Condition) bool { return c.answersTo(name) }) {
			return m.noCondition(name)
		}
	}
	return nil
}

// mayBeAskedAgain reports whether a loop that is counted may tick a node twice in a tick.
func (*model) mayBeAskedAgain(n *bt.Node) bool {
	for ; n != nil; n = n.Parent() {
		if _, counts := limitOf(n); counts && n.OnlyAsks() {
			return true
		}
	}
	return false
}

// senseAt returns what a node senses, and a text that is the same for those that agree.
func (m *model) senseAt(n *bt.Node, named bool) (sense bt.Sense, test string) {
	e, numbers := m.withLiterals(n)
	if sense = senseOf(e); e.Spec.Senses == nil && named {
		sense.Test, sense.Keys = e.Written()
		sense.Test = n.Type() + " " + sense.Test
	}
	test = fmt.Sprintf("%q %q %q", sense.Topic, sense.Test, numbers)
	for _, key := range sense.Keys {
		if test += fmt.Sprintf(" %p", n.Blackboard().Cell(key)); m.isWritten(n, key) {
			sense.Test = ""
		}
	}
	if sense.Test == "" {
		test = fmt.Sprintf("%p", n)
	}
	return sense, test
}

func (c *Condition) answersTo(name string) bool {
	return slices.ContainsFunc(c.Nodes, func(n *bt.Node) bool { return n.AnswersTo(name) })
}

func (m *model) noCondition(name string) error {
	var names []string
	for _, n := range m.nodes {
		if n.AnswersTo(name) {
			return fmt.Errorf("%.80q is no condition on an input (%s); to ask whether it runs, write running(%.80[1]s)", name, n.Location())
		}
		if n.Kind() == bt.KindCondition {
			names = append(names, n.Name())
		}
	}
	return fmt.Errorf("the tree has no condition %.80q%s", name, spelling.Hint(name, names))
}
