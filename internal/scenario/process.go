package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/executor/holds"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/navigator"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
)

// This file starts, kills and stops the executor.

// gone is the state of an executor that has been killed, or has exited.
const gone executor.State = "gone"

// process is one life of the executor.
type process struct {
	// A trial only shows what a tree uses. mainTree, if set, is the one to show, or the navigator's action whose tree is.
	trial    bool
	mainTree string

	loop     *loop.Process
	node     *ros.Node
	wiring   wiring
	params   *params.Set
	executor *executor.Executor
	guardian *guardianProcess // the latest; nil if it has none
	clients

	// file is the one that the navigator has read last, unless it needed none.
	file         string
	readsNothing bool

	tree     *bt.Tree   // the latest main tree
	told     []*bt.Node // as its story numbers them
	retoldAt time.Time  // when that changed, while the story repeats the results that stand
	players  map[*bt.Node]*player

	ready, ending, exited bool
	finished              bool   // under until: done. It is kept, so that its last state can be looked at
	successor             func() // starts once it has exited
}

// boot starts the first executor and runs it until the tree is built, which is before its first tick.
func (r *run) boot() error {
	p := cmp.Or(r.process, &process{})
	if err := r.setParameters(p.mainTree); err != nil {
		return err
	}
	if err := r.start(p); err != nil {
		return err
	}
	if !r.loop.RunUntil(0, func() bool { return p.tree != nil && (p.ready || !r.navigates) || r.broken != nil }) {
		return errors.New("the executor loaded no tree")
	}
	return r.broken
}

// setParameters makes those of the next start.
func (r *run) setParameters(mainTree string) error {
	overrides := []params.Override{{Name: "nodes", Value: append([]string{}, r.nodeFiles...)}}
	for _, e := range r.parameters {
		if e.Name != "main_tree" || mainTree == "" {
			overrides = append(overrides, r.parameter(e))
		}
	}
	if mainTree != "" && !r.navigates {
		overrides = append(overrides, params.Override{Name: "main_tree", Value: mainTree})
	}
	for _, e := range r.steps[0].world[partBlackboard] {
		overrides = append(overrides, r.keyOverride(e))
	}
	if r.params = executor.Parameters(); r.navigates {
		r.params = navigatorParameters()
	}
	_, err := r.params.Apply(overrides)
	return errors.Join(r.Err(), err)
}

func (r *reader) parameter(e entry) params.Override {
	o := params.Override{Name: e.Name, Value: r.value(e), Origin: fmt.Sprintf("%s:%d", r.Path, e.Line)}
	if e.Name == "state_file" { // no file is named, so true does as well as a path
		if o.Value = fmt.Sprint(o.Value); o.Value == "false" {
			o.Value = ""
		}
	}
	if slices.Contains(listParameters, e.Name) {
		o.Value = r.texts(e)
	}
	return o
}

func (r *run) start(p *process) (err error) {
	r.process, r.state = p, executor.Unconfigured
	p.loop, p.params, p.wiring, p.players = loop.NewProcess(r.loop), r.params, newWiring(), map[*bt.Node]*player{}
	name := navigator.Name
	if !r.navigates {
		name = executorName
		if err := p.params.Put("tree", r.treeNow); err != nil {
			return err
		}
	}
	dial := func(id ros.Identity) (ros.Transport, error) {
		transport, err := r.bus.Dial(id)
		return &tap{transport, p.wiring}, err
	}
	if p.node, err = ros.NewNode(p.loop, dial, ros.Options{Identity: ros.Identity{Name: name}, Types: r.types, Log: slog.New(warnings{r})}); err != nil {
		return err
	}
	if p.executor, err = executor.New(p.node, r.options(p)); err != nil {
		return err
	}
	clear(p.wiring.outputs) // those so far are the executor's own, not the tree's
	p.executor.Start(func(err error) {
		if p.ending {
			return
		}
		r.must(cmp.Or(errors.Unwrap(err), err)) // without the transition's name
		p.ready = true
		r.runErrands(p)
	})
	return nil
}

