package btxml

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/spelling"
)

// This file tells somebody's own node from the registered one whose name it shares.

// misfit is how an element's attributes differ from the ports of its type.
type misfit struct {
	ports             int
	foreign, misspelt int  // of those, the ones that are nothing like a declared port, and nearly one
	lacks             bool // a required one
}

func (r nodeReader) misfit() (m misfit) {
	spec := r.e.Spec
	var names []string
	for _, p := range spec.Ports {
		_, given := r.e.Attr(p.Name)
		names, m.lacks = append(names, p.Name), m.lacks || p.Required && p.Default == "" && !given
	}
	for _, a := range r.e.Attrs {
		if !isPort(a.Name) {
			continue
		}
		switch m.ports++; {
		case spec.Port(a.Name) != nil:
		case spelling.DidYouMean(a.Name, names) == "":
			m.foreign++
		default:
			m.misspelt++
		}
	}
	return m
}

// isNamesake reports whether the element is somebody's own node that shares its name with one of ours: it has
// a port that is nothing like ours, and is a leaf that lacks one that ours needs, or has several such, which are most of its ports.
func (r nodeReader) isNamesake() bool {
	spec, m := r.e.Spec, r.misfit()
	return !spec.Standard && (m.lacks && spec.Kind.IsLeaf() && m.foreign > 0 || m.foreign > 1 && 2*m.foreign > m.ports)
}

// fake gives a stand-in to an element that is [bt.Registry.Faked] and cannot be what its Spec says, and reports whether it did.
// That takes less evidence than isNamesake, since the user has named the node. A misspelt port is still an error.
func (r nodeReader) fake(children int) bool {
	e, faked := r.e, r.Registry.Faked
	if faked == nil {
		return false
	}
	name, kind, long := typeOf(r.xml)
	ours := e.Spec
	if ours.Kind == bt.KindSubTree {
		name, _ = e.Attr("ID")
	}
	if label, _ := e.Attr("name"); name == "" || !faked(name) && !faked(label) {
		return false
	}
	if ours.Kind == bt.KindSubTree {
		if r.doc.trees[name] != nil || children > 0 {
			return false
		}
	} else if m := r.misfit(); ours.Standard || m.foreign == 0 && (!m.lacks || m.misspelt > 0) && ours.Kind.IsLeaf() == (children == 0) {
		return false
	}
	switch {
	case children > 0:
		kind = bt.KindControl
	case !long && ours.Kind.IsLeaf():
		kind = ours.Kind
	case !kind.IsLeaf():
		kind = bt.KindAction
	}
	standIn, wanted := r.standIn(name, kind)
	if wanted {
		e.Spec = standIn
	}
	return wanted
}
