package rosactions

import (
	"path"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/rosactions/bind"
)

// This file says when a leaf does without its pauses.

// retriesAtOnce reports whether a leaf leaves the pace of retries to a RecoveryNode. A navigator has been through recoveries of its own.
func retriesAtOnce(l *bind.Loader, action string, habits nav2.Habits) bool {
	delay, _ := l.Binding("retry_delay")
	navigates := slices.ContainsFunc(nav2MotionServers, func(s motionServer) bool { return s.action == path.Base(action) && s.tier < drivers })
	return !delay.Given && delay.Text == goalPorts.Port("retry_delay").Default && !navigates && len(habits.Inner) == 0
}

// forget drops what the leaf keeps from one run to the next, since that was for other work.
func (g *goalLeaf) forget() {
	g.failures, g.pause, g.reached, g.pace = 0, bt.Timer{}, false, pace{delay: g.pace.delay}
}
