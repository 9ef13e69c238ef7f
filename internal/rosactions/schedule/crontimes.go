package schedule

import (
	"time"

	"bt_executor/internal/bt"
)

// unbelievable is how far in the past a time must be to show that the calendar was wrong, and not that a run was missed.
const unbelievable = 365 * 24 * time.Hour

// cronTimes is the timetable of the port cron. It follows the calendar through the times that it is set.
type cronTimes struct {
	node     *bt.Node
	calendar Calendar
	port     *bt.Reader[*line]

	text string    // of the line that due is for
	due  time.Time // zero until the line and the time are known
	used time.Time // when times were last used up

	// sooner is a match before due, which there is once the calendar has gone back.
	// due is kept beside it, since the calendar may be the one that is wrong.
	sooner time.Time
	// The calendar and the tree's clock at the last look; zero if sooner has to be worked out.
	seen, seenAt time.Time
}

func newCronTimes(c *bt.Config, calendar Calendar) *cronTimes {
	t := &cronTimes{node: c.Node, calendar: calendar, port: bt.Input[*line](c, "cron")}
	c.OnOpen(func(*bt.Opening) {
		if l, err := t.port.Get(); err == nil { // a key may get its value later
			t.look(l)
		}
	})
	return t
}

// look brings due and sooner up to date, and returns the time, if that is known.
func (t *cronTimes) look(l *line) (now time.Time, known bool) {
	now, at := t.calendar.read(), t.node.Now()
	if now.Equal(time.Unix(0, 0)) {
		t.seen = time.Time{}
		return now, false
	}
	from := now
	if back := t.used.Sub(now); 0 < back && back <= l.longestRerun() {
		from = t.used
	}
	if t.text != l.text || now.Sub(t.due) > unbelievable {
		t.text, t.due, t.sooner = l.text, l.next(from), time.Time{}
	}
	step := now.Sub(t.seen) - at.Sub(t.seenAt)
	if t.seen.IsZero() || step > l.longestRerun() {
		t.sooner = l.next(from)
	} else if step < -time.Second {
		t.sooner = earlier(l.next(from), t.sooner)
	}
	t.seen, t.seenAt = now, at
	return now, true
}

// earlier takes a zero b for none.
func earlier(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (t *cronTimes) take(n *bt.Node, maxDelay time.Duration) (due, late bool) {
	l := t.port.Must(n)
	now, known := t.look(l)
	if !known || now.Before(earlier(t.due, t.sooner)) {
		return false, false
	}
	t.used, t.due, t.sooner = now, l.next(now), time.Time{}
	return true, maxDelay > 0 && l.next(now.Add(-maxDelay-1)).After(now)
}

func (t *cronTimes) left() (time.Duration, bool) {
	return earlier(t.due, t.sooner).Sub(t.calendar.read()), !t.seen.IsZero()
}

func (t *cronTimes) zone() *time.Location {
	if l, err := t.port.Get(); err == nil {
		return l.zone
	}
	return nil
}

func (t *cronTimes) progress(m *bt.Memory) {
	text, due := t.text, t.due
	m.Text("line", &text)
	rememberTime(m, "due", &due)
	rememberTime(m, "used", &t.used)
	if !due.IsZero() && (text != t.text || !due.Equal(t.due)) {
		t.text, t.due, t.seen = text, due, time.Time{}
	}
}
