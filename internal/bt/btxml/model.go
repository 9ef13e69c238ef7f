package btxml

import (
	"errors"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/xmlread"
)

// model is what a <TreeNodesModel> says of a node type or of a subtree.
type model struct {
	kind  bt.Kind
	ports []bt.Port
}

var (
	kindTags = map[string]bt.Kind{
		"Action": bt.KindAction, "Condition": bt.KindCondition, "Control": bt.KindControl,
		"Decorator": bt.KindDecorator, "SubTree": bt.KindSubTree,
	}
	portTags = map[string]bt.Direction{
		"input_port": bt.In, "output_port": bt.Out, "inout_port": bt.InOut, "bidirectional_port": bt.InOut,
	}
)

func (l *loader) readModels(s *source, models *xmlread.Element) {
	for _, x := range models.Children {
		kind, known := kindTags[x.Tag]
		id, _ := x.Attr("ID")
		if id == "" && x.Tag == "SubTree" && s.format == bt.Format4 {
			l.errorf(s.at(x), "<SubTree> in <TreeNodesModel> needs an ID")
		}
		if !known || id == "" {
			continue
		}
		if len(x.Children) > MaxPorts {
			l.errorf(s.at(x), "the model of %s has more than %d ports, which is the limit", id, MaxPorts)
			continue
		}
		m := &model{kind: kind}
		for _, p := range x.Children {
			dir, isPort := portTags[p.Tag]
			if name, _ := p.Attr("name"); isPort && name != "" {
				fallback, _ := p.Attr("default")
				m.ports = append(m.ports, bt.Port{Name: name, Dir: dir, Default: fallback})
			}
		}
		l.models[id] = m
	}
}

func (m *model) hasPort(name string) bool {
	return m != nil && slices.ContainsFunc(m.ports, func(p bt.Port) bool { return p.Name == name })
}

type standInKey struct {
	name string
	kind bt.Kind
}

// undeclaredPort takes any attribute of a node that nothing is known of. It may read or write its key.
var undeclaredPort = bt.Port{Name: "*", Dir: bt.InOut}

// standIn returns a Spec for a type that is not registered, and whether the registry's hook gave it.
// The kind is what the file says, or else what the number of children suggests.
func (l *loader) standIn(name string, kind bt.Kind) (spec *bt.Spec, wanted bool) {
	key := standInKey{name, kind}
	if spec = l.standIns[key]; spec == nil {
		spec = l.newStandIn(name, kind)
		l.standIns[key] = spec
	}
	return spec, !isPlaceholder(spec)
}

func (l *loader) newStandIn(name string, kind bt.Kind) *bt.Spec {
	if hook := l.Registry.Unknown; hook != nil {
		if spec, ok := hook(name, kind); ok {
			return &spec
		}
	}
	spec := &bt.Spec{Name: name, Kind: kind, Doc: placeholderDoc, New: newPlaceholder}
	if m := l.models[name]; m != nil {
		for _, p := range m.ports {
			spec.Ports = append(spec.Ports, bt.Port{Name: p.Name, Dir: p.Dir})
		}
	}
	spec.Ports = append(spec.Ports, undeclaredPort)
	return spec
}

const placeholderDoc = "A node type that is not known."

func isPlaceholder(spec *bt.Spec) bool { return spec.Doc == placeholderDoc }

func newPlaceholder(*bt.Config) (bt.Behavior, error) {
	return bt.Func(func(n *bt.Node) bt.Status {
		n.Abort(errors.New("its type is unknown, so it cannot be ticked"))
		return bt.Failure
	}), nil
}
