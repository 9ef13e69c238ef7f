// Package schedule holds Schedule, which runs its child at an interval or on a cron line. docs/schedules.md describes it.
// Of the project it imports bind, literal and the engine.
package schedule

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// Calendar tells the date and the time of day, in the local zone. Unlike a tree's clock it may be set.
// It is the Unix epoch for as long as the time is not known.
type Calendar func() time.Time

// read leaves out the monotonic reading, with which a comparison would not see that the clock has been set.
func (c Calendar) read() time.Time { return c().Round(0) }

var results = map[string]bt.Status{"running": bt.Running, "failure": bt.Failure, "success": bt.Success, "skipped": bt.Skipped}

// Spec declares the node. givesWay reports whether a failure was an operator's doing, and then stops the tree for them.
// warn tells of a dropped run. None of the three is called until the tree is opened.
func Spec(calendar Calendar, givesWay func() bool, warn func(string)) bt.Spec {
	return bt.Spec{
		Name: "Schedule", Kind: bt.KindDecorator, Repeats: true, Tallies: true, Steady: true,
		Doc: "Runs its child at an interval, or at the times of a cron line. Times that were missed are made up once. " +
			"Halts, pauses and restarts do not reset it, and a run that they interrupt goes on afterwards.",
		Ports: []bt.Port{
			{Name: "every", Type: intervalType, Doc: "The time from the start of one run to the next, such as 2h or 90min. The first run is at once."},
			{Name: "cron", Type: lineType, Doc: "Instead of every: minute, hour, day, month and weekday, or a word such as @daily. It is in local time, unless it begins with a zone, as in CRON_TZ=Europe/Berlin."},
			{Name: "max_delay", Type: bind.Seconds, Default: "0", Doc: "A run that cannot begin within this time of being due is dropped. 0 is no limit."},
			{Name: "else", Type: bind.Choice("running", "failure", "success", "skipped"), Doc: "The result while no run is due. Without it, that is failure in a fallback that has a later child, and running elsewhere."},
		},
		Check: checkPorts,
		New: func(c *bt.Config) (bt.Behavior, error) {
			s := &schedule{
				maxDelay: bt.Input[time.Duration](c, "max_delay"), otherwise: bt.Input[string](c, "else"), hasAlternative: hasAlternative(c.Node),
				calendar: calendar, rewindBelow: c.Rewinder(), givesWay: givesWay, warn: warn,
			}
			if _, bound := c.Binding("every"); bound {
				s.timetable = newInterval(c, calendar)
			} else {
				s.timetable = newCronTimes(c, calendar)
			}
			c.Remember(func(m *bt.Memory) {
				m.Flag("owed", &s.owed)
				s.timetable.progress(m)
			})
			return s, nil
		},
	}
}

func checkPorts(c *bt.Check) {
	every, _ := c.Attr("every")
	if cron, _ := c.Attr("cron"); (every == "") == (cron == "") {
		c.Errorf(`Schedule needs either the port "every", as in every="2h", or the port "cron", as in cron="30 2 * * *"`)
	}
}

// hasAlternative reports whether a failure of n would lead straight to another node.
func hasAlternative(n *bt.Node) bool {
	for ; !n.IsRoot(); n = n.Parent() {
		switch parent := n.Parent().Element(); {
		case parent.Spec.Fallback && n.Index() < len(parent.Children)-1:
			return true
		case !parent.Spec.Fallback && parent.Call == nil:
			return false
		}
	}
	return false
}

// timetable says when runs are due.
type timetable interface {
	// take uses up the times that have come. It reports whether there were any, and whether all are over maxDelay ago.
	take(n *bt.Node, maxDelay time.Duration) (due, late bool)
	// left is how long it is until the next time, if that is known.
	left() (_ time.Duration, known bool)
	// zone is the one to tell times in, or nil for the calendar's.
	zone() *time.Location
	progress(m *bt.Memory)
}

// longestWait bounds how long it takes to notice that the calendar has been set.
const longestWait = time.Minute

type schedule struct {
	timetable      timetable
	maxDelay       *bt.Reader[time.Duration]
	otherwise      *bt.Reader[string]
	hasAlternative bool
	calendar       Calendar
	rewindBelow    func()
	givesWay       func() bool
	warn           func(string)

	owed    bool // a run has begun, and has not ended
	waited  bool // the last tick found no run due
	dropped bool // the last run that was due
	attempt bt.Attempt
}

func (s *schedule) Tick(n *bt.Node) bt.Status {
	if s.waited = !s.owed && !s.begin(n); !s.waited {
		return s.run(n)
	}
	wait, known := s.timetable.left()
	if !known {
		wait = time.Second
	}
	n.WakeAt(n.Now().Add(min(wait, longestWait)))
	return s.idleResult(n)
}

// begin starts a run if one is due.
func (s *schedule) begin(n *bt.Node) bool {
	maxDelay := s.maxDelay.Must(n)
	due, late := s.timetable.take(n, maxDelay)
	if !due {
		return false
	}
	n.Progressed()
	if s.dropped = late; late {
		s.warn(fmt.Sprintf("%s (%s) has dropped a run, which could not begin within %v of being due", n.Name(), n.Location(), maxDelay))
		return false
	}
	s.owed = true
	s.rewindBelow()
	return true
}

func (s *schedule) run(n *bt.Node) bt.Status {
	result, hinderer := s.attempt.Tick(n)
	switch {
	case hinderer != nil:
		return s.hindered(n, hinderer)
	case result == bt.Running, result == bt.Failure && s.givesWay():
		return bt.Running
	}
	s.owed = false
	return result
}

// hindered leaves the run owed. A node that makes way for others between its runs does so now too.
func (s *schedule) hindered(n, guard *bt.Node) bt.Status {
	if n.Blame(guard); s.idleResult(n) == bt.Failure {
		return bt.Failure
	}
	return n.WaitFor(guard)
}

func (s *schedule) idleResult(n *bt.Node) bt.Status {
	switch {
	case s.otherwise.Bound():
		return results[s.otherwise.Must(n)]
	case s.hasAlternative:
		return bt.Failure
	}
	return bt.Running
}

func (s *schedule) Halt(*bt.Node, string) { s.attempt.Halt() }

func (s *schedule) Explain(n *bt.Node) string {
	if !s.waited {
		return ""
	}
	wait, known := s.timetable.left()
	if !known {
		return n.Name() + " waits to be told the time"
	}
	next := s.calendar.read().Add(wait).Round(time.Second)
	if zone := s.timetable.zone(); zone != nil {
		next = next.In(zone)
	}
	text := n.Name() + " has its next run at " + next.Format("2006-01-02 15:04:05 MST")
	if s.dropped {
		text += "; the last was dropped, as it was too late"
	}
	return text
}

// rememberTime names a part that is a time on the calendar, as text that a person can read in the state file.
func rememberTime(m *bt.Memory, name string, t *time.Time) {
	var text string
	if !t.IsZero() {
		text = t.UTC().Format(time.RFC3339Nano)
	}
	if m.Text(name, &text); m.Taking() {
		*t, _ = time.Parse(time.RFC3339Nano, text) // no text is the zero time
	}
}
