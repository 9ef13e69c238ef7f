package simrobot

import (
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// server is an action server with the habits of Nav2's: it accepts goals unread, holds
// one current and one pending goal, and looks at them only once per cycle.
type server struct {
	robot  *Robot
	action *ros.ActionServer
	work   work

	current, pending *ros.ServerGoal
	startedAt        time.Time // when the current goal became so
	stopCycling      func()
	closed           bool
}

// work is what a server does with its current goal.
type work struct {
	period time.Duration
	inner  bool   // the navigator calls this server
	begin  func() // an idle server has got a goal
	cycle  func()
	end    func() // the server is idle again
}

func (s *server) serve(r *Robot, name, typeName string, w work) (err error) {
	s.robot, s.work = r, w
	s.action, err = r.node.ServeAction(name, typeName, ros.ActionHandler{
		Goal:      s.onGoal,
		Cancel:    func(*ros.ServerGoal) bool { return w.inner || !r.opts.Faults.RefuseCancels },
		Canceling: func(g *ros.ServerGoal) { s.report(Canceling, g, "") },
	})
	if err == nil {
		r.owned = append(r.owned, s)
	}
	return err
}

// Close implements io.Closer.
func (s *server) Close() error {
	if s.closed = true; s.current != nil {
		s.stopCycling()
	}
	return s.action.Close()
}

func (s *server) onGoal(g *ros.ServerGoal) {
	if delay := s.robot.opts.Faults.AcceptDelay; delay > 0 && !s.work.inner {
		s.robot.node.Loop.After(delay, func() { s.admit(g) })
		return
	}
	s.admit(g)
}

func (s *server) admit(g *ros.ServerGoal) {
	if s.closed {
		return
	}
	if s.robot.opts.Inactive {
		g.Reject()
		s.report(Rejected, g, "the server is inactive")
		return
	}
	rival := s.robot.rivalOf(s)
	g.Accept()
	displaced := s.pending
	if s.current != nil {
		s.pending = g
	} else {
		s.current, s.startedAt = g, s.robot.now()
		s.stopCycling = loop.Every(s.robot.node.Loop, s.work.period, s.work.cycle)
		s.work.begin()
	}
	s.report(Accepted, g, destination(g.Goal))
	if rival != nil {
		s.report(Overlap, g, "a goal on "+rival.action.Name+" has not ended")
	}
	s.terminate(displaced, "a newer goal took its place")
}

func destination(goal rosmsg.Message) string {
	if p, ok := poseOf(goal.Sub("pose")); ok {
		return "to " + p.String()
	}
	return ""
}

// cancelRequested looks at the pending goal alone if there is one, which is how a cancel gets swallowed.
func (s *server) cancelRequested() bool {
	if s.pending != nil {
		return s.pending.State() == ros.GoalCanceling
	}
	return s.current.State() == ros.GoalCanceling
}

// goesOn ends a goal that has been cancelled or preempted, and reports whether it has been neither.
func (s *server) goesOn() bool {
	switch {
	case s.cancelRequested():
		s.stop()
	case s.pending != nil:
		s.conclude(ros.GoalAborted, nil, "a newer goal preempted it")
	default:
		return true
	}
	return false
}

// adoptPending makes the pending goal the current one, which is aborted even if it was being cancelled.
func (s *server) adoptPending() {
	old := s.current
	s.current, s.pending, s.startedAt = s.pending, nil, s.robot.now()
	s.finish(old, ros.GoalAborted, nil, "a newer goal preempted it")
}

// conclude ends the current goal. A pending one then starts afresh.
func (s *server) conclude(state ros.GoalState, result rosmsg.Message, why string) {
	old := s.current
	s.current, s.pending, s.startedAt = s.pending, nil, s.robot.now()
	s.work.end()
	if s.current == nil {
		s.stopCycling()
	} else {
		s.work.begin()
	}
	s.finish(old, state, result, why)
}

// stop ends the goals in both slots, whichever of them was cancelled.
func (s *server) stop() {
	if s.current == nil {
		return
	}
	current, pending := s.current, s.pending
	s.current, s.pending = nil, nil
	s.stopCycling()
	s.work.end()
	s.terminate(current, "the server stopped")
	s.terminate(pending, "it arrived while the server was stopping")
}

// terminate ends a goal, if any, as cancelled if that was asked for and else as aborted.
func (s *server) terminate(g *ros.ServerGoal, whyAborted string) {
	switch {
	case g == nil:
	case g.State() == ros.GoalCanceling:
		s.finish(g, ros.GoalCanceled, nil, "")
	default:
		s.finish(g, ros.GoalAborted, nil, whyAborted)
	}
}

var endings = map[ros.GoalState]EventKind{ros.GoalSucceeded: Succeeded, ros.GoalCanceled: Cancelled, ros.GoalAborted: Aborted}

func (s *server) finish(g *ros.ServerGoal, state ros.GoalState, result rosmsg.Message, why string) {
	g.Finish(state, result)
	s.report(endings[state], g, why)
}

func (s *server) elapsed() time.Duration { return s.robot.now().Sub(s.startedAt) }
