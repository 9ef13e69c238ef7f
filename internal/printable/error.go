package printable

import "strings"

// Lines returns a [Line] for each of the errors that err joins. It goes by how they were joined and
// wrapped, since in the text alone a line break between two errors looks like one in a user's file name.
func Lines(err error) []string {
	lines := split(err)
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return lines
}

func split(err error) []string {
	text := err.Error()
	var lines []string
	switch e := err.(type) { //nolint:errorlint // each level is taken apart in its turn
	case interface{ Unwrap() []error }:
		for _, part := range e.Unwrap() {
			lines = append(lines, split(part)...)
		}
	case interface{ Unwrap() error }:
		if inner := e.Unwrap(); inner != nil {
			lines = split(inner)
		}
	}
	before, after, quoted := strings.Cut(text, strings.Join(lines, "\n"))
	if len(lines) < 2 || !quoted {
		return []string{text}
	}
	lines[0] = before + lines[0]
	lines[len(lines)-1] += after
	return lines
}
