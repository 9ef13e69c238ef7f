package nav2

import (
	"math"

	"gonum.org/v1/gonum/num/quat"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

func (s *Set) truncatePathLocal() bt.Spec {
	return bt.Spec{
		Name: "TruncatePathLocal", Instant: true, New: s.newTruncatePathLocal,
		Doc: "Cuts out the part of a path that is around the robot, as in Nav2. It fails if TF does not have the robot.",
		Ports: []bt.Port{
			pathPort("input_path", "The path."),
			{Name: "distance_forward", Type: amount, Default: "8.0", Doc: "How much to keep after the pose nearest the robot, in metres along the path."},
			{Name: "distance_backward", Type: amount, Default: "4.0", Doc: "How much to keep before it."},
			{Name: "robot_frame", Type: bt.String, Doc: baseFramePort.Doc},
			{Name: "transform_tolerance", Type: bt.Double, Default: "0.2", Doc: "Ignored: a tick never waits for TF."},
			{Name: "pose", Type: poseType, Tolerant: true, Doc: "A pose to use in place of the robot's. One that names no frame is in the path's."},
			{Name: "angular_distance_weight", Type: amount, Default: "0.0", Doc: "How many metres a radian of heading counts for, in finding the nearest pose."},
			{Name: "max_robot_pose_search_dist", Type: amount, Doc: "For a path that crosses itself: how far past the last nearest pose to look for the next. By default the whole path is searched."},
			outPort("output_path", pathType, "That part."),
		},
	}
}

func (s *Set) newTruncatePathLocal(c *bt.Config) (bt.Behavior, error) {
	in, given, out := bt.Input[path](c, "input_path"), bt.Input[rosmsg.Message](c, "pose"), newOutput(c, "output_path")
	forward, backward := bt.Input[float64](c, "distance_forward"), bt.Input[float64](c, "distance_backward")
	weight, search := bt.Input[float64](c, "angular_distance_weight"), bt.Input[float64](c, "max_robot_pose_search_dist")
	robot, newPath := s.newLocator(c, "", "robot_frame"), change{cell: cellOf(c, "input_path")}
	robot.needs = func() (string, string) {
		frame := peek(in).frame(robot.global.guess())
		if pose := peek(given); pose != nil {
			return frame, frameOf(pose, frame)
		}
		return frame, robot.base.guess()
	}
	centre := func(n *bt.Node, frame string) (tf.Transform, error) {
		pose, err := readFramed(n, given)
		if err != nil {
			return robot.robotIn(n, frame)
		}
		pose, err = poseIn(robot.Listener, frame, pose, frame)
		return transformOf(pose), err
	}
	type cut struct {
		first, last   int
		read, written uint64 // the versions of the keys
	}
	var nearest int
	var done cut
	return step(func(n *bt.Node) error {
		p := orZero(n, in)
		if len(p.poses) == 0 {
			out.write(n, p.with([]rosmsg.Message{}))
			return nil
		}
		at, err := centre(n, p.frame(robot.global.name(n)))
		if err != nil {
			return err
		}
		from, to := 0, len(p.poses)-1
		if limit, err := read(n, search); err == nil && !math.IsInf(limit, 1) {
			if !newPath.happened() {
				from = min(nearest, to)
			}
			to = p.track.reach(from, 1, limit)
		}
		here, perRadian := originOf(at), weight.Must(n)
		nearest = from + least(to+1-from, func(i int) float64 {
			if perRadian == 0 {
				return here.to(p.track[from+i])
			}
			return math.Hypot(here.to(p.track[from+i]), perRadian*angleBetween(at.Rotation, transformOf(p.poses[from+i]).Rotation))
		})
		wanted := cut{p.track.reach(nearest, -1, backward.Must(n)), p.track.reach(nearest, 1, forward.Must(n)), in.Version() + 1, out.Version()}
		if wanted != done {
			out.write(n, p.with(p.poses[wanted.first:wanted.last+1]))
			done, done.written = wanted, out.Version()
		}
		return nil
	}), nil
}

// angleBetween is that of the shorter turn from one orientation to another.
func angleBetween(a, b quat.Number) float64 {
	turn := quat.Mul(quat.Conj(a), b)
	return 2 * math.Atan2(math.Hypot(turn.Imag, math.Hypot(turn.Jmag, turn.Kmag)), math.Abs(turn.Real))
}
