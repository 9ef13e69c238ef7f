// Package leaffile reads a YAML file of leaves, each derived from another. docs/leaves.md describes the format.
// It may import bind, bt, ros, yamlfile and spelling.
package leaffile

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

const fileVersion = "1"

// Each leaf has a copy of the ports of the one that it extends, so it is the product of these that counts.
const (
	maxLeaves = 2000 // and as many types
	maxPorts  = 200
)

var varTypes = map[string]*bt.Type{"bool": bt.Bool, "int": bt.Int, "double": bt.Double, "string": bt.String}

type leafFile struct {
	yamlfile.Reader
	types    *rosmsg.Registry
	registry *bt.Registry
	faulty   []string // the leaves with errors, which those that extend them need not repeat
}

// Parsed is a file that has been read as YAML.
type Parsed struct {
	reader yamlfile.Reader
	root   yamlfile.Entry
}

// Parse leaves its errors for Register to report.
func Parse(name string, data []byte) (p Parsed) {
	p.reader.Path = name
	p.root = p.reader.Top(data, "nodes")
	return p
}

// Register adds the file's leaves to r, and its definitions to types. They may replace any leaf but the built-in and the generic ones.
// The error joins a yamlfile.Error for every problem. The leaves without one are added all the same, so that trees can still be checked.
func (p Parsed) Register(r *bt.Registry, types *rosmsg.Registry) error {
	f, root := &leafFile{p.reader, types, r, nil}, p.root
	top := f.Record(root, "version", "types", "nodes")
	if !f.CheckVersion(top["version"], fileVersion) {
		return f.Err()
	}
	if !top.Has("nodes") && len(f.Errors) == 0 {
		f.Errorf(root.Line, "the file has no nodes:")
	}
	for _, t := range f.atMost(maxLeaves, top["types"]) {
		f.define(t)
	}
	for _, leaf := range f.atMost(maxLeaves, top["nodes"]) {
		before := len(f.Errors)
		if d := f.leaf(leaf); d != nil && len(f.Errors) == before {
			if spec := d.Spec(); len(spec.Ports) <= maxPorts {
				r.Replace(spec)
				continue
			}
			f.Errorf(leaf.Line, "with those of %s, %s has more than %d ports, which is the limit", d.Base.Name, leaf.Name, maxPorts)
		}
		f.faulty = append(f.faulty, leaf.Name)
	}
	return f.Err()
}

// define adds a definition, unless that type is installed.
func (f *leafFile) define(t yamlfile.Entry) {
	_, err := f.types.Message(t.Name)
	if strings.Contains(t.Name, "/srv/") {
		_, err = f.types.Service(t.Name)
	} else if strings.Contains(t.Name, "/action/") {
		_, err = f.types.Action(t.Name)
	}
	if err != nil {
		if err := f.types.Define(t.Name, textOf(t)); err != nil {
			f.Errorf(t.Line, "%v", err)
		}
	}
}

func (f *leafFile) leaf(leaf yamlfile.Entry) *bind.Derived {
	line := leaf.Line
	if err := bind.CheckLeafName(f.registry, leaf.Name); err != nil {
		f.Errorf(line, "%v", err)
	}
	keys := f.Record(leaf, "extends", "doc", "guard", "set", "ports")
	d := &bind.Derived{Name: leaf.Name, Base: f.base(leaf, keys["extends"])}
	if d.Base == nil {
		return nil
	}
	d.Doc = cmp.Or(strings.TrimSpace(textOf(keys["doc"])), d.Base.Doc)
	if d.Guard = f.flag(keys["guard"]); d.Guard && d.Base.Kind != bt.KindCondition {
		f.Errorf(keys["guard"].Line, "%s cannot be a guard, since it is no condition", leaf.Name)
	}
	set := f.atMost(maxPorts, keys["set"])
	if i := slices.IndexFunc(set, func(e yamlfile.Entry) bool { return e.Name == bind.TypePort.Name }); i >= 0 {
		d.Parts, _ = bind.PartsOf(f.types, d.Base, textOf(set[i]))
	}
	d.Set = f.values(d, set)
	for _, port := range f.atMost(maxPorts, keys["ports"]) {
		d.Ports = append(d.Ports, f.port(d, port))
	}
	for _, p := range d.Base.Ports {
		mapped := slices.ContainsFunc(d.Ports, func(own bind.DerivedPort) bool { return own.To == p.Name })
		shadowed := slices.ContainsFunc(d.Ports, func(own bind.DerivedPort) bool { return own.Name == p.Name })
		if d.WithDefault(p).Required && !mapped && (shadowed || d.Hides(p.Name)) {
			f.Errorf(line, "%s needs %s: under set:", leaf.Name, p.Name)
		}
	}
	return d
}

// atMost is Mapping with a limit.
func (f *leafFile) atMost(limit int, e yamlfile.Entry) []yamlfile.Entry {
	entries := f.Mapping(e)
	if len(entries) > limit {
		f.Errorf(entries[limit].Line, "%s has more than %d entries, which is the limit", e.Name, limit)
		return nil
	}
	return entries
}

func (f *leafFile) base(leaf, extends yamlfile.Entry) *bt.Spec {
	name := textOf(extends)
	if base := f.registry.Lookup(name); base != nil && base.Kind.IsLeaf() && !bind.IsBuiltIn(name) {
		return base
	}
	if slices.Contains(f.faulty, name) {
		return nil
	}
	var names, generics []string
	for _, s := range f.registry.Specs() {
		if !bind.IsBuiltIn(s.Name) {
			names = append(names, s.Name)
		}
		if bind.IsGeneric(s) {
			generics = append(generics, s.Name)
		}
	}
	generic := strings.Join(generics, ", ")
	if extends.Value == nil {
		f.Errorf(leaf.Line, "%s needs extends:, such as %s", leaf.Name, generic)
	} else {
		f.Errorf(extends.Line, "%s cannot extend %q%s", leaf.Name, name,
			cmp.Or(spelling.DidYouMean(name, names), "; name one of "+generic+", or another ROS leaf that is already described"))
	}
	return nil
}

