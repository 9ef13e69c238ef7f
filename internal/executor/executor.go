package executor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor/holds"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/lifecycle"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/simtime"
	"bt_executor/internal/rosactions/function"
)

// Options is what an Executor takes from the process around it. Only Params is required.
type Options struct {
	Params *params.Set // from Parameters
	// Guardian starts guardians. They and the Journal learn each goal before it is sent.
	// Recovered are an earlier run's goals, to be ended first.
	Guardian  guardian.Launcher
	Journal   goals.Store
	Recovered []goals.Record
	// Holds are an earlier run's. KeepHolds gets each change, must not block, and calls done, on any goroutine, once it is stored.
	Holds     holds.Holds
	KeepHolds func(h holds.Holds, done func(error))
	// State is the file that state_file names, or nil.
	State statefile.File
	// Recording is where the run is recorded, if anywhere.
	Recording record.Place
	// Finished hears that the node should end: with nil if the main tree did its work under until=done, and otherwise with why.
	Finished func(error)
	// AroundBuild, if set, is given each build of a tree to run, away from the loop.
	AroundBuild func(build func())
	// Health adds to the diagnostics.
	Health func() []Finding
	// Front, if set, takes the place of the mission and of orders. Params then needs only NodeParameters.
	Front Front
	// Functions are the binary's own leaves.
	Functions []function.Function
	// Leaves may add or replace node types before each load, away from the loop.
	Leaves func(*bt.Registry) error
	// TreeBuilt hears of each main tree before its first tick.
	TreeBuilt func(*bt.Tree)
	// Ticked hears of the end of each tick that has met no error.
	Ticked func()

	// PageAddress, if set, is where the page listens whatever the parameters say.
	PageAddress string

	Map     func() *story.Map // for the page
	OnEntry func(story.Entry) // every entry of the story
	Random  io.Reader         // goal ids; simulations seed it
}

// Executor is the bt_executor node. Call it on the node's loop.
type Executor struct {
	node   *ros.Node
	log    *slog.Logger
	opts   Options
	params *params.Set
	leaves
	restart

	clock     *simtime.Clock
	goals     *goals.Dispatcher
	guardian  *guardian.Supervisor // nil if it is off
	monitor   *monitor.Monitor
	ticker    *ticker
	lifecycle *lifecycle.Machine
	reporter  *reporter
	claim     ros.Endpoint
	refusal   error // to run at all

	document   *btxml.Document   // nil while unconfigured
	programs   programs          // of its leaves
	registry   *bt.Registry      // that it was read with
	main       *mainTree         // nil while unconfigured
	blank      *mainTree         // the main tree while a front end has no task to show
	tasks      []*Task           // that are open
	task       *Task             // that runs
	retired    *mainTree         // the last one, while unconfigured
	order      *order            // the ~/execute_tree goal being run
	queue      []*order          // that wait for their turn, the next first
	coming     []*order          // that are to be built, oldest first. Only that one is being built
	early      []*ros.ServerGoal // that came while the node was starting up by itself
	spent      []spent           // that are still grafted on
	unanswered int               // orders that have ended, and whose callers have yet to hear it
	idle       *bt.Graft         // what stands in for the work while there is none
	shown      *bt.Tree          // the tree that the monitor watches
	supplied   map[string]supply // root keys written from outside since the start
	supplies   uint64            // counts those writes
	jobs       *loop.Jobs        // the opening and closing of trees
	loads      int               // numbers the loads, so that only the latest counts

	left         left
	resets       bool // the next main tree takes no place
	loadUnderWay bool
	giveUpLoad   func()    // spares it the wait for a Python file
	endLife      func()    // of users' functions and their processes
	nextLoad     *nextLoad // the load that waits for that one

	state       State
	stateReason string
	endReason   string // why the process is told to end
	active      bool   // as the lifecycle has it
	startingUp  bool
	activated   bool // ever
	ticking     bool
	paused      string // why, or ""
	mainWanted  bool
	inputPoll   *loop.Timer

	untold    []bt.CleanUp // of the tick or halt under way
	postponed []postponed  // until a clean-up has ended

	fault       string   // the error that a tick met, or ""
	broken      *bt.Node // the main tree's branch that met it, or nil
	mainFaulted bool     // it was doing its own work then
}

