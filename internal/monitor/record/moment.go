package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/monitor/story"
)

// This file finds the moment that a person asks about.

const day = 24 * time.Hour

var clockLayouts = []string{"15:04", "15:04:05"}

// ParseTime reads a time in the zone of the latest run. It stands for the end of its minute or second, so that 03:00 has seen a stop at 03:00:20.
// Without a date it is the last such time in the runs, or one since their end if that is nearer.
func ParseTime(text string, runs []*Run, now time.Time) (time.Time, error) {
	end := slices.MaxFunc(runs, func(a, b *Run) int { return a.End.Compare(b.End) }).End
	text = strings.ToUpper(strings.Join(strings.Fields(text), "T"))
	for i, clock := range clockLayouts {
		rest := []time.Duration{time.Minute, time.Second}[i]
		if strings.ContainsAny(text, ".,") {
			rest = time.Millisecond
		}
		for _, zone := range []string{"", "Z07:00"} {
			if t, err := time.ParseInLocation(time.DateOnly+"T"+clock+zone, text, end.Location()); err == nil {
				return t.Truncate(rest).Add(rest - 1), nil
			}
		}
		t, err := time.ParseInLocation(time.DateOnly+"T"+clock, end.Format(time.DateOnly)+"T"+text, end.Location())
		if err != nil {
			continue
		}
		if t.After(end) {
			t = t.AddDate(0, 0, -1)
		}
		if next := t.AddDate(0, 0, 1); next.Before(now) && now.Sub(next) < day && next.Sub(end) < end.Sub(t) {
			t = next
		}
		return t.Truncate(rest).Add(rest - 1), nil
	}
	return time.Time{}, fmt.Errorf("%.40q is no time; write it as 03:00, 03:00:15.250 or '2027-01-31 03:00'", text)
}

// RunAt returns the latest run that was under way at a time, or else the last that had ended by then, or else nil.
func RunAt(runs []*Run, at time.Time) *Run {
	var ended *Run
	for _, run := range slices.Backward(runs) {
		switch {
		case run.Start.After(at):
		case !run.End.Before(at):
			return run
		case ended == nil || run.End.After(ended.End):
			ended = run
		}
	}
	return ended
}

// UptimeAt says how far into the run a time lies. That may be past its end.
func (r *Run) UptimeAt(at time.Time) (uptime time.Duration, err error) {
	var last *story.Entry
	found := false
	err = r.Read(func(e *story.Entry) error {
		if last != nil && !last.Time.After(at) && e.Time.After(at) && at.Sub(last.Time) < e.Uptime-last.Uptime {
			uptime, found = last.Uptime+at.Sub(last.Time), true
		}
		last = e
		return nil
	}, ignore)
	if !found && last != nil { // the clock had yet to be set
		uptime = last.Uptime + min(at.Sub(last.Time), longestGap)
	}
	return uptime, err
}
