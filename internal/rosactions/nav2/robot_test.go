package nav2_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/nav2"
)

// robot publishes TF and odometry. Its frame odom lies at x = 100 in the map.
type robot struct{ *leaftest.Rig }

const (
	forever = `<Sleep msec="1000000"/>`
	count   = `<Script code="runs += 1"/>`
)

func newRobot(t *testing.T) robot {
	r := robot{leaftest.New(t)}
	r.Set("runs", 0)
	return r
}

func (r robot) header(frame string) msg {
	return msg{"frame_id": frame, "stamp": rosmsg.Stamp(r.Loop.Now())}
}

// standAt takes a place in the map.
func (r robot) standAt(x, y float64) {
	link := func(parent, child string, x, y float64) msg {
		return msg{"header": r.header(parent), "child_frame_id": child, "transform": msg{"translation": msg{"x": x, "y": y}}}
	}
	r.Publish("tf", "tf2_msgs/TFMessage", msg{"transforms": []msg{link("map", "odom", 100, 0), link("odom", "base_link", x-100, y)}})
	r.Run(leaftest.Moment)
}

// drive sends odometry at 20 Hz.
func (r robot) drive(speed float64, d time.Duration) {
	for end := r.Loop.Now().Add(d); r.Loop.Now().Before(end); {
		next := r.Loop.Now().Add(50 * time.Millisecond)
		r.Publish("odom", "nav_msgs/Odometry", msg{"header": r.header("odom"), "twist": msg{"twist": msg{"linear": msg{"x": speed}}}})
		r.Run(max(next.Sub(r.Loop.Now()), leaftest.Moment))
	}
}

func (r robot) outdate() {
	r.Tree().Outdate()
	r.Tick()
}

func (r robot) ran(times int, why ...any) {
	r.Helper()
	assert.EqualValues(r, times, r.Get("runs"), why...)
}

// xs returns the x of each pose at a path of a key.
func (r robot) xs(key, path string) (xs []float64) {
	for _, pose := range (msg{"v": r.Get(key)}).List("v" + path) {
		xs = append(xs, pose.Float("pose.position.x"))
	}
	return xs
}

func (r robot) message(key string) msg { return msg{"v": r.Get(key)}.Sub("v") }

func poseAt(x float64) msg {
	return msg{"header": msg{"frame_id": "map"}, "pose": msg{"position": msg{"x": x}, "orientation": msg{"w": 1.0}}}
}

func pathAlong(xs ...float64) msg {
	poses := []msg{}
	for _, x := range xs {
		poses = append(poses, poseAt(x))
	}
	return msg{"header": msg{"frame_id": "map"}, "poses": poses}
}

func TestRemainingIsMeasuredFromTheNearestPoint(t *testing.T) {
	track := nav2.TrackOf(pathAlong(0, 1, 3, 6))
	for x, want := range map[float64]float64{-5: 6, 1.2: 5, 2.9: 3, 9: 0} {
		assert.InDelta(t, want, track.Remaining(poseAt(x)), 1e-9)
	}
	assert.Zero(t, nav2.TrackOf(nil).Remaining(poseAt(1)))
}

func TestNodesThatAskTF(t *testing.T) {
	const inOdom = "0;odom;-97;0;0;0;0;0;1"
	for _, c := range []struct {
		xml, blind string // blind is the reason before there is any TF
		status     bt.Status
		reason     string
	}{
		{`<GoalReached goal="3.2;0;2"/>`, "the robot's pose is not known: TF has no frame", bt.Success, "0.20 m away"},
		{`<GoalReached goal="3;0.3;0"/>`, "", bt.Failure, "the goal is 0.30 m away, and the tolerance is 0.25 m"},
		{`<GoalReached goal="` + inOdom + `"/>`, "", bt.Success, ""},
		{`<GoalReached goal="-97;0;0" global_frame="/odom"/>`, "", bt.Success, ""},
		{`<GoalReached goal="100;0;0" robot_base_frame="odom"/>`, "", bt.Success, ""},
		{`<GoalReached/>`, "", bt.Failure, "47.00 m away"},
		{`<ArePosesNear ref_pose="3.4;0;0" target_pose="` + inOdom + `"/>`, "TF has no frame", bt.Success, "0.40 m apart"},
		{`<ArePosesNear ref_pose="3.4;0;0" target_pose="3;0;0" tolerance="0.3"/>`, "0.40 m apart", bt.Failure, "0.40 m apart"},
		{`<TransformAvailable child="base_link" parent="map"/>`, "TF has no frame", bt.Success, ""},
		{`<TransformAvailable child="" parent=""/>`, "", bt.Failure, "must each name a frame"},
		{`<Sequence><GetCurrentPose global_frame="odom" current_pose="{p}"/>
			<ScriptCondition code="p.pose.position.x == -97 &amp;&amp; p.header.frame_id == 'odom'"/></Sequence>`, "pose is not known", bt.Success, ""},
		{`<InitialPoseReceived/>`, "", bt.Failure, "initial_pose_received is not true"},
		{`<InitialPoseReceived initial_pose_received="true"/>`, "", bt.Success, ""},
	} {
		t.Run(c.xml, func(t *testing.T) {
			r := newRobot(t)
			r.Set("goal", "50;0;0")
			if r.Load(c.xml); c.blind != "" {
				r.Expect(bt.Failure, c.blind)
			}
			r.standAt(3, 0)
			r.Tick()
			r.Expect(c.status, c.reason)
		})
	}
}

