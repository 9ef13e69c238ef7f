package script

import (
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/spelling"
)

// This file parses what may follow a name or a value: a call, a field, an index. Lists share their commas with calls.

// steps parses the fields and indexes after a value.
func (p *parser) steps(n *node) *node {
	for {
		switch t := p.token; t.op {
		case opField:
			t.value = StringValue(p.advance().text[1:])
			n = newNode(t, n, nil, nil)
		case opList:
			p.advance()
			t.op = opIndex
			n = newNode(t, n, p.expression(levelAssign), nil)
			p.require(opEndList)
		default:
			return n
		}
	}
}

// named parses what starts with a name. A function's is one only before a parenthesis, so an entry may be called max.
func (p *parser) named() *node {
	t := p.advance()
	if p.token.op == opOpen {
		return p.call(t)
	}
	t.value = StringValue(t.text)
	n := newNode(t, nil, nil, nil)
	if outward := slices.Index(p.items, t.text); outward >= 0 {
		n.op, n.number = opItem, uint16(len(p.items)-1-outward)
	}
	return n
}

func (p *parser) call(t token) *node {
	f := functions[t.text]
	if f == nil {
		p.failAt(t.offset, "there is no function %.40q%s", t.text, spelling.Hint(t.text, functionNames()))
		return &node{}
	}
	p.advance()
	t.op, t.value = opCall, Value{ref: f}
	first, count := p.arguments(opClose, f.takes == takesItems)
	n := newNode(t, first, nil, nil)
	if p.err == nil && (count < f.least || count > f.most || !first.a.suits(n.first())) {
		p.failAt(t.offset, "%s cannot take these arguments; write %s", t.text, f.usage)
	}
	return n
}

// suits reports whether n may turn out to be what a function takes.
func (n *node) suits(wanted argument) bool {
	switch {
	case n.op == opEach:
		return wanted == takesItems
	case wanted == takesNumber:
		return n.op != opList
	case n.op == opLiteral:
		return n.value.kind == String
	case n.op == opCall:
		return n.function() == functions["append"] || n.function() == functions["join"]
	case n.op == opAdd:
		return n.b.suits(wanted) && n.a.suits(wanted)
	}
	return n.op < opNot || n.op == opChoose || n.op == opConcat || n.op.assigns()
}

// arguments parses expressions with commas between them, and the bracket after them. The first may name the items of a list.
func (p *parser) arguments(end op, overItems bool) (first *node, count int) {
	link := &first
	for ; p.token.op != end && p.token.op != opEnd; count++ {
		n := p.expression(levelAssign)
		if overItems && count == 0 && (n.op == opName || n.op == opItem) && p.token.text == "in" {
			n = p.each(n)
		}
		*link = newNode(token{op: opArgument, offset: int(n.offset)}, n, nil, nil)
		first.include(n)
		link = &(*link).c
		if p.token.op == opComma {
			p.advance()
		} else if p.token.op != end {
			p.expected(fmt.Sprintf(`"," or %q`, operators[end].text))
		}
	}
	p.require(end)
	return first, count
}

// each parses the rest of x in list: expression.
func (p *parser) each(name *node) *node {
	if strings.HasPrefix(name.value.text(), "@") {
		p.failAt(int(name.offset), "the name of an item has no @")
	}
	t := p.advance()
	t.op = opEach
	list := p.expression(levelOr)
	if p.err == nil && !list.suits(takesList) {
		p.failAt(int(list.offset), `expected a list after "in"`)
	}
	p.require(opColon)
	p.items = slices.Insert(p.items, 0, name.value.text())
	body := p.expression(levelAssign)
	p.items = p.items[1:]
	if body.assigns {
		p.failAt(int(body.offset), `an expression on each item cannot assign; to compare, write "=="`)
	}
	return newNode(t, list, body, nil)
}
