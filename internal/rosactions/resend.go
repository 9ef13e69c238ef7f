package rosactions

import (
	"slices"
	"time"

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
	Doc: "When to resend a goal that has already succeeded. A leaf that does not resend succeeds at once. " +
		"With if_new: after the goal's key is written again, or an earlier node in its sequence has failed. " +
		"With if_moved: also after another leaf has used its resource. " +
		`With "auto": as if_moved if the leaf is the only action of its branch, and has only fallbacks, subtrees, sequences of conditions and pass-through decorators above it; ` +
		"elsewhere on every run, paced by retry_delay.",
}

// at settles auto for a leaf's place in its tree. A leaf that is all the work of its branch, and that no loop or choice
// leads to, runs again only because the root does, and so states where the robot should be.
func (r resend) at(n *bt.Node) resend {
	if r != resendAuto {
		return r
	}
	for ; n.Element().Guards.Results() == 0; n = n.Parent() {
		if n.IsRoot() {
			return resendIfMoved
		}
		p := n.Parent().Element()
		ofChecks := p.Spec.Sequence && !otherWork(p.Children, n.Index())
		if plain := p.Spec.Fallback || p.Spec.Kind == bt.KindSubTree || p.Spec.PassesThrough || ofChecks; !plain || p.Spec.Repeats {
			break
		}
	}
	return resendAlways
}

// otherWork reports whether any sibling but the i-th acts. It starts beside that one, so that a long sequence is not searched anew for each of its leaves.
func otherWork(siblings []*bt.Element, i int) bool {
	for _, e := range slices.Backward(siblings[:i]) {
		if acts(e) {
			return true
		}
	}
	return slices.ContainsFunc(siblings[i+1:], acts)
}

// Of the quick rounds in a row, the first few send their goal, and after those one in so many.
const quickRoundsSent, quickRoundsPerGoal = 5, 8

// pace slows a leaf that comes round to a goal that it has reached within delay of its last round. The wait is never longer,
// since a Timeout around the leaf counts it. The pace outlives a halt, or a Timeout in a loop would undo it.
type pace struct {
	delay     time.Duration // 0 for no limit
	timer     bt.Timer      // from the start of the last round
	succeeded bool          // that round
	quick     bool          // this run has had to wait
	rounds    int           // in a row that were quick
}

// waits reports whether it is too early for another round, and then asks for a tick when it no longer is.
func (p *pace) waits(n *bt.Node) bool {
	early := p.succeeded && !p.timer.Expired(n)
	p.quick = p.quick || early
	return early
}

// skips begins a round, and reports whether it is to succeed without a goal. It may only if the last goal still stands.
func (p *pace) skips(n *bt.Node, stands bool) bool {
	if p.rounds++; !p.quick || !stands {
		p.rounds = 0
	}
	p.timer.Start(n, p.delay)
	p.quick, p.succeeded = false, p.rounds > quickRoundsSent && (p.rounds-quickRoundsSent)%quickRoundsPerGoal != 0
	return p.succeeded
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
