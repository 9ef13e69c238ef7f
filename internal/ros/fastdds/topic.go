//go:build cgo

package fastdds

import (
	"bt_executor/internal/ros"
)

type publisher struct {
	endpoint
	writer *writer
}

// Advertise implements ros.Transport.
func (t *transport) Advertise(topic ros.Topic) (ros.Publisher, error) {
	dds, err := messageTopic(topic)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	w, err := t.newWriter(dds, plainWriter)
	if err != nil {
		return nil, err
	}
	return &publisher{t.watchHashes(topic.Hashes, dds, ddsTopic{}, w.close), w}, nil
}

func (p *publisher) Publish(data []byte) error {
	p.t.mu.Lock()
	defer p.t.mu.Unlock()
	return p.writer.write(data, toEveryone, sampleID{})
}

func (p *publisher) Subscribers() int {
	p.t.mu.Lock()
	defer p.t.mu.Unlock()
	return p.writer.confirmed(func(guid) bool { return !p.writer.closed })
}

// Subscribe implements ros.Transport.
func (t *transport) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	dds, err := messageTopic(topic)
	if err != nil {
		return nil, err
	}
	return t.subscribe(dds, topic.Hashes, receive)
}

// Announcements implements ros.Transport.
func (t *transport) Announcements(receive func(ros.Sample)) (ros.Endpoint, error) {
	return t.subscribe(announcements, nil, receive)
}

type subscription struct {
	endpoint
	reader  *reader
	depth   int
	receive func(ros.Sample)
	held    eventList // zero until Hold
}

func (t *transport) subscribe(dds ddsTopic, hashes *ros.Hashes, receive func(ros.Sample)) (ros.Endpoint, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, err := t.newReader(dds, false, func(e event) {
		if e.kind == eventSample {
			sample := sampleOf(e)
			t.emit(func() { receive(sample) })
		}
	})
	if err != nil {
		return nil, err
	}
	return &subscription{endpoint: t.watchHashes(hashes, ddsTopic{}, dds, r.close), reader: r, depth: max(dds.qos.Depth, 1), receive: receive}, nil
}

func sampleOf(e event) ros.Sample {
	return ros.Sample{Data: e.data, Stamp: e.stamp, Publisher: ros.GID(e.from.guid), Lost: e.lost, Held: max(e.held, 0)}
}

// Hold implements ros.Holder.
func (s *subscription) Hold(on bool) {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	switch {
	case s.reader.closed:
	case on:
		s.held = s.reader.raw.hold(s.depth)
	default:
		s.reader.raw.hold(0)
	}
}

// Collect implements ros.Holder.
func (s *subscription) Collect() {
	var samples []ros.Sample
	s.t.mu.Lock()
	if !s.reader.closed && s.held != (eventList{}) {
		s.t.queue.take(s.held, func(e event) { samples = append(samples, sampleOf(e)) })
	}
	s.t.mu.Unlock()
	for _, sample := range samples {
		s.receive(sample)
	}
}
