package monitor

import (
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// stops judges which entries answer "why did the robot stop?". Only the end of work does:
// a wait that comes and goes while the robot stands must not hide why it stands.
type stops struct {
	last     story.Stop
	standing bool              // no work has begun since
	working  map[*bt.Node]bool // the running actions that do work
	done     string            // the sentence of the last work that succeeded since
	drove    bool              // that work moved the robot
	inTick   bool              // the tick that is being told has had its stop
}

func has(trait func(*bt.Element) bool, n *bt.Node) bool { return trait != nil && trait(n.Element()) }

func works(n *bt.Node) bool {
	spec := n.Element().Spec
	if spec.Instant {
		return has(spec.Moves, n)
	}
	return !has(spec.Waits, n) && !has(spec.Asks, n)
}

func (s *stops) mark(e *story.Entry) {
	e.Stop = true
	s.last, s.standing, s.inTick, s.done = e.AsStop(), len(s.working) == 0, true, ""
}

func (s *stops) action(it *item, e *story.Entry) {
	n := it.Node
	delete(s.working, n)
	switch work := works(n); {
	case it.Halted && (work || !s.standing && len(s.working) == 0), it.To == bt.Failure && (work || n.Parent() == nil):
		s.mark(e)
	case !work:
	case it.To == bt.Running:
		s.working[n] = true
		s.begin()
	case it.To != bt.Success:
	case n.Element().Spec.Instant: // it has published a velocity
		s.begin()
	case it.From != bt.Running: // there was nothing to do
	case n.Parent() == nil:
		s.mark(e)
	default:
		if moves := has(n.Element().Spec.Moves, n); moves || !s.drove || s.done == "" {
			s.done, s.drove = e.Text, moves
		}
	}
}

func (s *stops) begin() {
	if s.standing {
		s.standing, s.done = false, ""
	}
}

// root takes the tree's result, and the words for it that leave out the reason.
func (s *stops) root(it *item, e *story.Entry, text string) {
	switch {
	case s.inTick:
	case it.To == bt.Failure:
		s.mark(e)
	default:
		s.success(e, text)
	}
}

// success gives the last work as the reason, since whatever followed that did not stop the robot.
func (s *stops) success(e *story.Entry, text string) {
	done := s.done
	if done == "" || s.standing && !s.inTick {
		return
	}
	if !strings.Contains(e.Text, done) {
		e.Text = story.Because(text, done)
	}
	s.mark(e)
	s.done = done // an order may end in the same tick as the tree
}

// complete adds the end of a goal to the halt of its leaf, unless there has been a later stop.
func (s *stops) complete(halt, end *story.Entry) {
	if end.Stop = halt.Stop && !s.last.Time.After(halt.Time); end.Stop {
		s.last.Text = end.Text
	}
}
