package bind

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unique"

	"bt_executor/internal/ros/rosmsg"
)

// Gist is equal for messages that are the [Same], and takes no time to compare or look up.
type Gist = unique.Handle[string]

// GistOf returns a message's.
func GistOf(m rosmsg.Message) Gist { return unique.Make(string(appendGist(nil, m))) }

func appendGist(text []byte, v any) []byte {
	switch x := v.(type) {
	case rosmsg.Message:
		_, header := x["frame_id"]
		text = fmt.Append(text, x == nil, "{")
		for _, name := range slices.Sorted(maps.Keys(x)) {
			if !header || name != "stamp" {
				text = appendGist(append(text, name...), x[name])
			}
		}
		return append(text, '}')
	case float32, float64:
		return fmt.Append(text, "=", reflect.ValueOf(x).Float()+0, ",") // which makes 0 of -0
	case []rosmsg.Message, []float32, []float64, []any:
		items := reflect.ValueOf(x)
		text = append(text, '[')
		for i := range items.Len() {
			text = appendGist(text, items.Index(i).Interface())
		}
		return append(text, ']')
	}
	return fmt.Appendf(text, "=%#v,", v)
}

// Same reports whether two values say the same, apart from the stamps in their headers.
func Same(a, b any) bool {
	switch x := a.(type) {
	case rosmsg.Message:
		y, ok := b.(rosmsg.Message)
		if !ok || len(x) != len(y) || (x == nil) != (y == nil) {
			return false
		}
		_, header := x["frame_id"]
		for name, value := range x {
			if (!header || name != "stamp") && !Same(value, y[name]) {
				return false
			}
		}
		return true
	case float32, float64:
		return a == b || a != a && reflect.TypeOf(a) == reflect.TypeOf(b) && b != b //nolint:staticcheck // only NaN differs from itself
	case []rosmsg.Message, []float32, []float64, []any:
		xs, ys := reflect.ValueOf(a), reflect.ValueOf(b)
		if ys.Kind() != reflect.Slice || xs.Len() != ys.Len() {
			return false
		}
		for i := range xs.Len() {
			if !Same(xs.Index(i).Interface(), ys.Index(i).Interface()) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(a, b)
}
