package scenario

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/yamlfile"
)

// This file reads the frame of a scenario file. What names a part of the tree is read once that is built.

// version is that of the format. Keys may be added to it, but none may go or change its meaning.
const version = "1"

// The parts of the world, which a file, a scenario and a step all set in the same way.
const (
	partPublish    = "publish"
	partRepeat     = "repeat"
	partServers    = "servers"
	partLeaves     = "leaves"
	partBlackboard = "blackboard"
)

var (
	worldKeys = []string{partPublish, partRepeat, partServers, partLeaves, partBlackboard}
	setupKeys = slices.Concat([]string{"navigator", "tree", "nodes", "parameters", "duration", "clock"}, worldKeys)
	// parameterKeys are those that shape a tree's run. The others would open ports or write files; state_file stays in memory.
	parameterKeys = []string{"main_tree", "run_main_tree", "tick_rate", "until", "input_timeout", "state_file"}
)

// Scenario is one test of a tree.
type Scenario struct {
	Name     string
	File     string
	Line     int
	Duration time.Duration // on virtual time

	clock      time.Time // at the start; zero for the virtual loop's own
	treeFile   string    // "" for the shipped mission, or the navigator's built-in trees
	nodeFiles  []string
	functions  []function.Function
	parameters []entry
	steps      []step // the first is at 0, and holds what the file and the scenario set
	expect     []entry

	navigates   bool         // the node is the navigator
	navigations []navigation // one for each goal, with the file that the goal names
}

// step is a moment at which the world changes, and what is expected from then until the next.
type step struct {
	at       time.Duration
	world    map[string][]entry // by part
	commands []command
	expect   []entry
}

