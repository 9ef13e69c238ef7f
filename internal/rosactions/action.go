package rosactions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/course"
	"bt_executor/internal/rosactions/inputs"
)

var goalPorts = bt.NewPortGroup("Goal ports", "The ports of every leaf that sends an action goal. A timeout of 0 is no limit.",
	bt.Port{Name: "resource", Type: bt.String, Doc: "What the goal needs exclusively. Goals that name the same resource never overlap."},
	bt.Port{Name: "inner_actions", Type: bind.Names,
		Doc: "The actions that the server itself calls, as a;b, in the namespace of the leaf's action. If a cancelled goal leaves a goal running on one of them, that goal is cancelled too."},
	bt.Port{Name: "peer_actions", Type: bind.Names, Doc: "Other servers that also call the inner_actions. The inner goals that they start are left alone."},
	bt.Port{Name: "sweep_on_abort", Type: bt.Bool, Default: "false",
		Doc: "Whether to also cancel what an aborted goal leaves running on inner_actions. Leave it off for a server that aborts when another client takes over an inner action."},
	bt.Port{Name: "nav2_server", Type: bt.Bool, Default: "false",
		Doc: "Whether the server is Nav2's. Nav2 can lose a goal that arrives just as the previous goal ends, so the leaf waits 50 ms after that end."},
	bt.Port{Name: "handover_timeout", Type: bind.Seconds, Default: "10", Doc: "How long to wait for earlier goals on the server or resource to end."},
	bt.Port{Name: "accept_timeout", Type: bind.Seconds, Default: "10", Doc: "How long to wait for the server to accept or reject the goal."},
	bt.Port{Name: "feedback_timeout", Type: bind.Seconds, Default: "0", Doc: "How long an accepted goal may go without feedback."},
	bt.Port{Name: "retry_rejected", Type: bind.Seconds, Default: "0",
		Doc: `How long to keep resending a rejected goal before failing; "inf" is no limit. Nav2 rejects goals until it is active.`},
	bt.Port{Name: "retry_delay", Type: bind.Seconds, Default: "1",
		Doc: "The minimum time before a failed goal is sent again; the leaf is RUNNING meanwhile. It doubles with each failure, up to 8 times its value. " +
			"If it is 1 or less, a goal that Nav2 rejects is also resent twice a second in between. " +
			"If it is left out, a retry by a RecoveryNode that has at most 100 does not wait, unless the goal is for a navigator."},
	bt.Port{Name: "wait_for_goal", Type: bt.Bool, Default: "false", Doc: "Whether to return RUNNING, rather than fail, while a key that the goal needs has no value."},
	bt.Port{Name: "replace_on_change", Type: bt.Bool, Default: "true", Doc: "Whether a changed input cancels the running goal and sends the new goal."},
	updatePort,
	resendPort,
	bt.Port{Name: "success_if", Type: bind.ExpressionType, Doc: "An expression that the result of a succeeded goal must satisfy. It replaces the check of the result's success field."},
)

// Guards is what a leaf that sends goals asks of the guards.
type Guards interface {
	// BeganAfter reports whether a guard among some nodes holds, and began to after a time.
	BeganAfter(t time.Time, among func(*bt.Node) bool) bool
	// BacksAwayFirst reports whether a leaf that would drive is to wait, since the robot now backs away for it.
	BacksAwayFirst(leaf *bt.Node) bool
	// LooksFirst reports whether it is to wait a tick, since a guard had counted on a leg that turns away.
	LooksFirst(leaf *bt.Node, leg course.Leg) bool
}

// Veto gives a reason for a leaf of a tree not to drive a distance, or "". If the reason is final, the leaf fails; if not, it waits.
type Veto func(tree *bt.Tree, distance float64) (why string, final bool)

// Senders is the leaves of one node that send goals.
type Senders struct {
	Operator *Operator
	Stamp    func() time.Time // as in headers

	ros        *ros.Node
	dispatcher *goals.Dispatcher
	wake       func() // asks for a tick soon
	course     *course.Tracker
	guards     Guards
	leaves     bind.List[*goalLeaf]
	routes     bind.Pool[*route]
	uses       map[use]*typeInUse
	lastUser   map[string]*goalLeaf // of each resource
}

// NewSenders takes what the Operator's LeftTo said in an earlier run, and calls leftToChanged whenever that changes.
func NewSenders(node *ros.Node, dispatcher *goals.Dispatcher, wake func(), tracker *course.Tracker, guards Guards, leftTo string, leftToChanged func()) *Senders {
	s := &Senders{ros: node, dispatcher: dispatcher, wake: wake, course: tracker, guards: guards, uses: map[use]*typeInUse{}, lastUser: map[string]*goalLeaf{}}
	s.Operator = &Operator{senders: s, leftTo: leftTo, changed: leftToChanged}
	dispatcher.OnIntervention(s.Operator.intervened)
	return s
}

// Servers notes, by its resolved name, what is wrong with each action server that a loaded leaf uses.
func (s *Senders) Servers(problems map[string]inputs.Problem) {
	for _, r := range s.routes.Open {
		problems[r.Action] = serverProblem("action", s.dispatcher.TypeName(r.Action), s.dispatcher.Available(r.Action), s.dispatcher.Mismatch(r.Action))
	}
}

