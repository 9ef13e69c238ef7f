package rosargs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"bt_executor/internal/ros/params"
	"bt_executor/internal/yamlfile"
)

const parametersKey = "ros__parameters"

const maxFileSize = 4 << 20

// file reads one parameter file.
type file struct {
	*overrides
	path    string
	matched bool
	nearest string          // a section with the node's name, in another namespace
	lines   map[setting]int // where each parameter was set
}

type setting struct {
	section int
	name    string
}

func (o *overrides) readFile(path string) error {
	data, err := yamlfile.ReadFile(path, maxFileSize)
	if err != nil {
		return fmt.Errorf("--params-file: %w", err)
	}
	f := &file{overrides: o, path: path, lines: map[setting]int{}}
	parser := yamlfile.Reader{Path: path}
	documents := parser.Documents(data, maxFileSize)
	if err := parser.Err(); err != nil {
		return err
	}
	for _, document := range documents {
		if err := f.readNodes(document.Content[0], ""); err != nil {
			return err
		}
	}
	switch {
	case f.matched:
	case f.nearest != "":
		o.warn("%s: no section is for %s, so the file sets nothing; %q names another namespace, and \"/**/%s\" would fit any", path, o.node.FullName(), f.nearest, o.node.Name)
	default:
		o.warn("%s: no section is for %s, so the file sets nothing; add \"/**/%s:\" with %s under it", path, o.node.FullName(), o.node.Name, parametersKey)
	}
	return nil
}

// readNodes reads the levels above ros__parameters, which spell a node's name.
func (f *file) readNodes(n *yaml.Node, section string) error {
	return f.eachKey(n, func(key, value *yaml.Node) error {
		switch {
		case key.Value == parametersKey && section == "":
			return f.errorAt(key.Line, "%s needs a node's name above it, such as \"%s:\" or \"/**:\", and must be indented under that", parametersKey, f.node.Name)
		case key.Value == parametersKey:
			return f.readSection(value, section)
		case len(key.Value) < 2*len(parametersKey) && levenshtein.ComputeDistance(strings.ToLower(key.Value), parametersKey) <= 2,
			strings.HasPrefix(key.Value, "ros__param"):
			return f.errorAt(key.Line, "unknown key %.80q; did you mean %q, with two underscores?", key.Value, parametersKey)
		case value.Kind != yaml.MappingNode && !yamlfile.IsBlank(value):
			return f.errorAt(key.Line, "%.80q is not under %s: indent parameters under \"%s:\", and that under the node's name", key.Value, parametersKey, parametersKey)
		case section == "":
			return f.readNodes(value, key.Value)
		}
		return f.readNodes(value, strings.TrimSuffix(section, "/")+"/"+strings.TrimPrefix(key.Value, "/"))
	})
}

func (f *file) readSection(n *yaml.Node, name string) error {
	section, ours := f.enter(name)
	if !ours {
		if strings.HasSuffix("/"+name, "/"+f.node.Name) {
			f.nearest = name
		}
		return nil
	}
	f.matched = true
	return f.readParameters(n, section, "")
}

func (f *file) readParameters(n *yaml.Node, section int, prefix string) error {
	return f.eachKey(n, func(key, value *yaml.Node) error {
		name := prefix + key.Value
		if value.Kind == yaml.MappingNode {
			return f.readParameters(value, section, name+".")
		}
		if n.Style&yaml.FlowStyle != 0 && yamlfile.IsBlank(value) {
			return f.errorAt(key.Line, "YAML reads braces as a mapping, in which %.80q has no value: if they are text, put them in quotes", key.Value)
		}
		if line, set := f.lines[setting{section, name}]; set {
			return f.errorAt(key.Line, "%.80q was already set on line %d: remove one of the two", name, line)
		}
		f.lines[setting{section, name}] = key.Line
		parsed, err := valueOf(value)
		if err != nil {
			return f.errorAt(key.Line, "%.80q %v", name, err)
		}
		origin := fmt.Sprintf("%s:%d", f.path, key.Line)
		f.entries = append(f.entries, entry{params.Override{Name: name, Value: parsed, Origin: origin, Spelling: spellingOf(value, parsed)}, section})
		return nil
	})
}

// eachKey visits a mapping in order. A blank stands for an empty one.
func (f *file) eachKey(n *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if n.Kind != yaml.MappingNode && !yamlfile.IsBlank(n) {
		return f.errorAt(n.Line, "expected lines of the form \"name: value\", with a space after the colon")
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.Tag == "!!merge":
			return f.errorAt(key.Line, "ROS does not read YAML's merge key <<: put shared values in a \"/**\" section")
		case key.Kind != yaml.ScalarNode || key.Value == "":
			return f.errorAt(key.Line, "a key must be a plain name; put a value that starts with { in quotes")
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) errorAt(line int, format string, args ...any) error {
	return yamlfile.Error{File: f.path, Line: line, Message: fmt.Sprintf(format, args...)}
}
