package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

type msg = rosmsg.Message

const drive = `<NavigateToGoal goal="1;0;0" reason="{why}"/>`

func TestALeafWaitsForItsServer(t *testing.T) {
	r := leaftest.New(t)
	r.Start(drive)
	r.Run(9 * time.Second)
	r.Expect(bt.Running, "waiting for the action server /navigate_to_pose")
	assert.Equal(t, "no action server of type nav2_msgs/action/NavigateToPose is there", r.Finding("server /navigate_to_pose").Message)

	nav := r.Navigator()
	r.Run(time.Second)
	assert.Equal(t, "available", r.Finding("server").Message)
	nav.Finish(ros.GoalSucceeded, nil)
	r.Expect(bt.Success, "succeeded")
	assert.Equal(t, "", r.Get("why"))
}

func TestAMissingServerFailsAfterTheTimeSet(t *testing.T) {
	r := leaftest.New(t)
	r.Start(`<NavigateToGoal goal="1;0;0" wait_for_server="2"/>`)
	r.Run(1900 * time.Millisecond)
	assert.Equal(t, bt.Running, r.Status())
	r.Run(200 * time.Millisecond)
	r.Expect(bt.Failure, "/navigate_to_pose did not appear")
}

func TestEachFailureHasItsReason(t *testing.T) {
	for reason, decide := range map[string]func(*leaftest.Server, *ros.ServerGoal){
		"rejected the goal":             func(_ *leaftest.Server, g *ros.ServerGoal) { g.Reject() },
		"aborted the goal":              func(_ *leaftest.Server, g *ros.ServerGoal) { g.Accept(); g.Finish(ros.GoalAborted, nil) },
		"someone else":                  func(_ *leaftest.Server, g *ros.ServerGoal) { g.Accept(); g.Finish(ros.GoalCanceled, nil) },
		"neither accepted nor rejected": func(*leaftest.Server, *ros.ServerGoal) {},
		"shut down": func(s *leaftest.Server, g *ros.ServerGoal) {
			g.Accept()
			s.Rig.Loop.After(time.Second, func() { _ = s.Close() })
		},
	} {
		t.Run(reason, func(t *testing.T) {
			r := leaftest.New(t)
			nav := r.Navigator()
			nav.Decide = func(g *ros.ServerGoal) { decide(nav, g) }
			r.Start(`<NavigateToPose goal="1;0;0" reason="{why}"/>`)
			r.Run(time.Minute)
			r.Expect(bt.Failure, reason)
			assert.Contains(t, r.Get("why"), reason)
			assert.Len(t, nav.Goals, 1)
		})
	}
}

func TestNavigateToGoalFailsWhenRejected(t *testing.T) {
	r := leaftest.New(t)
	r.Navigator().Decide = (*ros.ServerGoal).Reject
	r.Start(drive)
	r.Expect(bt.Failure, "/navigate_to_pose rejected the goal")
}

func TestRetryRejected(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	nav.Decide = (*ros.ServerGoal).Reject
	r.Start(`<NavigateToGoal goal="1;0;0" retry_rejected="2"/>`)
	r.Run(2 * time.Second)
	r.Expect(bt.Running, "waiting to try again")
	r.Run(2 * time.Second)
	r.Expect(bt.Failure, "rejected")
	assert.Len(t, nav.Goals, 7, "twice a second for 3 s")
}

func TestHaltLeavesOtherGoalsAlone(t *testing.T) {
	r := leaftest.New(t)
	left, right := r.Serve("spin", "nav2_msgs/Spin"), r.Serve("wait", "nav2_msgs/Wait")
	r.Start(`<Parallel success_count="1" failure_count="2"><Timeout msec="1000"><Spin/></Timeout><Wait/></Parallel>`)
	r.Run(2 * time.Second)
	assert.Equal(t, ros.GoalCanceled, left.Last().State())
	assert.Equal(t, ros.GoalExecuting, right.Last().State())
}

func TestHaltBeforeTheServerAnswers(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	nav.Decide = func(g *ros.ServerGoal) { r.Loop.After(time.Second, g.Accept) }
	r.Start(`<Timeout msec="100">` + drive + `</Timeout>`)
	r.Run(200 * time.Millisecond)
	assert.Equal(t, bt.Failure, r.Status())
	r.Run(time.Second)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	assert.Equal(t, "0 open", r.Finding("goals").Message)
}

func TestAChangedGoalReplacesTheOldOneAfterItEnds(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	nav.StopIn = time.Second
	r.Set("goal", "1;0;0")
	r.Start(`<NavigateToGoal/>`)
	r.Set("goal", "1.0; 0; 0")
	assert.Equal(t, ros.GoalExecuting, nav.Last().State(), "the same pose is no change")

	r.Set("goal", "2;0;0")
	r.Set("goal", "3;0;0")
	assert.Equal(t, []float64{1}, nav.Xs())
	r.Run(time.Second)
	r.Run(leaftest.Nav2Gap)
	assert.Equal(t, []float64{1, 3}, nav.Xs())
	assert.Equal(t, ros.GoalCanceled, nav.Goals[0].State())

	r.Set("goal", "kitchen")
	r.Expect(bt.Failure, `{goal}: "kitchen" is not a pose`)
	assert.Equal(t, ros.GoalCanceling, nav.Last().State())
}

func TestFeedback(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	r.Start(`<NavigateToGoal goal="1;0;0" distance_remaining="{left}" feedback_timeout="1"/>`)
	for _, left := range []float64{0.9, 0.6, 0.3} {
		r.Run(800 * time.Millisecond)
		require.NoError(t, nav.Last().Feedback(msg{"distance_remaining": left}))
		r.Run(leaftest.Moment)
		assert.Equal(t, left, r.Get("left"))
	}
	assert.Equal(t, bt.Running, r.Status())
	r.Run(time.Second + leaftest.Moment)
	r.Expect(bt.Failure, "no feedback")
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
}

func TestAnInnerGoalThatIsLeftRunningIsCancelled(t *testing.T) {
	r := leaftest.New(t)
	nav, controller := r.Navigator(), r.Serve("follow_path", "nav2_msgs/FollowPath")
	inner, err := r.Robot.WatchAction(controller.Name, ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {}})
	require.NoError(t, err)
	require.NoError(t, inner.SetType(controller.Type))
	request, err := ros.EncodeGoal(inner.Type, ros.GoalID{1}, msg{})
	require.NoError(t, err)
	r.Start(`<Timeout msec="1000">` + drive + `</Timeout>`)
	inner.SendGoal(request, func(bool) {})
	r.Run(500 * time.Millisecond)
	assert.Len(t, controller.Active(), 1)
	r.Run(5 * time.Second)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	assert.Equal(t, ros.GoalCanceled, controller.Last().State())
}

func TestARetryDoesNotHammerTheServer(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator().Ending(ros.GoalAborted, 0, nil)
	r.Start(`<RetryUntilSuccessful num_attempts="-1">` + drive + `</RetryUntilSuccessful>`)
	r.Run(20 * time.Second)
	assert.Len(t, nav.Goals, 5, "at 0, 1, 3, 7 and 15 s")
}
