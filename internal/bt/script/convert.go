package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// AsDouble returns a number, or the number that a string spells.
func (v Value) AsDouble() (float64, error) {
	if v.kind.IsNumber() {
		return v.number(), nil
	}
	if v.kind == String {
		if f, ok := parseDouble(v.text()); ok {
			return f, nil
		}
	}
	return 0, fmt.Errorf("%s is not a number", v.describe())
}

// AsInt returns a whole number, or the one that a string spells. It never rounds.
func (v Value) AsInt() (int64, error) {
	switch v.kind {
	case Int, Bool:
		if !v.unsigned {
			return int64(v.bits), nil
		}
	case String:
		if i, err := strconv.ParseInt(strings.TrimSpace(v.text()), 10, 64); err == nil {
			return i, nil
		}
	}
	f, err := v.AsDouble()
	if err != nil {
		return 0, err
	}
	if f != math.Trunc(f) {
		return 0, fmt.Errorf("%s is not a whole number", v.describe())
	}
	if !fitsInt(f) {
		return 0, fmt.Errorf("%s is too large for an int", v.describe())
	}
	return int64(f), nil
}

// AsBool returns whether a number is other than zero, or the truth value that a string
// spells: true, True, TRUE, 1, or false likewise. NaN is neither true nor false.
func (v Value) AsBool() (bool, error) {
	if v.kind.IsNumber() && !math.IsNaN(v.number()) {
		return v.number() != 0, nil
	}
	if v.kind == String {
		if b, ok := parseBool(v.text()); ok {
			return b, nil
		}
	}
	return false, fmt.Errorf("%s is neither true nor false", v.describe())
}

// Convert returns v as the given kind, or an error if that would lose something.
// None and Other ask for no conversion: whoever reads such a value checks it.
func (v Value) Convert(to Kind) (Value, error) {
	if v.kind == to {
		return v, nil
	}
	switch to {
	case Int:
		i, err := v.AsInt()
		return IntValue(i), err
	case Double:
		return v.toDouble()
	case Bool:
		b, err := v.AsBool()
		if err == nil && b && v.kind.IsNumber() && v.number() != 1 {
			err = fmt.Errorf("%s is neither 0 nor 1", v.describe())
		}
		return BoolValue(b), err
	case String:
		s, err := v.AsString()
		return StringValue(s), err
	}
	return v, nil
}

func fitsInt(f float64) bool { return f >= -(1<<63) && f < 1<<63 }

func parseBool(s string) (value, ok bool) {
	switch strings.TrimSpace(s) {
	case "true", "True", "TRUE", "1":
		return true, true
	case "false", "False", "FALSE", "0":
		return false, true
	}
	return false, false
}

// parseDouble reads a decimal number, inf or nan. It turns other characters away itself, because
// ParseFloat takes Go's digit separators and hex floats, and allocates when it fails.
func parseDouble(s string) (float64, bool) {
	s = strings.TrimSpace(s)
	if s == "" || strings.Trim(s, "0123456789+-.eE"+"infatyINFATY") != "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}
