package ros

import (
	"errors"
	"slices"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

const (
	// keptGoals is how many finished goals a server still lists and answers for. In a burst it keeps
	// up to maxKeptGoals, each for resultWait or until its client has asked for the result.
	keptGoals, maxKeptGoals = 32, 1024
	resultWait              = 10 * time.Second
	// maxResultWaiters bounds the open get_result calls for one goal; the oldest go.
	maxResultWaiters = 16
)

// ActionHandler is what an action server does with goals.
type ActionHandler struct {
	// Goal gets each new goal and calls its Accept or Reject, at once or later.
	// Until then the server does not know the goal, and says so to a cancel.
	Goal func(*ServerGoal)
	// Cancel decides whether an executing goal becomes GoalCanceling; nil allows all.
	Cancel func(*ServerGoal) bool
	// Canceling, if not nil, hears that a goal has become GoalCanceling. It still has to be finished.
	Canceling func(*ServerGoal)
	// Now stamps goals; nil means the loop's time.
	Now func() time.Time
}

// ActionServer serves one action, answering as rclcpp's server does.
type ActionServer struct {
	Name string // resolved
	Type *rosmsg.Action
	// Duplicates counts goals rejected for reusing an id. Each would have crashed an rclcpp server.
	Duplicates int

	node             *Node
	handler          ActionHandler
	status, feedback *TopicWriter
	owned            endpoints
	goals            []*ServerGoal // oldest first, the undecided included
	finished         []*ServerGoal // in the order that they ended
}

// ServerGoal is a goal on an ActionServer.
type ServerGoal struct {
	ID   GoalID
	Goal rosmsg.Message

	server  *ActionServer
	state   GoalState
	stamp   time.Time
	decide  func(rosmsg.Message) // nil once it has been called
	result  rosmsg.Message
	waiters []func(rosmsg.Message)
	asked   bool      // for its result
	ended   time.Time // on the loop's clock
}

// ServeAction offers an action.
func (n *Node) ServeAction(name, typeName string, handler ActionHandler) (*ActionServer, error) {
	full, err := n.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	typ, err := n.Types.Action(typeName)
	if err != nil {
		return nil, err
	}
	if handler.Now == nil {
		handler.Now = n.Loop.Now
	}
	s := &ActionServer{Name: full, Type: typ, node: n, handler: handler}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil // with no status list yet, since RViz's Nav2 panel cannot take an empty one
}

func (s *ActionServer) open() error {
	status, err := s.node.Types.Message(statusType)
	if err != nil {
		return err
	}
	cancel, err := s.node.Types.Service(cancelType)
	if err != nil {
		return err
	}
	if s.status, err = s.node.advertise(Topic{Name: s.Name + statusSuffix, Type: statusType, QoS: Latched}, status); err != nil {
		return err
	}
	s.owned = append(s.owned, s.status)
	feedback := s.Type.FeedbackMessage
	if s.feedback, err = s.node.advertise(Topic{Name: s.Name + feedbackSuffix, Type: feedback.Name, QoS: Reliable}, feedback); err != nil {
		return err
	}
	s.owned = append(s.owned, s.feedback)
	for _, service := range []struct {
		suffix string
		typ    *rosmsg.Service
		handle ServiceHandler
	}{
		{cancelSuffix, cancel, s.onCancel},
		{getResultSuffix, s.Type.GetResult, s.onGetResult},
		{sendGoalSuffix, s.Type.SendGoal, s.onSendGoal},
	} {
		endpoint, err := s.node.serve(s.Name+service.suffix, service.typ, service.handle)
		if err != nil {
			return err
		}
		s.owned = append(s.owned, endpoint)
	}
	return nil
}

// Restore serves, as executing, a goal that this server was not sent: one that an earlier process had accepted, or that came on a topic.
func (s *ActionServer) Restore(id GoalID, goal rosmsg.Message) *ServerGoal {
	g := &ServerGoal{ID: id, Goal: goal, server: s, state: GoalExecuting, stamp: s.handler.Now()}
	s.goals = append(s.goals, g)
	s.publishStatus()
	return g
}

// Active lists the goals that are accepted and not over, oldest first.
func (s *ActionServer) Active() []*ServerGoal {
	return slices.DeleteFunc(slices.Clone(s.goals), func(g *ServerGoal) bool { return !g.state.Active() })
}

// Close withdraws the action. Goals still active get no result.
func (s *ActionServer) Close() error { return s.owned.Close() }

func (s *ActionServer) find(id GoalID) *ServerGoal {
	if i := slices.IndexFunc(s.goals, func(g *ServerGoal) bool { return g.ID == id }); i >= 0 {
		return s.goals[i]
	}
	return nil
}

func (s *ActionServer) onSendGoal(request rosmsg.Message, reply func(rosmsg.Message)) {
	g := &ServerGoal{ID: goalIDAt(request, "goal_id"), Goal: request.Sub("goal"), server: s, decide: reply}
	if s.find(g.ID) != nil {
		s.Duplicates++
		g.Reject()
		return
	}
	s.goals = append(s.goals, g)
	s.handler.Goal(g)
}

func (s *ActionServer) onGetResult(request rosmsg.Message, reply func(rosmsg.Message)) {
	switch g := s.find(goalIDAt(request, "goal_id")); {
	case g == nil || g.state == GoalUnknown:
		reply(rosmsg.Message{"status": int8(GoalUnknown)})
	case g.state.Over():
		g.asked = true
		reply(g.result)
	default:
		g.asked = true
		g.waiters = append(g.waiters[max(0, len(g.waiters)+1-maxResultWaiters):], reply)
	}
}

// onCancel cancels the named goal and all accepted up to the stamp; with neither, all.
func (s *ActionServer) onCancel(request rosmsg.Message, reply func(rosmsg.Message)) {
	id := goalIDAt(request, "goal_info.goal_id")
	upTo := request.Int("goal_info.stamp.sec")*1e9 + request.Int("goal_info.stamp.nanosec")
	answer := CancelAccepted
	var canceling []*ServerGoal
	var infos []rosmsg.Message
	for _, g := range s.Active() {
		chosen := g.ID == id || g.stamp.UnixNano() <= upTo && upTo != 0 || id == GoalID{} && upTo == 0
		switch {
		case !chosen || g.state == GoalCanceling:
		case s.handler.Cancel != nil && !s.handler.Cancel(g):
			answer = CancelRefused
		default:
			g.state = GoalCanceling
			canceling, infos = append(canceling, g), append(infos, g.info())
		}
	}
	if len(canceling) > 0 {
		answer = CancelAccepted
		s.publishStatus()
	} else if answer != CancelRefused && id != (GoalID{}) && upTo == 0 {
		answer = CancelUnknown
		if g := s.find(id); g != nil && g.state != GoalUnknown {
			answer = CancelTerminated
		}
	}
	reply(rosmsg.Message{"return_code": int8(answer), "goals_canceling": infos})
	for _, g := range canceling {
		if s.handler.Canceling != nil && g.state == GoalCanceling {
			s.handler.Canceling(g)
		}
	}
}

func (s *ActionServer) publishStatus() {
	listed := slices.DeleteFunc(slices.Clone(s.goals), func(g *ServerGoal) bool { return g.state == GoalUnknown })
	w := rosmsg.NewWriter()
	w.Uint32(uint32(len(listed)))
	for _, g := range listed {
		w.Raw(g.ID[:])
		w.Int32(int32(g.stamp.Unix()))
		w.Uint32(uint32(g.stamp.Nanosecond()))
		w.Int8(int8(g.state))
	}
	if err := s.status.Publish(w.Bytes()); err != nil {
		s.node.Log.Warn("publish on " + s.status.Name + ": " + err.Error())
	}
}

// retire makes g the latest finished goal to be kept, and drops the earliest past keptGoals.
func (s *ActionServer) retire(g *ServerGoal) {
	s.finished = append(s.finished, g)
	for len(s.finished) > keptGoals && (s.finished[0].asked || len(s.finished) > maxKeptGoals || g.ended.Sub(s.finished[0].ended) > resultWait) {
		s.drop(s.finished[0])
		s.finished = s.finished[1:]
	}
}

func (s *ActionServer) drop(g *ServerGoal) {
	s.goals = slices.DeleteFunc(s.goals, func(other *ServerGoal) bool { return other == g })
}

// State is GoalUnknown until the goal is accepted.
func (g *ServerGoal) State() GoalState { return g.state }

// Accept makes the goal GoalExecuting.
func (g *ServerGoal) Accept() {
	if g.decide == nil {
		return
	}
	g.state, g.stamp = GoalExecuting, g.server.handler.Now()
	g.decide(rosmsg.Message{"accepted": true, "stamp": rosmsg.Stamp(g.stamp)})
	g.decide = nil
	g.server.publishStatus()
}

// Reject refuses the goal.
func (g *ServerGoal) Reject() {
	if g.decide == nil {
		return
	}
	g.decide(rosmsg.Message{"accepted": false})
	g.decide = nil
	g.server.drop(g)
}

// Feedback publishes feedback for the goal.
func (g *ServerGoal) Feedback(feedback rosmsg.Message) error {
	return g.server.feedback.Write(rosmsg.Message{"goal_id": goalIDMessage(g.ID), "feedback": feedback})
}

// Finish ends an active goal in a final state. A nil result is all defaults.
// A goal that is not active is left alone.
func (g *ServerGoal) Finish(state GoalState, result rosmsg.Message) {
	if !g.state.Active() {
		return
	}
	g.state, g.result = state, rosmsg.Message{"status": int8(state)}
	if result != nil {
		g.result["result"] = result
	}
	for _, reply := range g.waiters {
		reply(g.result)
	}
	g.waiters, g.ended = nil, g.server.node.Loop.Now()
	g.server.retire(g)
	g.server.publishStatus()
}

func (g *ServerGoal) info() rosmsg.Message {
	return rosmsg.Message{"goal_id": goalIDMessage(g.ID), "stamp": rosmsg.Stamp(g.stamp)}
}
