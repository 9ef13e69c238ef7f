package btxml

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/xmlread"
)

// Limits on a document, far above real use. Those on a single file are xmlread's.
const (
	MaxBytes       = xmlread.MaxSize  // of a file and its includes together
	MaxItems       = xmlread.MaxItems // their elements and attributes
	MaxFiles       = 1000             // a file and its includes
	MaxEntries     = 10_000           // files and folders of any kind, in a folder and those under it
	MaxName        = 1000             // bytes of a tag, of an attribute's name, and of a name or an ID
	MaxPorts       = 1000             // attributes of an element, and ports of a model
	MaxNodes       = 1_000_000        // in one tree, with every SubTree expanded
	MaxDepth       = 1000             // nodes within each other, with every SubTree expanded
	MaxDiagnostics = 1000             // of each severity

	// MaxWeight bounds the sum of [bt.Element.Weight]: over one tree with every SubTree expanded,
	// and over all trees as they are written.
	MaxWeight = 256 << 20
)

// Limits on the loader's own work. Past the last three it gives less advice.
const (
	maxMessage     = 2000        // bytes of a diagnostic
	maxComparisons = 200_000_000 // of letters, for suggestions
	maxWork        = 20_000_000  // as bt.Spec.CheckWhole counts it
	maxResources   = 1_000_000   // that are carried from a node to its parent
)

// extent is the size of a tree.
type extent struct {
	nodes, depth int
	weight       int64
	// paths is the part of weight that the paths of subtree instances take, and
	// perPathByte what each byte of the tree's own path would add, were it a subtree.
	paths, perPathByte int64
}

// How many copies of its instance's path each of these may come to hold.
const nodePaths, keyPaths, instancePaths = 1, 2, 4

// weigh adds an element that has been read to its tree's own extent.
func (l *loader) weigh(t *tree, e *bt.Element, depth int) {
	weight, keys := e.Weight(), len(e.Bindings)+len(e.Reads)+len(e.Writes)
	t.own.nodes, t.own.depth = t.own.nodes+1, max(t.own.depth, depth)
	t.own.weight += weight
	t.own.perPathByte += int64(nodePaths + keyPaths*keys)
	if weight > t.heaviestWeight {
		t.heaviest, t.heaviestWeight = e, weight
	}
	if l.admits(e, weight) {
		l.weight += weight
	}
}

// admits reports whether the document has room for more weight. Once it has not, nothing more is read.
func (l *loader) admits(e *bt.Element, weight int64) bool {
	if !l.overweight && l.weight+weight > MaxWeight {
		l.overweight = true
		l.errorf(placeOf(e), "the nodes up to this %s would take more than %d MiB of memory, which is the limit; it takes %s itself",
			e.Spec.Name, MaxWeight>>20, byteSize(weight))
	}
	return !l.overweight
}

// include adds the tree that a call runs.
func (x *extent) include(c call, callee extent) {
	perPathByte := callee.perPathByte + instancePaths + keyPaths*int64(len(c.element.Call.Literals))
	paths := perPathByte * int64(len(c.element.Name)+len("::123456/"))
	*x = extent{
		nodes: min(x.nodes+callee.nodes, MaxNodes+1), depth: max(x.depth, c.depth+callee.depth),
		weight: x.weight + callee.weight + paths, paths: x.paths + callee.paths + paths, perPathByte: x.perPathByte + perPathByte,
	}
}

// checkExtent reports whether the tree that was linked last is within the limits.
func (l *loader) checkExtent(t *tree) bool {
	switch {
	case t.total.nodes > MaxNodes:
		l.errorf(t.at, "with its subtrees expanded, the tree %q has more than %d nodes, which is the limit", t.id, MaxNodes)
	case t.total.depth > MaxDepth:
		l.errorf(t.at, "with its subtrees expanded, the tree %q is more than %d nodes deep, which is the limit", t.id, MaxDepth)
	case t.total.weight > MaxWeight:
		l.errorf(t.at, "with its subtrees expanded, the tree %q would take more than %d MiB of memory, which is the limit; %s",
			t.id, MaxWeight>>20, l.bulkOf(t))
	default:
		return true
	}
	return false
}

// bulkOf says where the weight of the tree that was linked last comes from.
func (l *loader) bulkOf(top *tree) string {
	if top.total.paths > top.total.weight*3/4 {
		return "most of that is the paths of its nodes, so give its SubTree nodes shorter names, or nest them less"
	}
	copies, most := map[*tree]int64{top: 1}, top
	for _, t := range slices.Backward(l.linked) { // each before those that it calls
		if copies[t]*t.own.weight > copies[most]*most.own.weight {
			most = t
		}
		for _, c := range t.calls {
			if c.element.Call.Root != nil {
				copies[l.doc.trees[c.element.Call.ID]] += copies[t]
			}
		}
	}
	e := most.heaviest
	return fmt.Sprintf("it holds the tree %q %d times, at %s each, whose largest node is %s (%s:%d)",
		most.id, copies[most], byteSize(most.own.weight), e.Name, e.File, e.Line)
}

func byteSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// checkXML reports whether elements, and those within them, are within the limits.
func (l *loader) checkXML(path string, elements []*xmlread.Element) bool {
	for _, x := range elements {
		long := x.Tag
		for _, a := range x.Attrs {
			if len(a.Name) > MaxName {
				long = a.Name
			} else if len(a.Value) > MaxName && (a.Name == "name" || a.Name == "ID") {
				long = a.Value
			}
		}
		switch l.items += 1 + len(x.Attrs); {
		case len(long) > MaxName:
			l.errorf(place{path, x.Line}, "the name that starts %.40q is longer than %d bytes, which is the limit", long, MaxName)
		case len(x.Attrs) > MaxPorts:
			l.errorf(place{path, x.Line}, "<%s> has more than %d attributes, which is the limit", x.Tag, MaxPorts)
		case l.items > MaxItems:
			l.errorf(place{path, x.Line}, "the files together have more than %d elements and attributes, which is the limit", MaxItems)
		case l.checkXML(path, x.Children):
			continue
		}
		return false
	}
	return true
}
