package bind

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

const (
	defaultFrame    = "map"
	geometryPackage = "geometry_msgs/"
	sensorPackage   = "sensor_msgs/"
)

// geometry completes a message that ports have filled in: a place gets a frame, and a quaternion the length 1.
type geometry struct {
	chosen bool // the frame is not just the default, so it is also for vectors and velocities
	given  []givenPart
}

// givenPart is a path that has been filled in.
type givenPart struct {
	path  string
	frame string // that its value came in, if the field has no header to keep it
}

// note adds the paths that a port's value fills in. around is the frame of the message that the value is a part of.
func (g *geometry) note(path string, f *rosmsg.Field, v any, around string) error {
	if text, ok := v.(literal.Bare); ok {
		v = string(text)
	}
	if text, ok := v.(string); ok && literal.IsRecord(text) {
		v, _ = literal.Parse(text)
	}
	if record, _ := v.(literal.Record); len(record) > 0 && f.Type != nil && f.Shape == rosmsg.Single && !f.Type.IsPose() && f.Type.PoseList() == nil {
		for name, inner := range record {
			if field, err := f.Type.Field(name); err == nil { // or else it has not been converted
				if err = g.note(join(path, name), field, inner, around); err != nil {
					return err
				}
			}
		}
		return nil
	}
	own, err := f.DroppedFrame(v)
	if !isPlace(f.Type) {
		around = ""
	}
	array, _, _ := strings.Cut(path, "[")
	g.given = append(g.given, givenPart{array, cmp.Or(own, around)})
	return err
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// within reports whether path is outer, or a part of it.
func within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (outer == "" || rest == "" || rest[0] == '.')
}

// complete changes m in place. frame is that of the nearest header above it, or else the leaf's.
func (g *geometry) complete(m rosmsg.Message, t *rosmsg.Type, path, frame string) {
	for _, f := range t.Fields {
		if m[f.Name] == nil { // in an element of an array that is set field by field
			m[f.Name] = f.Zero()
		}
	}
	if t.Name == geometryPackage+"msg/Quaternion" {
		normalise(m)
	}
	if header := headerOf(m); header != nil {
		if header["frame_id"] == "" {
			header["frame_id"] = g.frameFor(m, t, path, frame)
		}
		frame = cmp.Or(header.Text("frame_id"), frame)
	}
	for _, f := range t.Fields {
		if f.Type == nil {
			continue
		}
		for _, inner := range messagesIn(m, f) {
			if inner != nil {
				g.complete(inner, f.Type, join(path, f.Name), frame)
			}
		}
	}
}

func messagesIn(m rosmsg.Message, f *rosmsg.Field) []rosmsg.Message {
	if f.Shape == rosmsg.Single {
		return []rosmsg.Message{m.Sub(f.Name)}
	}
	return m.List(f.Name)
}

func headerOf(m rosmsg.Message) rosmsg.Message {
	if header := m.Sub("header"); header["frame_id"] != nil {
		return header
	}
	return nil
}

// frameFor returns the frame for a header that names none. A pose that nothing has filled in gets none, since
// it would then be the origin of the map. A list of stamped poses takes the frame of its first.
func (g *geometry) frameFor(m rosmsg.Message, t *rosmsg.Type, path, frame string) string {
	framed := g.chosen && strings.HasPrefix(t.Name, geometryPackage) || t.Name == geometryPackage+"msg/QuaternionStamped"
	for _, f := range t.Fields {
		at := join(path, f.Name)
		if f.Name == "header" || !framed && !isPlace(f.Type) {
			continue
		}
		own, given := "", false
		for _, p := range g.given {
			if within(p.path, at) || within(at, p.path) {
				own, given = cmp.Or(own, p.frame), true
			}
		}
		if inner := messagesIn(m, f); given && len(inner) > 0 {
			return cmp.Or(headerOf(inner[0]).Text("frame_id"), own, frame)
		} else if given {
			return cmp.Or(own, frame)
		}
	}
	if g.chosen && path == "" {
		return frame
	}
	return ""
}

// isPlace reports whether t has a point in it. t may be nil.
func isPlace(t *rosmsg.Type) bool {
	if t == nil {
		return false
	}
	switch strings.TrimPrefix(t.Name, geometryPackage+"msg/") {
	case "Point", "Point32", "Pose2D":
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f *rosmsg.Field) bool { return isPlace(f.Type) })
}

// normalise gives a quaternion the length 1. All zeros stand for no rotation.
func normalise(q rosmsg.Message) {
	const rounding = 1e-9
	length := math.Hypot(math.Hypot(q.Float("x"), q.Float("y")), math.Hypot(q.Float("z"), q.Float("w")))
	switch {
	case length == 0:
		q["w"] = 1.0
	case math.Abs(length-1) > rounding && !math.IsInf(length, 0):
		for _, axis := range []string{"x", "y", "z", "w"} {
			q[axis] = q.Float(axis) / length
		}
	}
}
