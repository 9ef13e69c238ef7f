//go:build cgo

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

func TestWithNoROSKiltedGetsItsOwnFields(t *testing.T) {
	w := newWorld(t)
	w.env = unsourced
	w.write("tree.xml", `<Sequence><NavigateThroughPoses goals="1;2;0|3;4;0"/><Spin disable_collision_checks="true"/></Sequence>`)
	node, l := w.nodeOf("kilted", "kilted")
	routes := serve(t, node, l, "navigate_through_poses", "nav2_msgs/action/NavigateThroughPoses", ros.GoalSucceeded, nil)
	spins := serve(t, node, l, "spin", "nav2_msgs/action/Spin", ros.GoalSucceeded, nil)
	executor := w.executor("-p", "tree:=tree.xml", "-p", "until:=done")
	require.Zero(t, executor.exitCode())

	assert.Equal(t, 4.0, (<-routes).Float("poses.goals[1].pose.position.y"))
	assert.True(t, (<-spins).Bool("disable_collision_checks"))
	assert.NotContains(t, executor.output(), "refused")
}
