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

func TestWhatMakesAPathInvalid(t *testing.T) {
	for _, c := range []struct {
		path     any
		response msg
		missing  bool
		want     bt.Status
		why      string
	}{
		{path: "1;0;0", response: msg{"is_valid": true}, want: bt.Success, why: "the path is free"},
		{path: "1;0;0", response: msg{}, want: bt.Failure, why: "the path is blocked"},
		{path: "1;0;0", want: bt.Failure, why: "did not answer in 1s"},
		{path: "1;0;0", missing: true, want: bt.Failure, why: "did not appear in 1s"},
		{response: msg{"is_valid": true}, want: bt.Failure, why: "there is no path"},
		{path: msg{"poses": []msg{}}, response: msg{"is_valid": true}, want: bt.Failure, why: "there is no path"},
		{path: "dock", response: msg{"is_valid": true}, want: bt.Failure, why: "is not a pose"},
	} {
		r := leaftest.New(t)
		if !c.missing {
			r.Answering("is_path_valid", "nav2_msgs/IsPathValid", c.response)
		}
		r.Set("path", c.path)
		r.Start(`<IsPathValid path="{path}"/>`)
		r.Run(time.Second)
		r.Expect(c.want, c.why)
	}
}

func TestAPathIsPlannedAgainOnlyWhenItIsInvalid(t *testing.T) {
	r := leaftest.New(t)
	planner := r.Serve("compute_path_to_pose", "nav2_msgs/ComputePathToPose").Ending(ros.GoalSucceeded, 200*time.Millisecond, planTo(1))
	controller := r.Serve("follow_path", "nav2_msgs/FollowPath")
	verdict := msg{"is_valid": true}
	checks := r.Answering("is_path_valid", "nav2_msgs/IsPathValid", verdict)
	r.Start(`<PipelineSequence>
		<RateController hz="1"><Fallback>
			<ReactiveSequence><AlwaysSuccess/><IsPathValid path="{path}"/></ReactiveSequence>
			<ComputePathToPose goal="1;0;0" path="{path}"/>
		</Fallback></RateController>
		<FollowPath path="{path}"/>
	</PipelineSequence>`)
	r.Run(3500 * time.Millisecond)
	assert.Len(t, planner.Goals, 1)
	assert.Len(t, *checks, 3)

	verdict["is_valid"] = false
	r.Run(time.Second)
	assert.Len(t, planner.Goals, 2)
	assert.Equal(t, ros.GoalExecuting, controller.Last().State())
}

func TestNoAnswerDoesNotRestartThePlanner(t *testing.T) {
	for _, silent := range []bool{false, true} {
		r := leaftest.New(t)
		if silent {
			r.Answering("is_path_valid", "nav2_msgs/IsPathValid", nil)
		}
		planner := r.Serve("compute_path_to_pose", "nav2_msgs/ComputePathToPose").Ending(ros.GoalSucceeded, 5*time.Second, planTo(1))
		r.Start(`<ReactiveFallback><IsPathValid path="1;0;0"/><ComputePathToPose goal="1;0;0"/></ReactiveFallback>`)
		r.Run(7 * time.Second)
		assert.Equal(t, bt.Success, r.Status())
		assert.Len(t, planner.Goals, 1)
	}
}

func TestAValidPathGuardsTheController(t *testing.T) {
	r := leaftest.New(t)
	controller, verdict := r.Serve("follow_path", "nav2_msgs/FollowPath"), msg{"is_valid": true}
	r.Answering("is_path_valid", "nav2_msgs/IsPathValid", verdict)
	r.Start(`<ReactiveSequence><IsPathValid path="1;0;0"/><FollowPath path="1;0;0"/></ReactiveSequence>`)
	r.Run(2 * time.Second)
	require.Len(t, controller.Goals, 1)
	assert.Equal(t, ros.GoalExecuting, controller.Last().State())

	verdict["is_valid"] = false
	r.Run(bt.AskGap + leaftest.Moment)
	r.Expect(bt.Failure, "the path is blocked")
	assert.Equal(t, ros.GoalCanceled, controller.Last().State())
}
