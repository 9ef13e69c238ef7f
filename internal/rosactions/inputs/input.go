// Package inputs keeps a node's subscriptions: the last message of each topic that leaves read, and what is wrong with it.
// An input belongs to the node, so what it last said outlives the trees that read it.
// The package may import bind, bt, ros and loop.
package inputs

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// maxIdle is how many topics are listened to that no loaded tree reads any more.
const maxIdle = 32

// Set is the inputs of one node.
type Set struct {
	Node  *ros.Node
	Clock bt.Clock // the trees', on which data ages. It never goes back
	Wake  func()   // asks for a tick soon

	inputs  []*Input
	awaited bind.List[awaited]
	sources bind.Pool[*source]
}

// New returns a Set that logs its inputs' problems from now on.
func New(node *ros.Node, clock bt.Clock, wake func()) *Set {
	s := &Set{Node: node, Clock: clock, Wake: wake}
	loop.Roughly(node.Loop, reviewPeriod, s.review)
	return s
}

// watched lists the inputs that a loaded tree reads, but for optional ones of which there is nothing to tell.
func (s *Set) watched() []*Input {
	return slices.DeleteFunc(slices.Clone(s.inputs), func(in *Input) bool {
		_, read := in.Watchers.First()
		return !read || in.Count == 0 && in.optional() && in.Problem() == nil
	})
}

// Input is one subscription.
type Input struct {
	*ros.Follower
	Watchers bind.List[Watcher]

	Count uint64 // of messages
	Data  []byte // the last, whose bytes are used again once another has come
	// At is when that would have arrived had nothing held it up. Its age counts from then, since a publisher's clock need not be ours.
	At    time.Time
	Stamp int64  // of the last, on its publisher's clock
	Taken uint64 // the count for the last one that a leaf wanted only once

	decodedCount uint64
	decoded      *rosmsg.View
	decodeErr    error

	queue *Queue // nil unless a leaf has wanted every message

	set      *Set
	lasting  bool
	openedAt time.Time // on the loop's clock
	firstAt  time.Time // At, of the first message
	logged   Trouble

	dropped   uint64    // as of the last review
	droppedAt time.Time // on the loop's clock
}

// Watcher is a leaf's interest in an input.
type Watcher interface {
	Arrived(now time.Time)
	// Problem is what is wrong with the data by this leaf's standards.
	Problem(now time.Time) Problem
	// Summary puts the last message in a few words.
	Summary() string
	// Awaiting reports whether the leaf has had a message, but cannot judge it yet.
	Awaiting() bool
}

// Optional is a Watcher whose topic need never be published. It is not waited for, and its silence is no problem.
type Optional interface{ Optional() }

func (in *Input) optional() bool {
	return !in.Watchers.Has(func(w Watcher) bool {
		_, optional := w.(Optional)
		return !optional
	})
}

// Reader is a Watcher that may call Message.
type Reader interface {
	// Paths are the fields that it gets, or nil if it never calls that. They do not change, and any goroutine may ask.
	Paths() []string
}

// Foreseer is a Reader whose judgement of a big message would hold up the loop.
type Foreseer interface {
	// Foresee may add work to be done away from the loop. done is then called on it, before Arrived.
	Foresee(add func(work func(*rosmsg.View), done func()))
}

// Open returns the input for a topic.
func (s *Set) Open(o *bt.Opening, topic, typeName string) *Input {
	name, err := s.Node.Resolve(topic)
	if o.Failed(err) {
		return nil
	}
	idle := 0
	for i, in := range slices.Backward(s.inputs) {
		switch {
		case in.lasting:
		case in.Name == name && in.Type.Name == typeName:
			return in
		case in.Watchers.Empty():
			// Some RMWs let a node use a name with one type only.
			if idle++; idle >= maxIdle || in.Name == name {
				s.inputs = slices.Delete(s.inputs, i, i+1)
				_ = in.Close() // nobody reads it
				if in.queue != nil && in.queue.Len() > 0 {
					s.Node.Log.Warn(fmt.Sprintf("%d messages on %s have been dropped, as no tree takes them any more", in.queue.Len(), in.Name))
				}
			}
		}
	}
	in, err := s.Follow(topic, typeName, nil)
	o.Failed(err)
	return in
}

// Follow opens a new input. If first is set, it hears each message before the watchers, and the input is neither shared nor ever closed.
func (s *Set) Follow(topic, typeName string, first func(ros.Received)) (_ *Input, err error) {
	in := &Input{set: s, lasting: first != nil, openedAt: s.Node.Loop.Now()}
	in.Follower, err = s.Node.Follow(topic, typeName, func(m ros.Received) {
		if first != nil {
			first(m)
		}
		in.receive(m)
	})
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, in)
	return in, nil
}

// Revise has the watchers judge the input anew.
func (in *Input) Revise() {
	in.Count++
	in.tell()
}

func (in *Input) tell() {
	now := in.set.Clock.Now()
	if in.At.IsZero() {
		in.At = now
	}
	for w := range in.Watchers.Every() {
		w.Arrived(now)
	}
	if in.Count == 1 {
		in.firstAt = in.At
		in.set.Wake()
	}
}
