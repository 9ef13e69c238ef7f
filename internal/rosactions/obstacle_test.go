package rosactions_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions"
)

// surroundings is what a lidar with a ray for each degree sees ahead and behind, over 20° of each. All else is 5 m away.
type surroundings struct {
	ahead, behind float32
	frame         string
}

func (s surroundings) scan() msg {
	ranges := slices.Repeat([]float32{5}, 360)
	for i := -10; i <= 10; i++ {
		ranges[(360+i)%360], ranges[180+i] = s.ahead, s.behind
	}
	scan := scanOf(ranges...)
	scan.Set("header.frame_id", s.frame)
	return scan
}

// surround scans at 10 Hz. The test changes what is seen through the result.
func (r *rig) surround(s surroundings) *surroundings {
	w := r.writer("scan", "sensor_msgs/LaserScan")
	loop.Every(r.loop, 100*time.Millisecond, func() { require.NoError(r, w.Write(s.scan())) })
	return &s
}

func (r *rig) transform(topic, parent, child string, stamp time.Duration, x, yaw float64) {
	r.publish(topic, "tf2_msgs/TFMessage", msg{"transforms": []msg{{
		"header": msg{"frame_id": parent, "stamp": stamp}, "child_frame_id": child,
		"transform": msg{"translation": msg{"x": x}, "rotation": msg{"z": math.Sin(yaw / 2), "w": math.Cos(yaw / 2)}},
	}}})
}

const scanGap = 150 * time.Millisecond

func TestTheOutlineComesFromPortsOrElseFromNav2(t *testing.T) {
	for ports, want := range map[string]string{
		``: "SF", `radius="0.4"`: "FF", `radius="0.1"`: "SS", `footprint="[[0.1, 0.1], [0.1, -0.1], [-0.1, 0]]"`: "SS",
	} {
		r := newRig(t)
		r.load(`<CheckObstacle ` + ports + `/>`)
		seen := surroundings{ahead: 0.3, behind: 5}.scan()
		r.publish("scan", "sensor_msgs/LaserScan", seen)
		got := r.tick().String()[:1]

		// The robot stood at x = 10 and faced y when its square of 0.8 m was drawn, and has driven on since.
		r.transform("tf", "odom", "base_link", time.Second, 10, math.Pi/2)
		r.transform("tf", "odom", "base_link", 2*time.Second, 20, 0)
		r.publish("local_costmap/published_footprint", "geometry_msgs/PolygonStamped", msg{
			"header":  msg{"frame_id": "odom", "stamp": time.Second},
			"polygon": msg{"points": []msg{{"x": 10.4, "y": 0.4}, {"x": 9.6, "y": 0.4}, {"x": 9.6, "y": -0.4}, {"x": 10.4, "y": -0.4}}},
		})
		r.publish("scan", "sensor_msgs/LaserScan", seen)
		assert.Equal(t, want, got+r.tick().String()[:1], ports)
	}
}

func TestWhatIsGuessedIsSaid(t *testing.T) {
	r := newRig(t)
	r.surround(surroundings{ahead: 5, behind: 0.3, frame: "laser"})
	r.load(`<CheckObstacle/>`)
	r.run(3 * time.Second)
	r.expectTick(bt.Failure, "5 m")
	assert.Equal(t, rosactions.Warn, r.input().Level)
	assert.Contains(t, r.log.String(), "so the scan's frame is taken as the robot's")

	r.transform("tf_static", "base_link", "laser", 0, 0, math.Pi)
	r.run(scanGap)
	r.expectTick(bt.Success, "0.3 m")
	assert.Contains(t, r.input().Problem, "/odom is silent")

	r.publish("odom", "nav_msgs/Odometry", msg{})
	assert.Equal(t, rosactions.OK, r.input().Level)
}

