package script

import "fmt"

// node is one operation of a script. Compile makes a tree of them, and Bind a copy
// in which the names have their cells.
type node struct {
	op      op
	assigns bool   // this node or one below it is an assignment
	reaches bool   // this node or one below it is a list, a field, an index or a call
	number  uint16 // of an opItem, how many enclose its opEach; of another node, see pathFinder
	offset  int32  // in the source, for errors

	// The operands. An assignment has its target in a. In a chain such as
	// x < y < z, c is the next comparison, whose left operand is this one's b.
	a, b, c *node

	cell  *Cell
	memo  *memo
	value Value // a literal's value, a name as a String, or a call's function
}

func newNode(t token, a, b, c *node) *node {
	n := &node{op: t.op, offset: int32(t.offset), a: a, b: b, c: c, value: t.value, assigns: t.op.assigns(), reaches: t.op.reaches()}
	for _, operand := range [...]*node{a, b, c} {
		n.include(operand)
	}
	return n
}

// include notes that another node, which may be nil, is below n.
func (n *node) include(below *node) {
	if below != nil {
		n.assigns, n.reaches = n.assigns || below.assigns, n.reaches || below.reaches
	}
}

// parser is a precedence-climbing parser. After its first error it sees only the end
// of the script, so that every rule unwinds without checks of its own.
type parser struct {
	lexer
	token  token
	fields bool     // see CompileFields
	items  []string // the names of those in scope, innermost first
	depth  int
	err    error
}

func (p *parser) advance() token {
	current := p.token
	if p.err == nil {
		if p.token, p.err = p.next(); p.err != nil {
			p.token = token{}
		}
	}
	return current
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.token.offset, format, args...) }

func (p *parser) failAt(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(p.src, offset, format, args...)
	}
	p.token = token{}
}

// expected fails for want of something else than the current token.
func (p *parser) expected(what string) {
	found := fmt.Sprintf("%.40q", p.token.text)
	switch {
	case p.token.op == opEnd:
		found = "the end of the script"
	case p.token.op == opComma:
		found += "; a fraction is written like 0.5"
	case p.token.text == "in" || p.token.text == "for":
		found += "; items are tested like any(x in list: x == 7)"
	}
	p.fail("expected %s, found %s", what, found)
}

func (p *parser) require(o op) {
	if p.token.op != o {
		p.expected(fmt.Sprintf("%q", operators[o].text))
	}
	p.advance()
}

func (p *parser) script() *node {
	p.advance()
	if p.token.op == opEnd {
		p.fail("the script is empty")
	}
	var all *node
	for separated := true; p.token.op != opEnd; {
		start := p.token
		statement := p.expression(levelAssign)
		if !separated && start.op == opOpen && !statement.assigns {
			p.failAt(start.offset, `expected an operator or ";" before "("`)
		}
		// Trees exist that put assignments on lines of their own, without semicolons.
		// After anything else, a missing one would silently drop half of a condition.
		separated = p.token.op == opSemicolon
		if !separated && p.token.op != opEnd && (!statement.assigns || p.token.op == opComma) {
			p.expected(`an operator or ";"`)
		}
		for p.token.op == opSemicolon {
			p.advance()
		}
		if all != nil {
			statement = newNode(token{op: opSemicolon, offset: int(statement.offset)}, all, statement, nil)
		}
		all = statement
	}
	return all
}

// expression parses operators that bind at least as tightly as level.
func (p *parser) expression(level int) *node {
	if p.depth > MaxNesting {
		p.fail("the script nests more than %d levels deep", MaxNesting)
	}
	p.depth++
	left := p.steps(p.operand())
	for operators[p.token.op].level >= level {
		left = p.infix(left)
	}
	p.depth--
	return left
}

func (p *parser) infix(left *node) *node {
	if p.fields && p.token.op.assigns() {
		p.fail(`a condition on a message cannot assign; to compare, write "=="`)
	}
	if p.token.op.assigns() && (left.op == opField || left.op == opIndex) {
		p.fail(`a field or an item cannot be assigned to; make a new value, or to compare, write "=="`)
	}
	t := p.advance()
	switch {
	case t.op.assigns():
		return newNode(t, left, p.expression(levelAssign), nil)
	case t.op == opChoose:
		then := p.expression(levelAssign)
		p.require(opColon)
		return newNode(t, left, then, p.expression(levelChoose))
	}
	n := newNode(t, left, p.expression(operators[t.op].level+1), nil)
	for last := n; t.op.compares() && p.token.op.compares(); last = last.c {
		link := p.advance()
		last.c = newNode(link, nil, p.expression(levelCompare+1), nil)
		n.include(last.c)
	}
	return n
}

func (p *parser) operand() *node {
	switch p.token.op {
	case opLiteral:
		return newNode(p.advance(), nil, nil, nil)
	case opName:
		return p.named()
	case opList:
		t := p.advance()
		first, _ := p.arguments(opEndList, false)
		return newNode(t, first, nil, nil)
	case opSubtract, opNot, opComplement:
		t := p.advance()
		if t.op == opSubtract {
			t.op = opNegate
		}
		return newNode(t, p.expression(levelPrefix), nil, nil)
	case opOpen:
		p.advance()
		inner := p.expression(levelAssign)
		p.require(opClose)
		return inner
	}
	p.expected("a value")
	return &node{}
}
