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
