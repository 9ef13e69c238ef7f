package nav2

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

var (
	globalFramePort = bt.Port{Name: "global_frame", Type: bt.String, Doc: "The fixed frame, also of a pose that names none. By default the navigator's, or map."}
	baseFramePort   = bt.Port{Name: "robot_base_frame", Type: bt.String, Doc: "The robot's frame. By default the navigator's, or base_link."}
)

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

// locator finds the robot for one node, in the frames of its ports or else of the settings.
type locator struct {
	*tf.Listener
	global, base func(*bt.Node) string
}

// newLocator takes the names of the ports, which the node need not have.
func (s *Set) newLocator(c *bt.Config, globalPort, basePort string) *locator {
	frame := func(port, fallback string) func(*bt.Node) string {
		if _, bound := c.Binding(port); !bound {
			return func(*bt.Node) string { return tfName(fallback) }
		}
		r := bt.Input[string](c, port)
		return func(n *bt.Node) string { return tfName(cmp.Or(r.Must(n), fallback)) }
	}
	l := &locator{global: frame(globalPort, s.Settings.GlobalFrame), base: frame(basePort, s.Settings.BaseFrame)}
	c.OnOpen(func(o *bt.Opening) { l.Listener = s.Conditions.Frames(o) })
	return l
}

func (s *Set) locator(c *bt.Config) *locator {
	return s.newLocator(c, globalFramePort.Name, baseFramePort.Name)
}

// robotIn returns where the robot last was in a frame.
func (l *locator) robotIn(n *bt.Node, frame string) (tf.Transform, error) {
	t, err := l.Lookup(frame, l.base(n), tf.Latest)
	return t, lost(err)
}

// lost puts an error of TF, or nil, into words.
func lost(err error) error {
	if err != nil {
		return fmt.Errorf("the robot's pose is not known: %w", err)
	}
	return nil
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

// also is the Returns of a node that adds a result of its own to the usual ones.
func also(results ...bt.Status) func(*bt.Element, bt.Results) bt.Results {
	return func(_ *bt.Element, usual bt.Results) bt.Results {
		for _, s := range results {
			usual |= bt.Only(s)
		}
		return usual
	}
}

// runChild ticks the child of a decorator, and resets it if it has finished.
func runChild(n *bt.Node) bt.Status {
	result := n.Child().Tick()
	if result.Done() {
		n.Child().Reset()
	}
	return result
}
