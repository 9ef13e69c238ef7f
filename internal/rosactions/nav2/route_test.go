package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

// tracking returns once a route server, which ends a goal for the next as Nav2's does, has told of a path to the goal.
func tracking(t *testing.T) (*leaftest.Rig, *leaftest.Server) {
	r := leaftest.New(t)
	s := r.Serve("compute_and_track_route", "nav2_msgs/ComputeAndTrackRoute")
	s.Decide = func(g *ros.ServerGoal) {
		if g.Accept(); len(s.Goals) > 1 {
			s.Goals[len(s.Goals)-2].Finish(ros.GoalAborted, nil)
		}
		id := g.Goal.Int("goal_id")
		feedback := planTo(float64(id))
		feedback["next_node_id"], feedback["rerouted"], feedback["route"] = id, true, msg{"nodes": []msg{{}}}
		r.Loop.After(leaftest.Moment, func() { require.NoError(t, g.Feedback(feedback)) })
	}
	r.Set("id", 1)
	r.Start(`<ComputeAndTrackRoute start_id="9" goal_id="{id}" path="{path}" route="{route}" next_node_id="{next}" rerouted="{rerouted}"/>`)
	r.Run(time.Second)
	r.Tick()
	require.Len(t, posesAt(r, "path"), 1)
	return r, s
}

func TestATrackedRouteTakesANewGoalWithNoCancel(t *testing.T) {
	r, s := tracking(t)
	r.Set("id", 2)
	r.Run(2 * time.Second)
	assert.Equal(t, bt.Running, r.Tick())
	require.Len(t, s.Goals, 2)
	assert.NotContains(t, r.Logged.String(), "cancel")
	assert.Equal(t, []ros.GoalState{ros.GoalAborted, ros.GoalExecuting}, []ros.GoalState{s.Goals[0].State(), s.Goals[1].State()})
	assert.Equal(t, 2.0, posesAt(r, "path")[0].Float("pose.position.x"))
}

func TestATrackedRouteLeavesNothingForTheNextToFollow(t *testing.T) {
	for _, state := range []ros.GoalState{ros.GoalSucceeded, ros.GoalAborted} {
		r, s := tracking(t)
		s.Finish(state, nil)
		assert.Equal(t, bt.SuccessIf(state == ros.GoalSucceeded), r.Status())
		assert.Empty(t, posesAt(r, "path"), state)
		assert.Empty(t, robot{r}.message("route").List("nodes"), state)
		assert.EqualValues(t, 0, r.Get("next"), state)
		assert.Equal(t, false, r.Get("rerouted"), state)
	}
}
