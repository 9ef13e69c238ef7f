package script

import "strings"

// This file holds the functions that go over the items of a list.

// memo is the last result of such a function. It stands until one of the entries that went into it is written.
type memo struct {
	cells  []*Cell
	writes uint64
	result Value
}

func (s *Bound) call(n *node) (Value, *fault) {
	m := n.memo
	if m == nil {
		return n.function().run(s, n)
	}
	var writes uint64
	for _, cell := range m.cells {
		writes += cell.version
	}
	if m.result.kind == None || m.writes != writes {
		result, f := n.function().run(s, n)
		if f != nil {
			return Value{}, f
		}
		m.writes, m.result = writes, result
	}
	return m.result, nil
}

// spend counts work that is done for each item of a list. One pass over a list is free, however long that is.
func (s *Bound) spend(n *node, items int) *fault {
	if s.depth == 0 {
		return nil
	}
	if s.spent += items; s.spent > MaxInnerItems {
		return n.faultf("the script goes over more than %d items of lists within lists, which is the limit", MaxInnerItems)
	}
	return nil
}

// pass is one walk over the first argument of a call, which is a list or x in list: expression.
type pass struct {
	s      *Bound
	over   *node
	list   Value
	length int
}

// begin starts a pass, which must be ended unless there is a fault.
func (s *Bound) begin(call *node) (p pass, f *fault) {
	p = pass{s: s, over: call.a.a}
	source := p.over
	if source.op == opEach {
		source = source.a
	}
	if p.list, p.length, f = s.list(source); f == nil {
		f = s.spend(call, p.length)
	}
	if f == nil {
		s.depth++
	}
	return p, f
}

func (p *pass) end() {
	if p.s.depth--; p.over.op == opEach {
		p.over.cell.value = Value{}
	}
}

func (p *pass) eval(i int) (Value, *fault) {
	if p.over.op != opEach {
		return p.list.Item(i), nil
	}
	p.over.cell.value = p.list.Item(i)
	return p.s.eval(p.over.b)
}

func (p *pass) test(i int) (bool, *fault) {
	if p.over.op != opEach {
		return p.over.truth(p.list.Item(i))
	}
	p.over.cell.value = p.list.Item(i)
	return p.s.test(p.over.b)
}

// seeking is any, which seeks an item that is true, or all, which seeks one that is false.
// A scan may have a few NaNs, but a message in which no item could be compared is bad data.
func seeking(sought bool) func(*Bound, *node) (Value, *fault) {
	return func(s *Bound, call *node) (Value, *fault) {
		p, f := s.begin(call)
		if f != nil {
			return Value{}, f
		}
		defer p.end()
		outer, blind := s.metNaN, p.length > 0
		for i := range p.length {
			s.metNaN = false
			if holds, f := p.test(i); f != nil || holds == sought {
				s.metNaN = outer
				return truthValue(sought), f
			}
			blind = blind && s.metNaN
		}
		if s.metNaN = outer || blind; blind && s.depth == 1 {
			return Value{}, call.faultf("every item is compared with NaN")
		}
		return truthValue(!sought), nil
	}
}

// extreme is min for a sign of -1, and max for 1. A NaN among arguments is the result; among items it is passed over.
func extreme(sign int) func(*Bound, *node) (Value, *fault) {
	return func(s *Bound, call *node) (Value, *fault) {
		if call.first() == takesItems {
			return s.extremeItem(call, sign)
		}
		best, f := s.number(call.a)
		for argument := call.a.c; argument != nil && f == nil; argument = argument.c {
			var x Value
			if x, f = s.number(argument); x.isNaN() || !best.isNaN() && order(x, best) == sign {
				best = x
			}
		}
		return best, f
	}
}

func (s *Bound) extremeItem(call *node, sign int) (best Value, _ *fault) {
	p, f := s.begin(call)
	if f != nil {
		return Value{}, f
	}
	defer p.end()
	if p.length == 0 {
		return Value{}, s.lack(call, 0, 0)
	}
	for i := range p.length {
		x, f := p.eval(i)
		if f == nil {
			x, f = call.numberIn(x)
		}
		if f != nil {
			return Value{}, f
		}
		if i == 0 || best.isNaN() || !x.isNaN() && order(x, best) == sign {
			best = x
		}
	}
	return best, nil
}

func (s *Bound) joinItems(call *node) (Value, *fault) {
	between := ", "
	if second := call.a.c; second != nil {
		v, f := s.eval(second.a)
		if f != nil {
			return Value{}, f
		}
		var err error
		if between, err = v.AsString(); err != nil {
			return Value{}, second.a.faultFrom(err)
		}
	}
	p, f := s.begin(call)
	if f != nil {
		return Value{}, f
	}
	defer p.end()
	var joined strings.Builder
	for i := range p.length {
		item, f := p.eval(i)
		if f != nil {
			return Value{}, f
		}
		text, err := item.AsString()
		if err != nil {
			return Value{}, call.faultf("an item is %s; join a part of each, as in join(s in list: s.name)", item.describe())
		}
		if i > 0 {
			joined.WriteString(between)
		}
		if joined.Len()+len(text) > MaxStringLength {
			return Value{}, call.tooLong()
		}
		joined.WriteString(text)
	}
	return StringValue(joined.String()), nil
}
