package bt

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt/script"
)

// scope is the nodes that were built together, with their root blackboard and what they took.
type scope struct {
	members []*Node
	board   *Blackboard
	closers []func()

	waitWhenHeld func() bool
}

// Blackboard returns the root blackboard.
func (s *scope) Blackboard() *Blackboard { return s.board }

// Owns reports whether a node was built as part of this tree or graft.
func (s *scope) Owns(n *Node) bool { return n.scope == s }

// KeyUse is what a tree does with a root key.
type KeyUse struct {
	Written  bool
	Created  bool    // it is written by a node that can do so while it has no value
	NeededBy []*Node // those that cannot do without a value
}

// RootKeys returns the root keys that the nodes use.
func (s *scope) RootKeys() map[string]KeyUse {
	keys := map[string]KeyUse{}
	for _, n := range s.members {
		use := func(key string, writes, needs bool) {
			if board, name := n.Blackboard().Owner(key); board == s.board {
				u := keys[name]
				if u.Written, u.Created = u.Written || writes, u.Created || writes && !needs; needs {
					u.NeededBy = append(u.NeededBy, n)
				}
				keys[name] = u
			}
		}
		element := n.Element()
		for _, key := range slices.Concat(element.Reads, element.Writes) {
			writes := slices.Contains(element.Writes, key)
			use(key, writes, !writes || slices.Contains(element.Updates, key))
		}
		for _, b := range element.Bindings {
			if b.Key != "" {
				use(b.Key, b.Port.Dir != In, b.Port.Dir == In && !b.Port.Tolerant)
			}
		}
	}
	return keys
}

// CheckKey reports why a root key could not take a value, or why a port that reads the key
// could not read it. It writes nothing.
func (s *scope) CheckKey(key string, value any) error {
	cell := s.board.Cell(key)
	trial := *cell
	if err := trial.Set(script.ValueOf(value)); err != nil {
		return fmt.Errorf("cannot write {%s}: %w", key, err)
	}
	for _, n := range s.members {
		for _, bound := range n.Element().Bindings {
			if bound.Key == "" || bound.Port.Dir == Out || n.Blackboard().Cell(bound.Key) != cell {
				continue
			}
			if err := bound.Port.Type.orAny().check(trial.Get()); err != nil {
				return fmt.Errorf("%s: port %q of %s cannot read {%s}: %w", n.Location(), bound.Name, n.Name(), key, err)
			}
		}
	}
	return nil
}

// release runs the functions given to [Config.OnClose], the latest first.
func (s *scope) release() {
	closers := s.closers
	s.closers = nil
	for _, f := range slices.Backward(closers) {
		f()
	}
}
