package scenario

import (
	"cmp"
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/spelling"
)

// This file gives an executor node types that report what they do, and that obey the scenario's scripts.

// outfitter equips the node types of one load.
type outfitter struct {
	*run
	process  *process
	file     string
	sequence *bt.Spec
}

func (r *run) equip(p *process, registry *bt.Registry) {
	o := &outfitter{run: r, process: p, sequence: registry.Lookup("Sequence")}
	var known []string
	for _, spec := range registry.Specs() {
		known = append(known, spec.Name)
		registry.Replace(o.equipped(*spec, spec.Kind == bt.KindControl))
	}
	registry.Faked = func(name string) bool { return r.scripts[name] != nil }
	registry.Unknown = func(name string, kind bt.Kind) (bt.Spec, bool) {
		return o.equipped(bt.Spec{
			Name: name, Kind: kind, Unknown: true, Ports: []bt.Port{{Name: "*", Dir: bt.InOut}},
			New: func(c *bt.Config) (bt.Behavior, error) {
				err := fmt.Errorf("no such node is known, and leaves: does not script it%s", spelling.DidYouMean(name, known))
				c.OnOpen(func(opening *bt.Opening) {
					if p.trial {
						r.unscripted = append(r.unscripted, &bt.Error{Element: c.Element, Err: err})
					} else {
						opening.Failed(err)
					}
				})
				return idle, nil
			},
		}, false), true
	}
	if r.navigates { // which reads its trees later
		return
	}
	if o.file = p.params.Text("tree"); r.documents[o.file] == nil {
		read, _ := executor.Read(o.file, btxml.Options{ // the executor tells what is wrong
			Registry: registry, MainTree: p.params.Text("main_tree"), Supplied: p.params.Keys(boardFamily), AllowBroken: true, AllowUnknown: true,
		})
		r.documents[o.file] = newDocument(read)
	}
}

// idle is the behavior of a node that is never ticked.
var idle = bt.Func(func(n *bt.Node) bt.Status { return n.Fail("nothing stands in for it") })

func newDocument(read *btxml.Document) *document {
	d := &document{Document: read, leaves: map[string]bool{}, others: map[string]bool{}, numbering: NewNumbering(read)}
	for _, id := range d.TreeIDs() {
		if root, err := d.Root(id); err == nil {
			walk(root, func(e *bt.Element) {
				for _, name := range namesOf(e) {
					if e.Spec.Kind.IsLeaf() {
						d.leaves[name] = true
					} else {
						d.others[name] = true
					}
				}
			})
		}
	}
	return d
}

// walk visits the elements of one tree depth first, without those of the trees that it calls.
func walk(e *bt.Element, visit func(*bt.Element)) {
	visit(e)
	for _, child := range e.Children {
		walk(child, visit)
	}
}

// namesOf returns what a script may call an element, the most particular first.
func namesOf(e *bt.Element) []string {
	if e.Call != nil {
		return []string{e.Name, e.Call.ID, e.Spec.Name}
	}
	return []string{e.Name, e.Spec.Name}
}

// scriptOf returns nil for a node that is not scripted. A name that a leaf has stands for leaves alone.
func (c *cast) scriptOf(d *document, n *bt.Node) (found *script) {
	e := n.Element()
	if c.hasNumbers && !c.ignoresScripts {
		found = c.scripts[d.numbering.Name(n)]
	}
	for _, name := range namesOf(e) {
		if !c.ignoresScripts && (e.Spec.Kind.IsLeaf() || !d.leaves[name]) {
			found = cmp.Or(found, c.scripts[name])
		}
	}
	return found
}

// cutOffBy returns the highest node above n whose script never runs its children, or nil.
func (c *cast) cutOffBy(d *document, n *bt.Node) (highest *bt.Node) {
	for !n.IsRoot() {
		n = n.Parent()
		if s := c.scriptOf(d, n); s != nil && !s.runsChildren {
			highest = n
		}
	}
	return highest
}

// equipped takes a type, and whether it has a way of its own to run several children.
func (o *outfitter) equipped(spec bt.Spec, isControl bool) bt.Spec {
	construct, runChildren := spec.New, o.sequence.New
	if isControl {
		runChildren = construct
	}
	spec.Steady = false // a script goes by ticks, and so may an expectation
	spec.New = func(c *bt.Config) (behavior bt.Behavior, err error) {
		file := o.file
		if o.navigates {
			if file = o.process.file; o.process.readsNothing {
				return construct(c)
			}
		}
		d := o.documents[file]
		switch script := o.scriptOf(d, c.Node); {
		case o.cutOffBy(d, c.Node) != nil: // it need not be known, and the first tick need not wait for its topics
			return idle, nil
		case script != nil:
			behavior, err = script.newNode(c, runChildren)
		default:
			behavior, err = construct(c)
		}
		if o.process.trial {
			return behavior, err
		}
		player := &player{Behavior: behavior, run: o.run, node: c.Node}
		c.OnOpen(func(opening *bt.Opening) { player.enter(opening, o.process, o.roleOf(file, c.Node)) })
		return player, err
	}
	return spec
}
