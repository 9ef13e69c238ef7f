package bt

import (
	"cmp"
	"slices"

	"bt_executor/internal/bt/script"
)

// This file tells the keys that a tree has written from those that it was given.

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

// rewrite writes keys as the nodes had, and returns the names of those whose values no longer fit their type.
func (b *Blackboard) rewrite(keys []Key) (unfit []string) {
	for _, key := range keys {
		if b.claim(key.Name); key.Over != DigestOf(b.given[key.Name].value) || !b.holds(key.Name) {
			continue
		}
		cell, v := b.Cell(key.Name), key.Value
		if v.Kind() != script.Other && !v.IsNone() { // a loop stores a message whatever the type
			var err error
			if v, err = v.Convert(cell.Type()); err != nil {
				unfit = append(unfit, key.Name)
				continue
			}
		}
		if key.Before != nil {
			cell.StoreAnswer(v, *key.Before)
		} else {
			cell.Store(v)
		}
	}
	return unfit
}
