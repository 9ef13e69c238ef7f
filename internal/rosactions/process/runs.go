package process

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/function"
)

// This file is a child as the loop sees it: its runs, and whether it is well.

const (
	checkPeriod = time.Second
	// A child hangs once it has left a ping unanswered for so many checks.
	hangChecks = 5
	// A run that outlasts its interruption by so many checks takes the child with it, once no other
	// run needs that, or once there are maxUnending such runs.
	unendingChecks, maxUnending = 2, 4
)

type state struct {
	ready  bool // it has declared its leaves
	dead   bool
	hasRun bool
	runs   map[uint64]*work
	// lastID is that of the latest run, and checkedID what that was at the last check.
	lastID, checkedID uint64
	checker           *loop.Timer // nil while there is no run
	silence           int         // checks since a ping, or 0
	alarm             *loop.Timer // on virtual time
}

// work is a run in a child.
type work struct {
	*child
	id          uint64
	run         *function.Run
	interrupted bool
	checks      int // since then
}

func (c *child) start(r *function.Run) function.Work {
	c.lastID++
	w := &work{child: c, id: c.lastID, run: r}
	if c.runs == nil {
		c.runs = map[uint64]*work{}
	}
	if c.runs[w.id] = w; c.ready {
		w.begin()
	}
	return w
}

func (w *work) begin() {
	if w.hasRun = true; w.checker == nil {
		w.checker = w.set.loop.After(checkPeriod, w.check)
	}
	w.order(order{Type: "start", Run: w.id, Leaf: w.run.Name, starts: w.run})
}

// inOrder lists the runs, so that virtual time always sees them alike.
func (c *child) inOrder() []*work {
	return slices.SortedFunc(maps.Values(c.runs), func(a, b *work) int { return cmp.Compare(a.id, b.id) })
}

// becomeReady is for a child that has taken another's place, once it has loaded or failed to.
func (c *child) becomeReady() {
	switch {
	case c.failure != nil:
		c.died(*c.failure)
	case len(c.declaration.Errors) > 0:
		c.end(errDismissed)
		c.died(death{why: "it could not be loaded again: " + c.declaration.Errors[0].Error()})
	default:
		c.ready = true
		for _, w := range c.inOrder() {
			w.begin()
		}
	}
}

// order sends one. On virtual time it then waits until the child is idle.
func (c *child) order(o order) {
	if c.dead || c.ctx.Err() != nil && c.set.virtual() {
		return
	}
	if c.set.virtual() {
		o.Now = c.set.loop.Now().UnixNano()
	}
	if c.send(o); !c.bridge.Await(function.Patience + hangChecks*checkPeriod) {
		c.abort(errHangs)
	}
}

var errHangs = fmt.Errorf("its process has not responded for %v; an async def must not block, nor any code keep the GIL so long", hangChecks*checkPeriod)

func (c *child) abort(why error) {
	if c.ctx.Err() == nil {
		c.end(why)
		c.bridge.Await(function.Patience)
	}
}

func (w *work) Halt(cause string) {
	if w.ready {
		w.order(order{Type: "halt", Run: w.id, Cause: cause})
	} else {
		w.ended(w.id, function.Outcome{})
	}
}

func (w *work) Locate() { w.order(order{Type: "locate", Run: w.id}) }

func (w *work) Interrupt() {
	w.interrupted = true
	w.order(order{Type: "interrupt", Run: w.id})
}

func (w *work) Feedback(request uint64, message rosmsg.Message) {
	w.order(order{Type: "feedback", Request: request, Message: message})
}

func (w *work) Reply(request uint64, message rosmsg.Message, failure string) {
	o := order{Type: "reply", Request: request, Error: failure}
	if message != nil {
		o.Message = message
	}
	w.order(o)
}

func (c *child) asked(r report, message any, err error) {
	switch w := c.runs[r.Run]; {
	case w == nil:
	case err != nil:
		w.Reply(r.Request, nil, err.Error())
	default:
		w.run.Ask(function.Request{ID: r.Request, Server: r.Server, Message: cmp.Or[any](message, map[string]any{}), Feedback: r.Feedback})
	}
}

func (c *child) ended(id uint64, o function.Outcome) {
	if w := c.runs[id]; w != nil {
		delete(c.runs, id)
		w.run.End(o)
		c.retire()
	}
}

func (c *child) heard(r report) {
	switch w := c.runs[r.Run]; {
	case r.Type == "pong":
		c.silence = 0
	case r.Type == "idle":
		c.idle(r)
	case w == nil:
	case r.Type == "withdraw":
		w.run.Withdraw(r.Request)
	case r.Type == "overdue":
		w.run.Overdue(cmp.Or(r.Where, w.run.Where()))
	}
}

func (c *child) idle(r report) {
	for _, id := range r.Stuck {
		if w := c.runs[id]; w != nil {
			w.run.Stuck()
		}
	}
	if c.alarm.Stop(); r.Wake != 0 {
		c.alarm = c.set.loop.After(time.Unix(0, r.Wake).Sub(c.set.loop.Now()), func() { c.order(order{Type: "time"}) })
	}
}

// check counts its own turns rather than time, so a stall of the executor is not taken for the child's.
func (c *child) check() {
	if c.checker = nil; len(c.runs) == 0 {
		c.silence = 0
		return
	}
	c.checker = c.set.loop.After(checkPeriod, c.check)
	unending, interrupted, quiet := 0, 0, c.lastID == c.checkedID
	c.checkedID = c.lastID
	for _, w := range c.runs {
		if w.interrupted {
			if interrupted, w.checks = interrupted+1, w.checks+1; w.checks > unendingChecks {
				unending++
			}
		}
	}
	switch {
	case unending >= maxUnending || unending > 0 && interrupted == len(c.runs) && quiet:
		c.abort(errors.New("its process was killed, since a halted leaf would not end"))
	case c.set.virtual():
	case c.silence == hangChecks:
		c.abort(errHangs)
	case c.silence == 0:
		c.order(order{Type: "ping"})
		fallthrough
	default:
		c.silence++
	}
}

// died fails the runs. One that has done some work is replaced at once, and any other when a leaf needs it.
func (c *child) died(d death) {
	if c.dead {
		return
	}
	c.dead = true
	c.checker.Stop()
	if c.alarm.Stop(); c.child != c {
		return
	}
	c.child = nil
	where := lastWords(c.file, d.stacks)
	if !slices.ContainsFunc(c.inOrder(), func(w *work) bool { return !w.run.Halted() }) {
		c.set.log.Error(cmp.Or(where, c.file) + ": " + d.why)
	}
	for _, w := range c.inOrder() {
		var o function.Outcome
		if !w.run.Halted() {
			o.Error = cmp.Or(where, w.run.Where()) + ": " + d.why
			o.Trace, o.Crashed = cmp.Or(d.stacks, o.Error), true
		}
		w.run.End(o)
	}
	if c.runs = nil; c.hasRun && c.wanted() {
		c.relaunch()
	}
}
