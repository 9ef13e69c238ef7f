package bind

import (
	"cmp"

	"bt_executor/internal/bt"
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
