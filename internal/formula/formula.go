// Package formula reads the expressions of `verify --never` and of a scenario's never: names of conditions, running(NAME), !, && and ||.
// It imports nothing of this project.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
)

// maxLength is in bytes.
const maxLength = 4096

// Op says what a Formula is.
type Op uint8

// The kinds of Formula.
const (
	Holds   Op = iota // the condition Name does
	Running           // the node or the resource Name is
	Not               // A
	And               // A and B
	Or
)

// Formula is an expression.
type Formula struct {
	Op   Op
	Name string
	A, B *Formula
}

const grammar = `it may have names of conditions, running(NAME), !, && and ||; put a name that has spaces in "quotes"`

// Parse reads a formula.
func Parse(text string) (*Formula, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the expression is longer than %d bytes, which is the limit", maxLength)
	}
	syntax, err := parser.ParseExpr(text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, fmt.Errorf("cannot read %.200q at column %d: %s", text, list[0].Pos.Column, grammar)
	}
	f, bad := convert(syntax)
	if bad != nil {
		return nil, fmt.Errorf("cannot read %.200q at column %d: %s", text, bad.Pos(), grammar)
	}
	return f, nil
}

func convert(syntax ast.Expr) (f *Formula, bad ast.Expr) {
	f = &Formula{Name: nameOf(syntax)}
	switch x := syntax.(type) {
	case *ast.ParenExpr:
		return convert(x.X)
	case *ast.UnaryExpr:
		if f.Op = Not; x.Op == token.NOT {
			f.A, bad = convert(x.X)
			return f, bad
		}
	case *ast.BinaryExpr:
		if f.Op = map[token.Token]Op{token.LAND: And, token.LOR: Or}[x.Op]; f.Op != Holds {
			if f.A, bad = convert(x.X); bad == nil {
				f.B, bad = convert(x.Y)
			}
			return f, bad
		}
	case *ast.CallExpr:
		if nameOf(x.Fun) == "running" && len(x.Args) == 1 && !x.Ellipsis.IsValid() {
			f.Op, f.Name = Running, nameOf(x.Args[0])
		}
	}
	if f.Name == "" {
		return nil, syntax
	}
	return f, nil
}

func nameOf(syntax ast.Expr) (name string) {
	switch x := syntax.(type) {
	case *ast.Ident:
		return x.Name
	case *ast.BasicLit:
		name, _ = strconv.Unquote(x.Value) // a number is no name
	}
	return name
}

// Terms yields each Holds and Running.
func (f *Formula) Terms(yield func(*Formula) bool) { f.terms(yield) }

func (f *Formula) terms(yield func(*Formula) bool) bool {
	if f.Op <= Running {
		return yield(f)
	}
	return f.A.terms(yield) && (f.B == nil || f.B.terms(yield))
}

// Eval takes the truth of each term.
func (f *Formula) Eval(term func(*Formula) bool) bool {
	switch f.Op {
	case Not:
		return !f.A.Eval(term)
	case And:
		return f.A.Eval(term) && f.B.Eval(term)
	case Or:
		return f.A.Eval(term) || f.B.Eval(term)
	}
	return term(f)
}

// String returns what Parse reads as f.
func (f *Formula) String() string {
	name := f.Name
	if !token.IsIdentifier(name) {
		name = strconv.Quote(name)
	}
	switch f.Op {
	case Running:
		return "running(" + name + ")"
	case Not:
		return "!" + f.A.within(f)
	case And:
		return f.A.within(f) + " && " + f.B.within(f)
	case Or:
		return f.A.within(f) + " || " + f.B.within(f)
	}
	return name
}

func (f *Formula) within(outer *Formula) string {
	if f.Op > outer.Op {
		return "(" + f.String() + ")"
	}
	return f.String()
}
