package rosactions

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/rosactions/bind"
)

// answerPoll is how often a leaf that cancels looks for its server's answers.
const answerPoll = 10 * time.Millisecond

// behaviors are the action types whose success says nothing of where the robot is. As in Nav2, their leaves succeed when the tree cuts them short.
var behaviors = []string{
	"nav2_msgs/action/Spin", "nav2_msgs/action/BackUp", "nav2_msgs/action/DriveOnHeading", "nav2_msgs/action/Wait", "nav2_msgs/action/AssistedTeleop",
}

// Cancel declares a leaf that cancels everyone's goals on a server. action is the default of its port server_name.
func (s *Senders) Cancel(name, doc, action, typeName string) bt.Spec {
	wait := bind.CommonPorts.Port("wait_for_server")
	wait.Doc, wait.Group = "How long to wait for the server to appear and answer. 0 is no limit.", nil
	return bt.Spec{
		Name: name, Kind: bt.KindAction, Doc: doc,
		Ports: []bt.Port{{Name: "server_name", Type: bind.Name, Default: action, Doc: "The action's name."}, wait, bind.ReasonPort},
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior {
			c := &cancelLeaf{Senders: s, reason: bt.Output(l.Config, "reason"), limit: cmp.Or(bind.Load[time.Duration](l, wait.Name), ledger.Forever)}
			server := bind.Load[string](l, "server_name")
			l.OnOpen(func(o *bt.Opening) { c.action = s.openRoute(o, server, typeName, nav2.Habits{}).Action })
			return &bt.Action{Start: c.start, Running: c.step, Why: c.explain}
		}),
	}
}

type cancelLeaf struct {
	*Senders
	action string
	reason *bt.Writer
	limit  time.Duration
	began  time.Time // in real time
}

func (c *cancelLeaf) start(n *bt.Node) bt.Status {
	// Nav2's navigator would report an arrival if only its controller's goal were cancelled.
	drives := path.Base(c.action) == "follow_path" && c.dispatcher.Busy(c.action)
	for g := range c.leaves.All() {
		if g.goal != nil && g.goal.Wanted() && (g.request.Action == c.action || drives && slices.Contains(g.request.Inner, c.action)) {
			c.dispatcher.Abandon(g.goal, n.Name()+" cancelled the goal on "+c.action)
			if g.request.Action == c.action && g.client == nil && g.successIf == nil && slices.Contains(behaviors, c.dispatcher.TypeName(c.action)) {
				g.cutShort = g.goal
			}
			n.WakeNow()
		}
	}
	c.began = c.ros.Loop.Now()
	c.dispatcher.ForgetAnswers(c.action)
	return c.step(n)
}

func (c *cancelLeaf) step(n *bt.Node) bt.Status {
	switch c.dispatcher.CancelOthers(c.action); {
	case c.dispatcher.CancelsAnswered(c.action):
		return bind.Finish(n, c.reason, "")
	case c.ros.Loop.Now().Sub(c.began) < c.limit:
		n.WakeAt(n.Now().Add(answerPoll))
		return bt.Running
	case c.dispatcher.Reachable(c.action):
		return bind.Finish(n, c.reason, fmt.Sprintf("the action server %s did not answer in %v", c.action, c.limit))
	}
	return bind.Finish(n, c.reason, fmt.Sprintf("the action server %s did not appear in %v", c.action, c.limit))
}

func (c *cancelLeaf) explain(n *bt.Node) string {
	switch {
	case n.Last() == bt.Success:
		return "no goal on " + c.action + " is left to cancel"
	case c.dispatcher.Reachable(c.action):
		return "waiting for " + c.action + " to answer"
	}
	return "waiting for the action server " + c.action
}
