package monitor

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
)

// narrator puts transitions and goal events into sentences, and judges which of them matter.
type narrator struct {
	loop loop.Loop
	// tell is for the entries of narrate, and tellNow for one that comes alone.
	tell, tellNow func(*story.Entry)

	tree    *bt.Tree    // as far as the story has come
	goals   []*openGoal // oldest first
	stops   stops
	waits   map[*bt.Node]*loop.Timer // of the running leaves
	replans map[*bt.Node]bool        // see quietReplan

	at time.Time // of the tick that is being told
	// result is the root's last, until an action has news. asked says that a condition has taken time since.
	result bt.Status
	asked  bool
}

func newNarrator(l loop.Loop, tell, tellNow func(*story.Entry)) *narrator {
	return &narrator{loop: l, tell: tell, tellNow: tellNow, stops: stops{underWay: map[*bt.Node]bool{}}, waits: map[*bt.Node]*loop.Timer{}, replans: map[*bt.Node]bool{}}
}

// setTree takes a tree with the nodes that it had when it was set, and returns the entry that tells of it.
func (r *narrator) setTree(at time.Time, tree *bt.Tree, nodes []*bt.Node, described *story.Tree) *story.Entry {
	r.stopWaits()
	grafted := tree == r.tree
	r.tree, r.result = tree, bt.Idle
	maps.DeleteFunc(r.stops.underWay, func(n *bt.Node, _ bool) bool { return n.Tree() != tree || !n.Attached() })
	for _, g := range r.goals {
		if g.uid = slices.Index(nodes, g.leaf) + 1; g.uid == 0 {
			g.leaf = nil
		}
	}
	e := &story.Entry{Time: at, Kind: story.KindTree, Text: "no tree is loaded"}
	if tree != nil {
		e.Level, e.Tree = story.Info, described
		e.Text = fmt.Sprintf("loaded the tree %s (%s) from %s", tree.ID(), count(len(nodes), "node"), nodes[0].Element().File)
	}
	if grafted { // the executor's state tells why
		e.Level, e.Text = story.Detail, fmt.Sprintf("the tree %s now has %s", tree.ID(), count(len(nodes), "node"))
	}
	return e
}

// beginTick comes before the items of each.
func (r *narrator) beginTick(at time.Time) { r.at, r.stops.inTick = at, false }

func (r *narrator) narrate(it *item) {
	if it.goal != nil {
		r.goal(it)
	} else {
		r.transition(it)
	}
}

func change(it *item, at time.Time) *story.Entry {
	n, reason := it.Node, clip(it.reason)
	return &story.Entry{
		Time: at, Kind: story.KindChange, UID: int(it.uid), Text: sentence(n.Name(), it, reason),
		Change: &story.Change{From: it.From.String(), To: it.To.String(), Halted: it.Halted, Reason: reason},
	}
}

func (r *narrator) transition(it *item) {
	n, e := it.Node, change(it, r.at)
	switch reason := e.Change.Reason; {
	case n.Element().Spec.Slot: // it does no work
	case n.Kind() == bt.KindAction:
		r.judgeAction(it, e)
		if r.stops.action(it, e); e.Level == story.Info && !n.Element().Spec.Instant {
			r.result = bt.Idle
		}
	case n.Kind() == bt.KindCondition && it.To == bt.Running:
		r.asked = true
	case n.Parent() == nil && it.To == r.result && it.To.Done() && r.asked: // it has only waited for an answer
		r.asked = false
	case n.Parent() == nil && it.To.Done():
		r.result, r.asked = it.To, false
		if e.Level, e.Text = story.Info, sentence("the tree "+r.tree.ID(), it, reason); it.To == bt.Failure {
			r.stops.treeFailed(e)
		}
	}
	r.tell(e)
}

func (r *narrator) judgeAction(it *item, e *story.Entry) {
	n := it.Node
	r.endWait(n)
	switch {
	case it.Halted:
		e.Level = story.Info
		r.noteHalt(n, e)
	case it.To == bt.Running:
		e.Level = story.Info
		r.watchWait(n, e.UID, r.at, firstWaitNote)
	case it.To == bt.Skipped || it.To == bt.Idle || n.Element().Spec.Instant && it.reason == "":
		// Bookkeeping such as SetBlackboard and AlwaysFailure is no news.
	default:
		e.Level = story.Info
	}
	r.quietReplan(it, e)
}

// quietReplan lowers the level of an action that is run over and over beside other work, as a planner is, for as long as it succeeds.
func (r *narrator) quietReplan(it *item, e *story.Entry) {
	n := it.Node
	switch well := it.To == bt.Running || it.To == bt.Success; {
	case moves(n):
		clear(r.replans)
	case !well:
		delete(r.replans, n)
	case r.replans[n]:
		e.Level = story.Detail
	case it.To == bt.Success && len(r.stops.underWay) > 0 && isRechecked(n):
		r.replans[n] = true
	}
}

func isRechecked(n *bt.Node) bool {
	return n != nil && (n.Element().Spec.Rechecks || isRechecked(n.Parent()))
}

// sentence tells a transition. A leaf's reason is a detail of its result; any other is a cause.
func sentence(subject string, it *item, reason string) string {
	if it.Halted {
		return story.Because(subject+" halted", reason)
	}
	text := subject + verbs[it.To]
	if it.Node.Kind().IsLeaf() && it.To != bt.Failure || it.Node.Kind() == bt.KindCondition {
		return detailed(text, reason)
	}
	return story.Because(text, reason)
}

var verbs = [...]string{
	bt.Idle: " is idle", bt.Running: " started", bt.Success: " succeeded", bt.Failure: " failed", bt.Skipped: " was skipped",
}

// A leaf that runs with no accepted goal says what it waits for after a second, then ever more rarely.
const (
	firstWaitNote  = time.Second
	waitNoteGrowth = 10
)

func (r *narrator) watchWait(n *bt.Node, uid int, since time.Time, after time.Duration) {
	r.waits[n] = r.loop.After(since.Add(after).Sub(r.loop.Now()), func() {
		if reason := clip(n.Reason()); reason != "" && n.Status() == bt.Running && !r.hasAcceptedGoal(n) {
			r.tellNow(&story.Entry{
				Time: r.loop.Now(), Kind: story.KindNote, Level: story.Info, UID: uid,
				Text: detailed(n.Name()+" is still running after "+span(after), reason),
			})
		}
		r.watchWait(n, uid, since, after*waitNoteGrowth)
	})
}

func (r *narrator) endWait(n *bt.Node) {
	r.waits[n].Stop()
	delete(r.waits, n)
}

func (r *narrator) stopWaits() {
	for n := range r.waits {
		r.endWait(n)
	}
}
