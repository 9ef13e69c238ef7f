package rosactions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	// reviewPeriod is how often an input's problem is looked at, and so the most that it can be logged.
	reviewPeriod = 500 * time.Millisecond
	// discoveryGrace is how long a topic may lack its publisher before that is logged.
	discoveryGrace = 2 * time.Second
	maxValueText   = 100
	// maxIdle is how many topics are listened to that no loaded tree reads any more.
	maxIdle = 32
)

// Level says how bad an input's problem is. The numbers are diagnostic_msgs'.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warn
	Error
)

func (l Level) String() string { return [...]string{"ok", "warn", "error"}[l] }

// Input is the state of a topic that leaves read.
type Input struct {
	Topic    string // resolved
	Type     string
	Received bool          // a message has come
	Value    string        // the last one, in short
	Age      time.Duration // of the last one, on the trees' clock
	Level    Level
	Problem  string // a sentence that names the topic; "" if Level is OK
}

// Inputs lists the topics that the loaded trees read, by name.
func (e *Env) Inputs() []Input {
	var list []Input
	for _, in := range e.watched() {
		now := e.Clock.Now()
		p := in.problem(now)
		state := Input{Topic: in.Name, Type: in.Type.Name, Received: in.count > 0, Level: p.level, Problem: p.text}
		if state.Received {
			state.Value, state.Age = clip(in.watchers[0].summary()), in.age(now)
		}
		list = append(list, state)
	}
	slices.SortStableFunc(list, func(a, b Input) int { return cmp.Compare(a.Topic, b.Topic) })
	return list
}

// InputsReady reports whether every input has had a message that its leaves can judge, or has been listened to for as long as patience.
func (e *Env) InputsReady(patience time.Duration) bool {
	return !slices.ContainsFunc(e.watched(), func(in *input) bool {
		awaiting := in.count == 0 || slices.ContainsFunc(in.watchers, watcher.awaiting)
		return awaiting && e.Node.Loop.Now().Sub(in.openedAt) < patience
	})
}

// watched lists the inputs that a loaded tree reads.
func (e *Env) watched() []*input {
	return slices.DeleteFunc(slices.Clone(e.inputs), func(in *input) bool { return len(in.watchers) == 0 })
}

// input is one subscription. It is the node's, so what it last said outlives the leaves that watch it.
type input struct {
	*ros.Follower
	env      *Env
	watchers []watcher
	lasting  bool // it is an emergency stop's: never closed, and not shared with other kinds of leaf

	count uint64 // of messages
	data  []byte // the last
	at    time.Time
	taken uint64 // the count for the last one that a leaf wanted only once

	decodedCount uint64
	decoded      rosmsg.Message
	decodeErr    error

	openedAt time.Time // on the loop's clock
	logged   trouble
}

// watcher is a leaf's interest in an input.
type watcher interface {
	arrived(now time.Time)
	// problem is what is wrong with the data by this leaf's standards.
	problem(now time.Time) problem
	// summary puts the last message in a few words.
	summary() string
	// awaiting reports whether the leaf has had a message, but cannot judge it yet.
	awaiting() bool
}

// trouble is a kind of problem.
type trouble uint8

const (
	healthy trouble = iota
	silent
	stale
	unusable
	mismatched
	orphaned
	guessed
)

type problem struct {
	kind  trouble
	level Level
	text  string
}

// openInput returns the input for the port topic.
func (e *Env) openInput(c *bt.Config, typeName string) (*input, error) {
	topic, err := bt.AtLoad[string](c, "topic")
	if err != nil {
		return nil, err
	}
	name, err := e.Node.Resolve(topic)
	if err != nil {
		return nil, err
	}
	idle := 0
	for _, in := range slices.Backward(slices.Clone(e.inputs)) {
		switch {
		case in.lasting:
		case in.Name == name && in.Type.Name == typeName:
			return in, nil
		case len(in.watchers) == 0:
			// Some RMWs let a node use a name with one type only.
			if idle++; idle >= maxIdle || in.Name == name {
				e.inputs = without(e.inputs, in)
				_ = in.Close() // nobody reads it
			}
		}
	}
	in := &input{env: e, openedAt: e.Node.Loop.Now()}
	if in.Follower, err = e.Node.Follow(topic, typeName, in.receive); err != nil {
		return nil, err
	}
	e.inputs = append(e.inputs, in)
	return in, nil
}

