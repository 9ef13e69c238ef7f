package ros

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

// followDepth is how many messages of a followed topic may wait for the loop:
// enough that a pulse on a 1 kHz topic survives a tenth of a second's stall.
const followDepth = 128

// readerOverlap is how long a replaced reader stays: longer than discovery takes.
const readerOverlap = 3 * time.Second

// Follower reads a topic whatever its publishers' QoS.
//
// No single DDS reader can: a reliable one ignores best-effort publishers, and
// only a latched one gets a stored message but it ignores unlatched publishers.
// So a volatile reader, as reliable as every publisher allows, takes the live
// messages, and a latched reader joins it while there is a latched publisher.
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

	live, stored followed
	readers      int // how many have been opened; it numbers them
	streams      map[GID]*stream
}

// Received is a message of a followed topic.
type Received struct {
	Sample
	// Delay is how much longer it took to get here than its publisher's messages do when nothing holds them up.
	Delay time.Duration
}

type followed struct {
	reader Endpoint // nil when closed
	qos    QoS
}

// Follow calls receive with each message on a topic.
func (n *Node) Follow(name, typeName string, receive func(Received)) (*Follower, error) {
	topic, typ, err := n.topic(name, typeName, QoS{})
	if err != nil {
		return nil, err
	}
	f := &Follower{Name: topic.Name, Type: typ, node: n, receive: receive, streams: map[GID]*stream{}}
	if err := f.open(&f.live, QoS{BestEffort: true}); err != nil {
		return nil, err
	}
	if f.watch, err = n.Watch(Publishers, f.Name, f.adapt); err != nil {
		return nil, errors.Join(err, f.live.close())
	}
	return f, nil
}

// Publishers lists the topic's publishers, of any type.
func (f *Follower) Publishers() []Peer { return f.publishers }

// Problem says why a publisher's messages cannot arrive, or is nil.
func (f *Follower) Problem() error { return errors.Join(f.problem, f.node.conflictOn(f.Name)) }

// Close stops following.
func (f *Follower) Close() error {
	return errors.Join(f.watch.Close(), f.live.close(), f.stored.close())
}

func (f *Follower) adapt(publishers []Peer) {
	f.publishers, f.problem = publishers, nil
	maps.DeleteFunc(f.streams, func(id GID, s *stream) bool {
		return !Lists(publishers, id) && f.node.Loop.Now().Sub(s.arrivedAt) > readerOverlap
	})
	var live QoS
	stored := QoS{Latched: true}
	matching, latched := false, false
	for _, p := range publishers {
		if p.Type != f.Type.Name {
			f.problem = fmt.Errorf("%s is published as %s, not %s", f.Name, p.Type, f.Type.Name)
			continue
		}
		matching = true
		live.BestEffort = live.BestEffort || p.QoS.BestEffort
		if p.QoS.Latched {
			latched = true
			stored.BestEffort = stored.BestEffort || p.QoS.BestEffort
		}
	}
	if matching {
		f.problem = errors.Join(f.problem, f.open(&f.live, live))
	}
	if latched {
		f.problem = errors.Join(f.problem, f.open(&f.stored, stored))
	} else {
		f.problem = errors.Join(f.problem, f.stored.close())
	}
	if f.Changed != nil {
		f.Changed()
	}
}

// open gives slot a reader with this QoS. The reader that it replaces stays a
// little longer, so that nothing is lost while publishers discover the new one.
func (f *Follower) open(slot *followed, qos QoS) error {
	qos.Depth = followDepth
	if slot.reader != nil && slot.qos == qos {
		return nil
	}
	old := *slot
	f.readers++
	number := f.readers
	reader, err := f.node.subscribe(Topic{Name: f.Name, Type: f.Type.Name, QoS: qos}, func(s Sample) { f.handOn(number, s) })
	if err != nil {
		return err
	}
	*slot = followed{reader: reader, qos: qos}
	if old.reader != nil {
		timer := f.node.Loop.After(readerOverlap, func() { _ = old.close() })
		slot.reader = closeFunc(func() error {
			timer.Stop()
			return errors.Join(old.close(), reader.Close())
		})
	}
	return nil
}

// handOn passes a message on unless another reader already has.
func (f *Follower) handOn(reader int, s Sample) {
	from := f.streams[s.Publisher]
	if from == nil {
		from = &stream{}
		f.streams[s.Publisher] = from
	}
	if delay, fresh := from.take(f.node.Loop.Now(), reader, s.Stamp); fresh {
		f.receive(Received{s, delay})
	}
}

func (s *followed) close() error {
	reader := s.reader
	if reader == nil {
		return nil
	}
	s.reader = nil
	return reader.Close()
}
