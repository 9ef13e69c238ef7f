package bt

import (
	"encoding/binary"
	"slices"
)

// This file saves all that decides what a tree does next, and puts it back.
//
// A [Place] is less than that, on purpose: after a pause a guard is asked again, a path is planned again, and a leaf starts afresh.
// So a state takes the nodes' progress whole, from the same functions, and adds what the engine itself keeps.

// State is that of a tree and its graft, without their keys. It holds only the nodes that are not as they were built.
type State struct {
	nodes                []nodeState
	parts                []part
	cleanUps             []cleanUp
	graft                *Graft
	nodeTicks, tickBegan uint64
	stirred              bool
}

type nodeState struct {
	node                       *Node
	ticked, began, ended, woke uint64
	note                       note
	status, last, resumes      Status
	cleansUp, bypassed         bool
	waiting, held              bool
	parts                      int // how many of the state's are its own
}

// Size is about the bytes that it takes.
func (s *State) Size() int { return 100 * (1 + len(s.nodes) + len(s.parts) + len(s.cleanUps)) }

// Explorer takes a tree from state to state. Each node must be of a type that is Pure, or be stood in for by a behavior that gives out all its progress.
type Explorer struct {
	// Hidden are nodes that can have no more effect. They are left out of the identity.
	Hidden map[*Node]bool

	tree     *Tree
	restored uint64 // the count of node ticks, then
	scratch  State
	memory   Memory
	taken    []part
}

// explored is what an Explorer keeps of one node.
type explored struct {
	index          int   // among the tree's own nodes and then the graft's
	waiting, held  *bool // of its Action and its holdable
	holdable       bool
	judged         bool // what its children did in its run decides whether a guard has held it
	timeouts       []*Node
	remembers      bool // it had progress in the state that was restored
	reached        bool
	spared         bool // its progress is about to be restored
	inTick, pinned bool // it is being ticked; its parent's run, or some progress, rests on its last result
	ran            bool // in that run
}

// NewExplorer takes a tree that is open, has not been ticked, and has an [Oracle] for its clock.
func NewExplorer(t *Tree) *Explorer {
	x := &Explorer{tree: t}
	x.enter(&t.scope, 0)
	return x
}

// Add takes a graft that is open, before it is first attached.
func (x *Explorer) Add(g *Graft) { x.enter(&g.scope, len(x.tree.members)) }

func (x *Explorer) enter(s *scope, first int) {
	isGuard := func(s *Spec) bool { return s.Guard }
	for i, n := range s.members {
		e := &explored{index: first + i, waiting: new(bool), held: new(bool)}
		n.explored = e
		for b := n.behavior; b != nil; {
			switch wrapper := b.(type) {
			case *rechecked:
				b = wrapper.Behavior
			case *guarded:
				b = wrapper.inner
			case *holdable:
				e.holdable = true
				b, e.held, e.judged = wrapper.Behavior, &wrapper.held, n.waitsWhenHeld() && !n.standsForRoot()
			case interface{ action() *Action }:
				b, e.waiting = nil, &wrapper.action().waiting
			default:
				b = nil
			}
		}
		e.judged = e.judged || n.parent != nil && n.parent.explored.judged && len(n.children) > 0 && n.Has(isGuard)
		for above := n.parent; n.element.Asks() && above != nil && above.OnlyAsks(); above = above.parent {
			if above.Kind() == KindDecorator {
				e.timeouts = append(e.timeouts, above)
			}
		}
	}
}

// action is also a method of a behavior that embeds one.
func (a *Action) action() *Action { return a }

// Reached reports whether a node had been ticked in any state that was identified.
func (*Explorer) Reached(n *Node) bool { return n.explored.reached }

// Starts reports whether a running leaf has begun its work, rather than wait for a clean-up or a check.
func (*Explorer) Starts(n *Node) bool { return n.status == Running && !*n.explored.waiting }

// Stirred reports whether the tree has been ticked since it was last halted.
func (x *Explorer) Stirred() bool { return x.tree.stirred }

// DormantAfter reports whether a node that comes after n, or after one above it, has yet to go on from a place.
func (*Explorer) DormantAfter(n *Node) bool {
	for ; n.parent != nil; n = n.parent {
		if slices.ContainsFunc(n.parent.children[n.index+1:], func(later *Node) bool { return later.resumes != Idle }) {
			return true
		}
	}
	return false
}

// WaitsMatter reports whether [scope.WaitWhenHeld] would change what the tree's own nodes do.
func (x *Explorer) WaitsMatter() bool {
	return slices.ContainsFunc(x.tree.members, func(n *Node) bool { return n.explored.holdable && !n.waitsWhenHeld() && !n.standsForRoot() })
}

