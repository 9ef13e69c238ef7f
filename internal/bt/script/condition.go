package script

import (
	"math"
	"strings"
)

// tolerance is how far apart two numbers may be and still be equal: the epsilon of a 32-bit float.
const tolerance = 0x1p-23

// test evaluates n as a condition, without making Values of the truths on the way.
func (s *Bound) test(n *node) (bool, *fault) {
	switch {
	case n.op.compares():
		if x, y := n.a.slot().plainNumber(), n.b.slot().plainNumber(); n.c == nil && !math.IsNaN(x-y) {
			return compareNumbers(n.op, x, y), nil
		}
		holds, f := s.chain(n)
		return holds, f.unlessMissingItem()
	case n.op == opAnd, n.op == opOr:
		left, f := s.test(n.a)
		if f != nil {
			return false, f
		}
		if left == (n.op == opAnd) {
			return s.test(n.b)
		}
		return left, s.check(n.b)
	case n.op == opNot:
		holds, f := s.test(n.a)
		return f == nil && !holds, f
	}
	v, f := s.eval(n)
	if f != nil {
		return false, f.unlessMissingItem()
	}
	return n.truth(v)
}

// truth returns v, the value of n, as a condition.
func (n *node) truth(v Value) (bool, *fault) {
	holds, err := v.AsBool()
	f := n.faultFrom(err)
	if f != nil && v.isNaN() {
		f.op = opBadData
	}
	return holds, f
}

// check looks at the side of && or || that cannot change the result. That side has no effect
// and may lack its data, but mixing up types is an error there too, as in BehaviorTree.CPP.
func (s *Bound) check(n *node) *fault {
	if n.assigns || n.reaches || s.program.fields {
		return nil
	}
	if _, f := s.test(n); f != nil && !f.isMissingValue() && f.op != opBadData {
		return f
	}
	return nil
}

// chain evaluates x < y < z as x < y && y < z, with y evaluated once.
func (s *Bound) chain(n *node) (bool, *fault) {
	x, f := s.eval(n.a)
	if f != nil {
		return false, f
	}
	for ; n != nil; n = n.c {
		y, f := s.eval(n.b)
		if f != nil {
			return false, f
		}
		if holds, f := s.compare(n, x, y); !holds {
			return false, f
		}
		x = y
	}
	return true, nil
}

// compare applies n's operator. NaN is unequal to everything, and neither less nor greater.
func (s *Bound) compare(n *node, x, y Value) (bool, *fault) {
	if x.kind == String && y.kind == String {
		return compareNumbers(n.op, float64(strings.Compare(x.text(), y.text())), 0), nil
	}
	a, okX := s.numberFor(x)
	b, okY := s.numberFor(y)
	switch {
	case !okX || !okY:
		return false, n.mismatch(x, y)
	case s.program.fields && (a.isNaN() || b.isNaN()):
		if s.metNaN = true; s.depth == 0 {
			return false, n.faultf("cannot compare %s with %s", x, y)
		}
	}
	return compareExactly(n.op, a, b), nil
}

func compareNumbers(o op, x, y float64) bool {
	switch o {
	case opLess:
		return x < y
	case opGreater:
		return x > y
	case opLessEqual:
		return x <= y
	case opGreaterEqual:
		return x >= y
	}
	return (x == y || math.Abs(x-y) <= tolerance) == (o == opEqual)
}

// numberFor returns the number that v stands for beside another number.
// A string may spell one, or be true, false or the name of a constant.
func (s *Bound) numberFor(v Value) (Value, bool) {
	if v.kind != String {
		return v, v.kind.IsNumber()
	}
	text := v.text()
	if isTrue := strings.EqualFold(text, "true"); isTrue || strings.EqualFold(text, "false") {
		return truthValue(isTrue), true
	}
	if constant := s.constants[text]; constant.kind.IsNumber() {
		return constant, true
	}
	return spelledNumber(text)
}
