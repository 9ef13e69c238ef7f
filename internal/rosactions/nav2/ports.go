package nav2

import (
	"errors"
	"reflect"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

var serverTimeoutPort = bt.Port{Name: "server_timeout", Doc: "Ignored. Nav2 blocks its tick for this many milliseconds; here nothing blocks."}

func pathPort(name, doc string) bt.Port {
	return bt.Port{Name: name, Type: pathType, Required: true, Tolerant: true, Doc: doc + " A key with no value is an empty path."}
}

func outPort(name string, t *bt.Type, doc string) bt.Port {
	return bt.Port{Name: name, Dir: bt.Out, Type: t, Doc: doc}
}

// read returns a port's value, or an error if it has none. A bad value aborts the tick.
func read[T any](n *bt.Node, r *bt.Reader[T]) (T, error) {
	value, err := r.Get()
	if err != nil && !errors.Is(err, bt.ErrNoValue) {
		n.Abort(err)
	}
	return value, err
}

// orZero is read for a port that may have no value.
func orZero[T any](n *bt.Node, r *bt.Reader[T]) T {
	value, _ := read(n, r)
	return value
}

// readFramed is read for a pose. One that is part of a message has that message's frame, unless it names its own.
func readFramed(n *bt.Node, r *bt.Reader[rosmsg.Message]) (rosmsg.Message, error) {
	pose, err := read(n, r)
	if err == nil && pose.Text("header.frame_id") == "" {
		pose = framed(pose, r.Frame())
	}
	return pose, err
}

// cellOf returns the cell of a port's key, or nil.
func cellOf(c *bt.Config, port string) *script.Cell {
	if b, _ := c.Binding(port); b.Key != "" {
		return c.Node.Blackboard().Cell(b.Key)
	}
	return nil
}

// output writes a port only if that changes it, so that a tree can rest and no leaf sends its goal again.
type output struct {
	*bt.Writer
	cell *script.Cell
}

func newOutput(c *bt.Config, port string) output { return output{bt.Output(c, port), cellOf(c, port)} }

func (o output) write(n *bt.Node, value any) {
	if o.cell == nil || reflect.DeepEqual(o.cell.Get().Any(), value) {
		return
	}
	if err := o.Set(value); err != nil {
		n.Abort(err)
	}
}

// change tells whether a key has another value than when it was last asked.
type change struct {
	cell    *script.Cell // nil never changes
	version uint64
	value   any
}

func (c *change) happened() bool {
	if c.cell == nil || c.cell.Version() == c.version {
		return false
	}
	old := c.value
	c.version, c.value = c.cell.Version(), c.cell.Get().Any()
	return !reflect.DeepEqual(old, c.value)
}

// step is the behavior of an instant action that fails with its error.
func step(do func(*bt.Node) error) bt.Func {
	return func(n *bt.Node) bt.Status {
		if err := do(n); err != nil {
			return n.Fail(err.Error())
		}
		return bt.Success
	}
}

// calculation is an instant action that works out one output from its inputs, and only when a key has been written.
func calculation(c *bt.Config, port string, calculate func(*bt.Node) (any, error)) bt.Func {
	var cells []*script.Cell
	for _, b := range c.Bindings {
		if cell := cellOf(c, b.Name); cell != nil && b.Port.Dir == bt.In {
			cells = append(cells, cell)
		}
	}
	out := newOutput(c, port)
	var known, written uint64
	var err error
	return step(func(n *bt.Node) error {
		versions := uint64(1)
		for _, cell := range cells {
			versions += cell.Version()
		}
		if versions != known || out.Version() != written {
			var result any
			if result, err = calculate(n); err == nil {
				out.write(n, result)
			}
			known, written = versions, out.Version()
		}
		return err
	})
}
