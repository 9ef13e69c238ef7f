//go:build cgo

package fastdds

import (
	"bytes"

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

func (t *transport) subscribe(dds ddsTopic, hashes *ros.Hashes, receive func(ros.Sample)) (ros.Endpoint, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, err := t.newReader(dds, false, func(e event) {
		if e.kind == eventSample {
			sample := ros.Sample{Data: bytes.Clone(e.data), Stamp: e.stamp, Publisher: ros.GID(e.from.guid)}
			t.emit(func() { receive(sample) })
		}
	})
	if err != nil {
		return nil, err
	}
	return new(t.watchHashes(hashes, ddsTopic{}, dds, r.close)), nil
}
