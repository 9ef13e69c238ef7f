package bt

// OnEarlierFailure has f called whenever a node turns to Failure that stands before this one, or before one above it, in a sequence.
// That ends the occasion that this node last ran for. f must not tick or halt.
func (c *Config) OnEarlierFailure(f func()) { c.Node.onEarlierFailure = f }

// tellLater tells the nodes after n in its sequence that n has failed.
func (n *Node) tellLater() {
	if n.parent == nil || !n.parent.element.Spec.Sequence {
		return
	}
	for _, later := range n.parent.children[n.index+1:] {
		later.hearFailure()
	}
}

func (n *Node) hearFailure() {
	if g := n.tree.graft; g != nil && n == g.Root() {
		g.place.hearFailure() // it is only away for now
	}
	if n.onEarlierFailure != nil {
		n.onEarlierFailure()
	}
	for _, child := range n.children {
		child.hearFailure()
	}
}
