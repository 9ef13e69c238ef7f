package bind

import (
	"cmp"
	"io"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
)

// Loader builds a leaf, and keeps the first error. What is asked of it after that may be zero.
type Loader struct {
	*bt.Config
	Err error
}

// Leaf makes a constructor of a function that leaves its errors with the Loader.
func Leaf(build func(*Loader) bt.Behavior) func(*bt.Config) (bt.Behavior, error) {
	return func(c *bt.Config) (bt.Behavior, error) {
		l := &Loader{Config: c}
		behavior := build(l)
		return behavior, l.Err
	}
}

// Failed takes an error or nil, and reports whether there has been an error.
func (l *Loader) Failed(err error) bool {
	l.Err = cmp.Or(l.Err, err)
	return l.Err != nil
}

// Load returns the value of a port that must be known when the tree is built. It is zero if the port is left out.
func Load[T any](l *Loader, port string) (value T) {
	if _, bound := l.Binding(port); bound && l.Err == nil {
		value, l.Err = bt.AtLoad[T](l.Config, port)
	}
	return value
}

// Keep has an item in a list until the leaf's tree is closed.
func Keep[T comparable](l *Loader, list *[]T, item T) {
	*list = append(*list, item)
	l.OnClose(func() {
		i := len(*list) - 1 // leaves are closed last first
		for (*list)[i] != item {
			i--
		}
		*list = slices.Delete(*list, i, i+1)
	})
}

// Pool shares endpoints among leaves, and closes each when the last tree that uses it is closed.
type Pool[T io.Closer] struct {
	Open  map[string]T // by resolved name and kind
	users map[string]int
}

// Take returns the endpoint that has a name and is of a kind, such as a type. It opens one if there is none.
func (p *Pool[T]) Take(l *Loader, node *ros.Node, name, kind string, open func(resolved string) (T, error)) (none T) {
	resolved, err := node.Resolve(name)
	if l.Failed(err) {
		return none
	}
	if p.Open == nil {
		p.Open, p.users = map[string]T{}, map[string]int{}
	}
	key := resolved + " " + kind
	if p.users[key] == 0 {
		endpoint, err := open(resolved)
		if l.Failed(err) {
			return none
		}
		p.Open[key] = endpoint
	}
	p.users[key]++
	l.OnClose(func() {
		if p.users[key]--; p.users[key] == 0 {
			_ = p.Open[key].Close() // the tree is gone, and nothing more can be done for its endpoint
			delete(p.Open, key)
			delete(p.users, key)
		}
	})
	return p.Open[key]
}
