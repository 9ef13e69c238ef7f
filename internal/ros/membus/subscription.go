package membus

import (
	"time"

	"bt_executor/internal/ros"
)

// subscription is an endpoint that can keep its messages back. The bus's lock guards it.
type subscription struct {
	*endpoint
	handOn  func(ros.Sample)
	holding bool
	held    []heldSample
}

type heldSample struct {
	ros.Sample
	since time.Time
}

func (s *subscription) arrive(sample ros.Sample) {
	b := s.conn.bus
	b.mu.Lock()
	s.held = append(s.held[max(0, len(s.held)+1-max(s.qos.Depth, 1)):], heldSample{sample, b.loop.Now()})
	holding := s.holding
	b.mu.Unlock()
	if !holding {
		s.Collect()
	}
}

// Hold implements ros.Holder.
func (s *subscription) Hold(on bool) {
	b := s.conn.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.holding = on; !on && len(s.held) > 0 {
		b.loop.Post(s.Collect)
	}
}

// Collect implements ros.Holder.
func (s *subscription) Collect() {
	b := s.conn.bus
	b.mu.Lock()
	held := s.held
	s.held = nil
	b.mu.Unlock()
	for _, h := range held {
		h.Held = b.loop.Now().Sub(h.since)
		s.handOn(h.Sample)
	}
}
