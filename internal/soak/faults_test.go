package soak

import (
	"strings"
	"time"

	"bt_executor/internal/ros/membus"
)

// weather is how often each fault strikes in one run. Most runs have only some kinds,
// so that a rare race is not drowned out by the rest.
type weather struct {
	latency time.Duration // of every packet, at most

	losses, delays, slowDiscovery               float64
	rejections, slowAccepts, refusals, slowStop float64
	leaks, aborts, strangers, mishaps           float64
}

func newWeather(d dice) weather {
	return weather{
		latency: pick(d, ms/2, 3*ms, 20*ms),
		losses:  pick(d, 0, 0, 0.05, 0.2, 0.4), delays: pick(d, 0, 0, 0.05, 0.3), slowDiscovery: pick(d, 0, 0, 0.2),
		rejections: pick(d, 0, 0, 0.2), slowAccepts: pick(d, 0, 0.1, 0.6), refusals: pick(d, 0, 0, 0.6), slowStop: pick(d, 0, 0.3),
		leaks: pick(d, 0.3, 1), aborts: pick(d, 0, 0, 0.3), strangers: pick(d, 0, 0.3), mishaps: pick(d, 0, 0.1, 0.25),
	}
}

// packetFate delays each packet by itself, which reorders those of different services.
func (w *world) packetFate(p membus.Packet) (delay time.Duration, lost bool) {
	if p.From == p.To {
		return 0, false
	}
	delay = w.upTo(w.weather.latency)
	if w.fair && (strings.HasSuffix(p.Name, "/status") || strings.HasSuffix(p.Name, "/feedback")) {
		return delay, false
	}
	if w.chance(w.weather.delays) {
		delay += min(w.within(30*ms, 200*ms, time.Second), w.longestDelay())
	}
	if lost = w.chance(w.weather.losses); lost {
		w.say("lost: %s from %s to %s", p.Name, p.From, p.To)
	}
	return delay, lost
}

// longestDelay bounds a packet's delay, and a server's before it accepts.
func (w *world) longestDelay() time.Duration {
	if w.fair {
		return w.shape.acceptTimeout / 3
	}
	return time.Hour
}

func (w *world) discoveryLag() time.Duration {
	if !w.fair && w.chance(w.weather.slowDiscovery) {
		return w.upTo(time.Second)
	}
	return w.upTo(20 * ms)
}

// outage is how long something is away: mostly briefly, and now and then for longer than any lease.
func (w *world) outage() time.Duration {
	if !w.fair && w.chance(0.06) {
		return w.lasts(w.upTo(30 * time.Second))
	}
	return w.lasts(w.within(100*ms, time.Second, 3*time.Second))
}

// mishap is something that befalls a process or a machine.
type mishap int

const (
	serverExits mishap = iota
	serverKilled
	serverCutOff
	weAreCutOff
	executorStalls
	executorKilled
	executorTerminated
	guardianKilled
)

var (
	anyMishap = []mishap{
		serverExits, serverKilled, serverCutOff, weAreCutOff, executorStalls,
		executorKilled, executorKilled, executorKilled, executorTerminated, guardianKilled,
	}
	// In a fair run either their processes end or ours do: together they can leave nobody who knows whose an inner goal is.
	fairMishaps = [][]mishap{{serverExits, serverKilled}, {executorKilled, executorKilled, executorTerminated, guardianKilled}}
)

func (w *world) mishap() {
	h, e := pick(w.dice, w.hosts...), w.executor
	switch kind := pick(w.dice, w.mishaps...); {
	case kind == serverExits, kind == serverKilled:
		h.restart(kind == serverExits)
	case kind == serverCutOff:
		w.partition(h.machine)
	case kind == weAreCutOff:
		w.partition(ourMachine)
	case e == nil:
	case kind == executorStalls:
		e.stall()
	case kind == executorKilled:
		e.crash()
	case kind == executorTerminated:
		e.terminate()
	case e.guardian != nil:
		w.tally[guardiansKilled]++
		e.guardian.Kill()
	}
}

// partition cuts a machine off. Its processes still reach each other.
func (w *world) partition(machine string) {
	var cut []*process
	for _, p := range w.processes() {
		if p.machine == machine && p.cut {
			return
		}
		if p.machine == machine && p.alive {
			cut = append(cut, p)
		}
	}
	d := w.outage()
	w.say("%s is cut off for %v", machine, d)
	if w.tally[partitions]++; d > w.bus.Lease {
		w.tally[partitionsPastLease]++
	}
	for _, p := range cut {
		p.cut = true
		p.conn.Cut()
	}
	w.loop.After(d, func() {
		w.say("%s is back", machine)
		for _, p := range cut {
			p.cut = false
			p.conn.Heal()
		}
	})
}

func (w *world) processes() (all []*process) {
	for _, h := range w.hosts {
		all = append(all, h.process)
	}
	for _, c := range w.clients {
		all = append(all, c.process)
	}
	return all
}

// stranger has someone else send a goal, and perhaps cancel it soon.
func (w *world) stranger() {
	s := pick(w.dice, w.servers...)
	if s.action == followPath && w.nav2 != nil || !s.host.alive || w.fair && w.nav2 != nil {
		return
	}
	g := w.newGoal(w.goalID(), s, stranger)
	w.tally[foreignGoals]++
	s.accept(g)
	if w.chance(0.3) {
		s.host.After(w.within(40*ms, 500*ms), func() { s.beginCancel(g) })
	}
}
