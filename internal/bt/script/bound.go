package script

// Bound is a Program tied to its cells. Running it allocates only to build a string, a list or an error,
// and to read a new text as a pose or a list.
type Bound struct {
	guards    []guard // the whole script, if it has that form
	root      *node
	program   *Program
	constants map[string]Value
	texts     texts

	// Of the run that is under way.
	depth  int  // of passes over lists
	spent  int  // see spend
	metNaN bool // a comparison for the current item did
	lacked struct {
		index  int64
		length int
	}
}

// Bind ties each name to a named constant or else to the cell that resolve returns, which
// may still be empty but not nil. A name comes as written, with its @ if it has one.
// The constants must not change afterwards.
func (p *Program) Bind(resolve func(name string) *Cell, constants map[string]Value) *Bound {
	return p.bind(binder{resolve: resolve, constants: constants})
}

// BindPaths is Bind for one who has the values of some Paths at hand, in cells by their Text. The others are
// followed from their roots. A path with an index whose cell is empty stands for an item that its list lacks.
func (p *Program) BindPaths(resolve func(root string) *Cell, known map[string]*Cell) *Bound {
	return p.bind(binder{resolve: resolve, known: known, paths: p.paths})
}

func (p *Program) bind(b binder) *Bound {
	b.nodes = make([]node, 0, p.size)
	root := b.bind(p.root, false)
	return &Bound{guards: appendGuards(nil, root), root: root, program: p, constants: b.constants}
}

// binder copies a tree into one block of memory, which is quicker to walk.
type binder struct {
	resolve   func(name string) *Cell
	constants map[string]Value
	known     map[string]*Cell
	paths     []Path
	nodes     []node
	items     []*Cell // in scope, outermost first
	memo      *memo   // of the call that is being bound
}

func (b *binder) bind(from *node, assigned bool) *node {
	if from == nil {
		return nil
	}
	b.nodes = append(b.nodes, *from)
	n := &b.nodes[len(b.nodes)-1]
	switch {
	case n.op == opItem:
		n.op, n.cell = opName, b.items[n.number]
	case n.number > 0 && b.known != nil && b.known[b.paths[n.number-1].Text] != nil:
		path := b.paths[n.number-1].Text
		*n = node{op: opName, offset: n.offset, value: StringValue(path)}
		b.read(n, b.known[path])
	case n.op == opName:
		b.bindName(n, assigned)
	case n.op == opEach:
		n.a, n.cell = b.bind(n.a, false), &Cell{}
		b.items = append(b.items, n.cell)
		n.b = b.bind(n.b, false)
		b.items = b.items[:len(b.items)-1]
	case n.op == opCall && n.first() == takesItems && b.memo == nil && len(b.items) == 0 && !n.assigns:
		b.memo = &memo{}
		n.a = b.bind(n.a, false)
		n.memo, b.memo = b.memo, nil
	default:
		n.a, n.b, n.c = b.bind(n.a, n.op.assigns()), b.bind(n.b, false), b.bind(n.c, false)
		n.fold()
	}
	return n
}

func (b *binder) bindName(n *node, assigned bool) {
	switch constant, ok := b.constants[n.value.text()]; {
	case !ok || assigned:
		b.read(n, b.resolve(n.value.text()))
	case constant.kind.IsNumber():
		n.op, n.value = opLiteral, constant.asResult()
	default:
		n.op, n.value = opLiteral, constant
	}
}

func (b *binder) read(n *node, cell *Cell) {
	if n.cell = cell; b.memo != nil {
		b.memo.cells = append(b.memo.cells, cell)
	}
}

// fold makes a literal of a negative number, and of a list of literals.
func (n *node) fold() {
	switch {
	case n.op == opNegate && n.a.op == opLiteral && n.a.value.kind.IsNumber():
		*n = node{op: opLiteral, offset: n.offset, value: negate(n.a.value)}
	case n.op == opList:
		var items []Value
		for argument := n.a; argument != nil; argument = argument.c {
			if argument.a.op != opLiteral {
				return
			}
			items = append(items, argument.a.value)
		}
		*n = node{op: opLiteral, offset: n.offset, value: ListValue(items...)}
	}
}

// start is called before each run.
func (s *Bound) start() {
	s.spent, s.metNaN = 0, false
	s.texts.forget()
}

// Eval runs the script and returns the value of its last statement. Its error is an *Error;
// assignments made before the error stay.
func (s *Bound) Eval() (Value, error) {
	s.start()
	v, f := s.eval(s.root)
	if f != nil {
		return Value{}, s.report(f)
	}
	return v, nil
}

// Test runs the script as a condition: it is Eval followed by AsBool, but quicker.
// A result that is an item which its list lacks is false.
func (s *Bound) Test() (bool, error) {
	if holds, decided := testGuards(s.guards); decided {
		return holds, nil
	}
	s.start()
	holds, f := s.test(s.root)
	if f != nil {
		return false, s.report(f)
	}
	return holds, nil
}
