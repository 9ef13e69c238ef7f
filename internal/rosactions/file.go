package rosactions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

// This file reads a YAML file of leaves. docs/leaves.md describes the format.

const fileVersion = "1"

var (
	genericLeaves = []string{"RosAction", "RosService", "RosPublish", "RosSubscribe", "RosCondition"}

	leafName = regexp.MustCompile(`^[\pL_][\pL\pN_.:-]*$`)
	portName = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)

	varTypes = map[string]*bt.Type{"bool": bt.Bool, "int": bt.Int, "double": bt.Double, "string": bt.String}
)

type leafFile struct {
	yamlfile.Reader
	env               *Env
	registry, builtin *bt.Registry
	faulty            []string // the leaves with errors, which those that extend them need not repeat
}

func parseFile(name string, data []byte) (yamlfile.Reader, yamlfile.Entry) {
	reader := yamlfile.Reader{Path: name}
	root := reader.Top(data, "nodes")
	return reader, root
}

// nav2File is parsed once, since every reload and every scenario reads it.
var nav2File = sync.OnceValues(func() (yamlfile.Reader, yamlfile.Entry) { return parseFile("nav2_nodes.yaml", config.Nav2Nodes) })

func (e *Env) readFile(r *bt.Registry, reader yamlfile.Reader, root yamlfile.Entry) (specs []bt.Spec, err error) {
	f := &leafFile{reader, e, r.Clone(), builtin.Registry(), nil}
	top := f.Record(root, "version", "types", "nodes")
	if !f.CheckVersion(top["version"], fileVersion) {
		return nil, f.Err()
	}
	if !top.Has("nodes") && len(f.Errors) == 0 {
		f.Errorf(root.Line, "the file has no nodes:")
	}
	for _, t := range f.Mapping(top["types"]) {
		f.define(t)
	}
	for _, leaf := range f.Mapping(top["nodes"]) {
		before := len(f.Errors)
		if d := f.leaf(leaf); d != nil && len(f.Errors) == before {
			specs = append(specs, d.spec())
			f.registry.Replace(specs[len(specs)-1])
		} else {
			f.faulty = append(f.faulty, leaf.Name)
		}
	}
	return specs, f.Err()
}

// define adds a definition, unless that type is installed.
func (f *leafFile) define(t yamlfile.Entry) {
	types := f.env.Types
	_, err := types.Message(t.Name)
	if strings.Contains(t.Name, "/srv/") {
		_, err = types.Service(t.Name)
	} else if strings.Contains(t.Name, "/action/") {
		_, err = types.Action(t.Name)
	}
	if err != nil {
		if err := types.Define(t.Name, textOf(t)); err != nil {
			f.Errorf(t.Line, "%v", err)
		}
	}
}

func (f *leafFile) leaf(leaf yamlfile.Entry) *derived {
	line := leaf.Line
	if !leafName.MatchString(leaf.Name) {
		f.Errorf(line, "%q cannot be the name of an XML element", leaf.Name)
	} else if f.builtin.Lookup(leaf.Name) != nil || slices.Contains(genericLeaves, leaf.Name) {
		f.Errorf(line, "%s is built in and cannot be replaced; choose another name", leaf.Name)
	}
	keys := f.Record(leaf, "extends", "doc", "guard", "set", "ports")
	d := &derived{name: leaf.Name, base: f.base(leaf, keys["extends"])}
	if d.base == nil {
		return nil
	}
	d.doc = cmp.Or(strings.TrimSpace(textOf(keys["doc"])), d.base.Doc)
	if d.guard = f.flag(keys["guard"]); d.guard && d.base.Kind != bt.KindCondition {
		f.Errorf(keys["guard"].Line, "%s cannot be a guard, since it is no condition", leaf.Name)
	}
	set := f.Mapping(keys["set"])
	if i := slices.IndexFunc(set, func(e yamlfile.Entry) bool { return e.Name == typePort.Name }); i >= 0 {
		d.types = f.env.partsOf(d.base.Name, textOf(set[i]))
	}
	d.set = f.values(d, set)
	for _, port := range f.Mapping(keys["ports"]) {
		d.ports = append(d.ports, f.port(d, port))
	}
	for _, p := range d.base.Ports {
		mapped := slices.ContainsFunc(d.ports, func(own derivedPort) bool { return own.to == p.Name })
		shadowed := slices.ContainsFunc(d.ports, func(own derivedPort) bool { return own.Name == p.Name })
		if d.withDefault(p).Required && !mapped && (shadowed || d.hides(p.Name)) {
			f.Errorf(line, "%s needs %s: under set:", leaf.Name, p.Name)
		}
	}
	return d
}

