package cli

import (
	"fmt"
	"slices"

	"bt_executor/internal/printable"
	"bt_executor/internal/scenario"
)

// cover prints what the scenarios left untried, and reports whether they tried enough.
func (t *tester) cover() (enough bool) {
	coverage := scenario.Cover(t.results)
	seen, possible := coverage.Endings()
	if possible == 0 {
		return t.minCoverage == 0
	}
	enough = float64(100*seen) >= t.minCoverage*float64(possible)
	list := func(n scenario.Reach, text string) {
		place := n.File
		if n.Line > 0 {
			place += fmt.Sprint(":", n.Line)
		}
		fmt.Fprintln(t.out, " ", printable.Line(place+": "+text))
	}
	fmt.Fprintln(t.out)
	if tops, count := coverage.Unreached(); count > 0 {
		fmt.Fprintf(t.out, "No scenario reached %d of the %d nodes:\n", count, len(coverage))
		for _, n := range tops {
			list(n, unreached(n))
		}
	} else if !slices.ContainsFunc(t.results, func(r *scenario.Result) bool { return r.Err != nil }) { // whose trees are not known
		fmt.Fprintln(t.out, "Every node was reached.")
	}
	partial := slices.DeleteFunc(coverage, func(n scenario.Reach) bool { return !n.Reached || n.Possible&^n.Seen == 0 })
	advice := ""
	switch {
	case len(partial) == 0:
	case t.coverage || !enough:
		fmt.Fprintln(t.out, "Reached, but no scenario saw its:")
		for _, n := range partial {
			list(n, fmt.Sprintf("%s: %v", n.Name, n.Possible&^n.Seen))
		}
	default:
		advice = "; --coverage lists the rest"
	}
	// Rounded down, so that the figure can be given to --min-coverage.
	fmt.Fprintf(t.out, "Coverage is %d%%: %d of %d successes, failures and halts%s.\n", 100*seen/possible, seen, possible, advice)
	if !enough {
		fmt.Fprintf(t.out, "FAIL  that is under --min-coverage %v\n", t.minCoverage)
	}
	return enough
}

func unreached(n scenario.Reach) string {
	switch {
	case n.Broken:
		return fmt.Sprintf("the tree %s, which has an error", n.Tree)
	case n.Tree != "":
		return "the whole tree " + n.Tree
	case n.Under > 0:
		return fmt.Sprintf("%s, and the %d under it", n.Name, n.Under)
	}
	return n.Name
}
