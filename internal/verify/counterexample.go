package verify

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/formula"
	"bt_executor/internal/scenario"
)

// This file turns a story into a scenario.
//
// A real executor ticks more often than a story does, and its timers run out by themselves. So there are several ways
// to stage a story, and only a replay tells which of them works.

// staging is one of those ways.
type staging struct {
	// strict keeps the executor from ticking between the steps, where it can. An action that has ended runs on when it is next started.
	strict bool
	// early changes the world just before a timer, an order or a tick that the tree has asked for, rather than after.
	early bool
	// value is that of the keys which something outside the tree would have set; "" leaves them empty.
	value string
}

// maxWords bounds the values that are taken from the tree.
const maxWords = 6

// word is a port's whole text, or one in a script's quotes.
var word = regexp.MustCompile(`^(\w+)$|'(\w+)'`)

// stagings yields the plainest first. The last give a key what the nodes that could not follow it may compare it with.
func (v *Violation) stagings(yield func(staging) bool) {
	values := []string{"1", "0", ""}
	most := len(values) + maxWords
	for _, s := range v.Story {
		for _, g := range s.Guesses {
			for _, b := range g.Node.Element().Bindings {
				for _, found := range word.FindAllStringSubmatch(b.Text, -1) {
					if value := found[1] + found[2]; len(values) < most && !slices.Contains(values, value) {
						values = append(values, value)
					}
				}
			}
		}
	}
	for _, value := range values {
		for i := range 4 {
			if !yield(staging{early: i&1 != 0, strict: i&2 != 0, value: value}) {
				return
			}
		}
	}
}

// counterexample is a scenario in the making.
type counterexample struct {
	*Violation
	*troupe
	staging
	moments  []*moment
	gap      time.Duration // between two of them
	duration time.Duration
	// expect is about the last moment, or about all from the one at judgedFrom. probes are about the whole run, and must pass in a replay.
	expect     string
	judgedFrom int
	probes     []string

	paused, idle bool
	order        string // the name of the one that is open
}

// moment is a step of a scenario.
type moment struct {
	at         time.Duration
	results    map[*bt.Node][]bt.Status
	holds      map[*Condition]bool
	commands   []string
	publish    map[string]Witness
	blackboard map[string]string
	synthetic  bool // it is not the story's
	slow       bool // an action takes some time to end
}

// newCounterexample returns nil for a story that no scenario can tell.
func newCounterexample(document *btxml.Document, p *Property, v *Violation, how staging) *counterexample {
	c := &counterexample{Violation: v, staging: how, gap: time.Second}
	c.troupe = newTroupe(v.model, scenario.NewNumbering(document), v.Story)
	for _, s := range v.Story {
		for _, t := range s.Started {
			if t.Length > 0 { // so that none runs out unless the story says so
				c.gap = min(c.gap, max(t.Length/time.Duration(2*len(v.Story)+2), 2*time.Millisecond).Truncate(2*time.Millisecond))
			}
		}
	}
	c.follow()
	c.judgedFrom = len(c.moments) - 1
	switch {
	case p.Kind == Stops && v.Story == nil:
		c.expectToDrive()
	case p.Kind == Stops:
		c.expect = neverOf(c.running(v.Nodes[0], c.model.stops[slices.IndexFunc(c.model.stops, func(s stop) bool { return s.Condition == v.stop })].own))
	case p.Kind == Exclusive:
		names := slices.Compact([]string{scalar(c.onlyName(v.Nodes[0])), scalar(c.onlyName(v.Nodes[1]))})
		c.expect = "one_at_a_time: [" + strings.Join(names, ", ") + "]"
	case p.Kind == Finishes:
		if slices.ContainsFunc(v.Story, func(s *Step) bool { return len(s.Guesses) > 0 }) {
			return nil // that it does not finish would not show that it has come there
		}
		c.expectToFinish()
	case p.Kind == NoError:
		c.judgedFrom, c.expect = 0, fmt.Sprintf("ticked: root, within: %v", c.duration)
		if c.keepsParameters = true; how.value == "" {
			return nil // a key would be empty only because its writer is scripted
		}
	case v.rest == nil:
		c.expect = "ticked: any, count: 0" // the conditions make it true whatever the tree does
	default:
		c.expect = neverOf(v.rest)
	}
	if !c.cast(c.moments) {
		return nil
	}
	return c
}

