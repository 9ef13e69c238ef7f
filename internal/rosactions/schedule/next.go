package schedule

import (
	"cmp"
	"time"
)

// This file finds a line's times in a zone. The library would skip a time that a change of the clocks leaves out, and
// repeat one that comes twice. So it is only asked about readings of the wall clock, which are written as times in UTC.

// hasFixedHours tells a line that means times of day from one that means a pace.
func (l *line) hasFixedHours() bool {
	const allHours = 1<<24 - 1
	return l.fields.Hour&allHours != allHours
}

// longestRerun is how far the calendar may be set back without the line's times coming again. Beyond that, the robot would stand for too long.
func (l *line) longestRerun() time.Duration {
	if l.hasFixedHours() {
		return 24 * time.Hour
	}
	return time.Hour
}

// next returns the line's first time after another.
func (l *line) next(after time.Time) time.Time {
	at := after.In(cmp.Or(l.zone, after.Location()))
	passed := reading(at)
	if start, _ := at.ZoneBounds(); l.hasFixedHours() && !start.IsZero() {
		if beforeChange := reading(start.Add(-1)); beforeChange.After(passed) {
			passed = beforeChange
		}
	}
	for {
		match := l.match(passed)
		t, end := at.Add(max(match.Sub(reading(at)), 0)), offsetEnd(at)
		if end.IsZero() || t.Before(end) {
			return t
		}
		if at = end; !l.hasFixedHours() {
			passed = reading(at).Add(-1)
		}
	}
}

// match returns the first reading after another that the line names.
func (l *line) match(after time.Time) time.Time {
	if t := l.fields.Next(after); !t.IsZero() {
		return t
	}
	return l.fields.Next(after.AddDate(4, 0, 0)) // the library looks five years ahead, and leap days can be eight apart
}

// reading is what a wall clock shows at t.
func reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// offsetEnd returns a later time up to which t's offset from UTC holds, or zero if it does for ever.
func offsetEnd(t time.Time) time.Time {
	_, end := t.ZoneBounds()
	if !end.IsZero() && !end.After(t) { // as Go says on the last day of a leap year
		return t.Add(24 * time.Hour)
	}
	return end
}
