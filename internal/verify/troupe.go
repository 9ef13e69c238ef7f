package verify

import (
	"maps"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/formula"
	"bt_executor/internal/scenario"
)

// This file decides which nodes of a counterexample are scripted, and what it calls them.

type troupe struct {
	m           *model
	nodes       []*bt.Node // of the main tree, and the trees that are ordered
	leaves      []*bt.Node // those of them that were stood in for
	numbered    scenario.Numbering
	conditionOf map[*bt.Node]*Condition
	onTopic     map[string][]*Condition
	// live has the topics for which the story has every message, so that their conditions are real.
	live map[string]bool
	// scriptNames has the name of each scripted node's script.
	scriptNames map[*bt.Node]string
	// keepsParameters leaves empty the keys that no node writes.
	keepsParameters bool
}

func newTroupe(m *model, numbered scenario.Numbering, story []*Step) *troupe {
	t := &troupe{m: m, nodes: m.tree.OwnNodes(), numbered: numbered, conditionOf: map[*bt.Node]*Condition{}, onTopic: map[string][]*Condition{}}
	for _, g := range m.orders {
		if slices.ContainsFunc(story, func(s *Step) bool { return s.Move == Order && m.orderFor(s) == g }) {
			t.nodes = slices.Concat(t.nodes, g.OwnNodes()[1:])
		}
	}
	plays := map[*bt.Node]bool{}
	for _, n := range t.nodes {
		plays[n] = true
	}
	t.leaves = slices.DeleteFunc(slices.Clone(m.free), func(n *bt.Node) bool { return !plays[n] })
	for _, c := range m.conditions {
		for _, n := range c.Nodes {
			t.conditionOf[n] = c
		}
		if c.Topic != "" && (c.Nodes == nil || slices.ContainsFunc(c.Nodes, func(n *bt.Node) bool { return plays[n] })) {
			t.onTopic[c.Topic] = append(t.onTopic[c.Topic], c)
		}
	}
	t.live = map[string]bool{}
	for _, s := range story {
		for topic, w := range s.Publish {
			live, seen := t.live[topic]
			t.live[topic] = w.Text != "" && (live || !seen) && t.onTopic[topic] != nil
		}
	}
	for topic, conditions := range t.onTopic { // a stop needs no witness
		t.live[topic] = t.live[topic] && slices.ContainsFunc(conditions, func(c *Condition) bool { return !isStop(c) })
	}
	return t
}

func isStop(c *Condition) bool {
	return c.Topic != "" && (c.Nodes == nil || c.Nodes[0].Element().Spec.Emergency)
}

// isReal reports whether a leaf is a condition that reads what the scenario publishes.
func (t *troupe) isReal(n *bt.Node) bool {
	c := t.conditionOf[n]
	return c != nil && (isStop(c) || t.live[c.Topic])
}

// sharesTopic reports whether another condition reads the same one. c may be nil.
func (t *troupe) sharesTopic(c *Condition) bool { return c != nil && len(t.onTopic[c.Topic]) > 1 }

// messages returns, by topic, what makes the real conditions stand as a moment needs. The first has one for every topic.
func (t *troupe) messages(m *moment, isFirst bool) map[string]string {
	all := map[string]string{}
	if isFirst {
		all[scenario.StopTopic] = "false" // for the guard that a mended tree may gain
	}
	for topic, conditions := range t.onTopic {
		for _, c := range conditions {
			if holds, matters := m.holds[c]; isStop(c) && (matters || isFirst) && all[topic] != "true" {
				all[topic] = map[bool]string{false: "false", true: "true"}[holds]
			}
		}
	}
	for topic, w := range m.publish {
		if t.live[topic] {
			all[topic] = w.Text
		}
	}
	return all
}

// witness finds the messages for a moment that is not the story's.
func (t *troupe) witness(m *moment) {
	t.m.world.begin()
	s := &Step{answers: m.holds, Publish: map[string]Witness{}}
	for _, conditions := range t.onTopic {
		s.noteMessage(conditions)
	}
	maps.DeleteFunc(s.Publish, func(_ string, w Witness) bool { return w.Text == "" })
	maps.Copy(m.publish, s.Publish)
}

// mayAnswer is false if no message can make a condition give a result.
func mayAnswer(c *Condition, result bt.Status) bool {
	probe := c.sense.Answers
	samples := grid{}.with(probe.Samples)
	if probe.Results == nil || !samples.isSmall() {
		return true
	}
	for values := range samples.all {
		if probe.Results(values).Has(result) {
			return true
		}
	}
	return false
}

// cast names the scripts. It fails if they would set two conditions on one topic against each other, or have one do what it cannot.
func (t *troupe) cast(moments []*moment) bool {
	for _, m := range moments {
		if !t.complete(m) {
			return false
		}
	}
	t.scriptNames = map[*bt.Node]string{}
	namesakes := map[string][]*bt.Node{}
	for _, n := range t.nodes {
		if n.Element().Spec.Unknown && !n.Kind().IsLeaf() {
			t.scriptNames[n] = n.Name()
		}
		namesakes[n.Name()] = append(namesakes[n.Name()], n)
	}
	for _, n := range t.leaves {
		if !t.isReal(n) {
			t.scriptNames[n] = n.Name()
		}
	}
	needNumbers := map[string]bool{}
	for _, n := range t.nodes {
		if _, scripted := t.scriptNames[n]; !scripted && n.Kind().IsLeaf() { // a script of that name would take it too
			needNumbers[n.Name()], needNumbers[n.Type()] = true, true
		}
	}
	for name, group := range namesakes {
		for _, n := range group {
			_, scripted := t.scriptNames[n]
			needNumbers[name] = needNumbers[name] || n.Kind().IsLeaf() != group[0].Kind().IsLeaf() && !n.Kind().IsLeaf() && scripted
		}
		group = slices.DeleteFunc(slices.Clone(group), func(n *bt.Node) bool { return t.scriptNames[n] == "" })
		if needNumbers[name] || !t.actAlike(group, moments) {
			for _, n := range group {
				t.scriptNames[n] = t.numbered.Name(n)
			}
		}
	}
	return true
}

