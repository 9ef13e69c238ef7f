package rosactions

import (
	"errors"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

const (
	// emergencyGap is how long the leaf must go unticked for its next tick to be a new emergency.
	emergencyGap   = time.Second
	triggerTimeout = 2 * time.Second
	// innerGrace is how long a server is given to end its own inner goal. Nav2's navigator
	// reports success if someone else cancels that first.
	innerGrace = 150 * time.Millisecond
)

// Stops is the ExecuteEmergencyProtocol leaves of one node.
type Stops struct {
	*Publishers
	Services *Services
	Goals    *goals.Dispatcher
	// Emergency reports whether the stop is set that an emergency condition among some nodes reads.
	Emergency func(among func(*bt.Node) bool) bool

	velocities bind.Pool[*velocityTopic]
	motion     motion
	leaves     bind.List[*stop]
}

// ExecuteEmergencyProtocol declares the leaf.
func (all *Stops) ExecuteEmergencyProtocol() bt.Spec {
	return bt.Spec{
		Name: "ExecuteEmergencyProtocol", Kind: bt.KindAction, Instant: true,
		Returns: func(*bt.Element, bt.Results) bt.Results { return bt.Only(bt.Success) },
		Doc: "Commands zero velocity, and cancels other clients' goals on Nav2's motion servers. " +
			"It succeeds at once, but keeps doing both while it is being ticked, and answers each non-zero velocity command with a zero. " +
			"It is no substitute for a hardware emergency stop.",
		Ports: []bt.Port{
			{Name: "topic", Type: bind.Name, Default: "cmd_vel", Doc: "The base's velocity topic. It gets Twist or TwistStamped, whichever its subscribers take."},
			{Name: "stamped", Type: bt.Bool, Default: "false", Doc: "Whether the topic is advertised as TwistStamped until it has a subscriber."},
			{Name: "smoother_topic", Type: bind.Name, Default: "cmd_vel_nav", Doc: "The input of Nav2's velocity smoother. If it has a subscriber, it gets the zeros too."},
			{Name: "period", Type: bind.Seconds, Default: "0.05", Doc: "The time between two commands."},
			{Name: "service", Type: bind.Name,
				Doc: "A std_srvs/Trigger service to call once for each emergency. A failed call is logged and retried, with back-off, while the emergency lasts."},
		},
		New: bind.Leaf(all.newLeaf),
	}
}

// stop keeps real time throughout, since a paused simulator's robot must be stopped too.
type stop struct {
	*Stops
	node           *bt.Node
	base, smoother *velocityTopic
	period         time.Duration
	pause          *loop.Timer            // nil when the next command is due
	tickedAt       time.Time              // zero between emergencies
	calmAt         [drivers + 1]time.Time // when each tier last had no goal
	reported       bool                   // that nobody hears it

	trigger   *service // may be nil
	call      *call
	triggered bool
	failures  int
	retryAt   time.Time
}

func (all *Stops) newLeaf(l *bind.Loader) bt.Behavior {
	usual := twistType
	if bind.Load[bool](l, "stamped") {
		usual = stampedTwistType
	}
	s := &stop{Stops: all, node: l.Node, period: max(bind.Load[time.Duration](l, "period"), time.Millisecond)}
	base, smoother := bind.Load[string](l, "topic"), bind.Load[string](l, "smoother_topic")
	observeMotion(l, func(o *bt.Opening) { all.motion.observeNext(o, all.Goals) })
	l.OnOpen(func(o *bt.Opening) { s.base = all.openVelocity(o, base, usual) })
	l.OnOpen(func(o *bt.Opening) { s.smoother = all.openVelocity(o, smoother, "") })
	if trigger := bind.Load[string](l, "service"); trigger != "" {
		l.OnOpen(func(o *bt.Opening) { s.trigger = all.Services.connect(o, trigger, "std_srvs/srv/Trigger") })
	}
	l.OnOpen(func(o *bt.Opening) {
		all.leaves.Keep(o, s)
		o.OnClose(func() {
			s.standDown()
			s.call.drop()
		})
	})
	l.OnEarlierFailure(s.standDown)
	return s
}

func (s *stop) Tick(n *bt.Node) bt.Status {
	// Failing would hand the tick to a branch that drives, so an error ends it and halts everything.
	if err := s.enforce(); err != nil {
		n.Abort(err)
	}
	return bt.Success
}

func (*stop) Halt(*bt.Node, string) {}

func (s *stop) Explain(*bt.Node) string {
	if why := s.base.unheard(); why != "" {
		return "commanded zero velocity, but " + why
	}
	return "commanded zero velocity on " + s.base.name
}

func (s *stop) enforce() error {
	now := s.Node.Loop.Now()
	if !s.lasts(now) {
		s.standDown()
		s.triggered, s.reported, s.failures, s.retryAt, s.calmAt = false, false, 0, now, [...]time.Time{now, now, now}
	}
	s.tickedAt = now
	s.cancelGoals(now)
	if s.trigger != nil && !s.triggered && s.call == nil && !now.Before(s.retryAt) {
		s.call = s.trigger.start(s.node, rosmsg.Message{}, ledger.DefaultTimeout, triggerTimeout, s.answered)
	}
	if problem := s.problem(now); problem != "" && !s.reported {
		s.reported = true
		s.Node.Log.Error(problem)
	}
	if s.pause != nil {
		return nil
	}
	s.pause = s.Node.Loop.After(s.period, s.due)
	s.base.overruler.Store(s)
	if s.smoother == s.base {
		return s.base.command()
	}
	return errors.Join(s.base.command(), s.smoother.command())
}

func (s *stop) lasts(now time.Time) bool { return now.Sub(s.tickedAt) <= s.period+emergencyGap }

func (s *stop) due() {
	s.pause = nil
	s.Wake()
	// After the tick, which may carry on.
	s.Node.Loop.Post(func() {
		if s.pause == nil {
			s.base.overruler.CompareAndSwap(s, nil)
		}
	})
}

func (s *stop) standDown() {
	if s.pause != nil {
		s.pause.Stop()
		s.base.overruler.CompareAndSwap(s, nil)
	}
	s.pause, s.tickedAt = nil, time.Time{}
}

// cancelGoals is the one place where goals are cancelled that are not ours.
func (s *stop) cancelGoals(now time.Time) {
	busy := [len(s.calmAt)]bool{}
	for _, server := range s.motion.servers {
		if !s.Goals.Busy(server.action) {
			continue
		}
		busy[server.tier] = true
		owned := s.motion.busyAbove(server.tier) || server.tier == drivers && !s.Goals.Settled()
		if (!owned || now.Sub(s.calmAt[server.tier]) >= innerGrace) && s.Goals.CancelOthers(server.action) > 0 {
			s.Node.Log.Warn("emergency stop: cancelling a goal on " + server.action + " that no leaf has sent")
		}
	}
	for t := range busy {
		if !busy[t] {
			s.calmAt[t] = now
		}
	}
}

func (s *stop) problem(now time.Time) string {
	if why := s.base.unheard(); why != "" && s.lasts(now) && now.Sub(s.base.openedAt) >= inputs.DiscoveryGrace {
		return "the base may not have heard the emergency stop: " + why
	}
	return ""
}

func (s *stop) answered(response rosmsg.Message, err error) {
	why := refusal(s.trigger.Name, response)
	if err != nil {
		why = err.Error()
	}
	if s.call, s.triggered = nil, why == ""; !s.triggered {
		s.failures++
		s.retryAt = s.Node.Loop.Now().Add(backOff(time.Second, s.failures))
		s.Node.Log.Error("ExecuteEmergencyProtocol: " + why)
	}
}

// Unheard says why the emergency stop that is under way may not reach the base, or is "".
func (all *Stops) Unheard() string {
	for s := range all.leaves.All() {
		if problem := s.problem(all.Node.Loop.Now()); problem != "" {
			return problem
		}
	}
	return ""
}

// Enforce is for while a tree is not ticked, or not all of it. Each of its ExecuteEmergencyProtocol
// leaves that follows an emergency condition acts as if it were ticked, while that emergency lasts.
func (all *Stops) Enforce(tree *bt.Tree) {
	for s := range all.leaves.All() {
		if s.node.Tree() == tree && all.Emergency(precedes(s.node)) {
			if err := s.enforce(); err != nil {
				all.Node.Log.Error(err.Error())
			}
		}
	}
}
