package soak

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
)

const (
	// grace is how long after the last fault a server may still hold an unwanted goal.
	grace = 4 * time.Second
	// aftermath outlasts every lease and timeout. It costs little, since nothing should be happening.
	aftermath = 40 * time.Second
)

// world is one run.
type world struct {
	dice
	loop  *loop.Virtual
	bus   *membus.Bus
	began time.Time
	shape *shape

	// fair says that no limit of the promise has a cause: lists and feedback come in time, nothing is
	// cut off or stalls, and nobody else uses Nav2. Nothing is then excused.
	fair    bool
	mishaps []mishap
	clocks  clocks
	simTime bool
	weather weather
	calmAt  time.Time // when the last fault that has begun is over

	hosts     []*host
	servers   []*server
	nav2      *nav2
	inputs    inputs
	still     bool             // the inputs change no more
	halted    bool             // for the rest of the run
	executor  *executorProcess // nil while none is running
	guardians []*guardianProcess
	clients   []*client // every executor and guardian so far
	disk      disk
	guarded   bool // executors start guardians

	goals map[ros.GoalID]*goal
	outcome
	transcript *strings.Builder // nil unless one is wanted
}

// outcome is what a run came to.
type outcome struct {
	violation string // the first; "" for none
	tally     tally
}

// play runs one seed. If transcript is not nil it gets all that happens.
func play(seed uint64, transcript *strings.Builder) (result outcome) {
	w := &world{
		dice: dice{rand.New(rand.NewPCG(seed, seed*0x9e3779b97f4a7c15))}, loop: loop.NewVirtual(),
		goals: map[ros.GoalID]*goal{}, transcript: transcript,
	}
	defer func() {
		if panicked := recover(); panicked != nil {
			w.violate("panic", "%v\n%s", panicked, debug.Stack())
		}
		result = w.outcome
	}()
	w.build()
	w.storm()
	w.calm()
	return w.outcome
}

func (w *world) build() {
	w.began, w.shape, w.guarded = w.now(), &shapes[w.IntN(len(shapes))], w.chance(0.4)
	w.weather, w.mishaps = newWeather(w.dice), anyMishap
	w.clocks, w.simTime = pick(w.dice, oneClock, clockForNav2, clockEach), w.chance(0.15)
	if w.fair = w.chance(0.4); w.fair {
		if w.clocks == clockEach && w.shape.nav2 { // they can be read well
			w.weather.latency, w.weather.delays, w.weather.losses = min(w.weather.latency, 3*ms), 0, 0
		}
		if w.simTime {
			w.weather.aborts = 0
		}
		w.tally[fairRuns]++
		w.mishaps = pick(w.dice, fairMishaps...)
	}
	w.bus = membus.New(w.loop)
	w.bus.Fault, w.bus.Lag, w.bus.Lease = w.packetFate, w.discoveryLag, pick(w.dice, 10*time.Second, 20*time.Second)
	w.say("tree %s, lease %v, guardian %v, fair %v, sim time %v, %+v", w.shape.name, w.bus.Lease, w.guarded, w.fair, w.simTime, w.weather)
	if w.shape.nav2 {
		w.nav2 = newNav2(w)
	}
	if w.shape.replans {
		w.newHost("controller_server", "nav2").serve(followPath, &slots{w: w})
	}
	for _, a := range w.shape.plain {
		w.newHost(a.name[1:]+"_server", a.name).serve(a, plainWork{w})
	}
	for _, h := range w.hosts {
		h.start()
	}
	w.inputs = inputs{mode: 2}
	w.startExecutor()
}

// storm changes the tree's inputs and breaks things, at gaps that fall on every step of a goal's life.
func (w *world) storm() {
	w.run(w.within(50*ms, 300*ms))
	for range 4 + w.IntN(10) {
		switch {
		case w.chance(w.weather.mishaps):
			w.mishap()
		case w.chance(w.weather.strangers):
			w.stranger()
		default:
			w.changeInput()
		}
		w.run(w.within(2*ms, 40*ms, 40*ms, 200*ms, 700*ms))
	}
	for w.now().Before(w.calmAt) && w.violation == "" {
		w.run(min(w.calmAt.Sub(w.now()), w.upTo(8*time.Second)))
		w.changeInput()
	}
}

// calm stops the faults, and has the judge look: once while the tree still runs, and once it is halted.
func (w *world) calm() {
	w.weather = weather{latency: w.weather.latency}
	w.say("the faults stop")
	w.judgeParked()
	if w.chance(0.3) {
		w.run(w.upTo(time.Second))
		unwanted := w.unwanted()
		w.loop.RunUntil(grace, func() bool { return firstActive(unwanted) == nil })
		w.judgeLeaks(unwanted)
	}
	w.say("the tree is halted")
	if w.halted = true; w.executor != nil {
		w.executor.halt()
	}
	w.settle(grace)
	w.judgeLeaks(w.unwanted())
	w.settle(aftermath)
	w.judgeLeaks(w.unwanted())
	w.judgeRest()
}

// settle runs until a time has passed since the last fault, which a guardian that gives up prolongs.
func (w *world) settle(d time.Duration) {
	for w.run(d); w.since(w.calmAt) < d && w.violation == ""; {
		w.run(d - w.since(w.calmAt))
	}
}

func (w *world) run(d time.Duration) {
	w.loop.RunUntil(d, func() bool { return w.violation != "" })
}

// lasts notes that a fault takes d to be over, and returns d.
func (w *world) lasts(d time.Duration) time.Duration {
	if end := w.now().Add(d); end.After(w.calmAt) {
		w.calmAt = end
	}
	return d
}

func (w *world) now() time.Time { return w.loop.Now() }

func (w *world) since(t time.Time) time.Duration { return w.now().Sub(t) }

func (w *world) say(format string, args ...any) {
	if w.transcript != nil && w.violation == "" {
		fmt.Fprintf(w.transcript, "%9.4f  %s\n", w.since(w.began).Seconds(), fmt.Sprintf(format, args...))
	}
}

// violate ends the run with a broken invariant.
func (w *world) violate(invariant, format string, args ...any) {
	if w.violation == "" {
		violation := invariant + ": " + fmt.Sprintf(format, args...)
		w.say("VIOLATION %s", violation)
		w.violation = violation
	}
}
