package executor

import (
	"errors"
	"fmt"
	"time"

	"bt_executor/internal/bt"
)

// This file ticks the tree, and acts on how the tick ended.

func (e *Executor) tick() (next time.Time, asked bool) {
	if e.active && (!e.ticking || e.state == Faulted || e.cleansUp()) {
		e.stops.Enforce(e.shown)
	}
	if e.ticking {
		next, asked = e.tickTree()
	} else if e.cleansUp() {
		e.halted(e.shown.TickCleanUps())
	}
	e.saver.tickEnded()
	if e.afterCleanUps(); !e.ticking && e.cleansUp() {
		return e.shown.NextWake()
	}
	return next, asked
}

func (e *Executor) tickTree() (next time.Time, asked bool) {
	tree := e.shown
	status, err := tree.Tick()
	e.goals.TickEnded() // the cancels leave before anything is said about them
	e.monitor.TickEnded()
	if e.tellCleanUps(); err == nil && e.opts.Ticked != nil {
		e.opts.Ticked()
	}

	o, overruled := e.order, e.operator.Overruled()
	switch {
	case e.task != nil:
		if e.task.afterTick(status, err, overruled) {
			return tree.NextWake()
		}
	case err != nil:
		e.fail(err)
	case o != nil && o.result != bt.Idle:
		why := outcome(o.id, o.graft.Root().Child())
		e.monitor.OrderEnded(o.result == bt.Success, why)
		ending := Failed
		if o.result == bt.Success {
			ending = Done
		}
		if e.end(o, ending, why); overruled != "" && (e.mainWanted || len(e.queue) > 0) {
			e.operator.LeaveRobot(overruled)
		}
		e.proceed(why)
	case o == nil && e.mainWanted && status != bt.Running && e.untilDone() && tree.Root().Holder() == nil:
		var failure error
		why := outcome(tree.ID(), tree.Root())
		if status != bt.Success {
			failure = errors.New(why)
		}
		e.finish(Idle, why, failure)
	case overruled != "" && (status == bt.Failure || o != nil && o.graft.Root().Child().Last() == bt.Failure):
		// The tree has no answer to that, and to start it again would undo what they did.
		e.operator.LeaveRobot(overruled)
		e.proceed("")
	case e.pausedFor() != "":
		e.proceed("")
	default:
		return tree.NextWake()
	}
	return time.Time{}, false
}

// rests is false while there is a stop to enforce, which no node does.
func (e *Executor) rests() bool { return e.ticking && e.state != Faulted && e.shown.Rests() }

func (e *Executor) untilDone() bool {
	return e.opts.Front == nil && e.params.Text("until") == untilDone
}

func outcome(id string, root *bt.Node) string {
	text := fmt.Sprintf("%s ended with %v", id, root.Last())
	if reason := root.Reason(); reason != "" {
		text += ": " + reason
	}
	return text
}

// finish ends the main tree's run under until=done, and with it the process.
func (e *Executor) finish(state State, why string, failure error) {
	e.halt(why)
	e.mainWanted, e.workDone = false, failure == nil
	e.setState(state, why)
	if e.opts.Finished != nil {
		e.whenClean(e.shown, func() { e.opts.Finished(failure) })
	}
}

// fail takes the error of a tick, which has halted the tree. The branches above the faulty one go on.
func (e *Executor) fail(fault error) {
	e.log.Error(fault.Error())
	e.monitor.Faulted("the tree met an error: " + fault.Error())
	o, host := e.order, e.host()
	if where, ok := errors.AsType[*bt.Error](fault); ok && o != nil && e.mainWanted && where.Node != nil && o.graft.Owns(where.Node) {
		e.end(o, Failed, fault.Error()) // which is no reason to give up the main tree's own work
		e.proceed(fault.Error())
		return
	}
	e.fault = fault.Error()
	if o == nil && e.mainWanted && e.untilDone() {
		e.finish(Faulted, e.fault, fault)
		return
	}
	e.mainFaulted, e.broken = e.mainWanted || o == nil && e.mainFaulted, nil
	if branch := host.faultyBranch(fault); host == e.main && (o == nil || host.above[branch]) {
		e.broken = branch
	}
	e.mainWanted = false
	if o != nil {
		e.end(o, Failed, e.fault)
	}
	e.proceed("")
}

// mend forgets a fault, so that its branch is tried again.
func (e *Executor) mend() { e.fault, e.mainFaulted, e.broken = "", false, nil }
