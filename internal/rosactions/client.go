package rosactions

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

// This file lets a user's function do the work of a RosAction or a RosService, with all that those do to keep the robot safe.

// Client sends the goals or the requests of one node to one server, one at a time.
type Client interface {
	// Yields reports whether the node has to wait before it starts, since it could undo what someone else does.
	Yields(n *bt.Node) bool
	// Begin takes the next. onFeedback may be nil.
	Begin(message any, onFeedback func(rosmsg.Message))
	// Step is for each tick of the node from then on, until it is over or has been dropped.
	Step(n *bt.Node) (_ Reply, over bool)
	Drop(cause string)
	// Waiting says what for.
	Waiting(n *bt.Node) string
}

// Reply is what came of a goal or a request.
type Reply struct {
	Message    rosmsg.Message // nil if none came
	Failure    string
	Unanswered bool // a service did not say yes or no
	Overruled  bool // an operator has taken the robot over, so the node must fail in this tick
}

type goalClient struct {
	leaf       *goalLeaf
	onFeedback func(rosmsg.Message)
	started    bool
	result     rosmsg.Message
	overruled  bool
	outdated   func() bool
}

func newGoalClient(g *goalLeaf, outdated func() bool) *goalClient {
	g.client, g.needsResult = &goalClient{leaf: g, outdated: outdated}, true
	g.client.foresee(nil)
	return g.client
}

// foresee tells the obstacle conditions where the robot is to go. That outlasts a halt, so that what stopped it goes on doing so.
func (c *goalClient) foresee(goal any) {
	if m := c.leaf.mover; m != nil {
		m.next.Give("the goal", goal)
	}
}

func (c *goalClient) wantsFeedback() bool { return c != nil && c.onFeedback != nil }

func (c *goalClient) Yields(*bt.Node) bool { return c.leaf.Operator.wouldUndo(c.leaf) }

func (c *goalClient) Begin(goal any, onFeedback func(rosmsg.Message)) {
	*c = goalClient{leaf: c.leaf, onFeedback: onFeedback, outdated: c.outdated}
	c.leaf.draft.Give("the goal", goal)
	c.foresee(goal)
}

func (c *goalClient) Step(n *bt.Node) (_ Reply, over bool) {
	step := c.leaf.step
	if !c.started {
		step, c.started = c.leaf.start, true
	}
	switch step(n) {
	case bt.Running:
		return Reply{}, false
	case bt.Success:
		c.foresee(nil)
		return Reply{Message: c.result}, true
	}
	c.foresee(nil)
	reply := Reply{Message: c.result, Failure: n.Reason(), Overruled: c.overruled}
	n.Say("") // the node itself has not failed
	return reply, true
}

func (c *goalClient) Drop(cause string) { c.leaf.Halt(c.leaf.node, cause) }

func (c *goalClient) Waiting(n *bt.Node) string { return c.leaf.Explain(n) }

type serviceClient struct {
	leaf *serviceLeaf
	sent bool
}

func (c *serviceClient) Yields(n *bt.Node) bool { return c.leaf.yields(n) }

func (c *serviceClient) Begin(request any, _ func(rosmsg.Message)) {
	c.leaf.request.Give("the request", request)
	c.sent = false
}

func (c *serviceClient) Step(n *bt.Node) (_ Reply, over bool) {
	s := c.leaf
	if !c.sent {
		if c.sent = true; !s.send(n) {
			return Reply{Failure: s.request.Err.Error(), Unanswered: true}, true
		}
	}
	switch {
	case s.call != nil:
		return Reply{}, false
	case s.err != nil:
		return Reply{Failure: s.err.Error(), Unanswered: true}, true
	}
	return Reply{Message: s.response, Failure: s.judge()}, true
}

func (c *serviceClient) Drop(string) { c.leaf.forget() }

func (c *serviceClient) Waiting(n *bt.Node) string { return c.leaf.explain(n) }
