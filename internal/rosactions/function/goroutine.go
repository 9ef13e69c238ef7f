package function

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
)

// Goroutine is the work of a function in Go.
type Goroutine struct {
	run    *Run
	bridge *loop.Bridge
	ctx    context.Context //nolint:containedctx // it is the run's
	cancel context.CancelCauseFunc

	lastID atomic.Uint64
	ended  atomic.Bool

	// These belong to the loop.
	waiters   map[uint64]*waiter
	deadlines map[time.Time]time.Time // the virtual time for that of each context
	over      bool                    // its end is on the way
}

// waiter takes what comes of one request. Of the feedback it keeps the latest.
type waiter struct {
	feedback, reply chan rosmsg.Message
	err             error
	timer           *loop.Timer
}

type goroutineKey struct{}

// GoroutineOf returns the one that a context comes from, or nil.
func GoroutineOf(ctx context.Context) *Goroutine {
	g, _ := ctx.Value(goroutineKey{}).(*Goroutine)
	return g
}

var errEnded = errors.New("the leaf has ended")

// Go returns the Start of a function that has a goroutine for each run. body gets [Run.Inputs], and returns what [Run.Results] takes.
func Go(body func(ctx context.Context, inputs []any) (outputs map[string]any, no bool, _ error)) func(*Run) Work {
	return func(r *Run) Work {
		s := r.leaf.set
		g := &Goroutine{run: r, bridge: loop.NewBridge(s.loop, s.life.Done()), waiters: map[uint64]*waiter{}, deadlines: map[time.Time]time.Time{}}
		g.ctx, g.cancel = context.WithCancelCause(context.WithValue(s.life, goroutineKey{}, g))
		go func() {
			var o Outcome
			returned := false
			defer func() {
				if panicked := recover(); panicked != nil {
					o = Outcome{Error: fmt.Sprintf("%s: panic: %v", cmp.Or(panicSite(), r.Where()), panicked), Trace: string(debug.Stack())}
				} else if !returned {
					o = Fault(r.Where() + ": it called runtime.Goexit")
				}
				g.cancel(errEnded)
				g.ended.Store(true)
				g.bridge.Tell(func() { r.End(o) })
				g.bridge.Rest()
			}()
			o = g.call(body)
			returned = true
		}()
		g.await()
		return g
	}
}

func (g *Goroutine) call(body func(context.Context, []any) (map[string]any, bool, error)) (o Outcome) {
	inputs, err := g.run.Inputs()
	if err != nil {
		return Fault(err.Error())
	}
	outputs, no, err := body(g.ctx, inputs)
	if err != nil {
		return Outcome{Error: cmp.Or(err.Error(), "an error with no text")}
	}
	if o.Outputs, err = g.run.Results(outputs); err != nil {
		return Fault(err.Error())
	}
	o.No = no
	return o
}

// panicSite is for a deferred function. It returns the first line below the panic that is not the runtime's.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)]) // past Callers, this, and the deferred function
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Function != "" && !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/") {
			return fmt.Sprintf("%s:%d", f.File, f.Line)
		}
	}
	return ""
}

// Ask is for the function. It waits for the reply to a request, unless ctx or the run ends first.
func (g *Goroutine) Ask(ctx context.Context, q Request, onFeedback func(map[string]any)) (reply map[string]any, err error) {
	q.Message, err = Plain(q.Message)
	if err = cmp.Or(context.Cause(g.ctx), context.Cause(ctx), err); err != nil {
		return nil, err
	}
	q.ID, q.Feedback = g.lastID.Add(1), onFeedback != nil
	w := &waiter{feedback: make(chan rosmsg.Message, 1), reply: make(chan rosmsg.Message, 1)}
	deadline, limited := ctx.Deadline()
	left := time.Until(deadline)
	g.bridge.Tell(func() {
		if g.waiters[q.ID] = w; limited && loop.IsVirtual(g.run.leaf.set.loop) {
			w.timer = g.limit(q.ID, deadline, left)
		}
		g.run.Ask(q)
	})
	for {
		if ctx.Err() == nil { // or else it does not wait
			g.bridge.Rest()
		}
		select {
		case m := <-w.feedback:
			onFeedback(record(m))
		case m := <-w.reply:
			return record(m), w.err
		case <-g.ctx.Done():
			return nil, context.Cause(g.ctx)
		case <-ctx.Done():
			g.bridge.Tell(func() {
				delete(g.waiters, q.ID)
				g.run.Withdraw(q.ID)
			})
			return nil, context.Cause(ctx)
		}
	}
}

// limit has a context's timeout pass on virtual time too. Rounding takes out the real time since the context was made.
func (g *Goroutine) limit(request uint64, deadline time.Time, left time.Duration) *loop.Timer {
	const grain = 50 * time.Millisecond
	l := g.run.leaf.set.loop
	if _, known := g.deadlines[deadline]; !known {
		g.deadlines[deadline] = l.Now().Add((left + grain - 1).Truncate(grain))
	}
	return l.After(g.deadlines[deadline].Sub(l.Now()), func() {
		if !g.over && !g.run.Halted() {
			g.run.Withdraw(request)
			g.reply(request, nil, context.DeadlineExceeded)
		}
	})
}

func record(m rosmsg.Message) map[string]any {
	if m == nil {
		return nil
	}
	fields, _ := Plain(m) // a message is never too deep
	return fields.(map[string]any)
}

func (g *Goroutine) await() {
	if g.over {
		return
	}
	if g.bridge.Await(Patience) {
		g.over = g.ended.Load()
	} else {
		g.run.Stuck()
	}
}

// haltError is the cause of a halted run's context.
type haltError string

func (e haltError) Error() string { return "halted: " + string(e) }
func (haltError) Unwrap() error   { return context.Canceled }

// Halt implements Work.
func (g *Goroutine) Halt(cause string) {
	g.cancel(haltError(cause))
	g.await()
}

// Locate implements Work. Go cannot tell where another goroutine is.
func (g *Goroutine) Locate() { g.run.Overdue(g.run.Where()) }

// Interrupt implements Work. Nor can it end one.
func (*Goroutine) Interrupt() {}

// Feedback implements Work.
func (g *Goroutine) Feedback(request uint64, message rosmsg.Message) {
	if w := g.waiters[request]; w != nil {
		select {
		case <-w.feedback:
		default:
		}
		w.feedback <- message
		g.await()
	}
}

// Reply implements Work.
func (g *Goroutine) Reply(request uint64, message rosmsg.Message, failure string) {
	var err error
	if failure != "" {
		err = errors.New(failure)
	}
	g.reply(request, message, err)
}

func (g *Goroutine) reply(request uint64, message rosmsg.Message, err error) {
	if w := g.waiters[request]; w != nil {
		delete(g.waiters, request)
		w.timer.Stop()
		w.err = err
		w.reply <- message
		g.await()
	}
}
