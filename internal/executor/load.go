package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
)

// Read reads and checks a tree file or a folder as the node does. The path "" is the shipped mission.
func Read(path string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics) {
	opts.Supplied = append(slices.Clone(opts.Supplied), goalKey)
	if path == "" {
		opts.Supplied = append(opts.Supplied, "base", "patience") // it does without them
		return btxml.Load("mission.xml", config.Mission, opts)
	}
	return btxml.LoadFile(path, opts)
}

// loading is one reading of the configured files. Until it is back on the loop, it shares nothing with the executor.
type loading struct {
	hasMission  bool
	path        string
	nodeFiles   []string
	opts        btxml.Options
	runMainTree bool
	values      map[string]any // for the root blackboard

	document  *btxml.Document
	programs  programs
	main      *mainTree
	toPrepare []*bt.Element
	warnings  []string
}

// nextLoad is one that waits for another.
type nextLoad struct {
	afresh bool
	done   func(kept string, _ error)
}

var errOvertaken = errors.New("overtaken by a later reload, cleanup or shutdown")

// load reads the configured files and, only if all is well, replaces the main tree. A running tree keeps reacting meanwhile.
// Each load holds a whole tree, so only one is under way, and only the latest waits for it.
func (e *Executor) load(afresh bool, done func(kept string, _ error)) {
	if e.overtakeLoads(); e.loadUnderWay {
		e.nextLoad = &nextLoad{afresh, done}
		return
	}
	e.loadUnderWay = true
	e.beginLoad(afresh, func(kept string, err error) {
		next := e.nextLoad
		if e.loadUnderWay, e.nextLoad = false, nil; next != nil {
			e.load(next.afresh, next.done)
		}
		done(kept, err)
	})
}

func (e *Executor) overtakeLoads() {
	e.loads++
	e.giveUpLoad()
	if waiting := e.nextLoad; waiting != nil {
		e.nextLoad = nil
		waiting.done("", errOvertaken)
	}
}

// overtaken returns what tells whether a load that begins now is still wanted.
func (e *Executor) overtaken() func() error {
	number := e.loads
	return func() error {
		if number != e.loads {
			return errOvertaken
		}
		return nil
	}
}

func (e *Executor) beginLoad(afresh bool, done func(kept string, _ error)) {
	l := &loading{
		nodeFiles: e.params.Get("nodes").([]string), hasMission: e.opts.Front == nil,
		opts: btxml.Options{Supplied: e.params.Keys(blackboardFamily), AllowBroken: true}, values: e.rootValues(nil),
	}
	if l.hasMission {
		l.path, l.opts.MainTree, l.runMainTree = e.params.Text("tree"), e.params.Text("main_tree"), e.params.Bool("run_main_tree")
	}
	failed := func(err error) {
		l.programs.release()
		done("", err)
	}
	ctx, giveUp := context.WithCancel(context.Background())
	e.giveUpLoad = giveUp
	supplies, overtaken := e.supplies, e.overtaken()
	var err error
	e.buildAside(func() {
		if err = l.read(ctx, e.leaves, e.node.Types, e.opts.Leaves); err == nil {
			err = l.build(e.clock)
		}
		if err == nil {
			l.main.digests = digestsOf(l.document)
		}
	}, func() {
		e.jobs.Add(loop.Each(l.warnings, func(text string) { e.log.Warn(text) }))
		if err != nil {
			e.jobs.Add(loop.Each([]error{cmp.Or(overtaken(), err)}, failed))
			return
		}
		var handover *rosactions.Handover
		handOver := func() (more bool) {
			if old := cmp.Or(e.main, e.retired); old != nil && handover == nil && !afresh {
				handover = e.senders.NewHandover(old.Tree, l.main.Tree)
			}
			return handover != nil && handover.Next()
		}
		e.open(opening{
			built: l.main, supplies: supplies, outdated: overtaken, failed: failed,
			further: []func() bool{loop.Each(l.toPrepare, func(element *bt.Element) { element.Spec.Prepare(element) }), handOver},
			use: func() error {
				if err := e.takeState(l.main); err != nil {
					return err
				}
				if handover != nil {
					handover.Finish()
				}
				e.resets = e.resets || afresh
				kept := e.whatIsKept(l.main)
				e.programs.release()
				e.programs, e.registry = l.programs, l.opts.Registry
				e.install(l.document, l.main)
				done(kept, nil)
				return nil
			},
		})
	})
}

