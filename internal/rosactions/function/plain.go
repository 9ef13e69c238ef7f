package function

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

// maxDepth also ends the copy of a value that contains itself.
const maxDepth = 100

var (
	poseType = reflect.TypeFor[Pose]()
	errDepth = errors.New("a value is nested over 100 deep, or contains itself")
)

// Duration returns the nearest to some seconds.
func Duration(seconds float64) time.Duration {
	const longest = math.MaxInt64 / time.Second
	whole, fraction := math.Modf(max(min(seconds, float64(longest)), -float64(longest)))
	return time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e9))
}

// Plain copies a value into the types that both a function and a blackboard understand, and that the state file can hold:
// nil, Go's own bool, numbers and string, []byte, []any and map[string]any. A Pose becomes a PoseStamped, and a time.Duration seconds.
func Plain(x any) (any, error) { return plain(x, maxDepth) }

func plain(x any, depth int) (_ any, err error) {
	switch x := x.(type) {
	case nil, bool, string, float64, int64, int32, uint32: // the last two make a stamp one
		return x, nil
	case float32:
		return script.Float32Value(x).Any(), nil
	case []byte:
		return slices.Clone(x), nil
	case time.Duration:
		return x.Seconds(), nil
	case time.Time:
		return map[string]any(rosmsg.Stamp(x)), nil
	case bt.Value:
		return plain(x.Exact(), depth)
	case literal.Bare:
		if truth := strings.EqualFold(string(x), "true"); truth || strings.EqualFold(string(x), "false") {
			return truth, nil
		}
		return script.ValueOf(x).Any(), nil
	}
	switch v := reflect.ValueOf(x); {
	case depth == 0:
		return nil, errDepth
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint():
		return script.ValueOf(v.Uint()).Any(), nil
	case v.CanFloat():
		return v.Float(), nil
	case v.Kind() == reflect.Bool:
		return v.Bool(), nil
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.Kind() == reflect.Pointer && v.IsNil():
		return nil, nil
	case v.Kind() == reflect.Pointer:
		return plain(v.Elem().Interface(), depth-1)
	case v.Kind() == reflect.Struct && v.CanConvert(poseType):
		return v.Convert(poseType).Interface().(Pose).message(), nil
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		items := make([]any, v.Len())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = plain(v.Index(i).Interface(), depth-1)
		}
		return items, err
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		fields := make(map[string]any, v.Len())
		for name, field := range v.Seq2() {
			if fields[name.String()], err = plain(field.Interface(), depth-1); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return nil, fmt.Errorf("a tree cannot hold a %T", x)
}
