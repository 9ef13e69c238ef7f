package soak

import (
	"time"

	"bt_executor/internal/ros"
)

// nav2 is the two navigators, in one process, and the controller that they both call.
// It keeps those of Nav2's habits that decide whose an inner goal is.
type nav2 struct {
	w          *world
	navigator  *server // the one that we use
	controller *server
	current    *goal   // the navigation under way
	history    []*goal // every navigation
}

func newNav2(w *world) *nav2 {
	n := &nav2{w: w}
	navigators := w.newHost("bt_navigator", "nav2")
	n.navigator = navigators.serve(navigate, n)
	if w.weather.strangers > 0 {
		navigators.serve(through, n)
	}
	n.controller = w.newHost("controller_server", "nav2").serve(followPath, &controller{w: w})
	return n
}

func (n *nav2) begin(g *goal) {
	w, s, old := n.w, g.server, n.current
	n.history = append(n.history, g)
	if old != nil && (old.server != s || old.state == ros.GoalCanceling) {
		// The navigators exclude each other, and one that is halting ends both its slots.
		s.host.After(w.upTo(10*ms), func() { s.finish(g, ros.GoalAborted) })
		return
	}
	n.current = g
	if old != nil { // preempted: the robot keeps its path, now on the new goal's behalf
		if g.path, old.path = old.path, nil; g.path != nil {
			g.path.parent = g
		}
		s.finish(old, ros.GoalAborted)
	}
	s.host.After(w.within(30*ms, 30*ms, 300*ms), func() { n.plan(g) })
}

// plan sends an inner goal, which the controller takes a moment to accept.
func (n *nav2) plan(g *goal) {
	w, c := n.w, n.controller
	if g.state != ros.GoalExecuting {
		return
	}
	if !c.host.alive {
		g.server.finish(g, ros.GoalAborted)
		return
	}
	g.server.publishFeedback(g)
	path := w.newGoal(w.goalID(), c, navigator)
	path.parent, path.starter, g.path = g, g, path
	c.host.After(w.upTo(30*ms), func() { c.accept(path) })
	if w.chance(w.weather.aborts) { // it waits only so long for the accept
		g.server.host.After(20*ms, func() {
			if g.state == ros.GoalExecuting && path.state == ros.GoalUnknown {
				w.tally[abortedWithInnerGoal]++
				g.server.finish(g, ros.GoalAborted)
			}
		})
	}
	if w.chance(0.3) {
		g.server.host.After(100*ms+w.upTo(time.Second), func() { n.plan(g) })
	}
}

// stop cancels the inner goal, unless that has not been acknowledged yet: this is Nav2's leak.
func (n *nav2) stop(g *goal) {
	w, s := n.w, g.server
	s.host.After(w.upTo(10*ms), func() {
		switch path := g.path; {
		case path == nil:
		case path.state == ros.GoalUnknown || w.since(path.acceptedAt) < 20*ms && w.chance(w.weather.leaks):
			w.say("%v leaks %v", g, path)
			if path.ours() {
				w.tally[innerLeaked]++
			}
		default:
			n.controller.beginCancel(path)
		}
		s.host.After(w.upTo(40*ms), func() { s.finish(g, ros.GoalCanceled) })
	})
}

func (n *nav2) ended(g *goal) {
	if n.current == g {
		n.current = nil
	}
}

// controller follows one path at a time. A new one takes the place of the old.
type controller struct {
	w       *world
	current *goal
}

func (c *controller) begin(g *goal) {
	old := c.current
	if c.current = g; old != nil {
		g.server.finish(old, ros.GoalAborted)
	}
	if c.w.chance(0.3) {
		g.server.host.After(c.w.within(100*ms, 2*time.Second), func() { g.server.finish(g, ros.GoalSucceeded) })
	}
}

func (c *controller) stop(g *goal) {
	g.server.host.After(c.w.upTo(50*ms), func() { g.server.finish(g, ros.GoalCanceled) })
}

func (c *controller) ended(path *goal) {
	if c.current == path {
		c.current = nil
	}
	g, state := path.parent, ros.GoalAborted
	if path.state == ros.GoalSucceeded {
		state = ros.GoalSucceeded
	}
	g.server.host.After(c.w.upTo(10*ms), func() {
		if g.path == path && (g.state == ros.GoalExecuting || state == ros.GoalSucceeded) {
			g.server.finish(g, state)
		}
	})
}
