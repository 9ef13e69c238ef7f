package schedule

import (
	"errors"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/literal"
)

var intervalType = bt.NewType("seconds", func(v bt.Value) (time.Duration, error) {
	const century = 100 * 365 * 24 * time.Hour
	d, err := literal.ParseDuration(v.String())
	if err != nil || d <= 0 {
		return 0, errors.New("expected a time of more than 0, such as 2h, 90min or 30s, got " + v.Brief())
	}
	return min(d, century), nil
})

// interval is the timetable of the port every. It counts on the tree's clock, and needs the calendar only to outlive the tree.
type interval struct {
	node     *bt.Node
	calendar Calendar
	every    *bt.Reader[time.Duration]

	last  time.Time // the latest point of the grid that has been used up, on the tree's clock; zero before the first run
	noted time.Time // the same on the calendar, as it was last given out
	// ahead is what an earlier process noted, if that lay in the future. It counts if the calendar is put right before the next run.
	ahead time.Time
}

func newInterval(c *bt.Config, calendar Calendar) *interval {
	return &interval{node: c.Node, calendar: calendar, every: bt.Input[time.Duration](c, "every")}
}

func (i *interval) take(n *bt.Node, maxDelay time.Duration) (due, late bool) {
	every, now := i.every.Must(n), n.Now()
	if i.last.IsZero() {
		i.last = now
		return true, false
	}
	if !i.ahead.IsZero() {
		if since := i.calendar.read().Sub(i.ahead); since > now.Sub(i.last) {
			i.last, i.ahead = now.Add(-since), time.Time{}
		}
	}
	since := now.Sub(i.last)
	if since < every {
		return false, false
	}
	delay := since % every
	i.last, i.noted, i.ahead = now.Add(-delay), time.Time{}, time.Time{}
	return true, maxDelay > 0 && delay > maxDelay
}

func (i *interval) left() (time.Duration, bool) {
	every, err := i.every.Get()
	return every - i.node.Now().Sub(i.last), err == nil
}

func (*interval) zone() *time.Location { return nil }

func (i *interval) progress(m *bt.Memory) {
	now, today := i.node.Now(), i.calendar.read()
	// The two clocks are never read at the same instant, so only a real step may change what is given out.
	if at := today.Add(-now.Sub(i.last)); !m.Taking() && !i.last.IsZero() && at.Sub(i.noted).Abs() > time.Second {
		i.noted = at
	}
	saved := i.noted
	if rememberTime(m, "last", &saved); saved.Equal(i.noted) || saved.IsZero() {
		return
	}
	if i.noted, i.last = saved, now.Add(-today.Sub(saved)); saved.After(today) {
		i.last, i.ahead = now, saved
	}
}
