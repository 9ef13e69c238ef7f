package scenario

import (
	"cmp"
	"regexp"
	"time"
)

// The years in which a run may start. A ROS time stamp ends in January 2038.
const firstYear, lastYear = 1971, 2037

var clockForm = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:T|\s+)(\d\d?:\d\d)(:\d\d)?(?:\s+(\S+))?$`)

// clock reads a date, a time of day and a zone. It returns the zero time if e was left out, and after an error.
func (r *reader) clock(e entry) time.Time {
	text := r.text(e)
	if text == "" {
		return time.Time{}
	}
	var wall time.Time
	parts := clockForm.FindStringSubmatch(text)
	if parts != nil {
		wall, _ = time.Parse(time.DateTime, parts[1]+" "+parts[2]+cmp.Or(parts[3], ":00"))
	}
	if wall.IsZero() {
		r.Errorf(e.Line, "clock is %.80q; write a date, a time and a zone, such as 2026-10-25 01:30 Europe/Berlin", text)
		return time.Time{}
	}
	zone, err := time.LoadLocation(parts[4])
	if err != nil || zone == time.Local { // which would differ from machine to machine
		r.Errorf(e.Line, "clock has the zone %.80q, which is not in this machine's tzdata; write such as Europe/Berlin or UTC", parts[4])
		return time.Time{}
	}
	if wall.Year() < firstYear || wall.Year() > lastYear {
		r.Errorf(e.Line, "clock must be in the years %d to %d, which a ROS time stamp can hold", firstYear, lastYear)
		return time.Time{}
	}
	// Of a time that comes twice as the clocks go back, the first has the offset of the day before.
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, offset := near.In(zone).Zone()
		if start := wall.Add(-time.Duration(offset) * time.Second).In(zone); start.Format(time.DateTime) == wall.Format(time.DateTime) {
			return start
		}
	}
	r.Errorf(e.Line, "there is no %s on that day in %s, since the clocks go forward", parts[2], zone)
	return time.Time{}
}