// Attach is [Tree.Attach] with a graft as it was built.
func (x *Explorer) Attach(g *Graft) {
	if g != nil {
		x.clear(&g.scope)
	}
	x.tree.Attach(g)
}

// Identify appends what tells the present state from any other with another future. Call it between ticks.
func (x *Explorer) Identify(identity []byte) []byte { return x.survey(identity, nil) }

// IdentifyTick is Identify for the moment at which a leaf is ticked, or a loop asks for a further round.
// It fails where that is not known, which is in a halt or a clean-up.
func (x *Explorer) IdentifyTick(identity []byte, at *Node) (_ []byte, ok bool) {
	t := x.tree
	if t.halting || at.InCleanUp() {
		return identity, false
	}
	at.markInTick()
	identity = appendBits(appendNode(appendNode(identity, at), t.holder), t.unanswered, t.rounds >= MaxRounds)
	return x.survey(identity, at), true
}

// markInTick marks n and those above it that are being ticked, which is not all where an [Attempt] ticks a guard by itself.
// It returns the count at which the last of those ticks began.
func (n *Node) markInTick() (latest uint64) {
	if n.parent != nil {
		latest = n.parent.markInTick()
	}
	n.explored.inTick = n.ticked > latest
	return max(latest, n.ticked)
}

// Save returns the state that was last identified.
func (x *Explorer) Save() *State {
	s := x.scratch
	s.nodes, s.parts, s.cleanUps = slices.Clone(s.nodes), slices.Clone(s.parts), slices.Clone(s.cleanUps)
	return &s
}

func (x *Explorer) survey(id []byte, at *Node) []byte {
	t, s := x.tree, &x.scratch
	*s = State{s.nodes[:0], s.parts[:0], s.cleanUps[:0], t.graft, t.nodeTicks, t.tickBegan, t.stirred}
	id = appendBits(binary.AppendUvarint(id, uint64(len(t.cleanUps))), t.stirred)
	for _, c := range t.cleanUps {
		s.cleanUps = append(s.cleanUps, *c)
		id = c.limit.identify(appendBits(appendNode(id, c.branch), c.begun), c.branch, at != nil)
		for above := c.branch.parent; above != nil; above = above.parent {
			id = appendBits(id, above.element.Spec.Parallel && above.status == Running && above.began <= c.halted)
		}
	}
	for _, n := range t.members {
		id = x.surveyNode(id, n, at != nil)
	}
	if t.graft != nil {
		for _, n := range t.graft.members {
			id = x.surveyNode(id, n, at != nil)
		}
	}
	return append(id, 0)
}

// surveyNode comes after that of the node's parent.
func (x *Explorer) surveyNode(id []byte, n *Node, midTick bool) []byte {
	e, s := n.explored, &x.scratch
	inTick, pinned, ran, ticked := e.inTick, e.pinned, e.ran, n.ticked > x.restored
	begun := n.status != Idle || n.resumes != Idle || inTick
	live := begun || n.cleansUp
	if !live && !pinned && !ticked && !e.remembers && e.timeouts == nil {
		return id
	}
	e.inTick, e.pinned, e.ran, e.reached = false, false, false, e.reached || ticked
	first := len(s.parts)
	if n.progress != nil {
		x.memory = Memory{node: n, parts: &s.parts, live: begun}
		n.progress(&x.memory)
	}
	answered := 0 // the timeouts in whose run it has had an answer
	for _, above := range e.timeouts {
		if above.last == Running && n.ended >= above.began {
			answered++
		}
	}
	if !live && !pinned && len(s.parts) == first && answered == 0 {
		return id
	}
	running := n.status == Running || inTick
	if e.judged && (running || ran && (n.last != Idle || n.trigger(true) != nil)) { // of a halted one, only a guard counts
		for _, child := range n.children {
			child.explored.pinned, child.explored.ran = true, child.explored.ran || n.ran(child)
		}
	}
	waiting, held := running && *e.waiting, running && *e.held
	s.nodes = append(s.nodes, nodeState{n, n.ticked, n.began, n.ended, n.woke, n.note, n.status, n.last, n.resumes, n.cleansUp, n.bypassed, waiting, held, len(s.parts) - first})
	if x.Hidden[n] && !n.InCleanUp() && (!ran || n.trigger(true) == nil) { // a guard that has held may yet hold a node above
		return id
	}

	id = append(appendNode(id, n), byte(n.status), byte(n.resumes), byte(answered))
	id = appendBits(id, n.cleansUp, n.bypassed && n.status == Skipped, waiting, held, n.last == Running, ran)
	if ran && !inTick {
		if id = append(id, byte(n.last)); n.last == Failure && e.judged {
			if decider := n.Decider(); decider.element.Spec.Guard && decider.last == Success {
				id = appendNode(id, decider)
			} else {
				id = append(id, 0)
			}
		}
	}
	if e.judged && running {
		id = n.identifyLatest(id, inTick)
	}
	if midTick && running {
		id = n.identifyTick(id, inTick)
	}
	id = binary.AppendUvarint(id, uint64(len(s.parts)-first))
	for i := range s.parts[first:] {
		id = s.parts[first+i].identify(id, n, midTick)
	}
	return id
}

