package navigator

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/printable"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/nav2"
)

// This file takes a goal from its arrival to its end.

const (
	// transformWait is how long a goal waits for TF to know its frame, which takes a moment after a start.
	transformWait = time.Second
	transformPoll = 20 * time.Millisecond
)

// navigation is one goal.
type navigation struct {
	*action
	goal   *ros.ServerGoal
	source source
	came   time.Time // on the loop's clock
	loaded *tree     // for it, and not in use yet
	target target

	began        time.Time // on ROS time
	preemption   *preemption
	stopFeedback func()
}

// take has a goal wait for what it needs. Meanwhile the robot goes on to the last one.
func (n *Navigator) take(a *action, goal *ros.ServerGoal) {
	v := &navigation{action: a, goal: goal, source: n.sourceOf(a, goal.Goal.Text("behavior_tree")), came: n.node.Loop.Now()}
	var err error
	for _, other := range []*navigation{n.current, n.pending} {
		if other != nil && other.action != a {
			err = fmt.Errorf("a goal on %s is running; cancel that first", other.name)
		}
	}
	if err == nil {
		v.target, err = targetOf(goal.Goal, a.goalField)
	}
	if err != nil {
		n.refuse(v, "", err)
		return
	}
	n.dropPending(preempted)
	n.pending = v
	n.advance()
}

const preempted = "a new goal took its place"

// advance takes the pending goal as far as it can go.
func (n *Navigator) advance() {
	v := n.pending
	if n.retry.Stop(); v == nil || n.loading {
		return
	}
	if paused := n.e.Paused(); paused != "" {
		n.refuse(v, "", errors.New("the navigator is paused: "+paused+"; call ~/resume"))
		return
	}
	inUse := v.tree != nil && v.tree.source == v.source
	preempts := inUse && n.current != nil
	if v.loaded == nil && !preempts && (!inUse || n.params.Bool("always_reload_bt_xml")) {
		n.loadFor(v)
		return
	}
	t := cmp.Or(v.loaded, v.tree)
	target, err := v.target.inGlobalFrame(t.robot)
	switch {
	case err != nil && n.node.Loop.Now().Sub(v.came) < transformWait:
		n.retry = n.node.Loop.After(transformPoll, n.advance)
	case err != nil:
		n.refuse(v, "TF_ERROR", err)
	default:
		v.target, n.pending = target, nil
		n.begin(v, t)
	}
}

func (n *Navigator) loadFor(v *navigation) {
	n.loading = true
	n.load(v.action, v.source, func(loaded *tree, err error) {
		switch n.loading = false; {
		case v != n.pending:
			loaded.close()
		case err != nil:
			n.refuse(v, "FAILED_TO_LOAD_BEHAVIOR_TREE", errors.Join(err, n.lackingPlugins()))
		default:
			v.loaded = loaded
		}
		n.advance()
	})
}

// begin gives a goal the robot. A tree that is running already is not halted, so the robot does not brake.
func (n *Navigator) begin(v *navigation, t *tree) {
	old := n.current
	if old != nil && t != old.tree {
		n.end(ros.GoalAborted, preempted)
		old = nil
	}
	board := t.Tree().Blackboard()
	if err := errors.Join(board.Set(v.key, v.target.value()), board.Set(nav2.RecoveriesKey, 0)); err != nil {
		n.refuse(v, "", err)
		return
	}
	n.current, v.began, v.loaded = v, n.e.Now(), nil
	if old != nil {
		old.release()
		old.finish(ros.GoalAborted, 0, preempted)
	}
	if planners := plannersOf(t.Tree(), v.key); old == nil || plansOnce(planners) {
		n.start(t)
		v.setTree(t)
	} else {
		v.preemption = preempt(t.Tree(), planners)
		t.Redirect("navigating " + v.target.String())
	}
	v.stopFeedback = loop.Roughly(n.node.Loop, feedbackPeriod, func() { n.feedBack(v) }).Stop
	n.feedBack(v)
}

