package soak

import (
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

// This file has the server that takes one goal over another, and the invariants of such updates.

const (
	controlCycle = 50 * ms
	costmapWait  = 300 * ms
	// workerExit is far longer than on a real controller, so that runs meet it.
	workerExit = 40 * ms
	// patience outlasts the wait for an accept that was lost.
	patience = 15 * time.Second
)

// slots is Nav2's controller as its own clients meet it: it looks at a current and a pending goal once in each cycle.
type slots struct {
	w                *world
	current, pending *goal
	timer            *loop.Timer // of the worker's next step
	exitsAt          time.Time   // a goal that comes before then, with none current, is parked
}

func (s *slots) begin(g *goal) {
	if old := s.current; old != nil && s.pending == nil && s.w.chance(0.15) { // it ends at the worst moment
		s.timer.Stop()
		s.exit()
		g.server.finish(old, pick(s.w.dice, ros.GoalSucceeded, ros.GoalAborted))
	}
	displaced := s.pending
	g.endless = s.w.chance(0.5)
	switch s.pending = g; {
	case s.current != nil:
	case s.w.now().Before(s.exitsAt):
		s.w.say("%v is parked", g)
		if g.parked = true; g.updates != nil {
			s.w.tally[updatesParked]++
			s.w.still = s.w.still || s.w.chance(0.5) // or the next path would free it
		}
	default:
		s.current, s.pending = g, nil
		s.cycle(g.server)
	}
	s.terminate(displaced)
}

func (s *slots) cycle(on *server) {
	w, old, next := s.w, s.current, s.pending
	if next == nil && old.state == ros.GoalCanceling || next != nil && next.state == ros.GoalCanceling {
		s.exit()
		s.terminate(old)
		s.terminate(next)
		return
	}
	if next != nil { // which swallows a cancel of the old goal
		s.current, s.pending = next, nil
		on.finish(old, ros.GoalAborted)
	}
	g := s.current
	if g.endless || !w.chance(0.3) {
		on.publishFeedback(g)
		s.timer = on.host.After(pick(w.dice, controlCycle, controlCycle, costmapWait), func() { s.cycle(on) })
		return
	}
	s.timer = on.host.After(w.upTo(controlCycle), func() { // it ends by itself, and a goal that has come meanwhile starts afresh
		waiting := s.pending
		s.exit()
		on.finish(g, pick(w.dice, ros.GoalSucceeded, ros.GoalAborted))
		if s.current = waiting; waiting != nil {
			w.tally[endedUnderUpdate]++
			s.cycle(on)
		}
	})
}

func (s *slots) exit() {
	s.current, s.pending, s.exitsAt = nil, nil, s.w.now().Add(s.w.upTo(workerExit))
}

func (s *slots) terminate(g *goal) {
	switch {
	case g == nil:
	case g.state == ros.GoalCanceling:
		g.server.finish(g, ros.GoalCanceled)
	default:
		g.server.finish(g, ros.GoalAborted)
	}
}

// stop leaves a parked goal to someone's next goal, which here is sure to come.
func (s *slots) stop(g *goal) {
	if g.parked {
		g.server.host.After(s.w.lasts(s.w.upTo(7*time.Second)), func() { g.server.finish(g, ros.GoalAborted) })
	}
}

func (s *slots) ended(g *goal) {
	if s.pending == g {
		s.pending = nil
	}
	if s.current == g { // its process has died
		s.current = nil
	}
}

// judgeUpdate takes a goal that is sent over its client's last, if that is running and nobody has tried to cancel it.
func (w *world) judgeUpdate(c *caller, g *goal, request []byte) {
	g.plugin = must(c.server.typ.SendGoal.Request.Decode(request)).Text("goal.controller_id")
	old := c.last
	if c.last = g; old == nil || !old.state.Active() || old.cancelsSent > 0 || old.plugin != g.plugin {
		return
	}
	g.updates = old
	w.tally[updatesSent]++
	if old.updates != nil && old.updates.state.Active() {
		w.violate("two updates", "%v is sent while %v is %v", g, old.updates, old.updates.state)
	}
}

// judgeResult holds a leaf's success, and an abort that it reports, to the last goal that it has sent.
func (w *world) judgeResult(last *goal, change *story.Change) {
	succeeded, aborted := change.To == bt.Success.String(), change.To == bt.Failure.String() && strings.Contains(change.Reason, "aborted the goal")
	if succeeded && last.state != ros.GoalSucceeded || aborted && last.state != ros.GoalAborted {
		w.violate("wrong result", "its leaf returns %s while %v is %v", change.To, last, last.state)
	}
}

// judgeParked gives a leaf the time to get past an update that is parked.
func (w *world) judgeParked() {
	for _, s := range w.servers {
		for _, g := range s.goals {
			hangs := func() bool {
				return g.parked && g.updates != nil && g.state.Active() && w.executor != nil && w.executor.wants(g)
			}
			if !hangs() {
				continue
			}
			if w.loop.RunUntil(patience, func() bool { return !hangs() }); hangs() {
				w.violate("hang", "a leaf still waits for %v, which is parked", g)
			}
		}
	}
}