func TestDistanceTraveledCountsThoughItIsReset(t *testing.T) {
	r := newRobot(t)
	r.KeepRunning(`<ReactiveSequence><ForceSuccess><Sequence><DistanceTraveled distance="2"/>` + count + `</Sequence></ForceSuccess>` + forever + `</ReactiveSequence>`)
	for _, step := range [][2]float64{{10, 0}, {11.9, 0}, {12.1, 1}, {14, 1}, {10, 2}} {
		r.standAt(step[0], 0)
		r.Run(250 * time.Millisecond)
		r.ran(int(step[1]), step)
	}
}

func TestIsStuckSeesAJoltBetweenTicks(t *testing.T) {
	r := newRobot(t)
	r.Load(`<IsStuck/>`)
	r.Expect(bt.Failure, "there is no odometry on /odom")
	r.drive(1, 200*time.Millisecond)
	r.drive(0.6, 100*time.Millisecond)
	assert.Equal(t, bt.Failure, r.Tick(), "8 m/s² is braking")
	r.drive(0, 150*time.Millisecond)
	r.Tick()
	r.Expect(bt.Success, "slowed down at 12 m/s²")
	assert.Equal(t, bt.Failure, r.Tick())
}

func TestIsStopped(t *testing.T) {
	r := newRobot(t)
	r.Load(`<IsStopped duration_stopped="500"/>`)
	r.Expect(bt.Failure, "no odometry")
	r.drive(-0.02, 100*time.Millisecond)
	r.Tick()
	r.Expect(bt.Failure, "the robot is moving")
	r.drive(0.005, 50*time.Millisecond)
	r.Tick()
	r.drive(0.005, 450*time.Millisecond)
	r.Expect(bt.Running, "not stood still for long enough")
	r.drive(0.005, 100*time.Millisecond)
	r.Expect(bt.Success, "")
	r.Run(2 * time.Second)
	r.Tick()
	r.Expect(bt.Failure, "no odometry")
}

func TestIsBatteryCharging(t *testing.T) {
	r := newRobot(t)
	r.Load(`<IsBatteryCharging/>`)
	for status, want := range []bt.Status{bt.Failure, bt.Success, bt.Failure, bt.Failure, bt.Failure} {
		r.Publish("battery_status", "sensor_msgs/BatteryState", msg{"power_supply_status": status, "percentage": math.NaN()})
		r.Run(leaftest.Moment)
		require.Equal(t, want, r.Status(), fmt.Sprint("status ", status))
	}
}

func TestAPoseLiesWhereItsFrameWasAtItsStamp(t *testing.T) {
	r := newRobot(t)
	r.Load(`<ArePosesNear ref_pose="{seen}" target_pose="3;0;0"/>`)
	r.standAt(1, 0)
	seen := poseAt(1)
	seen["header"] = r.header("base_link")
	r.standAt(2, 0)
	r.Run(time.Second)
	r.standAt(7, 0)
	r.Set("seen", seen)
	assert.Equal(t, bt.Success, r.Tick())
	r.Run(11 * time.Second)
	r.standAt(9, 0)
	r.Tick()
	r.Expect(bt.Failure, "7.00 m apart") // TF has forgotten that time
}

// bystander is a front end that gives the executor no work.
type bystander struct{ settings nav2.Settings }

func (b bystander) Settings() nav2.Settings                   { return b.settings }
func (bystander) Configure(_ *executor.Executor, done func()) { done() }
func (bystander) Activate(done func(error))                   { done(nil) }
func (bystander) Deactivate(string)                           {}
func (bystander) Cleanup()                                    {}

func TestWhereabouts(t *testing.T) {
	r, settings := newRobot(t), nav2.Defaults
	settings.GlobalFrame = "/map"
	e, err := executor.New(r.Robot, executor.Options{Params: executor.Parameters(), Front: bystander{settings}})
	require.NoError(t, err)
	t.Cleanup(e.EndLeaves)
	var w *nav2.Whereabouts
	e.Start(func(err error) {
		require.NoError(t, err)
		e.LoadTask(executor.TaskFile{
			Open: func(o *bt.Opening, nodes *nav2.Set) { w = nodes.Whereabouts(o) },
			Read: func(opts btxml.Options) (*btxml.Document, error) {
				document, found := btxml.Load("a.xml", []byte(forever), opts)
				return document, found.Err()
			},
		}, func(_ *executor.Task, err error) { require.NoError(t, err) })
	})
	r.Run(time.Second)
	_, err = w.Pose(r.Loop.Now())
	require.ErrorContains(t, err, `TF has no frame "map"`)

	r.standAt(3, 4)
	pose, err := w.Pose(r.Loop.Now())
	require.NoError(t, err)
	assert.Equal(t, []any{"map", 3.0, 4.0}, []any{pose.Text("header.frame_id"), pose.Float("pose.position.x"), pose.Float("pose.position.y")})
	assert.True(t, r.Loop.Now().Equal(pose.Time("header.stamp")))

	for frame, x := range map[string]float64{"map": 1, "": 1, "/odom": 101, "base_link": 4} {
		given := poseAt(1)
		given.Set("header.frame_id", frame)
		pose, err = w.InGlobalFrame(given)
		require.NoError(t, err)
		assert.Equal(t, []any{"map", x}, []any{pose.Text("header.frame_id"), pose.Float("pose.position.x")}, frame)
	}
	_, err = w.InGlobalFrame(msg{"header": msg{"frame_id": "moon"}})
	require.ErrorContains(t, err, `TF has no frame "moon"`)

	r.drive(-0.5, 400*time.Millisecond)
	assert.InDelta(t, 0.5, w.Speed(), 1e-9)
	r.Run(2 * time.Second)
	assert.Zero(t, w.Speed(), "odometry has gone silent")
}
