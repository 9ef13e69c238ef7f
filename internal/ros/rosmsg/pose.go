package rosmsg

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"bt_executor/internal/literal"
)

const (
	poseType        = "geometry_msgs/msg/Pose"
	poseStampedType = "geometry_msgs/msg/PoseStamped"
	maxPoses        = 50_000 // in one text
)

// IsPose reports whether t is a Pose or a PoseStamped. t may be nil.
func (t *Type) IsPose() bool { return t != nil && (t.Name == poseType || t.Name == poseStampedType) }

// ParsePose reads x;y;yaw, which has no header, or Nav2's nine fields as a PoseStamped.
func ParsePose(text string) (Message, error) {
	p, err := literal.ParsePose(text)
	if err != nil {
		return nil, fmt.Errorf("%.80q is not a pose: %w", text, err)
	}
	m := Message{"pose": Message{
		"position":    Message{"x": p.Position[0], "y": p.Position[1], "z": p.Position[2]},
		"orientation": Message{"x": p.Orientation[0], "y": p.Orientation[1], "z": p.Orientation[2], "w": p.Orientation[3]},
	}}
	if p.Stamped {
		m["header"] = Message{"stamp": Span(p.Stamp), "frame_id": p.Frame}
	}
	return m, nil
}

// isPoseText tells x;y;yaw and its like from YAML.
func isPoseText(text string) bool {
	return !literal.IsRecord(text) && !literal.IsList(text) && (!strings.Contains(text, ":") || strings.Contains(text, ";"))
}

// asPose takes a Pose and a PoseStamped for each other, and a list of a pose's numbers for either.
func (t *Type) asPose(v any) (any, error) {
	if text, ok := poseNumbers(v); ok {
		var err error
		if v, err = ParsePose(text); err != nil {
			return nil, err
		}
	}
	m, ok := asMessage(v)
	switch pose, stamped := m["pose"]; {
	case !ok:
		return nil, fmt.Errorf("%w; %s", mismatch("a "+t.Name, v), literal.PoseForms)
	case stamped && t.Name == poseType:
		return pose, nil
	case t.Name == poseStampedType && !stamped && (m["position"] != nil || m["orientation"] != nil):
		return Message{"pose": m}, nil
	}
	return v, nil
}

// poseNumbers spells [x, y, yaw] as x;y;yaw.
func poseNumbers(v any) (text string, ok bool) {
	array, ok := asArray(v)
	if !ok || array.Len() != 3 {
		return "", false
	}
	fields := make([]string, array.Len())
	for i := range fields {
		fields[i] = fmt.Sprint(array.Index(i).Interface())
		if _, err := literal.ParseNumber(fields[i]); err != nil {
			return "", false
		}
	}
	return strings.Join(fields, ";"), true
}

// asPoses takes a Path, a PoseArray or one pose for a list of poses.
func asPoses(v any) any {
	if _, one := poseNumbers(v); one {
		return []any{v}
	}
	m, ok := asMessage(v)
	if !ok {
		return v
	}
	list, ok := asArray(m["poses"])
	if !ok {
		return []any{v}
	}
	poses := make([]any, list.Len())
	for i := range poses {
		poses[i] = inFrame(list.Index(i).Interface(), frameOf(m))
	}
	return poses
}

func frameOf(m Message) any {
	header, _ := asMessage(m["header"])
	return cmp.Or(header["frame_id"], any(""))
}

// inFrame returns a pose of a list with the list's frame, unless it names its own.
func inFrame(pose, frame any) any {
	m, ok := asMessage(pose)
	if !ok {
		m, _ = ParsePose(fmt.Sprint(pose))
	}
	if m == nil || frameOf(m) != "" {
		return pose
	}
	header := Message{}
	if old, ok := asMessage(m["header"]); ok {
		maps.Copy(header, old)
	}
	header["frame_id"] = frame
	if m["pose"] == nil && m["header"] == nil {
		return Message{"header": header, "pose": m}
	}
	m = maps.Clone(m)
	m["header"] = header
	return m
}
