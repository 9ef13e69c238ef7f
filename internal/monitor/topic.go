package monitor

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// statusTopic publishes transitions as Nav2's navigator does, so that the tools for its log read ours.
type statusTopic struct {
	node   *ros.Node
	writer *ros.TopicWriter
	now    func() time.Time
	warned bool
}

func newStatusTopic(node *ros.Node, now func() time.Time) (*statusTopic, error) {
	writer, err := node.Advertise("~/behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog", ros.Reliable)
	if err != nil {
		return nil, fmt.Errorf("cannot publish ~/behavior_tree_log: %w", err)
	}
	if now == nil {
		now = node.Loop.Now
	}
	return &statusTopic{node: node, writer: writer, now: now}, nil
}

// publish sends one message for the transitions among items, if anybody listens.
func (t *statusTopic) publish(items []item) {
	if t.writer.Subscribers() == 0 {
		return
	}
	var events []rosmsg.Message
	for i := range items {
		it := &items[i]
		if it.goal != nil {
			continue
		}
		for steps := story.Steps(it.From, it.To); len(steps) > 1; steps = steps[1:] {
			events = append(events, t.event(it, steps[0], steps[1]))
		}
	}
	if len(events) == 0 {
		return
	}
	err := t.writer.Write(rosmsg.Message{"timestamp": rosmsg.Stamp(t.now()), "event_log": events})
	if err != nil && !t.warned {
		t.warned = true
		t.node.Log.Warn(fmt.Sprintf("cannot publish on %s: %v", t.writer.Name, err))
	}
}

func (t *statusTopic) event(it *item, from, to bt.Status) rosmsg.Message {
	return rosmsg.Message{
		"timestamp": rosmsg.Stamp(it.time), "node_name": it.Node.Name(),
		"previous_status": from.String(), "current_status": to.String(),
		"uid": rosmsg.IfDefined{Value: uint16(it.Node.UID())}, // since Jazzy
	}
}
