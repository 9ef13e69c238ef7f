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
	// maxAsked bounds the reasons that one tick has put into words ahead of their telling, which is dear.
	// The others are asked for when they are told, and are then as of the node's latest tick, if its result still stands.
	maxAsked = 128
)

// item is a transition, or else a goal event.
type item struct {
	bt.Transition // of a goal event only the Node is set, if the event is sure of its leaf
	reason        string
	goal          *ledger.Event
	uid           int32 // the node's at the time, since a graft may come before the telling
	asked         bool  // reason is filled in
}

func changeOf(n *bt.Node, from, to bt.Status) item {
	return item{Transition: bt.Transition{Node: n, From: from, To: to}, uid: int32(n.UID())}
}

// ask fills in the reason, if the result still stands.
func (it *item) ask() {
	if it.goal == nil && !it.asked && it.Node.Last() == it.To {
		it.reason, it.asked = it.Reason(), true
	}
}

// backlog notes what happens while a cancel may be waiting to leave, doing the least it can.
type backlog struct {
	loop loop.Loop
	due  func() // posted when the first item comes, for what happens outside a tick

	items   []item
	now     time.Time // of the first transition; a tick is one moment
	asked   int
	dropped uint64
	overrun bool

	nodes   []*bt.Node
	told    []bt.Status // by UID-1: the last result in the story
	reached []bool      // by UID-1: whether the last tick that changed anything reached the node
}

// setTree returns the results that the nodes come with, which no change will tell of.
func (b *backlog) setTree(tree *bt.Tree) (standing []item) {
	b.nodes = nil
	if tree != nil {
		b.nodes = tree.Nodes()
	}
	b.told, b.reached = make([]bt.Status, len(b.nodes)), make([]bool, len(b.nodes))
	count := 0
	for i, n := range b.nodes {
		if b.told[i], b.reached[i] = n.Last(), n.Visited(); n.Last() != bt.Idle {
			count++
		}
	}
	standing = make([]item, 0, count)
	for i, last := range b.told {
		if last != bt.Idle {
			standing = append(standing, item{Transition: bt.Transition{Node: b.nodes[i], To: last}, uid: int32(i + 1)})
		}
	}
	return askFirst(standing)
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
	it := item{Transition: t, uid: int32(t.Node.UID())}
	// These reasons matter, and a retry later in the tick would wipe them out. The others can wait.
	kind := t.Node.Kind()
	if t.Halted || kind == bt.KindAction && t.To.Done() {
		it.reason, it.asked = t.Reason(), true
	} else if kind != bt.KindCondition && t.To == bt.Failure && (b.asked < maxAsked || t.Node.IsRoot()) {
		it.reason, it.asked = t.Reason(), true
		b.asked++
	}
	b.told[t.Node.UID()-1] = t.To
	b.reached[t.Node.UID()-1] = true
	b.add(it)
}

func (b *backlog) goal(event ledger.Event) {
	it := item{goal: &event}
	// Only a running leaf's goal is sent or refused, so only then is the UID sure to be of this tree.
	if ours := event.Kind == ledger.Sent || event.Kind == ledger.NotSent; ours && event.Node >= 1 && event.Node <= len(b.nodes) {
		it.Node, it.uid = b.nodes[event.Node-1], int32(event.Node)
	}
	b.add(it)
}

func (b *backlog) add(it item) {
	if len(b.items) == 0 {
		b.loop.Post(b.due)
	}
	if len(b.items) == cap(b.items) && len(b.items) >= keptBacklog {
		b.items = slices.Grow(b.items, max(len(b.items), len(b.nodes)-len(b.items))) // at one go, rather than by quarters
	}
	b.items = append(b.items, it)
}

// addRepeats adds the leaves that had been passed over and now gave their old result again,
// such as an emergency stop on the second emergency. The engine sees no change in those.
// Each goes where the tick came by it: before any later leaf, halt or parent.
// While the story lags far behind, only the first few are added.
func (b *backlog) addRepeats(lagging bool) {
	var merged []item
	at := 0
	for i, n := range b.nodes {
		was := b.reached[i]
		b.reached[i] = n.Visited()
		if was || !b.reached[i] || len(n.Children()) > 0 || !n.Last().Done() || b.told[i] != n.Last() {
			continue
		}
		if lagging && len(merged)-at >= maxAsked {
			b.dropped++
			continue
		}
		if len(merged) >= keptBacklog {
			merged = slices.Grow(merged, len(b.items)-at+len(b.nodes)-i) // for all that can follow
		}
		for at < len(b.items) && b.items[at].precedes(n) {
			merged, at = append(merged, b.items[at]), at+1
		}
		merged = append(merged, changeOf(n, n.Last(), n.Last()))
	}
	if merged != nil {
		b.items = append(merged, b.items[at:]...)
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
	return int(it.uid) < leaf.UID()
}

// take returns the items, the first with their reasons, and the time of the transitions. After an overrun they still end in every node's true result.
func (b *backlog) take() ([]item, time.Time) {
	if b.overrun {
		for i, n := range slices.Backward(b.nodes) {
			if b.told[i] != n.Last() {
				b.items = append(b.items, changeOf(n, b.told[i], n.Last()))
				b.told[i] = n.Last()
			}
		}
	}
	items, now := b.items, b.now
	b.items, b.now, b.overrun, b.asked = nil, time.Time{}, false, 0
	return askFirst(items), now
}

func askFirst(items []item) []item {
	for i := range min(len(items), maxAsked) {
		items[i].ask()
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
