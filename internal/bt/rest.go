package bt

// Rests reports whether a tick that nothing has asked for would be wasted: nothing has changed since
// the last call, and every node that the latest tick reached is one that asks when it needs another.
func (t *Tree) Rests() bool {
	if t.CleansUp() || !t.Root().rests() {
		return false
	}
	state := t.changes
	for _, instance := range t.instances {
		for _, cell := range instance.Blackboard.cells {
			state += cell.Version()
		}
	}
	same := state == t.restState
	t.restState = state
	return same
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
