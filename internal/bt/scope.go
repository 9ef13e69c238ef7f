package bt

// scope is the nodes that were built together, with their root blackboard and what they took.
type scope struct {
	// These do not change once it has been built, so any goroutine may read them.
	members []*Node
	board   *Blackboard
	paths   map[string]bool // of its instances

	keys    map[string]KeyUse // nil until it is asked for
	openers []opener          // the steps that are left
	opening Opening
	closers []func()
	closed  bool
	rewinds []rewind

	outdaters []func()

	// These are reused for each node that gives out its place.
	scratch NodePlace
	memory  Memory

	waitWhenHeld func() bool
}

// Blackboard returns the root blackboard.
func (s *scope) Blackboard() *Blackboard { return s.board }

// Owns reports whether a node was built as part of this tree or graft.
func (s *scope) Owns(n *Node) bool { return n.scope == s }

// OwnNodes returns the nodes that it was built with, depth first, whatever has been grafted on since. The slice must not be changed.
func (s *scope) OwnNodes() []*Node { return s.members }
