package nav2_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

type msg = rosmsg.Message

func TestNav2ActionLeaves(t *testing.T) {
	const nine = "0;odom;1;2;0;0;0;0;1"
	const jsonPose = `{"__type":"geometry_msgs::msg::PoseStamped","header":{"stamp":{"sec":0,"nanosec":0},"frame_id":"odom"},` +
		`"pose":{"position":{"x":1,"y":2,"z":0},"orientation":{"x":0,"y":0,"z":0,"w":1}}}`
	for _, c := range []struct {
		xml, action, typeName string
		want                  msg
	}{
		{`<NavigateToPose goal="` + nine + `" behavior_tree="a.xml" server_timeout="10"/>`, "navigate_to_pose", "NavigateToPose",
			msg{"pose.header.frame_id": "odom", "pose.pose.position.y": 2.0, "behavior_tree": "a.xml"}},
		{`<NavigateThroughPoses goals="` + nine + `;0;map;3;4;0;0;0;0;1"/>`, "navigate_through_poses", "NavigateThroughPoses",
			msg{"poses[0].header.frame_id": "odom", "poses[1].pose.position.x": 3.0}},
		{`<FollowWaypoints poses="1;2;0 | 3;4;0"/>`, "follow_waypoints", "FollowWaypoints",
			msg{"poses[0].header.frame_id": "map", "poses[1].pose.position.y": 4.0}},
		{`<Spin/>`, "spin", "Spin", msg{"target_yaw": float32(1.57), "time_allowance.sec": int32(10)}},
		{`<Spin spin_dist="-3" server_name="turn" is_recovery="false" error_code_id="{code}"/>`, "turn", "Spin", msg{"target_yaw": float32(-3)}},
		{`<Action ID="Spin" spin_dist="" server_name="" server_timeout=""/>`, "spin", "Spin", msg{"target_yaw": float32(1.57)}},
		{`<BackUp backup_dist="0.3" backup_speed="0.05"/>`, "backup", "BackUp", msg{"target.x": 0.3, "speed": float32(0.05)}},
		{`<DriveOnHeading dist_to_travel="2" time_allowance="12"/>`, "drive_on_heading", "DriveOnHeading",
			msg{"target.x": 2.0, "speed": float32(0.025), "time_allowance.sec": int32(12)}},
		{`<Wait wait_duration="5.5"/>`, "wait", "Wait", msg{"time.sec": int32(5), "time.nanosec": uint32(5e8)}},
		{`<Wait wait_duration="-2.5"/>`, "wait", "Wait", msg{"time.sec": int32(2), "time.nanosec": uint32(5e8)}},
		{`<Sequence><Script code="t := -3"/><Wait wait_duration="{t}"/></Sequence>`, "wait", "Wait", msg{"time.sec": int32(3)}},
		{`<AssistedTeleop/>`, "assisted_teleop", "AssistedTeleop", msg{"time_allowance.sec": int32(10)}},
		{`<DockRobot dock_id="home" dock_type="{unset}"/>`, "dock_robot", "DockRobot",
			msg{"use_dock_id": true, "dock_id": "home", "dock_type": "", "navigate_to_staging_pose": true, "max_staging_time": float32(1000)}},
		{`<DockRobot use_dock_id="false" dock_pose="1;2;0" dock_type="plug"/>`, "dock_robot", "DockRobot",
			msg{"use_dock_id": false, "dock_pose.header.frame_id": "map", "dock_pose.pose.position.y": 2.0, "dock_type": "plug"}},
		{`<UndockRobot/>`, "undock_robot", "UndockRobot", msg{"max_undocking_time": float32(30)}},
		{`<ComputeRoute start_id="3" goal_id="4"/>`, "compute_route", "ComputeRoute", msg{"start_id": uint16(3), "goal_id": uint16(4), "use_poses": false}},
		{`<ComputeAndTrackRoute use_poses="true" goal="1;2;0" start="3;4;0"/>`, "compute_and_track_route", "ComputeAndTrackRoute",
			msg{"use_poses": true, "use_start": false, "goal.pose.position.x": 1.0}},
		{`<SmoothPath unsmoothed_path="5;odom;` + nine + `"/>`, "smooth_path", "SmoothPath",
			msg{"path.header.frame_id": "odom", "path.poses[0].pose.position.y": 2.0, "max_smoothing_duration.sec": int32(3), "check_for_collisions": false}},
		{`<NavigateToPose goal='json:` + jsonPose + `'/>`, "navigate_to_pose", "NavigateToPose", msg{"pose.header.frame_id": "odom", "pose.pose.position.y": 2.0}},
		{`<NavigateThroughPoses goals='json:[` + jsonPose + `,` + jsonPose + `]'/>`, "navigate_through_poses", "NavigateThroughPoses", msg{"poses[1].pose.position.y": 2.0}},
		{`<NavigateThroughPoses goals='json:{"header":{"frame_id":"map"},"goals":[` + jsonPose + `]}'/>`, "navigate_through_poses", "NavigateThroughPoses",
			msg{"poses[0].header.frame_id": "odom", "poses[0].pose.position.y": 2.0}},
		{`<NavigateThroughPoses goals="5;map;` + nine + `"/>`, "navigate_through_poses", "NavigateThroughPoses", msg{"poses[0].header.frame_id": "odom", "poses[0].pose.position.y": 2.0}},
		{`<ComputePathToPose goal="1;2;0" planner_id="{unset}"/>`, "compute_path_to_pose", "ComputePathToPose", msg{"planner_id": ""}},
		{`<ComputePathToPose goal="1;2;0" planner_id="Grid"/>`, "compute_path_to_pose", "ComputePathToPose",
			msg{"goal.pose.position.x": 1.0, "planner_id": "Grid", "use_start": false}},
		{`<ComputePathToPose goal="1;2;0" start="3;4;0"/>`, "compute_path_to_pose", "ComputePathToPose", msg{"start.pose.position.x": 3.0, "use_start": true}},
		{`<ComputePathToPose goal="1;2;0" start="3;4;0" use_start="false"/>`, "compute_path_to_pose", "ComputePathToPose", msg{"use_start": false}},
		{`<ComputePathThroughPoses goals="1;2;0|3;4;0"/>`, "compute_path_through_poses", "ComputePathThroughPoses", msg{"goals[1].pose.position.x": 3.0}},
		{`<FollowPath path="{poses: [{}, {pose: {position: {x: 7}}}]}" controller_id="RPP" progress_checker_id="p"/>`, "follow_path", "FollowPath",
			msg{"path.poses[1].pose.position.x": 7.0, "controller_id": "RPP"}},
	} {
		t.Run(c.xml, func(t *testing.T) {
			r := leaftest.New(t)
			s := r.Serve(c.action, "nav2_msgs/"+c.typeName)
			r.Start(c.xml)
			for path, want := range c.want {
				got, _ := s.Last().Goal.Get(path)
				assert.Equal(t, want, got, path)
			}
			r.Call("pause")
			r.Call("resume")
			r.Run(leaftest.Nav2Gap)
			assert.Equal(t, ros.GoalCanceled, s.Goals[0].State())
			s.Finish(ros.GoalSucceeded, nil)
			assert.Equal(t, bt.Success, r.Status())
		})
	}
}

