package bt

import "cmp"

// note is what a node said about its latest tick.
type note struct {
	at     uint64 // the value of Node.ticked that it belongs to
	text   string
	blamed *Node
}

// Say gives the reason for the result of the tick under way, or what the node waits for.
// It holds until the node's next tick, and comes before what an [Explainer] would say.
//
// A leaf says only the detail ("0.32 m < 0.5 m"); its name and result are added where needed.
// A node with children says a whole sentence ("Timeout expired after 5s"), and only if it, rather
// than a child, decided. It speaks before it resets a child, as that is the cause of the halt.
//
// Text that would have to be formatted on every tick belongs in an Explainer.
func (n *Node) Say(reason string) { n.note = note{at: n.ticked, text: reason} }

// Fail says why, and returns Failure.
func (n *Node) Fail(reason string) Status {
	n.Say(reason)
	return Failure
}

// Blame names the child that decided the tick under way, if it is not the one ticked last.
func (n *Node) Blame(child *Node) { n.note = note{at: n.ticked, blamed: child} }

// Reason returns why the node's last tick ended as it did, what it waits for, or why it was halted.
// For a leaf that is the detail alone, which may be "". For any other node it is the
// [Node.Account] of the node that decided, so the root tells why the tree failed.
func (n *Node) Reason() string {
	if own := n.ownReason(); own != "" {
		return own
	}
	child := n.decidingChild()
	if child == nil {
		return ""
	}
	// What a guard led to says little without the guard.
	if guard := n.guardBefore(child); guard != nil && n.last == Success {
		return guard.Account() + ", then " + child.Account()
	}
	return child.Account()
}

// Account returns a sentence on the node's last tick that names the leaf that decided it,
// such as "CheckObstacle succeeded (0.32 m < 0.5 m)".
func (n *Node) Account() string {
	reason := n.Reason()
	if reason != "" && len(n.children) > 0 {
		return reason
	}
	return n.sentence(reason)
}

// Decider returns the node, at or under n, whose own result or reason decided n's last tick.
func (n *Node) Decider() *Node {
	if child := n.decidingChild(); child != nil && n.ownReason() == "" {
		return child.Decider()
	}
	return n
}

// verbs tell a node's last result.
var verbs = [...]string{Idle: " was halted", Running: " is running", Success: " succeeded", Failure: " failed", Skipped: " was skipped"}

func (n *Node) sentence(detail string) string {
	verb := verbs[n.last]
	if n.ticked == 0 {
		verb = " has not been ticked"
	}
	if detail == "" {
		return n.Name() + verb
	}
	return n.Name() + verb + " (" + detail + ")"
}

func (n *Node) ownReason() string {
	if n.note.at == n.ticked && n.note.text != "" {
		return n.note.text
	}
	if n.ticked == 0 {
		return ""
	}
	return explanation(n.behavior, n)
}

// explanation is what n's behavior says of it, or "" if that is no Explainer.
func explanation(b Behavior, n *Node) string {
	if e, ok := b.(Explainer); ok {
		return e.Explain(n)
	}
	return ""
}

func (n *Node) decidingChild() *Node {
	if n.note.at == n.ticked && n.note.blamed != nil {
		return n.note.blamed
	}
	return n.tickedBefore(n.tree.nodeTicks + 1)
}

// tickedBefore returns the last child that n's latest tick reached before the given count, or nil.
func (n *Node) tickedBefore(count uint64) *Node {
	var last *Node
	since := n.ticked
	for _, child := range n.children {
		if since < child.ticked && child.ticked < count {
			last, since = child, child.ticked
		}
	}
	return last
}

// guardBefore returns the last guard that succeeded before child in n's latest tick, or nil.
func (n *Node) guardBefore(child *Node) (guard *Node) {
	for _, c := range n.children {
		if n.ticked < c.ticked && c.ticked < child.ticked && c.element.Spec.Guard && c.last == Success {
			guard = c
		}
	}
	return guard
}

// haltCause says why n, in the middle of its tick, halts a child.
func (n *Node) haltCause() string {
	if own := n.ownReason(); own != "" {
		return own
	}
	winner := n.decidingChild()
	switch {
	case winner == nil:
		return n.Name() + " no longer needs it"
	case winner.last != Running:
		return winner.Account()
	}
	// A branch that has started to run: name the result that opened the way for it, if there is one.
	takesOver := winner.Decider().Name() + " takes over"
	for branch := winner; ; {
		next := branch.decidingChild()
		if next == nil {
			return takesOver
		}
		if trigger := cmp.Or(branch.guardBefore(next), branch.tickedBefore(next.ticked)); trigger != nil && trigger.last.Done() {
			return trigger.Account() + ", so " + takesOver
		}
		branch = next
	}
}