func (r *run) options(p *process) executor.Options {
	opts := executor.Options{
		Params: p.params, Random: r.goalIDs, Functions: r.functions,
		Finished: func(error) { p.finished = true },
		Ticked:   func() { applyAll(r.afterTick) },
		OnEntry:  func(e story.Entry) { r.hear(p, e) },
		Leaves: func(registry *bt.Registry) error {
			r.equip(p, registry)
			return nil
		},
		TreeBuilt: func(tree *bt.Tree) {
			if !p.readsNothing || p.tree == nil {
				p.tree = tree
			}
			tree.Observe(bt.Everything, func(t bt.Transition) {
				if player := p.players[t.Node]; player != nil { // the executor makes some nodes itself
					player.observe(t)
				}
			})
		},
	}
	if r.navigates {
		p.readsNothing, opts.Front = true, r.newNavigator(p)
	} else if p.params.Text("state_file") != "" {
		opts.State = &r.stateFile
	}
	// In any other scenario these would only cost time.
	if !p.trial && r.gives(verbKill, verbStop) {
		opts.Guardian, opts.Journal, opts.Recovered = r.guardians(p), &r.journal, slices.Clone(r.journal)
		opts.Holds, opts.KeepHolds = copyHolds(r.holds), func(h holds.Holds, done func(error)) {
			r.holds = copyHolds(h)
			done(nil)
		}
	}
	return opts
}

func copyHolds(h holds.Holds) holds.Holds {
	h.Stops = maps.Clone(h.Stops)
	return h
}

// doom has later steps meet the next executor's parameters, since those that were set at run time die with this one.
func (r *run) doom() *process {
	p := r.process
	p.ending, p.successor, p.errands = true, nil, nil
	r.must(r.setParameters(""))
	return p
}

// kill is SIGKILL.
func (r *run) kill() {
	r.note("the executor is killed")
	if p := r.doom(); !p.exited {
		r.bus.Conn(p.node.Identity().FullName()).Kill()
		r.exit(p)
	}
}

// stop is SIGTERM.
func (r *run) stop() {
	r.note("the executor is told to stop")
	p := r.doom()
	if p.exited {
		return
	}
	p.executor.Stop("SIGTERM", func(unsettled error) {
		if unsettled != nil {
			r.note(unsettled.Error())
		}
		p.loop.After(latency, func() { // its last answers are on their way
			r.note("the executor has exited")
			r.must(p.node.Close())
			r.exit(p)
		})
	})
}

// mainBoard is the root blackboard of the main tree, or of the navigator's tree that ran last.
func (r *run) mainBoard() *bt.Blackboard {
	p := r.process
	if r.navigates {
		return cmp.Or(p.executor.Tree(), p.tree).Blackboard()
	}
	return p.tree.Blackboard()
}

// close ends what an executor has outside the loop. p may be nil.
func (p *process) close() {
	if p != nil && p.executor != nil {
		p.executor.EndLeaves()
	}
}

func (r *run) exit(p *process) {
	p.loop.Kill()
	p.close()
	p.exited, r.state = true, gone
	for _, player := range p.players {
		player.killed = player.isRunning()
		player.setRunning(false)
	}
	for _, s := range r.scripts {
		s.nodes = nil
	}
	r.disconnect(p)
	if p.guardian != nil {
		p.guardian.Release() // its pipe has closed
	}
	if p.successor != nil {
		p.successor()
	}
}

// restart starts an executor as soon as the last has exited, as a service manager does.
func (r *run) restart(treeFile string) {
	old := r.process
	old.successor = func() {
		r.note("the executor is started again")
		r.treeNow = cmp.Or(treeFile, r.treeNow)
		r.must(r.start(&process{clients: clients{errands: old.errands}}))
	}
	if old.exited {
		old.successor()
	}
}
