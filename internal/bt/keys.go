package bt

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt/script"
)

// KeyUse is what a tree does with a root key.
type KeyUse struct {
	Written  bool
	Created  bool    // it is written by a node that can do so while it has no value
	NeededBy []*Node // those that cannot do without a value

	readers []reader // the first port of each type
}

type reader struct {
	node    *Node
	binding Binding
}

// RootKeys returns the root keys that the nodes use. The first call walks the nodes. What it returns must not be changed.
func (s *scope) RootKeys() map[string]KeyUse {
	if s.keys == nil {
		s.keys = map[string]KeyUse{}
		for _, n := range s.members {
			s.noteKeys(n)
		}
		for key, u := range s.keys {
			for whole := range s.board.Sources(key) {
				u.Written, u.Created = u.Written || s.keys[whole.Name].Written, u.Created || s.keys[whole.Name].Created
			}
			s.keys[key] = u
		}
	}
	return s.keys
}

func (s *scope) noteKeys(n *Node) {
	use := func(key string, writes, needs bool, port *Binding) {
		for source := range n.Blackboard().Sources(key) {
			if source.Board == s.board {
				u := s.keys[source.Name]
				if u.Written, u.Created = u.Written || writes, u.Created || writes && !needs; needs {
					u.NeededBy = append(u.NeededBy, n)
				}
				if port != nil && port.Port.Dir != Out && !slices.ContainsFunc(u.readers, func(r reader) bool { return r.binding.Port.Type == port.Port.Type }) {
					u.readers = append(u.readers, reader{n, *port})
				}
				s.keys[source.Name], needs = u, false // a field may be given by its own name
			}
			writes, port = false, nil
		}
	}
	e := n.element
	updates := map[string]bool{} // for each key that it writes
	for _, key := range e.Writes {
		updates[key] = false
	}
	for _, key := range e.Updates {
		updates[key] = true
	}
	for _, key := range slices.Concat(e.Reads, e.Writes) {
		updated, writes := updates[key]
		use(key, writes, !writes || updated, nil)
	}
	for i, b := range e.Bindings {
		if b.Key != "" {
			use(b.Key, b.Port.Dir != In, b.Port.Dir == In && !b.Port.Tolerant, &e.Bindings[i])
		}
	}
}

// CheckKey reports why a root key could not take a value, or why a port that reads the key
// could not read it. It writes nothing.
func (s *scope) CheckKey(key string, value any) error {
	var trial script.Cell
	_ = trial.Declare(s.board.Cell(key).Type()) // a new cell takes any type
	if err := trial.Set(script.ValueOf(value)); err != nil {
		return fmt.Errorf("cannot write {%s}: %w", key, err)
	}
	_, name := s.board.Owner(key)
	for _, r := range s.RootKeys()[name].readers {
		if err := r.binding.Port.Type.Check(trial.Get()); err != nil {
			return fmt.Errorf("%s: port %q of %s cannot read {%s}: %w", r.node.Location(), r.binding.Name, r.node.Name(), key, err)
		}
	}
	return nil
}
