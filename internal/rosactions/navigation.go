package rosactions

import "bt_executor/internal/bt"

// baseResource is the resource of the leaves that move the robot.
const baseResource = "base"

func (e *Env) navigationLeaves() []bt.Spec {
	navigate := func(name, doc string, pose bt.Port) bt.Spec {
		return e.moveLeaf(e.rosAction(), "navigate_to_pose", "nav2_msgs/action/NavigateToPose", &derived{
			name: name, doc: doc,
			set: []bt.Attr{
				{Name: "inner_actions", Value: "follow_path;spin;backup"},
				{Name: "peer_actions", Value: "navigate_through_poses"},
				{Name: "sweep_on_abort", Value: "true"},
				{Name: "resend", Value: string(resendAuto)},
			},
			ports: []derivedPort{
				{Port: pose, to: "goal.pose"},
				{Port: bt.Port{Name: "behavior_tree", Doc: "The tree file that Nav2's navigator is to use. Left out, its default."}, to: "goal.behavior_tree"},
				{Port: bt.Port{Name: "distance_remaining", Doc: "Metres left to drive, from the feedback."}, to: "feedback.distance_remaining"},
			},
		})
	}
	sighted := e.rosAction()
	sighted.New = e.online(func(c *bt.Config) (bt.Behavior, error) { return e.newGoalLeaf(c, e.reverseVeto) })
	return []bt.Spec{
		navigate("NavigateToGoal", "Drives to a pose with Nav2, and succeeds on arrival. A halt cancels the goal, and a changed pose replaces it.",
			bt.Port{Name: "goal", Default: "{goal}", Doc: "Where to go: x;y;yaw, Nav2's nine fields, or a key that holds one of those, a PoseStamped or a Pose."}),
		navigate("ReturnToBase", "Drives to the base with Nav2, and succeeds on arrival. A halt cancels the goal.",
			bt.Port{Name: "base", Default: "{base}", Doc: "The pose of the base, in any form that NavigateToGoal takes."}),
		e.moveLeaf(sighted, "backup", "nav2_msgs/action/BackUp", &derived{
			name: "AvoidObstacle",
			doc: "Backs away with Nav2's BackUp. A halt cancels the goal. " +
				"It stops and waits while an obstacle condition has no good scan, or shows something behind the robot as well as ahead. " +
				"With something behind it only, it fails.",
			ports: []derivedPort{
				{Port: bt.Port{Name: "distance", Default: backAwayDistance, Doc: "Metres to back up."}, to: "goal.target.x"},
				{Port: bt.Port{Name: "speed", Default: "0.1", Doc: "Metres a second."}, to: "goal.speed"},
				{Port: bt.Port{Name: "time_allowance", Default: "10", Doc: "How long Nav2 may take."}, to: "goal.time_allowance"},
			},
		}),
	}
}

// moveLeaf completes a leaf that moves the robot through an action.
func (e *Env) moveLeaf(base bt.Spec, action, typeName string, d *derived) bt.Spec {
	d.base = &base
	d.types, _ = e.actionParts(typeName) // a tree that uses the leaf is told of a broken definition
	d.set = append(d.set,
		bt.Attr{Name: "action", Value: action}, bt.Attr{Name: "type", Value: typeName}, bt.Attr{Name: "resource", Value: baseResource},
		bt.Attr{Name: "nav2_server", Value: "true"})
	return d.spec()
}
