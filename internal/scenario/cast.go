package scenario

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/spelling"
)

// This file learns, before a run, what is in the trees that it may come to tick: an executor of its own opens each once.
// So a scenario can name what only an order or a reload brings, and a mistake is an error before anything is played.

// cast is the trees of a run, and what they use.
type cast struct {
	scripts   map[string]*script
	documents map[string]*document // by the value of the parameter tree
	files     []string             // those of them that are meant to load, the first one first
	trees     []*castTree
	roles     []*role
	keys      map[string]bool // of any root blackboard
	wiring    wiring

	// unscripted holds an error for each unknown node with no script.
	unscripted []error
	// ignoresScripts has every node be itself, if it can.
	ignoresScripts bool
	hasNumbers     bool // a script may be for a node such as Sleep#2
}

// document is a tree file or folder.
type document struct {
	*btxml.Document
	leaves, others map[string]bool // the names and types of its nodes
	numbering      Numbering
}

// castTree is a main tree, or one that is ordered.
type castTree struct {
	*bt.Tree
	file   string
	isMain bool
	roles  []*role // depth first
}

// role is a node as a scenario knows it. Each reload, restart and order builds a new player for it.
type role struct {
	*bt.Node // which is never ticked
	tree     *castTree
	path     string
	numbered string // as in Sleep#2
	script   *script
	// cutOffBy is the scripted node above it that never runs its children, or nil.
	cutOffBy *bt.Node

	// asked holds the kinds that some expectation asks of the node, and whether with a reason.
	// No others are noted, since a long run has millions.
	asked   map[kind]bool
	players []*player
	reached bool
	seen    Endings
}

func (n *role) mayRun() bool {
	return n.Kind() != bt.KindCondition && (n.script != nil || !n.Element().Spec.Instant)
}

func (s *Scenario) newCast() *cast {
	hasNumbers := slices.ContainsFunc(s.steps[0].world[partLeaves], func(e entry) bool { return strings.Contains(e.Name, "#") })
	return &cast{scripts: s.newScripts(), hasNumbers: hasNumbers, documents: map[string]*document{}, keys: map[string]bool{}, wiring: newWiring()}
}

// survey fills the cast.
func (r *run) survey() error {
	r.cast = r.newCast()
	survey := r.surveyMission
	if r.navigates {
		survey = func() error { return r.surveyNavigations(r.cast) }
	}
	if err := survey(); err != nil {
		return err
	}
	if r.unscripted != nil {
		// A mistyped name under leaves: is the better thing to report, if that is why.
		for _, e := range r.steps[0].world[partLeaves] {
			r.readLeaf(e)
		}
	}
	return cmp.Or(r.Err(), errors.Join(r.unscripted...))
}

func (r *run) surveyMission() error {
	if err := r.audition(r.cast, r.treeFile, ""); err != nil {
		return err
	}
	r.files = []string{r.treeFile}
	for c := range r.allCommands {
		if c.treeFile == "" || slices.Contains(r.files, c.treeFile) {
			continue
		}
		unscripted := r.unscripted
		if err := r.audition(r.cast, c.treeFile, ""); c.refused {
			r.unscripted = unscripted
		} else if r.files = append(r.files, c.treeFile); err != nil {
			return err
		}
	}
	for c := range r.allCommands {
		if c.order != nil {
			if err := r.surveyOrder(c.order); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) surveyOrder(o *order) error {
	var ids []string
	found := false
	for _, file := range r.files {
		d := r.documents[file]
		id := cmp.Or(o.tree, d.MainTree())
		if ids = append(ids, d.TreeIDs()...); !slices.Contains(d.TreeIDs(), id) {
			continue
		}
		found = true
		if err := r.audition(r.cast, file, id); err != nil {
			return err
		}
	}
	if !found && o.tree == "" {
		r.Errorf(o.line, "there is no main tree, so the order needs a tree%s", spelling.Hint("", ids))
	} else if !found {
		r.Errorf(o.line, "there is no tree %.80q%s", o.tree, spelling.Hint(o.tree, ids))
	}
	return nil
}

// audition adds a tree of a file to a cast, or its main tree if id is "". For the navigator, id is an action.
func (r *run) audition(c *cast, file, id string) error {
	if !r.navigates && c.find(file, id) != nil {
		return nil
	}
	trial := newRun(r.Scenario)
	trial.types, trial.cast, trial.treeNow = r.types, c, file
	trial.process = &process{trial: true, mainTree: id}
	defer trial.process.close()
	err := trial.boot()
	c.wiring.add(trial.process.wiring) // after an error, the nodes that could be opened have left their names
	if err != nil {
		return err
	}
	d, tree := c.documents[file], trial.process.tree
	if id == "" && d.MainTree() == "" { // the executor has made up a tree to hang orders on
		return nil
	}
	if r.navigates && c.find(file, tree.ID()) != nil { // the other action runs it too
		return nil
	}
	t := &castTree{Tree: tree, file: file, isMain: id == "" || r.navigates}
	for _, n := range tree.OwnNodes() {
		added := &role{Node: n, tree: t, path: n.Path(), numbered: d.numbering.Name(n), script: c.scriptOf(d, n), cutOffBy: c.cutOffBy(d, n), asked: map[kind]bool{}}
		if !t.isMain {
			added.path = id + "/" + added.path
		}
		t.roles = append(t.roles, added)
	}
	for key := range tree.RootKeys() {
		c.keys[key] = true
	}
	c.trees, c.roles = append(c.trees, t), append(c.roles, t.roles...)
	return nil
}

// is reports whether t has an ID, of which "" stands for any main tree.
func (t *castTree) is(id string) bool { return t.ID() == id || id == "" && t.isMain }

func (c *cast) find(file, id string) *castTree {
	for _, t := range c.trees {
		if t.file == file && t.is(id) {
			return t
		}
	}
	return nil
}

// writes reports whether a tree of that ID writes a root key.
func (c *cast) writes(id, key string) bool {
	return slices.ContainsFunc(c.trees, func(t *castTree) bool { return t.is(id) && t.RootKeys()[key].Written })
}

// roleOf returns the role of a node from a file. Call it before the node is grafted on, which renumbers it.
func (c *cast) roleOf(file string, n *bt.Node) *role {
	top := n
	for !top.IsRoot() {
		top = top.Parent()
	}
	if t := c.find(file, top.Instance().ID); t != nil {
		return t.roles[n.UID()-top.UID()]
	}
	return &role{Node: n, path: n.Path()} // of a tree that the scenario has no way to name
}

// understudies returns the cast of every tree that is loaded, with nothing scripted.
func (r *run) understudies() *cast {
	if r.unused == nil {
		r.unused = r.newCast()
		if r.unused.ignoresScripts = true; r.navigates {
			_ = r.surveyNavigations(r.unused)
			for _, action := range navigatorActions {
				_ = r.audition(r.unused, "", action)
			}
			return r.unused
		}
		for _, file := range r.files {
			_ = r.audition(r.unused, file, "") // a tree with an error has no names to excuse
			for _, id := range r.documents[file].TreeIDs() {
				_ = r.audition(r.unused, file, id)
			}
		}
	}
	return r.unused
}
