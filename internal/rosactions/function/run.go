package function

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
)

// Work is what carries a run out. It is called on the loop, and must not wait. It ends every run, halted or not, with [Run.End].
type Work interface {
	// Halt comes once the run's goals have been given up.
	Halt(cause string)
	// Locate is for a run that outlasts its halt. It answers with [Run.Overdue].
	Locate()
	// Interrupt comes if that goes on.
	Interrupt()
	Feedback(request uint64, message rosmsg.Message)
	Reply(request uint64, message rosmsg.Message, failure string)
}

// Outcome is how a run has ended.
type Outcome struct {
	Outputs []bt.Value // from [Run.Results]
	No      bool       // it has answered so
	Error   string
	Trace   string // of an error that was not meant, and so is no answer
	Crashed bool   // with other runs
}

// Fault is the outcome of an error that was not meant, and has no more of a trace than its text.
func Fault(why string) Outcome { return Outcome{Error: why, Trace: why} }

// Request is a goal, a call or a wait that a run asks for.
type Request struct {
	ID       uint64
	Server   int           // among the function's
	Message  any           // from [Plain]
	Feedback bool          // it wants to hear that
	Wait     time.Duration // on the tree's clock; if this is set, there is no server

	begun bool
	timer bt.Timer
}

// Run is one call of a function. Inputs and Results are for the work's own goroutine, and all else for the loop.
type Run struct {
	*declared
	leaf   *leaf
	inputs []input
	began  time.Time
	work   Work // nil until it has started

	requests   []*Request
	unanswered bool // a service has not answered it
	outcome    *Outcome

	halted      time.Time
	timer       *loop.Timer
	overdue     string // what has been reported of that
	interrupted bool
}

// input is what a port held when a run began.
type input struct {
	value   bt.Value
	frame   string
	version uint64
}

// Inputs converts those, which may take a while. The result has nil for a port with no value.
func (r *Run) Inputs() ([]any, error) {
	values := make([]any, len(r.inputs))
	for i, in := range r.inputs {
		if in.value.IsNone() {
			continue
		}
		var err error
		if values[i], err = r.declared.inputs[i].read(in.value, in.frame); err != nil {
			return nil, fmt.Errorf("port %q: %w", r.Function.Inputs[i].Name, err)
		}
	}
	return values, nil
}

// Results converts what the function has given for its outputs, by their names. nil is no value.
func (r *Run) Results(outputs map[string]any) ([]bt.Value, error) {
	values := make([]bt.Value, len(r.Outputs))
	for i, port := range r.Outputs {
		x, err := Plain(outputs[port.Name])
		if x != nil && err == nil && port.Type != "any" {
			if x, err = r.outputs[i].read(script.ValueOf(x), ""); err == nil {
				x, err = Plain(x)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: the output %q: %w", r.Where(), port.Name, err)
		}
		values[i] = script.ValueOf(x)
	}
	return values, nil
}

// Halted reports whether it has been.
func (r *Run) Halted() bool { return !r.halted.IsZero() }

// Ask takes a request, which the leaf's next tick sees to.
func (r *Run) Ask(q Request) {
	onItsServer := func(other *Request) bool { return other.Wait == 0 && other.Server == q.Server }
	switch {
	case r.Halted() || r.outcome != nil:
	case q.Wait == 0 && (q.Server < 0 || q.Server >= len(r.Servers)):
		r.work.Reply(q.ID, nil, r.Name+" has not declared that server")
	case q.Wait == 0 && slices.ContainsFunc(r.requests, onItsServer):
		r.work.Reply(q.ID, nil, fmt.Sprintf("%s is still waiting for %s; wait for that, or declare the server a second time", r.Name, r.Servers[q.Server].Name))
	default:
		r.requests = append(r.requests, &q)
		r.leaf.set.wake()
	}
}

// Withdraw takes a request back.
func (r *Run) Withdraw(id uint64) {
	r.drop(r.Name+" no longer waits for it", func(q *Request) bool { return q.ID == id })
}

func (r *Run) drop(cause string, which func(*Request) bool) {
	r.requests = slices.DeleteFunc(r.requests, func(q *Request) bool {
		if which(q) && q.begun && q.Wait == 0 {
			r.leaf.clients[q.Server].Drop(cause)
		}
		return which(q)
	})
}

func every(*Request) bool { return true }

// serve steps the requests. It returns why an operator has put an end to one, or "".
func (r *Run) serve(n *bt.Node) (overruled string) {
	for _, q := range slices.Clone(r.requests) {
		begins := !q.begun
		if q.begun = true; q.Wait > 0 {
			if begins {
				q.timer.Start(n, q.Wait)
			} else if q.timer.Expired(n) {
				r.reply(q, nil, "")
			}
			continue
		}
		client := r.leaf.clients[q.Server]
		if begins {
			client.Begin(q.Message, r.listener(q))
		}
		switch reply, over := client.Step(n); {
		case reply.Overruled:
			q.begun = false
			return reply.Failure
		case over:
			r.unanswered = r.unanswered || reply.Unanswered
			r.reply(q, reply.Message, reply.Failure)
		}
	}
	return ""
}

func (r *Run) listener(q *Request) func(rosmsg.Message) {
	if !q.Feedback {
		return nil
	}
	return func(m rosmsg.Message) { r.work.Feedback(q.ID, m) }
}

func (r *Run) reply(q *Request, message rosmsg.Message, failure string) {
	r.requests = slices.DeleteFunc(r.requests, func(other *Request) bool { return other == q })
	r.work.Reply(q.ID, message, failure)
}

// End takes the outcome. The goals that the function has left running are cancelled.
func (r *Run) End(o Outcome) {
	if r.outcome != nil {
		return
	}
	r.outcome = &o
	r.drop(r.Name+" has ended", every)
	r.leaf.set.ended(r)
}
