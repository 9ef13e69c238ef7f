package script

import "slices"

// Limits on a script, far above what a tree needs.
const (
	MaxLength       = 64 << 10 // bytes of source
	MaxNesting      = 200      // levels of parentheses and operators
	MaxStringLength = 1 << 20  // bytes of a string that a script builds
)

// Program is a compiled script. It never changes, and can be bound any number of times.
type Program struct {
	src                    string
	root                   *node
	size                   int // nodes
	fields                 bool
	reads, writes, creates []string
	flaw                   error
}

// Compile parses a script. Its error is an *Error.
func Compile(src string) (*Program, error) { return compile(src, false) }

// CompileFields parses a condition on a message. Its names may be dotted and indexed
// (pose.position.x, ranges[0]), it cannot assign, and comparing NaN is an error.
func CompileFields(src string) (*Program, error) { return compile(src, true) }

func compile(src string, fields bool) (*Program, error) {
	if len(src) > MaxLength {
		return nil, errorAt(src, 0, "the script has %d bytes; the limit is %d", len(src), MaxLength)
	}
	parser := parser{lexer: lexer{src: src, fields: fields}}
	root := parser.script()
	if parser.err != nil {
		return nil, parser.err
	}
	p := &Program{src: src, root: root, fields: fields}
	p.survey(root)
	p.reads, p.writes = distinct(p.reads), distinct(p.writes)
	slices.Sort(p.creates)
	return p, nil
}

// survey counts the nodes from n down, and notes what they read and write.
func (p *Program) survey(n *node) {
	if n == nil {
		return
	}
	p.size++
	switch {
	case n.op == opName:
		p.reads = append(p.reads, n.value.text())
	case n.op.assigns() && n.a.op == opName:
		p.writes = append(p.writes, n.a.value.text())
		if n.op == opCreate {
			p.creates = append(p.creates, n.a.value.text())
		}
		if n.op == opCreate || n.op == opAssign {
			p.size++
			p.survey(n.b)
			return
		}
	case n.op.assigns() && p.flaw == nil:
		p.flaw = errorAt(p.src, int(n.offset), notAssignable)
	}
	p.survey(n.a)
	p.survey(n.b)
	p.survey(n.c)
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	kept := names[:0]
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			kept = append(kept, name)
		}
	}
	return kept
}

// String returns the source.
func (p *Program) String() string { return p.src }

// Reads returns the names that the script reads, named constants included, each once
// and in order of appearance. The caller must not change the slice.
func (p *Program) Reads() []string { return p.reads }

// Creates reports whether the script assigns to a name with ":=".
func (p *Program) Creates(name string) bool {
	_, found := slices.BinarySearch(p.creates, name)
	return found
}

// Writes is Reads for the names that the script assigns to.
func (p *Program) Writes() []string { return p.writes }

// IsConstant reports whether the script uses no name, and so always gives the same result.
// Such a script can be bound with Bind(nil, nil).
func (p *Program) IsConstant() bool { return len(p.reads)+len(p.writes) == 0 }

// Flaw returns an error that the script is sure to give if the faulty part runs, or nil.
// BehaviorTree.CPP loads such a script, so Compile accepts it too; a validator should warn.
func (p *Program) Flaw() error { return p.flaw }

// Bound is a Program tied to its cells. Running it allocates only to build a string or an error.
type Bound struct {
	guards    []guard // the whole script, if it has that form
	root      *node
	program   *Program
	constants map[string]Value
}

// Bind ties each name to a named constant or else to the cell that resolve returns, which
// may still be empty but not nil. A name comes as written, with its @ if it has one.
// The constants must not change afterwards.
func (p *Program) Bind(resolve func(name string) *Cell, constants map[string]Value) *Bound {
	b := binder{resolve: resolve, constants: constants, nodes: make([]node, 0, p.size)}
	root := b.bind(p.root, false)
	return &Bound{guards: appendGuards(nil, root), root: root, program: p, constants: constants}
}

// binder copies a tree into one block of memory, which is quicker to walk.
type binder struct {
	resolve   func(name string) *Cell
	constants map[string]Value
	nodes     []node
}

func (b *binder) bind(from *node, assigned bool) *node {
	if from == nil {
		return nil
	}
	b.nodes = append(b.nodes, *from)
	n := &b.nodes[len(b.nodes)-1]
	if n.op == opName {
		switch constant, ok := b.constants[n.value.text()]; {
		case !ok || assigned:
			n.cell = b.resolve(n.value.text())
		case constant.kind.IsNumber():
			n.op, n.value = opLiteral, constant.asResult()
		default:
			n.op, n.value = opLiteral, constant
		}
	}
	n.a, n.b, n.c = b.bind(n.a, n.op.assigns()), b.bind(n.b, false), b.bind(n.c, false)
	if n.op == opNegate && n.a.op == opLiteral && n.a.value.kind.IsNumber() {
		*n = node{op: opLiteral, offset: n.offset, value: negate(n.a.value)}
	}
	return n
}

// Eval runs the script and returns the value of its last statement. Its error is an *Error;
// assignments made before the error stay.
func (s *Bound) Eval() (Value, error) {
	v, f := s.eval(s.root)
	if f != nil {
		return Value{}, s.report(f)
	}
	return v, nil
}

// Test runs the script as a condition: it is Eval followed by AsBool, but quicker.
func (s *Bound) Test() (bool, error) {
	if holds, decided := testGuards(s.guards); decided {
		return holds, nil
	}
	holds, f := s.test(s.root)
	if f != nil {
		return false, s.report(f)
	}
	return holds, nil
}
