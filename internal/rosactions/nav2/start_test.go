package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
)

// begin loads a tree with the usual input_timeout. It returns after 0.2 s at most.
func (r robot) begin(xml string) {
	require.NoError(r, r.Params.Put("input_timeout", 3.0))
	r.Load(`<Sequence>` + xml + forever + `</Sequence>`)
}

func (r robot) ticked() bool { return r.Tree().Root().Last() != bt.Idle }

func TestTheFirstTickWaitsForTFToBeFound(t *testing.T) {
	for _, xml := range []string{
		`<GetCurrentPose current_pose="{p}"/>`,
		`<RemovePassedGoals input_goals="3;0;0|4;0;0" output_goals="{g}"/>`,
		`<DistanceController><AlwaysSuccess/></DistanceController>`,
		`<GoalReached goal="3;0;0"/>`,
		`<TruncatePathLocal input_path="3;0;0" output_path="{p}"/>`,
		`<TruncatePathLocal input_path="3;0;0" pose="0;odom;0;0;0;0;0;0;1" output_path="{p}"/>`,
		`<TransformAvailable child="odom" parent="map"/>`,
		`<ArePosesNear ref_pose="100;0;0" target_pose="0;odom;0;0;0;0;0;0;1"/>`,
	} {
		r := newRobot(t)
		r.begin(xml)
		r.Run(500 * time.Millisecond)
		assert.False(t, r.ticked(), xml)
		r.standAt(3, 0)
		r.Run(50 * time.Millisecond)
		assert.Equal(t, bt.Running, r.Tree().Root().Last(), xml)
	}
}

func TestTheFirstTickWaitsNoLongerThanNeedBe(t *testing.T) {
	for _, c := range []struct {
		xml       string
		published bool // but nothing comes
		wait      time.Duration
	}{
		{`<GetCurrentPose/>`, false, time.Second},
		{`<GetCurrentPose/>`, true, 3 * time.Second},
		{`<GetCurrentPose robot_base_frame="map"/>`, true, 0},
		{`<ArePosesNear ref_pose="1;0;0" target_pose="1;0;0"/>`, true, 0},
		{`<TruncatePathLocal input_path="3;0;0" pose="3;0;0"/>`, true, 0},
		{`<IsStuck/>`, false, time.Second},
	} {
		r := newRobot(t)
		if c.published {
			r.Writer("tf", "tf2_msgs/TFMessage")
		}
		began := r.Loop.Now()
		r.begin(c.xml)
		require.True(t, r.Loop.RunUntil(time.Minute, r.ticked))
		assert.InDelta(t, c.wait.Seconds(), r.Loop.Now().Sub(began).Seconds(), 0.05, c)
	}
}

func TestTheFirstTickWaitsForOdometry(t *testing.T) {
	r := newRobot(t)
	r.begin(`<IsStopped duration_stopped="100"/>`)
	assert.Equal(t, string(executor.Starting), r.Finding("tree").Message)
	r.drive(0, 200*time.Millisecond)
	assert.Equal(t, bt.Success, r.Tree().Root().Child().Last())
}
