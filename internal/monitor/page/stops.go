package page

import (
	"time"

	"bt_executor/internal/monitor/story"
)

// longestAftermath is how far past a stop a replay goes to show the end of its goal.
const longestAftermath = 5 * time.Second

// shownStop is a stop with all that was later learnt of it, and the moment that shows it best.
type shownStop struct {
	story.Stop
	Shown time.Duration `json:"shown_ns"`
}

// stopFinder shows each stop with the sample that follows it and the end of its goal, but never with what the tree did next.
type stopFinder struct {
	found  []*shownStop
	byTime map[int64]*shownStop

	open    *shownStop // whose aftermath is under way
	sampled bool
}

// add takes an entry, and the latest Uptime so far.
func (f *stopFinder) add(e *story.Entry, now time.Duration) {
	stop := e.AsStop()
	earlier, ends := f.byTime[stop.Time.UnixNano()], e.CompletesHalt()
	switch {
	case earlier != nil && (e.Stop || ends):
		earlier.Text = e.Text
	case e.Stop:
		if f.byTime == nil {
			f.byTime = map[int64]*shownStop{}
		}
		f.open, f.sampled = &shownStop{stop, now}, false
		f.found, f.byTime[stop.Time.UnixNano()] = append(f.found, f.open), f.open
	}
	switch {
	case f.open == nil:
	case now > f.open.Shown && (e.Kind == story.KindChange || e.Kind == story.KindTree) && !e.Time.Equal(f.open.Time), now-f.open.Uptime > longestAftermath:
		f.open = nil
	case ends && earlier == f.open, e.Time.Equal(f.open.Time):
		f.open.Shown = now
	case e.Kind == story.KindSample && !f.sampled:
		f.open.Shown, f.sampled = now, true
	}
}
