package executor

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/nav2"
)

// This file runs the trees of a front end.

// Front gives the executor its work, in place of a mission and orders. The executor calls it on the loop.
type Front interface {
	// Settings are for Nav2's nodes.
	Settings() nav2.Settings
	// Configure comes once the node types have been loaded, and cannot fail.
	Configure(e *Executor, done func())
	// Activate comes before the executor is active, and Deactivate just after it has ceased to be.
	Activate(done func(error))
	Deactivate(why string)
	// Cleanup is to close every task.
	Cleanup()
}

// noMission is the tree file of an executor that has a front end.
const noMission = `<root BTCPP_format="4"/>`

// MetAnError begins the reason of a run whose tick ended in an error.
const MetAnError = "the tree met an error: "

// Task is a main tree of the front end's. It stays open from run to run, so its servers have been found and its keys are kept.
type Task struct {
	e     *Executor
	main  *mainTree
	ended Ended
}

// Ended hears that a run is over, and is to call Stop or Start. The result is Idle if that was not the tree's own doing.
type Ended func(result bt.Status, reason string)

// TaskFile says how to make a task.
type TaskFile struct {
	// Read runs away from the loop.
	Read func(btxml.Options) (*btxml.Document, error)
	// Keys are the first values of root keys, and Open is the last step of the tree's opening.
	Keys map[string]any
	Open func(*bt.Opening, *nav2.Set)
}

// Node returns the executor's ROS node.
func (e *Executor) Node() *ros.Node { return e.node }

// Now returns ROS time.
func (e *Executor) Now() time.Time { return e.clock.ROS() }

// Paused says why no task may start, or is "".
func (e *Executor) Paused() string { return e.paused }

// LoadTask builds and opens a tree, while any other goes on running. The executor must be configured.
func (e *Executor) LoadTask(file TaskFile, done func(*Task, error)) {
	outdated, supplies, values := e.overtaken(), e.supplies, e.rootValues(file.Keys)
	opts := btxml.Options{Registry: e.registry, Supplied: slices.Collect(maps.Keys(values)), AllowBroken: true}
	var document *btxml.Document
	var tree *bt.Tree
	var err error
	e.buildAside(func() {
		board, boardErr := newBoard(values)
		if document, err = file.Read(opts); errors.Join(boardErr, err) == nil {
			tree, err = document.Instantiate("", board, e.clock)
		}
		err = cmp.Or(boardErr, err)
	}, func() {
		if err != nil {
			done(nil, err)
			return
		}
		tree.OnOpen(func(o *bt.Opening) { file.Open(o, e.nav2) })
		t := &Task{e: e, main: &mainTree{Tree: tree, top: tree.Root(), place: tree.Root()}}
		e.open(opening{
			built: t.main, supplies: supplies, outdated: outdated, failed: func(err error) { done(nil, err) },
			further: []func() bool{loop.Each(document.ToPrepare(), func(element *bt.Element) { element.Spec.Prepare(element) })},
			use: func() error {
				e.attend(t.main)
				e.tasks = append(e.tasks, t)
				tree.WaitWhenHeld(func() bool { return true })
				done(t, nil)
				return nil
			},
		})
	})
}

// Tree returns the task's tree.
func (t *Task) Tree() *bt.Tree { return t.main.Tree }

// Show has the page and Groot2 show the task. None may be running.
func (t *Task) Show() {
	t.e.main, t.e.resets = t.main, true
	t.e.proceed(t.e.stateReason)
}

// Start runs the tree from its beginning, also if it is running. No other task may be. Goals that the last run left are ended before they could clash.
func (t *Task) Start(why string, ended Ended) {
	e := t.e
	if e.task == t {
		t.halt(why)
	}
	t.ended, e.task, e.main, e.mainWanted, e.resets = ended, t, t.main, true, true
	t.main.top.Rewind()
	t.Redirect(why)
}

// Redirect tells the running tree that its keys now ask for something else.
func (t *Task) Redirect(why string) {
	t.e.operator.TakeBack()
	t.main.Outdate()
	t.e.proceed(why)
}

// Stop halts the running task.
func (t *Task) Stop(why string) {
	t.e.task, t.e.mainWanted = nil, false
	t.halt(why)
	t.e.operator.TakeBack() // there is nothing left to hold for them
	t.e.proceed(why)
}

func (t *Task) halt(why string) {
	if e := t.e; e.shown == t.main.Tree {
		e.halt(why)
		e.interrupt(t.main.top, why) // a pause has left it a place
	}
}

// Conclude calls answer later, once the clean-ups and the goals of a run that is over have ended, or with an error if some goals have not in time.
// The node does not go inactive before that.
func (t *Task) Conclude(answer func(unsettled error)) {
	t.e.unanswered++
	t.e.node.Loop.Post(func() {
		t.e.awaitEnd(t.main, func(unsettled error) {
			t.e.unanswered--
			answer(unsettled)
		})
	})
}

// TellFailure logs why a piece of work has failed. Unless other work runs, that is also why the robot stands.
func (e *Executor) TellFailure(sentence string) {
	e.log.Error(sentence)
	if e.task == nil {
		e.monitor.Faulted(sentence)
	}
}

// Close releases a task that is not running.
func (t *Task) Close() {
	if e := t.e; e.main == t.main {
		e.main, e.resets = e.blank, true
		e.proceed(e.stateReason)
	}
	t.e.tasks = slices.DeleteFunc(t.e.tasks, func(other *Task) bool { return other == t })
	t.e.close(t.main)
}

// afterTick ends the run if the tick has, and reports whether the tree is to be ticked on.
func (t *Task) afterTick(status bt.Status, fault error, overruled string) (goesOn bool) {
	operator, root := t.e.operator, t.main.Root()
	if overruled != "" && operator.Defers(t.main.Tree) {
		operator.LeaveRobot(overruled)
	}
	switch taken := cmp.Or(overruled, operator.LeftTo()); {
	case fault != nil:
		t.ended(bt.Idle, MetAnError+fault.Error())
	case taken != "" && !operator.Defers(t.main.Tree): // a recovery would take the robot back from them
		t.ended(bt.Idle, taken)
	case status == bt.Running || root.Holder() != nil:
		return true
	default:
		t.ended(status, root.Account())
	}
	return false
}