// add tells w of each message until its tree is closed.
func (in *input) add(c *bt.Config, w watcher) {
	in.watchers = append(in.watchers, w)
	c.OnClose(func() { in.watchers = without(in.watchers, w) })
}

func (in *input) receive(m ros.Received) {
	// Of two publishers, the one that was held up must not make the other's word look old.
	if at := in.env.Clock.Now().Add(-m.Delay); m.Delay == 0 || at.After(in.at) {
		in.at = at
	}
	in.data = m.Data
	in.revise()
}

// revise has the watchers judge the input anew.
func (in *input) revise() {
	now := in.env.Clock.Now()
	if in.count++; in.at.IsZero() {
		in.at = now
	}
	for _, w := range in.watchers {
		w.arrived(now)
	}
	if in.count == 1 {
		in.env.Wake()
	}
}

// message decodes the last message, once for all watchers. They must not change it.
func (in *input) message() (rosmsg.Message, error) {
	if in.decodedCount != in.count {
		in.decodedCount = in.count
		in.decoded, in.decodeErr = in.Type.Decode(in.data)
	}
	return in.decoded, in.decodeErr
}

// age counts from when the message would have arrived had nothing held it up, since a publisher's clock need not be ours.
// After a jump back it counts from the jump.
func (in *input) age(now time.Time) time.Duration {
	if now.Before(in.at) {
		in.at = now
	}
	return now.Sub(in.at)
}

// freshness is silent, stale or healthy. A maxAge of 0 is no limit.
func (in *input) freshness(now time.Time, maxAge time.Duration) trouble {
	switch {
	case in.count == 0:
		return silent
	case maxAge > 0 && in.age(now) >= maxAge:
		return stale
	}
	return healthy
}

// absence puts silent or stale into words.
func (in *input) absence(kind trouble, maxAge time.Duration) string {
	switch {
	case in.Problem() != nil:
		return in.Problem().Error()
	case kind == stale:
		return fmt.Sprintf("%s is stale: no message for more than %v", in.Name, maxAge)
	case len(in.Publishers()) == 0:
		return in.Name + " is silent: nothing publishes it"
	}
	return in.Name + " is silent: it has a publisher, but no message has come"
}

func (in *input) undecodable(err error) string {
	return fmt.Sprintf("a message on %s cannot be decoded as %s: %v", in.Name, in.Type.Name, err)
}

// problem returns the worst that any watcher finds.
func (in *input) problem(now time.Time) (worst problem) {
	if err := in.Problem(); err != nil {
		return problem{mismatched, Error, err.Error()}
	}
	for _, w := range in.watchers {
		if p := w.problem(now); p.level > worst.level {
			worst = p
		}
	}
	if worst.level == OK && len(in.Publishers()) == 0 && in.age(now) > discoveryGrace {
		return problem{orphaned, Warn, in.Name + " has lost its publisher; its last message still counts"}
	}
	return worst
}

// reviewInputs has one timer for all, since each waking of the process costs more than the review.
func (e *Env) reviewInputs() {
	for _, in := range e.watched() {
		in.review()
	}
}

// review logs a change of problem.
func (in *input) review() {
	node := in.env.Node
	p := in.problem(in.env.Clock.Now())
	if p.kind == in.logged || (p.kind == silent || p.kind == guessed) && node.Loop.Now().Sub(in.openedAt) < discoveryGrace {
		return
	}
	in.logged = p.kind
	switch p.level {
	case OK:
		node.Log.Info(in.Name + " is in order now")
	case Warn:
		node.Log.Warn(p.text)
	case Error:
		node.Log.Error(p.text)
	}
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxValueText {
		return string(runes[:maxValueText]) + "..."
	}
	return text
}
