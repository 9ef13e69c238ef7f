package script

import "slices"

// Limits on a script, far above what a tree needs.
const (
	MaxLength       = 64 << 10  // bytes of source
	MaxNesting      = 200       // levels of parentheses and operators
	MaxStringLength = 1 << 20   // bytes of a string that a script builds
	MaxListLength   = 100_000   // items of a list that a script builds, with those of lists within it
	MaxInnerItems   = 1_000_000 // that one run goes over for the items of other lists
)

// Program is a compiled script. It never changes, and can be bound any number of times.
type Program struct {
	src                    string
	root                   *node
	size                   int // nodes
	fields                 bool
	reads, writes, creates []string
	paths                  []Path
	flaw                   error
}

// Compile parses a script. Its error is an *Error.
func Compile(src string) (*Program, error) { return compile(src, false) }

// CompileFields parses a condition on a message. It cannot assign, and comparing NaN is an error
// other than for an item in any or all.
func CompileFields(src string) (*Program, error) { return compile(src, true) }

func compile(src string, fields bool) (*Program, error) {
	if len(src) > MaxLength {
		return nil, errorAt(src, 0, "the script has %d bytes; the limit is %d", len(src), MaxLength)
	}
	parser := parser{lexer: lexer{src: src}, fields: fields}
	root := parser.script()
	if parser.err != nil {
		return nil, parser.err
	}
	p := &Program{src: src, root: root, fields: fields}
	p.survey(root)
	p.reads, p.writes = distinct(p.reads), distinct(p.writes)
	slices.Sort(p.creates)
	if fields {
		finder := pathFinder{Program: p, numbers: map[Path]uint16{}}
		if finder.find(root, UseScalar); finder.err != nil {
			return nil, finder.err
		}
	}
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
