package inputs

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// The limits of a Queue.
const (
	MaxQueued      = 100
	MaxQueuedBytes = 1 << 20
)

// maxHeard is how many messages are recognised if a latched publisher sends them again.
const maxHeard = 1024

// Queue is the messages of an input that have yet to be dealt with, oldest first. All trees share it.
type Queue struct {
	in      *Input
	waiting []*Queued
	serial  int // of the latest

	heard   []int64 // the fingerprints of the latest messages
	earlier []int64 // those that an earlier process had heard, and this one has not
	settled bool    // it has been given out or restored, so no place is newer than it

	refused   int
	refusedAt time.Time // on the loop's clock
	full      bool      // the last message was refused
}

// Queued is a message in a Queue.
type Queued struct {
	Serial int
	View   *rosmsg.View
	At     time.Time // see Input.At
	// Taker is the leaf that it was last given to, or nil.
	Taker *bt.Node

	data        []byte
	fingerprint int64
	arrived     int64 // in Unix nanoseconds, which outlive the trees' clock
}

// Queue returns the input's queue, which gets every message from the first call on.
func (in *Input) Queue() *Queue {
	if in.queue == nil {
		in.queue = &Queue{in: in}
		in.ExpectBursts(10 * MaxQueued) // the follower would drop the oldest, whose turn it is
	}
	return in.queue
}

// Next returns the oldest message that no other leaf of the tree is dealing with, or nil.
func (q *Queue) Next(leaf *bt.Node) *Queued {
	for _, m := range q.waiting {
		if m.Taker == nil || m.Taker == leaf || !m.Taker.IsOpen() || m.Taker.Tree() != leaf.Tree() {
			return m
		}
	}
	return nil
}

// Find returns a message that still waits, or nil.
func (q *Queue) Find(serial int) *Queued {
	if i := slices.IndexFunc(q.waiting, func(m *Queued) bool { return m.Serial == serial }); i >= 0 {
		return q.waiting[i]
	}
	return nil
}

// Remove takes a message out for good.
func (q *Queue) Remove(m *Queued) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *Queued) bool { return other == m })
}

// Len counts the messages.
func (q *Queue) Len() int { return len(q.waiting) }

// add takes the input's last message.
func (q *Queue) add(at time.Time) {
	in, node := q.in, q.in.set.Node
	mark := fingerprint(in.Stamp, in.Data)
	if q.heardEarlier(mark) {
		return
	}
	q.hear(mark)
	view, err := in.Message()
	if err != nil {
		node.Log.Error(in.Undecodable(err))
		return
	}
	q.push(&Queued{View: view, At: at, data: in.Data, fingerprint: mark, arrived: node.Loop.Now().UnixNano()})
}

// push refuses a message rather than drop an older one, which may be under way.
func (q *Queue) push(m *Queued) {
	size := len(m.data)
	for _, other := range q.waiting {
		size += len(other.data)
	}
	wasFull := q.full
	if q.full = len(q.waiting) >= MaxQueued || size > MaxQueuedBytes; !q.full {
		q.serial++
		m.Serial, q.waiting = q.serial, append(q.waiting, m)
		return
	}
	node := q.in.set.Node
	if q.refused, q.refusedAt = q.refused+1, node.Loop.Now(); !wasFull {
		node.Log.Error(fmt.Sprintf("a message on %s has been dropped, and so are all others until there is room: its queue takes %d messages and %d MiB",
			q.in.Name, MaxQueued, MaxQueuedBytes>>20))
	}
}

func (q *Queue) hear(mark int64) {
	q.heard = append(q.heard[max(0, len(q.heard)+1-maxHeard):], mark)
}

// heardEarlier reports, once for each time that an earlier process had heard a message, that it had.
func (q *Queue) heardEarlier(mark int64) bool {
	i := slices.Index(q.earlier, mark)
	if i < 0 || !q.in.Latched() {
		return false
	}
	q.earlier = slices.Delete(q.earlier, i, i+1)
	return true
}

// fingerprint tells messages apart. It leaves out the publisher, whose id differs from process to process on some RMWs.
// Beside the stamp, the start of a big message is enough.
func fingerprint(stamp int64, data []byte) int64 {
	const most = 4 << 10
	h := fnv.New64a()
	h.Write(binary.LittleEndian.AppendUint64(nil, uint64(stamp)))
	h.Write(data[:min(len(data), most)])
	return int64(h.Sum64())
}

// Latched reports whether a publisher keeps messages for those who subscribe later.
func (in *Input) Latched() bool {
	return slices.ContainsFunc(in.Publishers(), func(p ros.Peer) bool { return p.QoS.Latched })
}

// problem takes a nil Queue too.
func (q *Queue) problem() Problem {
	if q == nil || q.refused == 0 || q.in.set.Node.Loop.Now().Sub(q.refusedAt) >= dropMemory && len(q.waiting) < MaxQueued {
		return Problem{}
	}
	return Problem{overflowed, Error, fmt.Sprintf("the queue of %s is full: %d messages have been dropped", q.in.Name, q.refused)}
}
