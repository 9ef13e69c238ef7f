package inputs

import (
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file decodes what the watchers read of a message, and no more.

// Message returns the last message, whose fields are decoded once for all watchers.
// It is good until the next one comes: to keep its fields, keep its Read.
func (in *Input) Message() (*rosmsg.View, error) {
	if in.decodedCount != in.Count {
		in.decodedCount = in.Count
		in.decoded, in.decodeErr = in.Type.View(in.Data)
	}
	return in.decoded, in.decodeErr
}

// receive has a big message decoded away from the loop before the watchers hear of it.
func (in *Input) receive(m ros.Received) {
	at := in.set.Clock.Now().Add(-m.Delay)
	var readers []Reader
	if ros.Big(m.Data) {
		readers = in.readers()
	}
	if len(readers) == 0 {
		in.take(m.Sample, at)
		return
	}
	var works []func(*rosmsg.View)
	var dones []func()
	for _, r := range readers {
		if f, ok := r.(Foreseer); ok {
			f.Foresee(func(work func(*rosmsg.View), done func()) { works, dones = append(works, work), append(dones, done) })
		}
	}
	var view *rosmsg.View
	var err error
	in.Aside(func() {
		if view, err = in.Type.View(m.Data); err != nil {
			return
		}
		for _, r := range readers {
			for _, path := range r.Paths() {
				view.Get(path)
			}
		}
		for _, work := range works {
			work(view)
		}
	}, func() {
		for _, done := range dones {
			done()
		}
		in.decoded, in.decodeErr, in.decodedCount = view, err, in.Count+1
		in.take(m.Sample, at)
	})
}

func (in *Input) readers() (readers []Reader) {
	for w := range in.Watchers.Every() {
		if r, ok := w.(Reader); ok && r.Paths() != nil {
			readers = append(readers, r)
		}
	}
	return readers
}

func (in *Input) take(m ros.Sample, at time.Time) {
	// Of two publishers, the one that was held up must not make the other's word look old.
	if at.After(in.At) {
		in.At = at
	}
	if !in.lasting && in.queue == nil {
		ros.Recycle(in.Data)
	}
	in.Data, in.Stamp = m.Data, m.Stamp
	if in.Count++; in.queue != nil {
		in.queue.add(at)
	}
	in.tell()
}

// Replayed reports whether the last message is one that a latched publisher had kept, and had sent no later than a stamp.
// Such messages come first. After them stamps are not compared, since a clock may be set back.
func (in *Input) Replayed(stamp int64) bool {
	return in.Stamp != 0 && in.Stamp <= stamp && in.At.Sub(in.firstAt) < DiscoveryGrace && in.Latched()
}
