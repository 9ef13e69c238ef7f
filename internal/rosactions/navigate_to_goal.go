package rosactions

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// baseResource is the resource of the leaves that move the robot.
const baseResource = "base"

// NavigateToGoal declares the leaf that drives to a pose. Each of its nodes is a goalLeaf.
func (s *Senders) NavigateToGoal(types *rosmsg.Registry) bt.Spec {
	return s.navigate(types, "NavigateToGoal", "Drives to a pose with Nav2, and succeeds on arrival. A halt cancels the goal, and a changed pose replaces it.",
		bt.Port{Name: "goal", Default: "{goal}", Doc: "Where to go: x;y;yaw, Nav2's nine fields, or a key with such text, a PoseStamped or a Pose."})
}

// Halt is what the engine calls when NavigateToGoal, or any other leaf that sends a goal, is interrupted.
// It gives the goal up and returns: the dispatcher cancels it, and keeps doing so until the server says that it is over.
func (g *goalLeaf) Halt(_ *bt.Node, cause string) {
	g.waypoints = g.waypointsNow()
	g.dispatcher.Abandon(g.goal, cause)
	g.goal, g.failures, g.inactive, g.feedbackErr = nil, 0, false, nil
}

// ReturnToBase declares the same leaf, for the pose of the base.
func (s *Senders) ReturnToBase(types *rosmsg.Registry) bt.Spec {
	return s.navigate(types, "ReturnToBase", "Drives to the base with Nav2, and succeeds on arrival. A halt cancels the goal.",
		bt.Port{Name: "base", Default: "{base}", Doc: "The pose of the base, in any form that NavigateToGoal takes."})
}

func (s *Senders) navigate(types *rosmsg.Registry, name, doc string, pose bt.Port) bt.Spec {
	return s.Move(types, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", nil, &bind.Derived{
		Name: name, Doc: doc,
		Set: []bt.Attr{
			{Name: "inner_actions", Value: "follow_path;spin;backup"},
			{Name: "peer_actions", Value: "navigate_through_poses"},
			{Name: "sweep_on_abort", Value: "true"},
			{Name: "resend", Value: string(resendAuto)},
		},
		Ports: []bind.DerivedPort{
			{Port: pose, To: "goal.pose"},
			{Port: bt.Port{Name: "behavior_tree", Doc: "The tree file for Nav2's navigator, if not its default."}, To: "goal.behavior_tree"},
			{Port: bt.Port{Name: "distance_remaining", Doc: "Metres left to drive, from the feedback."}, To: "feedback.distance_remaining"},
		},
	})
}

// Move completes a leaf that moves the robot through one of Nav2's actions. veto may be nil.
func (s *Senders) Move(types *rosmsg.Registry, action, typeName string, veto Veto, d *bind.Derived) bt.Spec {
	d.Base = new(s.RosAction(types, veto))
	d.Parts, _ = bind.PartsOf(types, d.Base, typeName)
	d.Set = append(d.Set,
		bt.Attr{Name: "action", Value: action}, bt.Attr{Name: "type", Value: typeName}, bt.Attr{Name: "resource", Value: baseResource},
		bt.Attr{Name: "nav2_server", Value: "true"})
	return d.Spec()
}
