package conditions

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

// pulseLife is how long a message that made a condition hold waits to be seen by a tick.
const pulseLife = 500 * time.Millisecond

// sensor is the part of a condition that understands its topic.
type sensor interface {
	// judge reads the input's last message. held is the verdict so far, for hysteresis.
	judge(in *inputs.Input, held bool) reading
	// criteria is asked after the ports have been read.
	criteria() criteria
	// explain puts a usable reading into words.
	explain(r reading) string
	// summary is the reading's value alone.
	summary(r reading) string
}

// dependent is a sensor that needs more than its topic.
type dependent interface {
	// awaiting reports whether the rest is expected soon.
	awaiting() bool
	// caveat says what is guessed for lack of it, or is "".
	caveat() string
}

// reading is what a sensor made of one message. It is put into words only when somebody asks.
type reading struct {
	holds        bool
	unusable     string // why the message counts as no data, or ""
	value, limit float64
	remark       string // for the sensor's own use
	message      rosmsg.Excerpt
	undecodable  error
}

func (r *reading) usable() bool { return r.unusable == "" && r.undecodable == nil }

// noData is what a condition answers while its data is missing, old or unusable.
type noData string

const (
	noDataSuccess noData = "success"
	noDataFailure noData = "failure"
	noDataLast    noData = "last"
)

var conditionPorts = bt.NewPortGroup("Condition ports", "The ports of every condition that reads a topic.",
	bt.Port{Name: "hold", Type: bind.Seconds, Default: "0", Doc: "How long the condition must have been true, without a break, before it succeeds."},
	bt.Port{Name: "max_age", Type: bind.Seconds, Default: "0", Doc: "How long a message stays valid after it arrives. 0 is no limit."},
	bt.Port{Name: "on_no_data", Type: bind.Choice(noDataSuccess, noDataFailure, noDataLast), Default: string(noDataFailure),
		Doc: `The result while data is missing, too old or unusable. "last" uses the last good message, and fails if there was none.`},
)

// dataPorts returns the ports that every condition has, with its own defaults.
func dataPorts(maxAge string, fallback noData) []bt.Port {
	age, result := conditionPorts.Port("max_age"), conditionPorts.Port("on_no_data")
	age.Default, result.Default = maxAge, string(fallback)
	return []bt.Port{conditionPorts.Port("hold"), age, result}
}

// condition is a leaf that answers from the messages of one topic.
type condition struct {
	set      *Set
	node     *bt.Node
	in       *inputs.Input
	sensor   sensor
	settings []setting
	maxAge   time.Duration
	hold     time.Duration
	onNoData noData
	criteria criteria // the sensor's

	cohort *cohort
	peers  *peers // nil until it has criteria
	unfile func() // takes it out of those

	judged uint64  // the input's count for latest
	latest reading // of the last message
	streak

	told    answer    // by the last tick
	pulse   answer    // a success that no tick has seen
	pulseAt time.Time // on the loop's clock
}

// streak is how a condition has stood over time.
type streak struct {
	holds       bool      // by the last usable message
	since       time.Time // when it began to hold
	lastAt      time.Time // when the last message came, if it was usable
	least, most float64   // of the values since it began to hold
	// Leaving hysteresis aside: since when it has been true, if it is, and the longest that it has been in this streak.
	trueSince time.Time
	longest   time.Duration
}

// answer is a result with its grounds.
type answer struct {
	success bool
	trouble inputs.Trouble
	pending bool // it holds, but not yet for long enough
	reading reading
}

// constructor makes conditions with the ports of dataPorts. sense gives each its sensor and, when it is opened, its input.
func (s *Set) constructor(sense func(*condition, *bind.Loader)) func(*bt.Config) (bt.Behavior, error) {
	return bind.Leaf(func(l *bind.Loader) bt.Behavior {
		c := &condition{
			set: s, node: l.Node,
			maxAge: bind.Load[time.Duration](l, "max_age"), hold: bind.Load[time.Duration](l, "hold"), onNoData: bind.Load[noData](l, "on_no_data"),
		}
		if sense(c, l); l.Err != nil {
			return nil
		}
		l.OnOpen(c.open)
		return c
	})
}

// listen has the condition read the topic that a port names.
func (c *condition) listen(l *bind.Loader, port, typeName string) {
	topic := bind.Load[string](l, port)
	l.OnOpen(func(o *bt.Opening) { c.in = c.set.inputs.Open(o, topic, typeName) })
}

func (c *condition) open(o *bt.Opening) {
	if c.node.Element().Spec.Guard {
		c.set.guards.Keep(o, c)
	}
	c.in.Watchers.Keep(o, c)
	c.cohort = c.set.join(o, c.in)
	c.cohort.conditions = append(c.cohort.conditions, c)
	c.cohort.unready++
	_ = c.update(c.set.inputs.Clock.Now()) // a key may yet be written; if not, the first tick reports it
}

