package nav2

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

// This file has the types of the ports. Their values share memory with the keys, so nothing changes one in place.

var (
	poseType  = bt.NewType("pose", readPose)
	pathType  = bt.NewType("path", readPath)
	goalsType = bt.NewType("poses", readGoals)
	amount    = numberType(0, "0 or more")
	frequency = numberType(math.SmallestNonzeroFloat64, "a rate above 0")

	asPose, asPath = converter("geometry_msgs/PoseStamped"), converter("nav_msgs/Path")
)

func numberType(least float64, want string) *bt.Type {
	return bt.NewType("double", func(v bt.Value) (float64, error) {
		x, err := v.AsDouble()
		if err == nil && !(x >= least) {
			err = fmt.Errorf("%v is not %s", x, want)
		}
		return x, err
	})
}

// converter takes for a built-in type whatever a field of that type takes.
func converter(typeName string) func(any) (rosmsg.Message, error) {
	whole := sync.OnceValues(func() (*rosmsg.Field, error) {
		typ, err := rosmsg.Embedded().Message(typeName)
		if err != nil {
			return nil, err
		}
		return typ.Field("")
	})
	return func(v any) (rosmsg.Message, error) {
		f, err := whole()
		if err == nil {
			v, err = f.Convert(v)
		}
		m, _ := v.(rosmsg.Message)
		return m, err
	}
}

func readPose(v bt.Value) (rosmsg.Message, error) {
	pose, err := asPose(v.Any())
	if err == nil && !pointOf(pose).finite() {
		err = errors.New("the position is not finite")
	}
	return pose, err
}

// path is a nav_msgs/Path. The zero value is an empty one.
type path struct {
	header rosmsg.Message
	poses  []rosmsg.Message
	track  Track
	length float64
}

func readPath(v bt.Value) (p path, err error) {
	m, _ := v.Any().(rosmsg.Message)
	// A planner's path is taken as it is, since to convert thousands of poses would hold up the loop.
	if poses, _ := m["poses"].([]rosmsg.Message); len(poses) == 0 || m.Sub("header") == nil || poses[0].Sub("pose.position") == nil {
		if m, err = asPath(v.Any()); err != nil {
			return p, err
		}
	}
	p = path{header: m.Sub("header"), poses: m.List("poses"), track: TrackOf(m)}
	if i := slices.IndexFunc(p.track, func(at point) bool { return !at.finite() }); i >= 0 {
		return p, fmt.Errorf("the position of pose %d is not finite", i)
	}
	p.length = p.track.length()
	return p, nil
}

// frame is that of the header, or else of the first pose.
func (p path) frame(unnamed string) string {
	if frame := p.header.Text("frame_id"); frame != "" || len(p.poses) == 0 {
		return frameOf(rosmsg.Message{"header": p.header}, unnamed)
	}
	return frameOf(p.poses[0], unnamed)
}

// pose returns one of the poses, with the path's frame if it names none.
func (p path) pose(i int) rosmsg.Message { return framed(p.poses[i], p.header.Text("frame_id")) }

// with returns the message of a like path that has other poses.
func (p path) with(poses []rosmsg.Message) rosmsg.Message {
	return rosmsg.Message{"header": headerOr(p.header), "poses": slices.Clip(poses)}
}

func headerOr(header rosmsg.Message) rosmsg.Message {
	if header == nil {
		return rosmsg.Message{"stamp": rosmsg.Span(0), "frame_id": ""}
	}
	return header
}

// framed gives a frame to a pose that names none.
func framed(pose rosmsg.Message, frame string) rosmsg.Message {
	if frame != "" && pose.Text("header.frame_id") == "" {
		pose = maps.Clone(pose)
		pose["header"] = rosmsg.Message{"stamp": rosmsg.Span(pose.Duration("header.stamp")), "frame_id": frame}
	}
	return pose
}

// goals is a list of poses, which may have come as a nav_msgs/Goals.
type goals struct {
	poses  []rosmsg.Message
	header rosmsg.Message // nil for a plain list
}

func readGoals(v bt.Value) (g goals, _ error) {
	p, err := readPath(v)
	for i := range p.poses {
		g.poses = append(g.poses, p.pose(i))
	}
	if list, _ := v.Field("goals"); !list.IsNone() {
		g.header = headerOr(p.header)
	}
	return g, err
}

// with returns other poses in the shape that these came in.
func (g goals) with(poses []rosmsg.Message) any {
	if poses = append([]rosmsg.Message{}, poses...); g.header == nil {
		return poses
	}
	return rosmsg.Message{"header": g.header, "goals": poses}
}
