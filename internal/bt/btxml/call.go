package btxml

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// The attributes that say how a subtree shares its caller's keys.
const (
	autoremapAttr4 = "_autoremap"          // SubTree, format 4
	autoremapAttr3 = "__autoremap"         // SubTreePlus
	sharedAttr     = "__shared_blackboard" // SubTree, format 3
)

var callAttrs = []string{autoremapAttr4, autoremapAttr3, sharedAttr}

// readCall reads the attributes of a SubTree or a SubTreePlus.
func (r nodeReader) readCall(id string) {
	e := r.e
	e.Call = &bt.Call{ID: id, Remaps: map[string]string{}, Literals: map[string]bt.Value{}}
	if id == "" {
		r.problemf(bt.Fault, "%s needs the ID of a tree", e.Spec.Name)
	} else if r.doc.trees[id] == nil && !r.partial {
		r.problemf(bt.Fault, "there is no tree %q in this file or its includes%s", id, r.suggest(id, r.doc.TreeIDs))
	}

	plus := e.Spec.Only == bt.Format3 // the call that only that format has
	flagName, flag := autoremapAttr4, &e.Call.Autoremap
	if plus {
		flagName = autoremapAttr3
	} else if e.Format == bt.Format3 {
		flagName, flag = sharedAttr, &e.Call.Shared
	}
	if text, given := e.Attr(flagName); given {
		var err error
		if *flag, err = script.StringValue(text).AsBool(); err != nil {
			r.problemf(bt.Fault, "%s of %s: %v", flagName, e.Spec.Name, err)
		}
	}
	for _, a := range e.Attrs {
		switch {
		case a.Name == flagName || e.Call.Shared:
		case slices.Contains(callAttrs, a.Name):
			if on, _ := script.StringValue(a.Value).AsBool(); on {
				r.attrProblemf(a, bt.Doubt, "%s has no effect on a %s in format %d; use %s", a.Name, e.Spec.Name, e.Format, flagName)
			}
		case e.Format == bt.Format4:
			if isPort(a.Name) {
				r.remap(a.Name, a.Value)
			}
		case a.Name == "name" || a.Name == "ID" || a.Name == descriptionAttr:
		case plus:
			r.remap(a.Name, a.Value)
		default:
			if key, braced := keyOf(a.Name, a.Value, bt.Format4); braced {
				r.attrProblemf(a, bt.Doubt, "in format 3 a SubTree names its caller's key without braces; write %s=%q", a.Name, key)
			}
			e.Call.Remaps[a.Name] = a.Value
		}
	}
	if m := r.models[id]; m != nil && m.kind == bt.KindSubTree && e.Format == bt.Format4 && !e.Call.Autoremap {
		r.applyModel(m)
	}
}

func (r nodeReader) remap(name, text string) {
	c := r.e.Call
	if key, isKey := keyOf(name, text, r.e.Format); isKey && text != "=" {
		c.Remaps[name] = key
	} else if r.e.Format == bt.Format3 {
		c.Literals[name] = script.StringValue(text)
	} else {
		c.Literals[name] = script.LiteralValue(text)
	}
}

// modelPortWeight keeps the work for a large model within the limit, whatever becomes of its ports.
const modelPortWeight = 50

// applyModel gives the ports that the element leaves out their defaults.
func (r nodeReader) applyModel(m *model) {
	for _, port := range m.ports {
		r.e.ExtraWeight += modelPortWeight
		if _, given := r.e.Attr(port.Name); given || !isPort(port.Name) {
			continue
		}
		if port.Default == "" {
			r.problemf(bt.Fault, "SubTree %q needs the port %q, which has no default in the TreeNodesModel", r.e.Call.ID, port.Name)
		} else {
			r.remap(port.Name, port.Default)
			r.e.ExtraWeight += int64(len(port.Name) + len(port.Default))
		}
	}
}
