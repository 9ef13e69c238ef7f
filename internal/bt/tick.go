package bt

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// unsteady is no status, so a node that expects it does the bookkeeping on its next tick.
const unsteady Status = 255

// Tick ticks the node. Only its parent's Behavior may call it; the root is ticked by [Tree.Tick].
func (n *Node) Tick() Status {
	n.tree.nodeTicks++
	n.ticked = n.tree.nodeTicks
	if n.resumes != Idle {
		n.wake()
	}
	result := n.behavior.Tick(n)
	if result == n.steady {
		n.status = result
	} else {
		n.settle(result)
	}
	return result
}

// settle records a result that is new, or that somebody wants to hear of even though it is not.
func (n *Node) settle(result Status) {
	if result == Idle || result > Skipped {
		n.Abort(fmt.Errorf("its tick returned %s", result))
	}
	status, last := n.status, n.last
	n.last, n.steady = result, unsteady
	if result == Running && last != Running {
		n.began = n.ticked
	} else if last == Running && result != Running {
		n.ended = n.ticked
		if n.tree.progress++; n.Kind() == KindAction {
			n.tree.actionEnded = n.ticked
		}
	}
	if result != Skipped && n.tree.tracers == 0 {
		n.steady = result
	}
	// A finished node that is skipped stays finished, as in BehaviorTree.CPP.
	if result != Skipped || !status.Done() {
		n.status = result
	}
	if last != result {
		if result == Failure {
			n.tellLater()
		}
		n.tree.changes++
		n.tree.notify(Changes, Transition{Node: n, From: last, To: result})
	}
	if status != n.status {
		n.tree.notify(Everything, Transition{Node: n, From: status, To: n.status})
	}
}

// Reset makes the node Idle. If it is running it is halted first, down to every running leaf,
// and the cause is its parent's own reason or else the sibling that was ticked last.
// Only its parent's Behavior may call it.
func (n *Node) Reset() {
	if n.status == n.steady && n.status != Running {
		n.status = Idle
	} else {
		n.reset()
	}
}

// ResetChildren resets every child, first to last.
func (n *Node) ResetChildren() {
	for _, child := range n.children {
		child.Reset()
	}
}

func (n *Node) reset() {
	switch {
	case n.resumes.Done():
		n.resumes = Idle
	case n.resumes != Idle:
		if !n.staysDormant() {
			n.forget()
		}
	case n.status == Idle, n.cleansUp:
	case n.status == Running && n.tree.halting:
		n.halt()
	case n.status == Running:
		n.haltBecause(n.parent.haltCause())
	case n.status == Skipped && !n.bypassed:
		n.forget()
	default:
		n.become(Idle)
	}
}

// haltBecause starts a halt from inside a tick. An error in the halt does not cut it short,
// but ends the tick once it is over.
func (n *Node) haltBecause(cause string) {
	t := n.tree
	halting, outer := t.halting, t.cause
	t.halting, t.cause = true, cause
	n.halt()
	t.halting, t.cause = halting, outer
	if t.err != nil && !halting {
		panic(aborted{})
	}
}

func (n *Node) halt() {
	t := n.tree
	t.protect(n, func() { n.behavior.Halt(n, t.cause) })
	n.ResetChildren()
	n.status, n.last, n.steady = Idle, Idle, unsteady
	n.Say(t.cause)
	t.progress++
	halted := Transition{Node: n, From: Running, To: Idle, Halted: true}
	t.notify(Changes, halted)
	t.notify(Everything, halted)
}

// haltAll visits every node, because after an error a running node may have a parent that is not.
func (n *Node) haltAll() {
	if !n.cleansUp {
		n.haltOrForget()
		for _, child := range n.children {
			child.haltAll()
		}
	}
}

func (n *Node) haltOrForget() {
	if n.status == Running {
		n.halt()
	} else {
		n.forget()
	}
}

// forget makes a node that is not running drop what it remembers of earlier ticks.
func (n *Node) forget() {
	if n.resumes = Idle; len(n.children) > 0 {
		n.tree.protect(n, func() { n.behavior.Halt(n, n.tree.cause) })
		n.ResetChildren()
	}
	n.become(Idle)
}

func (n *Node) become(status Status) {
	if from := n.status; from != status {
		n.status = status
		n.tree.notify(Everything, Transition{Node: n, From: from, To: status})
	}
}

// MaxRounds is how many rounds all the loops of a tree together may repeat in one tick.
const MaxRounds = 1000

// MayLoop is asked by a node that is about to tick a child again within one tick. If the answer
// is no, the node returns Running and goes on in the next tick, which has been asked for.
// So no tree can spin for ever inside a tick.
func (n *Node) MayLoop() bool {
	t := n.tree
	if t.oracle != nil && t.rounds < MaxRounds && t.oracle.RunsOut(n) {
		t.rounds = MaxRounds
	}
	if t.rounds++; t.rounds <= MaxRounds {
		return true
	}
	n.WakeNow()
	return false
}

// Error is an error of one node, met while a tree was built, ticked or halted.
type Error struct {
	Element *Element
	Node    *Node // nil if it was met while the node was built
	Err     error
}

// Error returns "file:line: name: what went wrong".
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s: %v", e.Element.File, e.Element.Line, e.Element.Name, e.Err)
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// aborted unwinds the controls above a node that has met an error, so that none has to check for one.
type aborted struct{}

// Abort ends the tick with an error: everything that runs is halted, and [Tree.Tick] returns it.
// It is for a tree that is wrong; a task that went wrong is a Failure.
// Abort does not return, and may be called only from Tick or Halt.
func (n *Node) Abort(err error) {
	n.tree.fail(n, err)
	panic(aborted{})
}

// protect runs f and turns an Abort or a panic in it into the tree's error.
func (t *Tree) protect(n *Node, f func()) {
	defer func() { t.recovered(n, recover()) }()
	f()
}

// recovered keeps a bug in one node from leaving the others running.
func (t *Tree) recovered(n *Node, panicked any) {
	if panicked != nil && panicked != any(aborted{}) {
		t.fail(n, fmt.Errorf("panic: %v\n%s", panicked, debug.Stack()))
	}
}

func (t *Tree) fail(n *Node, err error) {
	if err = (&Error{n.element, n, err}); t.err != nil {
		err = errors.Join(t.err, err)
	}
	t.err = err
}
