package lists

import (
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// Work is counted as [bt.Spec.CheckWhole] does. Past maxWork, the rest of a list is not tried.
const visitWork, trialWork, maxWork = 10, 20, 5_000_000

// uses is how the nodes under a ForEach read its item.
type uses struct {
	key  string
	all  []use
	work int

	board     *bt.Blackboard
	rewritten bool // one of them also writes the key, so there is no telling what the others read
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
	u := &uses{key: item.Key, board: bt.NewBlackboard().Enter(&bt.Element{Call: &bt.Call{}})}
	for _, child := range e.Children {
		u.visit(child, u.board, false)
	}
	if u.rewritten {
		u.all = nil
	}
	return u
}

func (u *uses) visit(e *bt.Element, board *bt.Blackboard, optional bool) {
	u.work += visitWork
	board.Declare(e) // the loader reports what clashes
	optional = optional || e.Guards.Results() != 0
	for _, need := range e.Needs() {
		u.work += visitWork
		if path, ok := u.pathOf(board, need.Key); ok {
			u.all = append(u.all, use{e, need.Type, path, optional || need.Optional})
		}
	}
	for _, b := range e.Bindings {
		_, ok := u.pathOf(board, b.Key)
		u.rewritten = u.rewritten || ok && b.Port.Dir == bt.Out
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

// columns returns the first name of each path.
func (u *uses) columns() (names []string) {
	for _, use := range u.all {
		if name, ok := strings.CutPrefix(use.path, "."); ok {
			name, _, _ = strings.Cut(name, ".")
			name, _, _ = strings.Cut(name, "[")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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
