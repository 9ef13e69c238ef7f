package rosactions

import (
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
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
	Name: "resend", Type: bind.Choice(resendAlways, resendIfNew, resendIfMoved, resendAuto), Default: string(resendAlways),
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

func isSequence(n *bt.Node) bool { return n.Element().Spec.Sequence }

// inSequenceAfter reports whether n, or a node above it, comes after a node of some kind in a sequence.
func inSequenceAfter(n *bt.Node, is func(*bt.Node) bool) bool {
	for ; n.Parent() != nil; n = n.Parent() {
		if siblings := n.Parent().Children(); isSequence(n.Parent()) && slices.ContainsFunc(siblings[:max(0, slices.Index(siblings, n))], is) {
			return true
		}
	}
	return false
}

// precedes returns a test of whether a node is, or is part of, one that stands before n in a sequence.
func precedes(n *bt.Node) func(*bt.Node) bool {
	return func(other *bt.Node) bool { return inSequenceAfter(n, other.Under) }
}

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
		if t.To == bt.Failure && sequence != nil && isSequence(sequence) && leaf.Under(sequence) && !leaf.Under(t.Node) && t.Node.UID() < leaf.UID() {
			f()
		}
	}))
}
