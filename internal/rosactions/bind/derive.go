package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/spelling"
)

// Derived describes a leaf that is another leaf behind ports of its own.
// It also has the plain ports of its base that it does not rename.
type Derived struct {
	Name, Doc string
	Base      *bt.Spec
	Guard     bool // even if its base is none
	// Set gives values to ports of the base. For a port that the leaf keeps, that is its default.
	Set   []bt.Attr
	Ports []DerivedPort
	// Parts are those of a generic base. There are none if its type is not installed, which is an error only in a tree that uses the leaf.
	Parts Parts
}

// DerivedPort is a port that stands for one of the base's.
type DerivedPort struct {
	bt.Port             // its direction comes from To, as does its type if it has none. If it is Tolerant, a key with no value leaves the field out
	To        string    // the base's port; "" if the value is ignored
	AlsoSet   []bt.Attr // if the port is given
	IfDefined bool      // the field is left out for a peer whose ROS release lacks it
	Absolute  bool      // the field takes a negative number without its sign
}

// target returns the base's port, as it is to be read for p.
func (p DerivedPort) target(base *bt.Port) *bt.Port {
	if !p.Tolerant && !p.Absolute {
		return base
	}
	port := *base
	if port.Tolerant = p.Tolerant; p.Absolute {
		port.Type = absolute
	}
	return &port
}

// hiddenPorts are those of a generic leaf that the one who derives from it has settled.
var hiddenPorts = []string{"type", "expression", "goal", "result", "feedback", "request", "response", "message"}

// Spec declares the leaf.
func (d *Derived) Spec() bt.Spec {
	s := bt.Spec{Name: d.Name, Kind: d.Base.Kind, Doc: d.Doc, Instant: d.Base.Instant, Steady: d.Base.Steady, Guard: d.Guard || d.Base.Guard}
	if d.onlyRenames() {
		s.AliasOf = d.Base.Alias(d.Name).AliasOf
	}
	for _, p := range d.Ports {
		s.Ports = append(s.Ports, d.declare(p))
	}
	for _, p := range d.Base.Ports {
		renamed := slices.ContainsFunc(d.Ports, func(own DerivedPort) bool { return own.To == p.Name || own.Name == p.Name })
		if !renamed && (!p.IsFamily() || p.Name == VarPort.Name) && !d.Hides(p.Name) {
			s.Ports = append(s.Ports, d.WithDefault(p))
		}
	}
	s.Check = func(c *bt.Check) {
		inner := d.expand(c.Element)
		// The loader has reported what is missing or bad under the names that the file uses.
		if d.Base.Check != nil && !slices.ContainsFunc(s.Ports, func(p bt.Port) bool { return faulty(c.Element, p) }) {
			d.Base.Check(&bt.Check{Element: inner, Report: c.Report})
			c.Reads, c.Writes, c.Fields = inner.Reads, inner.Writes, inner.Fields
			c.ExtraWeight += max(0, inner.Weight()-c.Weight()) // a node is made from the inner element
		}
	}
	if d.Base.Resource != nil {
		s.Resource = func(e *bt.Element) string { return d.Base.Resource(d.expand(e)) }
	}
	s.Asks, s.Waits, s.Moves = d.inherit(d.Base.Asks), d.inherit(d.Base.Waits), d.inherit(d.Base.Moves)
	s.StaysDone, s.HasSequel, s.Emergency = d.inherit(d.Base.StaysDone), d.inherit(d.Base.HasSequel), d.Base.Emergency
	if d.Base.Senses != nil {
		s.Senses = func(e *bt.Element) bt.Sense { return d.Base.Senses(d.expand(e)) }
	}
	if d.Base.Returns != nil {
		s.Returns = func(e *bt.Element, usual bt.Results) bt.Results { return d.Base.Returns(d.expand(e), usual) }
	}
	if d.Base.Prepare != nil {
		s.Prepare = func(e *bt.Element) { d.Base.Prepare(d.expand(e)) }
	}
	s.New = func(c *bt.Config) (bt.Behavior, error) {
		return d.Base.New(&bt.Config{Element: d.expand(c.Element), Node: c.Node})
	}
	return s
}

// onlyRenames reports whether the leaf declares nothing but its name.
func (d *Derived) onlyRenames() bool {
	return len(d.Set) == 0 && len(d.Ports) == 0 && !d.Guard && d.Doc == d.Base.Doc && !IsGeneric(d.Base)
}

// inherit passes on a trait that depends on the element.
func (d *Derived) inherit(trait func(*bt.Element) bool) func(*bt.Element) bool {
	if trait == nil {
		return nil
	}
	return func(e *bt.Element) bool { return trait(d.expand(e)) }
}

