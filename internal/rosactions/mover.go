package rosactions

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/course"
)

// mover is a goal leaf as the course sees it.
type mover struct {
	*goalLeaf
	read course.Reader
	next *bind.Draft // of its own, so that looking at it hides no change from the leaf
}

func (m *mover) Moves() bool { return m.goal != nil }

func (m *mover) Current() course.Leg { return m.read(m.sent, m.dispatcher.Feedback(m.goal)) }

// drivesFor is false of one with a veto, which only makes room for the others.
func (m *mover) drivesFor(tree *bt.Tree) bool {
	return m.veto == nil && m.node.Tree() == tree && m.node.Attached()
}

func (m *mover) Undecided(tree *bt.Tree) bool {
	return m.drivesFor(tree) && (m.client != nil || m.node.AwaitsInput())
}

func (m *mover) Next(tree *bt.Tree) (_ course.Leg, ok bool) {
	if m.next.Refresh(); m.next.Err != nil || !m.drivesFor(tree) || m.client != nil && m.client.outdated() {
		return
	}
	goal := m.next.Message
	if m.waypoints.next > 0 && m.next.Gist() == m.draft.Gist() {
		goal, _ = m.waypoints.rest(goal)
	}
	return m.read(goal, nil), true
}
