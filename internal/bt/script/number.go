package script

import (
	"cmp"
	"fmt"
	"math"

	"bt_executor/internal/literal"
)

// exactUpTo is the size up to which a double holds every whole number.
const exactUpTo = 1 << 53

// Equal reports whether two values are the same text or the same number, however it is written:
// '1.0' equals '1' and 1. Whole numbers are compared exactly, and others within 1.2e-7.
func Equal(a, b Value) bool {
	if a.kind == String && b.kind == String && a.text() == b.text() {
		return true
	}
	x, okX := a.asNumber()
	y, okY := b.asNumber()
	return okX && okY && compareExactly(opEqual, x, y)
}

// Identical reports whether two values are surely the same in every way. Lists and records never are.
func Identical(a, b Value) bool {
	if a.kind == String && b.kind == String {
		return a.text() == b.text()
	}
	return a.kind.IsNumber() && a.ref == nil && a == b
}

// spelledNumber returns the number that text spells, which is an Int if it is written as one.
func spelledNumber(text string) (Value, bool) {
	n, err := literal.ParseNumber(text)
	if n.IsInteger() {
		if i, fits := n.Int(); fits {
			return IntValue(i), true
		}
		u, _ := n.Uint()
		return unsignedValue(u), true
	}
	return DoubleValue(n.Float()), err == nil
}

// asNumber returns a number as it is, or the one that a string spells.
func (v Value) asNumber() (Value, bool) {
	if v.kind == String {
		return spelledNumber(v.text())
	}
	return v, v.kind.IsNumber()
}

// isNaN reports whether v is NaN, or spells it.
func (v Value) isNaN() bool {
	number, ok := v.asNumber()
	return ok && math.IsNaN(number.number())
}

// asResult returns a number as operators yield it: a Double, unless it is an Int that a double may round.
func (v Value) asResult() Value {
	if f := v.plainNumber(); v.kind != Int || !math.IsNaN(f) {
		return DoubleValue(f)
	}
	return v
}

// toDouble is Convert to a Double.
func (v Value) toDouble() (Value, error) {
	f, err := v.AsDouble()
	if number, _ := v.asNumber(); err == nil && number.kind == Int && order(number, DoubleValue(f)) != 0 {
		err = fmt.Errorf("%s has too many digits for a double", v.describe())
	}
	return DoubleValue(f), err
}

// order is cmp.Compare for two numbers that are not NaN. It rounds neither.
func order(x, y Value) int {
	i, wholeX := x.whole()
	j, wholeY := y.whole()
	switch byDouble := cmp.Compare(x.number(), y.number()); {
	case wholeX && wholeY:
		return i.compare(j)
	case byDouble != 0 || wholeX == wholeY:
		return byDouble
	case wholeX: // it rounds to 2^64, which y is
		return -1
	}
	return 1
}

// compareExactly is compareNumbers for values, which a double may not hold.
func compareExactly(o op, x, y Value) bool {
	if a, b := x.number(), y.number(); a != b || math.Abs(a) < exactUpTo {
		return compareNumbers(o, a, b)
	}
	return compareNumbers(o, float64(order(x, y)), 0)
}

// compute adds, subtracts, multiplies or divides. With whole numbers it is exact, as far as 64 bits go.
func compute(o op, x, y Value) Value {
	var result float64
	a, b := x.number(), y.number()
	switch o {
	case opAdd:
		result = a + b
	case opSubtract:
		result = a - b
	case opMultiply:
		result = a * b
	default:
		result = a / b
	}
	if math.Abs(a) >= exactUpTo || math.Abs(b) >= exactUpTo || math.Abs(result) >= exactUpTo {
		i, wholeX := x.whole()
		j, wholeY := y.whole()
		if exact, ok := i.compute(o, j); ok && wholeX && wholeY {
			return exact
		}
	}
	return DoubleValue(result)
}

func negate(x Value) Value {
	if x.kind == Int {
		return compute(opSubtract, IntValue(0), x)
	}
	return DoubleValue(-x.number())
}
