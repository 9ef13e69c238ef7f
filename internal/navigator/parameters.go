package navigator

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/executor"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/rosactions/nav2"
)

// stockNavigators has the class of each of Nav2's own navigator plugins, by its usual name.
var stockNavigators = map[string]string{"navigate_to_pose": "NavigateToPoseNavigator", "navigate_through_poses": "NavigateThroughPosesNavigator"}

// Parameters returns the node's parameters, at their defaults: Nav2's, and the executor's that are not about a mission.
func Parameters() *params.Set {
	d := nav2.Defaults
	decls := []params.Decl{
		{Name: "default_nav_to_pose_bt_xml", Default: "", Description: "The tree file for a navigate_to_pose goal that names none; empty for the installed Nav2's, or else our own."},
		{Name: "default_nav_through_poses_bt_xml", Default: "", Description: "The same for navigate_through_poses."},
		{Name: "always_reload_bt_xml", Default: false, Description: "Read the tree file again for each navigation."},
		{Name: "global_frame", Default: d.GlobalFrame, ReadOnly: true, Description: "The frame that goals are put into, and that the feedback is in."},
		{Name: "robot_base_frame", Default: d.BaseFrame, ReadOnly: true, Description: "The robot's frame."},
		{Name: "odom_topic", Default: d.OdomTopic, ReadOnly: true, Description: "Where the robot's speed is read."},
		{Name: "goal_updater_topic", Default: d.GoalUpdaterTopic, ReadOnly: true, Description: "Where GoalUpdater listens."},
		{Name: "goal_reached_tol", Default: d.GoalReachedTolerance, Range: &params.Range{Max: 1e6}, ReadOnly: true, Description: "Metres from the goal within which GoalReached succeeds."},
		{Name: "wait_for_service_timeout", Default: 1000, Range: &params.Range{Max: math.MaxInt32}, ReadOnly: true, Description: "Milliseconds that a node which clears a costmap waits for its service to appear."},
		{Name: "goal_blackboard_id", Default: d.GoalKey, ReadOnly: true, Description: "The key that gets the pose of navigate_to_pose."},
		{Name: "goals_blackboard_id", Default: d.GoalsKey, ReadOnly: true, Description: "The key that gets the poses of navigate_through_poses."},
		{Name: "path_blackboard_id", Default: "path", ReadOnly: true, Description: "The key of the path along which the feedback measures."},
		{Name: "error_code_names", Default: []string{"compute_path_error_code", "follow_path_error_code"}, Description: "The keys whose lowest code is the result's."},
		{Name: "error_code_name_prefixes", Default: []string{}, Description: "Further such keys, each without its _error_code."},
		{Name: "plugin_lib_names", Default: []string{}, Description: "C++ plugins. Nav2's own are built in, and any other is named at activation."},
		{Name: "navigators", Default: []string{"navigate_to_pose", "navigate_through_poses"}, Description: "Those two are always served, and any other is named at activation."},
		{Name: "navigate_to_pose", Family: true, Description: "Its plugin, and enable_groot_monitoring with groot_server_port, which stand in for groot2_port."},
		{Name: "navigate_through_poses", Family: true, Description: "Likewise."},
	}
	for _, ignored := range []params.Decl{
		{Name: "bt_loop_duration", Default: 10}, {Name: "default_server_timeout", Default: 20}, {Name: "default_cancel_timeout", Default: 50},
		{Name: "transform_tolerance", Default: 0.1}, {Name: "filter_duration", Default: 0.3},
		{Name: "action_server_result_timeout", Default: 900.0}, {Name: "bond_heartbeat_period", Default: 0.1},
		{Name: "service_introspection_mode", Default: "disabled"}, {Name: "waypoint_statuses_blackboard_id", Default: "waypoint_statuses"},
	} {
		ignored.Description = "Accepted for Nav2's sake, and ignored."
		decls = append(decls, ignored)
	}
	for _, decl := range executor.NodeParameters() {
		switch decl.Name { // as a node of Nav2's
		case "autostart":
			decl.Default = false
		case "bond":
			decl.Default = true
		}
		decls = append(decls, decl)
	}
	return params.New(decls...)
}

