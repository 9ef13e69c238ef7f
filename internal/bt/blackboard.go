package bt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt/script"
)

// Blackboard holds the keys of one tree instance. A subtree has its own, in which
// a remapped key is the very cell of its caller, and "@key" is the root's.
type Blackboard struct {
	cells   map[string]*script.Cell
	fields  map[string]*field   // the cells of its own that may be part of another key
	writers map[string][]Digest // of those that a node writes
	given   map[string]gift
	parent  *Blackboard
	call    *Call
	format  Format // of the SubTree element
}

// NewBlackboard returns an empty root blackboard.
func NewBlackboard() *Blackboard { return &Blackboard{cells: map[string]*script.Cell{}} }

// Enter returns the blackboard that the SubTree element e gives its tree, when b is the caller's.
func (b *Blackboard) Enter(e *Element) *Blackboard {
	if e.Call.Board != nil {
		return e.Call.Board
	}
	if e.Call.Shared {
		return b
	}
	inner := &Blackboard{cells: map[string]*script.Cell{}, parent: b, call: e.Call, format: e.Format}
	for key, v := range e.Call.Literals {
		cell := &script.Cell{}
		_ = cell.SetTyped(v) // a new cell takes any value
		inner.cells[key] = cell
	}
	return inner
}

// Cell returns the cell behind a key, which is made empty if there is none.
// It stays that key's cell for as long as the blackboard lives.
func (b *Blackboard) Cell(key string) *script.Cell {
	cell := b.cells[key]
	if cell == nil {
		if owner, name := b.Owner(key); owner != b || name != key {
			cell = owner.Cell(name)
		} else {
			cell = &script.Cell{}
			b.follow(key, cell)
		}
		if !strings.HasPrefix(key, "@") {
			b.cells[key] = cell
		}
	}
	return cell
}

// Owner follows remappings to the blackboard that holds a key, and returns the name it has there.
func (b *Blackboard) Owner(key string) (*Blackboard, string) {
	for ; b.parent != nil; b = b.parent {
		if strings.HasPrefix(key, "@") {
			continue
		}
		if outer, remapped := b.call.Remaps[key]; remapped {
			key = outer
			continue
		}
		private := b.format == Format4 && strings.HasPrefix(key, "_")
		if private || !b.call.Autoremap || b.call.names(key) {
			return b, key
		}
	}
	return b, strings.TrimLeft(key, "@")
}

// names reports whether the call has a port for a key, or for one that the key is a field of.
func (c *Call) names(key string) bool {
	for ok := true; ok; key, _, ok = cutStep(key) {
		if _, literal := c.Literals[key]; literal || c.Remaps[key] != "" {
			return true
		}
	}
	return false
}

// Get returns the value of a key, which is none if it has not been written.
func (b *Blackboard) Get(key string) Value {
	v, _ := b.lookUp(key)
	return v
}

// Set writes any Go value to a key, from outside the tree. It fails only if the key's type is fixed, by a port
// of a built-in node or a numeric SubTree literal, and the value does not convert to it.
func (b *Blackboard) Set(key string, value any) error {
	b.claim(key)
	if err := b.Cell(key).Set(script.ValueOf(value)); err != nil {
		return fmt.Errorf("cannot write {%s}: %w", key, err)
	}
	b.noteGift(key, script.ValueOf(value))
	return nil
}

// Unset removes a key's value, from outside the tree.
func (b *Blackboard) Unset(key string) {
	b.Cell(key).Unset()
	b.noteGift(key, Value{})
}

// Entry is a key with its value.
type Entry struct {
	Key   string
	Value Value
}

// Entries returns the keys that hold a value, sorted, but not the fields of those.
// Those of a subtree include the keys of its caller that it uses, under its own names for them.
func (b *Blackboard) Entries() []Entry {
	var entries []Entry
	for _, key := range slices.Sorted(maps.Keys(b.cells)) {
		owner, name := b.Owner(key)
		if f := owner.fields[name]; f != nil && f.follows && !f.own && name == key {
			continue
		}
		if v := b.cells[key].Get(); !v.IsNone() {
			entries = append(entries, Entry{key, v})
		}
	}
	return entries
}

// Declare creates the keys that e's ports name, and fixes the types of those that it should.
// It returns an error for each key that has another type already.
func (b *Blackboard) Declare(e *Element) []error {
	var errs []error
	var writer Digest // most nodes write nothing
	if len(e.Writes) > 0 || e.hasOutput() {
		writer = e.ownDigest()
	}
	for _, key := range e.Writes {
		b.expect(key, writer)
	}
	for _, bound := range e.Bindings {
		if bound.Key == "" || !bound.Given {
			continue
		}
		if bound.Port.Dir == Out {
			b.expect(bound.Key, writer)
		}
		kind := script.None
		if bound.Port.FixesKey && (bound.Port.Dir != In || !b.isField(bound.Key)) {
			kind = bound.Port.Type.orAny().kind
		}
		switch cell := b.Cell(bound.Key); {
		case !cell.Exists():
			_ = cell.Declare(kind) // it has no type to clash with
		case kind != script.None && cell.Type() != script.None && cell.Type() != kind && cell.Type() != script.String:
			errs = append(errs, fmt.Errorf("port %q of %s has the type %s, but {%s} has the type %s; use another key",
				bound.Name, e.Spec.Name, bound.Port.Type.Name(), bound.Key, cell.Type()))
		}
	}
	return errs
}
