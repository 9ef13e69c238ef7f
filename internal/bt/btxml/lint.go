package btxml

import (
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// lint looks for what shows only in whole trees.
func (l *loader) lint() {
	flow := flowLint{loader: l, trees: map[*bt.Element]summary{}}
	for _, t := range l.doc.order {
		if t.root != nil {
			flow.ofTree(t.root)
			l.blame(t, func() { l.checkWhole(t.root, t.root) })
		}
	}

	// Keys are followed from the top. Without a main tree, any tree that no other calls may be the top.
	tops, budget := l.uncalled(), int64(MaxWeight)
	if main := l.doc.trees[l.doc.main]; main != nil {
		tops = []*tree{main}
	}
	for _, t := range tops {
		if budget -= t.total.weight; budget >= 0 && t.root != nil {
			l.blame(t, func() { l.lintKeys(t) })
		}
	}
}

// checkWhole runs the checks that look into subtrees.
func (l *loader) checkWhole(e, top *bt.Element) {
	if e.Spec.CheckWhole != nil {
		e.Top = top
	}
	if e.Spec.CheckWhole != nil && l.work < maxWork {
		l.work += e.Spec.CheckWhole(&bt.Check{Element: e, Report: func(g bt.Gravity, message string) {
			nodeReader{loader: l, e: e}.problem(e.Line, g, message)
		}})
	}
	for _, child := range e.Children {
		l.checkWhole(child, top)
	}
}

// keyLint follows every key of one expanded tree through its remappings, on a blackboard of its own.
type keyLint struct {
	*loader
	root    *bt.Blackboard
	written map[*script.Cell]bool
	names   map[*bt.Blackboard][]string // of the written keys, for suggestions
	reads   []keyUse
	atRoot  map[string]bool  // the root's written keys
	told    map[finding]bool // so that a subtree's instances do not each report it
}

// finding is a problem with one of an element's keys.
type finding struct {
	element     *bt.Element
	text, outer string
	isRoots     bool
}

// isNew notes a finding, and reports whether it is the first time.
func (k *keyLint) isNew(f finding, s Severity) bool {
	if k.told[f] || k.hasEnough(s) {
		return false
	}
	k.told[f] = true
	return true
}

type keyUse struct {
	element *bt.Element
	board   *bt.Blackboard
	key     string
}

func (l *loader) lintKeys(t *tree) {
	k := keyLint{
		loader: l, root: bt.NewBlackboard(), written: map[*script.Cell]bool{}, names: map[*bt.Blackboard][]string{},
		atRoot: map[string]bool{}, told: map[finding]bool{},
	}
	for _, key := range l.Supplied {
		k.write(k.root, key)
		_ = k.root.Cell(key).Declare(script.None) // it exists before any port can give it a type
	}
	if m := l.models[t.id]; m != nil { // its ports are for a caller to fill
		for _, port := range m.ports {
			k.write(k.root, port.Name)
		}
	}
	k.visit(t.root, k.root)

	for _, read := range k.reads {
		if !k.isWritten(read) {
			k.written[read.board.Cell(read.key)] = true // one warning for each key
			k.warnUnwritten(read)
		}
	}
}

// isWritten reports whether something writes the key, or one that it is a field of.
func (k *keyLint) isWritten(read keyUse) bool {
	for source := range read.board.Sources(read.key) {
		if k.written[source.Board.Cell(source.Name)] {
			return true
		}
	}
	return false
}

func (k *keyLint) write(board *bt.Blackboard, key string) {
	if cell := board.Cell(key); !k.written[cell] {
		k.written[cell] = true
		owner, name := board.Owner(key)
		k.names[owner] = append(k.names[owner], name)
		if owner == k.root {
			k.atRoot[name] = true
		}
	}
}

func (k *keyLint) visit(e *bt.Element, board *bt.Blackboard) {
	for _, err := range board.Declare(e) {
		if k.isNew(finding{element: e, text: err.Error()}, Error) {
			k.errorf(placeOf(e), "%v", err)
		}
	}
	for _, b := range e.Bindings {
		if b.Key != "" && b.Port.Dir == bt.In {
			k.reads = append(k.reads, keyUse{e, board, b.Key})
		} else if b.Key != "" {
			k.write(board, b.Key)
		}
	}
	for _, key := range e.Reads {
		k.reads = append(k.reads, keyUse{e, board, key})
	}
	for _, key := range e.Writes {
		k.write(board, key)
	}
	for _, child := range e.Children {
		k.visit(child, board)
	}
	if e.Call != nil && e.Call.Root != nil {
		inner := board.Enter(e)
		if !e.Call.Shared {
			for _, literal := range inner.Entries() {
				k.write(inner, literal.Key)
			}
		}
		k.visit(e.Call.Root, inner)
	}
}

func (k *keyLint) warnUnwritten(read keyUse) {
	owner, name := read.board.Owner(read.key)
	if !k.isNew(finding{read.element, read.key, name, owner == k.root}, Warning) {
		return
	}
	key := "{" + read.key + "}"
	if name != strings.TrimPrefix(read.key, "@") {
		key += fmt.Sprintf(", which is its caller's {%.200s}", name)
	}
	advice := k.suggest(name, func() []string { return k.names[owner] })
	for source := range read.board.Sources(read.key) {
		if advice != "" || source.Path == "" {
			continue
		}
		// It may be a field of a key that is misspelt, or not passed on.
		advice = k.suggest(source.Name, func() []string { return k.names[source.Board] })
		if owner != k.root || strings.Contains(name, "[") {
			owner, name = source.Board, source.Name
		}
	}
	switch {
	case advice != "":
	case owner == k.root:
		advice = "; write it in the tree, or set the parameter blackboard." + name
	case k.atRoot[name]:
		advice = "; the main tree has that key, but the SubTree does not pass it on"
	default:
		advice = "; write it in this subtree, or pass it on the SubTree"
	}
	k.warnf(placeOf(read.element), "%s reads %s, but nothing writes it%s", read.reader(), key, advice)
}

// reader names the node that reads the key, with the guard if it is one that does.
func (u keyUse) reader() string {
	if guards := u.element.Guards; guards != nil {
		for which, program := range guards {
			if program != nil && slices.Contains(program.Reads(), u.key) {
				return bt.GuardNames[which] + " of " + u.element.Spec.Name
			}
		}
	}
	return u.element.Spec.Name
}