// values reads what a leaf gives to the ports of its base.
func (f *leafFile) values(d *bind.Derived, entries []yamlfile.Entry) (attrs []bt.Attr) {
	for _, e := range entries {
		value := portText(d, e.Name, e)
		if err := d.CheckTarget(e.Name, value); err != nil {
			f.Errorf(e.Line, "%s: %v", d.Name, err)
		}
		attrs = append(attrs, bt.Attr{Name: e.Name, Value: value})
	}
	return attrs
}

// portText is textOf, but for a port of names it also takes a YAML list.
func portText(d *bind.Derived, port string, e yamlfile.Entry) string {
	if p := d.Base.Port(port); p == nil || p.Type != bind.Names {
		return textOf(e)
	}
	var names []string
	for _, item := range yamlfile.List(e, port) {
		names = append(names, textOf(item))
	}
	return strings.Join(names, ";")
}

// portType reads the type of a port that stands for a var.*, whose literals nothing else could check.
func (f *leafFile) portType(d *bind.Derived, p bind.DerivedPort, e yamlfile.Entry) *bt.Type {
	if e.Value == nil {
		return nil
	}
	typ := varTypes[textOf(e)]
	switch {
	case !strings.HasPrefix(p.To, bind.VarPrefix):
		f.Errorf(e.Line, "port %s of %s has the type of %s; only a port for a var.* takes type:", p.Name, d.Name, p.To)
	case typ == nil:
		f.Errorf(e.Line, "the type of port %s must be bool, int, double or string", p.Name)
	case p.Default != "" && bind.KeyIn(p.Default) == "":
		if err := typ.CheckText(p.Default); err != nil {
			f.Errorf(e.Line, "the default of port %s: %v", p.Name, err)
		}
	}
	return typ
}

func (f *leafFile) port(d *bind.Derived, e yamlfile.Entry) bind.DerivedPort {
	line := e.Line
	if err := bind.CheckPortName(d.Name, e.Name); err != nil {
		f.Errorf(line, "%v", err)
	}
	keys := yamlfile.Record{"to": e}
	if e.Value.Kind != yaml.ScalarNode {
		keys = f.Record(yamlfile.Entry{Name: "port " + e.Name, Line: e.Line, Value: e.Value}, "to", "default", "required", "doc", "type", "also_set", "if_defined", "optional", "absolute", "ignored")
	}
	p := bind.DerivedPort{To: textOf(keys["to"]), AlsoSet: f.values(d, f.atMost(maxPorts, keys["also_set"]))}
	p.Port = bt.Port{Name: e.Name, Default: portText(d, p.To, keys["default"]), Required: f.flag(keys["required"]), Doc: strings.TrimSpace(textOf(keys["doc"]))}
	p.Type = f.portType(d, p, keys["type"])
	p.Tolerant, p.Absolute = f.flag(keys["optional"]), f.flag(keys["absolute"])
	ignored, ifDefined := f.flag(keys["ignored"]), f.flag(keys["if_defined"])
	field, noField := d.Parts.Field(p.To)
	p.IfDefined = ifDefined && field != nil && !d.Parts.Always(p.To)
	switch {
	case ignored == (p.To != ""):
		f.Errorf(line, "port %s of %s needs either to:, the port of %s that it stands for, or ignored: true", e.Name, d.Name, d.Base.Name)
	case (p.Tolerant || p.Absolute) && !fillsField(d.Base, p.To):
		f.Errorf(line, "port %s of %s: only a port for a field that is sent, such as goal.x, takes optional: or absolute:", e.Name, d.Name)
	case ignored:
	case p.To == bind.TypePort.Name:
		f.Errorf(line, "the type of %s cannot be a port; give it under set:", d.Name)
	case ifDefined && noField != nil:
		p.Dir, p.To = d.Base.Port(p.To).Dir, ""
	case slices.ContainsFunc(d.Ports, func(other bind.DerivedPort) bool { return other.To == p.To }):
		f.Errorf(line, "%s has two ports for %s", d.Name, p.To)
	default:
		if err := d.CheckTarget(p.To, p.Default); err != nil {
			f.Errorf(line, "port %s of %s: %v", e.Name, d.Name, err)
		}
	}
	return p
}

func fillsField(base *bt.Spec, name string) bool {
	p := base.Port(name)
	return p != nil && p.IsFamily() && p.Dir == bt.In && !strings.HasPrefix(name, bind.VarPrefix)
}

// textOf returns a value as a tree file would spell it. A list or a mapping stays YAML,
// except that {key} without its quotes is the key.
func textOf(e yamlfile.Entry) string {
	switch n := e.Value; {
	case n == nil:
		return ""
	case n.Kind == yaml.ScalarNode:
		return n.Value
	case n.Kind == yaml.MappingNode && len(n.Content) == 2 && yamlfile.IsBlank(n.Content[1]):
		return "{" + n.Content[0].Value + "}"
	}
	return yamlfile.Flow(e.Value)
}

func (f *leafFile) flag(e yamlfile.Entry) (set bool) {
	if e.Value != nil && e.Value.Decode(&set) != nil {
		f.Errorf(e.Line, "%.80q is neither true nor false", textOf(e))
	}
	return set
}
