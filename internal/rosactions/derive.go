package rosactions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/spelling"
)

// derived describes a leaf that is another leaf behind ports of its own.
// It also has the plain ports of its base that it does not rename.
type derived struct {
	name, doc string
	base      *bt.Spec
	guard     bool // even if its base is none
	// set gives values to ports of the base. For a port that the leaf keeps, that is its default.
	set   []bt.Attr
	ports []derivedPort
	// types are the messages behind the base's parts; nil if the type is not installed.
	types map[string]*rosmsg.Type
}

type derivedPort struct {
	bt.Port             // its direction comes from to, as does its type if it has none
	to        string    // the base's port; "" if the value is ignored
	alsoSet   []bt.Attr // if the port is given
	ifDefined bool      // the field is left out for a peer whose ROS release lacks it
}

// hiddenPorts are those of a generic leaf that the one who derives from it has settled.
var hiddenPorts = []string{"type", "expression", "valid_if", "success_if", "goal", "result", "feedback", "request", "response", "message"}

func (d *derived) spec() bt.Spec {
	s := bt.Spec{Name: d.name, Kind: d.base.Kind, Doc: d.doc, Instant: d.base.Instant, Guard: d.guard || d.base.Guard}
	for _, p := range d.ports {
		s.Ports = append(s.Ports, d.declare(p))
	}
	for _, p := range d.base.Ports {
		renamed := slices.ContainsFunc(d.ports, func(own derivedPort) bool { return own.to == p.Name || own.Name == p.Name })
		if !renamed && !p.IsFamily() && !d.hides(p.Name) {
			s.Ports = append(s.Ports, d.withDefault(p))
		}
	}
	s.Check = func(c *bt.Check) {
		unkeyLiterals(c.Element)
		inner := d.expand(c.Element)
		// The loader has reported what is missing or bad under the names that the file uses.
		if d.base.Check != nil && !slices.ContainsFunc(s.Ports, func(p bt.Port) bool { return faulty(c.Element, p) }) {
			d.base.Check(&bt.Check{Element: inner, Report: c.Report})
			c.Reads, c.Writes = inner.Reads, inner.Writes
		}
	}
	if d.base.Resource != nil {
		s.Resource = func(e *bt.Element) string { return d.base.Resource(d.expand(e)) }
	}
	if d.base.Prepare != nil {
		s.Prepare = func(e *bt.Element) { d.base.Prepare(d.expand(e)) }
	}
	s.New = func(c *bt.Config) (bt.Behavior, error) {
		return d.base.New(&bt.Config{Element: d.expand(c.Element), Node: c.Node})
	}
	return s
}

func (d *derived) hides(port string) bool {
	return d.base.Port(typePort.Name) != nil && slices.Contains(hiddenPorts, port)
}

func faulty(e *bt.Element, p bt.Port) bool {
	b, bound := e.Binding(p.Name)
	if !bound {
		return p.Required
	}
	return b.Key == "" && p.Dir == bt.In && p.Type.CheckText(b.Text) != nil
}

// withDefault gives a port of the base the value that is set for it.
func (d *derived) withDefault(p bt.Port) bt.Port {
	for _, a := range d.set {
		if a.Name == p.Name {
			p.Default, p.Required = a.Value, false
		}
	}
	return p
}

func (d *derived) declare(p derivedPort) bt.Port {
	if p.to == "" {
		return p.Port
	}
	target := *d.base.Port(p.to)
	if target.IsFamily() {
		target.Name, target.Doc = p.to, "Stands for "+p.to+"."
	}
	target = d.withDefault(target)
	if f, _ := fieldOf(d.types, p.to); f != nil {
		target.Type = fieldType(f)
	}
	port := bt.Port{Name: p.Name, Dir: target.Dir, Type: cmp.Or(p.Type, target.Type), Default: cmp.Or(p.Default, target.Default), Tolerant: target.Tolerant, Doc: cmp.Or(p.Doc, target.Doc)}
	port.Required = port.Default == "" && (p.Required || target.Required)
	return port
}

// fieldType checks the literals of a port that stands for a field.
func fieldType(f *rosmsg.Field) *bt.Type {
	name := f.String()
	switch {
	case (source{field: f}).isDuration():
		name = "seconds"
	case isPose(f) && f.Shape == rosmsg.Single:
		name = "pose"
	case isPose(f):
		name = "poses"
	}
	return bt.NewType(name, func(v bt.Value) (any, error) { return convert(f, v.Any(), defaultFrame) })
}

// expand returns the element of the base type that e stands for.
func (d *derived) expand(e *bt.Element) *bt.Element {
	spec, inner := *d.base, *e
	spec.Name = e.Spec.Name
	inner.Spec, inner.Bindings = &spec, nil
	// Of two values for one port, the first counts.
	bind := func(name string, b bt.Binding) {
		if _, bound := inner.Binding(name); !bound {
			b.Port, b.Name = spec.Port(name), name
			inner.Bindings = append(inner.Bindings, b)
		}
	}
	set := slices.Clone(d.set)
	for _, b := range e.Bindings {
		i := slices.IndexFunc(d.ports, func(p derivedPort) bool { return p.Name == b.Name })
		if i < 0 {
			bind(b.Name, b)
			continue
		}
		if p := d.ports[i]; p.ifDefined && d.base.Port(p.to).Dir == bt.In {
			bind(p.to+ifDefinedMark, b)
		} else if p.to != "" {
			bind(p.to, b)
		}
		if b.Given {
			set = slices.Concat(d.ports[i].alsoSet, set)
		}
	}
	for _, p := range spec.Ports {
		if p.Default != "" {
			set = append(set, bt.Attr{Name: p.Name, Value: p.Default})
		}
	}
	for _, a := range set {
		bind(a.Name, bt.Binding{Text: a.Value, Key: keyIn(a.Value)})
	}
	return &inner
}

// keyIn returns the key that text names, or "" if it is a literal.
func keyIn(text string) string {
	key, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	key, closes := strings.CutSuffix(key, "}")
	if !opens || !closes || messageLiteral.MatchString(key) {
		return ""
	}
	return key
}

// checkTarget reports why a port of the base cannot take a value, which may be empty.
func (d *derived) checkTarget(name, value string) error {
	p := d.base.Port(name)
	if p == nil {
		var names []string
		for _, p := range d.base.Ports {
			names = append(names, p.Name)
		}
		return fmt.Errorf("%s has no port %q%s", d.base.Name, name, spelling.Hint(name, names))
	}
	f, err := fieldOf(d.types, name)
	switch {
	case err != nil || value == "" || keyIn(value) != "":
		return err
	case p.Dir == bt.Out:
		return fmt.Errorf("%s is an output, so it needs a key in quotes, as in \"{key}\"", name)
	case f != nil:
		err = fieldType(f).CheckText(value)
	default:
		err = p.Type.CheckText(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
