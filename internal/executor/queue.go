package executor

import (
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file decides whose turn it is. An order that waits is only data, and is built again when its turn comes.

const (
	// maxOrders bounds those that have not ended. spareOrders more are taken that need not wait, so that a full queue keeps out no urgent one.
	maxOrders, spareOrders = 100, 10
	// maxFedBack bounds the orders that each order's feedback lists.
	maxFedBack = 10
)

const cancelledReason = "the ~/execute_tree goal was cancelled"

// errWaits is for an order that has been checked, and whose turn has not come.
var errWaits = errors.New("it waits for its turn")

// admitted returns the orders that have their turn, the running one first.
func (e *Executor) admitted() []*order {
	if e.order == nil {
		return e.queue
	}
	return slices.Concat([]*order{e.order}, e.queue)
}

// orders returns all that have not ended.
func (e *Executor) orders() []*order {
	return slices.Concat(e.admitted(), slices.DeleteFunc(slices.Clone(e.coming), func(o *order) bool { return o.admitted || o.over }))
}

// lacksRoom refuses an order that has just come, if there are too many.
func (e *Executor) lacksRoom(o *order) error {
	all := e.orders()
	if len(all) >= maxOrders+spareOrders || len(all) >= maxOrders && o.queue && o.priority <= all[0].priority {
		return fmt.Errorf("the queue is full: %d orders have not ended", len(all))
	}
	return nil
}

// takeTurn makes way for an order that has been built, or says why it is not to run now.
func (e *Executor) takeTurn(o *order, why string) error {
	all := e.admitted()
	if o.admitted {
		if all[0] != o {
			return errWaits
		}
		e.queue = slices.Delete(e.queue, 0, 1)
		return nil
	}
	switch {
	case len(all) == 0:
	case o.priority > all[0].priority:
		e.interruptOrder(fmt.Sprintf("%s is more urgent", o.id))
	case o.queue:
		e.enqueue(o, false)
		e.log.Info(fmt.Sprintf("~/execute_tree: %s waits for its turn", o.id))
		return errWaits
	case o.priority == all[0].priority:
		e.end(all[0], Displaced, why)
	default:
		return fmt.Errorf("%s is more urgent, with priority %d; to wait for it, set queue", all[0].id, all[0].priority)
	}
	return nil
}

// enqueue puts an order behind those that are more urgent and, unless it goes first, those that are as urgent.
func (e *Executor) enqueue(o *order, first bool) {
	i := slices.IndexFunc(e.queue, func(other *order) bool { return other.priority < o.priority || first && other.priority == o.priority })
	if i < 0 {
		i = len(e.queue)
	}
	o.admitted, e.queue = true, slices.Insert(e.queue, i, o)
	e.ordersChanged()
}

// interruptOrder halts the running order, if any, and has it wait with its place.
func (e *Executor) interruptOrder(why string) {
	o := e.order
	if o == nil {
		return
	}
	graft := o.graft
	e.halted(graft.Suspend(why))
	e.wakeCleanUps()
	if o.place = graft.Place(); graft.CleansUp() {
		o.interrupted = graft
		e.whenClean(graft, func() { // which may have written keys
			if o.interrupted == graft {
				o.place, o.interrupted = graft.Place(), nil
			}
		})
	}
	e.retire(o)
	e.enqueue(o, true)
}

// retire takes the running order's graft out of use, once it has been halted.
func (e *Executor) retire(o *order) {
	e.order, e.spent = nil, append(e.spent, spent{o.graft, o.host})
	o.graft, o.host = nil, nil
}

// callNext has the first order of the queue built, if it is its turn. A guard that has met an error holds it up.
func (e *Executor) callNext() {
	if e.order == nil && len(e.queue) > 0 && !e.main.above[e.broken] && !slices.Contains(e.coming, e.queue[0]) {
		e.bring(e.queue[0])
	}
}

func (e *Executor) cancelled(goal *ros.ServerGoal) {
	all := e.orders()
	// One that is being checked is cancelled just after, unless nothing is being built.
	if i := slices.IndexFunc(all, func(o *order) bool { return o.goal == goal }); i >= 0 && (all[i].admitted || !e.active) {
		e.cancel(all[i])
	}
}

func (e *Executor) cancel(o *order) {
	ran := o == e.order
	if e.end(o, Cancelled, cancelledReason); ran || e.order == nil {
		e.proceed(cancelledReason)
	}
}

// endOrders ends them all, as failed if they have begun.
func (e *Executor) endOrders(why string) {
	for _, o := range e.orders() {
		e.end(o, o.setback(), why)
	}
	e.coming = nil
}

func (e *Executor) ordersChanged() {
	e.reporter.changed()
	e.saver.save(nil)
}

// listOrders returns a bt_executor/Order for each that has its turn.
func (e *Executor) listOrders() (list []rosmsg.Message) {
	for i, o := range e.admitted() {
		state := "waiting"
		if i == 0 && e.active {
			state = "running"
		} else if o.place != nil {
			state = "interrupted"
		}
		list = append(list, rosmsg.Message{"id": o.goal.ID.String(), "tree": o.id, "priority": int32(o.priority), "state": state})
	}
	return list
}
