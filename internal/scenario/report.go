package scenario

import (
	"fmt"
	"sort"

	"bt_executor/internal/printable"
)

// How much of the timeline a failure shows: around its window, and at each end of a long one.
const (
	contextLines = 3
	edgeLines    = 12
	// maxExplained is how many of a scenario's failures get a timeline. Later ones mostly follow from those.
	maxExplained = 3
)

// Problems returns the error, or each failure with its part of the timeline, as lines. There are none after a pass.
func (r *Result) Problems() (lines []string) {
	if r.Err != nil {
		lines = printable.Lines(r.Err)
	}
	for i, f := range r.Failures {
		lines = append(lines, printable.Line(fmt.Sprintf("%s:%d: %s", r.File, f.Line, f.Text)))
		sameWindow := i > 0 && f.From == r.Failures[i-1].From && f.To == r.Failures[i-1].To
		if i < maxExplained && !sameWindow {
			lines = append(lines, r.excerpt(f)...)
		}
	}
	return lines
}

// excerpt returns the timeline around a failure, with the lines in its window marked.
func (r *Result) excerpt(f Failure) (lines []string) {
	first := sort.Search(len(r.Timeline), func(i int) bool { return r.Timeline[i].At >= f.From })
	last := sort.Search(len(r.Timeline), func(i int) bool { return r.Timeline[i].At > f.To })
	for i := max(first-contextLines, 0); i < min(last+contextLines, len(r.Timeline)); i++ {
		if left := last - edgeLines - i; i == first+edgeLines && left > 1 {
			lines, i = append(lines, fmt.Sprintf("  > %9s  %d more lines; --verbose shows all", "...", left)), i+left
		}
		mark := "    "
		if i >= first && i < last {
			mark = "  > "
		}
		lines = append(lines, mark+r.Timeline[i].String())
	}
	return lines
}

// String returns the line with its time, safe for a terminal.
func (l Line) String() string {
	text := fmt.Sprintf("%8.3fs  %s", l.At.Seconds(), printable.Line(l.Text))
	if l.Repeats > 0 {
		text += fmt.Sprintf(" (and %s more)", times(l.Repeats))
	}
	return text
}
