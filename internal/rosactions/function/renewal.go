package function

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions/bind"
)

// This file calls a function again while its last answer stands.

const (
	// eagerGap is the least time between two calls for inputs that have changed.
	eagerGap   = 5 * time.Millisecond
	maxHurried = 10
	// forsakenAfter is how long such a call goes on once no tick comes for its answer.
	forsakenAfter = 3 * bt.AskGap
)

// renewal is what a leaf that is asked keeps between its runs.
type renewal struct {
	bind.Renewal
	eager      bool // it writes nothing, so it cannot set itself off
	gap, least bt.Timer
	givenAt    time.Time // on the loop's clock
	// onlyWriters are the writers, but with one that writes nothing for a key that is also an input.
	onlyWriters []*bt.Writer

	pause   bt.Timer // before the next run
	hurried int      // questions in a row that came straight after the same one
	silence string   // why it has no answer, while it holds the tree for that
}

// pace slows a condition that a loop is waiting on, since a function may be dear.
func (l *leaf) pace(n *bt.Node) {
	if l.hurried++; !l.Condition || l.last == nil || l.set.loop.Now().Sub(l.givenAt) > eagerGap || l.changedSince(l.last) {
		l.hurried = 0
	}
	if l.pause.Start(n, 0); l.hurried > maxHurried {
		l.pause.Start(n, bt.AskGap)
	}
}

// missed ends a run that gave no answer. Where a failure would let other work go on, the leaf runs instead, and asks again.
func (l *leaf) missed(n *bt.Node) bt.Status {
	if !n.FailureOpensWay() {
		l.Miss(n)
		return bt.Failure
	}
	if l.silence == "" && l.last.outcome.Trace == "" {
		l.set.logError(n.Name()+" has no answer", l.last.outcome)
	}
	l.setSilence("it has no answer: " + l.failure)
	n.Say(l.silence)
	l.pause.Start(n, bt.AskGap)
	return l.Await(n)
}

func (l *leaf) setSilence(why string) {
	if (why == "") != (l.silence == "") {
		l.set.silent = slices.DeleteFunc(l.set.silent, func(other *leaf) bool { return other == l })
		if why != "" {
			l.set.silent = append(l.set.silent, l)
		}
	}
	l.silence = why
}

func (l *leaf) answered(n *bt.Node, r *Run) {
	l.setSilence("")
	l.Answered(l.set.loop.Now().Sub(r.began))
	l.gap.Start(n, bt.AskGap)
	if l.least.Start(n, 0); l.eager && l.changedSince(r) {
		l.least.Start(n, eagerGap)
	}
	l.give(n)
}

func (l *leaf) give(n *bt.Node) {
	l.Give(n)
	l.givenAt = l.set.loop.Now()
}

// stands adds, for a condition, the answer of a moment ago to the same question. A guard that holds may always go on doing so.
func (l *leaf) stands(n *bt.Node) (limit time.Duration, stands bool) {
	if limit, stands = l.Stands(n); stands || !l.Condition {
		return limit, stands
	}
	return 0, l.Lasts(n) && !l.forsaken() && (n.Element().Spec.Guard && l.failure == "" || !l.changedSince(l.last))
}

func (l *leaf) forsaken() bool { return l.set.loop.Now().Sub(l.givenAt) >= forsakenAfter }

func (l *leaf) changedSince(r *Run) bool {
	for i, reader := range l.readers {
		if was := r.inputs[i]; reader.Version() != was.version && !script.Identical(reader.Value(), was.value) {
			return true
		}
	}
	return false
}

// renew is the tick of a leaf whose answer stands. It runs, and so halts a later branch, only if the next will not come.
func (l *leaf) renew(n *bt.Node, limit time.Duration) bt.Status {
	if l.run == nil && (l.gap.Expired(n) || l.eager && l.changedSince(l.last) && l.least.Expired(n)) {
		l.begin()
	}
	if l.run != nil {
		if l.advance(n) {
			return l.conclude(n)
		}
		if l.Overdue(n, l.set.loop.Now().Sub(l.run.began), limit) {
			return l.Await(n)
		}
		n.WakeAt(n.Now().Add(bt.AskGap))
	}
	if l.writes() != l.written { // another node has used its keys
		l.write(n, l.onlyWriters)
	}
	l.give(n)
	return bind.Finish(n, l.reason, l.failure)
}

// watch halts a run whose leaf is no longer ticked. The engine will not, unless every node from the root to it is running.
func (l *leaf) watch(r *Run) {
	l.set.loop.After(bt.AskGap, func() {
		idle := l.node
		for idle != nil && idle.Status() == bt.Running {
			idle = idle.Parent()
		}
		switch {
		case l.run != r || r.outcome != nil || idle == nil || l.node.InCleanUp():
		case l.node.Visited() && (idle != l.node || !l.forsaken()):
			l.watch(r)
		default:
			l.stop("its answer is no longer wanted")
		}
	})
}
