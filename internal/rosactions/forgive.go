package rosactions

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// ForgiveAbort has the leaf succeed when its server aborts the goal, if when says so then. Another client's doing is never forgiven.
func (g *goalLeaf) ForgiveAbort(when func(*bt.Node) bool) { g.forgiving = when }

func (g *goalLeaf) forgives(n *bt.Node, goal *goals.Goal) bool {
	return g.forgiving != nil && goal.Report.State == ros.GoalAborted && goal.Overruled == nil && g.forgiving(n)
}
