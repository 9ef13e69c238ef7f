package bt

import (
	"fmt"
	"iter"
	"strings"

	"bt_executor/internal/bt/script"
)

// This file makes {station.pose} and {poses[0]} keys like any other. Such a key has a cell
// of its own, which is written whenever the key that it is part of is, so to read it costs nothing more.

// A longer key, or one of more steps, is only a name.
const maxPathLength, maxPathSteps = 1000, 16

// field is a key whose name is that of another, and one step into its value.
type field struct {
	cell, whole *script.Cell
	step        string // .name or [index]
	own         bool   // something writes it by that name, so it is no part of the other
	follows     bool   // the whole has had such a part

	text string // that the whole was last, and
	part Value  // what that gave
}

// steps counts the steps from a key's first name to its value.
func steps(key string) int {
	if n := strings.Count(key, ".") + strings.Count(key, "["); n <= maxPathSteps && len(key) <= maxPathLength {
		return n
	}
	return 0
}

// cutStep takes the last step off a key.
func cutStep(key string) (whole, step string, ok bool) {
	i := strings.LastIndexAny(key, ".[")
	if i <= 0 || i == len(key)-1 || steps(key) == 0 {
		return "", "", false
	}
	return key[:i], key[i:], true
}

// follow ties a new cell of b's own to the key that it may be a field of.
func (b *Blackboard) follow(key string, cell *script.Cell) {
	whole, step, ok := cutStep(key)
	if !ok {
		return
	}
	if b.fields == nil {
		b.fields = map[string]*field{}
	}
	f := &field{cell: cell, whole: b.Cell(whole), step: step}
	b.fields[key] = f
	f.whole.AfterWrite(f.update)
	f.update()
}

func (f *field) update() {
	whole := f.whole.Get()
	switch {
	case f.own:
		return
	case whole.IsNone():
		f.text, f.part = "", Value{}
	case whole.Kind() != script.String:
		f.text = ""
		f.part, _ = stepInto(whole, f.step)
	case f.text == "" || whole.String() != f.text:
		f.text = whole.String()
		f.part, _ = stepInto(whole, f.step)
	}
	if f.follows = f.follows || !f.part.IsNone(); f.follows {
		f.cell.Store(f.part)
	}
}

// stepInto is Value.At for one step, which also looks into a message that stands for a list.
func stepInto(whole Value, step string) (Value, error) {
	if _, isList := whole.Len(); !isList && step[0] == '[' {
		list, err := ListOf(whole)
		if err != nil {
			return Value{}, err
		}
		item, err := list.items.At(step)
		return list.inFrame(item), err
	}
	return whole.At(step)
}

// claim makes a key that is written by its name one of its own, whatever the key before its dot holds.
func (b *Blackboard) claim(key string) {
	if _, _, ok := cutStep(key); !ok {
		return
	}
	b.Cell(key)
	owner, name := b.Owner(key)
	if f := owner.fields[name]; f != nil {
		f.own = true
	}
}

// expect notes a key that a node writes, with the digest of that.
func (b *Blackboard) expect(key string, writer Digest) {
	b.claim(key)
	owner, name := b.Owner(key)
	if owner.writers == nil {
		owner.writers = map[string][]Digest{}
	}
	owner.writers[name] = append(owner.writers[name], writer)
}

// AwaitsInput reports whether a port of n reads a key that has no value yet, and that some node writes.
func (n *Node) AwaitsInput() bool {
	for _, b := range n.element.Bindings {
		if b.Key == "" || b.Port.Dir == Out || !n.Blackboard().Cell(b.Key).Get().IsNone() {
			continue
		}
		for source := range n.Blackboard().Sources(b.Key) {
			if source.Board.writers[source.Name] != nil {
				return true
			}
		}
	}
	return false
}

// isField reports whether a key may take its value from another.
func (b *Blackboard) isField(key string) bool {
	for s := range b.Sources(key) {
		if s.Path != "" {
			return true
		}
	}
	return false
}

// Source is a key that another takes its value from.
type Source struct {
	Board *Blackboard // that holds it
	Name  string      // there
	Path  string      // from its value to the other's
}

// Sources yields the key itself, through its remappings, and then each key that it may be a field of.
func (b *Blackboard) Sources(key string) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		for s := (Source{Board: b, Name: key}); ; {
			s.Board, s.Name = s.Board.Owner(s.Name)
			whole, step, ok := cutStep(s.Name)
			if f := s.Board.fields[s.Name]; !yield(s) || !ok || f != nil && f.own {
				return
			}
			s.Name, s.Path = whole, step+s.Path
		}
	}
}

// Part follows a path, such as .pose.position or [0], into a value as a key in a port does.
func Part(whole Value, path string) (part Value, err error) {
	for part = whole; path != "" && err == nil; {
		end := len(path)
		if i := strings.IndexAny(path[1:], ".["); i >= 0 {
			end = i + 1
		}
		part, err = stepInto(part, path[:end])
		path = path[end:]
	}
	return part, err
}

// lookUp finds a key's value without making a cell. The error says why a key that it is a field of lacks it.
func (b *Blackboard) lookUp(key string) (Value, error) {
	for s := range b.Sources(key) {
		if cell := s.Board.cells[s.Name]; cell != nil && !cell.Get().IsNone() {
			return Part(cell.Get(), s.Path)
		}
	}
	return Value{}, nil
}

// NoValue returns [ErrNoValue] for a key that has none, with the cause if it is a field that its whole lacks.
func (b *Blackboard) NoValue(key string) error {
	if _, err := b.lookUp(key); err != nil {
		return fmt.Errorf("%w: %w", ErrNoValue, err)
	}
	return ErrNoValue
}

// FrameAround returns the frame of the nearest message that a key is a part of, or "".
func (b *Blackboard) FrameAround(key string) string {
	for s := range b.Sources(key) {
		if cell := s.Board.cells[s.Name]; cell != nil && s.Path != "" {
			if frame := frameOf(cell.Get()); frame != "" {
				return frame
			}
		}
	}
	return ""
}
