// Package story is what an executor did, as one stream of entries.
//
// The log, the page and recordings all read that stream, so a live view and a replayed one are
// the same. The JSON form of these types is the recording format: add to it, but never rename.
// Of the project it imports only bt and goals, for their vocabulary, and printable.
package story

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/printable"
)

// Entry is one thing that happened. Once told it is shared, and nothing changes it.
type Entry struct {
	Time time.Time `json:"time"`
	// Uptime is the time since the executor started, which no step of the clock changes.
	Uptime time.Duration `json:"uptime_ns,omitempty"`
	Kind   Kind          `json:"kind"`
	Level  Level         `json:"level,omitempty"`
	// Text is a sentence for people. A sample has none.
	Text string `json:"text,omitempty"`
	// Stop marks Text as the new answer to "why did the robot stop?".
	Stop bool `json:"stop,omitempty"`
	// UID is the node that the entry is about, in the tree of that moment, or 0.
	UID int `json:"uid,omitempty"`

	// The field that is named like the Kind is set, except that a KindTree with no Tree unloads it.
	Tree   *Tree   `json:"tree,omitempty"`
	Change *Change `json:"change,omitempty"`
	Goal   *Goal   `json:"goal,omitempty"`
	State  string  `json:"state,omitempty"`
	Sample *Sample `json:"sample,omitempty"`
	Recap  *Recap  `json:"recap,omitempty"`
}

// Notable reports whether the entry belongs in a short telling: a goal's step, or anything above Detail.
func (e *Entry) Notable() bool { return e.Level != Detail || e.Kind == KindGoal }

// ClockStep is how far Time must part from Uptime before the clock counts as having been set.
const ClockStep = 2 * time.Second

// CompletesHalt reports whether the entry is the end of a halted leaf's goal.
func (e *Entry) CompletesHalt() bool { return e.Goal != nil && !e.Goal.HaltedAt.IsZero() }

// AsStop returns the stop that the entry tells of, which may be the halt that it completes.
func (e *Entry) AsStop() Stop {
	stop := Stop{e.Time, e.Uptime, e.Text, e.UID}
	if e.CompletesHalt() {
		stop.Time, stop.Uptime = e.Goal.HaltedAt, e.Uptime-e.Time.Sub(e.Goal.HaltedAt)
	}
	return stop
}

// StateEntry tells that the executor is now running, paused and so on. why may be "".
func StateEntry(at time.Time, level Level, state, why string) *Entry {
	return &Entry{Time: at, Kind: KindState, Level: level, State: state, Text: Because("the executor is "+state, why)}
}

// Line returns the Text as one line that is safe on a terminal.
func (e *Entry) Line() string { return printable.Line(e.Text) }

// Kind says what an Entry tells. A reader skips what it does not know, but for the Text.
type Kind string

// The kinds.
const (
	KindTree   Kind = "tree"   // a tree was loaded or unloaded
	KindChange Kind = "change" // a node started, finished or was halted
	KindGoal   Kind = "goal"   // a step in a goal's life
	KindState  Kind = "state"  // the executor is now running, paused and so on
	KindNote   Kind = "note"   // only a sentence: a long wait, a silent input
	KindSample Kind = "sample" // what is polled rather than heard
	KindRecap  Kind = "recap"  // replaces everything before it
)

// Level says how much an entry, or an input's problem, matters.
type Level string

// The levels.
const (
	Detail Level = "" // the log shows it at debug level
	Info   Level = "info"
	Warn   Level = "warn"
	Error  Level = "error"
)

// Change is a node's new result. Statuses are spelled as in tree files.
type Change struct {
	// From is the result before. It equals To if a leaf that had been passed over gave the same one again.
	From   string `json:"from"`
	To     string `json:"to"`
	Halted bool   `json:"halted,omitempty"` // To is IDLE
	Reason string `json:"reason,omitempty"`
}

// Steps returns the statuses that a change goes through in BehaviorTree.CPP's terms, from first.
// There, a node that has finished is reset before it does anything else.
func Steps(from, to bt.Status) []bt.Status {
	if from == bt.Idle || from == bt.Running || to == bt.Idle {
		return []bt.Status{from, to}
	}
	return []bt.Status{from, bt.Idle, to}
}

// Goal is a step in a goal's life.
type Goal struct {
	ID     string           `json:"id"`
	Step   ledger.EventKind `json:"step"`
	Action string           `json:"action"`
	Owner  string           `json:"owner"`
	Detail string           `json:"detail,omitempty"`
	// HaltedAt is set when a halted leaf's goal ends: the entry's Text then completes that of the halt.
	HaltedAt time.Time `json:"halted_at,omitzero"`
}

// Over reports whether this is the goal's last step.
func (g *Goal) Over() bool { return g.Step == ledger.Ended || g.Step == ledger.NotSent }

// Superseded reports whether this is the end of a goal that has made way for its update.
func (g *Goal) Superseded() bool { return g.Step == ledger.Ended && g.Detail == ledger.Superseded }

// Recap lets a reader start in the middle: a browser that connects, a new file, or one who fell behind.
type Recap struct {
	// Entries, oldest first, lead to the present state and hold the recent past.
	Entries []*Entry `json:"entries"`
	// Dropped counts the entries that this reader has just missed.
	Dropped uint64 `json:"dropped,omitempty"`
}
