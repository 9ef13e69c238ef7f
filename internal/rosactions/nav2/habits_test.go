package nav2_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/nav2"
)

// planTo is a result whose path has one pose.
func planTo(x float64) msg {
	return msg{"path": msg{"header": msg{"frame_id": "map"}, "poses": []msg{{"pose": msg{"position": msg{"x": x}}}}}}
}

func posesAt(r *leaftest.Rig, key string) []msg {
	path, _ := r.Get(key).(msg)
	return path.List("poses")
}

// onRelease has the rigs of one test find the definitions that a release changes installed.
func onRelease(t *testing.T, releases ...string) {
	var prefixes []string
	for _, release := range releases {
		folder, err := filepath.Abs("../../../msgs/" + release)
		require.NoError(t, err)
		prefixes = append(prefixes, t.TempDir())
		require.NoError(t, os.Symlink(folder, filepath.Join(prefixes[len(prefixes)-1], "share")))
	}
	shared := leaftest.Types
	leaftest.Types = rosmsg.NewRegistry(prefixes)
	t.Cleanup(func() { leaftest.Types = shared })
}

func TestNav2ServiceLeaves(t *testing.T) {
	for _, c := range []struct {
		xml, service, typeName string
		want                   msg
	}{
		{`<ClearCostmapExceptRegion service_name="s"/>`, "s", "nav2_msgs/ClearCostmapExceptRegion", msg{"reset_distance": float32(1)}},
		{`<ClearCostmapAroundRobot service_name="s" reset_distance="2.5"/>`, "s", "nav2_msgs/ClearCostmapAroundRobot", msg{"reset_distance": float32(2.5)}},
		{`<ClearCostmapAroundPose service_name="s" pose="1;2;0"/>`, "s", "nav2_msgs/ClearCostmapAroundPose", msg{"reset_distance": 1.0, "pose.pose.position.y": 2.0}},
		{`<ReinitializeGlobalLocalization server_timeout="5"/>`, "reinitialize_global_localization", "std_srvs/Empty", nil},
	} {
		r := leaftest.New(t)
		requests := r.Answering(c.service, c.typeName, msg{})
		r.Start(c.xml)
		assert.Equal(t, bt.Success, r.Status(), c.xml)
		require.Len(t, *requests, 1, c.xml)
		for path, want := range c.want {
			got, _ := (*requests)[0].Get(path)
			assert.Equal(t, want, got, c.xml)
		}
	}
}

func TestRecoveriesAreCountedAsTheyStart(t *testing.T) {
	const tree = `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><PipelineSequence>
			<Spin/><Spin is_recovery="false"/><BackUp/><DriveOnHeading/><AssistedTeleop/><AssistedTeleop is_recovery="true"/>
			<ClearEntireCostmap service_name="all"/><ClearCostmapAroundRobot service_name="near"/><SubTree ID="Rest"/>
		</PipelineSequence></BehaviorTree>
		<BehaviorTree ID="Rest"><Wait/></BehaviorTree>
	</root>`
	for _, c := range []struct{ first, want any }{{nil, nil}, {10, int64(16)}} {
		r := leaftest.New(t)
		for action, typeName := range map[string]string{"spin": "Spin", "backup": "BackUp", "drive_on_heading": "DriveOnHeading", "assisted_teleop": "AssistedTeleop"} {
			r.Serve(action, "nav2_msgs/"+typeName).Ending(ros.GoalSucceeded, leaftest.Moment, nil)
		}
		r.Answering("all", "nav2_msgs/ClearEntireCostmap", msg{})
		r.Answering("near", "nav2_msgs/ClearCostmapAroundRobot", msg{})
		wait := r.Serve("wait", "nav2_msgs/Wait")
		r.Set(nav2.RecoveriesKey, c.first)
		r.Start(tree)
		r.Run(time.Second)
		require.Len(t, wait.Goals, 1)
		assert.Equal(t, bt.Running, r.Tick())
		assert.Equal(t, c.want, r.Get(nav2.RecoveriesKey))
	}
}

func TestAssistedTeleopForgivesOnlyItsServersAbort(t *testing.T) {
	onRelease(t, "jazzy")
	for recovery, want := range map[string]bt.Status{"false": bt.Success, "true": bt.Failure} {
		r := leaftest.New(t)
		s := r.Serve("assisted_teleop", "nav2_msgs/AssistedTeleop")
		r.Start(`<AssistedTeleop is_recovery="` + recovery + `" error_code_id="{code}"/>`)
		s.Finish(ros.GoalAborted, msg{"error_code": 731})
		assert.Equal(t, want, r.Status())
		assert.EqualValues(t, 731, r.Get("code"))
	}
	r := leaftest.New(t)
	r.Serve("assisted_teleop", "nav2_msgs/AssistedTeleop").Decide = (*ros.ServerGoal).Reject
	r.Start(`<AssistedTeleop/>`)
	r.Expect(bt.Failure, "rejected")
}

