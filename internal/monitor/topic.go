package monitor

import (
	"fmt"
	"path"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// maxEvents bounds a message, and so the time that it takes to write.
const maxEvents = 512

// statusTopic publishes transitions as Nav2's navigator does, so that the tools for its log read ours.
type statusTopic struct {
	node   *ros.Node
	writer *ros.TopicWriter
	now    func() time.Time
	events []rosmsg.Message // that have yet to be sent
	warned bool
}

func newStatusTopic(node *ros.Node, asNavigator bool, now func() time.Time) (*statusTopic, error) {
	name := "~/behavior_tree_log"
	if asNavigator {
		name = path.Base(name)
	}
	writer, err := node.Advertise(name, "nav2_msgs/msg/BehaviorTreeLog", ros.Reliable)
	if err != nil {
		return nil, fmt.Errorf("cannot publish %s: %w", name, err)
	}
	if now == nil {
		now = node.Loop.Now
	}
	return &statusTopic{node: node, writer: writer, now: now}, nil
}

// add puts a transition into the next message, if anybody listens.
func (t *statusTopic) add(it *item, at time.Time) {
	if it.goal != nil || t.writer.Subscribers() == 0 {
		return
	}
	for steps := story.Steps(it.From, it.To); len(steps) > 1; steps = steps[1:] {
		t.events = append(t.events, t.event(it, at, steps[0], steps[1]))
	}
	if len(t.events) >= maxEvents {
		t.publish()
	}
}

// publish sends what has been added.
func (t *statusTopic) publish() {
	if len(t.events) == 0 {
		return
	}
	err := t.writer.Write(rosmsg.Message{"timestamp": rosmsg.Stamp(t.now()), "event_log": t.events})
	t.events = nil
	if err != nil && !t.warned {
		t.warned = true
		t.node.Log.Warn(fmt.Sprintf("cannot publish on %s: %v", t.writer.Name, err))
	}
}

func (t *statusTopic) event(it *item, at time.Time, from, to bt.Status) rosmsg.Message {
	return rosmsg.Message{
		"timestamp": rosmsg.Stamp(at), "node_name": it.Node.Name(),
		"previous_status": from.String(), "current_status": to.String(),
		"uid": rosmsg.IfDefined{Value: uint16(it.uid)}, // since Jazzy
	}
}
