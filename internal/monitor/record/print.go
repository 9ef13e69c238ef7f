package record

import (
	"fmt"
	"io"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
)

// Printer writes one run's entries as text, a line for each.
type Printer struct {
	Out io.Writer
	// All adds every node's changes and the blackboard's.
	All bool

	day     string
	latest  *story.Entry
	summary story.Summary
	err     error
}

// Shows reports whether an entry has a line of its own.
func (p *Printer) Shows(e *story.Entry) bool {
	if e.Kind == story.KindSample {
		return p.All && len(e.Sample.Values) > 0
	}
	return e.Text != "" && (p.All || e.Notable())
}

// Print takes the next entry.
func (p *Printer) Print(e *story.Entry) error {
	switch {
	case e.Kind == story.KindRecap:
		p.recap(e)
	case !p.Shows(e):
	case e.Kind == story.KindSample:
		p.values(e)
	default:
		p.line(e)
	}
	p.summary.Add(e)
	p.latest = e
	return p.err
}

// End says what the entries leave unsettled, and why the robot last stopped.
func (p *Printer) End() error {
	status := p.summary.Status()
	for _, sentence := range status.Unwanted() {
		p.line(&story.Entry{Time: p.latest.Time, Level: sentence.Level, Text: sentence.Text})
	}
	if status.Stop.Text == "" {
		p.printf("\nNo stop was recorded.\n")
	} else {
		p.printf("\nLast stop, at %s: %s\n", status.Stop.Time.Format(clock), printable.Line(status.Stop.Text))
	}
	return p.err
}

const clock = "15:04:05.000"

// recap prints what the recap knows of the time that the entries before it did not cover.
func (p *Printer) recap(e *story.Entry) {
	for _, earlier := range e.Recap.Entries {
		running := earlier.Change != nil && earlier.Change.To == bt.Running.String()
		if (p.latest == nil || earlier.Uptime > p.latest.Uptime) && (earlier.Notable() || running && p.All) {
			p.line(earlier)
		}
	}
	switch {
	case e.Recap.Dropped > 0:
		text := fmt.Sprintf("%d entries before this point were not recorded: the disk was too slow, or failed", e.Recap.Dropped)
		p.line(&story.Entry{Time: e.Time, Level: story.Warn, Text: text})
	case p.latest == nil && len(e.Recap.Entries) > 0:
		p.line(&story.Entry{Time: e.Time, Text: "this file starts here; the lines above are what it recalls of earlier ones"})
	}
}

func (p *Printer) values(e *story.Entry) {
	for _, v := range e.Sample.Values {
		text := "{" + v.Key + "}"
		if v.Board != "" {
			text += " of " + v.Board
		}
		if v.Type == "" {
			text += " was unset"
		} else {
			text += " = " + v.Text
		}
		p.line(&story.Entry{Time: e.Time, Text: text})
	}
}

var marks = map[story.Level]string{story.Warn: "warning: ", story.Error: "error: "}

func (p *Printer) line(e *story.Entry) {
	if day := e.Time.Format("Monday 2006-01-02, UTC-07:00"); day != p.day {
		p.day = day
		p.printf("%s\n", day)
	}
	p.printf("%s  %s%s\n", e.Time.Format(clock), marks[e.Level], e.Line())
}

func (p *Printer) printf(format string, args ...any) {
	if p.err == nil {
		_, p.err = fmt.Fprintf(p.Out, format, args...)
	}
}