// Adapt returns the overrides of a file for Nav2 as Parameters takes them. As in Nav2, a name that is no parameter's is no error.
func Adapt(set *params.Set, given []params.Override) (overrides []params.Override, warnings []string) {
	values := map[string]any{}
	for _, o := range given {
		if values[o.Name] = o.Value; o.Name == "autostart_node" {
			o.Name = "autostart"
			overrides = slices.Insert(overrides, 0, o)
		} else if err := set.Unknown(o.Name); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: ignored: %v", o.Origin, err))
		} else {
			overrides = append(overrides, o)
		}
	}
	for _, groot := range []params.Override{{Origin: "navigate_through_poses", Value: 1669}, {Origin: "navigate_to_pose", Value: 1667}} {
		if port := values[groot.Origin+".groot_server_port"]; port != nil {
			groot.Value = port
		}
		if groot.Name = "groot2_port"; values[groot.Origin+".enable_groot_monitoring"] == true && values[groot.Name] == nil {
			overrides = append(overrides, groot)
		}
	}
	return overrides, warnings
}

// Settings implements executor.Front.
func (n *Navigator) Settings() nav2.Settings {
	text := n.params.Text
	return nav2.Settings{
		GlobalFrame: text("global_frame"), BaseFrame: text("robot_base_frame"), OdomTopic: text("odom_topic"), GoalUpdaterTopic: text("goal_updater_topic"),
		GoalKey: text("goal_blackboard_id"), GoalsKey: text("goals_blackboard_id"), GoalReachedTolerance: n.params.Float("goal_reached_tol"),
		ServiceWait: time.Duration(max(1, n.params.Int("wait_for_service_timeout"))) * time.Millisecond,
	}
}

// lackingPlugins names the C++ plugins that the parameters ask for and that are not built in, or is nil.
func (n *Navigator) lackingPlugins() error {
	var nodes, navigators, sentences []string
	for _, library := range n.params.Get("plugin_lib_names").([]string) {
		if library != "" && !isStockLibrary(library) {
			nodes = append(nodes, library)
		}
	}
	for _, name := range n.params.Get("navigators").([]string) {
		plugin, given := n.params.Get(name + ".plugin").(string)
		if class := stockNavigators[name]; class == "" || given && plugin != "nav2_bt_navigator::"+class && plugin != "nav2_bt_navigator/"+class {
			navigators = append(navigators, name)
		}
	}
	if nodes != nil {
		sentences = append(sentences, fmt.Sprintf("the C++ plugins %.500q cannot be loaded, so a tree cannot use their nodes. To replace one, "+
			"describe a node that calls an action or a service in YAML, or write it in Python, and give the file in the parameter nodes; "+
			"or write it in Go, in a binary of your own (docs/leaves.md)", nodes))
	}
	if navigators != nil {
		sentences = append(sentences, fmt.Sprintf("the C++ plugins of the navigators %.500q cannot be loaded. To replace one, "+
			"send its tree as a goal's behavior_tree, or as an order to an executor (docs/ros.md)", navigators))
	}
	if sentences == nil {
		return nil
	}
	return errors.New(strings.Join(sentences, "; also, "))
}

// stockLibraries are those of Humble, Jazzy and Kilted, without nav2_ and _bt_node.
var stockLibraries = strings.Fields(`
	append_goal_pose_to_goals_action are_error_codes_active_condition are_poses_near_condition assisted_teleop_action assisted_teleop_cancel
	back_up_action back_up_cancel clear_costmap_service compute_and_track_route compute_and_track_route_cancel compute_path_through_poses_action
	compute_path_to_pose_action compute_route concatenate_paths_action controller_cancel controller_selector distance_controller
	distance_traveled_condition drive_on_heading drive_on_heading_cancel extract_route_nodes_as_goals_action follow_path_action get_current_pose_action
	get_next_few_goals_action get_pose_from_path_action globally_updated_goal_condition goal_checker_selector goal_reached_condition
	goal_updated_condition goal_updated_controller goal_updater_node initial_pose_received_condition is_battery_charging_condition
	is_battery_low_condition is_path_valid_condition is_stopped_condition is_stuck_condition navigate_through_poses_action navigate_to_pose_action
	path_expiring_timer_condition path_longer_on_approach pipeline_sequence planner_selector progress_checker_selector rate_controller recovery_node
	reinitialize_global_localization_service remove_in_collision_goals_action remove_passed_goals_action round_robin_node single_trigger
	smooth_path_action smoother_selector speed_controller spin_action spin_cancel time_expired_condition transform_available_condition
	truncate_path_action truncate_path_local_action wait_action wait_cancel would_a_controller_recovery_help_condition
	would_a_planner_recovery_help_condition would_a_route_recovery_help_condition would_a_smoother_recovery_help_condition
	opennav_dock_action opennav_undock_action
`)

func isStockLibrary(name string) bool {
	return slices.Contains(stockLibraries, strings.TrimSuffix(strings.TrimPrefix(name, "nav2_"), "_bt_node"))
}
