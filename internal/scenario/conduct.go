package scenario

import (
	"cmp"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// feedbackPeriod is how often a server repeats its feedback.
const feedbackPeriod = 100 * time.Millisecond

// What a server does with a cancel.
const (
	cancelsObey   = "obey"
	cancelsRefuse = "refuse" // it says no
	cancelsIgnore = "ignore" // it says yes, and carries on
)

// conduct is what a server does with one goal or request.
type conduct struct {
	answerAfter time.Duration // until it accepts, rejects or responds
	rejects     bool
	endAfter    time.Duration // from accepting
	end         ros.GoalState
	cancels     string
	stopAfter   time.Duration // from a cancel that it obeys

	result, feedback rosmsg.Message // a service's response is its result
}

// conduct reads one. With no value it is the default: a goal runs until it is cancelled, and a request succeeds.
func (r *run) conduct(s *server, e entry) conduct {
	if s.service != nil {
		keys := r.Record(e, "respond_after", "response")
		response := r.reply(keys["response"], s.service.Response, bind.Consent(s.service.Response))
		return conduct{answerAfter: r.delay(keys["respond_after"]), result: response}
	}
	keys := r.Record(e, "accept_after", "reject_after", "succeed_after", "abort_after", "cancels", "stop_after", "result", "feedback")
	c := conduct{
		answerAfter: r.delay(keys[r.only(keys, "accept_after", "reject_after")]), rejects: keys.Has("reject_after"),
		endAfter: never, end: ros.GoalSucceeded,
		cancels:   cmp.Or(r.choice(keys["cancels"], cancelsObey, cancelsRefuse, cancelsIgnore), cancelsObey),
		stopAfter: r.delay(keys["stop_after"]),
	}
	if end := r.only(keys, "succeed_after", "abort_after"); end != "" {
		c.endAfter = r.delay(keys[end])
	}
	if keys.Has("abort_after") {
		c.end = ros.GoalAborted
	}
	for _, moot := range []string{"succeed_after", "abort_after", "cancels", "stop_after", "result", "feedback"} {
		r.only(keys, "reject_after", moot)
	}
	if c.cancels != cancelsObey {
		r.only(keys, "cancels", "stop_after")
	}
	var base rosmsg.Message
	if c.end == ros.GoalSucceeded {
		base = bind.Consent(s.action.Result)
	}
	c.result = r.reply(keys["result"], s.action.Result, base)
	if keys.Has("feedback") {
		c.feedback = r.reply(keys["feedback"], s.action.Feedback, nil)
	}
	return c
}

func after(l loop.Loop, delay time.Duration, f func()) {
	if delay != never {
		l.After(delay, f)
	}
}

func (r *run) serviceHandler(s *server) ros.ServiceHandler {
	return func(request rosmsg.Message, reply func(rosmsg.Message)) {
		c := s.conducts.next()
		r.happen(happening{kind: kindRequest, name: s.name, message: request})
		r.notef("%s received the request %s", s.name, brief(request, s.service.Request))
		after(s.process, c.answerAfter, func() { reply(c.result) })
	}
}

func (r *run) actionHandler(s *server) ros.ActionHandler {
	return ros.ActionHandler{
		Goal: func(held *ros.ServerGoal) {
			g := r.goal(held.ID)
			g.action, g.conduct, g.held, g.arrived = s.name, s.conducts.next(), held, r.now()
			if !g.foreign {
				r.happen(happening{kind: kindGoal, name: s.name, message: held.Goal})
			}
			r.notef("%s received goal %s: %s", s.name, ledger.ShortID(g.id), brief(held.Goal, s.action.Goal))
			after(s.process, g.conduct.answerAfter, func() { r.answer(s, g, held) })
		},
		Cancel: func(held *ros.ServerGoal) bool {
			g := r.goal(held.ID)
			if g.foreignCancel {
				if g.foreignCancel = false; g.cancelled == never && g.conduct.cancels != cancelsRefuse {
					g.cancelled = r.now()
				}
			} else if g.cancelled == never {
				g.cancelled = r.now()
				r.happen(happening{kind: kindCancel, name: s.name, message: held.Goal})
				r.notef("%s received a cancel for goal %s", s.name, ledger.ShortID(g.id))
			}
			return g.conduct.cancels != cancelsRefuse
		},
		Canceling: func(held *ros.ServerGoal) {
			if g := r.goal(held.ID); g.conduct.cancels == cancelsObey {
				after(s.process, g.conduct.stopAfter, func() { r.finish(g, held, ros.GoalCanceled, nil) })
			} else {
				r.must(held.Feedback(g.conduct.feedback)) // it carries on, and so is not taken for a goal that Nav2 has parked
			}
		},
	}
}

func (r *run) answer(s *server, g *goal, held *ros.ServerGoal) {
	c := g.conduct
	if c.rejects {
		g.ended = r.now()
		held.Reject()
		return
	}
	g.accepted = r.now()
	held.Accept()
	if r.preempt(g); g.update && c.feedback == nil {
		r.must(held.Feedback(nil)) // or it would be taken for a goal that Nav2 has parked
	}
	after(s.process, c.endAfter, func() { r.finish(g, held, c.end, c.result) })
	var report func()
	report = func() {
		if c.feedback != nil && held.State().Active() {
			r.must(held.Feedback(c.feedback))
			s.process.After(feedbackPeriod, report)
		}
	}
	report()
}

func (r *run) finish(g *goal, held *ros.ServerGoal, state ros.GoalState, result rosmsg.Message) {
	if held.State().Active() {
		g.ended = r.now()
		held.Finish(state, result)
	}
}