// Load reads a scenario file. The error has a line for every problem.
func Load(path string) ([]*Scenario, error) {
	data, err := yamlfile.ReadFile(path, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Load for a file that has been read, or is yet to be written.
func Parse(path string, data []byte) ([]*Scenario, error) {
	r := &reader{Reader: yamlfile.Reader{Path: path}}
	scenarios := r.file(r.Top(data, "scenarios"))
	if err := r.Err(); err != nil {
		return nil, err
	}
	return scenarios, nil
}

func (r *reader) file(root entry) (scenarios []*Scenario) {
	if root.Value == nil {
		return nil
	}
	if strings.HasPrefix(root.Value.Value, "<") {
		r.Errorf(root.Line, "this is XML; give a scenario file, which names its tree with tree:")
		return nil
	}
	top := r.Record(root, append([]string{"version", "scenarios"}, setupKeys...)...)
	r.CheckVersion(top["version"], version)
	items := yamlfile.List(top["scenarios"], "a scenario")
	shared := 0
	for _, part := range worldKeys {
		if top.Has(part) {
			shared += len(top[part].Value.Content) / 2
		}
	}
	switch {
	case len(r.Errors) > 0:
		return nil
	case shared > maxShared/max(len(items), 1):
		r.Errorf(top["scenarios"].Line, "%d scenarios that share %d keys make more than %d, which is the limit; split the file", len(items), shared, maxShared)
		return nil
	case !top.Has("version"):
		r.Errorf(root.Line, "the file needs version: %s", version)
	case len(items) == 0:
		r.Errorf(cmp.Or(top["scenarios"].Line, root.Line), "the file has no scenarios")
	}
	lines := map[string]int{}
	for _, item := range items {
		s := r.scenario(item, top)
		if first := lines[s.Name]; first != 0 && s.Name != "" {
			r.Errorf(s.Line, "the scenario on line %d is also called %q", first, s.Name)
		}
		lines[s.Name], scenarios = s.Line, append(scenarios, s)
	}
	return scenarios
}

func (r *reader) scenario(item entry, top record) *Scenario {
	before := len(r.Errors)
	own := r.Record(item, append([]string{"name", "steps", "expect"}, setupKeys...)...)
	s := &Scenario{
		Name: r.text(own["name"]), File: r.Path, Line: item.Line,
		Duration: r.duration(cmp.Or(own["duration"], top["duration"])),
		treeFile: r.beside(cmp.Or(own["tree"], top["tree"])),
		clock:    r.clock(cmp.Or(own["clock"], top["clock"])),
		expect:   yamlfile.List(own["expect"], "an expectation"),
	}
	allowed := parameterKeys
	if s.navigates = r.flag(cmp.Or(own["navigator"], top["navigator"])); s.navigates {
		allowed = navigatorKeys
	}
	for _, file := range yamlfile.List(cmp.Or(own["nodes"], top["nodes"]), "nodes") {
		s.nodeFiles = append(s.nodeFiles, r.beside(file))
	}
	start := step{world: map[string][]entry{}}
	for _, level := range []record{top, own} {
		r.change(&start, level)
		given := r.Record(level["parameters"], allowed...)
		for _, key := range allowed {
			if given.Has(key) {
				s.parameters = override(s.parameters, given[key])
			}
		}
	}
	s.steps = []step{start}
	switch {
	case len(r.Errors) > before: // a mistyped key explains what is missing
	case s.Name == "":
		r.Errorf(s.Line, "the scenario needs a name")
	case s.Duration == 0:
		r.Errorf(s.Line, "the scenario needs a duration, such as 10s")
	default:
		r.readSteps(s, yamlfile.List(own["steps"], "a step"))
		if s.navigates {
			r.findNavigations(s, len(r.Errors) == before)
		}
		r.checkCommands(s)
	}
	if len(r.Errors) == before && len(s.expect) == 0 && !slices.ContainsFunc(s.steps, func(st step) bool { return len(st.expect) > 0 }) {
		r.Errorf(s.Line, "the scenario expects nothing, so it could never fail; add expect:")
	}
	return s
}

func (r *reader) readSteps(s *Scenario, items []entry) {
	for i, item := range items {
		before := len(r.Errors)
		keys := r.Record(item, slices.Concat([]string{"at", "expect"}, worldKeys, verbs)...)
		at, last := r.duration(keys["at"]), s.steps[len(s.steps)-1].at
		switch {
		case len(r.Errors) > before:
			continue
		case !keys.Has("at"):
			r.Errorf(item.Line, "the step needs its time, such as at: 2s")
		case i > 0 && at <= last:
			r.Errorf(keys["at"].Line, "the step at %v is not later than the one before it, at %v; times count from the start", at, last)
		case at >= s.Duration:
			r.Errorf(keys["at"].Line, "the step at %v is not before the end; the duration is %v", at, s.Duration)
		case at > 0:
			s.steps = append(s.steps, step{at: at, world: map[string][]entry{}})
		}
		current := &s.steps[len(s.steps)-1]
		current.expect = yamlfile.List(keys["expect"], "an expectation")
		current.commands = r.commands(item)
		r.change(current, keys)
	}
}

// change adds to a step what one level of the file sets.
func (r *reader) change(st *step, level record) {
	for _, part := range worldKeys {
		entries := r.Mapping(level[part])
		if len(entries) > maxKeys {
			r.Errorf(level[part].Line, "%s has more than %d keys", part, maxKeys)
			continue
		}
		for _, e := range entries {
			st.world[part] = override(st.world[part], e)
		}
	}
}

// override puts e in the place of any entry of its name, with or without the leading slash of a ROS name.
func override(entries []entry, e entry) []entry {
	same := func(old entry) bool { return strings.TrimPrefix(old.Name, "/") == strings.TrimPrefix(e.Name, "/") }
	return append(slices.DeleteFunc(entries, same), e)
}

// beside reads the path of a file that must exist. A relative one starts at the scenario file.
func (r *reader) beside(e entry) string {
	path := r.text(e)
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.Path), path)
	}
	if _, err := os.Stat(path); err != nil {
		r.Errorf(e.Line, "%v (a relative path starts at the scenario file)", err)
	}
	return path
}
