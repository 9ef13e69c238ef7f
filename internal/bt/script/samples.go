package script

import (
	"math"
	"strconv"
	"strings"
)

// otherText stands for every text that a script does not name.
const otherText = "something else"

// Samples returns, for each name that a condition reads, values that between them make it do all that any value could, other than meet an error.
// They lie on both sides of each of its limits, so the samples of several conditions also do so for those together. The plainest come first.
// It fails unless the script only compares names with constants, or takes them as truths, and joins the results with &&, || and !.
//
// look returns the value of a name that is a constant. Of any other it returns the kind: Double for any number, String, None for anything, or Other to fail.
func (p *Program) Samples(look func(name string) (constant Value, kind Kind)) (_ map[string][]Value, ok bool) {
	s := sampler{Program: p, look: look, samples: map[string][]Value{}}
	return s.samples, s.condition(p.root)
}

type sampler struct {
	*Program
	look    func(name string) (Value, Kind)
	samples map[string][]Value
}

// operand is a constant, or else a name of some kind.
type operand struct {
	constant Value
	name     string
	kind     Kind
}

func (s *sampler) condition(n *node) bool {
	switch {
	case n.op == opAnd, n.op == opOr:
		return s.condition(n.a) && s.condition(n.b)
	case n.op == opNot:
		return s.condition(n.a)
	case !n.op.compares():
		return s.compare(opGreater, s.operand(n), operand{constant: IntValue(0)}) // a truth changes at exactly 0
	}
	for left := s.operand(n.a); n != nil; n = n.c {
		right := s.operand(n.b)
		if !s.compare(n.op, left, right) {
			return false
		}
		left = right
	}
	return true
}

func (s *sampler) operand(n *node) (o operand) {
	switch {
	case n.op == opLiteral:
		return operand{constant: n.value}
	case n.op == opNegate:
		if o = s.operand(n.a); o.constant.kind.IsNumber() {
			return operand{constant: negate(o.constant)}
		}
		return operand{kind: Other}
	case n.op == opName:
		o.name = n.value.text()
	case n.op == opField && n.number > 0 && !strings.Contains(s.paths[n.number-1].Text, "["): // an item may be missing
		o.name = s.paths[n.number-1].Text
	default:
		return operand{kind: Other}
	}
	o.constant, o.kind = s.look(o.name)
	return o
}

func (s *sampler) compare(o op, x, y operand) bool {
	if y.constant.IsNone() {
		x, y = y, x
	}
	if y.constant.IsNone() || !x.constant.IsNone() {
		return !y.constant.IsNone()
	}
	c, equality := y.constant, o == opEqual || o == opNotEqual
	number, isNumber := new(Bound).numberFor(c)
	var samples []Value
	switch {
	case isNumber && (x.kind == Double || x.kind == None && c.kind != String) && math.Abs(number.number()) < exactUpTo/2:
		samples = numbersAround(number.number(), equality)
	case !isNumber && (x.kind == String || x.kind == None) && c.kind == String && equality && c.text() != otherText:
		samples = []Value{c, StringValue(otherText)}
	default:
		return false
	}
	if x.kind == None {
		samples = append(samples, DoubleValue(0), DoubleValue(1), DoubleValue(math.NaN()))
		for _, v := range samples {
			if v.kind == Double { // a text that spells it can also be compared with texts
				samples = append(samples, StringValue(strconv.FormatFloat(v.number(), 'g', -1, 64)))
			}
		}
		samples = append(samples, Value{})
	}
	s.samples[x.name] = append(s.samples[x.name], samples...)
	return true
}

func numbersAround(c float64, equality bool) (samples []Value) {
	for _, f := range []float64{c, c + 1, c - 1} {
		samples = append(samples, DoubleValue(f))
	}
	for _, beyond := range []float64{c + 1, c - 1} {
		within := c
		if !equality {
			beyond = math.Nextafter(c, beyond)
		}
		for math.Nextafter(within, beyond) != beyond {
			if middle := within + (beyond-within)/2; compareNumbers(opEqual, middle, c) {
				within = middle
			} else {
				beyond = middle
			}
		}
		samples = append(samples, DoubleValue(within), DoubleValue(beyond))
	}
	return append(samples, DoubleValue(math.NaN()))
}
