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
)

// This file takes an order from its arrival to its beginning. Orders begin in the order in which they came, and what
// happens while one is being built counts as having happened just after it began: a pause holds it, and a cancel leaves the robot still.

// maxRivals bounds the orders that have yet to be checked, and would each take over from the one before. The oldest that waits makes room.
const maxRivals = 8

var (
	// errRebuild is for an order whose main tree was replaced before it began.
	errRebuild = errors.New("the tree was reloaded")
	errDropped = errors.New("it has been dropped")
)

func (e *Executor) takeOrder(goal *ros.ServerGoal) {
	o := &order{
		e: e, goal: goal, id: goal.Goal.Text("tree"), given: map[string]any{}, leftTo: e.operator.LeftTo(),
		keepTicking: goal.Goal.Bool("keep_ticking"), queue: goal.Goal.Bool("queue"), priority: int(goal.Goal.Int("priority")),
	}
	for _, entry := range goal.Goal.List("blackboard") {
		o.given[entry.Text("key")] = entry.Text("value")
	}
	switch full := e.lacksRoom(o); {
	case !e.active:
		o.refuse(fmt.Errorf("the node is %s; activate it with ros2 lifecycle", e.state))
	case e.pausedFor() != "" && !o.queue:
		o.refuse(errors.New("the node is paused; call ~/resume first, or set queue"))
	case full != nil:
		o.refuse(full)
	default:
		o.id = cmp.Or(o.id, e.document.MainTree())
		e.bring(o)
		e.dropRival(o)
		e.saver.save(goal.Accept) // so that a restart knows every order that was accepted
	}
}

// bring has an order built, after those that came before it.
func (e *Executor) bring(o *order) {
	if e.coming = append(e.coming, o); len(e.coming) == 1 {
		o.prepare()
	}
}

func (e *Executor) dropRival(o *order) {
	isRival := func(other *order) bool { return !other.queue && !other.admitted && other.priority == o.priority }
	rivals := slices.DeleteFunc(slices.Clone(e.coming), func(other *order) bool { return !isRival(other) })
	if isRival(o) && len(rivals) > maxRivals {
		oldest := rivals[slices.IndexFunc(rivals, func(other *order) bool { return !other.isNext() })]
		e.coming = slices.DeleteFunc(e.coming, func(other *order) bool { return other == oldest })
		e.end(oldest, Displaced, "later orders took its place before it could begin")
	}
}

func (o *order) refuse(err error) {
	o.e.log.Error("~/execute_tree: " + err.Error())
	o.e.end(o, o.setback(), err.Error())
}

func (o *order) isNext() bool { return len(o.e.coming) > 0 && o.e.coming[0] == o }

// prepare has the next order built for the present main tree, and then begun.
func (o *order) prepare() {
	e := o.e
	document, values, supplies := e.document, e.rootValues(o.given), e.supplies
	o.host, o.isMain = e.main, o.id == document.MainTree()
	var warnings []string
	var err error
	e.buildAside(func() { warnings, err = o.build(document, values) }, func() {
		if err != nil {
			o.failed(cmp.Or(o.outdated(), err))
			return
		}
		if !o.admitted {
			e.jobs.Add(loop.Each(warnings, func(text string) { e.log.Warn(text) }))
		}
		e.open(opening{built: o.graft, supplies: supplies, outdated: o.outdated, use: o.begin, failed: o.failed})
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
	warnings, err = checkKeys(o.graft, values, o.given)
	return warnings, cmp.Or(misspelt(o.id, o.graft, o.given), err, o.lacksKey())
}

func (o *order) outdated() error {
	switch e := o.e; {
	case o.over || !e.active:
		return errDropped
	case o.host != e.main:
		return errRebuild
	case e.main.above[e.broken] && o.admitted:
		return errWaits
	case e.main.above[e.broken]:
		return fmt.Errorf("a guard has met an error; mend it and call ~/reload: %s", e.fault)
	}
	return nil
}

func (o *order) failed(err error) {
	e := o.e
	switch o.graft, o.host = nil, nil; {
	case !o.isNext() || !e.active: // its caller has been told, or it is for the next start
	case errors.Is(err, errRebuild) && !o.over:
		o.prepare()
	default:
		if !o.over && !errors.Is(err, errWaits) {
			o.refuse(err)
		}
		if e.nextOrder(); o.admitted && e.order == nil {
			e.proceed(e.stateReason)
		}
	}
}

func (e *Executor) nextOrder() {
	e.coming = slices.Delete(e.coming, 0, 1)
	e.prepareComing()
}

func (e *Executor) prepareComing() {
	if len(e.coming) > 0 {
		e.coming[0].prepare()
	}
}

// begin takes the place of the work so far, if it is the order's turn.
func (o *order) begin() error {
	e, why, isNew := o.e, "~/execute_tree asked for "+o.id, !o.admitted
	err := o.lacksGuards()
	if err == nil {
		err = e.takeTurn(o, why)
	}
	if err == nil {
		if o.place != nil {
			e.tellAfresh(o.graft.Root(), o.graft.Resume(o.place))
			why = o.id + " goes on"
		}
		e.order, o.admitted, o.begun, o.interrupted = o, true, false, nil
		e.wantMain((e.mainWanted || e.mainFaulted) && e.main.hasSlot())
		e.mend()
		// It does not end a turn that began after it came.
		if isNew && !o.queue && o.given[goalKey] != nil && e.operator.LeftTo() == o.leftTo {
			e.operator.TakeBack()
		}
		e.proceed(why)
		e.ordersChanged()
	}
	if o.admitted && o.goal.State() == ros.GoalCanceling {
		e.cancel(o)
	}
	if err == nil {
		e.nextOrder()
	}
	return err
}

// lacksGuards refuses an order that would switch off an emergency stop, or every guard.
func (o *order) lacksGuards() error {
	if o.host.losesGuards(o.graft, o.e.conditions.StopTopics) {
		return fmt.Errorf("%s would run without the guards of %s, whose place it would take; put <Orders/> below them", o.id, o.host.ID())
	}
	return nil
}