// Hides reports whether a port of the base is not passed on.
func (d *Derived) Hides(port string) bool {
	return IsGeneric(d.Base) && slices.Contains(hiddenPorts, port)
}

func faulty(e *bt.Element, p bt.Port) bool {
	b, bound := e.Binding(p.Name)
	if !bound {
		return p.Required
	}
	return b.Key == "" && p.Dir == bt.In && p.Type.CheckText(b.Text) != nil
}

// WithDefault gives a port of the base the value that is set for it.
func (d *Derived) WithDefault(p bt.Port) bt.Port {
	for _, a := range d.Set {
		if a.Name == p.Name {
			p.Default, p.Required = a.Value, false
		}
	}
	return p
}

func (d *Derived) declare(p DerivedPort) bt.Port {
	if p.To == "" {
		return p.Port
	}
	target := *d.Base.Port(p.To)
	if target.IsFamily() {
		target.Name, target.Doc = p.To, "Stands for "+p.To+"."
	}
	target = d.WithDefault(target)
	if f, _ := d.Parts.Field(p.To); f != nil {
		target.Type = FieldType(f)
	}
	port := bt.Port{Name: p.Name, Dir: target.Dir, Type: cmp.Or(p.Type, target.Type), Default: cmp.Or(p.Default, target.Default), Tolerant: p.Tolerant || target.Tolerant, Doc: cmp.Or(p.Doc, target.Doc)}
	port.Required = port.Default == "" && (p.Required || target.Required)
	return port
}

// FieldType is that of a port that stands for a field. It yields an any.
func FieldType(f *rosmsg.Field) *bt.Type {
	name := f.String()
	switch {
	case (source{field: f}).isDuration():
		name = "seconds"
	case f.Type.IsPose() && f.Shape == rosmsg.Single:
		name = "pose"
	case f.Type.IsPose():
		name = "poses"
	}
	return bt.NewType(name, func(v bt.Value) (any, error) { return convert(f, valueFor(f, v), finiteNumbers) })
}

// expand returns the element of the base type that e stands for.
func (d *Derived) expand(e *bt.Element) *bt.Element {
	spec, inner := *d.Base, *e
	spec.Name = e.Spec.Name
	inner.Spec, inner.Bindings = &spec, make([]bt.Binding, 0, len(e.Bindings)+len(d.Set))
	// Of two values for one port, the first counts.
	bind := func(name string, b bt.Binding, own DerivedPort) {
		if _, bound := inner.Binding(name); !bound {
			b.Port, b.Name = own.target(spec.Port(name)), name
			inner.Bindings = append(inner.Bindings, b)
		}
	}
	set := d.Set
	for _, b := range e.Bindings {
		i := slices.IndexFunc(d.Ports, func(p DerivedPort) bool { return p.Name == b.Name })
		if i < 0 {
			bind(b.Name, b, DerivedPort{})
			continue
		}
		if p := d.Ports[i]; p.IfDefined && d.Base.Port(p.To).Dir == bt.In {
			bind(p.To+ifDefinedMark, b, p)
		} else if p.To != "" {
			bind(p.To, b, p)
		}
		if b.Given && len(d.Ports[i].AlsoSet) > 0 {
			set = slices.Concat(d.Ports[i].AlsoSet, set)
		}
	}
	for _, a := range set {
		bind(a.Name, bt.Binding{Text: a.Value, Key: KeyIn(a.Value)}, DerivedPort{})
	}
	for _, p := range spec.Ports {
		if p.Default != "" {
			bind(p.Name, bt.Binding{Text: p.Default, Key: KeyIn(p.Default)}, DerivedPort{})
		}
	}
	return &inner
}

// KeyIn returns the key that text names, or "" if it is a literal.
func KeyIn(text string) string {
	key, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	key, closes := strings.CutSuffix(key, "}")
	if !opens || !closes || literal.IsRecord(text) {
		return ""
	}
	return key
}

// CheckTarget reports why a port of the base cannot take a value, which may be empty.
func (d *Derived) CheckTarget(name, value string) error {
	p := d.Base.Port(name)
	if p == nil {
		var names []string
		for _, p := range d.Base.Ports {
			names = append(names, p.Name)
		}
		return fmt.Errorf("%s has no port %q%s", d.Base.Name, name, spelling.Hint(name, names))
	}
	f, err := d.Parts.Field(name)
	switch {
	case err != nil || value == "" || KeyIn(value) != "":
		return err
	case p.Dir == bt.Out:
		return fmt.Errorf("%s is an output, so it needs a key in quotes, as in \"{key}\"", name)
	case f != nil:
		err = FieldType(f).CheckText(value)
	default:
		err = p.Type.CheckText(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