// New puts an unconfigured executor on a node.
func New(node *ros.Node, opts Options) (_ *Executor, err error) {
	e := &Executor{node: node, log: node.Log, opts: opts, params: opts.Params, supplied: map[string]supply{}, jobs: loop.NewJobs(node.Loop), state: Unconfigured, giveUpLoad: func() {}}
	e.clock = simtime.New(node.Loop)
	e.clock.JumpedBack = func(by time.Duration) {
		e.log.Warn(fmt.Sprintf("/clock jumped back by %v; timers go on from where they were", by))
		e.conditions.RewindTF()
	}
	e.ticker = newTicker(node.Loop, e.clock, e.params.Float("tick_rate"), e.tick, e.rests)
	e.goals = goals.NewDispatcher(node, goals.Options{
		Stores: e.startStores(), Wake: e.ticker.wake, Random: opts.Random,
		Observe: func(event ledger.Event) { e.monitor.Goal(event) },
	})
	e.paused = opts.Holds.Paused
	e.wireLeaves()
	e.hookParameters()

	defer func() {
		if err != nil {
			e.dismissGuardian(nil)
			e.ReleaseGuardian()
		}
	}()
	if e.reporter, err = newReporter(e); err != nil {
		return nil, err
	}
	e.monitor, err = monitor.New(node, monitor.Options{
		PageAddress: cmp.Or(opts.PageAddress, e.address("monitor_port")), Groot2Address: e.address("groot2_port"), Recording: opts.Recording,
		Inputs: e.storyInputs, AsNavigator: opts.Front != nil, Problems: e.storyProblems, Map: opts.Map, Now: e.clock.ROS,
		OnEntry: func(entry story.Entry) {
			e.reporter.changed()
			if opts.OnEntry != nil {
				opts.OnEntry(entry)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(e.followClock(), e.params.Serve(node, e.clock.ROS), e.serveControl(), e.serveMission(), e.claimName()); err != nil {
		e.setState(Finalized, "it could not start: "+err.Error())
		return nil, errors.Join(err, e.monitor.Close())
	}
	for _, record := range opts.Recovered {
		if err := e.goals.Recover(record); err != nil {
			e.log.Warn("cannot end a goal of an earlier run: " + err.Error())
		}
	}
	return e, nil
}

// Start configures and activates the node, unless autostart is off, and then calls done.
func (e *Executor) Start(done func(error)) {
	if url := e.monitor.PageURL(); url != "" {
		e.log.Info("live page: " + url)
	}
	if !e.params.Bool("autostart") {
		e.log.Info("autostart is off: waiting to be configured and activated")
		done(nil)
		return
	}
	e.startingUp = true
	e.lifecycle.Start(func(err error) {
		for _, goal := range e.early {
			e.takeOrder(goal)
		}
		e.startingUp, e.early = false, nil
		if err != nil && e.endReason == "" {
			e.monitor.Faulted("the executor could not start: " + err.Error())
		}
		done(err)
	})
}

// Stop halts the tree, waits for its goals and calls done: with an error that names them if some did not end.
func (e *Executor) Stop(why string, done func(error)) {
	e.endReason = why
	e.giveUpLoad()
	e.deactivate(why)
	e.warn(e.claim.Close())
	e.lifecycle.Stop(func(error) {
		e.operator.TakeBack() // whoever starts the node again wants its mission
		unsettled := e.unsettled(e.goals.Unanswered())
		e.dismissGuardian(unsettled)
		done(unsettled)
	})
}

// Unfinished says why to stop now would leave the node's work undone, or is nil. Only under until=done has that an end.
func (e *Executor) Unfinished() error {
	if !e.untilDone() {
		return nil
	}
	return errors.New("interrupted before the tree had ended")
}

// Close ends the page, the recording and the leaves' processes. Call it when the loop no longer runs the executor.
func (e *Executor) Close() error {
	e.EndLeaves()
	return e.monitor.Close()
}

// EndLeaves is the part of Close that a simulated process needs: users' functions and their processes are real.
func (e *Executor) EndLeaves() {
	e.endLife()
	e.processes.Wait()
}

// PageURL is the live page's address, or "".
func (e *Executor) PageURL() string { return e.monitor.PageURL() }

// Tree is the tree being ticked, or else the last one that was; nil while unconfigured.
func (e *Executor) Tree() *bt.Tree { return e.shown }

func (e *Executor) address(portParameter string) string {
	port := e.params.Int(portParameter)
	if port == 0 {
		return ""
	}
	return net.JoinHostPort(e.params.Text("monitor_address"), strconv.FormatInt(port, 10))
}

func (e *Executor) warn(err error) {
	if err != nil {
		e.log.Warn(err.Error())
	}
}