// update judges the last message, unless that has been done with the ports as they are.
func (c *condition) update(now time.Time) error {
	changed := false
	for _, refresh := range c.settings {
		written, err := refresh()
		if changed = changed || written; err != nil {
			if c.judged = 0; c.peers == nil {
				c.cohort.keepUp(now)
			}
			return err
		}
	}
	if changed || c.peers == nil {
		c.judgeBy(c.sensor.criteria())
	}
	if c.in.Count == 0 || c.judged == c.in.Count && !changed {
		return nil
	}
	// A gap in the data is a break, unless the condition had succeeded and went on doing so through it.
	held := c.held(now)
	steady := c.holds && !c.lastAt.IsZero() && (c.maxAge == 0 || c.in.At.Sub(c.lastAt) < c.maxAge)
	unbroken := steady || held && c.onNoData != noDataFailure
	c.judged, c.lastAt, c.latest = c.in.Count, time.Time{}, c.sensor.judge(c.in, held)
	if c.latest.usable() {
		value := c.latest.value
		if c.holds, c.lastAt = c.latest.holds, c.in.At; !unbroken {
			c.since, c.least, c.most, c.longest = now, value, value, 0
		}
		if !steady || c.trueSince.IsZero() {
			c.trueSince = now
		}
		if c.longest = max(c.longest, now.Sub(c.trueSince)); value >= c.criteria.on {
			c.trueSince = time.Time{}
		}
		c.least, c.most = min(c.least, value), max(c.most, value)
		c.cohort.changed(c)
	}
	return nil
}

// held reports whether the condition has been true for long enough. Until then it has no hysteresis.
func (c *condition) held(now time.Time) bool {
	return c.holds && (c.hold == 0 || now.Sub(c.since) >= c.hold)
}

func (c *condition) answer(now time.Time) answer {
	a := answer{trouble: c.in.Freshness(now, c.maxAge), reading: c.latest}
	if a.trouble == inputs.Healthy && !c.latest.usable() {
		a.trouble = inputs.Unusable
	}
	if a.trouble != inputs.Healthy && c.onNoData != noDataLast {
		a.success = c.onNoData == noDataSuccess
	} else if c.holds {
		a.success = c.held(now)
		a.pending = !a.success
	}
	return a
}

// Arrived wakes the tree if the message changes the answer. A condition that
// the last tick did not reach has no say in what the tree does, and only keeps up.
func (c *condition) Arrived(now time.Time) {
	if c.update(now) != nil || !c.node.Visited() {
		return
	}
	a := c.answer(now)
	if a.success && !c.told.success {
		c.pulse, c.pulseAt = a, c.set.inputs.Node.Loop.Now()
	}
	if a.success != c.told.success || a.trouble != c.told.trouble || a.pending != c.told.pending {
		c.set.inputs.Wake()
	}
}

func (c *condition) Tick(n *bt.Node) bt.Status {
	now := n.TickTime() // so that a message is not fresh for one leaf and stale for the next
	if err := c.update(now); err != nil {
		n.Abort(err)
	}
	c.told = c.answer(now)
	if c.told.pending {
		n.WakeAt(c.since.Add(c.hold))
	}
	if c.maxAge > 0 && (c.told.trouble == inputs.Healthy || c.told.trouble == inputs.Unusable) {
		n.WakeAt(c.in.At.Add(c.maxAge))
	}
	if c.pulse.success && !c.told.success && c.set.inputs.Node.Loop.Now().Sub(c.pulseAt) < pulseLife {
		c.told = c.pulse
		n.WakeNow()
	}
	c.pulse.success = false
	return bt.SuccessIf(c.told.success)
}

func (*condition) Halt(*bt.Node, string) {}

func (c *condition) Explain(*bt.Node) string { return c.describe(c.told) }

func (c *condition) describe(a answer) string {
	switch {
	case a.trouble == inputs.Silent || a.trouble == inputs.Stale:
		return c.in.Absence(a.trouble, c.maxAge)
	case a.reading.undecodable != nil:
		return c.in.Undecodable(a.reading.undecodable)
	case a.trouble == inputs.Unusable:
		return c.in.Name + ": " + a.reading.unusable
	case a.pending:
		return c.sensor.explain(a.reading) + ", but not yet for " + c.hold.String()
	}
	return c.sensor.explain(a.reading)
}

// Problem is an error if it decides the condition in favour of its branch, or the bytes are wrong.
func (c *condition) Problem(now time.Time) inputs.Problem {
	a := c.answer(now)
	switch s, ok := c.sensor.(dependent); {
	case a.trouble == inputs.Healthy && ok && s.caveat() != "":
		return inputs.Problem{Kind: inputs.Guessed, Level: inputs.Warn, Text: c.in.Name + ": " + s.caveat()}
	case a.trouble == inputs.Healthy:
		return inputs.Problem{}
	case c.onNoData == noDataSuccess || a.reading.undecodable != nil:
		return inputs.Problem{Kind: a.trouble, Level: inputs.Error, Text: c.describe(a)}
	}
	return inputs.Problem{Kind: a.trouble, Level: inputs.Warn, Text: c.describe(a)}
}

func (c *condition) Summary() string {
	switch {
	case c.judged == 0 || c.latest.undecodable != nil:
		return ""
	case c.latest.unusable != "":
		return "no usable reading"
	}
	return c.sensor.summary(c.latest)
}

func (c *condition) Paths() []string {
	if r, ok := c.sensor.(inputs.Reader); ok {
		return r.Paths()
	}
	return nil
}

func (c *condition) Foresee(add func(work func(*rosmsg.View), done func())) {
	if f, ok := c.sensor.(inputs.Foreseer); ok && c.update(c.set.inputs.Clock.Now()) == nil {
		f.Foresee(add)
	}
}

func (c *condition) Awaiting() bool {
	s, ok := c.sensor.(dependent)
	return ok && s.awaiting()
}
