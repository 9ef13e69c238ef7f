package leaf_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/leaf"
)

var navigator = leaf.Server{Name: "navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose"}

type tour struct {
	Stops []leaf.Pose `in:"stops"`
	Left  float64     `out:"left"`
}

// visit goes on after a failure, and ignores its context.
var visit = leaf.Action("Visit", navigator, func(_ context.Context, p *tour, drive leaf.Send) (err error) {
	for _, stop := range p.Stops {
		_, err = drive(context.Background(), leaf.Message{"pose": stop}, func(m leaf.Message) { p.Left = m.Float("distance_remaining") })
	}
	return err
})

func TestAnActionSendsItsGoalsInTurn(t *testing.T) {
	r := leaftest.With(t, visit)
	nav := r.Navigator()
	r.Start(`<Visit stops="1;0;0|2;0;0" left="{left}"/>`)
	r.Run(leaftest.Moment)
	assert.Equal(t, "map", nav.Last().Goal.Text("pose.header.frame_id"))
	require.NoError(t, nav.Last().Feedback(rosmsg.Message{"distance_remaining": 0.25}))
	nav.Finish(ros.GoalSucceeded, nil)
	assert.Len(t, nav.Goals, 1, "Nav2 may lose a goal that comes at once")
	r.Run(leaftest.Nav2Gap)
	nav.Finish(ros.GoalSucceeded, nil)
	r.Expect(bt.Success, "")
	assert.Equal(t, []float64{1, 2}, nav.Xs())
	assert.InDelta(t, 0.25, r.Get("left"), 0)
}

func TestAHaltCancelsTheGoalAndNoOtherFollows(t *testing.T) {
	r := leaftest.With(t, visit)
	nav := r.Navigator()
	r.Load(fmt.Sprintf(underAnEmergency, `<Visit stops="1;0;0|2;0;0"/>`))
	r.Run(leaftest.Moment)
	r.Emergency(true)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	r.Run(5 * time.Second)
	assert.Equal(t, []float64{1}, nav.Xs())
}

func TestAGoalDoesNotOutliveItsFunction(t *testing.T) {
	for name, end := range map[string]func(){"return": func() {}, "panic": func() { panic("oh") }} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.With(t, leaf.Action("Leave", navigator, func(ctx context.Context, _ *none, drive leaf.Send) error {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				_, err := drive(ctx, leaf.Message{"pose": "1;0;0"}, func(leaf.Message) {
					end()
					cancel()
				})
				return err
			}))
			nav := r.Navigator()
			r.Start(`<Leave/>`)
			r.Run(leaftest.Moment)
			require.NoError(t, nav.Last().Feedback(nil))
			r.Run(leaftest.Moment)
			assert.Equal(t, ros.GoalCanceled, nav.Last().State())
			assert.Equal(t, bt.Failure, r.Status())
		})
	}
}

func TestAFunctionCannotUndoAnOperatorsCancel(t *testing.T) {
	r := leaftest.With(t, leaf.Action("Insist", navigator, func(ctx context.Context, _ *none, drive leaf.Send) error {
		for leaf.Sleep(ctx, 2*time.Second) == nil {
			_, _ = drive(ctx, leaf.Message{"pose": "1;0;0"})
		}
		return nil
	}))
	nav := r.Navigator()
	r.KeepRunning(`<RetryUntilSuccessful num_attempts="5"><Insist/></RetryUntilSuccessful>`)
	r.Run(3 * time.Second)
	cancel, err := r.Robot.Connect("navigate_to_pose/_action/cancel_goal", "action_msgs/srv/CancelGoal", nil)
	require.NoError(t, err)
	r.Run(leaftest.Moment)
	cancel.Call(nil, func(rosmsg.Message, error) {})
	r.Run(20 * time.Second)
	assert.Equal(t, []float64{1}, nav.Xs())
	assert.Contains(t, r.Logged.String(), "the robot is left to them")
}