func TestTheFirstTickWaitsForATransformThatIsComing(t *testing.T) {
	r := newRig(t)
	r.surround(surroundings{ahead: 5, behind: 5, frame: "laser"})
	r.writer("tf_static", "tf2_msgs/TFMessage")
	r.load(`<CheckObstacle/>`)
	r.run(time.Second)
	assert.False(t, r.env.InputsReady(time.Hour))
	r.transform("tf_static", "base_link", "laser", 0, 0, 1)
	r.run(scanGap)
	assert.True(t, r.env.InputsReady(time.Hour))
}

func TestWhatLiesBeyondTheGoal(t *testing.T) {
	at := func(x float64, frame string) msg {
		return msg{"header": msg{"frame_id": frame}, "pose": msg{"position": msg{"x": x}}}
	}
	for name, c := range map[string]struct {
		feedback msg
		want     bt.Status
	}{
		"near":                            {msg{"distance_remaining": 0.2, "current_pose": at(4.8, "map")}, bt.Running},
		"near, by the distance alone":     {msg{"distance_remaining": 0.2}, bt.Running},
		"no plan yet":                     {msg{"current_pose": at(1, "map")}, bt.Success},
		"the end of the last goal's plan": {msg{"distance_remaining": 0.1, "current_pose": at(1, "map")}, bt.Success},
		"near, but round a wall":          {msg{"distance_remaining": 6, "current_pose": at(4.8, "map")}, bt.Success},
		"near, in another frame":          {msg{"current_pose": at(4.8, "odom")}, bt.Success},
		"nothing is known":                {msg{}, bt.Success},
	} {
		r := newRig(t)
		nav, world := r.navigator(), r.surround(surroundings{ahead: 5, behind: 5})
		r.start(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		require.NoError(t, nav.last().Feedback(c.feedback))
		world.ahead = 0.45
		r.run(scanGap)
		assert.Equal(t, c.want, r.status, name)
	}
}

func TestBackUpWatchesBehindBeforeItsGoalLeaves(t *testing.T) {
	for behind, goals := range map[float32]int{0.3: 0, 5: 1} {
		r := newRig(t)
		backup := r.serve("backup", "nav2_msgs/BackUp")
		r.surround(surroundings{ahead: 0.3, behind: behind})
		r.keepRunning(`<ReactiveFallback><CheckObstacle/><BackUp backup_dist="1"/></ReactiveFallback>`)
		r.run(3 * time.Second)
		assert.Len(t, backup.goals, goals)
		assert.Len(t, backup.Active(), goals)
	}
}

func TestAvoidObstacleLooksBehind(t *testing.T) {
	r := newRig(t)
	nav, backup, world := r.navigator(), r.serve("backup", "nav2_msgs/BackUp"), r.surround(surroundings{ahead: 0.3, behind: 5})
	r.keepRunning(`<ReactiveFallback><Sequence><IsObstacleNear/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	require.Len(t, backup.Active(), 1)
	world.behind = 0.3
	r.run(time.Minute)
	r.expect(bt.Running, "something is behind the robot")
	assert.Equal(t, ros.GoalCanceled, backup.last().State())
	assert.Empty(t, nav.goals)

	world.ahead = 5
	r.run(time.Second)
	assert.Len(t, backup.goals, 1)
	assert.Len(t, nav.Active(), 1)
}

func TestWithNoRoomBehindNav2MayTryButNotComeNearer(t *testing.T) {
	for name, behind := range map[string]float32{"a wall": 0.4, "its own body": 0.12} {
		r := newRig(t)
		nav, backup, world := r.navigator(), r.serve("backup", "nav2_msgs/BackUp"), r.surround(surroundings{ahead: 0.4, behind: behind})
		r.keepRunning(`<ReactiveFallback><CheckObstacle patience="2" mask="2.6;2.97|3.31;3.7"/>
			<Sequence><ShouldBackAway/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		r.run(1900 * time.Millisecond)
		assert.Empty(t, nav.goals, name)
		r.run(time.Second)
		assert.Len(t, nav.Active(), 1, name)
		world.ahead = 0.34
		r.run(scanGap)
		assert.Empty(t, nav.Active(), name)
		assert.Empty(t, backup.goals, name)
	}
}

func TestAStandingRobotSetsOffOnlyIfItWillTurnAway(t *testing.T) {
	for goal, goals := range map[string]int{"-3;0;0": 1, "1;3;0": 1, "3;1;0": 0} {
		r := newRig(t)
		nav := r.navigator()
		r.transform("tf_static", "map", "base_link", 0, 0, 0)
		r.surround(surroundings{ahead: 0.35, behind: 5})
		r.keepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="` + goal + `"/></ReactiveFallback>`)
		r.run(time.Second)
		assert.Len(t, nav.goals, goals, goal)
	}
}

func TestAStopInMidDriveIsNotExcusedByWhereTheGoalLies(t *testing.T) {
	r := newRig(t)
	nav, world := r.navigator(), r.surround(surroundings{ahead: 5, behind: 5})
	r.transform("tf_static", "map", "base_link", 0, 0, 0)
	r.keepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="-3;0;0"/></ReactiveFallback>`)
	world.ahead = 0.35
	r.run(time.Minute)
	assert.Len(t, nav.goals, 1)
	assert.Empty(t, nav.Active())
}

func TestPatienceDoesNotCreepUpOnAnyone(t *testing.T) {
	for name, c := range map[string]struct {
		start surroundings
		tries int
	}{
		"no room behind":              {surroundings{ahead: 0.45, behind: 0.3}, 1},
		"no room, and close":          {surroundings{ahead: 0.24, behind: 0.3}, 0},
		"backing up comes to nothing": {surroundings{ahead: 0.45, behind: 5}, 2},
	} {
		r := newRig(t)
		nav, world := r.navigator(), r.surround(c.start)
		r.serve("backup", "nav2_msgs/BackUp").ending(ros.GoalAborted, moment, nil)
		r.keepRunning(`<ReactiveFallback><CheckObstacle patience="2"/>
			<Sequence><ShouldBackAway/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		for range 200 {
			if r.run(scanGap); len(nav.Active()) > 0 {
				world.ahead -= 0.02
			}
		}
		assert.Len(t, nav.goals, c.tries, name)
		assert.Empty(t, nav.Active(), name)
	}
}

// odometry reports a speed at 20 Hz. The test changes it through the result.
func (r *rig) odometry() *float64 {
	speed, w := new(0.0), r.writer("odom", "nav_msgs/Odometry")
	loop.Every(r.loop, 50*time.Millisecond, func() {
		require.NoError(r, w.Write(msg{"twist": msg{"twist": msg{"linear": msg{"x": *speed}}}}))
	})
	return speed
}

func TestAWallThatNav2ReversedAtGivesOneMoreTry(t *testing.T) {
	r := newRig(t)
	nav, speed := r.navigator(), r.odometry()
	r.surround(surroundings{ahead: 5, behind: 0.4})
	r.keepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	for _, active := range []int{1, 0} {
		*speed = -0.05
		r.run(2 * scanGap)
		assert.Empty(t, nav.Active())
		*speed = 0
		r.run(time.Minute)
		assert.Len(t, nav.Active(), active)
	}
}

func TestDockingGoesOnAfterAnEmergency(t *testing.T) {
	r := newRig(t)
	nav, speed, world := r.navigator(), r.odometry(), r.surround(surroundings{ahead: 0.6, behind: 5})
	r.emergency(false)
	r.keepRunning(`<ReactiveFallback><CheckEmergency/><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	require.NoError(t, nav.last().Feedback(msg{"distance_remaining": 0.15}))
	*speed, world.ahead = 0.2, 0.48
	r.run(scanGap)
	r.emergency(true)
	world.ahead = 0.4 // it brakes
	r.run(2 * scanGap)
	*speed = 0
	r.run(5 * time.Second)
	r.emergency(false)
	r.run(scanGap)
	assert.Len(t, nav.Active(), 1)
}
