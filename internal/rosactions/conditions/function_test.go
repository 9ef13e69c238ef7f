package conditions_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/leaftest"
	"bt_executor/leaf"
)

func TestAFunctionsGoalWaitsForAnObstacleOnlyIfItLeadsThere(t *testing.T) {
	type ports struct {
		Goal leaf.Pose `in:"goal"`
	}
	navigator := leaf.Server{Name: "navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose"}
	runs := 0
	r := leaftest.With(t, leaf.Action("GoTo", navigator, func(ctx context.Context, p *ports, send leaf.Send) error {
		runs++
		_, err := send(ctx, leaf.Message{"pose": p.Goal})
		return err
	}))
	nav := r.Navigator()
	transform(r, "tf_static", "map", "base_link", 0, 0, 0)
	surround(r, surroundings{ahead: 0.35, behind: 5})
	r.Set("goal", "3;0;0")
	r.KeepRunning(`<ReactiveFallback><CheckObstacle/><GoTo goal="{goal}"/></ReactiveFallback>`)
	r.Run(5 * time.Second)
	assert.Empty(t, nav.Goals)
	assert.Equal(t, 1, runs)
	r.Set("goal", "-3;0;0")
	r.Run(2 * time.Second)
	assert.Equal(t, []float64{-3}, nav.Xs())
}
