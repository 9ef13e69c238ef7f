package rosactions

import (
	"time"

	"bt_executor/internal/bt"
)

func (e *Env) rosSubscribe() bt.Spec {
	return bt.Spec{
		Name: "RosSubscribe", Kind: bt.KindAction, Instant: true,
		Doc: "Copies a topic's last message to the blackboard, and fails if there is none. " +
			"It listens from the moment that the tree is loaded, and writes each message once.",
		Ports: append([]bt.Port{
			topicPort, typePort,
			{Name: "max_age", Type: seconds, Default: "0", Doc: "How long after its arrival a message counts. 0 is for ever."},
			{Name: "only_new", Type: bt.Bool, Default: "false", Doc: "Whether a message that this leaf, or one like it in an earlier tree, has already copied counts as none."},
			{Name: "wait", Type: seconds, Default: "0", Doc: "How long to run, waiting for a message, before failing. `inf` is for ever."},
			reasonPort,
		}, partPorts("message", bt.Out, "on success")...),
		Check: func(c *bt.Check) { checkFields(c, e.messageParts) },
		New:   e.online(e.newSubscriber),
	}
}

type subscriber struct {
	env     *Env
	node    *bt.Node
	in      *input
	outputs outputs
	reason  *bt.Writer
	maxAge  time.Duration
	wait    time.Duration
	onlyNew bool

	timer  bt.Timer
	copied uint64 // the input's count for the message that is on the blackboard
	writes uint64 // to the keys, when it was copied
	lacked bool   // the last tick found no message
}

func (e *Env) newSubscriber(c *bt.Config) (bt.Behavior, error) {
	l := &loader{Config: c}
	s := &subscriber{
		env: e, node: c.Node, reason: bt.Output(c, "reason"),
		maxAge: load[time.Duration](l, "max_age"), wait: load[time.Duration](l, "wait"), onlyNew: load[bool](l, "only_new"),
	}
	typeName := load[string](l, "type")
	if l.err != nil {
		return nil, l.err
	}
	typ, err := e.Types.Message(typeName)
	if err != nil {
		return nil, err
	}
	if s.outputs, err = newOutputs(c, "message", typ); err != nil {
		return nil, err
	}
	if s.in, err = e.openInput(c, typ.Name); err != nil {
		return nil, err
	}
	if s.in.add(c, s); s.onlyNew {
		s.copied = s.in.taken
	}
	start := func(n *bt.Node) bt.Status {
		s.timer.Start(n, s.wait)
		return s.step(n)
	}
	return &bt.Action{Start: start, Running: s.step, Why: s.explain}, nil
}

func (s *subscriber) step(n *bt.Node) bt.Status {
	m, err := s.in.message()
	s.lacked = s.in.freshness(n.Now(), s.maxAge) != healthy || err != nil || s.onlyNew && s.copied == s.in.count
	switch {
	case s.lacked && !s.timer.Expired(n):
		return bt.Running
	case s.lacked && s.reason.Bound():
		return verdict(n, s.reason, s.explain(n))
	case s.lacked:
		return bt.Failure
	}
	if s.copied != s.in.count || s.writes != s.outputs.writes() {
		if err := s.outputs.write(m); err != nil {
			n.Abort(err)
		}
		s.copied, s.writes = s.in.count, s.outputs.writes()
	}
	if s.onlyNew {
		s.in.taken = s.copied
	}
	if s.maxAge > 0 {
		n.WakeAt(s.in.at.Add(s.maxAge))
	}
	return verdict(n, s.reason, "")
}

func (s *subscriber) explain(n *bt.Node) string {
	if !s.lacked {
		return s.summary()
	}
	if p := s.problem(n.Now()); p.level != OK {
		return p.text
	}
	return "no new message on " + s.in.Name
}

func (s *subscriber) arrived(time.Time) {
	if !s.node.Visited() {
		return
	}
	if m, err := s.in.message(); err == nil && (s.lacked || s.onlyNew || s.outputs.differ(m)) {
		s.env.Wake()
	}
}

func (s *subscriber) problem(now time.Time) problem {
	if kind := s.in.freshness(now, s.maxAge); kind != healthy {
		return problem{kind, Warn, s.in.absence(kind, s.maxAge)}
	}
	if _, err := s.in.message(); err != nil {
		return problem{unusable, Error, s.in.undecodable(err)}
	}
	return problem{}
}

func (*subscriber) awaiting() bool { return false }

func (s *subscriber) summary() string {
	m, err := s.in.message()
	if err != nil {
		return ""
	}
	return clip(m.String())
}
