package record

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
)

// Run is the life of one executor process, as far as its files go.
type Run struct {
	ID, Node string
	Number   int  // among those that were found, from 1
	Before   *Run // of the same node
	// Start, End and Stop are by the clock as it was at the end.
	Start, End time.Time
	Ending     Ending
	Stop       story.Stop // the last

	parts []*part
	coda  *story.Entry // what the files' end means, if they do not say
}

// Ending is how a run's files end.
type Ending string

// The endings.
const (
	ShutDown  Ending = "shut down"
	Crashed   Ending = "crashed"
	Hung      Ending = "hung"
	BrokenOff Ending = "broken off"
	Running   Ending = "still running"
	Continued Ending = "continued in another file"
)

func (r *Run) String() string {
	return fmt.Sprintf("Run %d of %s, %s to %s, %s", r.Number, printable.Line(r.Node), r.Start.Format(time.DateTime), r.When(r.End), r.Ending)
}

// When writes a time of the run, with its date unless the run has only one.
func (r *Run) When(t time.Time) string {
	if r.End.Format(time.DateOnly) == r.Start.Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

func (r *Run) last() *part { return r.parts[len(r.parts)-1] }

func (r *Run) folder() string { return filepath.Dir(r.last().path) }

// survey reads only the last file, whose recap stands for the others.
func (r *Run) survey() error {
	var summary story.Summary
	var end *story.Entry
	first, live := r.parts[0].first, isLocked(r.last().path)
	if err := readParts(r.parts[len(r.parts)-1:], ignore, func(e *story.Entry) error {
		summary.Add(e)
		end = e
		return nil
	}); err != nil || end == nil {
		return err
	}
	byLastClock := func(t time.Time, uptime time.Duration) time.Time {
		if byEnd := end.Time.Add(uptime - end.Uptime); first.Uptime != 0 && byEnd.Sub(t).Abs() > story.ClockStep {
			return byEnd
		}
		return t
	}
	status := summary.Status()
	r.Start, r.End, r.Stop = byLastClock(first.Time, first.Uptime), end.Time, status.Stop
	r.Stop.Time = byLastClock(r.Stop.Time, r.Stop.Uptime)
	switch state := status.State; {
	case state == story.Finalized:
		r.Ending = ShutDown
	case state == story.Gone:
		r.Ending = Crashed
	case live:
		r.Ending = Running
	case state == story.Unresponsive:
		r.Ending = Hung
	default:
		r.breakOff()
	}
	return nil
}

func (r *Run) breakOff() {
	if sequel := r.last().sequel(); sequel != "" {
		r.Ending, r.coda = Continued, &story.Entry{Time: r.End, Kind: story.KindNote, Level: story.Info, Text: "the run goes on in " + sequel}
		return
	}
	r.Ending = BrokenOff
	r.coda = story.StateEntry(r.End, story.Error, story.Gone, "its recording ends here without a shutdown, as after a kill, a power cut or a full disk")
	r.coda.Stop = true
	r.Stop = r.coda.AsStop()
}

// Read hands each entry to take, and stops at take's first error. warn hears of the lines that are skipped.
// The first entry is a recap, which is empty at the start of a run. Every entry has an Uptime.
func (r *Run) Read(take func(*story.Entry) error, warn func(text string)) error {
	var uptime time.Duration
	err := readParts(r.parts, warn, func(e *story.Entry) error {
		uptime = max(uptime, e.Uptime)
		return take(e)
	})
	if err != nil || r.coda == nil {
		return err
	}
	coda := *r.coda
	coda.Uptime = uptime + time.Microsecond // a moment of its own, after the last
	return take(&coda)
}

func readParts(parts []*part, warn func(string), take func(*story.Entry) error) error {
	t := timeline{take: take}
	for i, p := range parts {
		if i > 0 && parts[i-1].number > 0 && p.number > parts[i-1].number+1 {
			gap := story.Entry{Time: t.last.Time, Kind: story.KindNote, Level: story.Warn, Text: "a part of the run is missing here, up to " + p.path}
			if err := t.add(&gap); err != nil {
				return err
			}
		}
		if err := readFile(p.path, warn, func(r *reader) error { return r.each(t.add) }); err != nil {
			return err
		}
	}
	return nil
}

// timeline gives an Uptime to the entries that lack one: a guardian's, and those of the earliest recordings.
// Where it can, it tells of the clock's steps.
type timeline struct {
	take  func(*story.Entry) error
	last  *story.Entry
	timed *story.Entry // the last that came with an Uptime
}

// longestGap is more than any silence, and less than the step of a clock that woke up in 1970.
const longestGap = 365 * 24 * time.Hour

func (t *timeline) add(e *story.Entry) error {
	var before *story.Entry
	switch {
	case t.last == nil && e.Kind != story.KindRecap:
		before = &story.Entry{Kind: story.KindRecap, Recap: new(story.Recap)}
	case t.timed != nil && e.Uptime != 0:
		if expected := t.timed.Time.Add(e.Uptime - t.timed.Uptime); e.Time.Sub(expected).Abs() > story.ClockStep {
			text := fmt.Sprintf("the clock jumped from %s to %s", expected.Format(time.DateTime), e.Time.Format(time.DateTime))
			before = &story.Entry{Kind: story.KindNote, Level: story.Warn, Text: text}
		}
	}
	t.fill(e)
	if before != nil {
		before.Time, before.Uptime = e.Time, e.Uptime
		if err := t.take(before); err != nil {
			return err
		}
	}
	return t.take(e)
}

func (t *timeline) fill(e *story.Entry) {
	if e.Uptime != 0 {
		t.timed = e
	} else if before := cmp.Or(t.timed, t.last); before != nil {
		e.Uptime = before.Uptime
		// A tick's changes have the time of the first, so a small step back is no step of the clock.
		if gap := e.Time.Sub(before.Time); gap > -story.ClockStep && gap < longestGap {
			e.Uptime += gap
		}
	}
	if t.last = e; e.Kind == story.KindRecap {
		for _, earlier := range e.Recap.Entries {
			if earlier.Uptime == 0 {
				earlier.Uptime = e.Uptime - min(e.Time.Sub(earlier.Time), longestGap)
			}
		}
	}
}
