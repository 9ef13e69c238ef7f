package lifecycle

import (
	"fmt"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// The timing of Nav2's own servers.
const (
	heartbeatPeriod  = 100 * time.Millisecond
	heartbeatTimeout = 4 * time.Second
)

// bond is the managed node's half of a bond. It does not listen to the other half:
// Nav2's servers carry on when their manager dies, and so do we.
type bond struct {
	node     *ros.Node
	topic    *ros.TopicWriter
	instance string
	stop     func() // nil while the bond is not held
}

// newBond advertises at once, so that discovery is over when the manager starts to wait.
func newBond(node *ros.Node) (*bond, error) {
	topic, err := node.Advertise("bond", "bond/msg/Status", ros.Reliable)
	return &bond{node: node, topic: topic}, err
}

// hold starts or breaks the bond. The break is said once: a repeat could
// reach the manager's next bond, which would take it for its own end.
func (b *bond) hold(wanted bool) {
	switch {
	case wanted == (b.stop != nil):
		return
	case wanted:
		b.instance = fmt.Sprint(b.node.Identity().FullName(), "@", b.node.Loop.Now().UnixNano())
		b.stop = loop.Roughly(b.node.Loop, heartbeatPeriod, b.beat).Stop
	default:
		b.stop()
		b.stop = nil
	}
	b.beat()
}

func (b *bond) beat() {
	err := b.topic.Write(rosmsg.Message{
		"header":            rosmsg.Message{"stamp": rosmsg.Stamp(b.node.Loop.Now())},
		"id":                b.node.Identity().Name,
		"instance_id":       b.instance,
		"active":            b.stop != nil,
		"heartbeat_timeout": float32(heartbeatTimeout.Seconds()),
		"heartbeat_period":  float32(heartbeatPeriod.Seconds()),
	})
	if err != nil {
		b.node.Log.Warn(err.Error())
	}
}
