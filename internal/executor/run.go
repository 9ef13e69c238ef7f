package executor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
)

// This file decides what is to be ticked, and halts what is not.

// State is what the executor is doing, as ~/status spells it.
type State string

// The states; Status.msg explains them.
const (
	Unconfigured State = "unconfigured"
	Inactive     State = "inactive"
	Starting     State = "starting"
	Running      State = story.Running
	Paused       State = "paused"
	Idle         State = story.Idle
	Faulted      State = story.Faulted
	Stopping     State = "stopping"
	Finalized    State = story.Finalized
)

// pollGap is how often the rare waits, for first inputs and for goals to end, look again.
const pollGap = 5 * time.Millisecond

const awaitingInputs = "waiting for a first message on each input"

func (e *Executor) setState(state State, why string) {
	if state == e.state && why == e.stateReason {
		return
	}
	e.state, e.stateReason = state, why
	e.monitor.State(string(state), why)
	e.reporter.changed()
}

// proceed moves an active executor to the state that it has been asked for.
func (e *Executor) proceed(why string) {
	e.inputPoll.Stop()
	paused := e.pausedFor()
	if paused != "" && e.ticking {
		e.suspend(paused)
	}
	tree, graft, ticked := e.wanted()
	shown := e.show(tree, graft, why)
	if !e.active {
		return
	}
	e.callNext()
	state := Running
	switch {
	case paused != "":
		state, why, ticked = Paused, paused, false
	case e.fault != "":
		state, why = Faulted, e.fault
	case e.order == nil && len(e.queue) == 0 && !e.mainWanted:
		state = Idle
	}
	if !ticked && e.ticking {
		e.halt(why)
	}
	e.ticker.start()
	if ticked = ticked && shown; !shown && state == Running {
		state, why = Starting, awaitingCleanUp
	}
	if ticked && !e.ticking && !e.inputs.Ready(tree, e.seconds("input_timeout")) {
		e.inputPoll = e.node.Loop.After(pollGap, func() { e.proceed(why) })
		if state == Running {
			e.setState(Starting, awaitingInputs)
			return
		}
		ticked = false
	}
	e.ticking = ticked
	e.setState(state, why)
}

// host returns the main tree that is in use: an order keeps its own through a reload.
func (e *Executor) host() *mainTree {
	if e.order != nil {
		return e.order.host
	}
	return e.main
}

// pausedFor says why nothing may run, or is "". A tree with a CheckOperator leaves the robot to an operator by itself.
func (e *Executor) pausedFor() string {
	if host := e.host(); e.paused == "" && host != nil && !e.operator.Defers(host.Tree) {
		return e.operator.LeftTo()
	}
	return e.paused
}

// wanted returns the tree to show, what is to be grafted on to it, and whether it has anything to tick.
func (e *Executor) wanted() (_ *bt.Tree, _ *bt.Graft, ticked bool) {
	switch {
	case e.main == nil || e.main == e.blank:
		return nil, nil, false
	case e.order != nil:
		return e.order.host.Tree, e.order.graft, true
	case e.mainWanted && len(e.queue) == 0 || !e.active:
		return e.main.Tree, nil, e.active
	}
	place, name, reason := e.main.place, ordersSpec.Name, "waiting for an order"
	if e.broken != nil && (e.broken == e.main.top || place.Under(e.broken) || e.main.above[e.broken]) {
		place, name, reason = e.broken, e.broken.Name(), "left out after an error"
	}
	if place == e.main.top {
		return e.main.Tree, nil, false
	}
	if e.idle == nil || e.idle.Replaces() != place || e.idle.Root().Name() != name {
		e.idle = standIn(place, name, reason)
	}
	return e.main.Tree, e.idle, true
}

// show makes a tree, with a graft or none, the one that is ticked and watched. Only what has to make way is halted.
// A tree stays until its clean-ups have ended, and the executor then proceeds.
func (e *Executor) show(tree *bt.Tree, graft *bt.Graft, why string) (shown bool) {
	changed := tree != e.shown
	if changed {
		if e.suspend(why); e.cleansUp() {
			e.whenClean(e.shown, func() { e.proceed(why) })
			return false
		}
		e.handOn(tree)
	}
	if tree != nil && tree.Graft() != graft {
		if old := tree.Graft(); old != nil {
			e.interrupt(old.Root(), why)
		}
		if graft != nil {
			e.interrupt(graft.Replaces(), why)
		}
		tree.Attach(graft)
		changed = true
	}
	if changed {
		e.shown = tree
		e.monitor.SetTree(tree)
	}
	for _, s := range e.spent {
		if e.close(s.graft); s.host != e.main && s.host != e.host() {
			e.close(s.host)
		}
	}
	e.spent = nil
	return true
}

// halt stops the ticking and halts the tree. Its goals and its clean-ups end in their own time.
func (e *Executor) halt(cause string) { e.stopTicking((*bt.Tree).Halt, cause) }

// suspend is halt for a tree that is to go on from its place.
func (e *Executor) suspend(cause string) { e.stopTicking((*bt.Tree).Suspend, cause) }

func (e *Executor) stopTicking(halt func(*bt.Tree, string) error, cause string) {
	e.ticking = false
	e.inputPoll.Stop()
	if e.shown != nil {
		e.halted(halt(e.shown, cause))
		e.saver.save(nil)
		e.wakeCleanUps()
	}
}

// interrupt halts one branch of the tree.
func (e *Executor) interrupt(n *bt.Node, cause string) {
	e.halted(n.Interrupt(cause))
	e.wakeCleanUps()
}

func (e *Executor) halted(err error) {
	e.goals.Flush()
	e.monitor.TickEnded()
	e.tellCleanUps()
	if err != nil {
		e.log.Error(err.Error())
	}
}

// stopDeadline is when stop_timeout will have passed.
func (e *Executor) stopDeadline() time.Time { return e.node.Loop.Now().Add(e.seconds("stop_timeout")) }

// awaitGoals calls done once the halted goals have ended, or the deadline has passed.
func (e *Executor) awaitGoals(deadline time.Time, done func(error)) {
	var poll func()
	poll = func() {
		// While a tree runs, the ledger may never be empty.
		over := e.goals.Settled() || e.ticking && slices.ContainsFunc(e.goals.Goals(), (*ledger.Goal).Wanted) && !slices.ContainsFunc(e.goals.Goals(), unwanted)
		switch {
		case over:
			done(nil)
		case !e.node.Loop.Now().Before(deadline):
			done(e.unsettled(nil))
		default:
			e.node.Loop.After(pollGap, poll)
		}
	}
	poll()
}

func unwanted(g *ledger.Goal) bool { return !g.Wanted() }

// unsettled names the halted goals that are not known to have ended, and any others given.
func (e *Executor) unsettled(others []*ledger.Goal) error {
	var names []string
	for _, g := range e.goals.Goals() {
		if unwanted(g) && !e.goals.Settled() {
			names = append(names, g.String()+" did not end")
		}
	}
	for _, g := range others {
		names = append(names, g.String()+" may yet be accepted")
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("the robot may still be moving: %s", strings.Join(names, ", "))
}
