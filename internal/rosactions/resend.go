package rosactions

import (
	"slices"
	"strings"

	"bt_executor/internal/bt"
)

// resend says when a goal that has succeeded is sent again by a later run of its leaf.
type resend string

const (
	resendAlways  resend = "always"
	resendIfNew   resend = "if_new"
	resendIfMoved resend = "if_moved"
	resendAuto    resend = "auto"
)

var resendPort = bt.Port{
	Name: "resend", Type: choice(resendAlways, resendIfNew, resendIfMoved, resendAuto), Default: string(resendAlways),
	Doc: "When a later run sends a goal that has succeeded, rather than succeed at once. " +
		"`if_new`: once its key is written again, or a node before it in a sequence has failed. " +
		"`if_moved`: also once another leaf has used its resource. " +
		"`auto`: `always` in a loop or as one of several steps, and otherwise `if_moved`.",
}

// at settles auto for a leaf's place in its tree. A leaf that is all the work of its branch, under
// nothing but fallbacks, runs again only because the root does, and so states where the robot should be.
func (r resend) at(n *bt.Node) resend {
	if r != resendAuto {
		return r
	}
	for ; !n.IsRoot(); n = n.Parent() {
		p := n.Parent()
		otherWork := func(e *bt.Element) bool { return e != n.Element() && acts(e) }
		switch {
		case strings.HasSuffix(p.Type(), "Fallback"), p.Kind() == bt.KindSubTree:
		case slices.Contains([]string{"ForceSuccess", "ForceFailure", "Inverter", "Timeout"}, p.Type()):
		case isSequence(p) && !slices.ContainsFunc(p.Element().Children, otherWork):
		default:
			return resendAlways
		}
	}
	return resendIfMoved
}

// KeepReached tells a tree that replaces another which of its goals have been reached: those that
// a leaf of the same name had reached there, and would not have sent again.
func (e *Env) KeepReached(old, tree *bt.Tree) {
	heirs := e.senders.in(tree)
	for _, was := range e.senders.where(func(n *bt.Node) bool { return n.Tree() == old }) {
		if was.draft.refresh() || !was.stillReached() {
			continue
		}
		for _, g := range heirs {
			if g.request.Owner != was.request.Owner || g.request.Action != was.request.Action {
				continue
			}
			if g.draft.refresh(); same(g.draft.message, was.draft.message) {
				g.reached, g.reachedAt, g.arrival = true, g.draft.writes, was.arrival
				if e.lastUser[g.resource()] == was {
					e.lastUser[g.resource()] = g
				}
			}
		}
	}
}

func isSequence(n *bt.Node) bool { return n.Element().Spec.Sequence }

// before returns the nodes that stand before n, or before a node above it, in a sequence.
func before(n *bt.Node) (earlier []*bt.Node) {
	for ; n.Parent() != nil; n = n.Parent() {
		if siblings := n.Parent().Children(); isSequence(n.Parent()) {
			earlier = append(earlier, siblings[:max(0, slices.Index(siblings, n))]...)
		}
	}
	return earlier
}

// follows reports whether other is, or is part of, a node that stands before n in a sequence.
func follows(n, other *bt.Node) bool { return slices.ContainsFunc(before(n), other.Under) }

// acts reports whether e is, or may lead to, an action.
func acts(e *bt.Element) bool {
	return e.Spec.Kind == bt.KindAction || e.Call != nil || slices.ContainsFunc(e.Children, acts)
}

// onGuardFailure calls f whenever a node fails that stands before the leaf in a sequence,
// which ends the occasion that the leaf last ran for.
func onGuardFailure(c *bt.Config, f func()) {
	leaf := c.Node
	c.OnClose(leaf.Tree().Observe(bt.Changes, func(t bt.Transition) {
		sequence := t.Node.Parent()
		if t.To != bt.Failure || sequence == nil || !isSequence(sequence) {
			return
		}
		for n := leaf; n != nil; n = n.Parent() {
			if n.Parent() == sequence && t.Node.UID() < n.UID() {
				f()
			}
		}
	}))
}
