package executor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file takes an order from its arrival to its beginning. Orders begin in the order in which they came, and what
// happens while one is being built counts as having happened just after it began: a pause holds it, and a cancel leaves the robot still.

// maxComing bounds the orders that have yet to begin. Each would take over from those before it, so the oldest that waits makes room.
const maxComing = 8

// errRebuild is for an order whose main tree was replaced before it began.
var errRebuild = errors.New("the tree was reloaded")

func (e *Executor) takeOrder(goal *ros.ServerGoal) {
	o := &order{e: e, goal: goal, keepTicking: goal.Goal.Bool("keep_ticking"), given: map[string]any{}, supplies: e.supplies, leftTo: e.operator.LeftTo()}
	for _, entry := range goal.Goal.List("blackboard") {
		o.given[entry.Text("key")] = entry.Text("value")
	}
	switch {
	case !e.active:
		o.refuse(fmt.Errorf("the node is %s; activate it with ros2 lifecycle", e.state))
	case e.pausedFor() != "":
		o.refuse(errors.New("the node is paused; call ~/resume first"))
	default:
		if e.coming = append(e.coming, o); len(e.coming) == 1 {
			o.prepare()
		} else if len(e.coming) > maxComing {
			e.coming[1].refuse(errors.New("later orders took its place before it could begin"))
			e.coming = slices.Delete(e.coming, 1, 2)
		}
	}
}

func (o *order) refuse(err error) {
	o.e.log.Error("~/execute_tree: " + err.Error())
	o.goal.Finish(ros.GoalAborted, rosmsg.Message{"reason": err.Error()})
}

// dropComing ends the orders that have yet to begin.
func (e *Executor) dropComing(why string) {
	for _, o := range e.coming {
		o.goal.Finish(ros.GoalAborted, rosmsg.Message{"reason": why})
	}
	e.coming = nil
}

func (o *order) isNext() bool { return len(o.e.coming) > 0 && o.e.coming[0] == o }

// prepare has the next order built for the present main tree, and then begun.
func (o *order) prepare() {
	e := o.e
	document, values := e.document, e.rootValues(o.given)
	o.host, o.id = e.main, cmp.Or(o.goal.Goal.Text("tree"), document.MainTree())
	o.isMain = o.id == document.MainTree()
	var warnings []string
	var err error
	e.buildAside(func() { warnings, err = o.build(document, values) }, func() {
		if err != nil {
			o.failed(cmp.Or(o.outdated(), err))
			return
		}
		e.jobs.Add(loop.Each(warnings, func(text string) { e.log.Warn(text) }))
		e.open(opening{built: o.graft, supplies: o.supplies, outdated: o.outdated, use: o.begin, failed: o.failed})
	})
}

// build runs away from the loop.
func (o *order) build(document *btxml.Document, values map[string]any) (warnings []string, _ error) {
	if ids := document.TreeIDs(); o.id != "" && !slices.Contains(ids, o.id) {
		return nil, fmt.Errorf("no tree is called %.100q; the configured trees are %s", o.id, strings.Join(ids, ", "))
	}
	root, err := document.Root(o.id)
	if err != nil {
		return nil, err
	}
	board, err := newBoard(values)
	if err != nil {
		return nil, err
	}
	place := o.host.place
	if o.isMain { // which brings the guards with it
		place = o.host.top
	}
	o.graft, err = place.NewGraft(&bt.Element{
		Spec: &bt.Spec{Name: "SubTree", Kind: bt.KindSubTree, New: func(*bt.Config) (bt.Behavior, error) { return o, nil }},
		Name: o.id, File: root.File, Line: root.Line, Format: root.Format, Call: &bt.Call{ID: o.id, Root: root, Board: board},
	})
	if err != nil {
		return nil, err
	}
	o.graft.WaitWhenHeld(func() bool { return true })
	o.guarded = hasGuard(o.graft.Root())
	warnings, err = checkKeys(o.graft, values, o.given)
	return warnings, cmp.Or(misspelt(o.id, o.graft, o.given), err, o.lacksKey())
}

func (o *order) outdated() error {
	switch e := o.e; {
	case !o.isNext():
		return errors.New("it has been dropped")
	case o.host != e.main:
		return errRebuild
	case e.main.above[e.broken]:
		return fmt.Errorf("a guard has met an error; mend it and call ~/reload: %s", e.fault)
	}
	return nil
}

func (o *order) failed(err error) {
	switch {
	case !o.isNext(): // its caller has been told
	case errors.Is(err, errRebuild):
		o.prepare()
	default:
		o.refuse(err)
		o.e.nextOrder()
	}
}

func (e *Executor) nextOrder() {
	if e.coming = slices.Delete(e.coming, 0, 1); len(e.coming) > 0 {
		e.coming[0].prepare()
	}
}

// begin takes the place of the work so far.
func (o *order) begin() error {
	e := o.e
	if err := o.lacksGuards(); err != nil {
		return err
	}
	why := "~/execute_tree asked for " + o.id
	e.endOrder(false, why)
	e.order, e.mainWanted = o, e.mainWanted && e.main.hasSlot()
	e.mend()
	if o.given[goalKey] != nil && e.operator.LeftTo() == o.leftTo { // it does not end a turn that began after it came
		e.operator.TakeBack()
	}
	e.proceed(why)
	if o.goal.State() == ros.GoalCanceling {
		e.cancelOrder()
	}
	e.nextOrder()
	return nil
}

// lacksGuards refuses an order that would switch off an emergency stop, or every guard.
func (o *order) lacksGuards() error {
	place := o.graft.Place()
	kept := o.e.conditions.StopTopics(func(n *bt.Node) bool {
		return o.graft.Owns(n) || o.host.Owns(n) && (o.host.hasSlot() || o.host.above[o.host.branchOf(n)]) && !n.Under(place)
	})
	lost := slices.ContainsFunc(o.e.conditions.StopTopics(o.host.Owns), func(topic string) bool { return !slices.Contains(kept, topic) })
	if lost || place == o.host.top && o.host.guarded && !o.guarded {
		return fmt.Errorf("%s would run without the guards of %s, whose place it would take; put <Orders/> below them", o.id, o.host.ID())
	}
	return nil
}
