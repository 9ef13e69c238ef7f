package script

import (
	"math"

	"bt_executor/internal/literal"
)

// truthValue is true or false as a script yields them: a double, not a Bool.
func truthValue(holds bool) Value {
	if holds {
		return DoubleValue(1)
	}
	return DoubleValue(0)
}

func (s *Bound) eval(n *node) (Value, *fault) {
	switch n.op {
	case opLiteral:
		return n.value, nil
	case opName:
		if n.cell.value.kind == None {
			return Value{}, (*fault)(n)
		}
		return n.cell.value, nil
	case opSemicolon:
		if _, f := s.eval(n.a); f != nil {
			return Value{}, s.insist(f)
		}
		return s.eval(n.b)
	case opCall:
		return s.call(n)
	case opList:
		return s.makeList(n)
	case opChoose:
		return s.choose(n)
	case opNot, opAnd, opOr, opEqual, opNotEqual, opLess, opGreater, opLessEqual, opGreaterEqual:
		holds, f := s.test(n)
		return truthValue(holds), f
	case opCreate, opAssign, opAddTo, opSubtractFrom, opMultiplyBy, opDivideBy:
		return s.assign(n)
	}
	x, f := s.eval(n.a)
	if f != nil {
		return Value{}, f
	}
	if n.op == opField {
		return s.field(n, x, n.value.text())
	}
	if n.b == nil {
		return n.unary(x)
	}
	y, f := s.eval(n.b)
	if f != nil {
		return Value{}, f
	}
	return s.binary(n, n.op, x, y)
}

func (s *Bound) choose(n *node) (Value, *fault) {
	v, f := s.eval(n.a)
	if f.isMissingItem() {
		return s.eval(n.c)
	}
	if f != nil {
		return Value{}, f
	}
	var holds bool
	if v.kind == String {
		holds = choosesFirst(v.text())
	} else if holds, f = n.a.truth(v); f != nil {
		return Value{}, f
	}
	if holds {
		return s.eval(n.b)
	}
	return s.eval(n.c)
}

// choosesFirst is the truth of a string before "?": all are true but the empty one, false and zero.
func choosesFirst(text string) bool {
	if holds, ok := literal.ParseBool(text); ok {
		return holds
	}
	if number, ok := spelledNumber(text); ok {
		return number.number() != 0
	}
	return text != ""
}

func (n *node) unary(x Value) (Value, *fault) {
	switch {
	case !x.kind.IsNumber():
		return Value{}, n.faultf("%s is not a number", x.describe())
	case n.op == opNegate:
		return negate(x), nil
	case x.kind == Double:
		x = DoubleValue(math.Trunc(x.number()))
	}
	w, ok := x.whole()
	if !ok {
		return Value{}, n.faultf("%s is too large for an int", x.describe())
	}
	return fromBits(^w.bits(), w.isUnsigned()), nil
}

// binary applies o, which is n's own operator or the one within its compound assignment.
func (s *Bound) binary(n *node, o op, x, y Value) (Value, *fault) {
	switch {
	case o == opIndex:
		return s.index(n, x, y)
	case o == opAdd && x.kind == Other:
		return s.concatenate(n, x, y)
	case o == opConcat, o == opAdd && x.kind == String && y.kind == String:
		return n.join(x, y)
	case !x.kind.IsNumber() || !y.kind.IsNumber():
		return Value{}, n.mismatch(x, y)
	case o >= opAdd:
		return compute(o, x, y), nil
	}
	return n.bitwise(x, y)
}

func (n *node) bitwise(x, y Value) (Value, *fault) {
	i, wholeX := x.whole()
	j, wholeY := y.whole()
	unsigned := i.isUnsigned() || j.isUnsigned()
	switch {
	case !wholeX || !wholeY:
		return Value{}, n.faultf("%q needs whole numbers, not %s and %s", operators[n.op].text, x, y)
	case n.op == opBitAnd:
		return fromBits(i.bits()&j.bits(), unsigned), nil
	case n.op == opBitOr:
		return fromBits(i.bits()|j.bits(), unsigned), nil
	}
	return fromBits(i.bits()^j.bits(), unsigned), nil
}

func (n *node) join(x, y Value) (Value, *fault) {
	left, errX := x.AsString()
	right, errY := y.AsString()
	if errX != nil || errY != nil {
		return Value{}, n.mismatch(x, y)
	}
	if len(left)+len(right) > MaxStringLength {
		return Value{}, n.tooLong()
	}
	return StringValue(left + right), nil
}
