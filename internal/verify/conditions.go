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
	input     *input
	holdsIn   readings
}

// readings is a set of the ways in which an input can stand.
type readings uint64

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
	narrowed   []*input              // those that are shared
}

// newCondition returns one that has an input to itself.
func newCondition() *Condition {
	return &Condition{input: &input{all: 0b11, left: 0b11}, holdsIn: 0b10}
}

func (w *world) share(in *input) {
	if !in.shared {
		in.shared, w.narrowed = true, append(w.narrowed, in)
	}
}

func (c *Condition) where(holds bool) readings {
	if holds {
		return c.input.left & c.holdsIn
	}
	return c.input.left &^ c.holdsIn
}

func (c *Condition) can(hold bool) bool { return c.where(hold) != 0 }

func (c *Condition) settle(holds bool) {
	if c.input.shared {
		c.input.left = c.where(holds)
	}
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

func senseOf(n *bt.Node) (sense bt.Sense) {
	if senses := n.Element().Spec.Senses; senses != nil {
		sense = senses(n.Element())
	}
	sense.Topic = strings.TrimPrefix(sense.Topic, "/") // as in the root namespace
	return sense
}

// topicOf tells apart the stops of emergency conditions.
func topicOf(n *bt.Node) string {
	if topic := senseOf(n).Topic; topic != "" {
		return topic
	}
	return n.Location()
}

// answersTo reports whether a name is a node's, its type's, or the ID of the tree that it calls.
func answersTo(n *bt.Node, name string) bool {
	return n.Name() == name || n.Type() == name || n.Element().Call != nil && n.Element().Call.ID == name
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
		if answersTo(n, name) {
			return true
		}
	}
	return false
}

// findConditions gives each leaf that checks its Condition. Leaves agree if they sense the same, or if they are named in the options and are written alike.
func (m *model) findConditions() error {
	same, listed := map[string]*Condition{}, map[*bt.Node]bool{}
	for _, n := range m.nodes {
		listed[n] = true
	}
	m.leaves = slices.DeleteFunc(m.leaves, func(l placedLeaf) bool { return !listed[l.node] })
	slices.SortStableFunc(m.leaves, func(a, b placedLeaf) int { return a.node.Element().Line - b.node.Element().Line })
	for _, l := range m.leaves {
		n, e := l.node, l.node.Element()
		named := m.isNamedCondition(n)
		if m.free = append(m.free, n); e.Spec.Kind != bt.KindCondition && (e.Spec.Doc != unknownDoc || !named) {
			continue
		}
		sense := senseOf(n)
		test := fmt.Sprintf("%p", n)
		if sense.Topic != "" {
			test = sense.Topic + " " + sense.Test
		} else if named {
			test = writtenAs(n)
		}
		c := same[test]
		if c == nil {
			c = newCondition()
			c.Topic, same[test], m.conditions = sense.Topic, c, append(m.conditions, c)
		}
		l.condition, c.Nodes = c, append(c.Nodes, n)
		c.Emergency = c.Emergency || e.Spec.Emergency || slices.ContainsFunc(m.opts.Emergencies, func(name string) bool { return answersTo(n, name) })
	}
	for _, c := range m.conditions {
		if len(c.Nodes) > 1 || c.Emergency || c.Topic != "" && m.mayBeAskedAgain(c.Nodes[0]) || slices.ContainsFunc(c.Nodes, m.isNamedCondition) {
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

// writtenAs is the type and the ports of a node, with the very keys that those name.
func writtenAs(n *bt.Node) string {
	var ports []string
	for _, b := range n.Element().Bindings {
		if ports = append(ports, fmt.Sprintf("%s=%q", b.Name, b.Text)); b.Key != "" {
			ports[len(ports)-1] = fmt.Sprintf("%s=%p", b.Name, n.Blackboard().Cell(b.Key))
		}
	}
	slices.Sort(ports)
	return n.Type() + " " + strings.Join(ports, " ")
}

func (c *Condition) answersTo(name string) bool {
	return slices.ContainsFunc(c.Nodes, func(n *bt.Node) bool { return answersTo(n, name) })
}

func (m *model) noCondition(name string) error {
	var names []string
	for _, n := range m.nodes {
		if answersTo(n, name) {
			return fmt.Errorf("%.80q is no condition on an input (%s); to ask whether it runs, write running(%[1].80s)", name, n.Location())
		}
		if n.Kind() == bt.KindCondition {
			names = append(names, n.Name())
		}
	}
	return fmt.Errorf("the tree has no condition %.80q%s", name, spelling.Hint(name, names))
}
