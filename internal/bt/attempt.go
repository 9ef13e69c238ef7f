package bt

import "slices"

// Attempt runs the child of a node that has the trait Tallies, and tells a failure from one that a guard has caused.
type Attempt struct {
	// holder is the guard that the child last waited for, and hinderer one that has ended its run, and must let go before the next.
	holder, hinderer *Node
	// checks are ticked in turn to learn whether it has. The last is the hinderer.
	checks []*Node
	next   int
	gap    Timer // between two rounds of those, if they take time
}

// Tick ticks n's child, and resets it unless it runs on. If a guard has made it fail, that is returned too,
// and the child is not started again for as long as the guard holds.
func (a *Attempt) Tick(n *Node) (_ Status, hinderer *Node) {
	if a.hinderer != nil && a.stillHindered(n) {
		return Failure, a.hinderer
	}
	child := n.Child()
	result := child.Tick()
	if a.hinderer, a.checks = nil, nil; result == Running {
		if guard := n.HeldBelow(); !child.AwaitsCleanUp() || guard != nil {
			a.holder = guard
		}
		return Running, nil
	}
	if result == Failure {
		if a.hinderer = child.Hinderer(); a.holder != nil && a.holder.Last() == Success { // as when a Timeout ends the wait
			a.hinderer = a.holder
		}
	}
	child.Reset()
	if a.holder, a.next = nil, 0; a.hinderer != nil {
		a.checks = append(a.hinderer.feeders(child), a.hinderer)
	}
	return result, a.hinderer
}

// stillHindered ticks the guard by itself, while the branch that it stands in is idle, so that the steps before it are not done again.
func (a *Attempt) stillHindered(n *Node) bool {
	if !a.gap.Expired(n) {
		return true
	}
	var result Status
	for ; a.next < len(a.checks); a.next++ {
		if result = a.checks[a.next].Tick(); result == Running {
			return true
		}
		a.checks[a.next].Reset()
	}
	if a.next = 0; result == Success && a.hinderer.element.Asks() {
		a.gap.Start(n, AskGap)
	}
	return result == Success
}

// feeders lists, for a guard under top that knows only what its ports tell it, the nodes that keep those up to date:
// the checks before it that a reactive node would tick again, and the instant leaves before it that write one of its keys.
func (n *Node) feeders(top *Node) (nodes []*Node) {
	feeds := func(leaf *Node) bool {
		return leaf.element.Spec.Instant && slices.ContainsFunc(leaf.element.Bindings, func(b Binding) bool {
			return b.Key != "" && b.Port.Dir == Out && n.reads(leaf.Blackboard().Cell(b.Key))
		})
	}
	for on := n; on != top && n.element.Asks(); on = on.parent {
		for _, earlier := range slices.Backward(on.parent.children[:on.index]) {
			if on.parent.element.Spec.Reactive && earlier.OnlyAsks() || feeds(earlier) {
				nodes = append(nodes, earlier)
			}
		}
	}
	slices.Reverse(nodes)
	return nodes
}

// Remember gives out all of an attempt, to a memory that is Whole.
func (a *Attempt) Remember(m *Memory) {
	m.Below("holder", &a.holder)
	m.Below("hinderer", &a.hinderer)
	m.Count("check", &a.next)
	if m.Timer("gap", &a.gap, AskGap); m.taking {
		if a.checks = nil; a.hinderer != nil {
			a.checks = append(a.hinderer.feeders(m.node.Child()), a.hinderer)
		}
	}
}

// Halt is for the node's own.
func (a *Attempt) Halt() {
	if a.holder = nil; a.next < len(a.checks) {
		a.checks[a.next].Reset()
	}
	a.next = 0
}
