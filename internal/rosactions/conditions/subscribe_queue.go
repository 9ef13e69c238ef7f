package conditions

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

// queueReader is a RosSubscribe that takes every message in turn. A message stays in the queue
// until the work that it leads to is over, so that a halt, a reload or a restart has nothing to put back.
type queueReader struct {
	*subscriber
	queue     *inputs.Queue
	hasSequel bool
	taken     *inputs.Queued // whose work is not over
	written   bool           // that is on the blackboard
}

func newQueueReader(l *bind.Loader, s *subscriber, topic, typeName string) bt.Behavior {
	r := &queueReader{subscriber: s}
	l.OnOpen(func(o *bt.Opening) {
		if s.in = s.set.inputs.Open(o, topic, typeName); s.in != nil {
			r.queue, r.hasSequel = s.in.Queue(), s.node.OnSequelDone(r.sequelDone)
			s.in.Watchers.Keep(o, r)
		}
	})
	l.Remember(r.progress)
	start := func(n *bt.Node) bt.Status {
		s.timer.Start(n, s.wait)
		return r.step(n)
	}
	return &bt.Action{Start: start, Running: r.step, Why: r.explain}
}

func (r *queueReader) step(n *bt.Node) bt.Status {
	if !r.holds() {
		r.taken, r.written = r.next(n), false
	}
	if r.lacked = r.taken == nil; r.lacked {
		return r.lack(n, r.explain)
	}
	if !r.written || r.writes != r.outputs.Writes() {
		r.write(n, r.taken.View)
	}
	if r.taken.Taker, r.written = n, true; !r.hasSequel {
		r.finish()
	}
	return bind.Finish(n, r.reason, "")
}

// holds is false if a leaf of a later tree has taken the message over.
func (r *queueReader) holds() bool { return r.taken != nil && r.taken.Taker == r.node }

// next drops the messages that have waited for too long to be begun.
func (r *queueReader) next(n *bt.Node) *inputs.Queued {
	for {
		m := r.queue.Next(n)
		if m == nil || r.maxAge == 0 || m.Taker != nil || n.Now().Sub(m.At) < r.maxAge {
			return m
		}
		r.queue.Remove(m)
		r.warn(fmt.Sprintf("a message on %s has been dropped, as it had waited for more than %v", r.in.Name, r.maxAge))
	}
}

func (r *queueReader) sequelDone(sequence *bt.Node, result bt.Status) {
	if !r.holds() {
		return
	}
	if result == bt.Failure {
		r.warn(fmt.Sprintf("a message on %s is given up, as %s", r.in.Name, sequence.Account()))
	}
	r.finish()
}

// finish asks for a tick, in which the next message can be taken.
func (r *queueReader) finish() {
	r.queue.Remove(r.taken)
	r.taken = nil
	r.node.Progressed()
}

func (r *queueReader) warn(text string) {
	r.set.inputs.Node.Log.Warn(fmt.Sprintf("%s (%s): %s", r.node.Name(), r.node.Location(), text))
}

func (r *queueReader) progress(m *bt.Memory) {
	r.queue.Progress(m)
	serial := 0
	if r.holds() {
		serial = r.taken.Serial
	}
	if m.Count("taken", &serial); !m.Taking() || r.holds() {
		return
	}
	if r.taken = r.queue.Find(serial); r.taken != nil {
		r.taken.Taker, r.written = r.node, false
	}
}

func (r *queueReader) explain(n *bt.Node) string {
	if !r.lacked {
		return "the next message on " + r.in.Name
	}
	if p := r.Problem(n.Now()); p.Level != inputs.OK {
		return p.Text
	}
	return "no message waits on " + r.in.Name
}

func (r *queueReader) Arrived(time.Time) { r.node.Progressed() }

// Problem does not take a topic that has nothing to say for a faulty one.
func (r *queueReader) Problem(time.Time) inputs.Problem {
	if r.in.Count == 0 && len(r.in.Publishers()) == 0 {
		return inputs.Problem{Kind: inputs.Silent, Level: inputs.Warn, Text: r.in.Absence(inputs.Silent, 0)}
	}
	return inputs.Problem{}
}

func (r *queueReader) Summary() string {
	return fmt.Sprintf("%d in the queue; the last was %s", r.queue.Len(), r.subscriber.Summary())
}
