package verify

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions/nav2"
)

// This file follows the keys that only Pure nodes write. Any other key may hold anything, and so may one that has no value yet, since a parameter may give it one.

// maxValues is how many a key may take, before it is no longer followed.
const maxValues = 32

type keys struct {
	followed map[*script.Cell]*key
	changing []*key                // those of them that can change
	reads    []read                // by the nodes that are being ticked
	scripts  map[*bt.Node]*program // of the conditions
}

type key struct {
	cell    *script.Cell
	first   script.Cell
	firstID string
	values  map[string]bool

	version uint64 // of the cell, when it had
	id      string
}

type savedKey struct {
	*key
	copy script.Cell
}

// read is what a port has been found to hold.
type read struct {
	node  *bt.Node
	port  string
	value bt.Value
	holds bool // it is a guess, and no key has changed since
}

func (k *keys) survey(nodes []*bt.Node) {
	k.followed = map[*script.Cell]*key{}
	foreign := map[*script.Cell]bool{}
	var all []*key
	for _, n := range nodes {
		e, board := n.Element(), n.Blackboard()
		if e.WritesAny {
			return
		}
		foreign[board.Cell("@"+nav2.RecoveriesKey)] = true
		names, written := slices.Concat(e.Reads, e.Updates), slices.Clone(e.Writes)
		for _, b := range e.Bindings {
			if b.Key != "" && b.Port.Dir != bt.In {
				written = append(written, b.Key)
			} else if b.Key != "" && e.Call == nil {
				names = append(names, b.Key)
			}
		}
		if !isPure(e) {
			for _, name := range written {
				foreign[board.Cell(name)] = true
			}
			continue
		}
		for _, name := range append(names, written...) { // what a key holds also decides whether it can be written
			cell := board.Cell(name)
			foreign[cell] = foreign[cell] || len(slices.Collect(board.Sources(name))) > 1 // a field
			all = append(all, &key{cell: cell, first: cell.Copy(), firstID: identifyCell(cell), version: cell.Version() - 1, values: map[string]bool{}})
		}
	}
	for _, each := range all {
		if !foreign[each.cell] && k.followed[each.cell] == nil {
			k.followed[each.cell], k.changing = each, append(k.changing, each)
		}
	}
}

// isKnown reports whether a cell holds what it would on the robot. A list or a record is not followed.
func (k *keys) isKnown(cell *script.Cell) bool {
	return k.followed[cell] != nil && isPlain(cell.Get())
}

func isPlain(v bt.Value) bool { return !v.IsNone() && v.Kind() != script.Other }

func identifyCell(cell *script.Cell) string {
	id := []byte{byte(cell.Type())}
	if isPlain(cell.Get()) {
		id = bt.IdentifyValue(id, cell.Get())
	}
	return string(id)
}

// changed reports whether the key differs from how it began.
func (k *key) changed() bool {
	if k.version != k.cell.Version() {
		k.version, k.id = k.cell.Version(), identifyCell(k.cell)
	}
	return k.id != k.firstID
}

func (k *keys) identify(id []byte) []byte {
	for i, each := range k.changing {
		if each.changed() {
			id = append(append(binary.AppendUvarint(id, uint64(i)), each.id...), 0)
		}
	}
	return id
}

func (k *keys) save() (all []savedKey) {
	for _, each := range k.changing {
		if each.changed() {
			all = append(all, savedKey{each, each.cell.Copy()})
		}
	}
	return all
}

func (k *keys) restore(saved []savedKey) {
	for _, each := range k.changing {
		if each.changed() {
			each.cell.Restore(&each.first)
		}
	}
	for i := range saved {
		saved[i].cell.Restore(&saved[i].copy)
	}
}

// count takes the values of a new state. If a key has had too many, it is no longer followed, and the answer is false.
func (k *keys) count() bool {
	for i, each := range k.changing {
		if !each.changed() {
			continue
		}
		if each.values[each.id] = true; len(each.values) > maxValues {
			delete(k.followed, each.cell)
			k.changing = slices.Delete(k.changing, i, i+1)
			return false
		}
	}
	return true
}

func (k *keys) begin() { k.reads = k.reads[:0] }

// keysChanged is for when a key may have been written.
func (m *model) keysChanged() {
	for i := range m.reads {
		m.reads[i].holds = false
	}
	m.forgetKeys()
}

// Read implements bt.Oracle.
func (m *model) Read(n *bt.Node, b bt.Binding, cell *script.Cell) bt.Value {
	m.reads = slices.DeleteFunc(m.reads, func(r read) bool { return !n.Under(r.node) })
	i := slices.IndexFunc(m.reads, func(r read) bool { return r.node == n && r.port == b.Name })
	if i < 0 {
		i, m.reads = len(m.reads), append(m.reads, read{node: n, port: b.Name})
	}
	switch r := &m.reads[i]; {
	case m.isKnown(cell) || b.Port.Guesses == nil:
		r.value, r.holds = cell.Get(), false
	case !r.holds:
		texts := b.Port.Guesses(n.Element())
		text := texts[m.guess(n, "reads {"+b.Key+"}, which may hold anything", len(texts), false)]
		if r.value, r.holds = (bt.Value{}), true; text != "" {
			r.value = script.StringValue(text)
			m.noteRead(n, b.Key, r.value)
		}
	}
	return m.reads[i].value
}

