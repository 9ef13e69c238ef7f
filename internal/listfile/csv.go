package listfile

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"bt_executor/internal/literal"
)

const (
	separators = ",;\t|"
	// maxTitle is how many lines that are not blank may stand above the header.
	maxTitle = 20
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (r *reader) readCSV(text string) {
	text = lineEnds.Replace(text)
	if at := strings.IndexFunc(text, func(c rune) bool { return c == utf8.RuneError || c == 0 }); at >= 0 {
		r.Errorf(1+strings.Count(text[:at], "\n"), "this line is not UTF-8; save the file as CSV UTF-8")
		return
	}
	h := r.findHeader(text)
	if h.line == 0 {
		r.Errorf(1, "the file has no header; its first line should name the columns, as in name,x,y,yaw")
		return
	}
	r.semicolons = h.separator == ';'
	rows, above := newRows(text[h.offset:], h.separator), h.line-1
	for header := []string(nil); ; {
		cells, err := readRow(rows)
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			r.Errorf(above+broken.StartLine, `a quote is out of place or never closed; put the whole cell in quotes, and write a quote in it as ""`)
		}
		if err != nil {
			return
		}
		switch line, _ := rows.FieldPos(0); {
		case header == nil:
			header = r.readHeader(above+line, cells)
		case isComment(cells[0]):
		case width(cells) > 0 && !r.add(above+line, r.readRow(above+line, header, cells, h.separator), len(header)):
			return
		}
	}
}

func newRows(text string, separator rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

func readRow(rows *csv.Reader) ([]string, error) {
	cells, err := rows.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

func isComment(first string) bool { return first == "#" || strings.HasPrefix(first, "# ") }

// width counts the cells up to the last that is not empty.
func width(cells []string) int {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}

// header is a way to read a line as the names of the columns.
type header struct {
	line, offset  int
	separator     rune
	wanted, names int
}

// findHeader takes, of the first lines, the one that names most of the wanted columns, and then most columns.
// That passes over a title and a spreadsheet's sep=; line, and shows the separator.
func (r *reader) findHeader(text string) (best header) {
	number, offset, tried := 0, 0, 0
	for line := range strings.Lines(text) {
		number, offset = number+1, offset+len(line)
		if strings.Trim(line, separators+"\" \n") == "" || strings.HasPrefix(strings.TrimPrefix(line, `"`), "sep=") {
			continue
		}
		for _, separator := range separators {
			h := header{line: number, offset: offset - len(line), separator: separator}
			cells, err := readRow(newRows(text[h.offset:], separator))
			if err != nil {
				continue
			}
			numbered := slices.ContainsFunc(cells, isNumber)
			for i := range cells {
				cells[i] = columnName(cells[i])
			}
			cells = slices.DeleteFunc(cells, func(name string) bool { return name == "" })
			h.names, h.wanted = len(cells), len(r.wanted)-len(r.lacking(cells))
			if numbered && h.wanted == 0 { // it is a row
				continue
			}
			if h.wanted > best.wanted || h.wanted == best.wanted && h.names > best.names {
				best = h
			}
		}
		if tried++; tried > maxTitle {
			break
		}
	}
	return best
}

func isNumber(text string) bool {
	n, err := literal.ParseNumber(strings.Replace(text, ",", ".", 1))
	return err == nil && n.Finite()
}

// readHeader returns the name of each column, which is "" if it has none.
func (r *reader) readHeader(line int, cells []string) []string {
	seen := map[string]bool{}
	for i, cell := range cells {
		if cells[i] = columnName(cell); seen[cells[i]] {
			r.Errorf(line, "two columns are called %.80q; rename one", cells[i])
		} else if cells[i] != "" {
			seen[cells[i]], r.columns = true, append(r.columns, cells[i])
		}
	}
	r.columnsLine = line
	return cells
}

// readRow refuses a row of another length, even if only empty cells are over, since the others may have slipped.
func (r *reader) readRow(line int, header, cells []string, separator rune) literal.Record {
	swallowed := func(cell string) bool {
		_, later, _ := strings.Cut(cell, "\n")
		return strings.Count(later, string(separator)) >= max(2, len(header)-1) && strings.ContainsAny(later, "0123456789")
	}
	switch name, hashed := strings.CutPrefix(cells[0], "#"); {
	case hashed && strings.IndexAny(name, "0123456789") != 0:
		r.Errorf(line, "%.40q may be a name or a comment; to leave the row out, put a space after the #", cells[0])
		return nil
	case slices.ContainsFunc(cells, swallowed):
		r.Errorf(line, `a quote here takes in the rows after it; write a quote in a cell as "", and put the whole cell in quotes`)
		return nil
	case len(cells) < width(header):
		r.Errorf(line, "this row has %d cells, but the header has %d; the file may be half saved, or a %q is missing", len(cells), width(header), separator)
		return nil
	case len(cells) > len(header):
		such := map[rune]string{',': ", such as a number with a decimal comma", ';': ", such as a pose; or give x, y and yaw a column each"}[separator]
		r.Errorf(line, "this row has %d cells, but the header has %d; put quotes around a cell that has a %q in it%s", len(cells), len(header), separator, such)
		return nil
	}
	row := literal.Record{}
	for i, cell := range cells {
		if header[i] != "" {
			row[header[i]] = literal.Bare(cell)
		} else if cell != "" {
			r.Errorf(line, "%.40q stands in column %d, which has no name in the header", cell, i+1)
			return nil
		}
	}
	return row
}
