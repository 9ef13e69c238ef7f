package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/bt/xmlread"
)

// typeOf returns the node type of an element. The long form, <Action ID="Type">, also states a kind.
func typeOf(x *xmlread.Element) (name string, kind bt.Kind, long bool) {
	if kind, long = kindTags[x.Tag]; long && kind != bt.KindSubTree {
		name, _ = x.Attr("ID")
		return name, kind, true
	}
	return x.Tag, bt.KindAction, false
}

// nodeReader checks one element while it makes the bt.Element for it.
type nodeReader struct {
	*loader
	source *source
	xml    *xmlread.Element
	e      *bt.Element
}

func (l *loader) readNode(t *tree, x *xmlread.Element, depth int) *bt.Element {
	s := t.source
	e := &bt.Element{File: s.path, Line: x.Line, Format: s.format, Attrs: x.Attrs}
	r := nodeReader{l, s, x, e}
	callee := r.findSpec(len(x.Children))
	name, _ := e.Attr("name")
	e.Name = cmp.Or(name, callee, e.Spec.Name)

	for _, a := range x.Attrs { // before anything parses it
		if isPort(a.Name) && e.Spec.Kind != bt.KindSubTree && len(a.Value) > script.MaxLength && !l.admits(e, bt.ParsedWeight(a.Value)) {
			return e
		}
	}
	if r.checkChildCount(len(x.Children)) {
		e.Children = make([]*bt.Element, len(x.Children))
		for i, child := range x.Children {
			if e.Children[i] = l.readNode(t, child, depth+1); l.overweight {
				return e
			}
		}
	}
	defer l.weigh(t, e, depth)
	r.readGuards()
	if e.Spec.Kind == bt.KindSubTree {
		r.readCall(callee)
		t.calls = append(t.calls, call{e, depth})
		return e
	}
	r.readPorts()
	if e.Spec.Check != nil && !r.refusedAsEmpty() {
		e.Spec.Check(&bt.Check{
			Element:     e,
			Report:      func(g bt.Gravity, message string) { r.problem(e.Line, g, message) },
			Unreachable: func(child int, why string) { l.unreachable(e.Children[child], why) },
		})
	}
	return e
}

func (r nodeReader) problem(line int, g bt.Gravity, message string) {
	severity := Error
	if g == bt.Doubt || g == bt.Defect && r.Lenient {
		severity = Warning
	}
	if g == bt.Defect && r.e.Defect == nil {
		r.e.Defect = errors.New(message)
		r.e.ExtraWeight += int64(len(message))
	}
	r.report(place{r.e.File, line}, severity, message)
}

func (r nodeReader) problemf(g bt.Gravity, format string, args ...any) {
	r.problem(r.e.Line, g, fmt.Sprintf(format, args...))
}

// attrProblemf reports on the line of an attribute.
func (r nodeReader) attrProblemf(a bt.Attr, g bt.Gravity, format string, args ...any) {
	r.problem(a.Line, g, fmt.Sprintf(format, args...))
}

// findSpec sets the element's Spec, to a stand-in if need be. For a SubTree it returns the ID of the tree.
func (r nodeReader) findSpec(children int) (callee string) {
	e := r.e
	name, kind, long := typeOf(r.xml)
	if e.Spec = r.Registry.Lookup(name); e.Spec != nil && r.fake(children) {
		return ""
	} else if e.Spec != nil && r.AllowUnknown && r.isNamesake() {
		r.problemf(bt.Doubt, "unknown node %q: its ports are not those of the built-in node of that name; describe it in a YAML file of leaves", name)
		e.Spec, _ = r.standIn(name, e.Spec.Kind)
		return ""
	} else if e.Spec != nil {
		if e.Spec.Only != 0 && e.Spec.Only != e.Format {
			r.wrongFormat(r.source, placeOf(e), name, e.Spec.Counterpart, e.Spec.Only)
		}
		if t := r.doc.trees[name]; t != nil && t != r.blamed && e.Format == bt.Format3 && !long && len(r.xml.Children) == 0 {
			r.problemf(bt.Fault, "%s is both a node type and a tree; write <Action ID=%[1]q/> for the one, or <SubTree ID=%[1]q/> for the other", name)
		}
		if e.Spec.Kind == bt.KindSubTree {
			callee, _ = e.Attr("ID")
		} else if _, hasID := e.Attr("ID"); hasID && !long && e.Format == bt.Format4 {
			r.problemf(bt.Fault, "%s cannot have an ID; to label it, use name", name)
		}
		return callee
	}
	// Format 3 lets the ID of a tree stand for a SubTree.
	if subtree := r.Registry.Lookup("SubTree"); e.Format == bt.Format3 && r.doc.trees[name] != nil && subtree != nil {
		e.Spec = subtree
		return name
	}

	if m := r.models[name]; !long && m != nil && m.kind != bt.KindSubTree {
		kind = m.kind
	}
	if children > 0 {
		kind = bt.KindControl // takes any number of children
	} else if !kind.IsLeaf() {
		kind = bt.KindAction
	}
	var wanted bool
	switch e.Spec, wanted = r.standIn(name, kind); {
	case name == "":
		r.problemf(bt.Fault, "<%s> needs an ID that names the node type", r.xml.Tag)
	case r.doc.trees[name] != nil:
		r.problemf(bt.Fault, "%s is a tree, not a node type; write <SubTree ID=%[1]q/>", name)
	case !wanted:
		r.problemf(r.unknownGravity(), "unknown node %q%s", name, r.suggest(name, r.typeNames))
	}
	return ""
}

func (r nodeReader) unknownGravity() bt.Gravity {
	if r.AllowUnknown {
		return bt.Doubt
	}
	return bt.Fault
}

// checkChildCount reports whether the children are to be read.
func (r nodeReader) checkChildCount(count int) bool {
	name, kind := r.e.Spec.Name, r.e.Spec.Kind
	_, _, long := typeOf(r.xml)
	switch {
	case kind == bt.KindDecorator && count != 1:
		r.problemf(bt.Fault, "%s needs exactly 1 child, but has %d", name, count)
	case kind == bt.KindControl && count == 0:
		if r.emptyIsRefused() {
			r.problemf(bt.Fault, "%s needs at least 1 child", name)
		} else {
			r.problemf(bt.Doubt, "%s has no children", name)
		}
	case kind.IsLeaf() && count > 0 && r.e.Format == bt.Format3 && !long:
		r.problemf(bt.Doubt, "%s is a leaf, so its children are ignored", name)
		return false
	case (kind.IsLeaf() || kind == bt.KindSubTree) && count > 0:
		r.problemf(bt.Fault, "%s cannot have children, but has %d", name, count)
		return false
	}
	return count > 0
}

// emptyIsRefused reports whether BehaviorTree.CPP would refuse this control if it had no children.
// The parser of 3.8 goes by these tags, whatever the node does.
func (r nodeReader) emptyIsRefused() bool {
	return r.e.Format == bt.Format4 || slices.Contains([]string{"Sequence", "SequenceStar", "Fallback", "Control"}, r.xml.Tag)
}

func (r nodeReader) refusedAsEmpty() bool {
	return r.e.Spec.Kind == bt.KindControl && len(r.e.Children) == 0 && r.emptyIsRefused()
}
