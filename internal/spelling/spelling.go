// Package spelling finds the name that a misspelt one was meant to be, and words it as the end of an error.
// It imports nothing of the project.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the first of the candidates that are nearest to name, or "" if none is near.
func Closest(name string, candidates []string) string {
	const longest = 200 // no name is that long, and comparing costs the product of the lengths
	if len(name) > longest {
		return ""
	}
	best, least := "", min(1+len(name)/5, len(name)/2, 3)+1
	for _, candidate := range candidates {
		if max(len(candidate)-len(name), len(name)-len(candidate)) >= least {
			continue
		}
		if d := slips(name, candidate); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// Slipped reports whether name is so near meant that it can hardly be another word.
func Slipped(name, meant string) bool { return slips(name, meant) <= 1+len(meant)/8 }

// slips counts the typing mistakes between two names. Case is none, and two swapped letters are one.
func slips(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return distance
}

// Suggest returns `; did you mean "meant"?`, or "" for "".
func Suggest(meant string) string {
	if meant == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", meant)
}

// DidYouMean suggests the closest candidate, unless that is name itself.
func DidYouMean(name string, candidates []string) string {
	if meant := Closest(name, candidates); meant != name {
		return Suggest(meant)
	}
	return ""
}

// Hint is DidYouMean, but lists the candidates if none is near.
func Hint(name string, candidates []string) string {
	const most = 30
	names := slices.Compact(slices.Sorted(slices.Values(candidates)))
	switch meant := DidYouMean(name, names); {
	case meant != "" || len(names) == 0:
		return meant
	case len(names) > most:
		names = append(names[:most], "...")
	}
	return "; choose from " + strings.Join(names, ", ")
}
