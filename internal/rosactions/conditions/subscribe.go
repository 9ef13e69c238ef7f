package conditions

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

func (s *Set) rosSubscribe(types *rosmsg.Registry) bt.Spec {
	return bt.Spec{
		Name: "RosSubscribe", Kind: bt.KindAction, Instant: true,
		Doc: "Copies a topic's last message to the blackboard, and fails if there is none. " +
			"It listens from the moment that the tree is loaded, and writes each message once.",
		Ports: append([]bt.Port{
			bind.TopicPort, bind.TypePort,
			{Name: "max_age", Type: bind.Seconds, Default: "0", Doc: "How long a message stays valid after it arrives. 0 is no limit."},
			{Name: "only_new", Type: bt.Bool, Default: "false", Doc: "Whether to ignore a message that this leaf, or its counterpart in an earlier tree, has already copied."},
			{Name: "queue", Type: bt.Bool, Default: "false", Doc: fmt.Sprintf("Whether to take every message in turn, rather than the last. "+
				"It gives the same one again until the rest of its sequence has succeeded or failed. Up to %d messages and %d MiB can wait.", inputs.MaxQueued, inputs.MaxQueuedBytes>>20)},
			{Name: "wait", Type: bind.Seconds, Default: "0", Doc: `How long to wait for a message before failing; "inf" is no limit.`},
			bind.ReasonPort,
		}, bind.PartPorts("message", bt.Out, "on success")...),
		Returns: func(e *bt.Element, usual bt.Results) bt.Results {
			if wait, known := bt.Literal[time.Duration](e, "wait"); !known || wait > 0 {
				usual |= bt.Only(bt.Running)
			}
			return usual
		},
		HasSequel: func(e *bt.Element) bool {
			queues, known := bt.Literal[bool](e, "queue")
			return queues || !known
		},
		Check: func(c *bt.Check) { bind.CheckFields(c, types) },
		New:   bind.Leaf(func(l *bind.Loader) bt.Behavior { return newSubscriber(l, s, types) }),
	}
}

type subscriber struct {
	set     *Set
	cohort  *cohort
	node    *bt.Node
	in      *inputs.Input
	outputs bind.Outputs
	reason  *bt.Writer
	maxAge  time.Duration
	wait    time.Duration
	onlyNew bool

	timer  bt.Timer
	copied uint64 // the input's count for the message that is on the blackboard
	writes uint64 // to the keys, when it was copied
	stamp  int64  // of the last message that it, or the leaf whose place it has taken, has copied
	begun  bool
	lacked bool // the last tick found no message
}

func newSubscriber(l *bind.Loader, set *Set, types *rosmsg.Registry) bt.Behavior {
	s := &subscriber{
		set: set, node: l.Node, reason: bt.Output(l.Config, "reason"),
		maxAge: bind.Load[time.Duration](l, "max_age"), wait: bind.Load[time.Duration](l, "wait"), onlyNew: bind.Load[bool](l, "only_new"),
	}
	typ, err := types.Message(bind.Load[string](l, "type"))
	if l.Failed(err) {
		return nil
	}
	topic := bind.Load[string](l, "topic")
	s.outputs = l.Outputs("message", typ)
	if bind.Load[bool](l, "queue") {
		return newQueueReader(l, s, topic, typ.Name)
	}
	l.OnOpen(func(o *bt.Opening) {
		if s.in = set.inputs.Open(o, topic, typ.Name); s.in != nil {
			s.in.Watchers.Keep(o, s)
			s.cohort = set.join(o, s.in)
		}
	})
	if s.onlyNew {
		l.Remember(s.progress)
	}
	start := func(n *bt.Node) bt.Status {
		if !s.begun && s.onlyNew {
			s.begun, s.copied = true, s.cohort.taken
		}
		s.timer.Start(n, s.wait)
		return s.step(n)
	}
	return &bt.Action{Start: start, Running: s.step, Why: s.explain}
}

func (s *subscriber) step(n *bt.Node) bt.Status {
	m, err := s.in.Message()
	if s.onlyNew && s.copied == 0 && s.in.Replayed(s.stamp) {
		s.lacked = true
	} else {
		s.lacked = s.in.Freshness(n.Now(), s.maxAge) != inputs.Healthy || err != nil || s.onlyNew && s.copied == s.in.Count
	}
	switch {
	case s.lacked:
		return s.lack(n, s.explain)
	case s.copied == 0 && !s.onlyNew && s.outputs.Hold(m): // the keys have come from an earlier tree, and a write would count as a new goal
		s.writes = s.outputs.Writes()
	case s.copied != s.in.Count || s.writes != s.outputs.Writes():
		s.write(n, m)
	}
	s.copied, s.stamp = s.in.Count, s.in.Stamp
	if s.onlyNew {
		s.take()
	}
	if s.maxAge > 0 {
		n.WakeAt(s.in.At.Add(s.maxAge))
	}
	return bind.Finish(n, s.reason, "")
}

// lack is the result of a tick that has found no message.
func (s *subscriber) lack(n *bt.Node, explain func(*bt.Node) string) bt.Status {
	switch {
	case !s.timer.Expired(n):
		return bt.Running
	case s.reason.Bound():
		return bind.Finish(n, s.reason, explain(n))
	}
	return bt.Failure
}

func (s *subscriber) write(n *bt.Node, m *rosmsg.View) {
	if err := s.outputs.Write(m); err != nil {
		n.Abort(err)
	}
	s.writes = s.outputs.Writes()
}

// progress is for a restart, after which a latched publisher sends the same message again.
func (s *subscriber) progress(m *bt.Memory) {
	var stamp bt.Value
	if s.stamp != 0 {
		stamp = script.IntValue(s.stamp)
	}
	m.Value("stamp", &stamp)
	s.stamp, _ = stamp.Any().(int64)
}

// take has the message count as none for the trees that have yet to begin.
func (s *subscriber) take() {
	s.in.Taken = s.copied
	for _, h := range s.set.cohorts[s.in] {
		if !h.node.Begun() {
			h.taken = s.copied
		}
	}
}

func (s *subscriber) explain(n *bt.Node) string {
	if !s.lacked {
		return s.Summary()
	}
	if p := s.Problem(n.Now()); p.Level != inputs.OK {
		return p.Text
	}
	return "no new message on " + s.in.Name
}

func (s *subscriber) Arrived(time.Time) {
	if !s.node.Visited() {
		return
	}
	if m, err := s.in.Message(); err == nil && (s.lacked || s.onlyNew || s.outputs.Differ(m)) {
		s.set.inputs.Wake()
	}
}

func (s *subscriber) Problem(now time.Time) inputs.Problem {
	if kind := s.in.Freshness(now, s.maxAge); kind != inputs.Healthy {
		return inputs.Problem{Kind: kind, Level: inputs.Warn, Text: s.in.Absence(kind, s.maxAge)}
	}
	if _, err := s.in.Message(); err != nil {
		return inputs.Problem{Kind: inputs.Unusable, Level: inputs.Error, Text: s.in.Undecodable(err)}
	}
	return inputs.Problem{}
}

func (*subscriber) Awaiting() bool { return false }

func (s *subscriber) Paths() []string { return s.outputs.Paths() }

func (s *subscriber) Summary() string {
	if ros.Big(s.in.Data) {
		return fmt.Sprintf("a message of %d bytes", len(s.in.Data))
	}
	m, err := s.in.Type.Decode(s.in.Data)
	if err != nil {
		return ""
	}
	return bind.Clip(m.String())
}
