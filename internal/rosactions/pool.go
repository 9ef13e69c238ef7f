package rosactions

import (
	"io"
	"slices"

	"bt_executor/internal/bt"
)

// pool shares endpoints among leaves, and closes each when the last tree that uses it is closed.
type pool[T io.Closer] struct{ entries []*pooled[T] }

type pooled[T io.Closer] struct {
	key   string
	value T
	users int
}

// take returns the endpoint for a key, and opens it if there is none.
func (p *pool[T]) take(c *bt.Config, key string, open func() (T, error)) (T, error) {
	i := slices.IndexFunc(p.entries, func(e *pooled[T]) bool { return e.key == key })
	if i < 0 {
		value, err := open()
		if err != nil {
			return value, err
		}
		i, p.entries = len(p.entries), append(p.entries, &pooled[T]{key: key, value: value})
	}
	entry := p.entries[i]
	entry.users++
	c.OnClose(func() {
		if entry.users--; entry.users == 0 {
			p.entries = without(p.entries, entry)
			_ = entry.value.Close() // the tree is gone, and nothing more can be done for its endpoint
		}
	})
	return entry.value, nil
}

// all returns the open endpoints, oldest first.
func (p *pool[T]) all() []T {
	values := make([]T, len(p.entries))
	for i, e := range p.entries {
		values[i] = e.value
	}
	return values
}

// roster lists some of the leaves of each loaded tree.
type roster[T any] map[*bt.Tree][]T

// add keeps a leaf until its tree is closed.
func (r roster[T]) add(c *bt.Config, leaf T) {
	tree := c.Node.Tree()
	if r[tree] == nil {
		c.OnClose(func() { delete(r, tree) })
	}
	r[tree] = append(r[tree], leaf)
}

// all yields the leaves of every tree. The trees come in no order.
func (r roster[T]) all(yield func(T) bool) {
	for _, leaves := range r {
		for _, leaf := range leaves {
			if !yield(leaf) {
				return
			}
		}
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
