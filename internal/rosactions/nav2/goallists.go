package nav2

import (
	"errors"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

var (
	inputGoalsPort  = bt.Port{Name: "input_goals", Type: goalsType, Required: true, Doc: "A list of poses, or a nav_msgs/Goals."}
	outputGoalsPort = outPort("output_goals", goalsType, "The result, which is a nav_msgs/Goals if the input is one.")

	asRoute   = converter("nav2_msgs/Route")
	routeType = bt.NewType("route", func(v bt.Value) (rosmsg.Message, error) { return asRoute(v.Any()) })
)

func goalListActions() []bt.Spec {
	startsEmpty := inputGoalsPort
	startsEmpty.Tolerant, startsEmpty.Doc = true, startsEmpty.Doc+" A key with no value is an empty list."
	return []bt.Spec{{
		Name: "AppendGoalPoseToGoals", Instant: true, Steady: true, New: appendGoal,
		Doc:   "Adds a pose to the end of a list of goals, as in Nav2.",
		Ports: []bt.Port{startsEmpty, {Name: "goal_pose", Type: poseType, Required: true, Doc: "The pose."}, outputGoalsPort},
	}, {
		Name: "GetNextFewGoals", Instant: true, Steady: true, New: nextFewGoals,
		Doc:   "Writes the first few of a list of goals, as in Nav2. It fails if the list is empty.",
		Ports: []bt.Port{startsEmpty, {Name: "num_goals", Type: bt.Uint, Required: true, Doc: "How many, at most."}, outputGoalsPort},
	}, {
		Name: "ExtractRouteNodesAsGoals", Instant: true, Steady: true, New: routeAsGoals,
		Doc: "Makes a goal of each node of a route, as in Nav2. It fails if the route is empty.",
		Ports: []bt.Port{
			{Name: "route", Type: routeType, Required: true, Tolerant: true, Doc: "A nav2_msgs/Route. A key with no value is an empty one."},
			outPort("goals", goalsType, "The goals, as a nav_msgs/Goals."),
		},
	}}
}

func appendGoal(c *bt.Config) (bt.Behavior, error) {
	in, port := bt.Input[goals](c, inputGoalsPort.Name), bt.Input[rosmsg.Message](c, "goal_pose")
	return calculation(c, outputGoalsPort.Name, func(n *bt.Node) (any, error) {
		g := orZero(n, in)
		pose, err := readFramed(n, port)
		return g.with(append(slices.Clip(g.poses), pose)), err
	}), nil
}

func nextFewGoals(c *bt.Config) (bt.Behavior, error) {
	in, count := bt.Input[goals](c, inputGoalsPort.Name), bt.Input[int](c, "num_goals")
	return calculation(c, outputGoalsPort.Name, func(n *bt.Node) (any, error) {
		g := orZero(n, in)
		if len(g.poses) == 0 {
			return nil, errors.New("there are no goals")
		}
		return g.with(g.poses[:min(count.Must(n), len(g.poses))]), nil
	}), nil
}

func routeAsGoals(c *bt.Config) (bt.Behavior, error) {
	in := bt.Input[rosmsg.Message](c, "route")
	return calculation(c, "goals", func(n *bt.Node) (any, error) {
		route := orZero(n, in)
		g := goals{header: route.Sub("header")}
		for _, node := range route.List("nodes") {
			at := tf.Planar(node.Float("position.x"), node.Float("position.y"), 0)
			g.poses = append(g.poses, poseStamped(at, g.header.Text("frame_id"), g.header.Sub("stamp")))
		}
		if len(g.poses) == 0 {
			return nil, errors.New("the route is empty")
		}
		return g.with(g.poses), nil
	}), nil
}
