package rosactions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	twistType        = "geometry_msgs/msg/Twist"
	stampedTwistType = "geometry_msgs/msg/TwistStamped"
	// reopenGap is how often a type is tried again that the RMW refused, as it does while the other is in use.
	reopenGap = 250 * time.Millisecond
)

// velocityTopic commands zero velocity, in whichever types its subscribers take.
type velocityTopic struct {
	node        *ros.Node
	stamp       func() time.Time
	topic, name string // as written, and resolved
	// usual is the type that it has until there is a subscriber. With "" it has none, and overrules nobody.
	usual    string
	openedAt time.Time

	watch       ros.Endpoint
	subscribers []ros.Peer
	writers     []*velocityWriter
	refused     error
	reopen      *loop.Timer
	// overruler is the leaf for which each command to move is answered with a zero, or nil. One that stands down leaves another's alone.
	overruler atomic.Pointer[stop]
}

type velocityWriter struct {
	publisher
	zero rosmsg.Message
	echo ros.Endpoint // may be nil
}

func (s *Stops) openVelocity(o *bt.Opening, topic, usual string) *velocityTopic {
	return s.velocities.Take(o, s.Node, topic, "", func(name string) (v *velocityTopic, err error) {
		v = &velocityTopic{node: s.Node, stamp: s.Stamp, topic: topic, name: name, usual: usual, openedAt: s.Node.Loop.Now()}
		v.watch, err = s.Node.Watch(ros.Subscribers, name, func(peers []ros.Peer) {
			v.subscribers = slices.DeleteFunc(peers, func(p ros.Peer) bool { return p.Own })
			v.adapt()
		})
		if err == nil {
			v.adapt()
		}
		return v, err
	})
}

func (v *velocityTopic) taken(typeName string) bool {
	return slices.ContainsFunc(v.subscribers, func(p ros.Peer) bool { return p.Type == typeName })
}

func (v *velocityTopic) adapt() {
	wanted := slices.DeleteFunc([]string{twistType, stampedTwistType}, func(t string) bool { return !v.taken(t) })
	if len(wanted) == 0 && v.usual != "" {
		wanted = []string{v.usual}
	}
	v.writers = slices.DeleteFunc(v.writers, func(o *velocityWriter) bool {
		i := slices.Index(wanted, o.Type.Name)
		if i < 0 {
			_ = o.close() // nobody listens to it
			return true
		}
		wanted = slices.Delete(wanted, i, i+1)
		return false
	})
	v.refused = nil
	for _, typeName := range wanted {
		v.refused = errors.Join(v.refused, v.open(typeName))
	}
	if v.reopen.Stop(); v.refused != nil {
		v.reopen = v.node.Loop.After(reopenGap, v.adapt)
	}
}

func (v *velocityTopic) open(typeName string) error {
	w, err := v.node.Advertise(v.topic, typeName, ros.Reliable)
	if err != nil {
		return err
	}
	o := &velocityWriter{publisher: publisher{TopicWriter: w}, zero: w.Type.Zero()}
	v.writers = append(v.writers, o)
	if v.usual == "" {
		return nil
	}
	o.echo, err = v.node.SubscribeOffLoop(v.topic, typeName, ros.SensorData, func(data []byte) {
		if v.overruler.Load() != nil && moves(data, typeName == stampedTwistType) {
			v.node.Loop.Post(func() { _ = v.command() }) // the leaf's next command reports an error
		}
	})
	return err
}

func moves(twist []byte, stamped bool) bool {
	r := rosmsg.NewReader(twist)
	if stamped {
		r.Header()
	}
	for range 6 {
		if r.Float64() != 0 {
			return true
		}
	}
	return false
}

func isVelocity(t *rosmsg.Type) bool { return t.Name == twistType || t.Name == stampedTwistType }

// commandsMotion is moves for a message that is not encoded yet.
func commandsMotion(m rosmsg.Message) bool {
	if twist := m.Sub("twist"); twist != nil {
		m = twist
	}
	return slices.ContainsFunc([]string{"linear.x", "linear.y", "linear.z", "angular.x", "angular.y", "angular.z"}, func(path string) bool { return m.Float(path) != 0 })
}

// maySpellMotion reports whether a publisher's ports give a velocity that is not plainly zero.
func maySpellMotion(e *bt.Element, types *rosmsg.Registry) bool {
	typeName, _ := bt.Literal[string](e, "type")
	typ, err := types.Message(typeName)
	return err == nil && isVelocity(typ) && slices.ContainsFunc(e.Family("message"), func(b bt.Binding) bool {
		return !strings.HasPrefix(b.Name, "message.header") && (b.Key != "" || strings.ContainsAny(b.Text, "123456789"))
	})
}

func (v *velocityTopic) command() (err error) {
	for _, o := range v.writers {
		err = errors.Join(err, o.write(o.zero, v.stamp()))
	}
	return err
}

// unheard says why a command does not reach everyone who listens, or is "".
func (v *velocityTopic) unheard() string {
	switch {
	case v.refused != nil:
		return v.refused.Error()
	case v.taken(twistType) || v.taken(stampedTwistType):
		return ""
	case len(v.subscribers) > 0:
		return fmt.Sprintf("%s is read as %s, which is no velocity", v.name, v.subscribers[0].Type)
	}
	return "nothing subscribes to " + v.name
}

func (o *velocityWriter) close() error {
	if o.echo == nil {
		return o.Close()
	}
	return errors.Join(o.echo.Close(), o.Close())
}

// Close implements io.Closer.
func (v *velocityTopic) Close() error {
	v.reopen.Stop()
	err := v.watch.Close()
	for _, o := range v.writers {
		err = errors.Join(err, o.close())
	}
	v.writers = nil
	return err
}
