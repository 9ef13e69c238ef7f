package rosactions

import (
	"cmp"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

func (e *Env) serviceParts(typeName string) (map[string]*rosmsg.Type, error) {
	typ, err := e.Types.Service(typeName)
	if err != nil {
		return nil, err
	}
	return map[string]*rosmsg.Type{"request": typ.Request, "response": typ.Response}, nil
}

func (e *Env) rosService() bt.Spec {
	return bt.Spec{
		Name: "RosService", Kind: bt.KindAction,
		Doc: "Calls a service once, and runs until it answers. It fails if the response has a success field that is false. " +
			"A halt forgets the call, though the server may still act on it.",
		Ports: slices.Concat([]bt.Port{
			{Name: "service", Type: rosName, Required: true, Doc: "The service's name."},
			typePort, framePort, serverWaitPort,
			{Name: "timeout", Type: seconds, Default: "10", Doc: "How long to wait for the response. 0 is for ever."},
			{Name: "success_if", Type: expressionType, Doc: "An expression over the response that decides the result, in place of its success field."},
			varPort, reasonPort,
		}, partPorts("request", bt.In, ""), partPorts("response", bt.Out, "when it comes")),
		Check: func(c *bt.Check) { checkExpression(c, "success_if", checkFields(c, e.serviceParts)["response"]) },
		New:   e.online(e.newServiceLeaf),
	}
}

type serviceLeaf struct {
	env                 *Env
	service             *service
	request             *draft
	outputs             outputs
	successIf           *expression
	reason              *bt.Writer
	serverWait, timeout time.Duration

	call     *call // nil once it has ended
	response rosmsg.Message
	err      error
}

func (e *Env) newServiceLeaf(c *bt.Config) (bt.Behavior, error) {
	l := &loader{Config: c}
	s := &serviceLeaf{
		env: e, reason: bt.Output(c, "reason"),
		serverWait: load[time.Duration](l, "wait_for_server"), timeout: load[time.Duration](l, "timeout"),
	}
	name, typeName := load[string](l, "service"), load[string](l, "type")
	if l.err != nil {
		return nil, l.err
	}
	var err, outputErr error
	if s.service, err = e.connect(c, name, typeName); err != nil {
		return nil, err
	}
	s.successIf = loadExpression(l, "success_if", s.service.Type.Response)
	s.request, err = newDraft(c, "request", s.service.Type.Request)
	s.outputs, outputErr = newOutputs(c, "response", s.service.Type.Response)
	return &bt.Action{Start: s.start, Running: s.step, Halted: s.halt, Why: s.explain}, cmp.Or(l.err, err, outputErr)
}

func (s *serviceLeaf) start(n *bt.Node) bt.Status {
	if s.request.refresh(); s.request.err != nil {
		return verdict(n, s.reason, s.request.err.Error())
	}
	s.call = s.service.start(s.request.message, s.serverWait, s.timeout, func(response rosmsg.Message, err error) {
		s.call, s.response, s.err = nil, response, err
		s.env.Wake()
	})
	return bt.Running
}

func (s *serviceLeaf) step(n *bt.Node) bt.Status {
	if s.call != nil {
		return bt.Running
	}
	if s.err != nil {
		return verdict(n, s.reason, s.err.Error())
	}
	if err := s.outputs.write(s.response); err != nil {
		n.Abort(err)
	}
	if s.successIf != nil {
		return verdict(n, s.reason, s.successIf.refuses(s.response))
	}
	return verdict(n, s.reason, refusal(s.service.Name, s.response))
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