// serverProblem takes as mismatch the error that names the type of a server that has only the name.
func serverProblem(kind, typeName string, available bool, mismatch error) (p inputs.Problem) {
	if mismatch != nil {
		p.Level, p.Text = inputs.Error, mismatch.Error()
	} else if !available {
		p.Level, p.Text = inputs.Warn, "no "+kind+" server of type "+typeName+" is there"
	}
	return p
}

// RosAction declares the generic leaf. veto may be nil.
func (s *Senders) RosAction(types *rosmsg.Registry, veto Veto) bt.Spec {
	return bt.Spec{
		Name: "RosAction", Kind: bt.KindAction, Steady: true,
		Doc: "Sends a goal to any action server, and runs until it ends. A halt cancels the goal. " +
			"It fails, with a reason, if the goal is rejected, aborted or cancelled by another client, if its result reports failure, or if the server is missing or dies.",
		Ports: slices.Concat([]bt.Port{{Name: "action", Type: bind.Name, Required: true, Doc: "The action's name."}, bind.TypePort},
			goalPorts.Ports, bind.CommonPorts.Ports,
			bind.PartPorts("goal", bt.In, ""), bind.PartPorts("result", bt.Out, "also if the goal was aborted"), bind.PartPorts("feedback", bt.Out, "each time it arrives")),
		Check: func(c *bt.Check) {
			parts := bind.CheckFields(c, types)
			bind.CheckExpression(c, "success_if", parts["result"])
			checkUpdateFields(c, parts["goal"])
		},
		Resource: func(element *bt.Element) string {
			resource, _ := bt.Literal[string](element, "resource")
			name, _ := bt.Literal[string](element, "action")
			return cmp.Or(resource, name)
		},
		StaysDone: func(element *bt.Element) bool {
			when, _ := bt.Literal[resend](element, "resend")
			return when == resendIfNew || when == resendIfMoved
		},
		Waits: func(element *bt.Element) bool { return onlyWaits(element, types) },
		Moves: func(element *bt.Element) bool { return movesRobot(element, types) },
		New:   bind.Leaf(func(l *bind.Loader) bt.Behavior { return s.newGoalLeaf(l, types, veto) }),
	}
}

func (s *Senders) newGoalLeaf(l *bind.Loader, types *rosmsg.Registry, veto Veto) bt.Behavior {
	limit := func(port string) time.Duration { return cmp.Or(bind.Load[time.Duration](l, port), ledger.Forever) }
	g := &goalLeaf{
		Senders: s, node: l.Node, follows: precedes(l.Node), veto: veto, reason: bt.Output(l.Config, "reason"),
		request: goals.Request{
			Owner: l.Node.Name(), Resource: bind.Load[string](l, "resource"),
			Limits: ledger.Limits{
				Server: limit("wait_for_server"), Handover: limit("handover_timeout"),
				Accept: limit("accept_timeout"), Feedback: limit("feedback_timeout"),
			},
		},
		retryDelay: bind.Load[time.Duration](l, "retry_delay"), retryRejected: bind.Load[time.Duration](l, "retry_rejected"),
		waitForGoal: bind.Load[bool](l, "wait_for_goal"), replace: bind.Load[bool](l, "replace_on_change"),
		resend: bind.Load[resend](l, "resend").at(l.Node), updatable: bind.Load[[]string](l, updatePort.Name),
	}
	if bind.Load[resend](l, "resend") == resendAuto {
		g.pace.delay = g.retryDelay
	}
	element := l.Element
	g.Start, g.Running, g.Moves = g.start, g.step, func() bool { return movesRobot(element, types) }
	name := bind.Load[string](l, "action")
	typ, err := types.Action(bind.Load[string](l, "type"))
	habits := nav2.Habits{
		Inner: bind.Load[[]string](l, "inner_actions"), Peers: bind.Load[[]string](l, "peer_actions"),
		SweepOnAbort: bind.Load[bool](l, "sweep_on_abort"), Parks: bind.Load[bool](l, "nav2_server"),
	}
	if l.Failed(err) {
		return nil
	}
	g.draft, g.successIf = l.Draft("goal", typ.Goal), l.Expression("success_if", typ.Result)
	g.results, g.feedbacks = l.Outputs("result", typ.Result), l.Outputs("feedback", typ.Feedback)
	g.answers, g.waypoints.action = bt.AnswersOf(l.Config), waypointActions[typ.Name]
	if g.resend == resendIfMoved {
		g.ties = tiedBy(l.Node)
	}
	g.eager = retriesAtOnce(l, name, habits)
	l.OnOutdate(g.forget)
	l.Remember(g.progress)
	l.OnRewind(func() { g.waypoints.next = 0 })
	g.needsResult = len(g.results) > 0 || g.successIf != nil || len(bind.Consent(typ.Result)) > 0
	if g.resend != resendAlways {
		l.OnEarlierFailure(func() { g.reached = false })
	}
	// A server with a full name may be another robot's.
	if read := course.Readers[typ.Name]; read != nil && (g.request.Resource == baseResource || !strings.HasPrefix(name, "/")) {
		g.mover = &mover{g, read, l.Draft("goal", typ.Goal)}
	}
	l.OnOpen(func(o *bt.Opening) {
		g.confirms = g.ties != nil && !othersMove(g.node, g.ties)
		g.request.Route = s.openRoute(o, name, typ.Name, habits)
		if s.leaves.Keep(o, g); g.mover != nil {
			s.course.Movers.Keep(o, g.mover)
		}
	})
	return g
}
