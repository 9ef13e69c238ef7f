package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

// route is a leaf that drives through the poses in {poses}, under an emergency stop.
type route struct {
	*leaftest.Rig
	server *leaftest.Server
}

func newRoute(t *testing.T, action, typeName, leaf string) route {
	r := leaftest.New(t)
	server := r.Serve(action, "nav2_msgs/"+typeName)
	r.Set("poses", "1;0;0|2;0;0|3;0;0|4;0;0")
	r.KeepRunning(`<ReactiveFallback><CheckEmergency/>` + leaf + `</ReactiveFallback>`)
	r.Run(time.Second)
	return route{r, server}
}

// interrupt stops the robot after some feedback, if any, and returns the x of each pose in the next goal.
func (r route) interrupt(feedback msg) []float64 {
	if feedback != nil {
		require.NoError(r, r.server.Last().Feedback(feedback))
	}
	r.Run(leaftest.Moment)
	r.Emergency(true)
	r.Run(time.Second)
	r.Emergency(false)
	return r.sent()
}

func (r route) sent() (xs []float64) {
	r.Run(2 * time.Second)
	require.Equal(r, ros.GoalExecuting, r.server.Last().State())
	for _, pose := range r.server.Last().Goal.List("poses") {
		xs = append(xs, pose.Float("pose.position.x"))
	}
	return xs
}

func TestFollowWaypointsKeepsItsPlace(t *testing.T) {
	r := newRoute(t, "follow_waypoints", "FollowWaypoints", `<FollowWaypoints poses="{poses}" current_waypoint="{at}"/>`)
	assert.Equal(t, []float64{2, 3, 4}, r.interrupt(msg{"current_waypoint": 1}))
	assert.Equal(t, []float64{2, 3, 4}, r.interrupt(nil))
	assert.Equal(t, []float64{3, 4}, r.interrupt(msg{"current_waypoint": 1}))
	require.NoError(t, r.server.Last().Feedback(msg{"current_waypoint": 1}))
	r.Run(time.Second)
	assert.EqualValues(t, 3, r.Get("at"), "counted in the whole list")
	assert.Equal(t, []float64{4}, r.interrupt(msg{"current_waypoint": 99}))

	r.server.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, []float64{1, 2, 3, 4}, r.sent(), "a new round")

	r.interrupt(msg{"current_waypoint": 2})
	r.Emergency(true)
	r.Set("poses", "7;0;0|8;0;0|9;0;0")
	r.Emergency(false)
	assert.Equal(t, []float64{7, 8, 9}, r.sent(), "another list")
}

func TestMissedWaypointsAreCountedInTheWholeList(t *testing.T) {
	r := newRoute(t, "follow_waypoints", "FollowWaypoints",
		`<Fallback><FollowWaypoints poses="{poses}" missed_waypoints="{missed}"/><Sleep msec="100000"/></Fallback>`)
	r.interrupt(msg{"current_waypoint": 2})
	r.server.Finish(ros.GoalSucceeded, msg{"missed_waypoints": []int32{1}})
	assert.Equal(t, []int32{3}, r.Get("missed"))
}

func TestNavigateThroughPosesKeepsItsPlace(t *testing.T) {
	r := newRoute(t, "navigate_through_poses", "NavigateThroughPoses", `<NavigateThroughPoses goals="{poses}"/>`)
	assert.Equal(t, []float64{1, 2, 3, 4}, r.interrupt(msg{"number_of_poses_remaining": 0}), "which says nothing")
	assert.Equal(t, []float64{2, 3, 4}, r.interrupt(msg{"number_of_poses_remaining": 3}))
	assert.Equal(t, []float64{4}, r.interrupt(msg{"number_of_poses_remaining": 1}))
}

func TestLapsKeepTheWholeList(t *testing.T) {
	install(t, "FollowWaypoints", "uint32 number_of_loops\nuint32 goal_index\ngeometry_msgs/PoseStamped[] poses\n---\nint32[] missed_waypoints\n---\nuint32 current_waypoint")
	r := newRoute(t, "follow_waypoints", "FollowWaypoints",
		`<RosAction action="follow_waypoints" type="nav2_msgs/FollowWaypoints" goal.poses="{poses}" goal.number_of_loops="2"/>`)
	assert.Equal(t, []float64{1, 2, 3, 4}, r.interrupt(msg{"current_waypoint": 2}))
	assert.EqualValues(t, 2, r.server.Last().Goal.Int("goal_index"))
}
