package btxml

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/xmlread"
	"bt_executor/internal/spelling"
)

// tree is one <BehaviorTree>, or a bare fragment.
type tree struct {
	id     string
	at     place
	source *source
	nodes  []*xmlread.Element // one, in a good file

	root   *bt.Element
	calls  []call
	called bool        // by another tree
	shared bool        // a tree of another file calls it
	errors Diagnostics // its own
	own    extent
	total  extent // with every SubTree expanded
	state  linkState

	heaviest       *bt.Element // of its own
	heaviestWeight int64
}

// call is a SubTree element, and how deep it stands in its tree.
type call struct {
	element *bt.Element
	depth   int
}

type linkState uint8

const (
	unlinked linkState = iota
	linking
	linked
)

// collect notes the trees and the models of one file.
func (l *loader) collect(s *source) {
	var loose []*xmlread.Element
	for _, x := range s.top {
		switch x.Tag {
		case "BehaviorTree":
			id, _ := x.Attr("ID")
			l.addTree(&tree{id: cmp.Or(id, fmt.Sprint("BehaviorTree_", len(l.doc.order))), at: s.at(x), source: s, nodes: x.Children})
		case "TreeNodesModel":
			l.readModels(s, x)
		case "include":
		default:
			loose = append(loose, x)
		}
	}
	hasTrees := slices.ContainsFunc(s.top, func(x *xmlread.Element) bool { return x.Tag == "BehaviorTree" || x.Tag == "include" })
	if len(loose) > 0 && !hasTrees {
		l.addTree(&tree{id: l.fragmentID(s), at: s.at(loose[0]), source: s, nodes: loose})
		return
	}
	for _, x := range loose {
		l.warnf(s.at(x), "<%s> is not inside a <BehaviorTree>, and is ignored%s",
			x.Tag, spelling.DidYouMean(x.Tag, []string{"BehaviorTree", "TreeNodesModel", "include"}))
	}
}

// addTree lets the first of two trees with one ID win in format 3, and the last in format 4.
// The files of a folder have no order to go by.
func (l *loader) addTree(t *tree) {
	d := l.doc
	earlier := d.trees[t.id]
	switch {
	case earlier == nil:
		d.trees[t.id], d.order = t, append(d.order, t)
	case d.folder && earlier.source != t.source:
		l.blame(earlier, func() {
			l.errorf(t.at, "%s:%d has a tree %q too; rename one, or take it out of the folder", earlier.at.file, earlier.at.line, t.id)
		})
	case cmp.Or(d.format, t.source.format) == bt.Format3:
		l.warnf(t.at, "this tree is ignored: %s:%d has the ID %q too, and in format 3 the first wins", earlier.at.file, earlier.at.line, t.id)
	default:
		l.warnf(earlier.at, "this tree is ignored: %s:%d has the ID %q too, and in format 4 the last wins", t.at.file, t.at.line, t.id)
		*earlier = *t
	}
}

func (l *loader) readTree(t *tree) {
	if len(t.nodes) != 1 {
		l.errorf(t.at, "the tree %q needs exactly 1 node at its top, but has %d; a Sequence or another control can hold several", t.id, len(t.nodes))
	}
	for _, x := range t.nodes {
		if t.root = l.readNode(t, x, 1); l.overweight {
			return
		}
	}
	t.nodes = nil
	if t.source.format == bt.Format4 {
		l.checkCallNames(t)
	}
	t.source = nil // lets the XML go
	for _, c := range t.calls {
		if callee := l.doc.trees[c.element.Call.ID]; callee != nil && callee != t {
			callee.called, callee.shared = true, callee.shared || callee.at.file != t.at.file
		}
	}
}

// checkCallNames keeps instance paths unique.
func (l *loader) checkCallNames(t *tree) {
	first := map[string]int{}
	for _, c := range t.calls {
		name, _ := c.element.Attr("name")
		if line, taken := first[name]; taken && name != "" {
			l.errorf(placeOf(c.element), "the SubTree on line %d has the name %q too; give each its own, or none", line, name)
		} else {
			first[name] = c.element.Line
		}
	}
}

func (l *loader) chooseMain(files []*source) {
	d, at := l.doc, place{file: l.doc.name}
	if !d.folder && files[0].root != nil {
		at = files[0].at(files[0].root)
	}
	named := map[string]place{}
	for _, s := range files {
		if s.root != nil {
			if id, _ := s.root.Attr("main_tree_to_execute"); id != "" {
				named[id] = s.at(s.root)
			}
		}
	}
	if d.main = l.MainTree; d.main == "" && len(named) > 0 {
		// Groot names a main tree in each file, also in those that only hold a part.
		maps.DeleteFunc(named, func(id string, _ place) bool { return d.folder && d.trees[id] != nil && d.trees[id].shared })
		if len(named) != 1 {
			return
		}
		d.main = slices.Collect(maps.Keys(named))[0]
		at = named[d.main]
	}
	if d.main != "" {
		if d.trees[d.main] == nil && !l.partial {
			l.errorf(at, "%s", d.noSuchTree(d.main))
		}
		return
	}
	switch tops := l.uncalled(); {
	case len(tops) == 1:
		d.main = tops[0].id
	case len(d.order) == 0 && len(l.models) == 0 && l.errors == 0:
		l.errorf(at, "%s", d.noSuchTree(""))
	}
}

func (l *loader) uncalled() []*tree {
	return slices.DeleteFunc(slices.Clone(l.doc.order), func(t *tree) bool { return t.called })
}

// link joins each SubTree element to its tree. It reports whether all trees are finite and within the limits.
// A call that leads nowhere keeps a nil Root.
func (l *loader) link() bool {
	for _, t := range l.doc.order {
		if !l.linkTree(t, nil) {
			return false
		}
	}
	return true
}

func (l *loader) linkTree(t *tree, callers []string) bool {
	if t.state == linked {
		return true
	}
	t.state, t.total = linking, t.own
	callers = append(callers, t.id)
	for _, c := range t.calls {
		callee := l.doc.trees[c.element.Call.ID]
		switch {
		case callee == nil:
			continue
		case callee.state == linking:
			if !l.hasEnough(Error) {
				cycle := append(slices.Clone(callers[slices.Index(callers, callee.id):]), callee.id)
				l.blame(t, func() { l.errorf(placeOf(c.element), "a tree cannot contain itself: %s", strings.Join(cycle, " -> ")) })
			}
			continue
		case len(callers) > MaxDepth:
			l.errorf(placeOf(c.element), "subtrees are nested more than %d deep, which is the limit", MaxDepth)
			return false
		case !l.linkTree(callee, callers):
			return false
		}
		c.element.Call.Root = callee.root
		t.total.include(c, callee.total)
	}
	t.state, l.linked = linked, append(l.linked, t)
	return l.checkExtent(t)
}