func neverOf(f *formula.Formula) string { return "never: " + scalar(f.String()) }

func (c *counterexample) add(at time.Duration, commands ...string) *moment {
	m := &moment{at: at, commands: commands, results: map[*bt.Node][]bt.Status{}, holds: map[*Condition]bool{}}
	m.publish, m.blackboard = map[string]Witness{}, map[string]string{}
	c.moments, c.duration = append(c.moments, m), at+c.gap
	return m
}

// follow makes the moments of the story.
func (c *counterexample) follow() {
	ends := map[*bt.Node]time.Duration{} // of the timers
	var now time.Duration                // when the last move was made
	for i, s := range c.Story {
		due := time.Duration(0)
		for _, n := range s.Expired {
			due = max(due, ends[n])
		}
		c.awaitHolds(s)
		commands := c.commands(s)
		var m *moment
		switch next := c.duration; {
		case i > 0 && c.early && commands == nil && due == 0 && c.leadsOn(c.Story[i-1], s):
			m = c.moments[len(c.moments)-1]
		case due > next && c.early:
			m, now = c.add(due-c.gap/2), due
			c.duration = now + c.gap
		case due > next:
			m, now = c.add(due+c.gap/2), due
		default:
			m, now = c.add(next), next
		}
		for k, command := range commands {
			if k > 0 {
				m, now = c.add(c.duration), c.duration
			}
			m.commands = append(m.commands, command)
		}
		m.take(s)
		for _, t := range s.Started {
			ends[t.Node] = now + t.Length
		}
	}
}

// awaitHolds publishes ahead of a step the messages that must stand for a while.
func (c *counterexample) awaitHolds(s *Step) {
	var m *moment
	for topic, w := range s.Publish {
		if w.Hold == 0 || !c.live[topic] && !slices.ContainsFunc(c.onTopic[topic], isStop) {
			continue
		}
		if m == nil {
			m = c.add(c.duration)
		}
		m.publish[topic], c.duration = w, max(c.duration, m.at+w.Hold+c.gap/2)
		for _, stop := range c.onTopic[topic] {
			if isStop(stop) && s.Holds[stop] {
				m.holds[stop] = true
			}
		}
	}
}

// leadsOn reports whether a tick comes at once after a step, with no need to change a condition.
func (c *counterexample) leadsOn(before, s *Step) bool {
	for condition, holds := range s.Holds {
		if was, matters := before.Holds[condition]; matters && was != holds {
			return false
		}
	}
	for topic, w := range s.Publish {
		if was, matters := before.Publish[topic]; matters && was != w || w.Hold > 0 {
			return false
		}
	}
	return s.Move == Tick && (before.Hurries || before.Move != Tick)
}

func (m *moment) take(s *Step) {
	maps.Copy(m.holds, s.Holds)
	maps.Copy(m.publish, s.Publish)
	for key, w := range s.Blackboard {
		if w.Text != "" {
			m.blackboard[key] = w.Text
		}
	}
	seen := map[*bt.Node]bool{}
	for _, o := range s.Results {
		runs := m.results[o.Node]
		if last := len(runs) - 1; !seen[o.Node] && last >= 0 && runs[last] == bt.Running { // it is the same run
			runs = runs[:last]
		}
		seen[o.Node], m.results[o.Node] = true, append(runs, o.Status)
	}
}

