package listfile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"bt_executor/internal/literal"
	"bt_executor/internal/spelling"
)

// A list that has the three parts, and no such column, gets that too.
const poseColumn, frameColumn = "pose", "frame"

var poseParts = []string{"x", "y", "yaw"}

// columnName is the same for all the ways to write a name: Max Temp, max-temp and max_temp.
func columnName(text string) string {
	between := func(c rune) bool { return unicode.IsSpace(c) || c == '-' || c == '_' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), between), "_")
}

func makesPose(columns []string) bool {
	return !slices.Contains(columns, poseColumn) && !slices.ContainsFunc(poseParts, func(part string) bool { return !slices.Contains(columns, part) })
}

// lacking returns the wanted columns that are not among these.
func (r *reader) lacking(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(r.wanted), func(name string) bool {
		name = columnName(name)
		return slices.Contains(columns, name) || name == poseColumn && makesPose(columns)
	})
}

// readColumns gives the cells their meaning. Only one of a wanted column can be an error, so that a column of notes may hold anything.
func (r *reader) readColumns() {
	if len(r.columns)+len(r.Items) == 0 {
		return
	}
	for _, name := range r.lacking(r.columns) {
		advice := spelling.Hint(name, r.columns)
		if columnName(name) == poseColumn {
			advice = ", nor x, y and yaw" + advice
		}
		r.Errorf(r.columnsLine, "there is no column %.80q%s", name, advice)
	}
	if len(r.Errors) > 0 {
		return
	}
	needed, posed := map[string]bool{}, makesPose(r.columns)
	for _, name := range r.wanted {
		needed[columnName(name)] = true
	}
	for _, part := range poseParts {
		needed[part] = needed[part] || posed && needed[poseColumn]
	}
	marks := decimalMarksOf(r.Items)
	for i, item := range r.Items {
		row, _ := item.(literal.Record)
		before := len(r.Errors)
		for name, value := range sortedCells(row) {
			if cell, err := marks.mend(string(value)); err == nil {
				row[name] = literal.Bare(cell)
			} else if row[name] = string(value); needed[name] { // as a string it is no number
				r.Errorf(r.Lines[i], "column %s: %v", name, err)
			}
		}
		if posed && row != nil && len(r.Errors) == before {
			if pose, err := poseOf(row); err == nil {
				row[poseColumn] = pose
			} else if needed[poseColumn] {
				r.Errorf(r.Lines[i], "%v", err)
			}
		}
		for _, name := range r.wanted {
			if value := row[columnName(name)]; value != nil {
				row[name] = value
			}
		}
		if len(r.Errors) >= maxErrors {
			return
		}
	}
}

// poseOf spells the pose of a row. It is empty if all its parts are.
func poseOf(row literal.Record) (literal.Bare, error) {
	parts := make([]string, len(poseParts))
	for i, name := range poseParts {
		if row[name] != nil {
			parts[i] = fmt.Sprint(row[name])
		}
	}
	if strings.Join(parts, "") == "" {
		return "", nil
	}
	for i, name := range poseParts {
		const fullTurn = 6.3 // as people round it
		if n, err := literal.ParseNumber(parts[i]); err != nil || !n.Finite() {
			return "", fmt.Errorf("column %s: %.40q is not a number", name, parts[i])
		} else if name == "yaw" && math.Abs(n.Float()) > fullTurn {
			return "", fmt.Errorf("column yaw: %.40s is more than a full turn; write it in radians, not degrees", parts[i])
		}
	}
	text := strings.Join(parts, ";")
	if frame := row[frameColumn]; frame != nil && fmt.Sprint(frame) != "" {
		p, _ := literal.ParsePose(text) // its numbers are good
		text = fmt.Sprintf("0;%s;%s;%s;0;0;0;%v;%v", frame, parts[0], parts[1], p.Orientation[2], p.Orientation[3])
	}
	return literal.Bare(text), nil
}
