package navigator_test

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/navigator"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

func TestAGoalWithAnotherTreeHaltsTheFirstAndRuns(t *testing.T) {
	r := newRig(t, nil)
	first := r.goTo(farRoom)
	r.loop.RunFor(time.Second)
	r.ends(r.goBy(write(t, "spin.xml", `<Spin/>`), nearby), ros.GoalSucceeded)
	assert.Equal(t, ros.GoalAborted, first.state)
	assert.Equal(t, 1, r.count("spin", simrobot.Succeeded))
	assert.Zero(t, r.robot.Counts().Overlaps)
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	r.isAt(nearby)
}

func TestAFileIsReadAgainOnlyIfAsked(t *testing.T) {
	r := newRig(t, nil)
	path := write(t, "tree.xml", `<AlwaysSuccess/>`)
	r.ends(r.goBy(path, nearby), ros.GoalSucceeded)
	write(t, path, `<AlwaysFailure/>`)
	r.ends(r.goBy(path, nearby), ros.GoalSucceeded)
	require.NoError(t, r.params.Put("always_reload_bt_xml", true))
	r.ends(r.goBy(path, nearby), ros.GoalAborted)
}

func TestKeysAreKeptFromGoalToGoal(t *testing.T) {
	r := newRig(t, settings{"blackboard.runs": 0, "default_nav_to_pose_bt_xml": write(t, "count.xml", `<Sequence><Script code="runs += 1"/><ScriptCondition code="runs == 2"/></Sequence>`)})
	r.ends(r.goTo(nearby), ros.GoalAborted)
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
}

func TestAFileThatAGoalNamesIsNeverQuoted(t *testing.T) {
	r := newRig(t, nil)
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	running := r.goTo(farRoom)
	for path, why := range map[string]string{
		write(t, "a", "hunter2\n"):                              "has an error",
		write(t, "b", "<Sequence>\n<hunter2/></Sequence>"):      "has an error on line 2",
		write(t, "c", `<Spin spin_dist="hunter2"/>`):            "has an error",
		write(t, "d", `<root><include path="hunter2"/></root>`): "has an error",
		write(t, "e", `<root><BehaviorTree ID="hunter2"><Spin/></BehaviorTree><BehaviorTree ID="b"><Spin/></BehaviorTree></root>`): "has an error",
		write(t, "f", `<RosCondition topic="{hunter2}" type="std_msgs/msg/Bool" expr="data"/>`):                                    "has an error",
		"/no/such/tree.xml": "no such file", t.TempDir(): "not a file", pipe: "not a file",
	} {
		r.log.Reset()
		r.ends(r.goBy(path, nearby), ros.GoalAborted)
		assert.Contains(t, r.log.String(), why)
		assert.NotContains(t, r.log.String(), "hunter2")
	}
	r.ends(running, ros.GoalSucceeded)

	r.log.Reset()
	r.ends(r.goBy(write(t, "g", `<root main_tree_to_execute="a"><BehaviorTree ID="a"><Spin/></BehaviorTree><BehaviorTree ID="b"><hunter2/></BehaviorTree></root>`), nearby), ros.GoalSucceeded)
	assert.Contains(t, r.log.String(), "has warnings")
	assert.NotContains(t, r.log.String(), "hunter2")
}

func TestAKeyThatIsSetReachesBothTrees(t *testing.T) {
	tree := write(t, "tree.xml", `<ScriptCondition code="speed == 2"/>`)
	r := newRig(t, settings{"blackboard.speed": 1, "default_nav_to_pose_bt_xml": tree, "default_nav_through_poses_bt_xml": tree})
	require.NoError(t, r.params.Put("blackboard.speed", 2))
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	r.ends(r.send(throughPoses, rosmsg.Message{"poses": []rosmsg.Message{r.pose("map", nearby)}}), ros.GoalSucceeded)
}

