package rosactions_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions"
)

const drive = `<NavigateToGoal goal="1;0;0" reason="{why}"/>`

func TestALeafWaitsForItsServer(t *testing.T) {
	r := newRig(t)
	r.start(drive)
	r.run(9 * time.Second)
	r.expect(bt.Running, "waiting for the action server /navigate_to_pose")
	assert.Equal(t, []rosactions.Server{{Name: "/navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose", Kind: "action"}}, r.env.Servers())

	nav := r.navigator()
	r.run(time.Second)
	assert.True(t, r.env.Servers()[0].Available)
	nav.finish(ros.GoalSucceeded, nil)
	r.expect(bt.Success, "succeeded")
	assert.Equal(t, "", r.get("why"))
}

func TestAMissingServerFailsAfterTheTimeSet(t *testing.T) {
	r := newRig(t)
	r.start(`<NavigateToGoal goal="1;0;0" wait_for_server="2"/>`)
	r.run(1900 * time.Millisecond)
	assert.Equal(t, bt.Running, r.status)
	r.run(200 * time.Millisecond)
	r.expect(bt.Failure, "/navigate_to_pose did not appear")
}

func TestEachFailureHasItsReason(t *testing.T) {
	for reason, decide := range map[string]func(*server, *ros.ServerGoal){
		"rejected the goal":             func(_ *server, g *ros.ServerGoal) { g.Reject() },
		"aborted the goal":              func(_ *server, g *ros.ServerGoal) { g.Accept(); g.Finish(ros.GoalAborted, nil) },
		"someone else":                  func(_ *server, g *ros.ServerGoal) { g.Accept(); g.Finish(ros.GoalCanceled, nil) },
		"neither accepted nor rejected": func(*server, *ros.ServerGoal) {},
		"shut down": func(s *server, g *ros.ServerGoal) {
			g.Accept()
			s.rig.loop.After(time.Second, func() { _ = s.Close() })
		},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t)
			nav := r.navigator()
			nav.decide = func(g *ros.ServerGoal) { decide(nav, g) }
			r.start(`<NavigateToPose goal="1;0;0" reason="{why}"/>`)
			r.run(time.Minute)
			r.expect(bt.Failure, reason)
			assert.Contains(t, r.get("why"), reason)
			assert.Len(t, nav.goals, 1)
		})
	}
}

func TestNavigateToGoalFailsWhenRejected(t *testing.T) {
	r := newRig(t)
	r.navigator().decide = (*ros.ServerGoal).Reject
	r.start(drive)
	r.expect(bt.Failure, "/navigate_to_pose rejected the goal")
}

func TestRetryRejected(t *testing.T) {
	r := newRig(t)
	nav := r.navigator()
	nav.decide = (*ros.ServerGoal).Reject
	r.start(`<NavigateToGoal goal="1;0;0" retry_rejected="2"/>`)
	r.run(2 * time.Second)
	r.expect(bt.Running, "waiting to try again")
	r.run(2 * time.Second)
	r.expect(bt.Failure, "rejected")
	assert.Len(t, nav.goals, 7, "twice a second for 3 s")
}

func TestHaltLeavesOtherGoalsAlone(t *testing.T) {
	r := newRig(t)
	left := r.serve("spin", "nav2_msgs/Spin")
	r.start(`<Spin/>`)
	first := r.tree
	r.start(`<Wait/>`)
	right := r.serve("wait", "nav2_msgs/Wait")
	r.run(time.Second)
	require.NoError(t, first.Halt("test"))
	r.run(moment)
	assert.Equal(t, ros.GoalCanceled, left.last().State())
	assert.Equal(t, ros.GoalExecuting, right.last().State())
}

func TestHaltBeforeTheServerAnswers(t *testing.T) {
	r := newRig(t)
	nav := r.navigator()
	nav.decide = func(g *ros.ServerGoal) { r.loop.After(time.Second, g.Accept) }
	r.start(`<Timeout msec="100">` + drive + `</Timeout>`)
	r.run(200 * time.Millisecond)
	assert.Equal(t, bt.Failure, r.status)
	r.run(time.Second)
	assert.Equal(t, ros.GoalCanceled, nav.last().State())
	assert.True(t, r.env.Goals.Settled())
}

func TestAChangedGoalReplacesTheOldOneAfterItEnds(t *testing.T) {
	r := newRig(t)
	nav := r.navigator()
	nav.stopIn = time.Second
	r.set("goal", "1;0;0")
	r.start(`<NavigateToGoal/>`)
	r.set("goal", "1.0; 0; 0")
	assert.Equal(t, ros.GoalExecuting, nav.last().State(), "the same pose is no change")

	r.set("goal", "2;0;0")
	r.set("goal", "3;0;0")
	assert.Equal(t, []float64{1}, nav.xs())
	r.run(time.Second)
	r.run(nav2Gap)
	assert.Equal(t, []float64{1, 3}, nav.xs())
	assert.Equal(t, ros.GoalCanceled, nav.goals[0].State())

	r.set("goal", "kitchen")
	r.expect(bt.Failure, `{goal}: "kitchen" is not a pose`)
	assert.Equal(t, ros.GoalCanceling, nav.last().State())
}

