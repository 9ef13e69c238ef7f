package bt

// Rests reports whether a tick that nothing has asked for would be wasted: nothing has changed since
// the last call, and every node that the latest tick reached is one that asks when it needs another.
func (t *Tree) Rests() bool {
	if t.CleansUp() || !t.Root().rests() {
		return false
	}
	state := t.Changes()
	same := state == t.restState
	t.restState = state
	return same
}

// Changes grows with each new result of a node, and each write to a key.
func (t *Tree) Changes() uint64 {
	count := t.changes
	for _, instance := range t.instances {
		for _, cell := range instance.Blackboard.cells {
			count += cell.Version()
		}
	}
	return count
}

// rests needs no declaration of a control or a decorator that only waits for running children.
func (n *Node) rests() bool {
	spec := n.element.Spec
	if spec.Kind.IsLeaf() {
		return spec.Steady && (spec.Kind == KindCondition || spec.Instant || n.last == Running)
	}
	for _, child := range n.children {
		if child.Visited() && (!child.rests() || !spec.Steady && child.last != Running) {
			return false
		}
	}
	return spec.Steady || n.last == Running
}
