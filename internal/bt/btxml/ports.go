package btxml

import (
	"cmp"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/spelling"
)

const descriptionAttr = "_description"

// isPort reports whether an attribute is one for the node's type, rather than for the loader or an editor.
func isPort(attribute string) bool {
	return attribute != "name" && attribute != "ID" && !strings.HasPrefix(attribute, "_")
}

// readGuards reads the attributes that start with an underscore.
func (r nodeReader) readGuards() {
	e, written := r.e, r.Registry.Lookup(r.xml.Tag)
	isCall := e.Spec.Kind == bt.KindSubTree || written != nil && written.Kind == bt.KindSubTree // which may have a stand-in
	for _, a := range e.Attrs {
		if !strings.HasPrefix(a.Name, "_") || a.Name == descriptionAttr {
			continue
		}
		which := slices.Index(bt.GuardNames[:], a.Name)
		switch {
		case which >= 0 && e.Format == bt.Format3:
			r.wrongFormat(r.source, place{e.File, a.Line}, a.Name, "", bt.Format4)
		case which >= 0:
			r.readGuard(a, bt.Guard(which))
		case isCall && slices.Contains(callAttrs, a.Name):
		case e.Format == bt.Format3 && !isCall:
			r.attrProblemf(a, bt.Fault, "%s has no port %q, and format 3 allows no other attributes", e.Spec.Name, a.Name)
		default:
			if meant := spelling.DidYouMean(a.Name, slices.Concat(bt.GuardNames[:], callAttrs)); meant != "" {
				r.attrProblemf(a, bt.Doubt, "the attribute %q is ignored%s", a.Name, meant)
			}
		}
	}
}

func (r nodeReader) readGuard(a bt.Attr, which bt.Guard) {
	e := r.e
	if strings.TrimSpace(a.Value) == "" {
		return
	}
	program, err := script.Compile(a.Value)
	if err != nil {
		r.attrProblemf(a, bt.Fault, "%s of %s: %v", a.Name, e.Spec.Name, err)
		return
	}
	if flaw := program.Flaw(); flaw != nil {
		r.attrProblemf(a, bt.Doubt, "%s of %s: %v", a.Name, e.Spec.Name, flaw)
	}
	if e.Guards == nil {
		e.Guards = &bt.Guards{}
	}
	e.Guards[which] = program
	e.UsesScript(program)
}

func (r nodeReader) readPorts() {
	e := r.e
	misspelt := false
	for _, a := range e.Attrs {
		if !isPort(a.Name) {
			continue
		}
		switch port := e.Spec.Port(a.Name); {
		case port == nil:
			misspelt = r.unknownPort(a) || misspelt
		case port.Only != 0 && port.Only != e.Format:
			misspelt = true
			r.wrongFormat(r.source, place{e.File, a.Line}, "the port "+a.Name+" of "+e.Spec.Name, port.Counterpart, port.Only)
		case a.Value == "" && (port.Dir == bt.Out || port.Type.CheckText("") != nil):
			// Groot writes a port that was left blank as an empty attribute.
		default:
			r.bind(a, port)
		}
	}
	for i := range e.Spec.Ports {
		port := &e.Spec.Ports[i]
		if _, bound := e.Binding(port.Name); bound || port.IsFamily() || port.Only != 0 && port.Only != e.Format {
			continue
		}
		if port.Default != "" {
			key, _ := keyOf(port.Name, port.Default, bt.Format4)
			e.Bindings = append(e.Bindings, bt.Binding{Port: port, Name: port.Name, Text: port.Default, Key: key})
		} else if port.Required && !misspelt {
			r.problemf(bt.Defect, "%s needs the port %q", e.Spec.Name, port.Name)
		}
	}
}

// unknownPort reports an attribute, and whether it may be a misspelling of a port.
func (r nodeReader) unknownPort(a bt.Attr) (misspelt bool) {
	spec, name := r.e.Spec, a.Name
	var names []string
	for _, p := range spec.Ports {
		if p.Only == 0 || p.Only == r.e.Format {
			names = append(names, p.Name)
		}
	}
	if r.AllowUnknown && r.models[spec.Name].hasPort(name) {
		r.attrProblemf(a, bt.Doubt, "%s has no port %q; the file's TreeNodesModel describes another node of that name", spec.Name, name)
		return true
	}
	if r.e.Format == bt.Format4 && strings.ContainsAny(name, ":.") && !slices.ContainsFunc(spec.Ports, func(p bt.Port) bool { return p.IsFamily() }) {
		// BehaviorTree.CPP passes over an attribute that could not be a port, such as an editor's.
		r.attrProblemf(a, bt.Doubt, "%s has no port %q, so the attribute is ignored", spec.Name, name)
		return false
	}
	meant := spelling.DidYouMean(name, names)
	list := "; it has no ports"
	if len(names) > 0 {
		list = "; its ports are " + strings.Join(names, ", ")
	}
	r.attrProblemf(a, bt.Fault, "%s has no port %q%s", spec.Name, name, cmp.Or(meant, list))
	return meant != ""
}

func (r nodeReader) bind(a bt.Attr, port *bt.Port) {
	e := r.e
	key, isKey := keyOf(a.Name, a.Value, e.Format)
	e.Bindings = append(e.Bindings, bt.Binding{Port: port, Name: a.Name, Text: a.Value, Key: key, Given: true})
	if isKey {
		return
	}
	if port.Dir == bt.Out {
		r.attrProblemf(a, bt.Doubt, "port %q of %s is an output, and %.60q is not a key, so nothing is written; put a key in braces, as in {%[1]s}", a.Name, e.Spec.Name, a.Value)
	} else if err := port.Type.CheckText(a.Value); err != nil {
		gravity := bt.Fault
		if e.Format == bt.Format3 {
			gravity = bt.Defect
		}
		r.attrProblemf(a, gravity, "port %q of %s: %v", a.Name, e.Spec.Name, err)
	} else if doubt := port.Type.DoubtText(a.Value); doubt != nil {
		r.attrProblemf(a, bt.Doubt, "port %q of %s: %v", a.Name, e.Spec.Name, doubt)
	}
}
