package scenario

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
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
	kindOrder     kind = "order"    // its end
	kindResult    kind = "result"   // of a goal of the navigator's
	kindFeedback  kind = "feedback" // likewise
)

// happening is something that an expectation can ask for.
type happening struct {
	at      time.Duration
	kind    kind
	name    string         // of the server, topic or order, or
	node    *role          // the node
	message rosmsg.Message // for a cancel, its goal; for an order, its result
	outcome string         // of an order or a result
	reason  string
}

// span is a stretch of time. Its end is never while it lasts.
type span struct{ from, to time.Duration }

// goal is the life of one goal. A time is never until it comes.
type goal struct {
	id      ros.GoalID
	leaf    *player
	action  string
	conduct conduct
	update  bool // it is sent over its leaf's running goal
	// These are for what another client does, which is not held against the tree.
	foreign, foreignCancel bool
	held                   *ros.ServerGoal

	sent, arrived, accepted, cancelled, ended time.Duration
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
	state      executor.State
	firstTick  time.Duration
	fault      *Failure
	complaints []Failure // about commands

	watchesFeedback bool
	afterTick       []func()

	work, noted int
	returned    *bt.Node // whose result has been noted, and is about to become its status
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
		r.goalsByID[id] = &goal{id: id, sent: r.now(), arrived: never, accepted: never, cancelled: never, ended: never}
		r.goals = append(r.goals, r.goalsByID[id])
	}
	return r.goalsByID[id]
}

// hear takes the story of an executor.
func (r *run) hear(p *process, e story.Entry) {
	r.work += entryWork
	if e.Tree != nil {
		p.told, p.retoldAt = p.executor.Tree().Nodes(), e.Time
	} else if e.Level != story.Detail {
		p.retoldAt = time.Time{}
	}
	var node *bt.Node
	if 0 < e.UID && e.UID <= len(p.told) {
		node = p.told[e.UID-1]
	}
	if e.Goal != nil && e.Goal.Step == ledger.Sent {
		g := r.goal(uuid.MustParse(e.Goal.ID))
		g.leaf, g.update = p.players[node], e.Goal.Detail == ledger.AsUpdate
	}
	if e.Kind == story.KindState {
		r.state = executor.State(e.State)
	}
	if erred := e.State == faulted || r.navigates && strings.Contains(e.Text, executor.MetAnError); erred && r.fault == nil {
		r.fault = &Failure{Line: r.Line, Text: e.Text, From: r.now(), To: r.now()}
	}
	if e.Level != story.Detail || e.Goal != nil || e.Change != nil && node != nil && node.Kind().IsLeaf() && !e.Time.Equal(p.retoldAt) {
		r.note(e.Text)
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
