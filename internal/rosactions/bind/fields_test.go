package bind_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

type msg = rosmsg.Message

func TestPoseForms(t *testing.T) {
	pose := msg{"position": msg{"x": 1.0, "y": 2.0}, "orientation": msg{"z": 1.0, "w": 0.0}}
	for name, c := range map[string]struct {
		goal  any
		frame string
	}{
		"x;y;yaw":     {"1;2;3.14159265", "odom"},
		"spaced":      {" 1 ; 2 ; 3.14159265; ", "odom"},
		"nine fields": {"0;world;1;2;0;0;0;1;0", "world"},
		"YAML":        {"{pose: {position: {x: 1, y: 2}, orientation: {z: 1, w: 0}}}", "odom"},
		"Pose":        {pose, "odom"},
		"PoseStamped": {msg{"header": msg{"frame_id": "world"}, "pose": pose}, "world"},
	} {
		r := leaftest.New(t)
		nav := r.Navigator()
		r.Set("goal", c.goal)
		r.Start(`<NavigateToGoal frame="odom"/>`)
		got := nav.Last().Goal.Sub("pose")
		assert.Equal(t, c.frame, got.Text("header.frame_id"), name)
		assert.Equal(t, 2.0, got.Float("pose.position.y"), name)
		assert.InDelta(t, math.Pi, 2*math.Atan2(got.Float("pose.orientation.z"), got.Float("pose.orientation.w")), 1e-6, name)
	}
}

func TestRosActionMapsItsFields(t *testing.T) {
	r := leaftest.New(t)
	spin := r.Serve("spin", "nav2_msgs/Spin")
	r.Set("patience", 2.5)
	r.Start(`<RosAction action="spin" type="nav2_msgs/action/Spin" goal.target_yaw="1.57" goal.time_allowance="{patience}"
		feedback.angular_distance_traveled="{turned}" result.total_elapsed_time="{took}" result="{all}"/>`)
	assert.Equal(t, float32(1.57), spin.Last().Goal["target_yaw"])
	assert.Equal(t, 2500*time.Millisecond, spin.Last().Goal.Duration("time_allowance"))
	require.NoError(t, spin.Last().Feedback(msg{"angular_distance_traveled": 0.7}))
	r.Run(leaftest.Moment)
	spin.Finish(ros.GoalSucceeded, msg{"total_elapsed_time": msg{"sec": 1, "nanosec": 500_000_000}})
	r.Expect(bt.Success, "succeeded")
	assert.Equal(t, []any{0.7, 1.5}, []any{r.Get("turned"), r.Get("took")})
	assert.Equal(t, 1500*time.Millisecond, r.Get("all").(msg).Duration("total_elapsed_time"))
}

const sortAction = `
uint8 FAST=1
uint8 CAREFUL=2
uint8 mode 1
string bin "left"
float64[] weights [1, 2]
geometry_msgs/Point[] spots
geometry_msgs/Vector3 offset
---
uint8 JAMMED=7
uint8 code
int32[] counts
---
`

func TestRosActionGoals(t *testing.T) {
	for ports, want := range map[string]msg{
		``:                                       {"mode": uint8(1), "bin": "left", "weights": []float64{1, 2}},
		`goal.mode="CAREFUL" goal.bin="größe"`:   {"mode": uint8(2), "bin": "größe"},
		`goal.bin=""`:                            {"bin": ""},
		`goal.weights="3;4.5"`:                   {"weights": []float64{3, 4.5}},
		`goal.weights="[]"`:                      {"weights": []float64{}},
		`goal.weights="{list}"`:                  {"weights": []float64{7, 8}},
		`goal.weights.1="9"`:                     {"weights": []float64{1, 9}},
		`goal.spots="[{x: 1}, {y: 2}]"`:          {"spots[1].y": 2.0},
		`goal.spots.1.y="2"`:                     {"spots[0].y": 0.0, "spots[1].y": 2.0},
		`goal.offset.z="3" goal.offset="{x: 1}"`: {"offset.x": 1.0, "offset.z": 3.0},
		`goal.offset='{"x": 1}'`:                 {"offset.x": 1.0},
		`goal="{mode: CAREFUL, offset: {y: 4}}"`: {"mode": uint8(2), "bin": "left", "offset.y": 4.0},
	} {
		t.Run(ports, func(t *testing.T) {
			r := leaftest.New(t)
			require.NoError(t, leaftest.Types.Define("demo/action/Sort", sortAction))
			sorter := r.Serve("sort", "demo/Sort")
			r.Set("list", "7;8")
			r.Start(`<RosAction action="sort" type="demo/action/Sort" ` + ports + `/>`)
			for path, value := range want {
				got, _ := sorter.Last().Goal.Get(path)
				assert.Equal(t, value, got, path)
			}
		})
	}
}

