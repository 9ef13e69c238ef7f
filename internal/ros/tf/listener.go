package tf

import (
	"errors"

	"bt_executor/internal/ros"
)

const (
	messageType = "tf2_msgs/msg/TFMessage"
	depth       = 100
)

// Listener is a Buffer that is fed from the network.
type Listener struct {
	Buffer
	moving ros.Endpoint
	static *ros.Follower
}

// Listen subscribes to tf and tf_static in the node's namespace, which is where Nav2's launch files put a robot's.
// The moving frames never pass through the loop, so their rate cannot delay it. They are read
// best effort, which suits every publisher, and the next transform mends a lost one.
func Listen(node *ros.Node) (l *Listener, err error) {
	l = &Listener{}
	l.moving, err = node.SubscribeOffLoop("tf", messageType, ros.QoS{BestEffort: true, Depth: depth}, func(data []byte) { l.Add(data, false) })
	if err != nil {
		return nil, err
	}
	if l.static, err = node.Follow("tf_static", messageType, func(m ros.Received) { l.Add(m.Data, true) }); err != nil {
		return nil, errors.Join(err, l.moving.Close())
	}
	return l, nil
}

// Published reports whether anyone publishes static frames. Call it on the loop.
func (l *Listener) Published() bool { return len(l.static.Publishers()) > 0 }

// Close stops listening. Call it on the loop.
func (l *Listener) Close() error { return errors.Join(l.moving.Close(), l.static.Close()) }