func (f *leafFile) base(leaf, extends yamlfile.Entry) *bt.Spec {
	generic := strings.Join(genericLeaves, ", ")
	if extends.Value == nil {
		f.Errorf(leaf.Line, "%s needs extends:, such as %s", leaf.Name, generic)
		return nil
	}
	name := textOf(extends)
	if base := f.registry.Lookup(name); base != nil && base.Kind.IsLeaf() && f.builtin.Lookup(name) == nil {
		return base
	}
	if slices.Contains(f.faulty, name) {
		return nil
	}
	var names []string
	for _, s := range f.registry.Specs() {
		if f.builtin.Lookup(s.Name) == nil {
			names = append(names, s.Name)
		}
	}
	f.Errorf(extends.Line, "%s cannot extend %q%s", leaf.Name, name,
		cmp.Or(spelling.DidYouMean(name, names), "; name one of "+generic+", or another ROS leaf that is already described"))
	return nil
}

// partsOf returns nil for a type that is not installed, which is an error only in a tree that uses the leaf.
func (e *Env) partsOf(generic, typeName string) map[string]*rosmsg.Type {
	resolve := e.messageParts
	switch generic {
	case "RosAction":
		resolve = e.actionParts
	case "RosService":
		resolve = e.serviceParts
	}
	if types, err := resolve(typeName); err == nil {
		return types
	}
	return nil
}

// values reads what a leaf gives to the ports of its base.
func (f *leafFile) values(d *derived, entries []yamlfile.Entry) (attrs []bt.Attr) {
	for _, e := range entries {
		value := portText(d, e.Name, e)
		if err := d.checkTarget(e.Name, value); err != nil {
			f.Errorf(e.Line, "%s: %v", d.name, err)
		}
		attrs = append(attrs, bt.Attr{Name: e.Name, Value: value})
	}
	return attrs
}

// portText is textOf, but for a port of names it also takes a YAML list.
func portText(d *derived, port string, e yamlfile.Entry) string {
	if p := d.base.Port(port); p == nil || p.Type != rosNames {
		return textOf(e)
	}
	var names []string
	for _, item := range yamlfile.List(e, port) {
		names = append(names, textOf(item))
	}
	return strings.Join(names, ";")
}

// portType reads the type of a port that stands for a var.*, whose literals nothing else could check.
func (f *leafFile) portType(d *derived, p derivedPort, e yamlfile.Entry) *bt.Type {
	if e.Value == nil {
		return nil
	}
	typ := varTypes[textOf(e)]
	switch {
	case !strings.HasPrefix(p.to, varPrefix):
		f.Errorf(e.Line, "port %s of %s has the type of %s; only a port for a var.* takes type:", p.Name, d.name, p.to)
	case typ == nil:
		f.Errorf(e.Line, "the type of port %s must be bool, int, double or string", p.Name)
	case p.Default != "" && keyIn(p.Default) == "":
		if err := typ.CheckText(p.Default); err != nil {
			f.Errorf(e.Line, "the default of port %s: %v", p.Name, err)
		}
	}
	return typ
}

func (f *leafFile) port(d *derived, e yamlfile.Entry) derivedPort {
	line := e.Line
	if !portName.MatchString(e.Name) || e.Name == "name" || e.Name == "ID" {
		f.Errorf(line, "%s cannot have a port called %q: start with a letter, and leave name and ID to the tree", d.name, e.Name)
	}
	keys := yamlfile.Record{"to": e}
	if e.Value.Kind != yaml.ScalarNode {
		keys = f.Record(yamlfile.Entry{Name: "port " + e.Name, Line: e.Line, Value: e.Value}, "to", "default", "required", "doc", "type", "also_set", "if_defined", "ignored")
	}
	p := derivedPort{to: textOf(keys["to"]), alsoSet: f.values(d, f.Mapping(keys["also_set"]))}
	p.Port = bt.Port{Name: e.Name, Default: portText(d, p.to, keys["default"]), Required: f.flag(keys["required"]), Doc: strings.TrimSpace(textOf(keys["doc"]))}
	p.Type = f.portType(d, p, keys["type"])
	ignored, ifDefined := f.flag(keys["ignored"]), f.flag(keys["if_defined"])
	field, noField := fieldOf(d.types, p.to)
	if part, _, _ := strings.Cut(p.to, "."); field != nil {
		path, _ := fieldPath(p.to, part)
		p.ifDefined = ifDefined && !d.types[part].Always(path)
	}
	switch {
	case ignored == (p.to != ""):
		f.Errorf(line, "port %s of %s needs either to:, the port of %s that it stands for, or ignored: true", e.Name, d.name, d.base.Name)
	case ignored:
	case p.to == typePort.Name:
		f.Errorf(line, "the type of %s cannot be a port; give it under set:", d.name)
	case ifDefined && noField != nil:
		p.Dir, p.to = d.base.Port(p.to).Dir, ""
	case slices.ContainsFunc(d.ports, func(other derivedPort) bool { return other.to == p.to }):
		f.Errorf(line, "%s has two ports for %s", d.name, p.to)
	default:
		if err := d.checkTarget(p.to, p.Default); err != nil {
			f.Errorf(line, "port %s of %s: %v", e.Name, d.name, err)
		}
	}
	return p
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
