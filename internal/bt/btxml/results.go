package btxml

import "bt_executor/internal/bt"

// Outcomes remembers what the elements that it was asked about can return.
type Outcomes map[*bt.Element]bt.Results

// Of returns what an element of a tree without errors can return. Where that is not known, it errs towards more.
func (known Outcomes) Of(e *bt.Element) bt.Results {
	if results, ok := known[e]; ok {
		return results
	}
	results := e.Guards.Results()
	if e.Call != nil {
		results |= known.Of(e.Call.Root)
	} else {
		children := make([]summary, len(e.Children))
		for i, child := range e.Children {
			children[i].results = known.Of(child)
		}
		results |= resultsOf(e, children)
	}
	known[e] = results
	return results
}

// goesOn returns the result that moves a sequence or a fallback on to its next child.
func goesOn(s *bt.Spec) (goOn bt.Status, isSeries bool) {
	return bt.SuccessIf(s.Sequence), s.Sequence || s.Fallback
}

// reached returns how many children of such a control can be reached.
func reached(children []summary, goOn bt.Status) int {
	for i, child := range children {
		if !child.results.Has(goOn) && !child.results.Has(bt.Skipped) {
			return i + 1
		}
	}
	return len(children)
}

// resultsOf works out what [bt.Spec.Returns] calls usual, and lets the declaration amend it.
func resultsOf(e *bt.Element, children []summary) bt.Results {
	s, usual := e.Spec, bt.AnyResult
	switch goOn, isSeries := goesOn(s); {
	case s.Kind.IsLeaf() && !isPlaceholder(s):
		if usual = bt.Only(bt.Success) | bt.Only(bt.Failure); s.Kind == bt.KindAction && !s.Instant || e.Asks() {
			usual |= bt.Only(bt.Running)
		}
	case len(children) == 0:
		return usual
	case isSeries:
		usual = seriesResults(children, goOn)
	case s.Kind == bt.KindDecorator && s.Returns != nil:
		usual = children[0].results
	}
	if s.Returns == nil {
		return usual
	}
	return s.Returns(e, usual)
}

func seriesResults(children []summary, goOn bt.Status) (all bt.Results) {
	passes := bt.Only(goOn) | bt.Only(bt.Skipped)
	count := reached(children, goOn)
	skippable := true
	for _, child := range children[:count] {
		all |= child.results
		skippable = skippable && child.results.Has(bt.Skipped)
	}
	if children[count-1].results&passes == 0 {
		all &^= passes
	} else if !skippable {
		all &^= bt.Only(bt.Skipped)
	}
	return all
}
