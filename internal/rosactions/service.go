package rosactions

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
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
		Doc: "Calls a service once, and runs until it answers. It fails if the response says no, in a field such as success or ok. " +
			"A halt forgets the call, though the server may still act on it.",
		Ports: slices.Concat([]bt.Port{
			{Name: "service", Type: bind.Name, Required: true, Doc: "The service's name."},
			bind.TypePort, bind.FramePort, serverWaitPort,
			{Name: "timeout", Type: bind.Seconds, Default: "10", Doc: "How long to wait for the response. 0 is for ever."},
			{Name: "success_if", Type: bind.ExpressionType, Doc: "An expression over the response that decides the result, in place of its success field."},
			bind.VarPort, bind.ReasonPort,
		}, bind.PartPorts("request", bt.In, ""), bind.PartPorts("response", bt.Out, "when it comes")),
		Check: func(c *bt.Check) { bind.CheckExpression(c, "success_if", bind.CheckFields(c, types)["response"]) },
		New:   bind.Leaf(func(l *bind.Loader) bt.Behavior { return s.newLeaf(l, types) }),
	}
}

type serviceLeaf struct {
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
	l.OnOpen(func(o *bt.Opening) { leaf.wake, leaf.service = s.Wake, s.connect(o, name, typ.Name) })
	leaf.request, leaf.outputs, leaf.successIf = l.Draft("request", typ.Request), l.Outputs("response", typ.Response), l.Expression("success_if", typ.Response)
	return &bt.Action{Start: leaf.start, Running: leaf.step, Halted: leaf.halt, Why: leaf.explain}
}

func (s *serviceLeaf) start(n *bt.Node) bt.Status {
	if s.request.Refresh(); s.request.Err != nil {
		return s.unanswered(n, s.request.Err)
	}
	s.call = s.service.start(n, s.request.Message, s.serverWait, s.timeout, func(response rosmsg.Message, err error) {
		s.call, s.response, s.err = nil, response, err
		s.wake()
	})
	return bt.Running
}

func (s *serviceLeaf) step(n *bt.Node) bt.Status {
	if s.call != nil {
		return bt.Running
	}
	if s.err != nil {
		return s.unanswered(n, s.err)
	}
	if err := s.outputs.Answer(s.response); err != nil {
		n.Abort(err)
	}
	if s.successIf != nil {
		return bind.Finish(n, s.reason, s.successIf.Refuses(s.response))
	}
	return bind.Finish(n, s.reason, refusal(s.service.Name, s.response))
}

func (s *serviceLeaf) unanswered(n *bt.Node, err error) bt.Status {
	s.answers.Retract(n)
	return bind.Finish(n, s.reason, err.Error())
}

func (s *serviceLeaf) halt(*bt.Node, string) {
	s.call.drop()
	s.call = nil
}

func (s *serviceLeaf) explain(*bt.Node) string {
	switch {
	case s.call == nil:
		return s.service.Name + " answered"
	case s.service.Mismatch() != nil:
		return "waiting for the service " + s.service.Name + ": " + s.service.Mismatch().Error()
	case s.call.forget == nil:
		return "waiting for the service " + s.service.Name
	}
	return "waiting for " + s.service.Name + " to answer"
}
