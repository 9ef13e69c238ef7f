package listfile

import (
	"slices"
	"strings"
	"unicode"

	"bt_executor/internal/literal"
	"bt_executor/internal/spelling"
)

// columnName is the same for all the ways to write a name: Max Temp, max-temp and max_temp.
func columnName(text string) string {
	between := func(c rune) bool { return unicode.IsSpace(c) || c == '-' || c == '_' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), between), "_")
}

// lacking returns the wanted columns that are not among these.
func (r *reader) lacking(columns []string) []Column {
	return slices.DeleteFunc(slices.Clone(r.wanted), func(c Column) bool {
		name := columnName(c.Name)
		return slices.Contains(columns, name) || name == poseColumn && hasPoseParts(columns)
	})
}

// readColumns gives the cells their meaning. Only one of a wanted column can be an error, so that a column of notes may hold anything.
func (r *reader) readColumns() {
	if len(r.columns)+len(r.Items) == 0 {
		return
	}
	for _, c := range r.lacking(r.columns) {
		advice := spelling.Hint(c.Name, r.columns)
		if columnName(c.Name) == poseColumn {
			advice = ", nor x, y and yaw" + advice
		}
		r.Errorf(r.columnsLine, "there is no column %.80q%s", c.Name, advice)
	}
	if len(r.Errors) > 0 {
		return
	}
	needed, texts := map[string]bool{}, wordyColumns(r.Items)
	for _, c := range r.wanted {
		name := columnName(c.Name)
		needed[name], texts[name] = true, texts[name] || c.Text
	}
	if needed[poseColumn] {
		texts[poseColumn] = false
		for _, part := range poseParts {
			needed[part], texts[part] = true, false
		}
	}
	marks := decimalMarksOf(r.Items, texts, r.semicolons)
	for i, item := range r.Items {
		if row, ok := item.(literal.Record); ok && len(r.Errors) < maxErrors {
			r.readCells(r.Lines[i], row, marks, needed)
		}
	}
}

func (r *reader) readCells(line int, row literal.Record, marks decimalMarks, needed map[string]bool) {
	before := len(r.Errors)
	for name, value := range sortedCells(row) {
		if cell, err := marks.mend(name, string(value)); err == nil {
			row[name] = literal.Bare(cell)
		} else if row[name] = string(value); needed[name] { // as a string it is no number
			r.Errorf(line, "column %s: %v", name, err)
		}
	}
	if err := completePoses(row, r.frame, needed); err != nil && needed[poseColumn] && len(r.Errors) == before {
		r.Errorf(line, "%v", err)
	}
	for _, c := range r.wanted {
		if value := row[columnName(c.Name)]; value != nil {
			row[c.Name] = value
		}
	}
}