func TestALackingPluginIsNamedAtActivation(t *testing.T) {
	s := settings{"plugin_lib_names": []string{"nav2_spin_action_bt_node", "nav2_path_expiring_timer_condition", "acme_lift_bt_node"}, "navigators": []string{"navigate_to_pose", "coverage"}}
	r := newRig(t, s)
	require.NoError(t, r.startErr, "no tree needs it")
	assert.Regexp(t, `WARN.*\[\\"acme_lift_bt_node\\"\].*YAML.*Python.*Go.*\[\\"coverage\\"\]`, r.log.String())

	s["default_nav_to_pose_bt_xml"] = write(t, "lift.xml", "<Sequence><CallLift/></Sequence>")
	r = newRig(t, s)
	assert.ErrorContains(t, r.startErr, `activate: `)
	assert.ErrorContains(t, r.startErr, `lift.xml:1: unknown node "CallLift"`)
	assert.ErrorContains(t, r.startErr, "acme_lift_bt_node")

	s["nodes"] = []string{write(t, "lift.yaml", "version: 1\nnodes: {CallLift: {extends: Wait}}")}
	r = newRig(t, s)
	require.NoError(t, r.startErr)
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
}

// install makes a ROS prefix of some files under share.
func install(t *testing.T, files map[string]string) *rosmsg.Registry {
	prefix := t.TempDir()
	for path, text := range files {
		write(t, filepath.Join(prefix, "share", path), text)
	}
	t.Setenv("AMENT_PREFIX_PATH", prefix)
	return rosmsg.FromEnv()
}

func TestTheInstalledTreeIsTheDefault(t *testing.T) {
	r := startRig(t, nil, install(t, map[string]string{"nav2_bt_navigator/behavior_trees/navigate_to_pose_w_replanning_and_recovery.xml": "<Spin/>"}))
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	r.isAt("0;0;0")
}

func TestResultsAndGoalsOfLaterReleases(t *testing.T) {
	const ends = "string behavior_tree\n---\nuint16 FAILED_TO_LOAD_BEHAVIOR_TREE=9101\nuint16 TF_ERROR=9102\nuint16 error_code\nstring error_msg\n---\n" +
		"geometry_msgs/PoseStamped current_pose\nbuiltin_interfaces/Duration navigation_time\nbuiltin_interfaces/Duration estimated_time_remaining\n" +
		"int16 number_of_recoveries\nfloat32 distance_remaining\nint16 number_of_poses_remaining\n"
	r := startRig(t, settings{"error_code_name_prefixes": []string{"spin"}}, install(t, map[string]string{
		"nav2_msgs/action/NavigateThroughPoses.action": "nav_msgs/Goals poses\n" + ends,
	}))
	send := func(tree, frame string) *goal {
		goals := rosmsg.Message{"header": rosmsg.Message{"frame_id": frame}, "goals": []rosmsg.Message{r.pose("", "1;0;0"), r.pose("", nearby)}}
		return r.send(throughPoses, rosmsg.Message{"poses": goals, "behavior_tree": tree})
	}
	codes := write(t, "codes.xml", `<Sequence><Script code="follow_path_error_code := 0; compute_path_error_code := 208; spin_error_code := 701"/><AlwaysFailure/></Sequence>`)
	for _, c := range []struct {
		tree, frame string
		code        int64
		why         string
	}{{codes, "map", 208, "AlwaysFailure"}, {"/no/such.xml", "map", 9101, "no such file"}, {"", "mars", 9102, "mars"}} {
		g := send(c.tree, c.frame)
		r.ends(g, ros.GoalAborted)
		assert.Equal(t, c.code, g.result.Int("error_code"))
		assert.Contains(t, g.result.Text("error_msg"), c.why)
	}
	g := send("", "map")
	r.ends(g, ros.GoalSucceeded)
	r.isAt(nearby)
	assert.Equal(t, rosmsg.Message{"error_code": uint16(0), "error_msg": ""}, g.result)
	assert.EqualValues(t, 2, g.feedback[0].Int("number_of_poses_remaining"))
}

func TestNav2sOwnParametersAreTaken(t *testing.T) {
	set := navigator.Parameters()
	overrides, warnings := navigator.Adapt(set, []params.Override{
		{Name: "default_server_timeout", Value: 200}, {Name: "global_frames", Value: "odom", Origin: "params.yaml:3"}, {Name: "autostart_node", Value: true},
		{Name: "navigate_to_pose.plugin", Value: "nav2_bt_navigator::NavigateToPoseNavigator"},
		{Name: "navigate_to_pose.enable_groot_monitoring", Value: true}, {Name: "navigate_to_pose.groot_server_port", Value: 1777},
	})
	_, err := set.Apply(overrides)
	require.NoError(t, err)
	assert.Equal(t, []string{`params.yaml:3: ignored: there is no parameter "global_frames"; did you mean "global_frame"?`}, warnings)
	assert.True(t, set.Bool("autostart"))
	assert.EqualValues(t, 1777, set.Int("groot2_port"))
}
