package bt

import (
	"errors"
	"fmt"

	"bt_executor/internal/bt/script"
)

// ErrNoValue is wrapped by the error of an input that has nothing to read: its key
// has not been written, or the port was left out. Any other error means a bad value.
var ErrNoValue = errors.New("no value")

// Reader reads one port of one node. It converts once for each write to the key, so reading is cheap.
type Reader[T any] struct {
	cell    *script.Cell
	version uint64      // of the cell, when value and err were worked out
	literal script.Cell // is that cell, if the port names no key
	value   T
	err     error
	convert func(Value) (T, error)
	binding Binding
	board   *Blackboard
	asks    *Node // whose oracle is asked at each read; nil for any other
}

// Input binds a port for reading. T is the Go type of the port's [Type].
func Input[T any](c *Config, port string) *Reader[T] {
	r := &Reader[T]{convert: converter[T](c.Spec, port), board: c.Node.Blackboard()}
	var bound bool
	if r.binding, bound = c.Binding(port); r.binding.Key != "" {
		r.cell = c.Node.Blackboard().Cell(r.binding.Key)
		if c.Node.tree.oracle != nil {
			r.asks = c.Node
		}
	} else {
		r.cell = &r.literal
		if bound {
			r.cell.Store(script.StringValue(r.binding.Text))
		}
	}
	r.binding.Name = port
	r.version = r.cell.Version() - 1
	return r
}

// AtLoad reads a port whose value must be known when the tree is built, such as a topic name:
// a literal, or a key that was set before.
func AtLoad[T any](c *Config, port string) (T, error) {
	r := Input[T](c, port)
	value, err := r.Get()
	if errors.Is(err, ErrNoValue) && r.Key() != "" {
		err = fmt.Errorf("%w, and it is needed when the tree is loaded", err)
	}
	return value, err
}

// Get returns the port's value. The error names the port and its key; see [ErrNoValue].
func (r *Reader[T]) Get() (T, error) {
	if r.Changed() {
		r.refresh()
	}
	return r.value, r.err
}

// Must returns the port's value, or aborts the tick of n if there is no good one.
func (r *Reader[T]) Must(n *Node) T {
	if r.Changed() || r.err != nil {
		r.insist(n)
	}
	return r.value
}

func (r *Reader[T]) insist(n *Node) {
	if _, err := r.Get(); err != nil {
		n.Abort(err)
	}
}

// Changed reports whether the key has been written, even with the same value, since the last Get.
// It is true before the first.
func (r *Reader[T]) Changed() bool { return r.cell.Version() != r.version }

// Version counts the writes to the key, for a leaf that must remember which one it acted on.
func (r *Reader[T]) Version() uint64 { return r.cell.Version() }

// Value returns what the port holds, before it is converted.
func (r *Reader[T]) Value() Value {
	if n := r.asks; n != nil {
		return n.tree.oracle.Read(n, r.binding, r.cell)
	}
	return r.cell.Get()
}

// Frame is [Blackboard.FrameAround] for the port's key.
func (r *Reader[T]) Frame() string { return r.board.FrameAround(r.binding.Key) }

// Key returns the key that the port is bound to, or "".
func (r *Reader[T]) Key() string { return r.binding.Key }

// Bound reports whether the port was given or has a default.
func (r *Reader[T]) Bound() bool { return r.binding.Port != nil }

func (r *Reader[T]) refresh() {
	if r.asks == nil {
		r.version = r.cell.Version()
	}
	var zero T
	if v := r.Value(); v.IsNone() {
		r.value, r.err = zero, fmt.Errorf("%s has %w", r.binding.describe(), r.board.NoValue(r.binding.Key))
	} else if r.value, r.err = r.convert(v); r.err != nil {
		r.value, r.err = zero, fmt.Errorf("%s: %w", r.binding.describe(), r.err)
	}
}

func (b Binding) describe() string {
	if b.Key != "" {
		return fmt.Sprintf("{%s} (port %q)", b.Key, b.Name)
	}
	return fmt.Sprintf("port %q", b.Name)
}

// Writer writes one port of one node.
type Writer struct {
	cell    *script.Cell // nil if the port names no key
	binding Binding
}

// Output binds a port for writing.
func Output(c *Config, port string) *Writer {
	c.Spec.mustPort(port)
	w := &Writer{}
	if w.binding, _ = c.Binding(port); w.binding.Key != "" {
		w.cell = c.Node.Blackboard().Cell(w.binding.Key)
	}
	return w
}

// Bound reports whether the port names a key.
func (w *Writer) Bound() bool { return w.cell != nil }

// Version counts the writes to the key, if there is one.
func (w *Writer) Version() uint64 {
	if w.cell == nil {
		return 0
	}
	return w.cell.Version()
}

// Set writes any Go value, or a [Value], as [Blackboard.Set] does. If the port names no key it does nothing.
func (w *Writer) Set(value any) error { return w.SetValue(script.ValueOf(value)) }

// Store writes a value as it is, whatever type the port has given its key.
func (w *Writer) Store(v Value) {
	if w.cell != nil {
		w.cell.Store(v)
	}
}

// SetValue is Set without the allocation that an interface can cost.
func (w *Writer) SetValue(v Value) error { return w.write(v, (*script.Cell).Set) }

func (w *Writer) write(v Value, set func(*script.Cell, Value) error) error {
	if w.cell == nil {
		return nil
	}
	if err := set(w.cell, v); err != nil {
		return fmt.Errorf("cannot write %s: %w", w.binding.describe(), err)
	}
	return nil
}
