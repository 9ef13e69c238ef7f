package story

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
)

// Status is what an executor is doing at one moment, with the fields of bt_executor/msg/Status.
// Its methods are the only place where that is put into words, for the page, status and replay alike.
type Status struct {
	State, StateReason   string
	Tree, Result, Reason string // of the root
	Running, Goals       []Activity
	Orders               []Order // in the order in which they will run
	Problems             []string
	Stop                 Stop
}

// Activity is a running leaf or an open goal.
type Activity struct {
	Name       string `json:"name"`
	WaitingFor string `json:"waiting_for"`
}

// Order is a goal of ~/execute_tree that has not ended.
type Order struct {
	ID       string `json:"id"`
	Tree     string `json:"tree"`
	Priority int    `json:"priority"`
	State    string `json:"state"`
}

func (o Order) String() string {
	return fmt.Sprintf("%s is %s (priority %d, id %.8s)", o.Tree, o.State, o.Priority, o.ID)
}

// Stop is why the robot stopped. The zero Stop means that it has not.
type Stop struct {
	Time   time.Time     `json:"time"`
	Uptime time.Duration `json:"uptime_ns"`
	Text   string        `json:"text"`
	UID    int           `json:"uid,omitempty"`
}

// The states that the story itself has a use for. The last two are told by others, since the executor cannot.
const (
	Running      = "running"
	Idle         = "idle"
	Faulted      = "faulted"
	Finalized    = "finalized"
	Unresponsive = "unresponsive"
	Gone         = "gone"
)

// ticked has the states in which the root's result is kept up to date.
var ticked = []string{"", Running, Idle, Faulted}

// What a goal that was sent waits for.
const (
	awaitsAccept = "waiting for its server to accept it"
	awaitsResult = "waiting for its server to finish it"
	awaitsCancel = "no longer wanted, and not known to have ended"
	awaitsDenial = "no longer wanted, but its server may yet accept it"
)

// GoalWait says what a goal that was sent waits for.
func GoalWait(accepted, wanted bool) string {
	switch {
	case accepted && wanted:
		return awaitsResult
	case accepted:
		return awaitsCancel
	case wanted:
		return awaitsAccept
	}
	return awaitsDenial
}

// Sentence is a line of the answer to "what is it doing?".
type Sentence struct {
	Level Level  `json:"level,omitempty"`
	Text  string `json:"text"`
}

// Now says what the robot is doing, the most urgent first, and at most so many things of each kind.
func (s *Status) Now(most int) []Sentence {
	left, working := s.Unwanted(), []Sentence(nil)
	for _, leaf := range s.Running {
		working = append(working, Sentence{Text: Because(leaf.Name+" is running", leaf.WaitingFor)})
	}
	now := cut(left, most)
	switch state := Because("The executor is "+s.State, s.StateReason); s.State {
	case "", Running:
	case Finalized:
		return append(now, Sentence{Text: Because("The executor has shut down", s.StateReason)})
	case Gone, Unresponsive:
		return append(now, Sentence{Error, state})
	case Faulted:
		now = append(now, Sentence{Error, state})
	default:
		now = append(now, Sentence{Text: state})
	}
	now = append(now, cut(working, most)...)
	ended := outcomes[s.Result] != ""
	told := s.State == Idle && (!ended || s.Reason != "" && strings.HasSuffix(s.StateReason, s.Reason))
	if len(working) == 0 && slices.Contains(ticked, s.State) && (s.State != Faulted || ended) && !told {
		now = append(now, Sentence{Text: s.outcome()})
	}
	var problems []Sentence
	for _, problem := range s.Problems {
		if problem != (Problem{Name: "tree", Text: s.StateReason}).String() {
			problems = append(problems, Sentence{Warn, problem})
		}
	}
	return append(now, cut(problems, most)...)
}

// Unwanted tells of the goals that outlive their leaves.
func (s *Status) Unwanted() (sentences []Sentence) {
	for _, g := range s.Goals {
		switch g.WaitingFor {
		case awaitsDenial:
			sentences = append(sentences, Sentence{Warn, "The robot may yet move: " + g.Name + " is " + awaitsDenial})
		case awaitsCancel:
			sentences = append(sentences, Sentence{Error, "The robot may still be moving: " + g.Name + " is " + awaitsCancel})
		}
	}
	return sentences
}

var outcomes = map[string]string{bt.Success.String(): " succeeded", bt.Failure.String(): " failed", bt.Skipped.String(): " was skipped"}

func (s *Status) outcome() string {
	if s.Tree == "" {
		return "No tree is loaded"
	}
	text := Because("The tree"+cmp.Or(outcomes[s.Result], " waits for its next tick"), s.Reason)
	if len(s.Goals) == 0 {
		text = "Nothing is running. " + text
	}
	return text
}

func cut(sentences []Sentence, most int) []Sentence {
	if len(sentences) <= most {
		return sentences
	}
	return append(sentences[:most-1], Sentence{sentences[most].Level, fmt.Sprintf("and %d more", len(sentences)-most+1)})
}

// MaxListed bounds each list of a Status that is printed or published, whatever the size of the tree.
const MaxListed = 100

// Print writes the status for a terminal.
func (s *Status) Print(w io.Writer, sinceStop time.Duration) {
	row := func(label, text string) { fmt.Fprintf(w, "%-11s%s\n", label, printable.Line(text)) }
	if s.State != "" {
		row("State", s.State)
	}
	if s.Tree != "" {
		row("Tree", s.Tree+" "+s.Result)
	}
	rest := *s
	rest.Problems = nil
	for _, sentence := range rest.Now(MaxListed) {
		row("Now", sentence.Text)
	}
	for _, g := range s.Goals {
		row("Goal", Because(g.Name, g.WaitingFor))
	}
	for _, order := range s.Orders {
		row("Order", order.String())
	}
	if s.Stop.Text != "" {
		row("Last stop", fmt.Sprintf("%v ago: %s", max(0, sinceStop).Round(time.Second), s.Stop.Text))
	}
	for _, problem := range s.Problems {
		row("Problem", problem)
	}
}

// Because adds a cause to a sentence, if there is one.
func Because(text, cause string) string {
	if cause == "" {
		return text
	}
	return text + ": " + cause
}
