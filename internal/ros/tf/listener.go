package tf

import (
	"errors"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

const (
	// Topic carries the moving frames.
	Topic       = "tf"
	messageType = "tf2_msgs/msg/TFMessage"
	// depth messages can be held. They are collected long before that, so that a frame that is seldom sent is not crowded out.
	depth                   = 512
	shortestGap, longestGap = 20 * time.Millisecond, 500 * time.Millisecond
)

// Listener is a Buffer that is fed from the network. Use it on the loop.
type Listener struct {
	buffer Buffer
	moving *ros.Subscription
	static *ros.Follower

	loop      loop.Loop
	collector *loop.Timer
	gap       time.Duration // between its runs
	count     int           // of messages since the last
}

// Listen subscribes to tf and tf_static in the node's namespace, which is where Nav2's launch files put a robot's.
// The moving frames are held until a lookup, so that their messages wake nothing. They are read
// best effort, which suits every publisher, and the next transform mends a lost one.
func Listen(node *ros.Node) (l *Listener, err error) {
	l = &Listener{loop: node.Loop, gap: shortestGap}
	l.moving, err = node.SubscribeRaw(Topic, messageType, ros.QoS{BestEffort: true, Depth: depth}, func(m ros.Sample) {
		l.count++
		l.buffer.Add(m.Data, false)
	})
	if err != nil {
		return nil, err
	}
	if l.static, err = node.Follow("tf_static", messageType, func(m ros.Received) { l.buffer.Add(m.Data, true) }); err != nil {
		return nil, errors.Join(err, l.moving.Close())
	}
	l.moving.Hold(true)
	l.collect()
	return l, nil
}

// collect comes again when about a quarter of depth will be waiting, which leaves room for its timer's slack.
func (l *Listener) collect() {
	l.moving.Collect()
	filled := l.gap * (depth / 4) / time.Duration(max(l.count, 1))
	l.gap, l.count = max(shortestGap, min(filled, 2*l.gap, longestGap)), 0
	l.collector = l.loop.After(l.gap, l.collect)
	l.collector.Slack = l.gap * 9 / 10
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