// identifyReads appends what the nodes may have kept of their ports, and what they would find there again.
func (k *keys) identifyReads(id []byte) []byte {
	for _, r := range k.reads {
		id = appendFlags(bt.IdentifyValue(append(binary.AppendUvarint(id, uint64(r.node.UID())), r.port...), r.value), r.holds)
	}
	return append(id, 0)
}

// program is a script that runs for real, unless it reads a key that is not known.
type program struct {
	*model
	bt.Script
	node          *bt.Node
	source        *script.Program
	text          string
	reads, writes []*script.Cell
	condition     *Condition // its result otherwise
	negated       bool
}

// Script implements bt.Oracle.
func (m *model) Script(n *bt.Node, source *script.Program, bound bt.Script) bt.Script {
	p := &program{model: m, Script: bound, node: n, text: fmt.Sprintf("runs %.80q on a key that may hold anything", source)}
	for _, name := range source.Reads() {
		p.reads = append(p.reads, n.Blackboard().Cell(name))
	}
	for _, name := range source.Writes() {
		if p.writes = append(p.writes, n.Blackboard().Cell(name)); !source.Creates(name) {
			p.reads = append(p.reads, n.Blackboard().Cell(name))
		}
	}
	test := strings.TrimSpace(source.String())
	if name, cut := strings.CutPrefix(test, "!"); cut && slices.Equal(source.Reads(), []string{strings.TrimSpace(name)}) {
		test, p.negated = source.Reads()[0], true
	}
	for _, cell := range p.reads {
		test += fmt.Sprintf(" %p", cell)
	}
	p.source, p.condition, m.programs = source, m.onKeys(test), append(m.programs, p)
	if n.Kind() == bt.KindCondition && isPure(n.Element()) && m.scripts[n] == nil && source.String() == codeOf(n) {
		if m.scripts == nil {
			m.scripts = map[*bt.Node]*program{}
		}
		m.scripts[n] = p
	}
	return p
}

// codeOf returns the script that a Pure condition is.
func codeOf(n *bt.Node) string { return n.Element().Bindings[0].Text }

func (p *program) isReal() bool { return p.follows(p.reads, p.writes) }

// follows reports whether a node that reads and writes some keys does what it would on the robot.
func (k *keys) follows(reads, writes []*script.Cell) bool {
	return !slices.ContainsFunc(reads, func(cell *script.Cell) bool { return !k.isKnown(cell) }) &&
		!slices.ContainsFunc(writes, func(cell *script.Cell) bool { return k.followed[cell] == nil })
}

// prepare reports whether the script can run for real. If not, what it would write is no longer known.
func (p *program) prepare() (isReal bool) {
	if isReal = p.isReal(); len(p.writes) > 0 {
		p.keysChanged()
	}
	for _, cell := range p.writes {
		if !isReal {
			cell.Store(bt.Value{})
		}
	}
	return isReal
}

func (p *program) Eval() (bt.Value, error) {
	if p.prepare() {
		return p.Script.Eval()
	}
	p.guess(p.node, p.text, 1, true)
	return bt.Value{}, nil
}

func (p *program) Decide() (bool, error) {
	if p.prepare() {
		return p.Script.Decide()
	}
	c := p.condition
	holds := !c.can(false)
	if !holds && c.can(true) {
		var at *bt.Node // a tick is merged with another only where a leaf's begins
		if p.scripts[p.node] == p && len(p.writes) == 0 {
			at = p.node
		}
		holds = p.guessAt(at, Guess{p.node, p.text}, 2, false) == 1
	}
	if len(p.writes) == 0 {
		p.answer(c, holds)
	}
	return holds != p.negated, nil
}

// watchCopies wraps a Pure leaf that copies a key without a port's help.
func (m *model) watchCopies(c *bt.Config, behavior bt.Behavior) bt.Behavior {
	var sources, targets []*script.Cell
	isScript := len(m.programs) > 0 && m.programs[len(m.programs)-1].node == c.Node
	if !c.Spec.Instant || isScript || len(c.Bindings) == 0 {
		return behavior
	}
	for _, b := range c.Bindings {
		if b.Key != "" && b.Port.Guesses == nil {
			sources = append(sources, c.Node.Blackboard().Cell(b.Key))
		}
	}
	for _, name := range c.Writes {
		targets = append(targets, c.Node.Blackboard().Cell(name))
	}
	results := m.resultsOf(c.Element, bt.Success, bt.Failure)
	return bt.Func(func(n *bt.Node) bt.Status {
		if m.keysChanged(); m.follows(sources, targets) {
			return behavior.Tick(n)
		}
		for _, cell := range targets {
			cell.Store(bt.Value{})
		}
		return results[m.guess(n, "copies a key that may hold anything", len(results), true)]
	})
}
