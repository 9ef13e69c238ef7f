package membus

import (
	"slices"

	"bt_executor/internal/ros"
)

type role int

const (
	publishing role = iota
	subscribing
	watching
	overhearing // announcements
	calling
	serving
)

// endpoint is any of the things that a Conn creates. The bus's lock guards it.
type endpoint struct {
	conn   *Conn
	id     ros.GID
	role   role
	name   string
	typ    string
	qos    ros.QoS
	hashes *ros.Hashes // or nil
	closed bool

	peers   []*endpoint // whom it is matched with
	finding []*endpoint // whom it is about to be matched with
	lanes   []*lane

	stored  []ros.Sample                             // publishing, latched
	receive func(ros.Sample)                         // subscribing, overhearing
	watched role                                     // watching
	changed func([]ros.Peer)                         // watching
	ready   func(bool)                               // calling
	handle  func(request []byte, reply func([]byte)) // serving
}

func (e *endpoint) lane(to *endpoint) *lane {
	for _, l := range e.lanes {
		if l.to == to {
			return l
		}
	}
	l := &lane{from: e, to: to}
	l.step = l.advance
	e.lanes = append(e.lanes, l)
	return l
}

// wants reports whether e would match source.
func (e *endpoint) wants(source *endpoint) bool {
	switch {
	case e.closed || source.closed || !e.conn.sees(source.conn):
		return false
	case e.role == watching:
		return source.role == e.watched
	case e.role == calling:
		return source.role == serving && source.typ == e.typ
	}
	return e.role == subscribing && source.role == publishing && source.typ == e.typ &&
		(e.qos.BestEffort || !source.qos.BestEffort) && (!e.qos.Latched || source.qos.Latched)
}

// learnsOf reports whether e can know by now that it has lost source: no goodbye crosses a cut.
func (e *endpoint) learnsOf(source *endpoint) bool {
	return e.closed || !e.conn.cut || e.conn == source.conn || !e.conn.sees(source.conn)
}

// rematch brings the matches under one name up to date and tells those concerned.
func (b *Bus) rematch(name string) {
	all := b.endpoints[name]
	for _, e := range all {
		for _, source := range all {
			if source.role != publishing && source.role != serving && (e.role != watching || source.role != subscribing) {
				continue
			}
			switch matched, wanted := slices.Contains(e.peers, source), e.wants(source); {
			case wanted && !matched && e.conn.reaches(source.conn):
				b.discover(e, source)
			case matched && !wanted && e.learnsOf(source):
				b.unmatch(e, source)
			}
		}
	}
	b.endpoints[name] = slices.DeleteFunc(all, func(e *endpoint) bool {
		return len(e.peers) == 0 && (e.closed || e.conn.dead)
	})
}

// discover matches two endpoints, after the bus's Lag if it has one.
func (b *Bus) discover(e, source *endpoint) {
	if b.Lag == nil {
		b.match(e, source)
		return
	}
	if slices.Contains(e.finding, source) {
		return
	}
	e.finding = append(e.finding, source)
	b.loop.After(b.Lag(), func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		e.finding = slices.DeleteFunc(e.finding, func(other *endpoint) bool { return other == source })
		if e.wants(source) && e.conn.reaches(source.conn) {
			b.match(e, source)
		}
	})
}

func (b *Bus) match(e, source *endpoint) {
	e.peers, source.peers = append(e.peers, source), append(source.peers, e)
	b.tellHashes(e, source)
	switch {
	case e.role == watching:
		b.announce(e)
	case e.role == calling:
		b.loop.Post(func() { e.ready(true) })
	case e.qos.Latched:
		for _, sample := range source.stored {
			b.deliver(source, e, sample)
		}
	}
}

func (b *Bus) unmatch(e, source *endpoint) {
	e.part(source)
	source.part(e)
	b.tellHashes(e, source)
	switch {
	case e.closed:
	case e.role == watching:
		b.announce(e)
	case e.role == calling && len(e.peers) == 0:
		b.loop.Post(func() { e.ready(false) })
	}
}

// tellHashes gives two endpoints that have been matched or parted the hashes of their peers.
func (b *Bus) tellHashes(e, source *endpoint) {
	for _, told := range []*endpoint{e, source} {
		if !b.Hashes || e.role == watching || told.hashes == nil || told.closed {
			continue
		}
		hashes := map[ros.GID]string{}
		for _, peer := range told.peers {
			if peer.hashes == nil {
				continue
			}
			for part, hash := range peer.hashes.Own { // a service has an endpoint for each
				id := peer.id
				id[11] = byte(part)
				hashes[id] = hash
			}
		}
		told.hashes.Peers(hashes)
	}
}

// part forgets a peer. What a partition was holding for it is lost; what is in flight still arrives.
func (e *endpoint) part(peer *endpoint) {
	e.peers = slices.DeleteFunc(e.peers, func(p *endpoint) bool { return p == peer })
	e.lanes = slices.DeleteFunc(e.lanes, func(l *lane) bool {
		if l.to == peer && l.held > 0 {
			l.waiting = nil
		}
		return l.to == peer
	})
}

func (b *Bus) announce(watcher *endpoint) {
	peers := make([]ros.Peer, len(watcher.peers))
	for i, p := range watcher.peers {
		peers[i] = ros.Peer{ID: p.id, Type: p.typ, QoS: ros.QoS{BestEffort: p.qos.BestEffort, Latched: p.qos.Latched}, Own: p.conn == watcher.conn}
	}
	b.loop.Post(func() { watcher.changed(peers) })
}

func (b *Bus) deliver(from, to *endpoint, sample ros.Sample) {
	sample.Data = ros.CopyPayload(sample.Data)
	b.send(from, to, sample.Data, func() { to.receive(sample) })
}
