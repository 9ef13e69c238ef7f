package btxml

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bt_executor/internal/bt"
)

// summary is what can be told of a node without running it.
type summary struct {
	results bt.Results
	// opens is the lasting action that every run of the node starts with, unconditionally, or nil.
	opens *bt.Element
	// asks is the like, if that action only asks. Under a reactive node its answer stands, and it is not started again.
	asks *bt.Element
	// behind is the lasting action that follows such questions in a series, if their results are goOn.
	behind *bt.Element
	goOn   bt.Status
	// moves is the first leaf, at or under the node, that may move the robot.
	moves *bt.Element
	// resources holds the first leaf, at or under the node, that uses each resource.
	resources map[string]*bt.Element
	check     check
}

// flowLint warns of branches that cannot be reached, of actions that a reactive node
// keeps restarting, of guards that can halt nothing, of clean-ups that drive, and of parallel leaves that share a resource.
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
	s.resources = maps.Clone(f.carry(s.resources))
	return s
}

// carry returns resources, or nil once too many have been handed up.
func (f *flowLint) carry(resources map[string]*bt.Element) map[string]*bt.Element {
	if f.resources = min(f.resources+len(resources), maxResources); f.resources == maxResources {
		return nil
	}
	return resources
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
		s = opensWith(e, children)
		s.results, s.moves, s.resources, s.check = resultsOf(e, children), f.joinMoves(e, children), f.joinResources(e, children), checkOf(e, children)
	}
	if added := e.Guards.Results(); added != 0 {
		s.results, s.opens, s.asks, s.behind = s.results|added, nil, nil, nil
	}
	return s
}

func ofLeaf(e *bt.Element) summary {
	s := summary{results: resultsOf(e, nil)}
	if e.Asks() {
		s.asks = e
	} else if s.results.Has(bt.Running) && e.Spec.Kind == bt.KindAction && !isPlaceholder(e.Spec) {
		s.opens = e
	}
	if e.Moves() {
		s.moves = e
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

// opensWith returns a summary that says only how the node's runs begin.
func opensWith(e *bt.Element, children []summary) (s summary) {
	first := children[0]
	switch goOn, isSeries := goesOn(e.Spec); {
	case isSeries:
		s = seriesOpensWith(children, goOn)
	case e.Spec.PassesThrough || e.Spec.Parallel || e.Spec.Branches != nil || e.Spec.Unconditional && e.Spec.Kind == bt.KindControl:
		s.opens, s.asks = first.opens, first.asks
	case e.Spec.Unconditional: // it takes time of its own, or goes round
		s.opens = cmp.Or(first.opens, first.asks)
	}
	if e.Spec.Loops() {
		return summary{opens: cmp.Or(s.opens, s.asks)}
	}
	return s
}

func seriesOpensWith(children []summary, goOn bt.Status) summary {
	s := summary{goOn: goOn}
	for _, child := range children {
		if s.asks == nil && child.opens != nil {
			return summary{opens: child.opens}
		}
		s.asks, s.behind = cmp.Or(s.asks, child.asks), child.restarted(goOn)
		if s.behind != nil || child.asks == nil && child.results != bt.Only(goOn) {
			break
		}
	}
	return s
}

// restarted returns the lasting action that the node starts whenever it moves a series on, or nil.
func (s summary) restarted(goOn bt.Status) *bt.Element {
	if s.opens == nil && s.goOn == goOn {
		return s.behind
	}
	return s.opens
}

func (f *flowLint) joinMoves(e *bt.Element, children []summary) (first *bt.Element) {
	if leaf := children[len(children)-1].moves; leaf != nil && e.Spec.CleansUp != nil && e.Spec.CleansUp(e) {
		f.warnf(placeOf(e), "with catch_on_halt, %s skips %s (%s:%d) after a halt, when a clean-up must not move the robot; to move after a failure, put it after %s in a Fallback",
			e.Name, leaf.Name, leaf.File, leaf.Line, e.Name)
	}
	for _, child := range children {
		first = cmp.Or(first, child.moves)
	}
	return first
}

func (f *flowLint) warnUnreachable(e *bt.Element, children []summary) {
	needs := func(i, gate int, result bt.Status) {
		if i < len(children) && !children[gate].results.Has(result) {
			verb := map[bt.Status]string{bt.Success: "succeeds", bt.Failure: "fails"}[result]
			f.unreachable(e.Children[i], fmt.Sprintf("%s (line %d) never %s", e.Children[gate].Name, e.Children[gate].Line, verb))
		}
	}
	if goOn, isSeries := goesOn(e.Spec); isSeries {
		i := reached(children, goOn)
		needs(i, i-1, goOn)
	}
	for i, result := range e.Spec.Branches {
		needs(i+1, 0, result)
	}
}

func (l *loader) unreachable(e *bt.Element, why string) {
	l.warnf(placeOf(e), "%s can never be reached: %s", e.Name, why)
}

// plainSeries is the control to advise for each result that moves a series on.
var plainSeries = map[bt.Status]string{bt.Success: "Sequence", bt.Failure: "Fallback"}

func (f *flowLint) warnRestarts(e *bt.Element, children []summary) {
	goOn, isSeries := goesOn(e.Spec)
	if !isSeries || !e.Spec.Reactive {
		return
	}
	outcome := map[bt.Status]string{bt.Success: "succeeded", bt.Failure: "failed"}[goOn]
	var later *bt.Element // the next child that can run
	for i := reached(children, goOn) - 1; i >= 0; i-- {
		if action := children[i].restarted(goOn); action != nil && later != nil && (goOn != bt.Success || !staysDone(e.Children[i])) {
			f.warnf(placeOf(e.Children[i]),
				"once it has %s, %s is started again on every tick while %s (line %d) runs, and halts it; put a condition before it, or use %s instead of %s",
				outcome, action.Name, later.Name, later.Line, plainSeries[goOn], e.Spec.Name)
		}
		if children[i].results.Has(bt.Running) {
			later = e.Children[i]
		}
	}
}

// staysDone reports whether e is such an action, or only wraps one.
func staysDone(e *bt.Element) bool {
	switch {
	case e.Call != nil && e.Call.Root != nil:
		return staysDone(e.Call.Root)
	case e.Spec.PassesThrough && len(e.Children) == 1:
		return staysDone(e.Children[0])
	}
	return e.Spec.StaysDone != nil && e.Spec.StaysDone(e)
}

func (f *flowLint) joinResources(e *bt.Element, children []summary) map[string]*bt.Element {
	var all map[string]*bt.Element
	for _, child := range children {
		if all == nil {
			all = child.resources
			continue
		}
		for _, resource := range slices.Sorted(maps.Keys(f.carry(child.resources))) {
			leaf, first := child.resources[resource], all[resource]
			if first == nil {
				all[resource] = leaf
			} else if e.Spec.Parallel {
				f.warnf(placeOf(leaf), "%s and %s (%s:%d) both use %.200s, and %s (%s:%d) runs them at the same time",
					leaf.Name, first.Name, first.File, first.Line, resource, e.Name, e.File, e.Line)
			}
		}
	}
	return all
}
