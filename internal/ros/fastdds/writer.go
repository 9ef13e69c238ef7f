//go:build cgo

package fastdds

import (
	"fmt"
	"slices"
	"time"
)

// Heartbeats to a reader that has not answered slow down between these intervals.
const (
	minGreeting = 5 * time.Millisecond
	maxGreeting = 250 * time.Millisecond
)

// remoteReader is a reader that one of our writers matches.
type remoteReader struct {
	// confirmed says that it knows our writer. Cyclone skips, and yet
	// acknowledges, whatever was written before its first heartbeat.
	confirmed bool
	// greeted is since when it has owed us the answer to a heartbeat, or zero.
	greeted time.Time
}

// writer is a DDS writer that knows which of its readers can hear it.
type writer struct {
	t       *transport
	raw     rawWriter
	name    string
	closed  bool
	written int64 // the number of the last sample
	peers   map[guid]*remoteReader
	held    []heldReply

	nextGreeting time.Time
	wantsAcks    bool // whether onAck must be called
	watched      bool

	onChange func(again bool) // a reader was confirmed, perhaps not for the first time, or lost
	onAck    func(before int64)
}

func (t *transport) newWriter(topic ddsTopic, kind writerKind) (*writer, error) {
	if t.closed {
		return nil, errClosed
	}
	raw, err := t.participant.newWriter(topic, kind)
	if err != nil {
		return nil, err
	}
	w := &writer{
		t: t, raw: raw, name: topic.name, peers: map[guid]*remoteReader{},
		onChange: func(bool) {}, onAck: func(int64) {},
	}
	t.writers[raw.guid] = w
	t.announce()
	return w, nil
}

func (w *writer) close() {
	if w.closed {
		return
	}
	w.closed, w.held = true, nil
	delete(w.t.writers, w.raw.guid)
	delete(w.t.chores, w)
	w.t.participant.watch(w.raw.guid, false)
	w.raw.free()
	w.t.announce()
}

// check says why data cannot be written.
func (w *writer) check(data []byte) error {
	err := checkPayload(data)
	if w.closed {
		err = errClosed
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.name, err)
	}
	return nil
}

func (w *writer) write(data []byte, to audience, related sampleID) error {
	if err := w.check(data); err != nil {
		return err
	}
	if !w.raw.write(data, to, related) {
		return fmt.Errorf("%s: Fast DDS could not write %d bytes", w.name, len(data))
	}
	w.written++
	return nil
}

func (w *writer) handle(e event) {
	peer := w.peers[e.from.guid]
	switch {
	case e.kind == eventMatched && peer == nil:
		peer = &remoteReader{confirmed: w.t.graph.readers[e.from.guid].qos.BestEffort} // which never acknowledges
		w.peers[e.from.guid] = peer
		if peer.confirmed {
			w.onChange(false)
		} else {
			w.greet(peer)
		}
	case peer == nil:
	case e.kind == eventUnmatched:
		delete(w.peers, e.from.guid)
		w.onChange(false)
	case e.kind == eventHello:
		// From a confirmed reader, this means that it had dropped us and found us again.
		w.greet(peer)
	case e.kind == eventAck:
		if !peer.greeted.IsZero() {
			again := peer.confirmed
			*peer = remoteReader{confirmed: true}
			w.onChange(again)
		}
		w.onAck(e.from.seq)
	}
}

func (w *writer) greet(peer *remoteReader) {
	peer.greeted, w.nextGreeting = time.Now(), time.Time{}
	w.t.chores[w] = struct{}{}
}

// run repeats the heartbeat while a reader owes an answer, and sends held replies.
func (w *writer) run(now time.Time) time.Time {
	next := w.sendHeld(now)
	greeted := w.lastGreeted()
	w.watchAcks(w.wantsAcks)
	if greeted.IsZero() {
		return next
	}
	if !now.Before(w.nextGreeting) {
		w.raw.heartbeat()
		w.nextGreeting = now.Add(min(max(now.Sub(greeted)/2, minGreeting), maxGreeting))
	}
	return earlier(next, w.nextGreeting)
}

func (w *writer) lastGreeted() (last time.Time) {
	for _, peer := range w.peers {
		if peer.greeted.After(last) {
			last = peer.greeted
		}
	}
	return last
}

// watchAcks has acknowledgments reported only while they matter, since each one wakes the dispatcher.
func (w *writer) watchAcks(wanted bool) {
	w.wantsAcks = wanted
	if on := wanted || !w.lastGreeted().IsZero(); on != w.watched && !w.closed {
		w.watched = on
		w.t.participant.watch(w.raw.guid, on)
	}
}

// confirmed counts the confirmed readers that keep accepts.
func (w *writer) confirmed(keep func(guid) bool) (n int) {
	for g, peer := range w.peers {
		if peer.confirmed && keep(g) {
			n++
		}
	}
	return n
}

// heldReply is a reply whose caller cannot hear it yet.
type heldReply struct {
	audible func() bool
	send    func()
	expires time.Time
}

// hold sends a reply once it is audible, or when its time is up.
func (w *writer) hold(reply heldReply) {
	w.held = append(w.held, reply)
	w.t.chores[w] = struct{}{}
	w.t.nudge()
}

func (w *writer) sendHeld(now time.Time) (next time.Time) {
	w.held = slices.DeleteFunc(w.held, func(reply heldReply) bool {
		if now.Before(reply.expires) && !reply.audible() {
			next = earlier(next, reply.expires)
			return false
		}
		reply.send()
		return true
	})
	return next
}
