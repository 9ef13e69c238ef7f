package bt

import "time"

// This file lets a leaf that has to wait for its answer guard a running branch. A reactive node ticks such a leaf
// afresh on every tick, and a RUNNING would halt that branch. So the leaf repeats its last answer while it gets the next.

// AskGap is the time between an answer and the next question, for a leaf whose answer stands.
const AskGap = 100 * time.Millisecond

// recheck describes the tick of a branch that comes before a running one. It lasts no longer than that tick.
type recheck struct {
	branch *Node         // nil if there is none
	since  uint64        // answers that were given after this count have let the later branch run
	limit  time.Duration // the shortest that was given to Within on the way down, or 0
}

// asking is what the leaves that ask have done in the tick under way.
type asking struct {
	recheck
	awaited, missed uint64 // the values of ticked of the last that waited for an answer, and that got none
	unanswered      bool   // a reactive node has gone by a result that was no answer, or whose renewal is late
}

// Question is the state of a leaf that has the trait Asks. Each tick of the leaf ends in one of Await, Give and Miss.
type Question struct{ given uint64 }

// Stands reports whether a fresh leaf is to give its last answer again. That is so only while a later branch runs
// because of it, and so never after a halt or on a new round. limit, unless it is 0, is how long the next may take.
func (q *Question) Stands(n *Node) (limit time.Duration, stands bool) {
	r := n.tree.recheck
	if r.branch == nil || q.given < r.since || q.given >= r.branch.ticked {
		return 0, false
	}
	for ; n != r.branch.parent; n = n.parent {
		if n.element.Spec.Loops() { // each of its rounds is a question of its own
			return 0, false
		}
	}
	return r.limit, true
}

// Lasts reports whether the tick before this one gave the answer, and no action has ended since.
// A condition may then give it again, so that a tree which only waits does not flicker. In a loop, each round asks anew.
func (q *Question) Lasts(n *Node) bool {
	if t := n.tree; q.given <= max(t.lastTickBegan, t.actionEnded) || q.given > t.tickBegan {
		return false
	}
	for n != nil && !n.element.Spec.Repeats && !n.element.Spec.Tallies {
		n = n.parent
	}
	return n == nil
}

// Await returns Running, for a leaf that has no answer yet.
func (q *Question) Await(n *Node) Status {
	q.given, n.tree.awaited = 0, n.ticked
	return Running
}

// Give notes that the result of this tick is an answer.
func (q *Question) Give(n *Node) { q.given = n.ticked }

// Miss notes that the leaf fails for want of an answer. Under a reactive node, nothing sets off on that.
func (q *Question) Miss(n *Node) { q.given, n.tree.missed = 0, n.ticked }

// Late notes that the next answer should have come by now. What runs goes on, but nothing sets off on the last one.
func (*Question) Late(n *Node) { n.tree.unanswered = true }

// Within calls tick for a node that gives its child only so much time, which then also holds for an answer that is renewed. 0 is no limit.
func (n *Node) Within(limit time.Duration, tick Func) Status {
	r := &n.tree.recheck
	outer := r.limit
	if limit > 0 && (outer == 0 || limit < outer) {
		r.limit = limit
	}
	result := tick(n)
	r.limit = outer
	return result
}

// rechecked wraps the behavior of a child of a reactive node, if a leaf that asks is at or under it.
type rechecked struct {
	Behavior
	since   uint64 // when the latest tick began that did not go on from a wait for an answer
	waiting bool   // for an answer
}

func (r *rechecked) Tick(n *Node) Status {
	t := n.tree
	outer := t.recheck
	if n.laterRuns() {
		t.recheck = recheck{branch: n, since: max(r.since, 1)}
	}
	if !r.waiting || n.Fresh() {
		r.since = n.ticked
	}
	result := r.Behavior.Tick(n)
	t.recheck, r.waiting = outer, result == Running && t.awaited >= n.ticked
	if result != Running && t.missed >= n.ticked {
		t.unanswered = true
		n.WakeAt(n.Now().Add(AskGap))
	}
	return result
}

func (r *rechecked) Explain(n *Node) string { return explanation(r.Behavior, n) }

// laterRuns searches from the end, where the work is.
func (n *Node) laterRuns() bool {
	siblings := n.parent.children
	for i := len(siblings) - 1; i > int(n.index); i-- {
		if siblings[i].status == Running {
			return true
		}
	}
	return false
}

// rechecks reports whether n is ticked anew while a later sibling runs, and would halt that by running itself.
func (n *Node) rechecks() bool {
	if n.parent == nil {
		return false
	}
	switch p := n.parent.element; {
	case p.Spec.Reactive:
		return int(n.index) < len(p.Children)-1
	case p.Spec.Rechecks && p.Spec.Branches != nil:
		return n.index == 0
	}
	return false
}
