package rosactions

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/ros/rosmsg"
)

var serverWaitPort = bt.Port{Name: "wait_for_server", Type: seconds, Default: "10", Doc: "How long to wait for the server to be there. 0 is for ever."}

var goalPorts = []bt.Port{
	{Name: "action", Type: rosName, Required: true, Doc: "The action's name."},
	typePort, framePort,
	{Name: "resource", Type: bt.String, Doc: "What the goal needs for itself. Goals that name the same resource never overlap."},
	{Name: "inner_actions", Type: rosNames,
		Doc: "The actions that the server calls for a goal, as a;b, in the namespace of action. A goal that a cancelled goal leaves running there is cancelled too."},
	{Name: "peer_actions", Type: rosNames, Doc: "Other servers that call those inner actions, whose goals must be left alone."},
	{Name: "sweep_on_abort", Type: bt.Bool, Default: "false",
		Doc: "Whether what an aborted goal leaves running on inner_actions is cancelled too. Not for a server that aborts when someone else takes one of them over."},
	{Name: "nav2_server", Type: bt.Bool, Default: "false",
		Doc: "Whether the server is Nav2's, and so can lose a goal that comes just as the last one ends. A goal then waits until 50 ms after that."},
	serverWaitPort,
	{Name: "handover_timeout", Type: seconds, Default: "10", Doc: "How long to wait for earlier goals on the server or resource to end. 0 is for ever."},
	{Name: "accept_timeout", Type: seconds, Default: "10", Doc: "How long to wait for the server to accept or reject. 0 is for ever."},
	{Name: "feedback_timeout", Type: seconds, Default: "0", Doc: "How long an accepted goal may go without feedback. 0 is for ever."},
	{Name: "retry_rejected", Type: seconds, Default: "0", Doc: "How long to keep sending a goal that is rejected, as Nav2 does until it is active, before failing. `inf` is for ever."},
	{Name: "retry_delay", Type: seconds, Default: "1",
		Doc: "The least time between two tries of a goal that fails; the leaf runs meanwhile. It doubles with each failure, up to 8 times. " +
			"Unless it is over 1, a goal that Nav2 rejects, as it does until it is active, is also offered twice a second in between."},
	{Name: "wait_for_goal", Type: bt.Bool, Default: "false", Doc: "Whether to run, rather than fail, while a key that the goal needs has no value."},
	{Name: "replace_on_change", Type: bt.Bool, Default: "true", Doc: "Whether a changed value cancels the running goal and sends the new one."},
	resendPort, reasonPort,
}

func (e *Env) actionParts(typeName string) (map[string]*rosmsg.Type, error) {
	typ, err := e.Types.Action(typeName)
	if err != nil {
		return nil, err
	}
	return map[string]*rosmsg.Type{"goal": typ.Goal, "result": typ.Result, "feedback": typ.Feedback}, nil
}

func (e *Env) rosAction() bt.Spec {
	return bt.Spec{
		Name: "RosAction", Kind: bt.KindAction,
		Doc: "Sends a goal to any action server, and runs until it ends. A halt cancels the goal. " +
			"It fails, with a reason, if the goal is rejected, aborted or cancelled by someone else, or the server is missing or dies.",
		Ports: slices.Concat(goalPorts, []bt.Port{
			{Name: "success_if", Type: expressionType, Doc: "An expression that the result of a goal that succeeded must also satisfy."},
			varPort,
		}, partPorts("goal", bt.In, ""), partPorts("result", bt.Out, "also if the goal was aborted"), partPorts("feedback", bt.Out, "each time it comes")),
		Check: func(c *bt.Check) { checkExpression(c, "success_if", checkFields(c, e.actionParts)["result"]) },
		Resource: func(element *bt.Element) string {
			resource, _ := bt.Literal[string](element, "resource")
			name, _ := bt.Literal[string](element, "action")
			return cmp.Or(resource, name)
		},
		New: e.online(func(c *bt.Config) (bt.Behavior, error) { return e.newGoalLeaf(c, nil) }),
	}
}

// action is a server that leaves send goals to. Its endpoints are the dispatcher's, and outlive trees as its goals do.
type action struct{ name, typeName string }

func (action) Close() error { return nil }

// newGoalLeaf makes the leaf. veto may be nil.
func (e *Env) newGoalLeaf(c *bt.Config, veto veto) (bt.Behavior, error) {
	l := &loader{Config: c}
	limit := func(port string) time.Duration { return cmp.Or(load[time.Duration](l, port), goals.Forever) }
	g := &goalLeaf{
		env: e, node: c.Node, veto: veto, reason: bt.Output(c, "reason"),
		request: goals.Request{
			Owner: c.Node.Name(), Resource: load[string](l, "resource"),
			SweepOnAbort: load[bool](l, "sweep_on_abort"), Nav2Server: load[bool](l, "nav2_server"),
			Limits: goals.Limits{
				Server: limit("wait_for_server"), Handover: limit("handover_timeout"),
				Accept: limit("accept_timeout"), Feedback: limit("feedback_timeout"),
			},
		},
		retryDelay: load[time.Duration](l, "retry_delay"), retryRejected: load[time.Duration](l, "retry_rejected"),
		waitForGoal: load[bool](l, "wait_for_goal"), replace: load[bool](l, "replace_on_change"),
		resend: load[resend](l, "resend").at(c.Node),
	}
	name, typeName := load[string](l, "action"), load[string](l, "type")
	inner, peers := load[[]string](l, "inner_actions"), load[[]string](l, "peer_actions")
	if l.err != nil {
		return nil, l.err
	}
	typ, err := e.Types.Action(typeName)
	if err != nil {
		return nil, err
	}
	full, err := e.Node.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	if g.request.Route, err = e.Goals.Open(name, typ.Name, beside(full, inner), beside(full, peers)); err != nil {
		return nil, err
	}
	_, _ = e.actions.take(c, full, func() (action, error) { return action{full, typ.Name}, nil })
	if g.resend != resendAlways {
		onGuardFailure(c, func() { g.reached = false })
	}
	g.successIf = loadExpression(l, "success_if", typ.Result)
	var resultErr, feedbackErr error
	g.draft, err = newDraft(c, "goal", typ.Goal)
	e.senders.add(c, g)
	// A server with a full name may be another robot's.
	if read := legReaders[typ.Name]; read != nil && err == nil && (g.request.Resource == baseResource || !strings.HasPrefix(name, "/")) {
		g.mover = &mover{goalLeaf: g, read: read}
		g.mover.next, err = newDraft(c, "goal", typ.Goal)
		e.movers.add(c, g.mover)
	}
	g.results, resultErr = newOutputs(c, "result", typ.Result)
	g.feedbacks, feedbackErr = newOutputs(c, "feedback", typ.Feedback)
	return &bt.Action{Start: g.start, Running: g.step, Halted: g.halt, Why: g.explain}, cmp.Or(l.err, err, resultErr, feedbackErr)
}

// beside puts relative names into the namespace of an action, and leaves out the action itself.
func beside(action string, names []string) (full []string) {
	for _, name := range names {
		if !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "~") {
			name = path.Join(path.Dir(action), name)
		}
		if name != action {
			full = append(full, name)
		}
	}
	return full
}
