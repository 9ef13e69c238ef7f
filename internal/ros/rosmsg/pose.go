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

// PoseList returns the array of a type that has just a header and poses, as Path, PoseArray and Goals do, or else nil.
func (t *Type) PoseList() *Field {
	if len(t.Fields) == 2 && t.Fields[0].Name == "header" && t.Fields[1].Shape != Single && t.Fields[1].Type.IsPose() {
		return t.Fields[1]
	}
	return nil
}

// Poses returns the poses at a path of m, which leads to an array, or to the Goals that Nav2 has in its place from Kilted on.
func (m Message) Poses(path string) []Message {
	if goals := m.Sub(path); goals != nil {
		return goals.List("goals")
	}
	return m.List(path)
}

// DroppedFrame returns the frame of the stamped poses in v, if f takes them without their headers, and otherwise "".
func (f *Field) DroppedFrame(v any) (frame string, _ error) {
	if f.Type != nil && f.Shape == Single && f.Type.PoseList() != nil {
		f = f.Type.PoseList()
	}
	if f.Type == nil || f.Type.Name != poseType {
		return "", nil
	}
	for _, pose := range posesIn(v) {
		own := ""
		if m, ok := asMessage(pose); ok {
			own = fmt.Sprint(frameOf(m))
		} else if p, err := literal.ParsePose(fmt.Sprint(pose)); err == nil {
			own = p.Frame
		}
		if own != "" && frame != "" && own != frame {
			return "", fmt.Errorf("the poses are in %.40q and %.40q, but this message has one frame for all", frame, own)
		}
		frame = cmp.Or(frame, own)
	}
	return frame, nil
}

// posesIn lists the poses of whatever a field takes for one or more.
func posesIn(v any) (poses []any) {
	switch v.(type) {
	case string, literal.Bare:
		_, text := cutListHeader(fmt.Sprint(v))
		poses, _ = literal.ParsePoseList(text)
		return poses
	}
	if m, _ := asMessage(v); m["poses"] != nil && frameOf(m) == "" {
		return posesIn(m["poses"])
	}
	list, isList := asArray(asPoses(v))
	for i := 0; isList && i < list.Len(); i++ {
		poses = append(poses, list.Index(i).Interface())
	}
	return poses
}

// asPoseList takes a list of poses, or another message of them, for a type with a PoseList.
func (t *Type) asPoseList(v any) any {
	name := t.PoseList().Name
	m, isMessage := asMessage(v)
	if _, isList := asArray(v); isList || m["pose"] != nil {
		return Message{name: v}
	}
	if list := listOf(m); isMessage && m[name] == nil && list != nil {
		return Message{"header": m["header"], name: list}
	}
	return v
}

// around returns a message of a type with a PoseList that has some poses, and the header of the first.
func (t *Type) around(poses []Message) Message {
	m := Message{t.PoseList().Name: poses}
	if len(poses) > 0 {
		m["header"] = poses[0]["header"]
	}
	return m
}

func listOf(m Message) any {
	if m["poses"] != nil {
		return m["poses"]
	}
	return m["goals"]
}

// parsePoseList reads poses, before which Nav2 writes the list's own stamp and frame.
func (t *Type) parsePoseList(text string, room *allowance) (any, error) {
	header, poses := cutListHeader(text)
	return t.convert(Message{"header": header, t.PoseList().Name: literal.Bare(poses)}, room)
}

// cutListHeader returns a nil header, and all of text, unless that starts with a list's own stamp and frame.
func cutListHeader(text string) (header any, poses string) {
	if fields := strings.SplitN(text, ";", 3); len(fields) == 3 && isPoseText(text) {
		head, err := ParsePose(fields[0] + ";" + fields[1] + ";0;0;0;0;0;0;1")
		if err == nil && len(literal.Split(fields[2], ';'))%9 == 0 {
			return head["header"], fields[2]
		}
	}
	return nil, text
}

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
	list, ok := asArray(listOf(m))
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