func TestRosActionResults(t *testing.T) {
	for _, c := range []struct {
		state  ros.GoalState
		code   int
		want   bt.Status
		reason string
	}{
		{ros.GoalSucceeded, 0, bt.Success, "succeeded"},
		{ros.GoalSucceeded, 7, bt.Failure, "code != JAMMED is false with code = 7"},
		{ros.GoalAborted, 3, bt.Failure, "aborted"},
	} {
		r := leaftest.New(t)
		require.NoError(t, leaftest.Types.Define("demo/action/Sort", sortAction))
		r.Serve("sort", "demo/Sort").Ending(c.state, 0, msg{"code": c.code, "counts": []int32{4, 5}})
		r.Start(`<RosAction action="sort" type="demo/Sort" success_if="code != JAMMED"
			result.code="{code}" result.counts="{counts}" result.counts.1="{second}" result.counts.2="{third}"/>`)
		r.Expect(c.want, c.reason)
		assert.EqualValues(t, c.code, r.Get("code"))
		assert.Equal(t, []int32{4, 5}, r.Get("counts"))
		assert.EqualValues(t, 5, r.Get("second"))
		assert.Nil(t, r.Get("third"))
	}
}

func TestAMissingFieldIsExplained(t *testing.T) {
	for _, leaf := range []string{
		`<NavigateToGoal goal="{station.pose}"/>`,
		`<RosCondition topic="n" type="std_msgs/Int32" expression="data > limit" var.limit="{station.pose}"/>`,
	} {
		r := leaftest.New(t)
		r.Set("station", rosmsg.Message{"place": "1;0;0"})
		r.Load(leaf)
		assert.Contains(t, r.Logged.String(), `{station.pose} has no value: there is no field \"pose\"; choose from place`, leaf)
	}
}

func TestABadKeySendsNothing(t *testing.T) {
	r := leaftest.New(t)
	require.NoError(t, leaftest.Types.Define("demo/action/Sort", sortAction))
	sorter := r.Serve("sort", "demo/Sort")
	r.Load(`<RosAction action="sort" type="demo/Sort" goal.mode="{mode}"/>`)
	r.Tick()
	r.Expect(bt.Failure, "{mode} has no value")
	r.Set("mode", 300)
	r.Tick()
	r.Expect(bt.Failure, "300 is out of range for uint8")
	r.Run(time.Second)
	assert.Empty(t, sorter.Goals)
}

func TestAPortAndAFieldReadATimeAlike(t *testing.T) {
	const never = -1
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(t, err)
	for text, want := range map[string]time.Duration{
		"2.5": 2500 * time.Millisecond, " 2.5 ": 2500 * time.Millisecond, "200ms": 200 * time.Millisecond, "1m30s": 90 * time.Second, "5e-1": 500 * time.Millisecond,
		"1,5": never, "nan": never, "soon": never,
	} {
		xml := `<Wait wait_duration="` + text + `" wait_for_server="` + text + `"/>`
		if want == never {
			_, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: registry})
			assert.Len(t, problems, 2, text)
			continue
		}
		r := leaftest.New(t)
		r.Start(xml)
		r.Run(want - 2*leaftest.Moment)
		assert.Equal(t, bt.Running, r.Status(), text)
		r.Run(2 * leaftest.Moment)
		r.Expect(bt.Failure, "did not appear")

		wait := r.Serve("wait", "nav2_msgs/Wait")
		r.Start(xml)
		assert.Equal(t, want, wait.Last().Goal.Duration("time"), text)
	}
}
