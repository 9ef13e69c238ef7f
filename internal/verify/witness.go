package verify

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// This file finds the messages and values that make real conditions answer as a story has them.

// Witness is what a scenario can give a topic or a key.
type Witness struct {
	// Text is YAML on one line, such as {data: true}. It is "" if none is known.
	Text string
	// Hold is how long a message must have stood, and MaxAge, unless it is 0, how soon it goes stale.
	Hold, MaxAge time.Duration
}

// maxWitnessTrials bounds the search for one.
const maxWitnessTrials = 1 << 16

func (s *Step) noteAnswer(c *Condition, holds bool) {
	if s == nil {
		return
	}
	if s.answers == nil {
		s.answers = map[*Condition]bool{}
	}
	s.answers[c] = holds
}

// want is an answer that a probe is to be sure of.
type want struct {
	bt.Probe
	holds bool
}

// wanted returns what the tick, or else the property that it breaks, has a condition answer.
func (s *Step) wanted(c *Condition) (holds, matters bool) {
	if holds, asked := s.answers[c]; asked {
		return holds, true
	}
	return c.input.left == holding, c.input.left != c.input.all
}

// meet returns the first values that satisfy all, or nil.
func meet(wants []want, usable func(bt.Value) bool) map[string]bt.Value {
	g, trials := grid{}, 0
	for _, w := range wants {
		if w.Results == nil {
			return nil
		}
		g = g.with(w.Samples)
	}
	for name := range g {
		g[name] = slices.DeleteFunc(g[name], func(v bt.Value) bool { return !usable(v) })
	}
	for values := range g.all {
		if !slices.ContainsFunc(wants, func(w want) bool { return w.Results(values) != bt.Only(bt.SuccessIf(w.holds)) }) {
			return values
		}
		if trials++; trials == maxWitnessTrials {
			break
		}
	}
	return nil
}

func (m *model) noteWitnesses() {
	m.step.Publish = map[string]Witness{}
	for _, conditions := range m.byTopic() {
		m.step.noteMessage(conditions)
	}
	m.noteValues()
}

func (s *Step) noteMessage(conditions []*Condition) {
	var wants []want
	var w Witness
	for _, c := range conditions {
		holds, matters := s.wanted(c)
		if !matters {
			continue
		}
		if wants = append(wants, want{c.sense.Witness, holds}); holds {
			w.Hold = max(w.Hold, c.sense.Hold)
		}
		if age := c.sense.MaxAge; age > 0 && (w.MaxAge == 0 || age < w.MaxAge) {
			w.MaxAge = age
		}
	}
	if wants == nil {
		return
	}
	if values := meet(wants, isPlain); values != nil {
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			fields = append(fields, name+": "+yamlOf(values[name]))
		}
		w.Text = "{" + strings.Join(fields, ", ") + "}"
	}
	s.Publish[conditions[0].Topic] = w
}

// noteRead takes what a port was guessed to find in a root key that no node writes.
func (m *model) noteRead(n *bt.Node, key string, value bt.Value) {
	if board, name := n.Blackboard().Owner(key); m.step != nil && board == m.tree.Blackboard() && !m.isWritten(n, key) {
		m.step.Blackboard[name] = Witness{Text: yamlOf(value)}
	}
}

// noteValues takes together the scripts that have a key in common.
func (m *model) noteValues() {
	type group struct {
		wants []want
		keys  []string
	}
	groups := map[string]*group{}
	for _, p := range m.programs {
		holds, matters := m.step.wanted(p.condition)
		if !matters || p.condition.input.onKeys {
			continue
		}
		g := &group{wants: []want{{p.probe((*script.Bound).Decide), holds}}}
		for _, key := range p.source.Reads() {
			name := p.quantity(key)
			if other := groups[name]; other == nil && p.literal(p.node, key).IsNone() {
				g.keys = append(g.keys, name)
			} else if other != nil && other != g {
				g.wants, g.keys = append(g.wants, other.wants...), append(g.keys, other.keys...)
			}
			for _, name := range g.keys {
				groups[name] = g
			}
		}
	}
	found := map[*group]map[string]bt.Value{}
	for name, g := range groups {
		if _, done := found[g]; !done {
			found[g] = meet(g.wants, func(v bt.Value) bool { return isPlain(v) && !isNaN(v) })
		}
		if !strings.Contains(name, " ") { // it is a root key
			m.step.Blackboard[name] = Witness{Text: yamlOf(found[g][name])}
		}
	}
}

func isNaN(v bt.Value) bool {
	f, isDouble := v.Any().(float64)
	return isDouble && math.IsNaN(f)
}

func yamlOf(v bt.Value) string {
	switch x := v.Any().(type) {
	case string:
		return strconv.Quote(x)
	case float64:
		return strings.ToLower(strconv.FormatFloat(x, 'g', -1, 64))
	}
	return v.String()
}
