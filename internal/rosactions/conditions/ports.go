package conditions

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// The types of the conditions' ports.
var (
	metres   = numberType(math.SmallestNonzeroFloat64, math.MaxFloat32, "a distance in metres, above 0")
	fraction = numberType(0, 1, "between 0 and 1; write 20% as 0.2")
	// The upper bound lets 2π be rounded up.
	angle   = numberType(math.SmallestNonzeroFloat64, 6.3, "an angle in radians, above 0 and up to 6.28")
	bearing = numberType(-6.3, 6.3, "an angle in radians, from -6.28 to 6.28")

	frameName = bt.TextType("string", func(text string) (string, error) {
		if text = strings.TrimPrefix(strings.TrimSpace(text), "/"); text == "" {
			return "", errors.New("a frame needs a name")
		}
		return text, nil
	})
)

func numberType(least, most float64, want string) *bt.Type {
	return bt.NewType("double", func(v bt.Value) (float64, error) {
		f, err := v.AsDouble()
		if err != nil && strings.Contains(v.String(), ",") {
			err = fmt.Errorf("%w; write decimals with a point", err)
		} else if err == nil && !(f >= least && f <= most) {
			err = fmt.Errorf("%v is not %s", f, want)
		}
		return f, err
	})
}

// setting takes up a value that may change while the tree runs, and reports whether it was written since the last call.
type setting func() (changed bool, err error)

// follow keeps a variable at a port's value. What it holds now stands in if the port is left out, or is tolerant and has no value.
func follow[T any](c *condition, l *bind.Loader, port string, variable *T) {
	r, fallback := bt.Input[T](l.Config, port), *variable
	optional := !r.Bound() || l.Spec.Port(port).Tolerant
	c.settings = append(c.settings, func() (changed bool, err error) {
		changed = r.Changed()
		if *variable, err = r.Get(); optional && errors.Is(err, bt.ErrNoValue) {
			*variable, err = fallback, nil
		}
		return changed, err
	})
}

// checkOrder reports a hysteresis port that lies under its threshold.
func checkOrder(c *bt.Check, lower, upper string) {
	low, lowOK := bt.Literal[float64](c.Element, lower)
	high, highOK := bt.Literal[float64](c.Element, upper)
	if lowOK && highOK && high < low {
		c.Errorf("%s: %s (%v) must not be under %s (%v)", c.Spec.Name, upper, high, lower, low)
	}
}

// apart formats two numbers briefly, but with enough digits to tell them apart.
func apart(a, b float64) (string, string) {
	for scale := 100.0; ; scale *= 10 {
		x, y := math.Round(a*scale)/scale, math.Round(b*scale)/scale
		if x != y || a == b && float32(x) == float32(a) || scale >= 1e7 {
			return strconv.FormatFloat(x, 'f', -1, 64), strconv.FormatFloat(y, 'f', -1, 64)
		}
	}
}
