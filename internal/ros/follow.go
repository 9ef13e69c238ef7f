package ros

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
)

// followDepth is how many messages of a followed topic may wait for the loop:
// enough that a pulse on a 1 kHz topic survives a tenth of a second's stall.
const followDepth = 128

// readerOverlap is how long a reader stays once it is not wanted: longer than publishers take to discover another.
const readerOverlap = 3 * time.Second

// Follower reads a topic whatever its publishers' QoS.
//
// No single DDS reader can: a reliable one ignores best-effort publishers, and
// only a latched one gets a stored message but it ignores unlatched publishers.
// So it has a reader for each kind of publisher that there is.
//
// It also keeps a reliable reader before there is any publisher. One that sends as soon as it has
// found a reader may be gone before we have found it, and DDS repeats a lost message only for such a reader.
// A topic of sensor_msgs goes without: its next message will do, and its driver, being
// best effort as a rule, would warn of a reader that it cannot serve.
type Follower struct {
	Name string // resolved
	Type *rosmsg.Type
	// Changed, if set, is called when a publisher has come or gone.
	Changed func()

	node       *Node
	receive    func(Received)
	watch      Endpoint
	publishers []Peer
	problem    error

	sensor  bool
	readers []*reader
	inbox   *inbox[brought] // one for all of them
	lost    uint64          // by the transport
	noted   uint64          // Dropped, as of the last message
	streams map[GID]*stream
}

// Received is a message of a followed topic.
type Received struct {
	Sample
	// Delay is how much longer it took to get here than its publisher's messages do when nothing holds them up.
	Delay time.Duration
}

type reader struct {
	Endpoint
	qos     QoS
	closing *loop.Timer // nil while it is wanted
	closed  bool
}

type brought struct {
	Sample
	by *reader
}

// Follow calls receive with each message on a topic.
func (n *Node) Follow(name, typeName string, receive func(Received)) (*Follower, error) {
	topic, typ, err := n.topic(name, typeName, QoS{})
	if err != nil {
		return nil, err
	}
	f := &Follower{Name: topic.Name, Type: typ, node: n, receive: receive, streams: map[GID]*stream{}}
	f.inbox = newInbox(n.Loop, 2*followDepth, func(b brought) { // two readers may bring each message
		if f.lost += uint64(b.Lost); !b.by.closed {
			f.noteDrops()
			f.handOn(b.by, b.Sample)
		}
	})
	f.sensor = strings.HasPrefix(typ.Name, "sensor_msgs/")
	// The reliable reader comes first, so that a publisher finds it first.
	if err = errors.Join(f.want(QoS{}, !f.sensor), f.want(QoS{BestEffort: true}, true)); err == nil {
		f.watch, err = n.Watch(Publishers, f.Name, f.adapt)
	}
	if err != nil {
		return nil, errors.Join(err, f.closeReaders())
	}
	return f, nil
}

// Publishers lists the topic's publishers, of any type.
func (f *Follower) Publishers() []Peer { return f.publishers }

// Problem says why a publisher's messages cannot arrive, or is nil.
func (f *Follower) Problem() error { return errors.Join(f.problem, f.node.conflictOn(f.Name)) }

// Dropped counts the messages that came, but were dropped because too many were waiting.
func (f *Follower) Dropped() uint64 { return f.lost + f.inbox.lost() }

// ExpectBursts makes room for so many messages to wait for the loop, even if every kind of reader brings each.
func (f *Follower) ExpectBursts(messages int) {
	const kindsOfReader = 4
	f.inbox.mu.Lock()
	defer f.inbox.mu.Unlock()
	f.inbox.limit = max(f.inbox.limit, kindsOfReader*messages)
}

// Aside is Loop.Aside for the message that is being received: later ones wait until done has run.
func (f *Follower) Aside(work, done func()) { f.inbox.aside(work, done) }

// Close stops following.
func (f *Follower) Close() error {
	return errors.Join(f.inbox.feeding(f.watch).Close(), f.closeReaders())
}

func (f *Follower) closeReaders() (err error) {
	for len(f.readers) > 0 {
		err = errors.Join(err, f.close(f.readers[0]))
	}
	return err
}

func (f *Follower) adapt(publishers []Peer) {
	f.publishers, f.problem = publishers, nil
	maps.DeleteFunc(f.streams, func(id GID, s *stream) bool {
		return !Lists(publishers, id) && f.node.Loop.Now().Sub(s.arrivedAt) > readerOverlap
	})
	var matching, bestEffort, latched, latchedBestEffort bool
	for _, p := range publishers {
		if p.Type != f.Type.Name {
			f.problem = fmt.Errorf("%s is published as %s, not %s", f.Name, p.Type, f.Type.Name)
			continue
		}
		matching, bestEffort = true, bestEffort || p.QoS.BestEffort
		if p.QoS.Latched {
			latched, latchedBestEffort = true, latchedBestEffort || p.QoS.BestEffort
		}
	}
	if matching {
		f.problem = errors.Join(f.problem, f.want(QoS{}, !f.sensor || !bestEffort), f.want(QoS{BestEffort: true}, bestEffort))
	}
	f.problem = errors.Join(f.problem,
		f.want(QoS{Latched: true}, latched && !latchedBestEffort), f.want(QoS{Latched: true, BestEffort: true}, latchedBestEffort))
	if f.Changed != nil {
		f.Changed()
	}
}

// want opens the reader with this QoS, or has it closed after readerOverlap.
func (f *Follower) want(qos QoS, wanted bool) (err error) {
	qos.Depth = followDepth
	if i := slices.IndexFunc(f.readers, func(r *reader) bool { return r.qos == qos }); i >= 0 {
		if r := f.readers[i]; wanted {
			r.keep()
		} else if r.closing == nil {
			r.closing = f.node.Loop.After(readerOverlap, func() { _ = f.close(r) })
		}
	} else if wanted {
		r := &reader{qos: qos}
		put := func(s Sample) { f.inbox.put(brought{s, r}, len(s.Data)) }
		if r.Endpoint, err = asEndpoint(f.node.subscribeOffLoop(Topic{Name: f.Name, Type: f.Type.Name, QoS: qos}, put)); err == nil {
			f.readers = append(f.readers, r)
		}
	}
	return err
}

func (r *reader) keep() {
	if r.closing != nil {
		r.closing.Stop()
		r.closing = nil
	}
}

func (f *Follower) close(r *reader) error {
	if r.closing != nil {
		r.closing.Stop()
	}
	r.closed = true
	f.readers = slices.DeleteFunc(f.readers, func(other *reader) bool { return other == r })
	return r.Close()
}

// noteDrops lets best-effort copies count again after a drop, which may have been of the reliable copy.
func (f *Follower) noteDrops() {
	if dropped := f.Dropped(); dropped != f.noted {
		f.noted = dropped
		for _, from := range f.streams {
			from.reliable = nil
		}
	}
}

// handOn passes a message on unless another reader already has, or a reliable one will.
func (f *Follower) handOn(r *reader, s Sample) {
	from := f.streams[s.Publisher]
	if from == nil {
		from = &stream{}
		f.streams[s.Publisher] = from
	}
	// Once a reliable reader has heard the publisher, a best-effort copy could only overtake a message that is being sent again.
	// Until then it may be the only copy, and a stop, so it does not wait.
	if !r.qos.BestEffort {
		from.reliable = r
	} else if from.reliable != nil && from.reliable.closing == nil && !from.setBack(r, s.Stamp) {
		return
	}
	if delay, fresh := from.take(f.node.Loop.Now(), r, s.Stamp); fresh {
		f.receive(Received{s, delay})
	}
}