func (l *loading) read(ctx context.Context, all leaves, types *rosmsg.Registry, more func(*bt.Registry) error) (err error) {
	if l.opts.Registry, l.programs, err = all.newRegistry(ctx, types, l.nodeFiles); err == nil && more != nil {
		err = more(l.opts.Registry)
	}
	if err != nil {
		return err
	}
	var diagnostics btxml.Diagnostics
	if l.hasMission {
		l.document, diagnostics = Read(l.path, l.opts)
	} else {
		l.document, _ = btxml.Load("no tree", []byte(noMission), l.opts)
	}
	for _, warning := range diagnostics.Only(btxml.Warning) {
		l.warnings = append(l.warnings, warning.String())
	}
	return diagnostics.Err()
}

// build makes the main tree. A file of trees for ~/execute_tree need not have one, and then gets a bare Orders.
func (l *loading) build(clock bt.Clock) error {
	board, err := newBoard(l.values)
	if err != nil {
		return err
	}
	var tree *bt.Tree
	if l.document.MainTree() == "" && !l.runMainTree {
		tree, err = bt.Build(ordersSpec.Name, &bt.Element{Spec: &ordersSpec, Name: ordersSpec.Name, File: l.document.Files()[0]}, board, clock)
	} else if tree, err = l.document.Instantiate("", board, clock); err == nil {
		unreadable, _ := checkKeys(tree, l.values, nil) // nothing was given
		l.warnings = append(l.warnings, unreadable...)
		if err := misspelt(tree.ID(), tree, l.values); err != nil {
			l.warnings = append(l.warnings, err.Error())
		}
	}
	if err != nil {
		return err
	}
	l.toPrepare = l.document.ToPrepare()
	l.main, err = newMainTree(tree)
	return err
}

// attend has the executor hear from a tree that is open.
func (e *Executor) attend(main *mainTree) {
	main.OnWake(e.ticker.wake)
	main.OnCleanUp(func(c bt.CleanUp) { e.untold = append(e.untold, c) })
	if e.opts.TreeBuilt != nil {
		e.opts.TreeBuilt(main.Tree)
	}
}

// install replaces the main tree with one that is open.
func (e *Executor) install(document *btxml.Document, main *mainTree) {
	if main.WaitWhenHeld(e.untilDone); e.saver != nil {
		main.SavesPlace()
	}
	e.attend(main)
	old := cmp.Or(e.main, e.retired)
	// An order's fault is no reason to start the main tree.
	e.mainWanted = document.MainTree() != "" && (e.mainWanted || e.mainFaulted)
	if e.document, e.main, e.retired = document, main, nil; e.opts.Front != nil {
		e.blank = main
	}
	e.mend()
	if e.order == nil { // which keeps the trees that it was given
		e.proceed("the tree was reloaded")
	}
	if old != nil && (e.order == nil || e.order.host != old) {
		e.close(old)
	}
}

// unload retires the main tree. Its conditions go on listening, so that the next one takes over what they know.
func (e *Executor) unload() {
	if e.opts.Front != nil {
		e.opts.Front.Cleanup()
	}
	e.overtakeLoads()
	e.show(nil, nil, "")
	for _, p := range e.programs {
		p.Close()
	}
	e.programs, e.document, e.main, e.retired = nil, nil, nil, cmp.Or(e.main, e.retired)
}
