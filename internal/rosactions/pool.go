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

// roster lists some of the leaves that are loaded, oldest first.
type roster[T any] []entry[T]

type entry[T any] struct {
	node *bt.Node
	leaf T
}

// add keeps a leaf until it is closed.
func (r *roster[T]) add(c *bt.Config, leaf T) {
	*r = append(*r, entry[T]{c.Node, leaf})
	c.OnClose(func() {
		i := len(*r) - 1 // leaves are closed last first
		for (*r)[i].node != c.Node {
			i--
		}
		*r = slices.Delete(*r, i, i+1)
	})
}

func (r roster[T]) all(yield func(T) bool) {
	for _, e := range r {
		if !yield(e.leaf) {
			return
		}
	}
}

// in returns the leaves that are part of a tree now.
func (r roster[T]) in(tree *bt.Tree) []T {
	return r.where(func(n *bt.Node) bool { return n.Tree() == tree && n.Attached() })
}

func (r roster[T]) where(wanted func(*bt.Node) bool) (leaves []T) {
	for _, e := range r {
		if wanted(e.node) {
			leaves = append(leaves, e.leaf)
		}
	}
	return leaves
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
