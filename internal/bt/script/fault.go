package script

import (
	"fmt"
	"strings"
)

// fault is what stops a running script: a node with the message as its value, and the culprit in a.
// A name that has no value is its own fault, and so is an item that a list lacks,
// so that passing over one costs no allocation.
type fault node

func (n *node) faultf(format string, args ...any) *fault {
	return &fault{a: n, offset: n.offset, value: StringValue(fmt.Sprintf(format, args...))}
}

// faultFrom places err, which may be nil, at n.
func (n *node) faultFrom(err error) *fault {
	if err == nil {
		return nil
	}
	return n.faultf("%v", err)
}

func (n *node) mismatch(x, y Value) *fault {
	_, listX := x.Len()
	_, listY := y.Len()
	advice := ""
	switch adds := n.op == opAdd || n.op == opAddTo; {
	case adds && listX:
		advice = "; append(list, item) adds an item"
	case adds:
		advice = `; ".." joins strings and numbers`
	case n.op == opConcat && (listX || listY):
		advice = "; join(list) makes text of a list"
	case listX || listY:
		advice = "; use len(list), or any(x in list: x == 7)"
	}
	return n.faultf("%q cannot take %s and %s%s", operators[n.op].text, x.describe(), y.describe(), advice)
}

func (n *node) tooLong() *fault {
	return n.faultf("the string would be longer than %d bytes", MaxStringLength)
}

// lack is the fault of an index, or of a function, that finds no item.
func (s *Bound) lack(n *node, index int64, length int) *fault {
	s.lacked.index, s.lacked.length = index, length
	return (*fault)(n)
}

func (f *fault) isMissingValue() bool { return f.op == opName }

// isMissingItem takes nil. Only a name from BindPaths has a bracket.
func (f *fault) isMissingItem() bool {
	return f != nil && (f.op == opIndex || f.op == opCall || f.op == opName && strings.Contains(f.value.text(), "["))
}

// unlessMissingItem is for conditions, to which an item that a list lacks is no match rather than an error.
func (f *fault) unlessMissingItem() *fault {
	if f.isMissingItem() {
		return nil
	}
	return f
}

// insist returns f as a fault that no condition passes over.
func (s *Bound) insist(f *fault) *fault {
	if f.isMissingItem() {
		return (*node)(f).faultf("%s", s.explain(f))
	}
	return f
}

func (s *Bound) explain(f *fault) string {
	switch f.op {
	case opName:
		return fmt.Sprintf("%q has no value", f.value.text())
	case opIndex, opCall:
		return noItem(s.lacked.index, s.lacked.length).Error()
	}
	return f.value.text()
}

func (s *Bound) report(f *fault) error {
	return &Error{Source: s.program.src, Offset: int(f.offset), Msg: s.explain(f)}
}
