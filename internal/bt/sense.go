package bt

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Sense is what a condition answers from.
type Sense struct {
	Topic string // "" if it has none, or that is not known before the tree is built
	// Two with the same Topic and Test agree within a tick, if their Keys are the very same and no node writes those.
	// One whose Test is "" agrees with no other.
	Test string
	Keys []string

	// Answers goes by quantities that are the same for all conditions on the topic, and gives each result that the condition may then have.
	// Wherever those results change with a quantity, the samples have the nearest value on either side.
	Answers Probe
	// Witness goes by the fields of a message as a scenario writes it, and gives each result that the condition may have
	// once that message has stood for Hold. The plainest samples come first.
	Witness      Probe
	Hold, MaxAge time.Duration
}

// Probe tries a condition on sample values. The zero Probe says nothing.
type Probe struct {
	Samples map[string][]Value
	// Results takes a value for each name in Samples, which may be from those of another Probe.
	Results func(values map[string]Value) Results
}

// Written spells an element's ports, other than some. It leaves out the names of the keys, and lists them in the same order.
func (e *Element) Written(except ...string) (ports string, keys []string) {
	var all []string
	for _, b := range slices.SortedFunc(slices.Values(e.Bindings), func(a, b Binding) int { return strings.Compare(a.Name, b.Name) }) {
		if b.Key != "" {
			all, keys = append(all, b.Name+"={}"), append(keys, b.Key)
		} else if !slices.Contains(except, b.Name) {
			all = append(all, fmt.Sprintf("%s=%q", b.Name, b.Text))
		}
	}
	return strings.Join(all, " "), keys
}
