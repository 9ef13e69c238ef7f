package executor

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

// goalKey is the blackboard key that ~/goal writes.
const goalKey = "goal"

// Registry returns every node type: the built-in ones, the ROS leaves, Nav2's, and
// those that the YAML files describe.
func Registry(leaves *rosactions.Env, nodeFiles []string) (*bt.Registry, error) {
	registry := builtin.Registry()
	errs := []error{leaves.Register(registry)}
	for _, path := range nodeFiles {
		text, err := yamlfile.ReadFile(path, yamlfile.MaxSize)
		if err == nil {
			err = leaves.RegisterYAML(registry, path, text)
		}
		errs = append(errs, err)
	}
	return registry, errors.Join(errs...)
}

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
		if opts.Registry, err = Registry(e.leaves, nodeFiles); err == nil && e.opts.Leaves != nil {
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
	var tree *bt.Tree
	// A file of trees for ~/execute_tree need not have a main one.
	if document.MainTree() != "" || e.params.Bool("run_main_tree") {
		var err error
		if tree, err = e.build(document, "", nil); err != nil {
			return err
		}
	}
	old := e.main
	e.leaves.KeepReached(old, tree)
	mended := e.state == Faulted && e.shown == old // an errand's fault is no reason to start the main tree
	e.document, e.main, e.mainWanted = document, tree, tree != nil && (e.mainWanted || mended)
	if e.errand == nil { // which keeps the tree that it was given
		e.halt("the tree was reloaded")
		e.show(tree)
		e.proceed("the tree was reloaded")
	}
	e.closeTree(old)
	return nil
}

// build makes a tree on a new blackboard that holds the parameters, then what was
// supplied since the start, then extra.
func (e *Executor) build(document *btxml.Document, id string, extra map[string]any) (*bt.Tree, error) {
	values := map[string]any{}
	for _, key := range e.params.Keys(blackboardFamily) {
		values[key] = boardValue(e.params.Get(blackboardFamily + "." + key))
	}
	maps.Copy(values, e.supplied)
	maps.Copy(values, extra)
	board := bt.NewBlackboard()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := board.Set(key, values[key]); err != nil {
			return nil, fmt.Errorf("blackboard key %q: %w", key, err)
		}
	}
	tree, err := document.Instantiate(id, board, e.clock)
	if err != nil {
		return nil, err
	}
	errs := []error{misspelt(tree, extra)}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		err := tree.CheckKey(key, values[key])
		if _, asked := extra[key]; asked {
			errs = append(errs, err)
		} else { // only a warning, since the tree may write the key before it reads it
			e.warn(err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		e.closeTree(tree)
		return nil, err
	}
	if extra == nil { // an errand is not expected to use the main tree's keys
		e.warn(misspelt(tree, values))
	}
	tree.OnWake(e.ticker.wake)
	if e.opts.TreeBuilt != nil {
		e.opts.TreeBuilt(tree)
	}
	return tree, nil
}

// misspelt reports each given key that the tree does not use, if it is nearly one that the tree uses and
// that was not given. Any other may be meant for another tree.
func misspelt(tree *bt.Tree, given map[string]any) error {
	used := tree.RootKeys()
	lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(used)), func(key string) bool { return given[key] != nil })
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(given)) {
		_, known := used[key]
		if hint := spelling.DidYouMean(key, lacking); !known && hint != "" {
			errs = append(errs, fmt.Errorf("%s uses no blackboard key %q%s", tree.ID(), key, hint))
		}
	}
	return errors.Join(errs...)
}

func (e *Executor) unload() {
	e.loads++
	e.show(nil)
	e.closeTree(e.main)
	e.document, e.main = nil, nil
}

func (e *Executor) closeTree(tree *bt.Tree) {
	if tree == nil {
		return
	}
	if err := tree.Close(); err != nil {
		e.log.Error(err.Error())
	}
}

// supply writes a root key from outside, now and in every tree built later. nil removes it.
func (e *Executor) supply(key string, value any) {
	e.supplied[key] = value
	if value == nil {
		delete(e.supplied, key)
	}
	trees := []*bt.Tree{e.main}
	if e.errand != nil {
		trees = append(trees, e.errand.tree)
	}
	for _, tree := range trees {
		if tree == nil {
			continue
		}
		if value == nil {
			tree.Blackboard().Unset(key)
		} else if err := tree.Blackboard().Set(key, value); err != nil {
			e.log.Error(fmt.Sprintf("blackboard key %q: %v", key, err))
		}
	}
	e.ticker.wake()
}
