package nav2

import (
	"cmp"
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/tf"
)

var (
	globalFramePort = bt.Port{Name: "global_frame", Type: bt.String, Doc: "The fixed frame, also of a pose that names none. By default the navigator's, or map."}
	baseFramePort   = bt.Port{Name: "robot_base_frame", Type: bt.String, Doc: "The robot's frame. By default the navigator's, or base_link."}
)

// locator finds the robot for one node, in the frames of its ports or else of the settings.
type locator struct {
	*tf.Listener
	global, base framePort
	// needs returns the frames that the tree's first tick waits for TF to connect. They are those two, unless the node sets it.
	needs func() (target, source string)
}

// framePort names a frame, as TF spells it.
type framePort struct {
	port     *bt.Reader[string] // or nil
	fallback string
}

func newFramePort(c *bt.Config, port, fallback string) framePort {
	if _, bound := c.Binding(port); !bound {
		return framePort{nil, fallback}
	}
	return framePort{bt.Input[string](c, port), fallback}
}

// name aborts the tick if the port has no good value.
func (f framePort) name(n *bt.Node) string {
	if f.port != nil {
		f.port.Must(n)
	}
	return f.guess()
}

// guess is name for the time before the first tick, when a key may have no value yet.
func (f framePort) guess() (name string) {
	if f.port != nil {
		name = peek(f.port)
	}
	return tfName(cmp.Or(name, f.fallback))
}

// peek reads a port outside a tick. One that has no good value is zero.
func peek[T any](r *bt.Reader[T]) (zero T) {
	if value, err := r.Get(); err == nil {
		return value
	}
	return zero
}

// newLocator takes the names of the ports, which the node need not have.
func (s *Set) newLocator(c *bt.Config, globalPort, basePort string) *locator {
	l := &locator{global: newFramePort(c, globalPort, s.Settings.GlobalFrame), base: newFramePort(c, basePort, s.Settings.BaseFrame)}
	l.needs = func() (string, string) { return l.global.guess(), l.base.guess() }
	c.OnOpen(func(o *bt.Opening) {
		l.Listener = s.Conditions.Frames(o)
		s.Inputs.Await(o, tf.Topic, func() bool {
			target, source := l.needs()
			_, err := l.Lookup(target, source, tf.Latest)
			return err != nil
		})
	})
	return l
}

func (s *Set) locator(c *bt.Config) *locator {
	return s.newLocator(c, globalFramePort.Name, baseFramePort.Name)
}

// robotIn returns where the robot last was in a frame.
func (l *locator) robotIn(n *bt.Node, frame string) (tf.Transform, error) {
	t, err := l.Lookup(frame, l.base.name(n), tf.Latest)
	return t, lost(err)
}

// lost puts an error of TF, or nil, into words.
func lost(err error) error {
	if err != nil {
		return fmt.Errorf("the robot's pose is not known: %w", err)
	}
	return nil
}
