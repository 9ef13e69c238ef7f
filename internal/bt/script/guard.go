package script

import "math"

// guard compares two names or literals. Most conditions in a tree are a few of these joined
// by &&, and a flat list of them is tested in a fraction of the time of the general walk.
type guard struct {
	x, y *Value
	op   op
}

// appendGuards adds the guards that n consists of, or returns nil if n is anything else.
func appendGuards(guards []guard, n *node) []guard {
	switch {
	case n.op == opAnd:
		if guards = appendGuards(guards, n.a); guards != nil {
			return appendGuards(guards, n.b)
		}
	case n.op.compares() && n.c == nil && n.a.isLeaf() && n.b.isLeaf():
		return append(guards, guard{n.a.slot(), n.b.slot(), n.op})
	}
	return nil
}

// testGuards decides only if there are guards and every one has two ordinary numbers.
func testGuards(guards []guard) (holds, decided bool) {
	holds = true
	for _, g := range guards {
		x, y := g.x.plainNumber(), g.y.plainNumber()
		if math.IsNaN(x - y) {
			return false, false
		}
		holds = holds && compareNumbers(g.op, x, y)
	}
	return holds, len(guards) > 0
}

func (n *node) isLeaf() bool { return n.op == opName || n.op == opLiteral }

// slot returns where a bound name or a literal keeps its value. An operator's slot holds none.
func (n *node) slot() *Value {
	if n.cell != nil {
		return &n.cell.value
	}
	return &n.value
}

// plainNumber returns the number in v, or NaN if it holds something else or an int that a double may round.
func (v *Value) plainNumber() float64 {
	switch v.kind {
	case Double:
		return math.Float64frombits(v.bits)
	case Int, Bool:
		if i := int64(v.bits); -exactUpTo <= i && i <= exactUpTo && !v.unsigned {
			return float64(i)
		}
	}
	return math.NaN()
}
