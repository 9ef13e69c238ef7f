package executor

import (
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/simtime"
)

const (
	// A tree that loops over instant actions asks for tick after tick. After maxBurst
	// with no time between them it gets one each burstPace, so as not to take a whole core.
	maxBurst  = 100
	burstPace = time.Millisecond
	// restPeriod is the time between the ticks of a tree that rests. They are only a precaution.
	restPeriod = time.Second
)

// ticker decides when to tick: at once after an event, when a node's timer is
// due, and otherwise each period, unless the tree rests. Events that arrive together share one tick.
type ticker struct {
	loop  loop.Loop
	clock *simtime.Clock
	// tick ticks the tree, and returns when on the clock it wants the next one.
	tick func() (next time.Time, asked bool)

	rests func() bool

	period   time.Duration
	running  bool
	posted   bool
	burst    int
	periodic *loop.Timer
	alarm    *simtime.Alarm

	onPost func() // made once, so that an event costs no closure

	overruns    int // ticks that took longer than the period
	lastOverrun time.Time
}

func newTicker(l loop.Loop, clock *simtime.Clock, rate float64, tick func() (time.Time, bool), rests func() bool) *ticker {
	t := &ticker{loop: l, clock: clock, tick: tick, rests: rests}
	t.periodic, t.alarm = loop.NewTimer(l, t.onTime), clock.NewAlarm(t.onTime)
	t.onPost = func() {
		if t.posted {
			t.tickNow()
		}
	}
	t.setRate(rate)
	return t
}

func (t *ticker) setRate(rate float64) {
	t.period = time.Duration(float64(time.Second) / rate)
	t.wake()
}

func (t *ticker) start() {
	t.running = true
	t.wake()
}

func (t *ticker) stop() {
	t.running, t.posted = false, false
	t.periodic.Stop()
	t.alarm.Stop()
}

// wake asks for a tick after the events that are already waiting.
func (t *ticker) wake() {
	if t.running && !t.posted {
		t.posted = true
		t.loop.Post(t.onPost)
	}
}

// onTime asks whether the tree rests, which a tick for an event is spared.
func (t *ticker) onTime() {
	if t.tickNow(); t.running && t.burst == 0 && t.period < restPeriod && t.rests() {
		t.periodic.Slack = restPeriod / 2
		t.periodic.Reset(t.loop.Now().Add(restPeriod))
	}
}

func (t *ticker) tickNow() {
	t.posted = false
	began := t.loop.Now()
	next, asked := t.tick()
	now := t.loop.Now()
	if now.Sub(began) > t.period {
		t.overruns, t.lastOverrun = t.overruns+1, now
	}
	t.periodic.Stop()
	t.alarm.Stop()
	if !t.running {
		return
	}
	wait := t.period
	switch {
	case !asked:
		t.burst = 0
	case next.After(t.clock.Now()):
		t.burst = 0
		t.alarm.Reset(next)
	case t.burst < maxBurst:
		t.burst++
		t.wake()
	default:
		wait = burstPace
	}
	t.periodic.Slack = 0
	t.periodic.Reset(now.Add(wait))
}
