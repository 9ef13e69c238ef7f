package executor

import (
	"cmp"
	"errors"
	"slices"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

// Read reads and checks a tree file as the node does. The path "" is the shipped mission.
func Read(path string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics) {
	opts.Supplied = append(slices.Clone(opts.Supplied), goalKey)
	if path == "" {
		opts.Supplied = append(opts.Supplied, "base", "patience") // it does without them
		return btxml.Load("mission.xml", config.Mission, opts)
	}
	return btxml.LoadFile(path, opts)
}

// load reads the configured files and, only if all is well, replaces the main tree.
// The files are read away from the loop, so that a running tree keeps reacting.
func (e *Executor) load(done func(error)) {
	path, nodeFiles := e.params.Text("tree"), e.params.Get("nodes").([]string)
	opts := btxml.Options{MainTree: e.params.Text("main_tree"), Supplied: e.params.Keys(blackboardFamily)}
	e.loads++
	number := e.loads
	work := func() {
		var document *btxml.Document
		var diagnostics btxml.Diagnostics
		var err error
		if opts.Registry, err = e.registry(e.node.Types, nodeFiles); err == nil && e.opts.Leaves != nil {
			err = e.opts.Leaves(opts.Registry)
		}
		if err == nil {
			document, diagnostics = Read(path, opts)
			err = diagnostics.Err()
		}
		e.node.Loop.Post(func() {
			for _, warning := range diagnostics.Only(btxml.Warning) {
				e.log.Warn(warning.String())
			}
			switch {
			case err != nil:
				done(err)
			case number != e.loads:
				done(errors.New("overtaken by a later reload, cleanup or shutdown"))
			default:
				done(e.install(document))
			}
		})
	}
	if e.opts.Offload == nil {
		work()
	} else {
		e.opts.Offload(work)
	}
}

func (e *Executor) install(document *btxml.Document) error {
	main, err := e.build(document)
	if err != nil {
		return err
	}
	document.Prepare()
	old := cmp.Or(e.main, e.retired)
	if old != nil {
		e.senders.KeepReached(old.Tree, main.Tree)
	}
	// An order's fault is no reason to start the main tree.
	e.mainWanted = document.MainTree() != "" && (e.mainWanted || e.mainFaulted)
	e.document, e.main, e.retired = document, main, nil
	e.mend()
	if e.order == nil { // which keeps the trees that it was given
		e.proceed("the tree was reloaded")
	}
	if e.order == nil || e.order.host != old {
		e.closeTree(old)
	}
	return nil
}

// build makes the main tree. A file of trees for ~/execute_tree need not have one, and then gets a bare Orders.
func (e *Executor) build(document *btxml.Document) (*mainTree, error) {
	board, values, err := e.newBoard(nil)
	if err != nil {
		return nil, err
	}
	var tree *bt.Tree
	if document.MainTree() == "" && !e.params.Bool("run_main_tree") {
		tree, err = bt.Build(ordersSpec.Name, &bt.Element{Spec: &ordersSpec, Name: ordersSpec.Name, File: document.Files()[0]}, board, e.clock)
	} else if tree, err = document.Instantiate("", board, e.clock); err == nil {
		e.warn(cmp.Or(e.checkKeys(tree, values, nil), misspelt(tree.ID(), tree, values)))
	}
	if err != nil {
		return nil, err
	}
	main, err := newMainTree(tree)
	if err != nil {
		return nil, errors.Join(err, tree.Close())
	}
	tree.OnWake(e.ticker.wake)
	tree.WaitWhenHeld(e.untilDone)
	if e.opts.TreeBuilt != nil {
		e.opts.TreeBuilt(tree)
	}
	return main, nil
}

// unload retires the main tree. Its conditions go on listening, so that the next one takes over what they know.
func (e *Executor) unload() {
	e.loads++
	e.show(nil, nil, "")
	e.document, e.main, e.retired = nil, nil, cmp.Or(e.main, e.retired)
}

func (e *Executor) closeTree(tree *mainTree) {
	if tree == nil {
		return
	}
	if err := tree.Close(); err != nil {
		e.log.Error(err.Error())
	}
}
