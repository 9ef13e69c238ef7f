package monitor

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
)

const (
	// maxBacklog bounds the transitions of one tick, beyond one for each node. Only a loop inside the tick reaches it.
	maxBacklog = 4096
	// keptBacklog is the most room that is kept between ticks.
	keptBacklog = 256
)

// item is a transition, or else a goal event.
type item struct {
	bt.Transition
	time   time.Time
	reason string
	asked  bool // reason is filled in
	goal   *ledger.Event
}

// backlog notes what happens while a cancel may be waiting to leave, doing the least it can.
type backlog struct {
	loop loop.Loop
	due  func() // posted when the first item comes, for what happens outside a tick

	items   []item
	now     time.Time // of the first transition; a tick is one moment
	dropped uint64
	overrun bool

	nodes   []*bt.Node
	told    []bt.Status // by UID-1: the last result in the story
	reached []bool      // by UID-1: whether the last tick that changed anything reached the node
}

func (b *backlog) setTree(tree *bt.Tree) {
	b.nodes = nil
	if tree != nil {
		b.nodes = tree.Nodes()
	}
	b.told, b.reached = make([]bt.Status, len(b.nodes)), make([]bool, len(b.nodes))
}

// standing returns the nodes that came with a result when the tree was set, which no change will tell of.
func (b *backlog) standing() (nodes []*bt.Node) {
	for i, n := range b.nodes {
		if b.told[i], b.reached[i] = n.Last(), n.Visited(); n.Last() != bt.Idle {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (b *backlog) hasTransitions() bool { return !b.now.IsZero() }

func (b *backlog) transition(t bt.Transition) {
	if !b.hasTransitions() {
		b.now = b.loop.Now()
	}
	if len(b.items) >= maxBacklog+len(b.nodes) && !t.Halted {
		b.dropped++
		b.overrun = true
		return
	}
	it := item{Transition: t, time: b.now}
	// These reasons matter, and a retry later in the tick would wipe them out. The others can wait.
	kind := t.Node.Kind()
	if t.Halted || kind == bt.KindAction && t.To.Done() || kind != bt.KindCondition && t.To == bt.Failure {
		it.reason, it.asked = t.Reason(), true
	}
	b.told[t.Node.UID()-1] = t.To
	b.reached[t.Node.UID()-1] = true
	b.add(it)
}

func (b *backlog) goal(event ledger.Event) { b.add(item{goal: &event}) }

func (b *backlog) add(it item) {
	if len(b.items) == 0 {
		b.loop.Post(b.due)
	}
	b.items = append(b.items, it)
}

// addRepeats adds the leaves that had been passed over and now gave their old result again,
// such as an emergency stop on the second emergency. The engine sees no change in those.
// Each goes where the tick came by it: before any later leaf, halt or parent.
func (b *backlog) addRepeats() {
	at := 0
	for i, n := range b.nodes {
		was := b.reached[i]
		b.reached[i] = n.Visited()
		if was || !b.reached[i] || !n.Kind().IsLeaf() || !n.Last().Done() || b.told[i] != n.Last() {
			continue
		}
		for at < len(b.items) && b.items[at].precedes(n) {
			at++
		}
		repeat := item{Transition: bt.Transition{Node: n, From: n.Last(), To: n.Last()}, time: b.now}
		b.items = slices.Insert(b.items, at, repeat)
	}
}

func (it *item) precedes(leaf *bt.Node) bool {
	if it.goal != nil {
		return it.goal.Kind != ledger.Sent && it.goal.Kind != ledger.CancelAsked
	}
	for above := leaf.Parent(); above != nil; above = above.Parent() {
		if above == it.Node {
			return false
		}
	}
	return it.Node.UID() < leaf.UID()
}

// take returns the items with their reasons. After an overrun they still end in every node's true result.
func (b *backlog) take() []item {
	if b.overrun {
		for i, n := range slices.Backward(b.nodes) {
			if b.told[i] != n.Last() {
				b.items = append(b.items, item{Transition: bt.Transition{Node: n, From: b.told[i], To: n.Last()}, time: b.now})
				b.told[i] = n.Last()
			}
		}
	}
	items := b.items
	b.items, b.now, b.overrun = nil, time.Time{}, false
	for i := range items {
		if it := &items[i]; it.goal == nil && !it.asked && it.Node.Last() == it.To {
			it.reason = it.Reason()
		}
	}
	return items
}

// recycle keeps the room that take gave out, so that the next halt need not allocate.
func (b *backlog) recycle(items []item) {
	if b.items == nil && cap(items) <= keptBacklog {
		clear(items)
		b.items = items[:0]
	}
}
