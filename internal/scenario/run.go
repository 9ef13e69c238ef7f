package scenario

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/yamlfile"
)

const (
	executorName = "bt_executor"
	worldName    = "scenario"
	faulted      = string(executor.Faulted)

	// latency is how long a packet takes to or from a server. It also makes time pass in a loop of instant goals.
	latency = time.Millisecond

	// A run is bounded by counts rather than by a clock, so that it ends alike on every machine.
	// Work is counted in ticks of a node, which the others cost about so many of.
	maxWork       = 100_000_000
	callbackWork  = 5
	entryWork     = 20
	maxHappenings = 1_000_000
)

// The navigator's runs take Nav2's types as they are built in, so that each may play Humble's servers or Jazzy's on any machine.
var installedTypes, navigatorTypes = sync.OnceValue(rosmsg.FromEnv), sync.OnceValue(rosmsg.EmbeddedFirst)

// Result is how a scenario went.
type Result struct {
	*Scenario
	// Err says what is wrong with the scenario or its tree. Nothing was judged if there is one.
	Err      error
	Failures []Failure
	Timeline []Line
	Nodes    []Reach       // every node of the trees that were loaded
	Took     time.Duration // of real time
}

// Failure is an expectation that was not met, a goal that leaked, or an error of the tree.
type Failure struct {
	Line     int
	Text     string
	From, To time.Duration // the part of the timeline that it is about
}

// Passed reports whether all was as expected.
func (r *Result) Passed() bool { return r.Err == nil && len(r.Failures) == 0 }

// run is one playing of a scenario.
type run struct {
	*Scenario
	reader
	history

	loop  *loop.Virtual
	began time.Time
	bus   *membus.Bus
	// broken is what ended the run early.
	broken  error
	maxWork int

	types   *rosmsg.Registry
	release int // of the servers
	*cast
	// unused is what the scenario leaves out; nil until it is needed.
	unused *cast

	process *process    // the latest executor
	params  *params.Set // of that one, or of the next once it is ending
	treeNow string      // what the parameter tree is at the next start
	disk
	goalIDs, clientIDs *rand.ChaCha8
	dispatcher

	world   *ros.Node
	topics  map[string]*topic
	servers map[string]*server
	started int // how many servers have been
}

// Run plays the scenario, with the binary's own leaves. It always goes the same way.
func (s *Scenario) Run(functions ...function.Function) *Result {
	began := time.Now()
	s.functions = functions
	result := newRun(s).result()
	result.Took = time.Since(began)
	return result
}

func newRun(s *Scenario) *run {
	r := &run{
		Scenario: s, reader: reader{Reader: yamlfile.Reader{Path: s.File}}, loop: loop.NewVirtual(), maxWork: maxWork,
		history: history{goalsByID: map[ros.GoalID]*goal{}, firstTick: never},
		topics:  map[string]*topic{}, servers: map[string]*server{}, treeNow: s.treeFile,
		goalIDs: rand.NewChaCha8([32]byte{}), clientIDs: rand.NewChaCha8([32]byte{1}),
	}
	if !s.clock.IsZero() {
		r.loop = loop.NewVirtualAt(s.clock)
	}
	r.began, r.bus = r.loop.Now(), membus.New(r.loop)
	r.bus.Hashes = true
	r.bus.Fault = func(p membus.Packet) (time.Duration, bool) {
		if p.From == "/"+worldName || p.To == "/"+worldName {
			return 0, false
		}
		return latency, false
	}
	return r
}

func (r *run) result() *Result {
	result := &Result{Scenario: r.Scenario}
	defer func() { r.process.close() }()
	shared, fresh := installedTypes, rosmsg.FromEnv
	if r.navigates {
		shared, fresh = navigatorTypes, rosmsg.EmbeddedFirst
	}
	if r.types = shared(); len(r.nodeFiles) > 0 {
		r.types = fresh() // those that node files define are this scenario's alone
	}
	if result.Err = r.survey(); result.Err != nil {
		return result
	}
	if r.world, result.Err = r.newNode(r.loop, worldName); result.Err != nil {
		return result
	}
	if result.Err = r.boot(); result.Err != nil {
		return result
	}
	r.makeServers()
	r.listen()
	changes, expectations := r.readChanges(), r.readExpectations()
	if result.Err = errors.Join(r.Err(), r.broken); result.Err != nil {
		return result
	}
	r.play(changes, expectations)
	result.Nodes = r.reach() // the halts of the wind-down are none of the scenario's
	if r.broken != nil {
		result.Failures = []Failure{{r.Line, r.broken.Error(), r.now(), r.now()}}
	} else {
		result.Failures = r.judge(expectations)
		r.windDown()
		result.Failures = append(result.Failures, r.leaks()...)
	}
	result.Timeline = r.timeline
	return result
}

func (r *run) now() time.Duration { return r.loop.Now().Sub(r.began) }

// must ends the run at an error that no scenario should be able to cause.
func (r *run) must(err error) {
	if r.broken == nil {
		r.broken = err
	}
}

func (r *run) newNode(l loop.Loop, name string) (*ros.Node, error) {
	return ros.NewNode(l, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Types: r.types})
}

// readChanges returns, for each step, the function that makes its changes to the world.
func (r *run) readChanges() (changes []func()) {
	for i, st := range r.steps {
		read := func(part string, readOne func(entry) func()) (applies []func()) {
			for _, e := range st.world[part] {
				if part == partLeaves || part == partBlackboard || !r.replaced(e.Name) {
					applies = append(applies, readOne(e))
				}
			}
			return applies
		}
		outside := slices.Concat(read(partServers, r.readServer), read(partRepeat, r.readRepeat), read(partPublish, r.readPublish))
		inside := slices.Concat(read(partLeaves, r.readLeaf), read(partBlackboard, r.readKey))
		ends, commands := r.readCommands(st)
		changes = append(changes, func() {
			applyAll(ends)
			applyAll(outside)
			if i == 0 {
				r.startOtherServers()
				applyAll(inside)
				applyAll(commands)
				return
			}
			// A message takes two turns of the loop to reach the tree, and no tick should see half of a step.
			r.loop.Post(func() { r.loop.Post(func() { applyAll(slices.Concat(inside, commands)) }) })
		})
	}
	r.checkRepeats()
	return changes
}

func applyAll(applies []func()) {
	for _, apply := range applies {
		apply()
	}
}

// play runs to the end of the duration. A step comes after all else that happens at its time.
func (r *run) play(changes []func(), expectations []*expectation) {
	moments := map[time.Duration][]func(){}
	for _, x := range expectations {
		moments[x.to] = append(moments[x.to], func() { x.close(r) })
		moments[x.from] = append(moments[x.from], func() { x.first, x.open = len(r.happenings), true })
	}
	for i, st := range r.steps {
		moments[st.at] = append(moments[st.at], changes[i])
	}
	moments[r.Duration] = append(moments[r.Duration], func() {})
	for _, at := range slices.Sorted(maps.Keys(moments)) {
		if at > 0 {
			r.advance(at - r.now())
		}
		if r.broken != nil {
			return
		}
		applyAll(moments[at])
	}
}

func (r *run) advance(d time.Duration) {
	r.loop.RunUntil(d, func() bool {
		if r.work += callbackWork; r.work > r.maxWork || r.noted > maxHappenings {
			r.must(fmt.Errorf("gave up at %v: the run is too long or too busy to follow; look for a loop in the tree that never waits, or shorten the duration", r.now()))
		}
		return r.broken != nil
	})
}
