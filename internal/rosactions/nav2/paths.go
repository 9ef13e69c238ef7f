package nav2

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

func (s *Set) pathActions() []bt.Spec {
	return []bt.Spec{{
		Name: "TruncatePath", Instant: true, Steady: true, New: truncatePath,
		Doc: "Ends a path short of its goal, as in Nav2. The new last pose faces the old one. Two poses are always kept.",
		Ports: []bt.Port{
			pathPort("input_path", "The path."),
			{Name: "distance", Type: amount, Default: "1.0", Doc: "How far from the goal to end, in metres and in a straight line."},
			outPort("output_path", pathType, "The shorter path."),
		},
	}, {
		Name: "GetPoseFromPath", Instant: true, Steady: true, New: getPoseFromPath,
		Doc: "Writes one pose of a path, as in Nav2. It fails if there is no such pose.",
		Ports: []bt.Port{
			pathPort("path", "The path."),
			{Name: "index", Type: bt.Int, Default: "0", Doc: "Which pose: 0 is the first, and -1 the last."},
			outPort("pose", poseType, "The pose, with the path's frame if it names none."),
		},
	}, {
		Name: "ConcatenatePaths", Instant: true, Steady: true, New: s.concatenatePaths,
		Doc:   "Joins two paths, as in Nav2. It fails if both are empty, or their frames differ.",
		Ports: []bt.Port{pathPort("input_path1", "The first path."), pathPort("input_path2", "The second."), outPort("output_path", pathType, "One after the other.")},
	}}
}

func truncatePath(c *bt.Config) (bt.Behavior, error) {
	in, distance := bt.Input[path](c, "input_path"), bt.Input[float64](c, "distance")
	return calculation(c, "output_path", func(n *bt.Node) (any, error) {
		p := orZero(n, in)
		end := len(p.poses) - 1
		last := end
		for limit := distance.Must(n); last > 1 && p.track[last].to(p.track[end]) < limit; {
			last--
		}
		poses := append([]rosmsg.Message{}, p.poses[:last+1]...)
		if last < end && p.track[last] != p.track[end] {
			from, to, at := p.track[last], p.track[end], transformOf(poses[last])
			at.Rotation = tf.Planar(0, 0, math.Atan2(to.y-from.y, to.x-from.x)).Rotation
			poses[last] = maps.Clone(poses[last])
			poses[last]["pose"] = poseStamped(at, "", nil)["pose"]
		}
		return p.with(poses), nil
	}), nil
}

func getPoseFromPath(c *bt.Config) (bt.Behavior, error) {
	in, index := bt.Input[path](c, "path"), bt.Input[int](c, "index")
	return calculation(c, "pose", func(n *bt.Node) (any, error) {
		p, i := orZero(n, in), index.Must(n)
		count := len(p.poses)
		if i < -count || i >= count {
			return nil, fmt.Errorf("a path of %d poses has none with the index %d", count, i)
		}
		return p.pose((i + count) % count), nil
	}), nil
}

func (s *Set) concatenatePaths(c *bt.Config) (bt.Behavior, error) {
	first, second, global := bt.Input[path](c, "input_path1"), bt.Input[path](c, "input_path2"), s.Settings.GlobalFrame
	return calculation(c, "output_path", func(n *bt.Node) (any, error) {
		a, b := orZero(n, first), orZero(n, second)
		switch {
		case len(a.poses)+len(b.poses) == 0:
			return nil, errors.New("both paths are empty")
		case len(a.poses) > 0 && len(b.poses) > 0 && a.frame(global) != b.frame(global):
			return nil, fmt.Errorf("one path is in the frame %.80q, and the other in %.80q", a.frame(global), b.frame(global))
		case len(a.poses) == 0 || len(b.poses) > 0 && a.header.Text("frame_id") == "":
			a.header = b.header
		}
		return a.with(slices.Concat(a.poses, b.poses)), nil
	}), nil
}
