package simrobot

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func officeRig(t *testing.T) *rig {
	office := Office()
	return newRig(t, Options{Floor: &office, Start: office.Base})
}

func TestTheOfficeLidarIsOffCentreAndLooksLeft(t *testing.T) {
	r := officeRig(t)
	scan, frames := r.latest("scan", "sensor_msgs/msg/LaserScan", ros.SensorData), r.latest("tf_static", "tf2_msgs/msg/TFMessage", ros.Latched)
	r.RunFor(time.Second)
	assert.Equal(t, "laser", scan.Text("header.frame_id"))
	assert.InDelta(t, 0.25, scan.Float("ranges[90]"), 1e-6, "the wall ahead")
	assert.InDelta(t, 1.46, scan.Float("ranges[180]"), 1e-6, "the wall to the left")
	assert.InDelta(t, math.Sqrt2/2, frames.Float("transforms[2].transform.rotation.z"), 1e-9)
}

func TestTheRobotPlansItsWayRoundWallsAndPeople(t *testing.T) {
	r := officeRig(t)
	id := r.navigate(Pose{X: 6, Y: -0.5})
	r.RunFor(3 * time.Second)
	require.NoError(t, r.robot.Command("person 1"))
	arrived := r.RunUntil(time.Minute, func() bool {
		require.Greater(t, r.robot.world.Clearance(r.robot.Pose()), Office().Radius+0.05)
		return r.states[id] == ros.GoalSucceeded
	})
	assert.True(t, arrived)
}

func TestAGoalWithNoWayToItIsAborted(t *testing.T) {
	for _, goal := range []Pose{{X: 3.55}, {X: 100}, {X: -0.2}} {
		r := officeRig(t)
		id := r.navigate(goal)
		r.RunFor(time.Second)
		assert.Equal(t, ros.GoalAborted, r.states[id], goal)
	}
	blocked := Office()
	blocked.Obstacles = []Obstacle{{3.55, 1, 0.2}}
	assert.Nil(t, blocked.plan(Pose{}, Pose{X: 5, Y: 1}))
}

func TestAWallStopsTheRobot(t *testing.T) {
	r := officeRig(t)
	id := r.send("backup", rosmsg.Message{"target": rosmsg.Message{"x": 5.0}, "speed": 0.5})
	r.RunFor(10 * time.Second)
	assert.Equal(t, ros.GoalAborted, r.states[id])
	assert.InDelta(t, 3.5-Office().Radius, r.robot.Pose().X, 0.05)
}

func TestPeopleStayOrLeave(t *testing.T) {
	for command, left := range map[string]int{"person 1": 1, "passerby 1": 0} {
		r := newRig(t, Options{})
		require.NoError(t, r.robot.Command("passerby 2"))
		require.NoError(t, r.robot.Command(command))
		assert.Len(t, r.robot.Snapshot().Obstacles, 1)
		r.RunFor(passing)
		assert.Len(t, r.robot.Snapshot().Obstacles, left, command)
	}
}
