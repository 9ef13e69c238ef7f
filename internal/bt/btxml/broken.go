package btxml

import "fmt"

// This file keeps an error in one tree from stopping the others.

// blame makes the errors that check reports those of one tree.
func (l *loader) blame(t *tree, check func()) {
	l.blamed = t
	check()
	l.blamed = nil
}

// needs returns a tree and all that it calls, directly or not. Of nil it returns none.
func (d *Document) needs(top *tree) map[*tree]bool {
	found := map[*tree]bool{}
	for next := []*tree{top}; len(next) > 0; next = next[1:] {
		if t := next[0]; t != nil && !found[t] {
			found[t] = true
			for _, c := range t.calls {
				next = append(next, d.trees[c.element.Call.ID])
			}
		}
	}
	return found
}

// errorsOf returns the errors that keep a tree from running.
func (d *Document) errorsOf(top *tree) (errs Diagnostics) {
	needed := d.needs(top)
	for _, t := range d.order {
		if needed[t] {
			errs = append(errs, t.errors...)
		}
	}
	return errs.tidy()
}

// spareMain turns the errors that the main tree does not depend on into warnings.
// Without an include, or past a limit, not all has been read or noted, so nothing can be told to be sound.
func (l *loader) spareMain() {
	if l.partial || l.overweight || l.hasEnough(Error) || l.items > MaxItems {
		return
	}
	outcomes, needed := map[Diagnostic]string{}, l.doc.needs(l.doc.trees[l.doc.main])
	if l.MainTree != "" { // or else the main tree may be in one of them
		for _, d := range l.unread {
			outcomes[d] = "the file is left out"
		}
	}
	for _, t := range l.doc.order {
		for _, d := range t.errors {
			outcomes[d] = fmt.Sprintf("the tree %q cannot run", t.id)
		}
	}
	for t := range needed {
		for _, d := range t.errors {
			delete(outcomes, d) // two trees on one line can have the same error
		}
	}
	for i, d := range l.problems {
		if outcome, spared := outcomes[d]; spared {
			l.problems[i].Severity, l.problems[i].Message = Warning, outcome+": "+d.Message
		}
	}
}
