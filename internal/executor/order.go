package executor

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// order is a goal of ~/execute_tree, and the behavior of the node that runs its tree under the main tree's guards.
// When it ends the executor is idle, unless the main tree has an Orders node: a caller who cancels expects the robot to stay put.
type order struct {
	e           *Executor
	goal        *ros.ServerGoal
	id          string
	isMain      bool
	keepTicking bool
	queue       bool
	priority    int
	given       map[string]any // root keys

	leftTo string // as of when it came

	admitted    bool // it has been checked, and runs or is in the queue
	over        bool
	place       *bt.Place // to go on from; nil unless it has been interrupted
	interrupted *bt.Graft // then, for as long as that cleans up

	host  *mainTree // which a reload may have replaced since
	graft *bt.Graft

	begun  bool
	result bt.Status // Idle until its tree has ended
}

// spent is the graft of an order that has ended or been interrupted, and the main tree that it was built for.
type spent struct {
	graft *bt.Graft
	host  *mainTree
}

func (e *Executor) serveOrders() error {
	server, err := e.node.ServeAction("~/execute_tree", "bt_executor/action/ExecuteTree", ros.ActionHandler{
		Now: e.clock.ROS,
		Goal: func(goal *ros.ServerGoal) {
			if e.startingUp && len(e.early) < maxOrders {
				e.early = append(e.early, goal)
			} else {
				e.takeOrder(goal)
			}
		},
		Canceling: e.cancelled,
	})
	if err != nil || e.opts.State == nil {
		return err
	}
	return e.readState(e.opts.State, server)
}

// Tick runs the order's tree. It runs on when that has ended, so that nothing below it starts before the executor has seen to the end.
func (o *order) Tick(n *bt.Node) bt.Status {
	e, root := o.e, n.Child()
	if o.result != bt.Idle { // a loop has come round again, within the tick
		return bt.Running
	}
	if o.begun = o.begun || e.inputs.Ready(n.Tree(), e.seconds("input_timeout")); !o.begun {
		n.Say(awaitingInputs)
		return bt.Running
	}
	result := root.Tick()
	if result == bt.Running {
		return bt.Running
	}
	root.Reset()
	if o.keepTicking {
		return bt.Running
	}
	if o.result = result; result == bt.Success && e.mainWanted { // its Orders may be one step of several
		return bt.Success
	}
	return bt.Running
}

// Halt leaves the order waiting for its next tick.
func (*order) Halt(*bt.Node, string) {}

// hold returns a bt_executor/Activity that says what keeps the order from its work, or nil.
func (o *order) hold() rosmsg.Message {
	n := o.graft.Root()
	switch {
	case o.e.state != Running:
		return heldBy(string(o.e.state), o.e.stateReason)
	case !n.Visited():
		n = o.host.Root()
	case o.host.Holder() != nil:
		n = o.host.Holder()
	case !o.isMain || !n.Cause().Element().Spec.Guard:
		return nil
	}
	cause := n.Cause()
	return heldBy(cause.Name(), cause.Account())
}

func heldBy(name, why string) rosmsg.Message {
	return rosmsg.Message{"name": name, "waiting_for": "the order is held: " + why}
}