func TestAMissedWaypointIsAFailure(t *testing.T) {
	r := leaftest.New(t)
	s := r.Serve("follow_waypoints", "nav2_msgs/FollowWaypoints")
	r.Start(`<FollowWaypoints poses="1;2;0 | 3;4;0" missed_waypoints="{missed}"/>`)
	s.Finish(ros.GoalSucceeded, msg{"missed_waypoints": []int32{1}})
	r.Expect(bt.Failure, "/follow_waypoints missed 1 of its waypoints")
	assert.NotNil(t, r.Get("missed"))
}

func TestReplanningAndRecovery(t *testing.T) {
	r := leaftest.New(t)
	planner, controller := r.Serve("compute_path_to_pose", "nav2_msgs/ComputePathToPose"), r.Serve("follow_path", "nav2_msgs/FollowPath")
	plan := func(x float64) {
		planner.Ending(ros.GoalSucceeded, leaftest.Moment, msg{"path": msg{"poses": []msg{{"pose": msg{"position": msg{"x": x}}}}}})
	}
	cleared := r.Answering("local/clear", "nav2_msgs/ClearEntireCostmap", msg{})
	plan(1)
	r.Start(`<PipelineSequence>
		<RateController hz="1"><ComputePathToPose goal="1;0;0" path="{path}"/></RateController>
		<RecoveryNode number_of_retries="1"><FollowPath path="{path}"/><ClearEntireCostmap service_name="local/clear"/></RecoveryNode>
	</PipelineSequence>`)
	r.Run(2500 * time.Millisecond)
	assert.Len(t, planner.Goals, 3)
	assert.Len(t, controller.Goals, 1, "the path is the same")

	plan(2)
	r.Run(time.Second)
	require.Len(t, controller.Goals, 2)
	assert.Equal(t, 2.0, controller.Last().Goal.Float("path.poses[0].pose.position.x"))

	controller.Finish(ros.GoalAborted, nil)
	r.Run(time.Second)
	assert.Len(t, *cleared, 1)
	controller.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}

// install has the rigs of one test find an action of another Nav2 release.
func install(t *testing.T, action, definition string) {
	prefix, shared := t.TempDir(), leaftest.Types
	folder := filepath.Join(prefix, "share", "nav2_msgs", "action")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, action+".action"), []byte(definition), 0o600))
	leaftest.Types = rosmsg.NewRegistry([]string{prefix})
	t.Cleanup(func() { leaftest.Types = shared })
}

func TestKiltedsPortsReachTheFieldsThatAreInstalled(t *testing.T) {
	run := func(result msg) (goal msg, text any) {
		r := leaftest.New(t)
		spin := r.Serve("spin", "nav2_msgs/Spin")
		r.Start(`<Spin disable_collision_checks="true" error_msg="{text}"/>`)
		spin.Finish(ros.GoalAborted, result)
		return spin.Last().Goal, r.Get("text")
	}
	goal, text := run(nil)
	assert.NotContains(t, goal, "disable_collision_checks")
	assert.Nil(t, text)

	install(t, "Spin", "float32 target_yaw\nbuiltin_interfaces/Duration time_allowance\nbool disable_collision_checks\n---\nstring error_msg\n---")
	goal, text = run(msg{"error_msg": "no room"})
	assert.Equal(t, true, goal["disable_collision_checks"])
	assert.Equal(t, "no room", text)
}

func TestAHaltedDockingLeavesNoDriveToItsStagingPose(t *testing.T) {
	r := leaftest.New(t)
	docking, navigator := r.Serve("dock_robot", "nav2_msgs/DockRobot"), r.Navigator()
	r.Start(`<DockRobot dock_id="home"/>`)
	r.Run(time.Second)
	staging := navigator.Restore(uuid.New(), msg{}) // as the docking server would send it
	r.Run(time.Second)
	require.True(t, staging.State().Active())
	r.Call("pause")
	r.Run(2 * time.Second)
	assert.Equal(t, ros.GoalCanceled, docking.Last().State())
	assert.Equal(t, ros.GoalCanceled, staging.State())
}
