package nav2

import (
	"maps"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

const (
	// The robot's way since the last tick is retraced in steps of trailStep, as far back as trailLength.
	trailStep   = 100 * time.Millisecond
	trailLength = 10 * time.Second

	// The waypoint_status values of nav2_msgs/WaypointStatus.
	waypointPending, waypointCompleted = 0, 1
)

func (s *Set) removePassedGoals() bt.Spec {
	return bt.Spec{
		Name: "RemovePassedGoals", Instant: true,
		Doc: "Drops the goals that the robot has passed from the front of a list, but never the last, as in Nav2. " +
			"A goal that it has passed since the node's last tick also counts. It fails if TF does not have the robot.",
		Ports: []bt.Port{
			inputGoalsPort, outputGoalsPort,
			{Name: "radius", Type: amount, Default: "0.5", Doc: "How near the robot must come, in metres."},
			globalFramePort, baseFramePort,
			{Name: "input_waypoint_statuses", Tolerant: true, Doc: "A list of nav2_msgs/WaypointStatus, if there is one."},
			outPort("output_waypoint_statuses", nil, "That list, with the dropped goals marked as completed."),
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			r := &passedGoals{
				in: bt.Input[goals](c, inputGoalsPort.Name), out: newOutput(c, outputGoalsPort.Name), list: change{cell: cellOf(c, inputGoalsPort.Name)},
				statusesIn: bt.Input[bt.Value](c, "input_waypoint_statuses"), statusesOut: newOutput(c, "output_waypoint_statuses"),
				radius: bt.Input[float64](c, "radius"), robot: s.locator(c),
			}
			c.OnOutdate(func() { r.looked = tf.Latest })
			return step(r.remove), nil
		},
	}
}

type passedGoals struct {
	in               *bt.Reader[goals]
	statusesIn       *bt.Reader[bt.Value]
	out, statusesOut output
	radius           *bt.Reader[float64]
	robot            *locator

	list   change
	looked time.Duration // the stamp of the robot's pose at the last tick with this list, or tf.Latest
}

func (r *passedGoals) remove(n *bt.Node) error {
	g, err := read(n, r.in)
	if err != nil {
		return err
	}
	if r.list.happened() {
		r.looked = tf.Latest
	}
	passed, err := r.count(n, g.poses)
	if err != nil {
		return err
	}
	if passed == 0 {
		r.out.write(n, r.in.Value().Any()) // as it is, so that it is no new goal
	} else {
		r.out.write(n, g.with(g.poses[passed:]))
	}
	r.list.happened() // its own write makes no other list
	if statuses := orZero(n, r.statusesIn); !statuses.IsNone() {
		r.statusesOut.write(n, completed(statuses.Any(), g.poses[:passed]))
	}
	return nil
}

// count returns how many of the goals the robot has come near, one after the other.
func (r *passedGoals) count(n *bt.Node, poses []rosmsg.Message) (passed int, _ error) {
	stamp := r.looked
	for ; passed < len(poses)-1; passed++ {
		frame, base, goal := frameOf(poses[passed], r.robot.global.name(n)), r.robot.base.name(n), pointOf(poses[passed])
		_, newest, err := r.robot.Newest(frame, base)
		if err != nil {
			return 0, lost(err)
		}
		if r.looked = newest; stamp == tf.Latest {
			stamp = newest
		}
		for stamp = min(max(stamp, newest-trailLength), newest); ; stamp = min(stamp+trailStep, newest) {
			if at, err := r.robot.Lookup(frame, base, stamp); err == nil && originOf(at).to(goal) <= r.radius.Must(n) {
				break
			}
			if stamp == newest {
				return passed, nil
			}
		}
	}
	return passed, nil
}

// completed marks the first pending status at the place of each goal.
func completed(statuses any, passed []rosmsg.Message) any {
	list := slices.Clone(rosmsg.Message{"list": statuses}.List("list"))
	if len(passed) == 0 || list == nil {
		return statuses
	}
	for _, goal := range passed {
		if i := slices.IndexFunc(list, func(s rosmsg.Message) bool {
			return s != nil && s.Int("waypoint_status") == waypointPending && pointOf(s.Sub("waypoint_pose")) == pointOf(goal)
		}); i >= 0 {
			list[i] = maps.Clone(list[i])
			list[i]["waypoint_status"] = uint8(waypointCompleted)
		}
	}
	return list
}
