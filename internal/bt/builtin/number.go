package builtin

import (
	"regexp"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// BehaviorTree.CPP reads the number that a text starts with and ignores the rest, so "2x" and
// "2.5" are both the int 2. The built-in nodes do the same, and the loader warns of such a literal.
var (
	intType    = bt.Mended[int](bt.Int, leadingInt.FindString)
	uintType   = bt.Mended[int](bt.Uint, leadingInt.FindString)
	longType   = bt.Mended[int64](bt.NewType("int", bt.Value.AsInt), leadingInt.FindString)
	doubleType = bt.Mended[float64](bt.Double, leadingDouble.FindString)

	leadingInt    = regexp.MustCompile(`^-?\d+`)
	leadingDouble = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
)

// convert is Value.Convert with that same rule.
func convert(v bt.Value, to script.Kind) (bt.Value, error) {
	converted, err := v.Convert(to)
	if err != nil && v.Kind() == script.String && (to == script.Int || to == script.Double) {
		leading := leadingInt
		if to == script.Double {
			leading = leadingDouble
		}
		if mended, err := script.StringValue(leading.FindString(v.String())).Convert(to); err == nil {
			return mended, nil
		}
	}
	return converted, err
}
