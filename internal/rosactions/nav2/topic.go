package nav2

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

// topic is a node's interest in a topic that need never be published.
type topic struct {
	*inputs.Input
	take    func(rosmsg.Message) error
	summary func() string
	node    *bt.Node
	wake    func()
	problem inputs.Problem
}

// listen has take called with each message from now on, and then the tree ticked if the node has a say in it.
func (s *Set) listen(o *bt.Opening, name, typeName string, take func(rosmsg.Message) error, summary func() string) *topic {
	t := &topic{Input: s.Inputs.Open(o, name, typeName), take: take, summary: summary, node: o.Node, wake: s.Inputs.Wake}
	if t.Input == nil {
		return nil
	}
	t.Watchers.Keep(o, t)
	return t
}

func (t *topic) Arrived(time.Time) {
	m, err := t.Type.Decode(t.Data)
	if t.problem = (inputs.Problem{}); err != nil {
		t.problem = inputs.Problem{Kind: inputs.Unusable, Level: inputs.Error, Text: t.Undecodable(err)}
	} else if err = t.take(m); err != nil {
		t.problem = inputs.Problem{Kind: inputs.Unusable, Level: inputs.Warn, Text: "the last message on " + t.Name + " is ignored: " + err.Error()}
	} else if t.node.Visited() {
		t.wake()
	}
}

func (t *topic) Problem(time.Time) inputs.Problem { return t.problem }

func (t *topic) Summary() string { return t.summary() }

func (*topic) Awaiting() bool { return false }

func (*topic) Optional() {}
