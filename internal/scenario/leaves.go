package scenario

import (
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/bt"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

// This file reads what stands under leaves:, which despite its name can script any node.

// wordChild is the script of a node that only runs what is under it.
const wordChild = "CHILD"

// script is what the scenario has said, so far, of the nodes of one name or type.
type script struct {
	acts         turns[act]
	latest       act
	runsChildren bool        // at any time in the scenario
	nodes        []*scripted // that are open
}

// act is one run of a scripted node.
type act struct {
	children bool      // it runs those, or else
	result   bt.Status // Running if it never ends
	after    time.Duration
	outputs  []output
}

// output is a value for a port or a key.
type output struct {
	name  string
	value any
}

func (s *script) next() act {
	s.latest = s.acts.next()
	return s.latest
}

// newScripts returns the scripts with no acts yet, but with what must be known before a tree is built.
func (s *Scenario) newScripts() map[string]*script {
	scripts := map[string]*script{}
	for _, e := range s.steps[0].world[partLeaves] {
		scripts[e.Name] = &script{}
	}
	isChild := func(item entry) bool { return strings.EqualFold(item.Value.Value, wordChild) }
	for _, st := range s.steps {
		for _, e := range st.world[partLeaves] {
			if scripts[e.Name] != nil && slices.ContainsFunc(yamlfile.List(e, e.Name), isChild) {
				scripts[e.Name].runsChildren = true
			}
		}
	}
	return scripts
}

func (r *run) readLeaf(e entry) (apply func()) {
	s := r.scripts[e.Name]
	roles := slices.DeleteFunc(slices.Clone(r.roles), func(n *role) bool { return s == nil || n.script != s })
	if len(roles) == 0 {
		r.checkUnusedScript(e)
		return func() {}
	}
	var acts turns[act]
	for _, item := range yamlfile.List(e, e.Name) {
		acts = append(acts, r.act(roles, item))
	}
	if len(acts) == 0 {
		r.Errorf(e.Line, "%s has no value; write SUCCESS, FAILURE, RUNNING or such as {succeed_after: 3s}", e.Name)
	}
	return func() {
		r.notef("%s is scripted as %s", e.Name, yamlfile.Flow(e.Value))
		s.acts, s.latest = acts, acts[0]
		for _, n := range s.nodes {
			if n.node.Status() == bt.Running {
				n.act = s.next()
			}
			n.node.WakeNow()
		}
	}
}

// checkUnusedScript refuses one that no node obeys, unless it is for a tree that this scenario does not run.
func (r *run) checkUnusedScript(e entry) {
	var names []string
	for _, n := range r.roles {
		names = append(append(names, n.numbered), namesOf(n.Element())...)
	}
	has := func(d *document) bool { return d.leaves[e.Name] || d.others[e.Name] || d.numbering.has(e.Name) }
	switch inCast := slices.Contains(names, e.Name); {
	case !inCast && slices.ContainsFunc(slices.Collect(maps.Values(r.documents)), has):
	case !inCast:
		r.Errorf(e.Line, "the tree has no node %.80q%s", e.Name, spelling.Hint(e.Name, names))
	case r.scripts[e.Name] == nil:
		r.Errorf(e.Line, "%s is not scripted from the start; put it under the scenario's own leaves: too", e.Name)
	default:
		r.Errorf(e.Line, "every %s is scripted by its name, or shares this one with a leaf, so this would do nothing", e.Name)
	}
}

func (r *run) act(roles []*role, e entry) act {
	a := act{result: bt.Success}
	if e.Value.Kind != yaml.MappingNode {
		word := r.choice(e, "SUCCESS", "FAILURE", "RUNNING", wordChild)
		a.result, _ = bt.ParseStatus(word)
		a.children = word == wordChild
	} else {
		keys := r.Record(e, "succeed_after", "fail_after", "outputs")
		a.after = r.duration(keys[r.only(keys, "succeed_after", "fail_after")])
		if keys.Has("fail_after") {
			a.result = bt.Failure
		}
		for _, o := range r.Mapping(keys["outputs"]) {
			a.outputs = append(a.outputs, r.output(roles, o))
		}
	}
	isCondition := func(n *role) bool { return n.Kind() == bt.KindCondition }
	if (a.result == bt.Running || a.after > 0) && slices.ContainsFunc(roles, isCondition) {
		r.Errorf(e.Line, "%s is a condition, so it cannot take time", e.Name)
	}
	if a.children && slices.ContainsFunc(roles, func(n *role) bool { return n.Kind().IsLeaf() }) {
		r.Errorf(e.Line, "%s is a leaf, so it has no child to run", e.Name)
	}
	return a
}

func (r *run) output(roles []*role, e entry) output {
	var ports []string
	for _, n := range roles {
		ports = append(ports, outputsOf(n.Element())...)
	}
	if !slices.Contains(ports, e.Name) {
		r.Errorf(e.Line, "the tree gives %s no output port %.80q with a {key}%s", roles[0].Name(), e.Name, spelling.Hint(e.Name, ports))
	}
	return output{e.Name, r.keyValue(e)}
}

// outputsOf returns the ports that a node can write. Those of a subtree are the keys that it shares with its caller.
func outputsOf(e *bt.Element) (ports []string) {
	for _, b := range e.Bindings {
		if isOutput(b) {
			ports = append(ports, b.Name)
		}
	}
	if e.Call == nil {
		return ports
	}
	ports = slices.AppendSeq(ports, maps.Keys(e.Call.Remaps))
	if e.Call.Autoremap || e.Call.Shared {
		walk(e.Call.Root, func(inner *bt.Element) {
			ports = append(ports, inner.Writes...)
			for _, b := range inner.Bindings {
				if isOutput(b) {
					ports = append(ports, b.Key)
				}
			}
			if inner.Call != nil {
				ports = slices.AppendSeq(ports, maps.Values(inner.Call.Remaps))
			}
		})
	}
	return ports
}
