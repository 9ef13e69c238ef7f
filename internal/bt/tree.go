package bt

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Tree is one runnable instance of a main tree, with all its subtrees.
type Tree struct {
	scope
	graft     *Graft  // the one that is attached
	nodes     []*Node // in UID order
	instances []*Instance
	clock     Clock
	oracle    Oracle // that clock, if it is one

	observers []*subscription
	tracers   int // how many of them hear Everything

	nodeTicks uint64 // ticks of single nodes so far; it orders them
	tickBegan uint64 // nodeTicks when the latest tick of the tree began
	// Likewise when the tick before it began, and when an action that took time last ended.
	lastTickBegan, actionEnded uint64
	holder                     *Node
	rounds                     int  // see MayLoop
	busy                       bool // a tick or a halt is under way
	stirred                    bool // it has been ticked since it was last halted
	halting                    bool
	cause                      string // of the halt that is under way
	err                        error  // of the tick or halt that is under way

	asking
	cleanUps  []*cleanUp // in the order of their halts
	onCleanUp func(CleanUp)

	tickTime time.Time // zero until a node asks

	wakeNow, wakeAsked bool
	wakeAt             time.Time
	onWake             func()

	changes, restState uint64 // see Rests

	saves                               bool
	progress, savedThrough, saveAwaited uint64
}

var errBusy = errors.New("the tree cannot be ticked, halted or closed from inside its own tick or halt")

// Tick ticks the root once. A root that has finished becomes Idle, and the next tick starts it again;
// Root().Reason() says why it ended as it did.
//
// If a node aborts or panics, everything that runs is halted, and Tick returns Failure and
// an [*Error]. The tree can be ticked again after that.
func (t *Tree) Tick() (Status, error) {
	if t.busy {
		return Failure, errBusy
	}
	if !t.isOpen() {
		return Failure, errNotOpen
	}
	t.beginTick()
	t.stirred, t.lastTickBegan, t.tickBegan = true, t.tickBegan, t.nodeTicks
	if t.CleansUp() {
		t.advanceAll()
	}
	root, result := t.Root(), Failure
	if t.err == nil {
		result = t.tickSafely(root)
	}
	if t.err == nil && result.Done() {
		root.Reset()
	}
	if t.err != nil {
		cause := errorCause(t.err)
		err := t.haltAll(cause)
		root.Say(cause)
		return Failure, err
	}
	t.busy = false
	return result, nil
}

// beginTick is also for a halt, which may tick a clean-up.
func (t *Tree) beginTick() {
	t.busy, t.wakeNow, t.wakeAsked, t.rounds, t.asking, t.holder = true, false, false, 0, asking{}, nil
	t.tickTime = time.Time{}
}

// endBusy returns the error of the tick or halt.
func (t *Tree) endBusy() error {
	err := t.err
	t.busy, t.halting, t.cause, t.err = false, false, "", nil
	return err
}

func errorCause(err error) string {
	headline, _, _ := strings.Cut(err.Error(), "\n")
	return "error: " + headline
}

// tickSafely turns an Abort or a panic at or under n into the tree's error.
func (t *Tree) tickSafely(n *Node) Status {
	defer func() {
		if panicked := recover(); panicked != nil {
			t.recovered(n.lastTicked(), panicked)
		}
	}()
	return n.Tick()
}

// lastTicked follows n's latest tick down as far as it went.
func (n *Node) lastTicked() *Node {
	if child := n.tickedBefore(n.tree.nodeTicks + 1); child != nil {
		return child.lastTicked()
	}
	return n
}

// Halt halts every running node, with cause as the reason, and leaves the whole tree Idle but for its clean-ups: see [Tree.CleansUp].
// An error, from an _onHalted script for instance, does not keep any node from being halted.
func (t *Tree) Halt(cause string) error {
	if t.busy {
		return errBusy
	}
	return t.haltAll(cause)
}

// Interrupt is [Tree.Halt] for one node and those under it. Its parent goes on, and finds it fresh.
func (n *Node) Interrupt(cause string) error {
	if n.tree.busy {
		return errBusy
	}
	return n.tree.haltWith(cause, func() {
		if !n.InCleanUp() {
			n.haltOrForget()
		}
	})
}

func (t *Tree) haltAll(cause string) error {
	return t.haltWith(cause, func() {
		if t.stirred {
			t.stirred = false
			t.Root().haltAll()
		}
	})
}

func (t *Tree) haltWith(cause string, halt func()) error {
	t.beginTick()
	t.halting, t.cause = true, cause
	halt()
	t.wakeNow, t.wakeAsked = t.CleansUp(), false
	return t.endBusy()
}

// Close halts the tree and its clean-ups, then runs the functions given to [Opening.OnClose], the latest first.
// Halt it before, to give a better cause. Closing it again does nothing.
func (t *Tree) Close() error {
	if t.busy {
		return errBusy
	}
	const cause = "the tree was closed"
	err := errors.Join(t.haltAll(cause), t.CutCleanUps(cause))
	t.release()
	return err
}

// ID returns the ID of the main tree.
func (t *Tree) ID() string { return t.instances[0].ID }

// Root returns the top node.
func (t *Tree) Root() *Node { return t.nodes[0] }

// Nodes returns every node, depth first, so that the node with UID u is at u-1. The slice must not be changed.
func (t *Tree) Nodes() []*Node { return t.nodes }

// Instances returns the main tree and then each subtree instance, depth first. The slice must not be changed.
func (t *Tree) Instances() []*Instance { return t.instances }

// Running returns the nodes that the tree waits for: the running leaves, and any running node
// without a running child, such as a Delay. The Reason of each says what it waits for.
func (t *Tree) Running() []*Node {
	var running []*Node
	isRunning := func(n *Node) bool { return n.status == Running }
	nodes := slices.Clip(t.nodes)
	for _, c := range t.cleanUps {
		if !c.branch.Attached() {
			nodes = c.branch.appendAll(nodes)
		}
	}
	for _, n := range nodes {
		if isRunning(n) && !slices.ContainsFunc(n.children, isRunning) {
			running = append(running, n)
		}
	}
	return running
}

// appendAll adds n and the nodes under it, but for further clean-ups.
func (n *Node) appendAll(nodes []*Node) []*Node {
	nodes = append(nodes, n)
	for _, child := range n.children {
		if !child.cleansUp {
			nodes = child.appendAll(nodes)
		}
	}
	return nodes
}
