package btxml

import (
	"slices"

	"bt_executor/internal/bt"
)

// check is a guard that a node begins with, and the node's result while all is clear.
type check struct {
	guard *bt.Element // nil if there is none
	clear bt.Status
}

func checkOf(e *bt.Element, children []summary) check {
	first := children[0].check
	goOn, isSeries := goesOn(e.Spec)
	switch {
	case first.guard == nil:
	case inverts(e):
		return check{first.guard, bt.SuccessIf(first.clear == bt.Failure)}
	case isSeries && !slices.ContainsFunc(children, canRun):
		return first
	case isSeries && first.clear == bt.Failure && goOn == bt.Success: // a guard and its response
		return first
	case isSeries && !slices.ContainsFunc(children, func(s summary) bool { return s.check.guard == nil || s.check.clear != goOn }): // a group of those
		return first
	}
	return check{}
}

func inverts(e *bt.Element) bool {
	returns, success, failure := e.Spec.Returns, bt.Only(bt.Success), bt.Only(bt.Failure)
	return returns != nil && returns(e, success) == failure && returns(e, failure) == success
}

func canRun(s summary) bool { return s.results.Has(bt.Running) }

// warnUnwatched finds a guard that lets an action start, and is not ticked again while that runs.
func (f *flowLint) warnUnwatched(e *bt.Element, children []summary) {
	warn := func(c check, running int, instead string) {
		f.warnf(placeOf(c.guard), "%s is not checked again while %s (line %d) runs, so it cannot halt it; use %s instead of %s (line %d)",
			c.guard.Name, e.Children[running].Name, e.Children[running].Line, instead, e.Spec.Name, e.Line)
	}
	goOn, isSeries := goesOn(e.Spec)
	switch first := children[0].check; {
	case e.Spec.Reactive || e.Spec.Rechecks:
	case isSeries:
		running := -1 // the next child that can run
		for i := reached(children, goOn) - 1; i >= 0; i-- {
			if c := children[i].check; c.guard != nil && c.clear == goOn && running >= 0 {
				warn(c, running, "Reactive"+plainSeries[goOn])
			} else if canRun(children[i]) {
				running = i
			}
		}
	case len(e.Spec.Branches) > 1 && first.guard != nil:
		if branch := 1 + slices.Index(e.Spec.Branches, first.clear); branch > 0 && branch < len(children) && canRun(children[branch]) {
			warn(first, branch, "WhileDoElse")
		}
	}
}