// start runs a tree from its beginning, for the current goal.
func (n *Navigator) start(t *tree) {
	t.Start("navigating "+n.current.target.String(), n.ended)
	n.forgetLastGoal(t.Tree().Blackboard())
}

// forgetLastGoal clears the keys that would give the next goal its path or its error.
func (n *Navigator) forgetLastGoal(board *bt.Blackboard) {
	board.Unset(n.params.Text("path_blackboard_id"))
	for _, key := range n.errorKeys() {
		if !board.Get(key).IsNone() {
			_ = board.Set(key, 0) // one that takes no number holds no code
		}
	}
}

func (n *Navigator) ended(result bt.Status, reason string) {
	v := n.current
	if result != bt.Idle && !v.preemption.counts(result) {
		v.preemption.stop()
		v.preemption = nil
		n.start(v.tree)
		return
	}
	if result == bt.Success {
		n.end(ros.GoalSucceeded, "navigation "+v.target.String()+" succeeded")
		return
	}
	after := ""
	if count := v.recoveries(); count == 1 {
		after = " after 1 recovery"
	} else if count > 1 {
		after = fmt.Sprintf(" after %d recoveries", count)
	}
	sentence := fmt.Sprintf("navigation %v failed%s: %s", v.target, after, reason)
	n.end(ros.GoalAborted, sentence)
	n.e.TellFailure(sentence)
}

const cancelled = "the navigation was cancelled"

// cancel halts the tree before the server has answered, which would delay the controller's cancel.
// It leaves the robot still, also if the goal had yet to take over from another.
func (n *Navigator) cancel(goal *ros.ServerGoal) (accepted bool) {
	if n.current != nil && (n.current.goal == goal || n.pending != nil && n.pending.goal == goal) {
		n.end(ros.GoalAborted, cancelled)
	}
	return true
}

func (n *Navigator) cancelPending(goal *ros.ServerGoal) {
	if n.pending != nil && n.pending.goal == goal {
		n.dropPending(cancelled)
	}
}

// end halts the running tree. Its goal is answered once the robot's own goals have ended.
func (n *Navigator) end(state ros.GoalState, why string) {
	v, code := n.current, int64(0)
	if state != ros.GoalSucceeded {
		code = n.errorCode(v.tree.Tree().Blackboard())
	}
	n.current = nil
	v.release()
	v.tree.Stop(why)
	v.tree.Conclude(func(unsettled error) {
		if unsettled == nil {
			v.finish(state, code, why)
			return
		}
		why += "; " + unsettled.Error()
		n.e.TellFailure(why)
		v.goal.Finish(ros.GoalAborted, result(code, why))
	})
}

func (v *navigation) release() {
	v.stopFeedback()
	v.preemption.stop()
}

// finish answers a goal. One whose cancel has been accepted is CANCELED rather than ABORTED.
func (v *navigation) finish(state ros.GoalState, code int64, why string) {
	if state == ros.GoalSucceeded {
		why = ""
	} else if v.goal.State() == ros.GoalCanceling {
		state = ros.GoalCanceled
	}
	v.goal.Finish(state, result(code, why))
}

// refuse aborts a goal that has not begun. codeName is that of its code, in the releases that have one.
func (n *Navigator) refuse(v *navigation, codeName string, err error) {
	if v == n.pending {
		n.pending = nil
	}
	why := "a goal on " + v.name + " was aborted: " + strings.Join(printable.Lines(err), "; ")
	constant, _ := v.Type.Result.Constant(codeName)
	code, _ := constant.(uint16)
	v.loaded.close()
	v.finish(ros.GoalAborted, int64(code), why)
	n.e.TellFailure(why)
}

func (n *Navigator) dropPending(why string) {
	if v := n.pending; v != nil {
		n.pending = nil
		v.loaded.close()
		v.finish(ros.GoalAborted, 0, why)
	}
}
