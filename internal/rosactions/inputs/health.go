package inputs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/rosactions/bind"
)

const (
	// reviewPeriod is how often an input's problem is looked at, and so the most that it can be logged.
	reviewPeriod = 500 * time.Millisecond
	// DiscoveryGrace is how long a topic may lack its other end before that is logged.
	DiscoveryGrace = 2 * time.Second
	// dropMemory is how long dropped messages stay a warning.
	dropMemory = 10 * time.Second
)

// Level says how bad an input's problem is. The numbers are diagnostic_msgs'.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warn
	Error
)

// Health is the state of a topic that leaves read.
type Health struct {
	Topic   string // resolved
	Type    string
	Value   string        // the last message, in short
	Age     time.Duration // of that, on the trees' clock; -1 if none has come
	Level   Level
	Problem string // a sentence that names the topic; "" if Level is OK
}

// Health lists the topics that the loaded trees read, by name.
func (s *Set) Health() []Health {
	var list []Health
	for _, in := range s.watched() {
		now := s.Clock.Now()
		p := in.problem(now)
		state := Health{Topic: in.Name, Type: in.Type.Name, Age: -1, Level: p.Level, Problem: p.Text}
		if first, _ := in.Watchers.First(); in.Count > 0 {
			state.Value, state.Age = bind.Clip(first.Summary()), now.Sub(in.At)
		}
		list = append(list, state)
	}
	slices.SortStableFunc(list, func(a, b Health) int { return cmp.Compare(a.Topic, b.Topic) })
	return list
}

// Trouble is a kind of problem.
type Trouble uint8

// The kinds.
const (
	Healthy Trouble = iota
	Silent
	Stale
	Unusable
	mismatched
	orphaned
	flooded
	overflowed
	Guessed
)

// Problem is what is wrong with an input. The zero value is none.
type Problem struct {
	Kind  Trouble
	Level Level
	Text  string
}

// Freshness is Silent, Stale or Healthy. A maxAge of 0 is no limit.
func (in *Input) Freshness(now time.Time, maxAge time.Duration) Trouble {
	switch {
	case in.Count == 0:
		return Silent
	case maxAge > 0 && now.Sub(in.At) >= maxAge:
		return Stale
	}
	return Healthy
}

// Absence puts Silent or Stale into words.
func (in *Input) Absence(kind Trouble, maxAge time.Duration) string {
	switch {
	case in.Problem() != nil:
		return in.Problem().Error()
	case kind == Stale:
		return fmt.Sprintf("%s is stale: no message for more than %v", in.Name, maxAge)
	case len(in.Publishers()) == 0:
		return in.Name + " is silent: nothing publishes it"
	}
	return in.Name + " is silent: it has a publisher, but no message has come"
}

// Undecodable puts an error of decoding into words.
func (in *Input) Undecodable(err error) string {
	return fmt.Sprintf("a message on %s cannot be decoded as %s: %v", in.Name, in.Type.Name, err)
}

// problem returns the worst that any watcher finds.
func (in *Input) problem(now time.Time) (worst Problem) {
	if err := in.Problem(); err != nil {
		return Problem{mismatched, Error, err.Error()}
	}
	worst = in.queue.problem()
	for w := range in.Watchers.All() {
		if p := w.Problem(now); p.Level > worst.Level {
			worst = p
		}
	}
	if worst.Level == OK && in.dropped > 0 && in.set.Node.Loop.Now().Sub(in.droppedAt) < dropMemory {
		return Problem{flooded, Warn, fmt.Sprintf("%s comes faster than it can be read: %d messages were dropped unread", in.Name, in.dropped)}
	}
	if worst.Level == OK && len(in.Publishers()) == 0 && now.Sub(in.At) > DiscoveryGrace && !in.optional() {
		return Problem{orphaned, Warn, in.Name + " has lost its publisher; its last message still counts"}
	}
	return worst
}

// review has one timer for all, since each waking of the process costs more than the review.
func (s *Set) review() {
	for _, in := range s.watched() {
		in.review()
	}
}

// review logs a change of problem.
func (in *Input) review() {
	node := in.set.Node
	if dropped := in.Dropped(); dropped != in.dropped {
		in.dropped, in.droppedAt = dropped, node.Loop.Now()
	}
	p := in.problem(in.set.Clock.Now())
	if p.Kind == in.logged || (p.Kind == Silent || p.Kind == Guessed) && node.Loop.Now().Sub(in.openedAt) < DiscoveryGrace {
		return
	}
	in.logged = p.Kind
	switch p.Level {
	case OK:
		node.Log.Info(in.Name + " is in order now")
	case Warn:
		node.Log.Warn(p.Text)
	case Error:
		node.Log.Error(p.Text)
	}
}
