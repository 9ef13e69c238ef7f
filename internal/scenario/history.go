package scenario

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file notes what happens in a run. Goals and messages are noted where they arrive,
// so that the executor is judged by what it did, not by what it says.

// kind is a kind of happening, spelled as its expectation is.
type kind string

const (
	kindGoal      kind = "goal"
	kindCancel    kind = "cancel"
	kindRequest   kind = "request"
	kindMessage   kind = "message"
	kindTicked    kind = "ticked"
	kindStarted   kind = "started"
	kindSucceeded kind = "succeeded"
	kindFailed    kind = "failed"
	kindHalted    kind = "halted"
)

// happening is something that an expectation can ask for.
type happening struct {
	at      time.Duration
	kind    kind
	name    string         // of the server or topic, or
	node    *bt.Node       // the node
	message rosmsg.Message // for a cancel, its goal
	reason  string
}

// span is a stretch of time. Its end is never while it lasts.
type span struct{ from, to time.Duration }

// goal is the life of one goal. A time is never until it comes.
type goal struct {
	id      ros.GoalID
	leaf    *bt.Node
	action  string
	conduct conduct

	sent, accepted, cancelled, ended time.Duration
}

// Line is one line of a run's timeline.
type Line struct {
	At      time.Duration
	Text    string
	Repeats int // how many more times it came, with nothing between
}

// history is what a run has noted.
type history struct {
	happenings []happening
	timeline   []Line
	goals      []*goal // oldest first
	goalsByID  map[ros.GoalID]*goal
	nodes      []nodeHistory // by UID-1
	firstTick  time.Duration
	fault      *Failure

	work, noted int
	returned    *bt.Node // whose result has been noted, and is about to become its status
}

type nodeHistory struct {
	reached bool
	runs    []span
	// asked holds the kinds that some expectation asks of the node, and whether with a reason.
	// No others are noted, since a long run has millions.
	asked map[kind]bool
}

func (r *run) happen(h happening) {
	h.at = r.now()
	r.noted++
	r.happenings = append(r.happenings, h)
}

func (r *run) notef(format string, args ...any) {
	r.note(fmt.Sprintf("%.500s", fmt.Sprintf(format, args...)))
}

func (r *run) note(text string) {
	if n := len(r.timeline); n > 0 && r.timeline[n-1].Text == text {
		if r.timeline[n-1].At != r.now() { // at the same time, it is the log's copy of an entry
			r.timeline[n-1].Repeats++
		}
		return
	}
	r.noted++
	r.timeline = append(r.timeline, Line{At: r.now(), Text: text})
}

func (r *run) goal(id ros.GoalID) *goal {
	if r.goalsByID[id] == nil {
		r.goalsByID[id] = &goal{id: id, sent: r.now(), accepted: never, cancelled: never, ended: never}
		r.goals = append(r.goals, r.goalsByID[id])
	}
	return r.goalsByID[id]
}

// hear takes the executor's story.
func (r *run) hear(e story.Entry) {
	r.work += entryWork
	var node *bt.Node
	if e.UID > 0 {
		node = r.tree.Nodes()[e.UID-1]
	}
	if e.Goal != nil && e.Goal.Step == ledger.Sent {
		r.goal(uuid.MustParse(e.Goal.ID)).leaf = node
	}
	if e.State == faulted && r.fault == nil {
		r.fault = &Failure{Line: r.Line, Text: e.Text, From: r.now(), To: r.now()}
	}
	if e.Level != story.Detail || e.Goal != nil || e.Change != nil && node.Kind().IsLeaf() {
		r.note(e.Text)
	}
}

// watched is a node's behavior with its ticks noted. An observer would not hear a running node's.
type watched struct {
	bt.Behavior
	run *run
}

func (w *watched) Tick(n *bt.Node) bt.Status {
	r := w.run
	r.work++
	r.returned = nil
	r.ticked(n, n.Status())
	result := w.Behavior.Tick(n)
	r.returned = n
	r.ended(n, result)
	return result
}

func (w *watched) Explain(n *bt.Node) string {
	if explainer, ok := w.Behavior.(bt.Explainer); ok {
		return explainer.Explain(n)
	}
	return ""
}

func (r *run) ticked(n *bt.Node, before bt.Status) {
	if r.firstTick == never {
		r.firstTick = r.now()
	}
	r.nodes[n.UID()-1].reached = true
	r.nodeDid(n, kindTicked)
	if before != bt.Running {
		r.nodeDid(n, kindStarted)
	}
}

func (r *run) ended(n *bt.Node, result bt.Status) {
	switch result {
	case bt.Success:
		r.nodeDid(n, kindSucceeded)
	case bt.Failure:
		r.nodeDid(n, kindFailed)
	}
}

func (r *run) nodeDid(n *bt.Node, k kind) {
	if _, asked := r.nodes[n.UID()-1].asked[k]; asked {
		r.happen(happening{kind: k, node: n})
	}
}

// observe hears every change of a node's status.
func (r *run) observe(t bt.Transition) {
	n, h := t.Node, &r.nodes[t.Node.UID()-1]
	if t.To == bt.Skipped && r.firstTick == never {
		r.firstTick = r.now()
	}
	if t.To.Done() && r.returned != n { // a pre-condition has answered for it
		r.ticked(n, t.From)
		r.ended(n, t.To)
	}
	r.returned = nil
	if t.Halted {
		r.nodeDid(n, kindHalted)
	}
	// Only now, with its status set, can a node give the reason for what was just noted of it.
	if last := len(r.happenings) - 1; last >= 0 && (t.Halted || t.To.Done()) {
		if noted := &r.happenings[last]; noted.node == n && noted.reason == "" && h.asked[noted.kind] {
			noted.reason = t.Reason()
		}
	}
	if t.To == bt.Running {
		r.noted++
		h.runs = append(h.runs, span{r.now(), never})
	} else if t.From == bt.Running {
		h.runs[len(h.runs)-1].to = r.now()
	}
}

// warnings is a log handler that puts the executor's warnings and errors on the timeline.
type warnings struct{ run *run }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (w warnings) WithAttrs([]slog.Attr) slog.Handler             { return w }
func (w warnings) WithGroup(string) slog.Handler                  { return w }

func (w warnings) Handle(_ context.Context, record slog.Record) error {
	w.run.note(record.Message)
	return nil
}