func TestAnErrorCodeOutlastsItsLeafUntilTheNextTry(t *testing.T) {
	onRelease(t, "jazzy")
	r := leaftest.New(t)
	controller := r.Serve("follow_path", "nav2_msgs/FollowPath")
	r.Start(`<RecoveryNode>
		<PipelineSequence><AlwaysSuccess/><FollowPath path="1;0;0" error_code_id="{code}"/></PipelineSequence>
		<Sequence><Sleep msec="100"/><ScriptCondition code="code == 106"/></Sequence>
	</RecoveryNode>`)
	controller.Finish(ros.GoalAborted, msg{"error_code": 106})
	r.Run(2 * time.Second)
	require.Len(t, controller.Goals, 2)
	controller.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
	assert.EqualValues(t, 0, r.Get("code"))
}

func TestAPlannerLeavesNoOldPathAndTheControllerDrivesOn(t *testing.T) {
	for name, end := range map[string]func(*leaftest.Rig, *leaftest.Server){
		"aborted": func(_ *leaftest.Rig, s *leaftest.Server) { s.Finish(ros.GoalAborted, planTo(9)) },
		"halted":  func(r *leaftest.Rig, _ *leaftest.Server) { r.Run(600 * time.Millisecond) },
		"vanished": func(r *leaftest.Rig, s *leaftest.Server) {
			require.NoError(r, s.Close())
			r.Run(600 * time.Millisecond)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			planner, controller := r.Serve("compute_path_to_pose", "nav2_msgs/ComputePathToPose"), r.Serve("follow_path", "nav2_msgs/FollowPath")
			r.Start(`<PipelineSequence>
				<RateController hz="1"><ForceSuccess><Timeout msec="500"><ComputePathToPose goal="1;0;0" path="{path}"/></Timeout></ForceSuccess></RateController>
				<FollowPath path="{path}"/>
			</PipelineSequence>`)
			planner.Finish(ros.GoalSucceeded, planTo(1))
			r.Run(1100 * time.Millisecond)
			require.Len(t, planner.Goals, 2)
			assert.Len(t, posesAt(r, "path"), 1)
			end(r, planner)
			assert.Empty(t, posesAt(r, "path"))
			require.Len(t, controller.Goals, 1)
			assert.Equal(t, ros.GoalExecuting, controller.Last().State())
		})
	}
}

func TestAPathThatFailedItsSmoothingIsNotWritten(t *testing.T) {
	for state, want := range map[ros.GoalState]float64{ros.GoalSucceeded: 2, ros.GoalAborted: 1} {
		r := leaftest.New(t)
		r.Serve("compute_path_to_pose", "nav2_msgs/ComputePathToPose").Ending(ros.GoalSucceeded, 0, planTo(1))
		smoother := r.Serve("smooth_path", "nav2_msgs/SmoothPath")
		r.Start(`<Sequence><ComputePathToPose goal="1;0;0" path="{path}"/><SmoothPath unsmoothed_path="{path}" smoothed_path="{path}"/></Sequence>`)
		smoother.Finish(state, planTo(2))
		assert.Equal(t, want, posesAt(r, "path")[0].Float("pose.position.x"))
	}
}

func TestKiltedsGoalsReachAnInstalledKilted(t *testing.T) {
	onRelease(t, "kilted", "jazzy")
	r := leaftest.New(t)
	planner := r.Serve("compute_path_through_poses", "nav2_msgs/ComputePathThroughPoses").Ending(ros.GoalSucceeded, 0, planTo(1))
	checks := r.Answering("is_path_valid", "nav2_msgs/IsPathValid", msg{"is_valid": true})
	navigator := r.Serve("navigate_through_poses", "nav2_msgs/NavigateThroughPoses")
	r.Set("goals", msg{"header": msg{"frame_id": "odom"}, "goals": []msg{{"pose": msg{"position": msg{"x": 5.0}}}}})
	r.Start(`<Sequence>
		<ComputePathThroughPoses goals="1;2;0|3;4;0" path="{path}"/><IsPathValid path="{path}" consider_unknown_as_obstacle="true"/><NavigateThroughPoses goals="{goals}"/>
	</Sequence>`)
	assert.Equal(t, 3.0, planner.Last().Goal.Float("goals.goals[1].pose.position.x"))
	assert.Equal(t, "map", planner.Last().Goal.Text("goals.header.frame_id"))
	assert.Equal(t, []any{uint8(253), true}, []any{(*checks)[0]["max_cost"], (*checks)[0]["consider_unknown_as_obstacle"]})
	assert.Equal(t, 5.0, navigator.Last().Goal.Float("poses.goals[0].pose.position.x"))
	assert.Equal(t, "odom", navigator.Last().Goal.Text("poses.goals[0].header.frame_id"))
}