func TestGoalsThatMoveTheRobotNeverOverlap(t *testing.T) {
	r := leaftest.With(t, leaf.Action("Turn", leaf.Server{Name: "spin", Type: "nav2_msgs/Spin"}, func(ctx context.Context, _ *none, spin leaf.Send) error {
		_, err := spin(ctx, leaf.Message{"target_yaw": 1, "time_allowance": 1500 * time.Millisecond})
		return err
	}))
	nav, spin := r.Navigator(), r.Serve("spin", "nav2_msgs/Spin")
	nav.StopIn = time.Second
	r.Load(`<ReactiveFallback><Sequence><CheckEmergency/><Turn/></Sequence><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	r.Emergency(true)
	r.Run(900 * time.Millisecond)
	assert.Empty(t, spin.Goals)
	r.Expect(bt.Running, "waiting for goal")
	r.Run(time.Second)
	assert.Equal(t, 1500*time.Millisecond, spin.Last().Goal.Duration("time_allowance"))
}

func TestABadGoalIsNotSent(t *testing.T) {
	for want, goal := range map[string]leaf.Message{
		`did you mean "pose"`:  {"pse": "1;0;0"},
		"not a finite number":  {"pose": leaf.Pose{X: math.NaN()}},
		"a tree cannot hold a": {"pose": none{}},
	} {
		r := leaftest.With(t, leaf.Action("Go", navigator, func(ctx context.Context, _ *none, drive leaf.Send) error {
			_, err := drive(ctx, goal)
			return err
		}))
		nav := r.Navigator()
		r.Start(`<Go/>`)
		r.Expect(bt.Failure, want)
		assert.Empty(t, nav.Goals)
	}
}

func TestAServiceLeaf(t *testing.T) {
	type ports struct {
		Said string `out:"said"`
	}
	lamp := leaf.Service("Lamp", leaf.Server{Name: "lamp", Type: "std_srvs/srv/SetBool", Set: map[string]string{"timeout": "1"}},
		func(ctx context.Context, p *ports, call leaf.Call) error {
			response, err := call(ctx, leaf.Message{"data": true})
			p.Said = response.Text("message")
			return err
		})
	for _, c := range []struct {
		response rosmsg.Message
		status   bt.Status
		reason   string
		said     any
	}{
		{rosmsg.Message{"success": true, "message": "on"}, bt.Success, "", "on"},
		{rosmsg.Message{"message": "no bulb"}, bt.Failure, "/lamp refused: no bulb", nil},
		{nil, bt.Failure, "did not answer in 1s", nil},
	} {
		r := leaftest.With(t, lamp)
		requests := r.Answering("lamp", "std_srvs/SetBool", c.response)
		r.Start(`<Lamp said="{said}"/>`)
		r.Run(2 * time.Second)
		r.Expect(c.status, c.reason)
		assert.Equal(t, []rosmsg.Message{{"data": true}}, *requests)
		assert.Equal(t, c.said, r.Get("said"))
	}
}

func TestATimeoutAroundAGoalPassesOnVirtualTime(t *testing.T) {
	r := leaftest.With(t, leaf.Action("Hurry", navigator, func(ctx context.Context, _ *none, drive leaf.Send) error {
		ctx, cancel := context.WithTimeout(ctx, time.Hour)
		defer cancel()
		_ = leaf.Sleep(ctx, 30*time.Minute)
		_, err := drive(ctx, leaf.Message{"pose": "1;0;0"})
		return err
	}))
	nav := r.Navigator()
	r.Start(`<Hurry/>`)
	r.Run(59 * time.Minute)
	assert.Equal(t, ros.GoalExecuting, nav.Last().State())
	r.Run(2 * time.Minute)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	r.Expect(bt.Failure, "deadline exceeded")
}

func TestACallWaitsForTheCleanUpThatItSetsOff(t *testing.T) {
	r := leaftest.With(t, leaf.Service("On", leaf.Server{Name: "pump", Type: "std_srvs/srv/SetBool"}, func(ctx context.Context, _ *none, call leaf.Call) error {
		_, err := call(ctx, leaf.Message{"data": true})
		return err
	}))
	calls := r.Answering("pump", "std_srvs/SetBool", rosmsg.Message{"success": true})
	r.KeepRunning(`<ReactiveFallback><Sequence><CheckEmergency/><On/><Sleep msec="90000"/></Sequence>
		<TryCatch catch_on_halt="true"><Sleep msec="90000"/>
			<Sequence><Sleep msec="300"/><RosService service="pump" type="std_srvs/srv/SetBool" request.data="false"/></Sequence>
		</TryCatch></ReactiveFallback>`)
	r.Emergency(true)
	r.Run(3 * time.Second)
	assert.Equal(t, []rosmsg.Message{{"data": false}, {"data": true}}, *calls)
}
