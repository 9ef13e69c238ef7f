package bind

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

const (
	poseType        = "geometry_msgs/msg/Pose"
	poseStampedType = "geometry_msgs/msg/PoseStamped"
	nav2PoseFields  = 9
	maxPoses        = 50_000 // in one text
	poseForms       = "write x;y;yaw, or stamp_ns;frame;x;y;z;qx;qy;qz;qw"
)

var poseNumbers = []string{"position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z", "orientation.w"}

func isPose(f *rosmsg.Field) bool {
	return f.Type != nil && (f.Type.Name == poseType || f.Type.Name == poseStampedType)
}

// convert is Field.Convert, which for a field of poses also takes the pose literals,
// and a Pose and a PoseStamped for each other. frame is for a pose that names none.
func convert(f *rosmsg.Field, v any, frame string) (any, error) {
	switch {
	case !isPose(f):
		return f.Convert(v)
	case f.Shape == rosmsg.Single:
		return convertPose(f, v, frame)
	}
	var items []any
	if text, ok := v.(string); ok && !isMessageText(text) {
		if items = splitPoses(text); len(items) > maxPoses {
			return nil, fmt.Errorf("the list has more than %d poses, which is the limit", maxPoses)
		}
	} else {
		if m, ok := v.(rosmsg.Message); ok && m["poses"] != nil { // a Path or a PoseArray
			v, frame = m["poses"], cmp.Or(m.Text("header.frame_id"), frame)
		}
		list, ok := v.([]rosmsg.Message)
		if !ok {
			converted, err := f.Convert(v)
			if err != nil {
				return nil, err
			}
			list = converted.([]rosmsg.Message)
		}
		for _, m := range list {
			items = append(items, m)
		}
	}
	for i, item := range items {
		var err error
		if items[i], err = convertPose(f.Elem(), item, frame); err != nil {
			return nil, fmt.Errorf("pose %d: %w", i+1, err)
		}
	}
	return f.Convert(items)
}

// isMessageText tells the YAML form of a message from a pose literal.
func isMessageText(text string) bool {
	return strings.Contains(text, ":") && !strings.Contains(text, ";")
}

func convertPose(f *rosmsg.Field, v any, frame string) (any, error) {
	switch given := v.(type) {
	case string:
		if !isMessageText(given) {
			m, err := ParsePose(given)
			if err != nil {
				return nil, fmt.Errorf("%.80q is not a pose: %w", given, err)
			}
			return convertPose(f, m, frame)
		}
	case rosmsg.Message:
		if pose, stamped := given["pose"]; stamped && f.Type.Name == poseType {
			v = pose
		} else if !stamped && given["header"] == nil && f.Type.Name == poseStampedType {
			v = rosmsg.Message{"pose": given}
		}
	default:
		return nil, fmt.Errorf("%.80s is not a pose: %s", fmt.Sprint(v), poseForms)
	}
	converted, err := f.Convert(v)
	if err != nil {
		return nil, err
	}
	m := converted.(rosmsg.Message)
	if f.Type.Name == poseType {
		return m, mendPose(m)
	}
	m.Set("header.frame_id", cmp.Or(m.Text("header.frame_id"), frame))
	return m, mendPose(m.Sub("pose"))
}

// mendPose refuses numbers that are not finite, and reads an orientation of all zeros as none given.
func mendPose(pose rosmsg.Message) error {
	oriented := false
	for i, path := range poseNumbers {
		x := pose.Float(path)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("the pose's %s is %v", path, x)
		}
		oriented = oriented || i >= 3 && x != 0
	}
	if !oriented {
		pose.Set("orientation.w", 1.0)
	}
	return nil
}

func poseFields(text string) []string {
	fields := strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ";"), ";")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// splitPoses cuts a list at each |, or after every nine fields as Nav2 writes it.
func splitPoses(text string) (items []any) {
	for part := range strings.SplitSeq(text, "|") {
		fields := poseFields(part)
		for len(fields) > nav2PoseFields && len(fields)%nav2PoseFields == 0 {
			items, fields = append(items, strings.Join(fields[:nav2PoseFields], ";")), fields[nav2PoseFields:]
		}
		if strings.TrimSpace(part) != "" {
			items = append(items, strings.Join(fields, ";"))
		}
	}
	return items
}

// ParsePose reads x;y;yaw, which has no header, or Nav2's nine fields as a PoseStamped.
func ParsePose(text string) (rosmsg.Message, error) {
	fields, m := poseFields(text), rosmsg.Message{}
	if len(fields) == nav2PoseFields {
		stamp, err := strconv.ParseInt(fields[0], 10, 64)
		if _, notNumber := strconv.ParseFloat(fields[1], 64); err != nil || notNumber == nil {
			return nil, fmt.Errorf("nine fields start with a whole stamp and a frame; %s, and | between the poses of a list", poseForms)
		}
		m["header"] = rosmsg.Message{"stamp": rosmsg.Span(time.Duration(stamp)), "frame_id": fields[1]}
		fields = fields[2:]
	} else if len(fields) != 3 {
		return nil, fmt.Errorf("%s, with semicolons between the numbers and | between the poses of a list", poseForms)
	}
	numbers := make([]float64, len(fields))
	for i, field := range fields {
		x, err := strconv.ParseFloat(field, 64)
		switch {
		case strings.Contains(field, ","):
			return nil, fmt.Errorf("%.40q has a comma; write decimals with a point", field)
		case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
			return nil, fmt.Errorf("%.40q is not a finite number", field)
		}
		numbers[i] = x
	}
	if len(numbers) == 3 {
		sin, cos := math.Sincos(numbers[2] / 2)
		numbers = []float64{numbers[0], numbers[1], 0, 0, 0, sin, cos}
	}
	for i, path := range poseNumbers {
		m.Set("pose."+path, numbers[i])
	}
	return m, nil
}
