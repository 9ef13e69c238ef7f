package navigator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/nav2"
)

// This file finds and loads the tree for a goal.

// source is the file that a tree is read from.
type source struct {
	path string // "" for the built-in trees
	// named is set if only a goal names it. Anyone on the network can have us read such a file, so nothing in it is quoted.
	named bool
}

// tree is one that has been loaded.
type tree struct {
	*executor.Task
	source source
	robot  *nav2.Whereabouts

	track     nav2.Track
	trackRead uint64 // the writes to the path's key, by then
}

// sourceOf takes a goal's behavior_tree.
func (n *Navigator) sourceOf(a *action, path string) source {
	usual := cmp.Or(n.params.Text(a.treeParameter), a.installed)
	return source{cmp.Or(path, usual), path != "" && path != usual}
}

// installedTree returns the path of one of Nav2's stock trees, or "".
func installedTree(name string) string {
	dir, err := btxml.ShareDir("nav2_bt_navigator")
	path := filepath.Join(dir, "behavior_trees", name)
	if _, missing := os.Stat(path); err != nil || missing != nil {
		return ""
	}
	return path
}

// loadDefaults gives each action its default tree, unless it has that.
func (n *Navigator) loadDefaults(actions []*action, done func(error)) {
	if len(actions) == 0 {
		done(nil)
		return
	}
	a, from := actions[0], n.sourceOf(actions[0], "")
	if a.tree != nil && a.tree.source == from {
		n.loadDefaults(actions[1:], done)
		return
	}
	n.load(a, from, func(loaded *tree, err error) {
		if err != nil {
			done(err)
			return
		}
		a.setTree(loaded)
		n.node.Log.Info(fmt.Sprintf("%s runs %s", a.name, cmp.Or(from.path, "the built-in tree")))
		n.loadDefaults(actions[1:], done)
	})
}

func (n *Navigator) load(a *action, from source, done func(*tree, error)) {
	t := &tree{source: from}
	var warnings btxml.Diagnostics
	var unreadable error
	n.e.LoadTask(executor.TaskFile{
		Keys: map[string]any{nav2.RecoveriesKey: 0, "initial_pose_received": false},
		Open: func(o *bt.Opening, nodes *nav2.Set) { t.robot = nodes.Whereabouts(o) },
		Read: func(opts btxml.Options) (document *btxml.Document, _ error) {
			var found btxml.Diagnostics
			if opts.Supplied = append(opts.Supplied, a.key); from.path == "" {
				opts.MainTree = a.ownTree
				document, found = n.Read(a.name, "", opts)
			} else if unreadable = checkFile(from.path); unreadable != nil {
				return nil, unreadable
			} else {
				document, found = n.Read(a.name, from.path, opts)
				warnings = found.Only(btxml.Warning)
			}
			return document, found.Err()
		},
	}, func(task *executor.Task, err error) {
		if from.named && err != nil && unreadable == nil {
			err = withoutContents(from.path, err)
		}
		if t.Task = task; err != nil {
			done(nil, err)
			return
		}
		if from.named && len(warnings) > 0 {
			n.node.Log.Warn(fmt.Sprintf("the tree %.200q has warnings, which bt_executor validate will show", from.path))
			warnings = nil
		}
		for _, warning := range warnings {
			n.node.Log.Warn(warning.String())
		}
		done(t, nil)
	})
}

// Read reads and checks a tree file. The path "" is that of the built-in trees.
func Read(path string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics) {
	if path == "" {
		return btxml.Load("navigator.xml", config.Navigator, opts)
	}
	return btxml.LoadFile(path, opts)
}

// checkFile also refuses a pipe, which would hold up every later load.
func checkFile(path string) error {
	info, err := os.Stat(path)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read the tree %.200q: %w", path, e.Err)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("cannot read the tree %.200q: it is not a file", path)
	}
	return nil
}

func withoutContents(path string, err error) error {
	where := ""
	if found, ok := errors.AsType[btxml.Diagnostics](err); ok && found[0].File == path && found[0].Line > 0 {
		where = fmt.Sprintf(" on line %d", found[0].Line)
	}
	return fmt.Errorf("the tree %.200q has an error%s, which bt_executor validate will show", path, where)
}

// setTree closes the last one.
func (a *action) setTree(t *tree) {
	if old := a.tree; old != t {
		a.tree = t
		old.close()
	}
}

// close takes nil.
func (t *tree) close() {
	if t != nil {
		t.Close()
	}
}

// path returns the one in a key.
func (t *tree) path(key string) nav2.Track {
	if cell := t.Tree().Blackboard().Cell(key); cell.Version() != t.trackRead {
		path, _ := cell.Get().Record()
		t.track, t.trackRead = nav2.TrackOf(rosmsg.Message(path)), cell.Version()
	}
	return t.track
}
