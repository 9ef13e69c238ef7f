package bt

import "errors"

// This file is the second phase of making a tree or a graft, and its undoing.
// Each comes in steps, so that an owner who has something to react to can do that in between.

// OnOpen adds a step to the opening of the node's tree or graft. Steps run on the goroutine that owns the tree, in the
// order in which they were added, and before the node's first tick. So this is where a node touches what it shares
// with others, such as a subscription. A step should be short, however large the tree is.
func (c *Config) OnOpen(open func(*Opening)) {
	c.Node.scope.openers = append(c.Node.scope.openers, opener{c.Node, open})
}

// OnOpen is [Config.OnOpen] for the tree's owner.
func (t *Tree) OnOpen(open func(*Opening)) { t.openers = append(t.openers, opener{t.Root(), open}) }

type opener struct {
	node *Node
	open func(*Opening)
}

// Opening is what a function given to [Config.OnOpen] gets. It must not be kept.
type Opening struct {
	Node *Node
	err  error
}

// Failed takes an error or nil, and reports whether this step has had an error. The first ends the opening.
func (o *Opening) Failed(err error) bool {
	if o.err == nil {
		o.err = err
	}
	return o.err != nil
}

// OnClose registers a function that releases what the step took. Those run the latest first, also after an opening that failed or was given up.
func (o *Opening) OnClose(f func()) { o.Node.scope.closers = append(o.Node.scope.closers, f) }

var errNotOpen = errors.New("the tree is not open")

// OpenNext takes the next step of the opening. After an error, close the tree or graft.
func (s *scope) OpenNext() (more bool, _ error) {
	if s.closed {
		return false, errNotOpen
	}
	if len(s.openers) == 0 {
		return false, nil
	}
	next := s.openers[0]
	s.opening = Opening{Node: next.node}
	if next.open(&s.opening); s.opening.err != nil {
		return false, &Error{Element: next.node.element, Err: s.opening.err}
	}
	if s.openers = s.openers[1:]; len(s.openers) == 0 {
		s.openers = nil // with all that the constructors left for them
	}
	return s.openers != nil, nil
}

// Open takes every step at once. If one fails, it closes what the others have opened.
func (s *scope) Open() (err error) {
	for more := true; more; {
		more, err = s.OpenNext()
	}
	if err != nil {
		s.release()
	}
	return err
}

// CloseNext takes the next step of closing a tree that has been halted, or a graft that is not attached.
func (s *scope) CloseNext() (more bool) {
	s.closed, s.openers = true, nil
	if last := len(s.closers) - 1; last >= 0 {
		next := s.closers[last]
		s.closers = s.closers[:last]
		next()
	}
	return len(s.closers) > 0
}

func (s *scope) release() {
	for s.CloseNext() {
	}
}

func (s *scope) isOpen() bool { return s.openers == nil && !s.closed }

// IsOpen reports whether the node's tree or graft has been opened to its last step, and has not begun to be closed.
// Outside that time the node should have no say in what other trees do.
func (n *Node) IsOpen() bool { return n.scope.isOpen() }

// BuiltWith reports whether two nodes are of the same tree or graft.
func (n *Node) BuiltWith(other *Node) bool { return n.scope == other.scope }

// Begun reports whether the node's tree or graft has had its first tick.
func (n *Node) Begun() bool { return n.scope.members[0].ticked > 0 }