// identifyLatest appends what [Node.trigger] would find in a running node after a halt, when only its latest tick counts as its run.
func (n *Node) identifyLatest(id []byte, inTick bool) []byte {
	worked := false
	for _, child := range n.children {
		if child.ticked > n.ticked && !child.explored.inTick {
			if child.trigger(true) != nil {
				id = appendBits(appendNode(id, child), worked)
			}
			worked = worked || child.last == Success && child.Has(lasts)
		}
	}
	return appendBits(append(id, 0), worked && inTick)
}

// identifyTick appends what the engine knows of the tick under way, and what a control keeps only for that long.
func (n *Node) identifyTick(id []byte, inTick bool) []byte {
	t := n.tree
	id = appendBits(id, t.awaited != 0 && t.awaited >= n.ticked, inTick && t.missed >= n.ticked, inTick && n.Visited(), inTick && n.Resumed(), inTick && n.wokeAnew == n.ticked)
	skipped := 0
	for _, child := range n.children {
		if inTick && child.ticked > n.ticked && child.last == Skipped && !child.explored.inTick {
			skipped++
		}
	}
	return binary.AppendUvarint(id, uint64(skipped))
}

// Restore puts the tree into a state. Call it between ticks.
func (x *Explorer) Restore(s *State) {
	t := x.tree
	if t.graft != s.graft {
		t.Attach(s.graft)
	}
	for i := range s.nodes {
		s.nodes[i].node.explored.spared = s.nodes[i].parts > 0
	}
	if x.clear(&t.scope); s.graft != nil {
		x.clear(&s.graft.scope)
	}
	t.nodeTicks, t.tickBegan, t.stirred, x.restored, t.cleanUps = s.nodeTicks, s.tickBegan, s.stirred, s.nodeTicks, nil
	for _, c := range s.cleanUps {
		t.cleanUps = append(t.cleanUps, &c)
	}
	parts := s.parts
	for i := range s.nodes {
		saved := &s.nodes[i]
		if x.put(saved); saved.parts > 0 {
			x.giveBack(saved.node, parts[:saved.parts])
			parts = parts[saved.parts:]
		}
	}
}

// clear makes the nodes as they were built. One that has not been ticked can only have lost progress.
func (x *Explorer) clear(s *scope) {
	for _, n := range s.members {
		if e := n.explored; e.spared {
			e.spared = false
		} else if n.ticked != 0 || n.status != Idle || n.resumes != Idle || n.cleansUp || e.remembers {
			if x.put(&nodeState{node: n}); n.progress != nil {
				x.giveBack(n, nil)
			}
		}
	}
}

func (x *Explorer) put(s *nodeState) {
	n := s.node
	n.ticked, n.began, n.ended, n.woke, n.wokeAnew, n.note = s.ticked, s.began, s.ended, s.woke, 0, s.note
	n.status, n.last, n.resumes, n.steady, n.cleansUp, n.bypassed = s.status, s.last, s.resumes, unsteady, s.cleansUp, s.bypassed
	*n.explored.waiting, *n.explored.held = s.waiting, s.held
}

func (x *Explorer) giveBack(n *Node, parts []part) {
	x.taken = parts
	x.memory = Memory{node: n, parts: &x.taken, taking: true, live: true}
	n.progress(&x.memory)
	n.explored.remembers = len(parts) > 0
}

func appendNode(id []byte, n *Node) []byte {
	if n == nil {
		return append(id, 0)
	}
	return binary.AppendUvarint(id, uint64(n.explored.index+1))
}

// appendBits takes up to eight.
func appendBits(id []byte, bits ...bool) []byte {
	var all byte
	for i, bit := range bits {
		if bit {
			all |= 1 << i
		}
	}
	return append(id, all)
}
