package conditions_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/inputs"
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
	scan := leaftest.Scan(ranges...)
	scan.Set("header.frame_id", s.frame)
	return scan
}

// surround scans at 10 Hz. The test changes what is seen through the result.
func surround(r *leaftest.Rig, s surroundings) *surroundings {
	w := r.Writer("scan", "sensor_msgs/LaserScan")
	loop.Every(r.Loop, 100*time.Millisecond, func() { require.NoError(r, w.Write(s.scan())) })
	return &s
}

func transform(r *leaftest.Rig, topic, parent, child string, stamp time.Duration, x, yaw float64) {
	r.Publish(topic, "tf2_msgs/TFMessage", msg{"transforms": []msg{{
		"header": msg{"frame_id": parent, "stamp": stamp}, "child_frame_id": child,
		"transform": msg{"translation": msg{"x": x}, "rotation": msg{"z": math.Sin(yaw / 2), "w": math.Cos(yaw / 2)}},
	}}})
}

const scanGap = 150 * time.Millisecond

func TestTheOutlineComesFromPortsOrElseFromNav2(t *testing.T) {
	for ports, want := range map[string]string{
		``: "SF", `radius="0.4"`: "FF", `radius="0.1"`: "SS", `footprint="[[0.1, 0.1], [0.1, -0.1], [-0.1, 0]]"`: "SS",
	} {
		r := leaftest.New(t)
		r.Load(`<CheckObstacle ` + ports + `/>`)
		seen := surroundings{ahead: 0.3, behind: 5}.scan()
		r.Publish("scan", "sensor_msgs/LaserScan", seen)
		got := r.Tick().String()[:1]

		// The robot stood at x = 10 and faced y when its square of 0.8 m was drawn, and has driven on since.
		transform(r, "tf", "odom", "base_link", time.Second, 10, math.Pi/2)
		transform(r, "tf", "odom", "base_link", 2*time.Second, 20, 0)
		r.Publish("local_costmap/published_footprint", "geometry_msgs/PolygonStamped", msg{
			"header":  msg{"frame_id": "odom", "stamp": time.Second},
			"polygon": msg{"points": []msg{{"x": 10.4, "y": 0.4}, {"x": 9.6, "y": 0.4}, {"x": 9.6, "y": -0.4}, {"x": 10.4, "y": -0.4}}},
		})
		r.Publish("scan", "sensor_msgs/LaserScan", seen)
		assert.Equal(t, want, got+r.Tick().String()[:1], ports)
	}
}

func TestWhatIsGuessedIsSaid(t *testing.T) {
	r := leaftest.New(t)
	surround(r, surroundings{ahead: 5, behind: 0.3, frame: "laser"})
	r.Load(`<CheckObstacle/>`)
	r.Run(3 * time.Second)
	r.Tick()
	r.Expect(bt.Failure, "5 m")
	assert.Equal(t, inputs.Warn, r.Finding("input").Level)
	assert.Contains(t, r.Logged.String(), "so the scan's frame is taken as the robot's")

	transform(r, "tf_static", "base_link", "laser", 0, 0, math.Pi)
	r.Run(scanGap)
	r.Tick()
	r.Expect(bt.Success, "0.3 m")
	assert.Contains(t, r.Finding("input").Message, "/odom is silent")

	r.Publish("odom", "nav_msgs/Odometry", msg{})
	assert.Equal(t, inputs.OK, r.Finding("input").Level)
}

func TestTheFirstTickWaitsForATransformThatIsComing(t *testing.T) {
	r := leaftest.New(t)
	surround(r, surroundings{ahead: 5, behind: 5, frame: "laser"})
	r.Writer("tf_static", "tf2_msgs/TFMessage")
	require.NoError(t, r.Params.Put("input_timeout", 60.0))
	r.Load(`<CheckObstacle/>`)
	r.Run(time.Second)
	assert.Equal(t, bt.Idle, r.Status())
	transform(r, "tf_static", "base_link", "laser", 0, 0, 1)
	r.Run(scanGap)
	assert.Equal(t, bt.Failure, r.Status())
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
		r := leaftest.New(t)
		nav, world := r.Navigator(), surround(r, surroundings{ahead: 5, behind: 5})
		r.Start(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		require.NoError(t, nav.Last().Feedback(c.feedback))
		world.ahead = 0.45
		r.Run(scanGap)
		assert.Equal(t, c.want, r.Status(), name)
	}
}

func TestBackUpWatchesBehindBeforeItsGoalLeaves(t *testing.T) {
	for behind, goals := range map[float32]int{0.3: 0, 5: 1} {
		r := leaftest.New(t)
		backup := r.Serve("backup", "nav2_msgs/BackUp")
		surround(r, surroundings{ahead: 0.3, behind: behind})
		r.KeepRunning(`<ReactiveFallback><CheckObstacle/><BackUp backup_dist="1"/></ReactiveFallback>`)
		r.Run(3 * time.Second)
		assert.Len(t, backup.Goals, goals)
		assert.Len(t, backup.Active(), goals)
	}
}