func TestFeedback(t *testing.T) {
	r := newRig(t)
	nav := r.navigator()
	r.start(`<NavigateToGoal goal="1;0;0" distance_remaining="{left}" feedback_timeout="1"/>`)
	for _, left := range []float64{0.9, 0.6, 0.3} {
		r.run(800 * time.Millisecond)
		require.NoError(t, nav.last().Feedback(msg{"distance_remaining": left}))
		r.run(moment)
		assert.Equal(t, left, r.get("left"))
	}
	assert.Equal(t, bt.Running, r.status)
	r.run(time.Second + moment)
	r.expect(bt.Failure, "no feedback")
	assert.Equal(t, ros.GoalCanceled, nav.last().State())
}

func TestAnInnerGoalThatIsLeftRunningIsCancelled(t *testing.T) {
	r := newRig(t)
	nav, controller := r.navigator(), r.serve("follow_path", "nav2_msgs/FollowPath")
	inner, err := r.robot.WatchAction(controller.Name, ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, []byte) {}})
	require.NoError(t, err)
	require.NoError(t, inner.SetType(controller.Type))
	request, err := inner.EncodeGoal(ros.GoalID{1}, msg{})
	require.NoError(t, err)
	r.start(`<Timeout msec="1000">` + drive + `</Timeout>`)
	inner.SendGoal(request, func(bool) {})
	r.run(500 * time.Millisecond)
	assert.Len(t, controller.Active(), 1)
	r.run(5 * time.Second)
	assert.Equal(t, ros.GoalCanceled, nav.last().State())
	assert.Equal(t, ros.GoalCanceled, controller.last().State())
}

func TestARetryDoesNotHammerTheServer(t *testing.T) {
	r := newRig(t)
	nav := r.navigator().ending(ros.GoalAborted, 0, nil)
	r.start(`<RetryUntilSuccessful num_attempts="-1">` + drive + `</RetryUntilSuccessful>`)
	r.run(20 * time.Second)
	assert.Len(t, nav.goals, 5, "at 0, 1, 3, 7 and 15 s")
}

func TestALoopSendsTheSameGoalEachTime(t *testing.T) {
	r := newRig(t)
	nav := r.navigator().ending(ros.GoalSucceeded, moment, nil)
	r.start(`<Repeat num_cycles="3">` + drive + `</Repeat>`)
	r.run(time.Second)
	assert.Equal(t, []float64{1, 1, 1}, nav.xs())
}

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
		r := newRig(t)
		nav := r.navigator()
		r.set("goal", c.goal)
		r.start(`<NavigateToGoal frame="odom"/>`)
		got := nav.last().Goal.Sub("pose")
		assert.Equal(t, c.frame, got.Text("header.frame_id"), name)
		assert.Equal(t, 2.0, got.Float("pose.position.y"), name)
		assert.InDelta(t, math.Pi, 2*math.Atan2(got.Float("pose.orientation.z"), got.Float("pose.orientation.w")), 1e-6, name)
	}
}

func TestRosActionMapsItsFields(t *testing.T) {
	r := newRig(t)
	spin := r.serve("spin", "nav2_msgs/Spin")
	r.set("patience", 2.5)
	r.start(`<RosAction action="spin" type="nav2_msgs/action/Spin" goal.target_yaw="1.57" goal.time_allowance="{patience}"
		feedback.angular_distance_traveled="{turned}" result.total_elapsed_time="{took}" result="{all}"/>`)
	assert.Equal(t, float32(1.57), spin.last().Goal["target_yaw"])
	assert.Equal(t, 2500*time.Millisecond, spin.last().Goal.Duration("time_allowance"))
	require.NoError(t, spin.last().Feedback(msg{"angular_distance_traveled": 0.7}))
	r.run(moment)
	spin.finish(ros.GoalSucceeded, msg{"total_elapsed_time": msg{"sec": 1, "nanosec": 500_000_000}})
	r.expect(bt.Success, "succeeded")
	assert.Equal(t, []any{0.7, 1.5}, []any{r.get("turned"), r.get("took")})
	assert.Equal(t, 1500*time.Millisecond, r.get("all").(msg).Duration("total_elapsed_time"))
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
			r := newRig(t)
			require.NoError(t, r.env.Types.Define("demo/action/Sort", sortAction))
			sorter := r.serve("sort", "demo/Sort")
			r.set("list", "7;8")
			r.start(`<RosAction action="sort" type="demo/action/Sort" ` + ports + `/>`)
			for path, value := range want {
				got, _ := sorter.last().Goal.Get(path)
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
		r := newRig(t)
		require.NoError(t, r.env.Types.Define("demo/action/Sort", sortAction))
		r.serve("sort", "demo/Sort").ending(c.state, 0, msg{"code": c.code, "counts": []int32{4, 5}})
		r.start(`<RosAction action="sort" type="demo/Sort" success_if="code != JAMMED"
			result.code="{code}" result.counts="{counts}" result.counts.1="{second}" result.counts.2="{third}"/>`)
		r.expect(c.want, c.reason)
		assert.EqualValues(t, c.code, r.get("code"))
		assert.Equal(t, []int32{4, 5}, r.get("counts"))
		assert.EqualValues(t, 5, r.get("second"))
		assert.Nil(t, r.get("third"))
	}
}

func TestABadKeySendsNothing(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.env.Types.Define("demo/action/Sort", sortAction))
	sorter := r.serve("sort", "demo/Sort")
	r.load(`<RosAction action="sort" type="demo/Sort" goal.mode="{mode}"/>`)
	r.expectTick(bt.Failure, "{mode} has no value")
	r.set("mode", 300)
	r.expectTick(bt.Failure, "300 is out of range for uint8")
	r.run(time.Second)
	assert.Empty(t, sorter.goals)
}
