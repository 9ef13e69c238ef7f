package literal

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// PoseForms is advice for an error.
const PoseForms = "write x;y;yaw, or stamp_ns;frame;x;y;z;qx;qy;qz;qw"

const nav2PoseFields = 9

// Pose is a position and an orientation, with a header if it was written as Nav2 does.
type Pose struct {
	Position    [3]float64 // x, y, z
	Orientation [4]float64 // x, y, z, w

	Stamped bool
	Stamp   time.Duration // since the epoch
	Frame   string
}

// ParsePose reads x;y;yaw, or Nav2's nine fields. Every number must be finite.
func ParsePose(text string) (Pose, error) { return poseOf(poseFields(text)) }

func poseOf(fields []string) (p Pose, err error) {
	if len(fields) == nav2PoseFields {
		n, _ := ParseNumber(fields[0])
		stamp, whole := n.Int()
		if _, notNumber := ParseNumber(fields[1]); !whole || notNumber == nil {
			return p, fmt.Errorf("nine fields start with a whole stamp and a frame; %s, and | between the poses of a list", PoseForms)
		}
		p.Stamped, p.Stamp, p.Frame, fields = true, time.Duration(stamp), fields[1], fields[2:]
	} else if len(fields) != 3 {
		return p, fmt.Errorf("%s, with semicolons between the numbers and | between the poses of a list", PoseForms)
	}
	var numbers [7]float64
	for i, field := range fields {
		n, err := ParseNumber(field)
		switch {
		case strings.Contains(field, ","):
			return p, fmt.Errorf("%.40q has a comma; write decimals with a point", field)
		case err != nil || !n.Finite():
			return p, fmt.Errorf("%.40q is not a finite number", field)
		}
		numbers[i] = n.float
	}
	if !p.Stamped {
		sin, cos := math.Sincos(numbers[2] / 2)
		numbers = [7]float64{numbers[0], numbers[1], 0, 0, 0, sin, cos}
	}
	p.Position, p.Orientation = [3]float64(numbers[:3]), [4]float64(numbers[3:])
	return p, nil
}

func poseFields(text string) []string {
	fields := strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ";"), ";")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// nav2Poses cuts text after every nine fields, as Nav2 writes a list of poses. It returns nil unless text starts with such a pose.
func nav2Poses(text string) (poses []any) {
	fields := poseFields(text)
	if len(fields)%nav2PoseFields != 0 {
		return nil
	}
	if _, err := poseOf(fields[:nav2PoseFields]); err != nil {
		return nil
	}
	for ; len(fields) > 0; fields = fields[nav2PoseFields:] {
		poses = append(poses, Bare(strings.Join(fields[:nav2PoseFields], ";")))
	}
	return poses
}
