package rosactions

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// The types of the leaves' ports.
var (
	seconds  = bt.NewType("seconds", asDuration)
	metres   = numberType("double", math.SmallestNonzeroFloat64, math.MaxFloat32, "a distance in metres, above 0")
	fraction = numberType("double", 0, 1, "between 0 and 1; write 20% as 0.2")
	// The upper bound lets 2π be rounded up.
	angle   = numberType("double", math.SmallestNonzeroFloat64, 6.3, "an angle in radians, above 0 and up to 6.28")
	bearing = numberType("double", -6.3, 6.3, "an angle in radians, from -6.28 to 6.28")

	frameName = bt.TextType("string", func(text string) (string, error) {
		if text = strings.TrimPrefix(strings.TrimSpace(text), "/"); text == "" {
			return "", errors.New("a frame needs a name")
		}
		return text, nil
	})
	rosName = bt.TextType("string", func(text string) (string, error) {
		text = strings.TrimSpace(text)
		return text, ros.CheckName(text)
	})
	rosNames = bt.TextType("names", func(text string) ([]string, error) {
		names := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' || unicode.IsSpace(r) })
		for _, name := range names {
			if err := ros.CheckName(name); err != nil {
				return nil, err
			}
		}
		return names, nil
	})
)

func asNumber(v bt.Value) (float64, error) {
	f, err := v.AsDouble()
	if err != nil && strings.Contains(v.String(), ",") {
		err = fmt.Errorf("%w; write decimals with a point", err)
	}
	return f, err
}

func numberType(name string, least, most float64, want string) *bt.Type {
	return bt.NewType(name, func(v bt.Value) (float64, error) {
		f, err := asNumber(v)
		if err == nil && !(f >= least && f <= most) {
			err = fmt.Errorf("%v is not %s", f, want)
		}
		return f, err
	})
}

// asDuration reads seconds, or a time with its unit such as 200ms.
func asDuration(v bt.Value) (time.Duration, error) {
	f, err := asNumber(v)
	if d, unitErr := time.ParseDuration(strings.TrimSpace(v.String())); err != nil && unitErr == nil {
		f, err = d.Seconds(), nil
	}
	if err == nil && !(f >= 0) {
		err = fmt.Errorf("%v is not a time of 0 seconds or more", f)
	}
	return time.Duration(math.Round(min(f, goals.Forever.Seconds()) * 1e9)), err
}

// choice is a type whose values are the given words, in any case.
func choice[T ~string](words ...T) *bt.Type {
	names := make([]string, len(words))
	for i, w := range words {
		names[i] = string(w)
	}
	return bt.TextType(strings.Join(names, "|"), func(text string) (T, error) {
		word := T(strings.ToLower(strings.TrimSpace(text)))
		if !slices.Contains(words, word) {
			return word, fmt.Errorf("%.60q is not one of %s", text, strings.Join(names, ", "))
		}
		return word, nil
	})
}

// loader reads the ports that must be known when a tree is built, and keeps the first error.
type loader struct {
	*bt.Config
	err error
}

// load returns a port's value, which is zero if the port is left out.
func load[T any](l *loader, port string) (value T) {
	if _, bound := l.Binding(port); bound && l.err == nil {
		value, l.err = bt.AtLoad[T](l.Config, port)
	}
	return value
}

// getOr reads a port that may be left out.
func getOr[T any](r *bt.Reader[T], fallback T) (T, error) {
	value, err := r.Get()
	if errors.Is(err, bt.ErrNoValue) && !r.Bound() {
		return fallback, nil
	}
	return value, err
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

var reasonPort = bt.Port{Name: "reason", Dir: bt.Out, Type: bt.String, Doc: "Why the leaf failed; empty after a success."}

// verdict ends a run: with Success if why is empty. It writes why to the reason port.
func verdict(n *bt.Node, reason *bt.Writer, why string) bt.Status {
	if reason.Bound() {
		if err := reason.Set(why); err != nil {
			n.Abort(err)
		}
	}
	if why != "" {
		return n.Fail(why)
	}
	return bt.Success
}
