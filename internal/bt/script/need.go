package script

import (
	"fmt"
	"strings"
)

// Need is a name, or a part of its value, that a script reads.
type Need struct {
	Path     string // such as station.limit or poses[0]; [] stands for each item in turn
	Number   bool   // the script calculates with it, or compares it with a number
	Truth    bool   // it takes it as a condition
	Optional bool   // the script may not come to read it
}

// Needs lists what a check can try on a value before the script runs: the parts that it
// names, the numbers and the conditions. isNumber, which may be nil, tells the paths that are known to be numbers.
func (p *Program) Needs(isNumber func(path string) bool) []Need {
	f := needFinder{isNumber: isNumber}
	f.find(p.root, Need{Truth: true})
	return f.needs
}

type needFinder struct {
	isNumber func(path string) bool
	items    []string // the paths of those in scope, or "" where that is not fixed
	needs    []Need
}

func (f *needFinder) find(n *node, as Need) {
	if n == nil {
		return
	}
	if as.Path = f.fixedPath(n); as.Path != "" {
		if as.Number || as.Truth || n.op != opName {
			f.needs = append(f.needs, as)
		}
		return
	}
	operand := Need{Optional: as.Optional}
	switch {
	case n.op.compares():
		operand.Number = f.givesNumber(n.a)
		for link := n; link != nil; link = link.c {
			operand.Number = operand.Number || f.givesNumber(link.b)
		}
		for f.find(n.a, operand); n != nil; n = n.c {
			f.find(n.b, operand)
		}
		return
	case n.op == opEach:
		f.find(n.a, operand)
		if f.items = append(f.items, f.fixedPath(n.a)); f.items[len(f.items)-1] != "" {
			f.items[len(f.items)-1] += EachItem
		}
		f.find(n.b, operand)
		f.items = f.items[:len(f.items)-1]
		return
	case n.op == opNot, n.op == opAnd, n.op == opOr:
		operand.Truth = true
	case n.op == opArgument:
		operand.Number = as.Number
	case n.op == opCall:
		operand.Number = n.first() == takesNumber
	default:
		operand.Number = f.givesNumber(n)
	}
	f.find(n.a, operand)
	operand.Optional = operand.Optional || n.op == opAnd || n.op == opOr || n.op == opChoose
	f.find(n.b, operand)
	f.find(n.c, operand)
}

func (f *needFinder) givesNumber(n *node) bool {
	switch n.op {
	case opLiteral:
		return n.value.kind.IsNumber()
	case opNegate, opSubtract, opMultiply, opDivide:
		return true
	case opAdd:
		return f.givesNumber(n.b) || f.givesNumber(n.a)
	case opCall:
		return n.function() != functions["append"] && n.function() != functions["join"]
	}
	path := f.fixedPath(n)
	return path != "" && f.isNumber != nil && f.isNumber(path)
}

// fixedPath spells a name with its fields and written indexes. For anything else it is "".
func (f *needFinder) fixedPath(n *node) string {
	switch n.op {
	case opName:
		return n.value.text()
	case opItem:
		return f.items[n.number]
	case opField, opIndex:
		if whole, step := f.fixedPath(n.a), n.step(); whole != "" && !strings.HasSuffix(step, EachItem) {
			return whole + step
		}
	}
	return ""
}

// CheckNumber reports why a script could not take v for a number, or nil.
func CheckNumber(v Value) error {
	if number, ok := new(Bound).numberFor(v); !ok || number.isNaN() {
		return fmt.Errorf("%s is not a number", v.describe())
	}
	return nil
}
