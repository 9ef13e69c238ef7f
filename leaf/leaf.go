// Package leaf makes leaves of your own functions. Hand them to app.Main, and they are in every subcommand of your binary.
//
// A function runs on a goroutine of its own, so it may block. Its context is cancelled when its node is halted. By then its goals
// have been given up, and its outputs are dropped. An error or a panic fails the leaf, with that as the reason.
// Two runs of one function may overlap, as under a Parallel, so guard what they share.
//
// # Ports
//
// The ports are the tagged fields of the struct P. Each run gets a new P, with the inputs as they were when it started.
// The outputs are written if it returns no error.
//
//	type ports struct {
//		Target leaf.Pose `in:"target" doc:"Where to look."`
//		Range  float64   `in:"range" default:"2.5"`
//		Code   string    `out:"code"`
//		Tries  int       `in:"tries" out:"tries"`
//	}
//
// A field is a bool, a number, a string, a time.Duration, a [Pose], a [Message], a []byte, an any, or a slice of one of these.
// A tree must give an input, unless it has a default, which may be empty, or is a pointer. A pointer is nil if the port
// has no value, and as an output then writes nothing.
package leaf

import (
	"context"
	"errors"
	"runtime"
	"time"

	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/function"
)

// Leaf is a type of node.
type Leaf struct{ declaration function.Function }

func init() { function.Of = func(l any) function.Function { return l.(Leaf).declaration } }

// Doc returns the leaf with a description, for the nodes command and Groot2's palette.
func (l Leaf) Doc(text string) Leaf {
	l.declaration.Doc = text
	return l
}

// Guard returns a condition whose SUCCESS means that the robot must wait, not that the work is done.
func (l Leaf) Guard() Leaf {
	l.declaration.Guard = true
	return l
}

// Condition succeeds if holds returns true. While its answer lets a later branch of a reactive node run, it is asked again
// ten times a second, and at once when an input changes. An error, a panic or a long silence is no answer: the leaf is then RUNNING, which halts that branch.
func Condition[P any](name string, holds func(ctx context.Context, ports *P) (bool, error)) Leaf {
	l := declare(name, holds)
	l.declaration.Condition = true
	return l
}

// Async runs until its function returns.
func Async[P any](name string, run func(ctx context.Context, ports *P) error) Leaf {
	return declare(name, func(ctx context.Context, ports *P) (bool, error) { return true, run(ctx, ports) })
}

// Server names a ROS action or service.
type Server struct {
	Name string // such as spin
	Type string // such as nav2_msgs/action/Spin
	// Set gives values to ports of RosAction or RosService, such as resource or timeout. Nav2's actions need none.
	Set map[string]string
}

// Send sends a goal, and waits for its result. The error says why the goal failed, and may come with a result.
// The goal is cancelled if ctx ends, the leaf is halted, or its function returns.
// onFeedback, if given, is called meanwhile, on the caller's goroutine.
type Send func(ctx context.Context, goal Message, onFeedback ...func(Message)) (result Message, err error)

// Action is [Async] with an action server, to which it may send one goal at a time.
func Action[P any](name string, server Server, run func(ctx context.Context, ports *P, send Send) error) Leaf {
	return declare(name, func(ctx context.Context, ports *P) (bool, error) {
		g := function.GoroutineOf(ctx)
		return true, run(ctx, ports, func(ctx context.Context, goal Message, onFeedback ...func(Message)) (Message, error) {
			var tell func(map[string]any)
			if len(onFeedback) > 0 {
				tell = func(feedback map[string]any) {
					for _, f := range onFeedback {
						f(feedback)
					}
				}
			}
			return g.Ask(ctx, function.Request{Message: goal}, tell)
		})
	}).with(rosactions.ActionKind, server)
}

// Call calls a service, and waits for its response. A response whose success field is false comes with an error.
type Call func(ctx context.Context, request Message) (response Message, err error)

// Service is [Async] with a service. Like RosService, it can guard a running branch.
func Service[P any](name string, server Server, run func(ctx context.Context, ports *P, call Call) error) Leaf {
	l := declare(name, func(ctx context.Context, ports *P) (bool, error) {
		g := function.GoroutineOf(ctx)
		return true, run(ctx, ports, func(ctx context.Context, request Message) (Message, error) {
			return g.Ask(ctx, function.Request{Message: request}, nil)
		})
	}).with(rosactions.ServiceKind, server)
	l.declaration.Answers = true
	return l
}

func (l Leaf) with(kind string, s Server) Leaf {
	l.declaration.Servers = []rosactions.Server{{Kind: kind, Name: s.Name, Type: s.Type, Set: s.Set}}
	return l
}

// Sleep waits on the tree's clock, which follows use_sim_time and a scenario's virtual time. It returns an error if ctx ends first.
// Outside a leaf, as in a unit test, and after a halt that ctx ignores, it waits for real.
func Sleep(ctx context.Context, d time.Duration) error {
	if g := function.GoroutineOf(ctx); g != nil && d > 0 {
		if _, err := g.Ask(ctx, function.Request{Wait: d}, nil); err == nil || ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// declare is for the four functions above, since it notes where their caller is.
func declare[P any](name string, run func(context.Context, *P) (yes bool, _ error)) Leaf {
	f := function.Function{Name: name}
	_, f.File, f.Line, _ = runtime.Caller(2)
	ports := portsOf[P](&f)
	f.Start = function.Go(func(ctx context.Context, inputs []any) (_ map[string]any, no bool, _ error) {
		p := new(P)
		if err := ports.fill(p, inputs); err != nil {
			return nil, false, err
		}
		yes, err := run(ctx, p)
		return ports.read(p), !yes, err
	})
	return Leaf{f}
}