// commands returns those that make a move, each for a moment of its own.
func (c *counterexample) commands(s *Step) (all []string) {
	cancel := func() {
		if c.order != "" {
			all, c.order, c.idle = append(all, "cancel_order: "+scalar(c.order)), "", !c.model.host.Place().Element().Spec.Slot || c.order == mainOrder
		}
	}
	send := func(g *bt.Graft) {
		order, keys := "", c.model.tree.RootKeys()
		check := c.model.tree.CheckKey
		if c.order = mainOrder; g != nil {
			c.order, keys, check = g.Root().Name(), g.RootKeys(), g.CheckKey
			order = "tree: " + scalar(c.order) + ", "
		}
		values := samples(keys, check, cmp.Or(c.value, "1"), func(*bt.Node) bool { return true })
		if order += "keep_ticking: true"; len(values) > 0 {
			order += ", blackboard: " + flow(values)
		}
		all, c.paused, c.idle = append(all, "order: {"+order+"}"), false, false
	}
	switch s.Move {
	case Pause:
		all, c.paused = append(all, "pause: true"), true
	case Order:
		send(c.model.orderFor(s))
	case Halt:
		send(nil)
		cancel()
	case EndOrder:
		cancel()
	case Tick:
		if c.paused || c.idle {
			all, c.paused, c.idle = append(all, "resume: true"), false, false
		}
	case CleanUp:
	}
	return all
}

// mainOrder is what a scenario calls an order for the main tree.
const mainOrder = "main"

// orderFor returns the tree to order in a step, or nil for the main one.
func (m *model) orderFor(s *Step) *bt.Graft {
	if i := slices.IndexFunc(m.orders, func(g *bt.Graft) bool { return s.Tree == "" || g.Root().Name() == s.Tree }); i >= 0 {
		return m.orders[i]
	}
	return nil
}

// expectToDrive is for a tree that has lost its emergency condition, and so stops for good. With all clear, something should drive.
func (c *counterexample) expectToDrive() {
	m := c.add(0)
	m.synthetic = true
	for _, n := range c.leaves {
		if step := n.Parent() != nil && n.Parent().Element().Spec.Sequence; !c.model.goalOf(n).drives && (c.conditionOf[n] == nil || step && !n.Element().Spec.Guard) {
			m.results[n] = c.model.resultsOf(n.Element(), bt.Success, bt.Running, bt.Failure)[:1]
		}
	}
	c.add(c.duration)
	c.judgedFrom, c.expect = 1, neverOf(&formula.Formula{Op: formula.Not, A: &formula.Formula{Op: formula.Running, Name: bt.Base}})
}

// expectToFinish has every leaf succeed, and then fail, while no guard holds.
func (c *counterexample) expectToFinish() {
	length := 30 * time.Second
	if c.Story[len(c.Story)-1].Hurries { // it spins, which takes long to play
		length = 200 * time.Millisecond
	}
	c.judgedFrom = len(c.moments)
	for _, result := range []bt.Status{bt.Success, bt.Failure} {
		m := c.add(c.duration)
		m.synthetic, m.slow, c.duration = true, true, m.at+length
		for _, n := range c.leaves {
			switch condition := c.conditionOf[n]; {
			case condition != nil && (condition.Emergency || n.Element().Spec.Guard):
				m.holds[condition] = false
			case !c.isReal(n):
				m.results[n] = c.model.resultsOf(n.Element(), result, opposite(result), bt.Running)[:1]
			}
		}
		c.witness(m) // of the guards alone, in case there is none for all
		for _, n := range c.leaves {
			if _, set := m.holds[c.conditionOf[n]]; !set && c.isReal(n) {
				m.holds[c.conditionOf[n]] = result == bt.Success
			}
		}
		c.witness(m)
	}
	if c.expect = "started: root"; c.UntilDone {
		c.expect = "state: idle"
	}
	c.expect += fmt.Sprint(", within: ", c.duration-c.moments[c.judgedFrom].at)
	for _, n := range c.Nodes {
		c.probes = append(c.probes, "{started: "+scalar(c.onlyName(n))+"}")
	}
}
