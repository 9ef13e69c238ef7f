package bt

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// This file runs the branches that a halt has left to finish. They are the only nodes that run under a parent that may not.

// MaxCleanUp is how long a clean-up may run after a halt.
const MaxCleanUp = time.Minute

// cleanUp is a branch that the tree ticks itself, until it ends.
type cleanUp struct {
	branch *Node
	halted uint64 // the count of node ticks at the halt
	begun  bool   // it does not begin before those inside its parent have ended
	limit  Timer
}

// CleanUp tells of a clean-up that a halt has left to finish, and later of its end.
type CleanUp struct {
	Of     *Node  // the node that was halted
	Result Status // Running at the halt; then the branch's, or Idle if it was cut short
	Reason string // the cause of the halt, or why it failed or was cut short
}

// OnCleanUp sets the function that hears of clean-ups, in the manner of an [Observer].
func (t *Tree) OnCleanUp(f func(CleanUp)) { t.onCleanUp = f }

// CleanUp is for the Halt of a node that has the trait CleansUp. It halts the other children, and has the last run to its end,
// from where it is. Until then Reset leaves that child alone, and the node must not tick it: see [Node.AwaitsCleanUp].
func (n *Node) CleanUp() {
	t, last := n.tree, len(n.children)-1
	for _, child := range n.children[:last] {
		if child.Reset(); t.err != nil {
			child.haltAll()
		}
	}
	n.BeginCleanUp(t.cause)
}

// BeginCleanUp is CleanUp for a node that runs on, and so leaves the other children as they are.
func (n *Node) BeginCleanUp(cause string) {
	t := n.tree
	c := &cleanUp{branch: n.children[len(n.children)-1], halted: t.nodeTicks}
	c.branch.cleansUp = true
	t.cleanUps = append(t.cleanUps, c)
	t.tell(c, Running, cause)
	t.advance(c)
}

// CleansUp reports whether a clean-up has yet to end anywhere in the tree, or in a graft that has left it.
func (t *Tree) CleansUp() bool { return len(t.cleanUps) > 0 }

// CleansUp reports whether one of the graft's own has yet to end. It must not be closed until then.
func (g *Graft) CleansUp() bool { return g.Root().cleansUpBelow() }

func (n *Node) cleansUpBelow() bool {
	return slices.ContainsFunc(n.tree.cleanUps, func(c *cleanUp) bool { return c.branch.parent.Under(n) })
}

// InCleanUp reports whether n is part of a clean-up that a halt has left to finish.
func (n *Node) InCleanUp() bool {
	for n != nil && n.tree.CleansUp() {
		if n.cleansUp {
			return true
		}
		n = n.parent
	}
	return false
}

// AwaitsCleanUp reports whether a clean-up under n has yet to end, and then says so.
func (n *Node) AwaitsCleanUp() bool {
	waits := n.cleansUpBelow()
	if waits {
		n.Say(n.Name() + " waits for a clean-up to end")
	}
	return waits
}

// CleansUpFor returns the nearest node whose clean-up n would be part of after a halt, or nil. A constructor may ask.
func (n *Node) CleansUpFor() *Node {
	for ; n.parent != nil; n = n.parent {
		if p := n.parent.element; p.Spec.CleansUp != nil && int(n.index) == len(p.Children)-1 && p.Spec.CleansUp(p) {
			return n.parent
		}
	}
	return nil
}

// FollowsCleanUp reports whether n has to wait before it acts: a clean-up could undo an action, or may yet read a key that a loop writes.
func (n *Node) FollowsCleanUp() bool {
	t := n.tree
	return t.CleansUp() && t.branch == nil && !n.InCleanUp() && slices.ContainsFunc(t.cleanUps, func(c *cleanUp) bool { return !c.spares(n) })
}

// spares reports whether n is in a higher branch, or in one that was running beside the halted one.
func (c *cleanUp) spares(n *Node) bool {
	for n.parent != nil && !c.branch.Under(n.parent) {
		n = n.parent
	}
	fork, halted := n.parent, c.branch
	if fork == nil {
		return false
	}
	for halted.parent != fork {
		halted = halted.parent
	}
	s := fork.element.Spec
	return (s.Reactive || s.Rechecks) && n.index < halted.index || s.Parallel && n.index != halted.index && fork.status == Running && fork.began <= c.halted
}

// TickCleanUps ticks only the clean-ups, for a tree that has been halted. [Tree.Tick] includes it.
// An error ends the clean-up that met it.
func (t *Tree) TickCleanUps() error {
	if t.busy {
		return errBusy
	}
	t.beginTick()
	t.advanceAll()
	return t.endBusy()
}

// CutCleanUps halts the clean-ups. One that has not begun gets a single tick first.
func (t *Tree) CutCleanUps(cause string) error {
	if t.busy {
		return errBusy
	}
	t.busy = true
	for t.CleansUp() {
		if c := t.cleanUps[slices.IndexFunc(t.cleanUps, (*cleanUp).mayRun)]; c.begun || t.advance(c) {
			t.end(c, Idle, cause)
		}
	}
	return t.endBusy()
}

// mayRun is true of at least one of a tree's.
func (c *cleanUp) mayRun() bool {
	return c.branch.status == Running || !slices.ContainsFunc(c.branch.tree.cleanUps, func(other *cleanUp) bool {
		return other != c && other.branch.Under(c.branch.parent)
	})
}

// advanceAll goes from the inside out, which is the order of the halts.
func (t *Tree) advanceAll() {
	for _, c := range slices.Clone(t.cleanUps) {
		if c.begun && c.limit.Expired(c.branch) {
			t.end(c, Idle, fmt.Sprintf("it had not ended after %v", MaxCleanUp))
		} else {
			t.advance(c)
		}
	}
}

// advance ticks a clean-up, if it may run, apart from the tick or halt that is under way.
func (t *Tree) advance(c *cleanUp) (goesOn bool) {
	if !c.mayRun() {
		return true
	}
	if !c.begun {
		c.begun = true
		c.limit.Start(c.branch, MaxCleanUp)
	}
	halting, outer, earlier := t.halting, t.recheck, t.err
	t.halting, t.recheck, t.err = false, recheck{}, nil
	result := t.tickSafely(c.branch)
	switch {
	case t.err != nil:
		t.end(c, Idle, errorCause(t.err))
	case result == Failure:
		t.end(c, result, c.branch.Account())
	case result != Running:
		t.end(c, result, "")
	}
	if t.halting, t.recheck = halting, outer; earlier != nil {
		t.err = errors.Join(earlier, t.err)
	}
	return c.branch.cleansUp
}

func (t *Tree) end(c *cleanUp, result Status, reason string) {
	halting, outer := t.halting, t.cause
	t.halting, t.cause, c.branch.cleansUp = true, reason, false
	t.cleanUps = slices.DeleteFunc(t.cleanUps, func(other *cleanUp) bool { return other == c })
	if result == Idle {
		c.branch.haltAll()
	} else {
		c.branch.Reset()
	}
	t.halting, t.cause = halting, outer
	t.wakeNow = t.wakeNow || t.CleansUp() // another may have waited for it
	t.tell(c, result, reason)
}

func (t *Tree) tell(c *cleanUp, result Status, reason string) {
	if t.onCleanUp != nil {
		t.onCleanUp(CleanUp{c.branch.parent, result, reason})
	}
}
