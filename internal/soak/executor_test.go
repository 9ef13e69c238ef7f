package soak

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions"
)

// restartGap paces a root that has finished. Nothing else ticks the tree unasked.
const restartGap = 300 * ms

// executor ticks a tree whenever something wakes it.
type executor struct {
	*client
	tree     *bt.Tree
	guardian *guardian // may be nil
	sensors  *sensors  // nil unless the tree reads topics

	timer          *loop.Timer
	posted, halted bool
}

// startExecutor starts one that first ends whatever the journal still lists.
func (w *world) startExecutor() {
	e := &executor{}
	opts := goals.Options{Wake: e.wake, Stores: []goals.Store{diskStore{e}}}
	if w.guarded {
		e.guardian = newGuardian(w)
		opts.Stores = append(opts.Stores, e.guardian)
	}
	e.client = w.newClient("executor", opts)
	w.executor = e
	for _, record := range slices.Clone(w.journal.records) {
		w.tally[recoveredFromJournal]++
		check(e.dispatcher.Recover(record))
	}
	clock := bt.ClockFunc(w.now)
	*w.library.env = *rosactions.NewEnv(e.node, e.dispatcher, clock, e.wake)
	board := bt.NewBlackboard()
	check(board.Set("base", "-1;0;0"))
	e.tree = must(w.library.docs[w.shape.name].Instantiate("", board, clock))
	e.tree.OnWake(e.wake)
	if w.shape.sensors {
		e.sensors = newSensors(e)
	}
	e.show(w.inputs)
}

func (e *executor) wake() {
	if !e.posted {
		e.posted = true
		e.Post(e.tick)
	}
}

func (e *executor) tick() {
	e.posted = false
	if e.timer.Stop(); e.halted {
		return
	}
	status := must(e.tree.Tick())
	e.dispatcher.Flush()
	if at, asked := e.tree.NextWake(); asked && (!status.Done() || at.Sub(e.Now()) < restartGap) {
		e.timer = e.After(max(at.Sub(e.Now()), ms), e.tick)
	} else if status.Done() {
		e.timer = e.After(restartGap, e.tick)
	}
}

func (e *executor) halt() {
	e.w.say("the tree is halted")
	e.halted = true
	check(e.tree.Halt("the run is over"))
}

// wants reports whether a leaf that is running waits for the goal.
func (e *executor) wants(id ros.GoalID) bool {
	return slices.ContainsFunc(e.dispatcher.Goals(), func(g *goals.Goal) bool {
		return g.ID == id && g.Wanted() && e.tree.Nodes()[g.Node-1].Status() == bt.Running
	})
}

// stall stops the process for a while, as SIGSTOP does.
func (e *executor) stall() {
	if e.stalled {
		return
	}
	w, d := e.w, e.w.outage()
	w.say("%s stalls for %v", e.name, d)
	w.tally[stalls]++
	e.stalled = true
	e.Freeze()
	w.loop.After(d, func() {
		e.stalled = false
		e.Thaw()
	})
}

// crash kills the executor. If its guardian survives, there may be no next start to help it.
func (e *executor) crash() {
	w, g := e.w, e.guardian
	w.say("%s is killed", e.name)
	e.exit(false)
	w.executor = nil
	if g != nil && w.chance(0.2) {
		w.say("so is %s", g.name)
		g.exit(false)
	} else if g != nil {
		g.After(w.upTo(5*ms), g.takeOver)
		if w.chance(0.6) {
			return
		}
	}
	w.loop.After(w.outage(), w.startExecutor)
}
