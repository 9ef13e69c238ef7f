package soak

import (
	"slices"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// sender is whose a goal is. A server could not tell, but the judge has to.
type sender string

const (
	us        sender = "our"
	stranger  sender = "foreign"
	navigator sender = "inner"
)

// goal is the truth about one goal.
type goal struct {
	id      ros.GoalID
	sender  sender
	server  *server
	state   ros.GoalState
	waiters []func([]byte)

	sentBy                       *client // if it is ours
	sentAt, acceptedAt, endedAt  time.Time
	arrived, cancelled, overtook bool      // what has reached its server
	unmatched                    []*server // those that its sender had long been without, when it sent it
	cancelsSent                  int
	leaf                         int // the UID of the one that sent it, once the story has told

	excuses       []counter
	cancelExcused bool

	updates *goal  // the running goal that it was sent over
	plugin  string // that it names
	parked  bool   // nothing works on it
	endless bool   // it runs until something ends it

	starter *goal // of an inner goal: the navigation that sent it
	parent  *goal // and the one that it now serves, which differs after a preemption
	path    *goal // of a navigation: its latest inner goal
}

func (w *world) newGoal(id ros.GoalID, s *server, from sender) *goal {
	g := &goal{id: id, server: s, sender: from, sentAt: w.now()}
	w.goals[id] = g
	return g
}

func (g *goal) String() string {
	return string(g.sender) + " goal " + g.id.String()[:8] + " on " + g.server.name
}

// ours reports whether we sent the goal, or a navigator did on our behalf.
func (g *goal) ours() bool { return g.sender == us || g.parent != nil && g.parent.sender == us }

// worker is what a server does with the goals that it has accepted.
type worker interface {
	begin(*goal)
	stop(*goal) // it has become GoalCanceling
	ended(*goal)
}

// server speaks the action protocol as rclcpp does, straight onto the bus.
type server struct {
	*action
	w     *world
	host  *host
	work  worker
	index int

	openedAt            time.Time
	statuses, feedbacks ros.Publisher
	goals               []*goal // accepted by this life of the host
}

func (s *server) open() {
	conn := s.host.conn
	s.openedAt = s.w.now()
	s.statuses, s.feedbacks = must(conn.Advertise(s.status)), must(conn.Advertise(s.feedback))
	must(conn.Serve(s.send, s.onGoal))
	must(conn.Serve(s.result, s.onGetResult))
	must(conn.Serve(s.cancel, s.onCancel))
}

// idIn reads the goal id with which every request begins.
func idIn(request []byte) ros.GoalID { return ros.GoalID(request[4:20]) }

func (s *server) known(id ros.GoalID) *goal {
	if i := slices.IndexFunc(s.goals, func(g *goal) bool { return g.id == id }); i >= 0 {
		return s.goals[i]
	}
	return nil
}

func (s *server) onGoal(request []byte, reply func([]byte)) {
	w := s.w
	g := w.goals[idIn(request)]
	g.arrived = true
	decide := func() {
		yes := !w.chance(w.weather.rejections)
		answer := rosmsg.NewWriter()
		answer.Bool(yes)
		writeTime(answer, s.host.rosTime(w.now()))
		reply(answer.Bytes())
		if yes {
			s.accept(g)
		} else {
			w.say("%v is rejected", g)
			w.tally[rejected]++
		}
	}
	if w.chance(w.weather.slowAccepts) {
		s.host.After(w.lasts(min(w.within(20*ms, 20*ms, 300*ms, 300*ms, 3*time.Second), w.longestDelay())), decide)
	} else {
		decide()
	}
}

func (s *server) accept(g *goal) {
	g.state, g.acceptedAt = ros.GoalExecuting, s.w.now()
	s.w.say("%v is accepted", g)
	s.w.judgeAccept(g)
	s.goals = append(s.goals, g)
	s.publishStatus()
	s.work.begin(g)
}

func (s *server) onGetResult(request []byte, reply func([]byte)) {
	switch g := s.known(idIn(request)); {
	case g == nil:
		reply(s.resultOf(ros.GoalUnknown))
	case g.state.Over():
		reply(s.resultOf(g.state))
	default:
		g.waiters = append(g.waiters, reply)
	}
}

func (s *server) resultOf(state ros.GoalState) []byte {
	result := slices.Clone(s.emptyResult)
	result[4] = byte(state)
	return result
}

func (s *server) onCancel(request []byte, reply func([]byte)) {
	w, g := s.w, s.known(idIn(request))
	code, listed := ros.CancelAccepted, 0
	switch {
	case g == nil:
		code = ros.CancelUnknown
		if early := w.goals[idIn(request)]; early != nil && early.state == ros.GoalUnknown {
			w.say("a cancel finds no %v", early)
			early.cancelled, early.overtook = true, early.overtook || !early.arrived
		}
	case g.state != ros.GoalExecuting:
		code = ros.CancelTerminated
	case g.sender == us && w.chance(w.weather.refusals):
		w.say("a cancel for %v is refused", g)
		w.tally[cancelRefused]++
		code = pick(w.dice, ros.CancelRefused, ros.CancelAccepted) // rclpy refuses with an empty list
	default:
		listed = 1
		w.countCancel(g)
		s.beginCancel(g)
	}
	answer := rosmsg.NewWriter()
	answer.Int8(int8(code))
	if answer.Count(listed); listed > 0 {
		answer.Raw(g.id[:])
		writeTime(answer, s.host.rosTime(g.acceptedAt))
	}
	reply(answer.Bytes())
}

func (s *server) beginCancel(g *goal) {
	if g.state == ros.GoalExecuting {
		g.state = ros.GoalCanceling
		s.w.say("%v is canceling", g)
		s.publishStatus()
		s.work.stop(g)
	}
}

func (s *server) finish(g *goal, state ros.GoalState) {
	if !g.state.Active() {
		return
	}
	if g.sender == us && g.state == ros.GoalCanceling && state == ros.GoalSucceeded {
		s.w.tally[finishedDuringCancel]++
	}
	g.state, g.endedAt = state, s.w.now()
	s.w.say("%v has ended: %v", g, state)
	for _, reply := range g.waiters {
		reply(s.resultOf(state))
	}
	s.publishStatus()
	s.work.ended(g)
}

func (s *server) publishStatus() {
	list := rosmsg.NewWriter()
	list.Count(len(s.goals))
	for _, g := range s.goals {
		list.Raw(g.id[:])
		writeTime(list, s.host.rosTime(g.acceptedAt))
		list.Int8(int8(g.state))
	}
	check(s.statuses.Publish(list.Bytes()))
}

func (s *server) publishFeedback(g *goal) {
	if g.state.Active() {
		feedback := slices.Clone(s.emptyFeedback)
		copy(feedback[4:], g.id[:])
		check(s.feedbacks.Publish(feedback))
	}
}

func writeTime(w *rosmsg.Writer, t time.Time) {
	w.Int32(int32(t.Unix()))
	w.Uint32(uint32(t.Nanosecond()))
}

// plainWork runs any number of goals side by side. Half of them never end unless they are cancelled.
type plainWork struct{ w *world }

func (p plainWork) begin(g *goal) {
	w, s := p.w, g.server
	if w.chance(0.5) {
		s.host.After(w.within(20*ms, time.Second), func() { s.publishFeedback(g) })
	}
	if w.chance(0.5) {
		s.host.After(w.within(10*ms, 300*ms, 2*time.Second), func() {
			s.finish(g, pick(w.dice, ros.GoalSucceeded, ros.GoalSucceeded, ros.GoalAborted))
		})
	}
}

func (p plainWork) stop(g *goal) {
	delay := p.w.upTo(30 * ms)
	if p.w.chance(p.w.weather.slowStop) {
		delay = p.w.within(300*ms, 1500*ms)
	}
	g.server.host.After(delay, func() { g.server.finish(g, ros.GoalCanceled) })
}

func (plainWork) ended(*goal) {}
