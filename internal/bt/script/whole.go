package script

import (
	"cmp"
	"math"
	"math/bits"
)

// whole is a whole number in a form that covers both int64 and uint64.
type whole struct {
	negative bool // never with a size of 0
	size     uint64
}

// whole returns a number that has no fraction and fits an int64 or a uint64.
func (v Value) whole() (whole, bool) {
	if v.kind == Double {
		f := v.number()
		return whole{f < 0, uint64(math.Abs(f))}, f == math.Trunc(f) && f >= math.MinInt64 && f < 1<<64
	}
	if int64(v.bits) < 0 && !v.unsigned {
		return whole{true, -v.bits}, true
	}
	return whole{false, v.bits}, true
}

// bits returns w in two's complement.
func (w whole) bits() uint64 {
	if w.negative {
		return -w.size
	}
	return w.size
}

func (w whole) isUnsigned() bool { return !w.negative && w.size > math.MaxInt64 }

// fromBits returns the result of an operator.
func fromBits(pattern uint64, unsigned bool) Value {
	if unsigned {
		return unsignedValue(pattern).asResult()
	}
	return IntValue(int64(pattern)).asResult()
}

func (w whole) compare(other whole) int {
	switch {
	case w.negative && other.negative:
		return cmp.Compare(other.size, w.size)
	case w.negative:
		return -1
	case other.negative:
		return 1
	}
	return cmp.Compare(w.size, other.size)
}

// compute returns the result of an arithmetic operator, unless that needs more than 64 bits.
func (w whole) compute(o op, other whole) (Value, bool) {
	var overflow uint64
	result := whole{negative: w.negative != other.negative}
	switch {
	case o == opMultiply:
		overflow, result.size = bits.Mul64(w.size, other.size)
	case o == opDivide && other.size == 0:
		return Value{}, false
	case o == opDivide:
		// From exactUpTo on, no double has room for the fraction either.
		if result.size = w.size / other.size; result.size < exactUpTo {
			quotient := DoubleValue(float64(result.size) + float64(w.size%other.size)/float64(other.size))
			if result.negative {
				quotient = negate(quotient)
			}
			return quotient, true
		}
	case (w.negative == other.negative) == (o == opAdd):
		result.negative = w.negative
		result.size, overflow = bits.Add64(w.size, other.size, 0)
	case w.size >= other.size:
		result = whole{w.negative, w.size - other.size}
	default:
		result = whole{!w.negative, other.size - w.size}
	}
	return fromBits(result.bits(), !result.negative), overflow == 0 && (!result.negative || result.size <= 1<<63)
}
