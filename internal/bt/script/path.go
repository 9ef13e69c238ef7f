package script

import (
	"math"
	"strconv"
)

// maxPath is the most bytes in a Path.
const maxPath = 400

// EachItem stands in the text of a path for any item of a list.
const EachItem = "[]"

// Path is a name with its fields and indexes, as a condition on a message uses it.
type Path struct {
	Root string
	// Text has [] for an index that is computed or negative, and for each item in turn: poses[].pose.position.x.
	Text string
	Use  Use
}

// Use is what a Path must lead to.
type Use uint8

// The uses.
const (
	UseScalar Use = iota // a number, bool or string
	UseList
	UseAny
	UseLength // a list or a string
)

// Paths lists those of a program from CompileFields, each once. The caller must not change the slice.
func (p *Program) Paths() []Path { return p.paths }

// pathFinder notes a program's paths, and marks the node that ends each with its number, counted from 1.
type pathFinder struct {
	*Program
	numbers map[Path]uint16
	items   []Path // what the items in scope are; the Root is "" where that is not known
	err     error
}

func (f *pathFinder) find(n *node, use Use) {
	switch {
	case n == nil:
	case n.op == opName, n.op == opItem, n.op == opField, n.op == opIndex:
		f.note(n, use)
	case n.op == opCall:
		if use = [...]Use{takesNumber: UseScalar, takesPose: UseAny, takesList: UseList, takesItems: UseList}[n.first()]; n.function() == functions["len"] {
			use = UseLength
		}
		f.find(n.a.a, use)
		if use = UseScalar; n.first() == takesList {
			use = UseAny
		}
		f.find(n.a.c, use)
	case n.op == opEach:
		f.find(n.a, UseList)
		item := f.pathOf(n.a)
		item.Text += EachItem
		f.items = append(f.items, item)
		f.find(n.b, UseScalar)
		f.items = f.items[:len(f.items)-1]
	case n.op == opList:
		f.find(n.a, UseAny)
	case n.op == opChoose:
		f.find(n.a, UseScalar)
		f.find(n.b, use)
		f.find(n.c, use)
	default:
		if n.op != opAdd && n.op != opArgument {
			use = UseScalar
		}
		f.find(n.a, use)
		f.find(n.b, use)
		f.find(n.c, use)
	}
}

func (f *pathFinder) note(n *node, use Use) {
	if path := f.pathOf(n); path.Root != "" {
		if path.Use = use; f.numbers[path] == 0 {
			f.paths = append(f.paths, path)
			f.numbers[path] = uint16(len(f.paths))
		}
		if n.op != opItem {
			n.number = f.numbers[path]
		}
	}
	for ; n.op == opField || n.op == opIndex; n = n.a {
		f.find(n.b, UseScalar)
	}
	if n.op != opName && n.op != opItem {
		f.find(n, UseAny)
	}
}

func (f *pathFinder) pathOf(n *node) (path Path) {
	switch n.op {
	case opName:
		return Path{Root: n.value.text(), Text: n.value.text()}
	case opItem:
		return f.items[n.number]
	case opField, opIndex:
		if path = f.pathOf(n.a); path.Root == "" {
			return path
		}
		if path.Text += n.step(); len(path.Text) > maxPath {
			f.err = errorAt(f.src, int(n.offset), "the path is longer than %d bytes, which is the limit", maxPath)
			return Path{}
		}
	}
	return path
}

// step spells a field or an index.
func (n *node) step() string {
	if n.op == opField {
		return "." + n.value.text()
	}
	if index := n.b.value; n.b.op == opLiteral && index.kind == Int && index.bits <= math.MaxUint16 {
		return "[" + strconv.Itoa(int(index.bits)) + "]"
	}
	return EachItem
}
