package tf

import (
	"errors"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

const (
	messageType = "tf2_msgs/msg/TFMessage"
	// depth messages can wait for collectPeriod, so that up to 1 kHz a frame that is seldom sent is not crowded out.
	depth         = 512
	collectPeriod = 500 * time.Millisecond
)

// Listener is a Buffer that is fed from the network. Use it on the loop.
type Listener struct {
	buffer    Buffer
	moving    *ros.Subscription
	static    *ros.Follower
	collector *loop.Timer
}

// Listen subscribes to tf and tf_static in the node's namespace, which is where Nav2's launch files put a robot's.
// The moving frames are held until a lookup, so that their messages wake nothing. They are read
// best effort, which suits every publisher, and the next transform mends a lost one.
func Listen(node *ros.Node) (l *Listener, err error) {
	l = &Listener{}
	l.moving, err = node.SubscribeRaw("tf", messageType, ros.QoS{BestEffort: true, Depth: depth}, func(m ros.Sample) { l.buffer.Add(m.Data, false) })
	if err != nil {
		return nil, err
	}
	if l.static, err = node.Follow("tf_static", messageType, func(m ros.Received) { l.buffer.Add(m.Data, true) }); err != nil {
		return nil, errors.Join(err, l.moving.Close())
	}
	l.moving.Hold(true)
	l.collector = loop.Roughly(node.Loop, collectPeriod, l.moving.Collect)
	return l, nil
}

// Lookup is [Buffer.Lookup].
func (l *Listener) Lookup(target, source string, stamp time.Duration) (Transform, error) {
	l.moving.Collect()
	return l.buffer.Lookup(target, source, stamp)
}

// Newest looks up the Latest transform, and tells its stamp. That is Latest if every link is static.
func (l *Listener) Newest(target, source string) (Transform, time.Duration, error) {
	l.moving.Collect()
	return l.buffer.lookup(target, source, Latest)
}

// Rewind is [Buffer.Rewind], also for what is being held.
func (l *Listener) Rewind() {
	l.moving.Collect()
	l.buffer.Rewind()
}

// Published reports whether anyone publishes static frames.
func (l *Listener) Published() bool { return len(l.static.Publishers()) > 0 }

// Close stops listening.
func (l *Listener) Close() error {
	l.collector.Stop()
	return errors.Join(l.moving.Close(), l.static.Close())
}
