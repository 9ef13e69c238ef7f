package scenario

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/literal"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

const (
	maxKeys     = 1000 // of one part of the world
	maxDuration = 24 * time.Hour
	maxShared   = 1_000_000 // the keys of the file's own world, times the scenarios that each get them
	maxWeight   = 256 << 20 // bytes of memory for one scenario's messages
)

// reader reads the values that scenario files have.
type reader struct {
	yamlfile.Reader
	weight int64 // of the messages so far
}

type (
	entry  = yamlfile.Entry
	record = yamlfile.Record
)

// admits reports whether there is room for more messages. What one leaves out takes its default, so a short one can be large.
func (r *reader) admits(e entry, weight int64) bool {
	if r.weight <= maxWeight {
		if r.weight += weight; r.weight > maxWeight {
			r.Errorf(e.Line, "with %s, the scenario's messages take more than %d MiB of memory, which is the limit", e.Name, maxWeight>>20)
		}
	}
	return r.weight <= maxWeight
}

// text returns "" if e was left out, and after an error.
func (r *reader) text(e entry) string {
	switch {
	case e.Value == nil:
		return ""
	case e.Value.Kind != yaml.ScalarNode:
		r.Errorf(e.Line, "%s takes one plain value; put text that starts with { or [ in quotes", e.Name)
	case e.Value.Value == "":
		r.Errorf(e.Line, "%s has no value", e.Name)
	}
	return e.Value.Value
}

// choice returns one of words, in whatever case it was written, or "".
func (r *reader) choice(e entry, words ...string) string {
	text := r.text(e)
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
		return words[i]
	}
	if text != "" {
		r.Errorf(e.Line, "%s cannot be %.80q%s", e.Name, text, spelling.Hint(text, words))
	}
	return ""
}

// duration returns 0 if e was left out, and after an error. A bare 50 could be either of two units.
func (r *reader) duration(e entry) time.Duration {
	text := r.text(e)
	d, err := literal.ParseDuration(text)
	_, notNumber := literal.ParseNumber(text)
	switch {
	case text == "":
	case err != nil || notNumber == nil && text != "0":
		r.Errorf(e.Line, "%s is %.80q; write a time with its unit, such as 50ms, 1.5s or 10m", e.Name, text)
	case d < 0 || d > maxDuration:
		r.Errorf(e.Line, "%s is %s, but must be between 0s and 24h", e.Name, text)
	default:
		return d
	}
	return 0
}

// never is the delay of something that does not happen.
const never time.Duration = -1

// delay is duration, but also takes the word never.
func (r *reader) delay(e entry) time.Duration {
	if e.Value != nil && e.Value.Value == "never" {
		return never
	}
	return r.duration(e)
}

// only returns the one of keys that values has, or "" if it has none.
func (r *reader) only(values record, keys ...string) (found string) {
	for _, key := range keys {
		if values.Has(key) && found != "" {
			r.Errorf(values[key].Line, "%s and %s do not go together", found, key)
		} else if values.Has(key) {
			found = key
		}
	}
	return found
}

// value returns e as a parameter or a blackboard key holds it: a number, a bool or text.
// A list is a;b;c and a mapping stays YAML, as ports take them.
func (r *reader) value(e entry) any {
	switch e.Value.Kind {
	case yaml.SequenceNode:
		var items []string
		for _, item := range yamlfile.List(e, "an item of "+e.Name) {
			if item.Value.Kind != yaml.ScalarNode {
				return yamlfile.Flow(e.Value)
			}
			items = append(items, r.text(item))
		}
		return literal.JoinList(items)
	case yaml.MappingNode:
		return yamlfile.Flow(e.Value)
	}
	var value any
	if yamlfile.IsBlank(e.Value) {
		r.Errorf(e.Line, "%s has no value", e.Name)
	} else if err := e.Value.Decode(&value); err != nil {
		r.Errorf(e.Line, "%s: %v", e.Name, err)
	}
	switch v := value.(type) {
	case int:
		return int64(v)
	case float64, bool:
		return v
	}
	return e.Value.Value
}
