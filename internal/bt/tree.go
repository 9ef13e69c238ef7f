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

	observers []*subscription
	tracers   int // how many of them hear Everything

	nodeTicks uint64 // ticks of single nodes so far; it orders them
	tickBegan uint64 // nodeTicks when the latest tick of the tree began
	holder    *Node
	rounds    int  // see MayLoop
	busy      bool // a tick or a halt is under way
	stirred   bool // it has been ticked since it was last halted
	halting   bool
	cause     string // of the halt that is under way
	err       error  // of the tick or halt that is under way

	wakeNow, wakeAsked bool
	wakeAt             time.Time
	onWake             func()

	changes, restState uint64 // see Rests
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
	t.busy, t.stirred, t.wakeNow, t.wakeAsked = true, true, false, false
	t.tickBegan, t.rounds, t.holder = t.nodeTicks, 0, nil
	result := t.tickRoot()
	if t.err != nil {
		headline, _, _ := strings.Cut(t.err.Error(), "\n")
		err := t.haltAll("error: " + headline)
		t.Root().Say("error: " + headline)
		return Failure, err
	}
	t.busy = false
	return result, nil
}

func (t *Tree) tickRoot() Status {
	defer func() {
		if panicked := recover(); panicked != nil {
			t.recovered(t.lastTicked(), panicked)
		}
	}()
	root := t.Root()
	result := root.Tick()
	if result.Done() {
		root.Reset()
	}
	return result
}

func (t *Tree) lastTicked() *Node {
	return t.nodes[slices.IndexFunc(t.nodes, func(n *Node) bool { return n.ticked == t.nodeTicks })]
}

// Halt halts every running node, with cause as the reason, and leaves the whole tree Idle.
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
	return n.tree.haltEach([]*Node{n}, cause)
}

// haltAll visits every node, because after an error a running node may have a parent that is not.
func (t *Tree) haltAll(cause string) error {
	if !t.stirred {
		return t.haltEach(nil, cause)
	}
	t.stirred = false
	return t.haltEach(t.nodes, cause)
}

func (t *Tree) haltEach(nodes []*Node, cause string) error {
	t.busy, t.halting, t.cause = true, true, cause
	for _, n := range nodes {
		if n.status == Running {
			n.halt()
		} else {
			n.forget()
		}
	}
	err := t.err
	t.busy, t.halting, t.cause, t.err = false, false, "", nil
	t.wakeNow, t.wakeAsked = false, false
	return err
}

// Close halts the tree, then runs the functions given to [Opening.OnClose], the latest first.
// Halt it before, to give a better cause. Closing it again does nothing.
func (t *Tree) Close() error {
	if t.busy {
		return errBusy
	}
	err := t.haltAll("the tree was closed")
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
	for _, n := range t.nodes {
		if isRunning(n) && !slices.ContainsFunc(n.children, isRunning) {
			running = append(running, n)
		}
	}
	return running
}
