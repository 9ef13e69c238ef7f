package btxml

import (
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
)

// summary is what can be told of a node without running it.
type summary struct {
	results results
	// opens is the lasting action that every run of the node starts with, unconditionally, or nil.
	opens *bt.Element
	// resources holds the first leaf, at or under the node, that uses each resource.
	resources map[string]*bt.Element
	check     check
}

// flowLint warns of branches that cannot be reached, of actions that a reactive node
// keeps restarting, of guards that can halt nothing, and of parallel leaves that share a resource.
type flowLint struct {
	*loader
	trees map[*bt.Element]summary // by root
}

func (f *flowLint) ofTree(root *bt.Element) summary {
	s, known := f.trees[root]
	if !known {
		s = f.of(root)
		f.trees[root] = s
	}
	s.resources = maps.Clone(s.resources)
	return s
}

func (f *flowLint) of(e *bt.Element) summary {
	var s summary
	switch {
	case e.Call != nil && e.Call.Root != nil:
		s = f.ofTree(e.Call.Root)
	case len(e.Children) == 0:
		s = ofLeaf(e)
	default:
		children := make([]summary, len(e.Children))
		for i, child := range e.Children {
			children[i] = f.of(child)
		}
		f.warnUnreachable(e, children)
		f.warnRestarts(e, children)
		f.warnUnwatched(e, children)
		s = summary{resultsOf(e, children), opensWith(e, children), f.joinResources(e, children), checkOf(e, children)}
	}
	if added := guardResults(e); added != 0 {
		s.results, s.opens = s.results|added, nil
	}
	return s
}

func ofLeaf(e *bt.Element) summary {
	s := summary{results: leafResults(e)}
	if s.results.has(bt.Running) && e.Spec.Kind == bt.KindAction && !isPlaceholder(e.Spec) {
		s.opens = e
	}
	if e.Spec.Guard {
		s.check = check{e, bt.Failure}
	}
	if e.Spec.Resource != nil {
		if resource := e.Spec.Resource(e); resource != "" {
			s.resources = map[string]*bt.Element{resource: e}
		}
	}
	return s
}

// unconditional lists the nodes that always begin by ticking their first child.
var unconditional = []string{
	"Inverter", "ForceSuccess", "ForceFailure", "Repeat", "RetryUntilSuccessful", "Timeout", "Delay", "RateController",
	"Parallel", "ParallelAll", "RecoveryNode", "TryCatch", "IfThenElse", "WhileDoElse",
}

func opensWith(e *bt.Element, children []summary) *bt.Element {
	if goOn, isSeries := seriesGoOn[e.Spec.Name]; isSeries {
		for _, child := range children {
			if child.opens != nil || child.results != only(goOn) {
				return child.opens
			}
		}
	} else if slices.Contains(unconditional, e.Spec.Name) {
		return children[0].opens
	}
	return nil
}

func (f *flowLint) warnUnreachable(e *bt.Element, children []summary) {
	never := func(i int, format string, args ...any) {
		f.warnf(placeOf(e.Children[i]), "%s can never be reached: "+format, append([]any{e.Children[i].Name}, args...)...)
	}
	verbs := map[bt.Status]string{bt.Success: "succeeds", bt.Failure: "fails"}
	needs := func(i, gate int, result bt.Status) {
		if i < len(children) && !children[gate].results.has(result) {
			never(i, "%s (line %d) never %s", e.Children[gate].Name, e.Children[gate].Line, verbs[result])
		}
	}
	switch name := e.Spec.Name; {
	case seriesGoOn[name] != bt.Idle:
		if i := reached(children, seriesGoOn[name]); i < len(children) {
			needs(i, i-1, seriesGoOn[name])
		}
	case name == "IfThenElse" || name == "WhileDoElse":
		needs(1, 0, bt.Success)
		needs(2, 0, bt.Failure)
	case name == "RecoveryNode":
		needs(1, 0, bt.Failure)
	case name == "Repeat" || name == "RetryUntilSuccessful":
		if rounds, known := roundsOf(e); known && rounds != -1 && rounds <= 0 {
			never(0, "%s has a limit of %d", e.Name, rounds)
		}
	case e.Spec.Port("case_1") != nil && !isPlaceholder(e.Spec):
		taken := map[string]string{}
		for i := 1; i < min(len(e.Spec.Ports), len(children)); i++ {
			port := e.Spec.Ports[i].Name
			if b, given := e.Binding(port); !given {
				never(i-1, "%s has no %s", e.Name, port)
			} else if earlier := taken[b.Text]; earlier != "" {
				never(i-1, "%s of %s is the same as %s", port, e.Name, earlier)
			} else {
				taken[b.Text] = port
			}
		}
	}
}

func (f *flowLint) warnRestarts(e *bt.Element, children []summary) {
	if !e.Spec.Reactive {
		return
	}
	goOn := seriesGoOn[e.Spec.Name]
	outcome := map[bt.Status]string{bt.Success: "succeeded", bt.Failure: "failed"}[goOn]
	var later *bt.Element // the next child that can run
	for i := reached(children, goOn) - 1; i >= 0; i-- {
		if action := children[i].opens; action != nil && later != nil {
			f.warnf(placeOf(e.Children[i]),
				"once it has %s, %s is started again on every tick while %s (line %d) runs, and halts it; put a condition before it, or use %s instead of %s",
				outcome, action.Name, later.Name, later.Line, strings.TrimPrefix(e.Spec.Name, "Reactive"), e.Spec.Name)
		}
		if children[i].results.has(bt.Running) {
			later = e.Children[i]
		}
	}
}

func (f *flowLint) joinResources(e *bt.Element, children []summary) map[string]*bt.Element {
	parallel := e.Spec.Name == "Parallel" || e.Spec.Name == "ParallelAll"
	var all map[string]*bt.Element
	for _, child := range children {
		if all == nil {
			all = child.resources
			continue
		}
		for _, resource := range slices.Sorted(maps.Keys(child.resources)) {
			leaf, first := child.resources[resource], all[resource]
			if first == nil {
				all[resource] = leaf
			} else if parallel {
				f.warnf(placeOf(leaf), "%s and %s (%s:%d) both use %s, and %s (%s:%d) runs them at the same time",
					leaf.Name, first.Name, first.File, first.Line, resource, e.Name, e.File, e.Line)
			}
		}
	}
	return all
}
