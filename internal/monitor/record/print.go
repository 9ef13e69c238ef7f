package record

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// Printer writes a recording's entries as text, a line for each.
type Printer struct {
	Out io.Writer
	// All adds every node's changes and the blackboard's.
	All bool

	day    string
	latest time.Time // of the entries so far
	stop   *story.Entry
	open   map[string]step // the latest of each goal that has not ended, by its ID
	steps  int
	err    error
}

type step struct {
	*story.Goal
	number int
}

// Print takes the next entry.
func (p *Printer) Print(e *story.Entry) error {
	switch {
	case e.Kind == story.KindRecap:
		p.recap(e)
	case e.Kind == story.KindSample && p.All:
		p.values(e)
	case e.Text != "" && (p.All || e.Notable()):
		p.line(e)
	}
	if e.Stop {
		p.stop = e
	}
	p.follow(e)
	p.latest = e.Time
	return p.err
}

func (p *Printer) follow(e *story.Entry) {
	if e.Kind != story.KindGoal {
		return
	}
	if p.open == nil {
		p.open = map[string]step{}
	}
	p.steps++
	if p.open[e.Goal.ID] = (step{e.Goal, p.steps}); e.Goal.Over() {
		delete(p.open, e.Goal.ID)
	}
}

// breakOff tells of the goals that a run's entries leave open, as after a kill.
func (p *Printer) breakOff() {
	for _, g := range slices.SortedFunc(maps.Values(p.open), func(a, b step) int { return a.number - b.number }) {
		text := fmt.Sprintf("the entries end here, and goal %.8s on %s has not ended", g.ID, g.Action)
		p.line(&story.Entry{Time: p.latest, Level: story.Warn, Text: text})
	}
}

// End says why the robot last stopped.
func (p *Printer) End() error {
	p.breakOff()
	switch {
	case p.latest.IsZero():
		p.printf("Nothing was recorded.\n")
	case p.stop == nil:
		p.printf("\nNo stop was recorded.\n")
	default:
		at := p.stop.Time
		if p.stop.Goal != nil && !p.stop.Goal.HaltedAt.IsZero() {
			at = p.stop.Goal.HaltedAt
		}
		p.printf("\nLast stop, at %s: %s\n", at.Format(clock), p.stop.Line())
	}
	return p.err
}

const clock = "15:04:05.000"

// recap prints what the recap knows of the time that the entries before it did not cover.
func (p *Printer) recap(e *story.Entry) {
	if len(e.Recap.Entries) == 0 && !p.latest.IsZero() {
		p.breakOff()
		p.printf("\n")
		p.line(&story.Entry{Time: e.Time, Text: "a new run starts"})
	}
	p.open = nil
	for _, earlier := range e.Recap.Entries {
		p.follow(earlier)
		if !earlier.Time.After(p.latest) {
			continue
		}
		running := earlier.Change != nil && earlier.Change.To == bt.Running.String()
		if earlier.Notable() || running && p.All {
			p.line(earlier)
		}
		if earlier.Stop {
			p.stop = earlier
		}
	}
	switch {
	case e.Recap.Dropped > 0:
		text := fmt.Sprintf("%d entries before this point were not recorded: the disk was too slow, or failed", e.Recap.Dropped)
		p.line(&story.Entry{Time: e.Time, Level: story.Warn, Text: text})
	case p.latest.IsZero() && len(e.Recap.Entries) > 0:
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
