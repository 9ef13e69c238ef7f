package rosmsg

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/spelling"
)

// Parse reads a literal as people type it, and returns it as Decode would.
//
//	number    12, -1.5e3, 0x1F, inf, nan
//	bool      true, False, 1, 0
//	string    the text as it is
//	constant  its name, if the message that has the field declares it
//	array     [1, 2] or 1;2, and empty text for no elements
//	message   YAML, as for the ros2 command: {x: 1, y: 2}; the rest take defaults
//	Duration  seconds (1.5), with units (200ms), or a message; Time likewise
func (f *Field) Parse(text string) (any, error) { return f.parse(text, nil) }

// parse reads a literal, or with an allowance, a part of one.
func (f *Field) parse(text string, room *allowance) (any, error) {
	if f.Shape == Single && f.Kind.IsText() {
		if v, ok := f.owner.Constant(text); ok {
			if s, isText := v.(string); isText {
				text = s
			}
		}
		return f.scalar(text)
	}
	if len(text) > maxText {
		return nil, fmt.Errorf("a literal of %d bytes is over the limit of %d", len(text), maxText)
	}
	if text = strings.TrimSpace(text); room == nil && f.Kind == KindMessage {
		room = &allowance{maxWeight}
	}
	switch {
	case f.Shape != Single:
		return f.parseArray(text, room)
	case f.Kind == KindMessage:
		return f.Type.parse(text, room)
	}
	if v, ok := f.owner.Constant(text); ok {
		return f.scalar(v)
	}
	v, err := f.parseScalar(text)
	if err != nil {
		var names []string
		for _, c := range f.Constants() {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("%w%s", err, spelling.DidYouMean(text, names))
	}
	return v, nil
}

// parseScalar reads a bool or a number.
func (f *Field) parseScalar(text string) (any, error) {
	lower := strings.ToLower(text)
	if f.Kind == KindBool {
		if lower == "true" || lower == "false" {
			return lower == "true", nil
		}
		if n, err := strconv.ParseFloat(text, 64); err == nil && (n == 0 || n == 1) {
			return n == 1, nil
		}
		return nil, mismatch("true or false", text)
	}
	if f.Kind != KindFloat32 && f.Kind != KindFloat64 {
		// Base 10 comes first so that a leading zero does not mean octal.
		for _, base := range []int{10, 0} {
			if n, err := strconv.ParseInt(text, base, 64); err == nil {
				return f.scalar(n)
			}
			if n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), base, 64); err == nil {
				return f.scalar(n)
			}
		}
	}
	n, err := strconv.ParseFloat(yamlFloats.Replace(lower), 64)
	inexact := f.Kind == KindInt64 && n <= -(1<<63) // may have been rounded into range
	switch {
	case errors.Is(err, strconv.ErrRange) || inexact:
		return nil, fmt.Errorf("%s is out of range for %s", quote(text), f.Kind)
	case err != nil:
		return nil, mismatch("a number", text)
	}
	return f.scalar(n)
}

var yamlFloats = strings.NewReplacer(".inf", "inf", ".nan", "nan")

func (f *Field) parseArray(text string, room *allowance) (any, error) {
	if strings.HasPrefix(text, "[") {
		v, err := parseYAML(text)
		if err != nil {
			return nil, err
		}
		return f.convertArray(v, room)
	}
	var items []any
	for _, item := range splitList(text, ';') {
		items = append(items, listItem(item))
	}
	v, err := f.convertArray(items, room)
	if err != nil && strings.Contains(text, ",") && len(items) == 1 {
		return nil, fmt.Errorf("%w; write an array as [a, b] or a;b", err)
	}
	return v, err
}

func (t *Type) parse(text string, room *allowance) (any, error) {
	if t.isTime() && !strings.Contains(text, ":") && !strings.HasPrefix(text, "{") {
		d, err := ParseDuration(text)
		if err != nil {
			return nil, err
		}
		if span := Span(d); span.Duration("") == d {
			return span, nil
		}
		return nil, fmt.Errorf("%.40q is out of range for %s", text, t.Name)
	}
	v, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if _, ok := v.(Message); !ok {
		example := "{}"
		if len(t.Fields) > 0 {
			example = "{" + t.Fields[0].Name + ": ...}"
		}
		return nil, mismatch(fmt.Sprintf("a %s, written like %s", t.Name, example), text)
	}
	return t.convert(v, room)
}

// ParseDuration reads seconds, or a time with its unit such as 200ms. One that is too long, such as inf, is the longest there is.
func ParseDuration(text string) (time.Duration, error) {
	text, unit := strings.TrimSpace(text), ""
	seconds, err := strconv.ParseFloat(text, 64)
	if err == nil {
		unit = "s" // time.ParseDuration keeps the nanoseconds that a float64 would lose
	}
	switch d, unitErr := time.ParseDuration(text + unit); {
	case unitErr == nil:
		return d, nil
	case err == nil && !math.IsNaN(seconds):
		const longest = math.MaxInt64 / 1_000_000_000
		return time.Duration(math.Round(min(max(seconds, -longest), longest) * 1e9)), nil
	case strings.Contains(text, ","):
		return 0, fmt.Errorf("%w; write decimals with a point", mismatch("seconds", text))
	}
	return 0, mismatch("seconds, such as 1.5", text)
}
