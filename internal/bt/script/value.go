package script

import (
	"math"
	"slices"
	"strconv"

	"bt_executor/internal/literal"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds. Int, Double and Bool are all numbers to a script.
const (
	None Kind = iota
	Int
	Double
	Bool
	String
	Other // any other Go value: a message, a pose, a queue
)

// String returns the name that messages use for the kind.
func (k Kind) String() string {
	return [...]string{"none", "int", "double", "bool", "string", "object"}[k]
}

// IsNumber reports whether k is Int, Double or Bool.
func (k Kind) IsNumber() bool { return k >= Int && k <= Bool }

// Value is what a blackboard entry holds and a script yields. The zero Value is none.
type Value struct {
	kind     Kind
	unsigned bool   // an Int that is too large for an int64, whose bits are a uint64
	bits     uint64 // an Int or Bool as an int64, a Double as its IEEE 754 bits
	ref      any    // a String (see text), an Other, a number's spelling, or the record that a Double is the seconds of
}

// IntValue returns an Int.
func IntValue(i int64) Value { return Value{kind: Int, bits: uint64(i)} }

// DoubleValue returns a Double.
func DoubleValue(f float64) Value { return Value{kind: Double, bits: math.Float64bits(f)} }

// StringValue returns a String.
func StringValue(s string) Value { return Value{kind: String, ref: s} }

// BoolValue returns a Bool.
func BoolValue(b bool) Value {
	if b {
		return Value{kind: Bool, bits: 1}
	}
	return Value{kind: Bool}
}

// ValueOf wraps any Go value. Go's predeclared integers, floats, bool and string get
// their own kinds, nil is none, a Value stays itself, and the rest is Other. A float32 becomes
// the double that prints the same, so that a reading of 0.2 is not greater than the 0.2 in a script.
func ValueOf(x any) Value {
	switch v := x.(type) {
	case nil:
		return Value{}
	case Value:
		return v
	case bool:
		return BoolValue(v)
	case string:
		return Value{kind: String, ref: x}
	case literal.Bare:
		return bareValue(x)
	case float64:
		return DoubleValue(v)
	case float32:
		return Float32Value(v)
	case int:
		return IntValue(int64(v))
	case int8:
		return IntValue(int64(v))
	case int16:
		return IntValue(int64(v))
	case int32:
		return IntValue(int64(v))
	case int64:
		return IntValue(v)
	case uint8:
		return IntValue(int64(v))
	case uint16:
		return IntValue(int64(v))
	case uint32:
		return IntValue(int64(v))
	case uint:
		return unsignedValue(uint64(v))
	case uint64:
		return unsignedValue(v)
	}
	return Value{kind: Other, ref: x}
}

// Float32Value is ValueOf without its allocation. It is the double that prints the same,
// so that a reading of 0.2 is not greater than the 0.2 in a script.
func Float32Value(f float32) Value {
	var text [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], float64(f), 'g', -1, 32)), 64)
	return DoubleValue(wide)
}

func unsignedValue(u uint64) Value {
	return Value{kind: Int, unsigned: u > math.MaxInt64, bits: u}
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// IsNone reports whether v holds nothing.
func (v Value) IsNone() bool { return v.kind == None }

// Any returns v as nil, an int64 (a uint64 if it needs one), a float64, a bool, a string, or the value that it wraps.
func (v Value) Any() any {
	switch v.kind {
	case Int:
		if v.unsigned {
			return v.bits
		}
		return int64(v.bits)
	case Double:
		return v.number()
	case Bool:
		return v.bits != 0
	}
	switch ref := v.ref.(type) {
	case *string, literal.Bare:
		return v.text()
	case growing:
		return slices.Clip([]any(ref))
	}
	return v.ref
}

// number returns the nearest float64 to an Int, Double or Bool.
func (v Value) number() float64 {
	switch {
	case v.kind == Double:
		return math.Float64frombits(v.bits)
	case v.unsigned:
		return float64(v.bits)
	}
	return float64(int64(v.bits))
}

// text returns the value of a String. An item of a list stays in the form that it has there, which saves an allocation.
func (v Value) text() string {
	switch text := v.ref.(type) {
	case *string:
		return *text
	case literal.Bare:
		return string(text)
	}
	return v.ref.(string)
}
