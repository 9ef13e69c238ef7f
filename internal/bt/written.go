package bt

import (
	"cmp"
	"slices"

	"bt_executor/internal/bt/script"
)

// This file tells the keys that a tree has written from those that it was given.

// maxWriters bounds [Key.Writers].
const maxWriters = 16

// gift is the last write to a key from outside.
type gift struct {
	value   Value
	version uint64
}

func (b *Blackboard) noteGift(key string, v Value) {
	owner, name := b.Owner(key)
	if owner.given == nil {
		owner.given = map[string]gift{}
	}
	owner.given[name] = gift{v, owner.Cell(name).Version()}
}

// Written returns, sorted, the blackboard's own keys that a node has written last.
func (b *Blackboard) Written() (keys []Key) {
	for name, cell := range b.cells {
		given := b.given[name]
		if b.call != nil {
			if _, literal := b.call.Literals[name]; literal {
				given.version = 1
			}
		}
		if cell.Version() == given.version || !b.holds(name) || cell.Get().IsNone() && given.version == 0 {
			continue
		}
		key := Key{Name: name, Value: cell.Get().Shared(), Over: DigestOf(given.value)}
		key.Writers = b.writers[name][:min(len(b.writers[name]), maxWriters)]
		if before, isAnswer := cell.BeforeAnswers(); isAnswer {
			key.Before = new(before.Shared())
		}
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Compare(a.Name, b.Name) })
	return keys
}

// holds reports whether a key is no other blackboard's, and no part of another key.
func (b *Blackboard) holds(key string) bool {
	owner, name := b.Owner(key)
	f := b.fields[key]
	return owner == b && name == key && (f == nil || f.own || !f.follows)
}

// refit returns a key's value as it would now be written, or says why it cannot be.
func (b *Blackboard) refit(key Key) (_ Value, why string) {
	writes := func(writer Digest) bool { return slices.Contains(key.Writers, writer) }
	if key.Writers != nil && !slices.ContainsFunc(b.writers[key.Name], writes) {
		return Value{}, "since what wrote it has been edited"
	}
	cell := b.cells[key.Name]
	if cell == nil || key.Value.Kind() == script.Other || key.Value.IsNone() { // a loop stores a message whatever the type
		return key.Value, ""
	}
	v, err := key.Value.Convert(cell.Type())
	if err != nil {
		return Value{}, "whose type has changed"
	}
	return v, ""
}

// rewrite writes a key as a node had, unless it has been given another value since.
func (b *Blackboard) rewrite(key Key, v Value) {
	switch b.claim(key.Name); {
	case key.Over != DigestOf(b.given[key.Name].value) || !b.holds(key.Name):
	case key.Before != nil:
		b.Cell(key.Name).StoreAnswer(v, *key.Before)
	default:
		b.Cell(key.Name).Store(v)
	}
}
