package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"bt_executor/internal/literal"
)

// LiteralValue returns what text without quotes stands for. If that is a number, from the text's first character
// to its last, it is an Int or a Double that keeps its spelling: 0042 is 42 in a sum, and 0042 in a string.
func LiteralValue(text string) Value {
	if v := bareValue(literal.Bare(text)); v.kind != String {
		return v
	}
	return StringValue(text)
}

// bareValue is LiteralValue for a literal.Bare that is in an interface already. It allocates nothing.
func bareValue(bare any) Value {
	text := string(bare.(literal.Bare))
	v, ok := spelledNumber(text)
	if !ok || math.IsNaN(v.number()) || text != strings.TrimSpace(text) || text[0] == '+' {
		return Value{kind: String, ref: bare}
	}
	var plain [20]byte
	if v.kind != Int || string(strconv.AppendInt(plain[:0], int64(v.bits), 10)) != text {
		v.ref = bare
	}
	return v
}

// written returns the spelling of a number that LiteralValue made.
func (v Value) written() (string, bool) {
	text, ok := v.ref.(literal.Bare)
	return string(text), ok
}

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
	if v.kind == Int && !v.unsigned || v.kind == Bool {
		return int64(v.bits), nil
	}
	_, spelt := v.written()
	if spelt = spelt || v.kind == String; spelt {
		n, _ := literal.ParseNumber(v.String())
		if i, ok := n.Int(); ok {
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
	if spelt || !fitsInt(f) {
		return 0, fmt.Errorf("%s is too large for an int", v.describe())
	}
	return int64(f), nil
}

// AsBool returns whether a number is other than zero, or the truth value that a string
// spells: true or false in any case, 1 or 0. NaN is neither true nor false.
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

func parseBool(s string) (value, ok bool) { return literal.ParseBool(s) }

func parseDouble(s string) (float64, bool) {
	n, err := literal.ParseNumber(s)
	return n.Float(), err == nil
}
