package ledger

import (
	"time"

	"bt_executor/internal/ros"
)

// Batch is the work that Poll hands out.
type Batch struct {
	Commands []Command // in order, the cancels first
	Events   []Event
	Changed  bool      // some leaf's goal has a new outcome, or waits for something else
	Next     time.Time // when to poll again if nothing happens; zero for never

	cancels int // how many of the first commands are cancels
}

// Command is one thing to do.
type Command struct {
	Kind   CommandKind
	Goal   *Goal // nil for Probe and AskTime
	Action string
}

// CommandKind says what a Command is, and so which Ledger method takes its answer.
// A Cancel, AskResult or AskTime replaces the last one, whose answer must be dropped.
type CommandKind uint8

// The commands.
const (
	Send      CommandKind = iota // answer: GoalAnswered
	Cancel                       // answer: CancelAnswered
	AskResult                    // answer: ResultAnswered
	Probe                        // answer: Heard
	AskTime                      // answer: TimeAnswered
	Remember                     // give the stores the goal's Record; answer: Stored
	Forget                       // have them drop it
	Release                      // the goal's Cancel and AskResult are no longer awaited
	Discard                      // nor is anything else about it
)

// Event tells observers what happened to a goal.
type Event struct {
	Time   time.Time
	Kind   EventKind
	Goal   ros.GoalID
	Action string
	Owner  string
	Node   int
	Text   string
}

// EventKind is a step in a goal's life. The values are stored in recordings.
type EventKind string

// The steps. Every goal that has a Sent or Adopted event later has an Ended one.
const (
	Sent        EventKind = "sent" // Text is AsUpdate, or empty
	Accepted    EventKind = "accepted"
	CancelAsked EventKind = "cancel_asked" // the first cancel; Text says why
	Stuck       EventKind = "stuck"        // it will not end
	Ended       EventKind = "ended"        // Text says how
	Adopted     EventKind = "adopted"      // we did not send it, but must end it; Text says why
	NotSent     EventKind = "not_sent"     // a wait ran out; Text says which
)

// handOut returns the batch, and begins the next in the same memory.
func (l *Ledger) handOut() Batch {
	batch := l.batch
	l.batch = Batch{Commands: batch.Commands[:0], Events: batch.Events[:0]}
	return batch
}

func (l *Ledger) command(kind CommandKind, g *Goal) {
	l.batch.Commands = append(l.batch.Commands, Command{Kind: kind, Goal: g, Action: g.Action})
}

func (l *Ledger) event(kind EventKind, g *Goal, text string) {
	if g.origin != Awaited {
		l.batch.Events = append(l.batch.Events, Event{Time: l.Now, Kind: kind, Goal: g.ID, Action: g.Action, Owner: g.Owner, Node: g.Node, Text: text})
	}
}