func TestAvoidObstacleLooksBehind(t *testing.T) {
	r := leaftest.New(t)
	nav, backup, world := r.Navigator(), r.Serve("backup", "nav2_msgs/BackUp"), surround(r, surroundings{ahead: 0.3, behind: 5})
	r.KeepRunning(`<ReactiveFallback><Sequence><IsObstacleNear/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	require.Len(t, backup.Active(), 1)
	world.behind = 0.3
	r.Run(time.Minute)
	r.Expect(bt.Running, "something is behind the robot")
	assert.Equal(t, ros.GoalCanceled, backup.Last().State())
	assert.Empty(t, nav.Goals)

	world.ahead = 5
	r.Run(time.Second)
	assert.Len(t, backup.Goals, 1)
	assert.Len(t, nav.Active(), 1)
}

func TestWithNoRoomBehindNav2MayTryButNotComeNearer(t *testing.T) {
	for name, behind := range map[string]float32{"a wall": 0.4, "its own body": 0.12} {
		r := leaftest.New(t)
		nav, backup, world := r.Navigator(), r.Serve("backup", "nav2_msgs/BackUp"), surround(r, surroundings{ahead: 0.4, behind: behind})
		r.KeepRunning(`<ReactiveFallback><CheckObstacle patience="2" mask="2.6;2.97|3.31;3.7"/>
			<Sequence><ShouldBackAway/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		r.Run(1900 * time.Millisecond)
		assert.Empty(t, nav.Goals, name)
		r.Run(time.Second)
		assert.Len(t, nav.Active(), 1, name)
		world.ahead = 0.34
		r.Run(scanGap)
		assert.Empty(t, nav.Active(), name)
		assert.Empty(t, backup.Goals, name)
	}
}

func TestAStandingRobotSetsOffOnlyIfItWillTurnAway(t *testing.T) {
	for goal, goals := range map[string]int{"-3;0;0": 1, "1;3;0": 1, "3;1;0": 0} {
		r := leaftest.New(t)
		nav := r.Navigator()
		transform(r, "tf_static", "map", "base_link", 0, 0, 0)
		surround(r, surroundings{ahead: 0.35, behind: 5})
		r.KeepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="` + goal + `"/></ReactiveFallback>`)
		r.Run(time.Second)
		assert.Len(t, nav.Goals, goals, goal)
	}
}

func TestAStopInMidDriveIsNotExcusedByWhereTheGoalLies(t *testing.T) {
	r := leaftest.New(t)
	nav, world := r.Navigator(), surround(r, surroundings{ahead: 5, behind: 5})
	transform(r, "tf_static", "map", "base_link", 0, 0, 0)
	r.KeepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="-3;0;0"/></ReactiveFallback>`)
	world.ahead = 0.35
	r.Run(time.Minute)
	assert.Len(t, nav.Goals, 1)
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
		r := leaftest.New(t)
		nav, world := r.Navigator(), surround(r, c.start)
		r.Serve("backup", "nav2_msgs/BackUp").Ending(ros.GoalAborted, leaftest.Moment, nil)
		r.KeepRunning(`<ReactiveFallback><CheckObstacle patience="2"/>
			<Sequence><ShouldBackAway/><AvoidObstacle/></Sequence><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
		for range 200 {
			if r.Run(scanGap); len(nav.Active()) > 0 {
				world.ahead -= 0.02
			}
		}
		assert.Len(t, nav.Goals, c.tries, name)
		assert.Empty(t, nav.Active(), name)
	}
}

// odometry reports a speed at 20 Hz. The test changes it through the result.
func odometry(r *leaftest.Rig) *float64 {
	speed, w := new(0.0), r.Writer("odom", "nav_msgs/Odometry")
	loop.Every(r.Loop, 50*time.Millisecond, func() {
		require.NoError(r, w.Write(msg{"twist": msg{"twist": msg{"linear": msg{"x": *speed}}}}))
	})
	return speed
}

func TestAWallThatNav2ReversedAtGivesOneMoreTry(t *testing.T) {
	r := leaftest.New(t)
	nav, speed := r.Navigator(), odometry(r)
	surround(r, surroundings{ahead: 5, behind: 0.4})
	r.KeepRunning(`<ReactiveFallback><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	for _, active := range []int{1, 0} {
		*speed = -0.05
		r.Run(2 * scanGap)
		assert.Empty(t, nav.Active())
		*speed = 0
		r.Run(time.Minute)
		assert.Len(t, nav.Active(), active)
	}
}

func TestDockingGoesOnAfterAnEmergency(t *testing.T) {
	r := leaftest.New(t)
	nav, speed, world := r.Navigator(), odometry(r), surround(r, surroundings{ahead: 0.6, behind: 5})
	r.Emergency(false)
	r.KeepRunning(`<ReactiveFallback><CheckEmergency/><CheckObstacle/><NavigateToGoal goal="5;0;0"/></ReactiveFallback>`)
	require.NoError(t, nav.Last().Feedback(msg{"distance_remaining": 0.15}))
	*speed, world.ahead = 0.2, 0.48
	r.Run(scanGap)
	r.Emergency(true)
	world.ahead = 0.4 // it brakes
	r.Run(2 * scanGap)
	*speed = 0
	r.Run(5 * time.Second)
	r.Emergency(false)
	r.Run(scanGap)
	assert.Len(t, nav.Active(), 1)
}

func TestObstacleConditionsKeepNoCopyOfTheScan(t *testing.T) {
	const conditions, rays = 100, 10_000
	r := leaftest.New(t)
	r.KeepRunning("<Fallback>" + strings.Repeat(`<CheckObstacle on_no_data="failure"/>`, conditions) + "</Fallback>")
	scan := leaftest.Scan(slices.Repeat([]float32{0.3}, rays)...)
	assert.Less(t, alloctest.Bytes(func() { r.Publish("scan", "sensor_msgs/LaserScan", scan) }), conditions*rays*4)
	assert.Equal(t, bt.Success, r.Tick())
}