// complete gives a result to each scripted condition that must stand one way although it is not ticked.
func (t *troupe) complete(m *moment) bool {
	set := map[string]*Condition{} // by topic
	for _, n := range t.leaves {
		c := t.conditionOf[n]
		holds, matters := m.holds[c]
		if matters && m.results[n] == nil {
			m.results[n] = []bt.Status{bt.SuccessIf(holds)}
		}
		if m.results[n] == nil || c == nil || t.live[c.Topic] {
			continue
		}
		if !m.synthetic && !mayAnswer(c, m.results[n][0]) {
			return false
		}
		if !t.sharesTopic(c) || m.synthetic {
			continue
		}
		if other := set[c.Topic]; other != nil && other != c && (!isStop(c) || !isStop(other) || m.holds[other] != holds) {
			return false
		}
		set[c.Topic] = c
	}
	return true
}

// actAlike reports whether one script does for some nodes.
func (t *troupe) actAlike(group []*bt.Node, moments []*moment) bool {
	if len(group) < 2 {
		return true
	}
	for _, n := range group {
		if n.Type() != group[0].Type() || !slices.Equal(t.usual(n), t.usual(group[0])) {
			return false
		}
	}
	for _, m := range moments {
		var results []bt.Status
		for _, n := range group {
			results = append(results, m.results[n]...)
		}
		if len(slices.Compact(results)) > 1 {
			return false
		}
	}
	return true
}

// usual lists what a leaf can return, first what it does where a story does not say.
func (t *troupe) usual(n *bt.Node) []bt.Status {
	switch {
	case t.conditionOf[n] != nil:
		return t.m.resultsOf(n.Element(), bt.Failure, bt.Success)
	case isInstant(n):
		return t.m.resultsOf(n.Element(), bt.Success, bt.Failure)
	}
	return t.m.resultsOf(n.Element(), bt.Running, bt.Success, bt.Failure)
}

// onlyName returns a name that no other element has.
func (t *troupe) onlyName(n *bt.Node) string {
	return t.nameApartFrom(n, func(other *bt.Node) bool { return other.Element() != n.Element() })
}

func (t *troupe) nameApartFrom(n *bt.Node, isOther func(*bt.Node) bool) string {
	if slices.ContainsFunc(t.nodes, func(other *bt.Node) bool { return other.AnswersTo(n.Name()) && isOther(other) }) {
		return t.numbered.Name(n)
	}
	return n.Name()
}

// running returns a term that only a leaf which drives makes true, and none of those that may.
func (t *troupe) running(n *bt.Node, mayDrive map[*bt.Node]bool) *formula.Formula {
	name := t.nameApartFrom(n, func(other *bt.Node) bool {
		return mayDrive[other] || !t.m.goalOf(other).drives
	})
	if slices.ContainsFunc(t.nodes, func(other *bt.Node) bool { return mayDrive[other] && other.Element() == n.Element() }) {
		name = n.Path() // its subtree is called from both sides
	}
	return &formula.Formula{Op: formula.Running, Name: name}
}

// outputs returns a value for each port by which a script's leaves write a key that a real node reads.
func (t *troupe) outputs(script, value string) map[string]string {
	values := map[string]string{}
	for _, n := range t.leaves {
		for _, b := range n.Element().Bindings {
			if t.scriptNames[n] == script && value != "" && b.Key != "" && b.Port.Dir != bt.In && t.isRead(n, b.Key) {
				values[b.Name] = value
			}
		}
	}
	return values
}

func (t *troupe) isRead(by *bt.Node, key string) bool {
	cell := by.Blackboard().Cell(key)
	return slices.ContainsFunc(t.nodes, func(n *bt.Node) bool {
		e := n.Element()
		keys := slices.Concat(e.Reads, e.Updates)
		for _, b := range e.Bindings {
			if b.Key != "" && b.Port.Dir != bt.Out && t.scriptNames[n] == "" && e.Call == nil {
				keys = append(keys, b.Key)
			}
		}
		return slices.ContainsFunc(keys, func(key string) bool { return n.Blackboard().Cell(key) == cell })
	})
}

// samples returns a value that fits, for each key that some of the nodes need and none writes.
func samples(keys map[string]bt.KeyUse, check func(string, any) error, value string, among func(*bt.Node) bool) map[string]string {
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if use := keys[key]; value != "" && !use.Created && slices.ContainsFunc(use.NeededBy, among) {
			texts := []string{value, "0;0;0", "1s"}
			values[key] = texts[max(0, slices.IndexFunc(texts, func(text string) bool { return check(key, text) == nil }))]
		}
	}
	return values
}
