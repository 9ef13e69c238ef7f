package monitor

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// stops judges which entries answer "why did the robot stop?". Only the end of work does,
// and what comes and goes while the robot stands must not hide why it stands.
type stops struct {
	last     story.Stop
	cause    cause             // of that stop, until the robot sets off again
	underWay map[*bt.Node]bool // the leaves that are at work
	drives   bool              // a leaf has moved the robot, so other work no longer counts
	inTick   bool              // the tick that is being told has had its stop
}

// cause is why the robot stands. One that comes later in this list may replace an earlier one, though the robot has not moved in between.
type cause uint8

const (
	arrival cause = iota // or none
	halt
	failure
)

func has(trait func(*bt.Element) bool, n *bt.Node) bool { return trait != nil && trait(n.Element()) }

func moves(n *bt.Node) bool { return n.Element().Moves() }

// acts reports whether a leaf does something that takes time, other than to wait or to ask.
func acts(n *bt.Node) bool {
	spec := n.Element().Spec
	return !spec.Instant && !has(spec.Waits, n) && !n.Element().Asks()
}

func (s *stops) works(n *bt.Node) bool { return moves(n) || !s.drives && acts(n) }

// open reports whether nothing is at work, and nothing has gone wrong since something was.
func (s *stops) open() bool { return len(s.underWay) == 0 && s.cause == arrival }

func (s *stops) mark(e *story.Entry, why cause) {
	e.Stop = true
	s.last, s.cause, s.inTick = e.AsStop(), why, true
}

// fault takes a stop that ends all work, so that the leaves' own ends are no news.
func (s *stops) fault(e *story.Entry) {
	clear(s.underWay)
	s.mark(e, failure)
}

// sent takes a leaf's goal, which a server may run from now on.
func (s *stops) sent(leaf *bt.Node) {
	if !s.drives && moves(leaf) {
		if s.drives = true; s.cause == arrival { // work that only led up to this
			s.last = story.Stop{}
		}
		clear(s.underWay)
	}
	if s.works(leaf) {
		s.underWay[leaf] = true
	}
}

func (s *stops) accepted(leaf *bt.Node) {
	if s.underWay[leaf] {
		s.cause = arrival
	}
}

func (s *stops) action(it *item, e *story.Entry) {
	n, spec := it.Node, it.Node.Element().Spec
	was := s.underWay[n]
	delete(s.underWay, n)
	switch {
	case it.Halted:
		if was || s.open() {
			s.mark(e, halt)
		}
	case it.To == bt.Failure:
		if s.works(n) && s.cause < failure || s.open() && (acts(n) || n.Parent() == nil) {
			s.mark(e, failure)
		}
	case it.To == bt.Running:
		if spec.Moves == nil && s.works(n) { // one that sends goals is at work only while it has one
			s.underWay[n], s.cause = true, arrival
		}
	case it.To != bt.Success:
	case spec.Instant:
		if moves(n) { // it has published a velocity
			s.drives, s.cause = true, arrival
		}
	case it.From == bt.Running && s.cause == arrival && s.works(n):
		s.mark(e, arrival)
	}
}

// treeFailed takes the failure of the tree.
func (s *stops) treeFailed(e *story.Entry) {
	if s.cause == arrival {
		s.mark(e, failure)
	}
}

// orderFailed is like treeFailed, but may add the order's name to what has just stopped it.
func (s *stops) orderFailed(e *story.Entry) {
	if s.cause == arrival || s.inTick {
		s.mark(e, failure)
	}
}

// complete adds the end of a goal to the halt of its leaf, unless there has been a later stop.
func (s *stops) complete(halt, end *story.Entry) {
	if end.Stop = halt.Stop && !s.last.Time.After(halt.Time); end.Stop {
		s.last.Text = end.Text
	}
}
