package executor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	keepTicking bool

	host  *mainTree // which a reload may have replaced since
	graft *bt.Graft

	begun  bool
	result bt.Status // Idle until its tree has ended
}

func (e *Executor) serveOrders() error {
	_, err := e.node.ServeAction("~/execute_tree", "bt_executor/action/ExecuteTree", ros.ActionHandler{
		Now: e.clock.ROS,
		Goal: func(goal *ros.ServerGoal) {
			goal.Accept() // even a bad one, since a rejection can carry no reason
			if err := e.beginOrder(goal); err != nil {
				e.log.Error("~/execute_tree: " + err.Error())
				goal.Finish(ros.GoalAborted, rosmsg.Message{"reason": err.Error()})
			}
		},
		Canceling: func(goal *ros.ServerGoal) {
			if e.order != nil && e.order.goal == goal {
				const why = "the ~/execute_tree goal was cancelled"
				e.endOrder(false, why)
				e.proceed(why)
			}
		},
	})
	return err
}

func (e *Executor) beginOrder(goal *ros.ServerGoal) error {
	id := goal.Goal.Text("tree")
	switch {
	case !e.active:
		return fmt.Errorf("the node is %s; activate it with ros2 lifecycle", e.state)
	case e.pausedFor() != "":
		return errors.New("the node is paused; call ~/resume first")
	case id != "" && !slices.Contains(e.document.TreeIDs(), id):
		return fmt.Errorf("no tree is called %.100q; the configured trees are %s", id, strings.Join(e.document.TreeIDs(), ", "))
	case slices.Contains(e.main.above(), e.broken):
		return fmt.Errorf("a guard has met an error; mend it and call ~/reload: %s", e.fault)
	}
	o := &order{e: e, goal: goal, id: cmp.Or(id, e.document.MainTree()), keepTicking: goal.Goal.Bool("keep_ticking"), host: e.main}
	given := map[string]any{}
	for _, entry := range goal.Goal.List("blackboard") {
		given[entry.Text("key")] = entry.Text("value")
	}
	if err := o.build(given); err != nil {
		return err
	}
	why := "~/execute_tree asked for " + o.id
	e.endOrder(false, why)
	e.order, e.mainWanted = o, e.mainWanted && e.main.hasSlot()
	e.mend()
	if given[goalKey] != nil {
		e.operator.TakeBack()
	}
	e.proceed(why)
	return nil
}

func (o *order) build(given map[string]any) error {
	e := o.e
	root, err := e.document.Root(o.id)
	if err != nil {
		return err
	}
	board, values, err := e.newBoard(given)
	if err != nil {
		return err
	}
	place := o.host.place
	if o.isMain() { // which brings the guards with it
		place = o.host.top
	}
	o.graft, err = place.NewGraft(&bt.Element{
		Spec: &bt.Spec{Name: "SubTree", Kind: bt.KindSubTree, New: func(*bt.Config) (bt.Behavior, error) { return o, nil }},
		Name: o.id, File: root.File, Line: root.Line, Format: root.Format, Call: &bt.Call{ID: o.id, Root: root, Board: board},
	})
	if err != nil {
		return err
	}
	o.graft.WaitWhenHeld(func() bool { return true })
	if err = cmp.Or(misspelt(o.id, o.graft, given), e.checkKeys(o.graft, values, given), o.lacksKey(), o.lacksGuards()); err != nil {
		o.graft.Close()
	}
	return err
}

func (o *order) isMain() bool { return o.id == o.e.document.MainTree() }

// lacksGuards refuses an order that would switch off an emergency stop, or every guard.
func (o *order) lacksGuards() error {
	place := o.graft.Place()
	kept := o.e.conditions.StopTopics(func(n *bt.Node) bool {
		inForce := o.host.hasSlot() || slices.ContainsFunc(o.host.above(), n.Under)
		return o.graft.Owns(n) || o.host.Owns(n) && inForce && !n.Under(place)
	})
	lost := slices.ContainsFunc(o.e.conditions.StopTopics(o.host.Owns), func(topic string) bool { return !slices.Contains(kept, topic) })
	if lost || place == o.host.top && hasGuard(place) && !hasGuard(o.graft.Root()) {
		return fmt.Errorf("%s would run without the guards of %s, whose place it would take; put <Orders/> below them", o.id, o.host.ID())
	}
	return nil
}

// Tick runs the order's tree. It runs on when that has ended, so that nothing below it starts before the executor has seen to the end.
func (o *order) Tick(n *bt.Node) bt.Status {
	e, root := o.e, n.Child()
	if o.result != bt.Idle { // a loop has come round again, within the tick
		return bt.Running
	}
	if o.begun = o.begun || e.inputs.Ready(e.seconds("input_timeout")); !o.begun {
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
	activity := func(name, why string) rosmsg.Message {
		return rosmsg.Message{"name": name, "waiting_for": "the order is held: " + why}
	}
	n := o.graft.Root()
	switch {
	case o.e.state != Running:
		return activity(string(o.e.state), o.e.stateReason)
	case !n.Visited():
		n = o.host.Root()
	case o.host.Holder() != nil:
		n = o.host.Holder()
	case !o.isMain() || !n.Cause().Element().Spec.Guard:
		return nil
	}
	cause := n.Cause()
	return activity(cause.Name(), cause.Account())
}

// endOrder halts the order, if any. Its caller gets the result once the tree's goals have ended. Call proceed afterwards.
func (e *Executor) endOrder(success bool, reason string) {
	o := e.order
	if o == nil {
		return
	}
	e.order = nil
	e.interrupt(o.graft.Root(), reason)
	e.spent = append(e.spent, o)
	e.awaitGoals(func(err error) {
		state := ros.GoalAborted
		switch {
		case err != nil:
			reason += "; " + err.Error()
		case success:
			state = ros.GoalSucceeded
		case o.goal.State() == ros.GoalCanceling:
			state = ros.GoalCanceled
		}
		o.goal.Finish(state, rosmsg.Message{"success": state == ros.GoalSucceeded, "reason": reason})
	})
}
