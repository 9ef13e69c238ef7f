package lists

import (
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/listfile"
)

// Work is counted as [bt.Spec.CheckWhole] does. Past maxWork, the rest of a list is not tried.
const visitWork, trialWork, maxWork = 10, 20, 20_000_000

// uses is how the nodes under a ForEach read its item.
type uses struct {
	key  string
	all  []use
	seen map[use]bool // without their elements
	work int

	board     *bt.Blackboard
	rewritten bool        // one of them also writes the key, so there is no telling what the others read
	inner     *bt.Element // a loop among them that does
}

// use is one reading of the item, or of a part of it.
type use struct {
	element *bt.Element
	typ     *bt.Type
	path    string // such as .pose
	// optional says that the node does not run for every item, so some may leave the part out.
	optional bool
}

func usesOf(e *bt.Element) *uses {
	item, _ := e.Binding("item")
	// The tree around it is not known, so its blackboard is not taken for the root.
	u := &uses{key: item.Key, seen: map[use]bool{}, board: bt.NewBlackboard().Enter(&bt.Element{Call: &bt.Call{}})}
	for _, child := range e.Children {
		u.visit(child, u.board, false)
	}
	if u.rewritten {
		u.all = nil
	}
	if skipped, _ := e.Binding("skipped"); skipped.Key != "" && e.Top != nil {
		u.visitReport(e.Top, skipped.Key+script.EachItem)
	}
	return u
}

// visitReport finds the scripts of the same tree that go over the skipped items.
func (u *uses) visitReport(e *bt.Element, items string) {
	for _, need := range e.Needs() {
		u.work += visitWork
		if path, ok := strings.CutPrefix(need.Key, items); ok {
			u.add(use{e, need.Type, path, need.Optional})
		}
	}
	u.work += visitWork
	for _, child := range e.Children {
		u.visitReport(child, items)
	}
}

// add leaves out a use that asks nothing new of an item.
func (u *uses) add(found use) {
	if list, _, over := strings.Cut(found.path, script.EachItem); over {
		found.path, found.typ = list, bt.Any
	}
	if kind := (use{nil, found.typ, found.path, found.optional}); !u.seen[kind] {
		u.seen[kind], u.all = true, append(u.all, found)
	}
}

func (u *uses) visit(e *bt.Element, board *bt.Blackboard, optional bool) {
	u.work += visitWork
	board.Declare(e) // the loader reports what clashes
	optional = optional || e.Guards.Results() != 0
	for _, need := range e.Needs() {
		u.work += visitWork
		if path, ok := u.pathOf(board, need.Key); ok {
			u.add(use{e, need.Type, path, optional || need.Optional})
		}
	}
	for _, b := range e.Bindings {
		if _, ok := u.pathOf(board, b.Key); ok && b.Port.Dir == bt.Out {
			if u.rewritten = true; e.Spec.Repeats {
				u.inner = e
			}
		}
	}
	for _, key := range e.Writes {
		_, ok := u.pathOf(board, key)
		u.rewritten = u.rewritten || ok
	}
	s := e.Spec
	for i, child := range e.Children {
		always := s.Sequence || s.Parallel || s.Kind == bt.KindDecorator && len(e.Reads) == 0 || i == 0 && (s.Fallback || s.Unconditional)
		// A condition before it in a sequence may be what sorts the items.
		sorted := i > 0 && e.Children[i-1].Spec.Kind == bt.KindCondition && s.Sequence
		if optional = optional || sorted; always {
			u.visit(child, board, optional)
		} else {
			u.visit(child, board, true)
		}
	}
	if e.Call != nil && e.Call.Root != nil {
		u.visit(e.Call.Root, board.Enter(e), optional)
	}
}

// pathOf returns the way from the item to a key's value, if there is one.
func (u *uses) pathOf(board *bt.Blackboard, key string) (string, bool) {
	if key == "" || u.key == "" {
		return "", false
	}
	owner, name := u.board.Owner(u.key)
	for source := range board.Sources(key) {
		if source.Board == owner && source.Name == name {
			return source.Path, true
		}
	}
	return "", false
}

// columns returns the first name of each path. A column is text if a node reads it as that, and none as anything else.
func (u *uses) columns() (columns []listfile.Column) {
	text, other := map[string]bool{}, map[string]bool{}
	for _, use := range u.all {
		if name, ok := strings.CutPrefix(use.path, "."); ok {
			name, _, _ = strings.Cut(name, ".")
			name, _, _ = strings.Cut(name, "[")
			takesWords := use.path == "."+name && use.typ.CheckText("any words") == nil
			text[name], other[name] = text[name] || takesWords && use.typ != bt.Any, other[name] || !takesWords
		}
	}
	for _, name := range slices.Sorted(maps.Keys(text)) {
		columns = append(columns, listfile.Column{Name: name, Text: text[name] && !other[name]})
	}
	return columns
}

// try reports why the node could not read an item.
func (u use) try(item bt.Value) error {
	v, err := bt.Part(item, u.path)
	if u.optional && (err != nil || v.Kind() == script.String && v.String() == "") {
		return nil
	}
	if err != nil {
		return err
	}
	return u.typ.Check(v)
}
