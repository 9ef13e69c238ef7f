package bt

// Results is a set of statuses that a node may return. Where that is not known, it errs towards more.
type Results uint8

// AnyResult holds all that a tick can return.
const AnyResult Results = 1<<Running | 1<<Success | 1<<Failure | 1<<Skipped

// Only returns the set that holds just s.
func Only(s Status) Results { return 1 << s }

// Has reports whether s is in the set.
func (r Results) Has(s Status) bool { return r&Only(s) != 0 }

// Replace returns r with forSuccess in place of Success, and forFailure in place of Failure.
func (r Results) Replace(forSuccess, forFailure Status) Results {
	replaced := r &^ (Only(Success) | Only(Failure))
	if r.Has(Success) {
		replaced |= Only(forSuccess)
	}
	if r.Has(Failure) {
		replaced |= Only(forFailure)
	}
	return replaced
}

// Also is the [Spec.Returns] of a node that adds results of its own to the usual ones.
func Also(own ...Status) func(*Element, Results) Results {
	return func(_ *Element, usual Results) Results {
		for _, s := range own {
			usual |= Only(s)
		}
		return usual
	}
}
