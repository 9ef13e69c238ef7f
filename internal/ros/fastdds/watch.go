//go:build cgo

package fastdds

import (
	"bytes"
	"slices"
	"strings"

	"bt_executor/internal/ros"
)

// watch follows the writers, or the readers, of one DDS topic.
type watch struct {
	role    ros.Role
	ddsName string
	changed func([]ros.Peer)
}

// Watch implements ros.Transport.
func (t *transport) Watch(role ros.Role, name string, changed func([]ros.Peer)) (ros.Endpoint, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errClosed
	}
	w := &watch{role, topicPrefix + name, changed}
	if role == ros.Servers {
		w.ddsName = replyPrefix + name + replySuffix
	}
	t.graph.watches[w] = struct{}{}
	if peers := t.peersOf(w); len(peers) > 0 {
		t.emit(func() { changed(peers) })
		t.nudge()
	}
	return &endpoint{t, func() { delete(t.graph.watches, w) }}, nil
}

func (t *transport) peersOf(w *watch) (peers []ros.Peer) {
	for id, topic := range t.graph.side(w.role == ros.Subscribers) {
		if topic.name != w.ddsName {
			continue
		}
		typ := rosType(topic.typ)
		if w.role == ros.Servers {
			typ = strings.TrimSuffix(typ, responseSuffix)
		}
		peers = append(peers, ros.Peer{ID: ros.GID(id), Type: typ, QoS: topic.qos, Own: id.prefix() == t.participant.guid.prefix()})
	}
	slices.SortFunc(peers, func(a, b ros.Peer) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return peers
}

func (g *graph) side(readers bool) map[guid]ddsTopic {
	if readers {
		return g.readers
	}
	return g.writers
}

// announceFor makes up the announcement for a writer that has said goodbye, since a peer that is not ROS's sends none.
func (t *transport) announceFor(gone guid) {
	e := event{kind: eventSample, from: sampleID{guid: gone}}
	for id := range t.graph.writers {
		if id.prefix() == gone.prefix() {
			e.data = append(e.data, id[:]...)
		}
	}
	for _, r := range t.readers {
		if r.topic == announcements.name {
			r.handle(e)
		}
	}
}

// discover notes that an endpoint, ours or not, has come or gone.
func (t *transport) discover(e event) {
	id := e.from.guid
	_, reader := t.graph.readers[id]
	reader = reader || e.kind == eventReaderFound
	known := t.graph.side(reader)
	topic := known[id]
	switch e.kind {
	case eventWriterFound, eventReaderFound:
		parts := strings.SplitN(string(e.data), "\x00", 3)
		found := ddsTopic{parts[0], parts[1], ros.HashIn(parts[2]), e.qos}
		if topic == found {
			return
		}
		topic, known[id] = found, found
	case eventGone:
		delete(known, id)
	case eventGoodbye:
		t.announceFor(id)
		return
	default:
		return
	}
	for w := range t.graph.hashWatches {
		if topic.name == w.reads.name || topic.name == w.writes.name {
			t.reviewHashes(w)
		}
	}
	for w := range t.graph.watches {
		if w.ddsName == topic.name && reader == (w.role == ros.Subscribers) {
			peers := t.peersOf(w)
			t.emit(func() { w.changed(peers) })
		}
	}
}
