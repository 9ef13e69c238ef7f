package btxml

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// valueFlow is where the keys of one expanded tree get their values from, and where those go.
type valueFlow struct {
	*loader
	keys  map[*script.Cell]*flowKey
	order []*flowKey
	calls []placed // with the caller's blackboard
	cases []placed
	told  map[told]bool
}

// placed is an element in one instance of its tree.
type placed struct {
	*bt.Element
	board, inner *bt.Blackboard // inner is for a SubTree
}

// told is a warning that other instances of the element need not repeat, or a check that they need not.
type told struct {
	element *bt.Element
	port    string
	about   any
}

type flowKey struct {
	readers, writers []*flowStep
	fields           []bt.KeyField // that are written to it
	numbers          int           // of those fields
	supplied         bool          // from outside, or by a SubTree's literal

	direct, copied []bt.Constants
}

// flowStep is a node that uses keys.
type flowStep struct {
	placed
	writes []*flowKey
	needs  map[*flowKey][]partNeed // made when it is first asked for
}

// followValues gives cases their constants, and checks the literals of SubTrees against the nodes that get them.
// Any tree may be run by an order, so it starts at every top.
func (l *loader) followValues() {
	tops, budget, said := l.uncalled(), int64(2*MaxWeight), map[told]bool{}
	if main := l.doc.trees[l.doc.main]; main != nil {
		tops = slices.Insert(slices.DeleteFunc(tops, func(t *tree) bool { return t == main }), 0, main)
	}
	for _, t := range tops {
		if t.root == nil || t.total.weight > min(budget, MaxWeight) {
			continue
		}
		budget -= t.total.weight
		if !needsFlow(t.root, map[*bt.Element]bool{}) {
			continue
		}
		f, root := valueFlow{loader: l, keys: map[*script.Cell]*flowKey{}, told: said}, bt.NewBlackboard()
		for _, key := range l.Supplied {
			f.key(root, key).supplied = true
		}
		f.visit(t.root, root)
		f.nameCases()
		f.checkLiterals()
	}
}

func needsFlow(e *bt.Element, seen map[*bt.Element]bool) bool {
	if c := e.Call; c != nil && (len(c.Literals) > 0 || c.Root != nil && !seen[c.Root]) {
		seen[c.Root] = true
		return len(c.Literals) > 0 || needsFlow(c.Root, seen)
	}
	return e.Cases != nil || slices.ContainsFunc(e.Children, func(child *bt.Element) bool { return needsFlow(child, seen) })
}

func (f *valueFlow) key(board *bt.Blackboard, name string) *flowKey {
	cell := board.Cell(name)
	if f.keys[cell] == nil {
		f.keys[cell] = &flowKey{}
		f.order = append(f.order, f.keys[cell])
	}
	return f.keys[cell]
}

// isFirst notes t, and reports whether it is new.
func (f *valueFlow) isFirst(t told) bool {
	first := !f.told[t]
	f.told[t] = true
	return first
}

func (f *valueFlow) visit(e *bt.Element, board *bt.Blackboard) {
	step := &flowStep{placed: placed{Element: e, board: board}}
	use := func(name string, reads, writes bool) {
		k := f.key(board, name)
		for source := range board.Sources(name) {
			if whole := f.key(source.Board, source.Name); reads && !endsWith(whole.readers, step) {
				whole.readers = append(whole.readers, step)
			}
		}
		if writes && !endsWith(k.writers, step) {
			k.writers, step.writes = append(k.writers, step), append(step.writes, k)
		}
	}
	for _, b := range e.Bindings {
		if b.Key != "" {
			use(b.Key, b.Port.Dir != bt.Out, b.Port.Dir != bt.In)
		}
	}
	for _, name := range e.Reads {
		use(name, true, false)
	}
	for _, name := range e.Writes {
		use(name, false, true)
	}
	for _, field := range e.Fields {
		if k := f.key(board, field.Key); field.Constants != nil {
			if k.fields = append(k.fields, field); field.Number {
				k.numbers++
			}
		}
	}
	if e.Cases != nil {
		f.cases = append(f.cases, step.placed)
	}
	for _, child := range e.Children {
		f.visit(child, board)
	}
	if e.Call != nil && e.Call.Root != nil {
		inner := board.Enter(e)
		for name := range e.Call.Literals {
			f.key(inner, name).supplied = true
		}
		f.calls = append(f.calls, placed{e, board, inner})
		f.visit(e.Call.Root, inner)
	}
}

func endsWith(steps []*flowStep, step *flowStep) bool {
	return len(steps) > 0 && steps[len(steps)-1] == step
}
