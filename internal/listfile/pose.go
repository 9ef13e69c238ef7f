package listfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"bt_executor/internal/literal"
)

// A row that has the three parts, and no such column, gets that too.
const poseColumn = "pose"

var poseParts, frameColumns = []string{"x", "y", "yaw"}, []string{"frame", "frame_id"}

func hasPoseParts(columns []string) bool {
	return !slices.ContainsFunc(poseParts, func(part string) bool { return !slices.Contains(columns, part) })
}

func textOf(cell any) string {
	if cell == nil {
		return ""
	}
	return fmt.Sprint(cell)
}

// completePoses gives a row its pose, and each pose in a needed column the row's frame, or else the file's.
func completePoses(row literal.Record, frame string, needed map[string]bool) error {
	for _, name := range frameColumns {
		frame = cmp.Or(textOf(row[name]), frame)
	}
	parts, where := partsOfPose(row)
	if _, isMessage := row[poseColumn].(literal.Record); parts == nil && isMessage && frame != "" {
		return fmt.Errorf("the frame %.40q cannot be added to this pose; write it as x;y;yaw, or give it a header", frame)
	}
	if parts != nil {
		if err := checkPose(parts, where); err != nil {
			return err
		}
		row[poseColumn] = literal.Bare(strings.Trim(strings.Join(parts, ";"), ";"))
	}
	for name, cell := range row {
		if frame == "" || !needed[name] && name != poseColumn {
			continue
		}
		if p, err := literal.ParsePose(textOf(cell)); err == nil && !p.Stamped {
			row[name] = literal.Bare(fmt.Sprintf("0;%s;%v;%v;0;0;0;%v;%v", frame, p.Position[0], p.Position[1], p.Orientation[2], p.Orientation[3]))
		}
	}
	return nil
}

// partsOfPose returns x, y and yaw, however the row gives them, or nil if it does not. where goes before a part's name in an error.
func partsOfPose(row literal.Record) (parts []string, where string) {
	named := func(fields literal.Record) (parts []string) {
		for _, name := range poseParts {
			if fields[name] == nil {
				return nil
			}
			parts = append(parts, textOf(fields[name]))
		}
		return parts
	}
	switch pose := row[poseColumn].(type) {
	case literal.Record:
		if len(pose) == len(poseParts) {
			parts = named(pose)
		}
	case []any:
		for _, part := range pose {
			parts = append(parts, textOf(part))
		}
	default:
		if textOf(pose) == "" {
			return named(row), "column"
		}
		parts = literal.Split(textOf(pose), ';')
	}
	if len(parts) != len(poseParts) {
		return nil, ""
	}
	return parts, "the pose's"
}

// checkPose takes parts that are all empty too.
func checkPose(parts []string, where string) error {
	const fullTurn = 6.3 // as people round it
	if strings.Join(parts, "") == "" {
		return nil
	}
	for i, name := range poseParts {
		if n, err := literal.ParseNumber(parts[i]); err != nil || !n.Finite() {
			return fmt.Errorf("%s %s: %.40q is not a number", where, name, parts[i])
		} else if name == "yaw" && math.Abs(n.Float()) > fullTurn {
			return fmt.Errorf("%s yaw: %.40s is more than a full turn; write it in radians, not degrees", where, parts[i])
		}
	}
	return nil
}
