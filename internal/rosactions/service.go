package rosactions

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

// Services is the service clients of one node.
type Services struct {
	Node    *ros.Node
	Wake    func() // asks for a tick soon
	clients bind.Pool[*service]
}

// Servers is [Senders.Servers] for services.
func (s *Services) Servers(problems map[string]inputs.Problem) {
	for _, c := range s.clients.Open {
		if p := serverProblem("service", c.Type.Name, c.Ready(), c.Mismatch()); p.Level >= problems[c.Name].Level { // of two types, the worse
			problems[c.Name] = p
		}
	}
}

// RosService declares the generic leaf.
func (s *Services) RosService(types *rosmsg.Registry) bt.Spec {
	return bt.Spec{
		Name: "RosService", Kind: bt.KindAction,
		Doc: "Calls a service once, and runs until it answers. It fails if a response field such as success or ok is false. " +
			"A halt abandons the call, though the server may still act on it. " +
			"While its answer lets a later branch of a reactive node run, it calls again ten times a second without interrupting that branch.",
		Ports: slices.Concat([]bt.Port{
			{Name: "service", Type: bind.Name, Required: true, Doc: "The service's name."},
			bind.TypePort,
			{Name: "timeout", Type: bind.Seconds, Default: "10", Doc: "How long to wait for the response. 0 is no limit."},
			{Name: "success_if", Type: bind.ExpressionType, Doc: "An expression that the response must satisfy. It replaces the check of the response's success field."},
		}, bind.CommonPorts.Ports, bind.PartPorts("request", bt.In, ""), bind.PartPorts("response", bt.Out, "when it arrives")),
		Check: func(c *bt.Check) { bind.CheckExpression(c, "success_if", bind.CheckFields(c, types)["response"]) },
		Asks: func(e *bt.Element) bool {
			typeName, _ := bt.Literal[string](e, "type")
			typ, err := types.Service(typeName)
			return err == nil && canAnswer(typ.Response)
		},
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior { return s.newLeaf(l, types) }),
	}
}

type serviceLeaf struct {
	bt.Action
	wake                func()
	service             *service
	request             *bind.Draft
	outputs             bind.Outputs
	answers             bt.Answers
	successIf           *bind.Expression
	reason              *bt.Writer
	serverWait, timeout time.Duration

	call     *call // nil once it has ended
	response rosmsg.Message
	err      error
	unread   bool // those two are news
	unsent   bool // it waits for a save
	recall
}

func (s *Services) newLeaf(l *bind.Loader, types *rosmsg.Registry) bt.Behavior {
	leaf := &serviceLeaf{
		reason: bt.Output(l.Config, "reason"), answers: bt.AnswersOf(l.Config),
		serverWait: bind.Load[time.Duration](l, "wait_for_server"), timeout: bind.Load[time.Duration](l, "timeout"),
	}
	name := bind.Load[string](l, "service")
	typ, err := types.Service(bind.Load[string](l, "type"))
	if l.Failed(err) {
		return nil
	}
	if b, _ := l.Binding("timeout"); b.Given && leaf.timeout < ledger.Forever {
		leaf.Patience = leaf.timeout
	}
	l.OnOutdate(func() { leaf.gap = bt.Timer{} })
	cleaner := cleaner{l.Node, l.Node.CleansUpFor()}
	l.OnOpen(func(o *bt.Opening) {
		if leaf.wake, leaf.service = s.Wake, s.connect(o, name, typ.Name); leaf.service != nil && cleaner.owner != nil {
			leaf.service.cleaners.Keep(o, cleaner)
		}
		o.OnClose(leaf.forget)
	})
	leaf.request, leaf.outputs, leaf.successIf = l.Draft("request", typ.Request), l.Outputs("response", typ.Response), l.Expression("success_if", typ.Response)
	leaf.Action = bt.Action{Start: leaf.start, Running: leaf.step, Halted: func(*bt.Node, string) { leaf.forget() }, Why: leaf.explain, Yields: leaf.yields}
	return leaf
}

func (s *serviceLeaf) start(n *bt.Node) bt.Status {
	if limit, stands := s.Stands(n); stands {
		return s.renew(n, limit)
	}
	return s.ask(n)
}

func (s *serviceLeaf) ask(n *bt.Node) bt.Status {
	if n.AwaitsSave() {
		s.forget()
		s.unsent = true
	} else if !s.send(n) {
		return s.refuseRequest(n)
	}
	return s.Await(n)
}

// send reports whether the ports spell a request.
func (s *serviceLeaf) send(n *bt.Node) bool {
	s.forget()
	if s.request.Refresh(); s.request.Err != nil {
		return false
	}
	s.call = s.service.start(n, s.request.Message, s.serverWait, s.timeout, func(response rosmsg.Message, err error) {
		if err == nil {
			s.Answered(s.call.age())
		}
		s.call, s.response, s.err, s.unread = nil, response, err, true
		s.wake()
	})
	return true
}

func (s *serviceLeaf) refuseRequest(n *bt.Node) bt.Status {
	s.Question = bt.Question{}
	return s.unanswered(n, s.request.Err)
}

func (s *serviceLeaf) unanswered(n *bt.Node, err error) bt.Status {
	s.answers.Retract(n)
	s.answers.Settle(n)
	return bind.Finish(n, s.reason, err.Error())
}

func (s *serviceLeaf) step(n *bt.Node) bt.Status {
	if s.unsent {
		return s.ask(n)
	}
	if s.call != nil {
		return s.Await(n)
	}
	if s.unread = false; s.err != nil {
		s.Miss(n)
		return s.unanswered(n, s.err)
	}
	s.write(n)
	s.refusal = s.judge()
	s.gap.Start(n, bt.AskGap)
	return s.repeat(n)
}

// judge says why the response is a no, or is "".
func (s *serviceLeaf) judge() string {
	if s.successIf != nil {
		return s.successIf.Refuses(s.response)
	}
	return refusal(s.service.Name, s.response)
}

func (s *serviceLeaf) write(n *bt.Node) {
	if err := s.outputs.Answer(s.response); err != nil {
		n.Abort(err)
	}
	s.written = s.outputs.Writes()
}

// repeat ends the run as the last answer says. Another node may have used its keys since.
func (s *serviceLeaf) repeat(n *bt.Node) bt.Status {
	if s.outputs.Writes() != s.written {
		s.write(n)
	}
	s.Give(n)
	return bind.Finish(n, s.reason, s.refusal)
}

func (s *serviceLeaf) forget() {
	s.call.drop()
	s.call, s.unread, s.unsent = nil, false, false
}

func (s *serviceLeaf) explain(n *bt.Node) string {
	switch {
	case s.unsent:
		return "about to call " + s.service.Name
	case s.call == nil || n.Last().Done():
		return s.service.Name + " answered"
	case s.service.Mismatch() != nil:
		return "waiting for the service " + s.service.Name + ": " + s.service.Mismatch().Error()
	case s.call.forget == nil:
		return "waiting for the service " + s.service.Name
	}
	return "waiting for " + s.service.Name + " to answer"
}
