package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/spelling"
)

// This file sends the navigator its goals and follows them, as RViz does.

var actionTypes = map[string]string{toPose: "nav2_msgs/action/NavigateToPose", throughPoses: "nav2_msgs/action/NavigateThroughPoses"}

// panel is a client of one of the navigator's actions. It follows every goal there, also one that came on goal_pose.
type panel struct {
	*ros.ActionClient
	action string
	known  map[ros.GoalID]bool
	open   []ros.GoalID
}

func (r *run) actionType(action string) *rosmsg.Action {
	typ, _ := r.types.Release(jazzy).Action(actionTypes[action]) // the navigator has loaded it
	return typ
}

// followNavigations connects to a navigator that is ready.
func (r *run) followNavigations(p *process) {
	if !r.navigates || p.panels != nil {
		return
	}
	p.panels = map[string]*panel{}
	for _, action := range navigatorActions {
		c := &panel{action: action, known: map[ros.GoalID]bool{}}
		var err error
		c.ActionClient, err = r.world.WatchAction(r.resolve(action), ros.ActionEvents{
			Link: func() { r.runErrands(p) },
			Status: func(goals []ros.GoalStatus) {
				for _, g := range goals {
					r.follow(c, g.ID)
				}
			},
			Feedback: func(_ ros.GoalID, s ros.Sample) { r.hearFeedback(c, s) },
		})
		if r.must(err); err != nil {
			return
		}
		p.panels[action], p.endpoints = c, append(p.endpoints, c)
		r.must(c.SetType(r.actionType(action)))
	}
}

func (r *run) follow(c *panel, id ros.GoalID) {
	if c.known[id] {
		return
	}
	c.known[id], c.open = true, append(c.open, id)
	c.GetResult(id, func(state ros.GoalState, result rosmsg.Message) {
		c.open = slices.DeleteFunc(c.open, func(other ros.GoalID) bool { return other == id })
		outcome, reason := strings.ToUpper(state.String()), result.Text("error_msg")
		r.happen(happening{kind: kindResult, name: c.action, message: result, outcome: outcome, reason: reason})
		if code := result.Int("error_code"); code != 0 {
			outcome += fmt.Sprint(" with error_code ", code)
		}
		r.notef("the goal on %s has ended as %s", c.action, strings.TrimSuffix(outcome+": "+reason, ": "))
	})
}

func (r *run) hearFeedback(c *panel, s ros.Sample) {
	if r.watchesFeedback {
		feedback, err := ros.DecodeFeedback(c.Type, s.Data)
		r.must(err)
		r.happen(happening{kind: kindFeedback, name: c.action, message: feedback})
	}
}

func (r *run) readNavigation(c command) (apply func()) {
	typ := r.actionType(c.action)
	goal, _ := r.message(c.entry, typ.Goal, nil)
	if goal == nil {
		return nil
	}
	goal[treeField] = c.goalTree
	r.frame(append(goal.Poses("poses"), goal.Sub("pose"))...)
	send := func(p *process) bool {
		panel := p.panels[c.action]
		if panel == nil || !panel.CanSend() {
			return false
		}
		id := r.newClientID()
		request, err := ros.EncodeGoal(typ, id, goal)
		r.must(err)
		r.notef("goal %s is sent to %s: %s", ledger.ShortID(id), c.action, brief(goal, typ.Goal))
		panel.SendGoal(request, func(accepted bool) {
			if accepted {
				r.follow(panel, id)
			} else {
				r.complain(c.Line, r.now(), "the navigator rejected the goal")
			}
		})
		return true
	}
	return func() { r.sendErrand(c, send) }
}

// frame puts the poses that name no frame into the navigator's.
func (r *run) frame(poses ...rosmsg.Message) {
	for _, pose := range poses {
		if pose != nil {
			pose.Set("header.frame_id", cmp.Or(pose.Text("header.frame_id"), r.params.Text("global_frame")))
		}
	}
}

func (r *run) cancelNavigation(c command) {
	r.sendErrand(c, func(p *process) bool {
		panel := p.panels[c.action]
		if panel == nil || !panel.CanSend() {
			return false
		}
		if len(panel.open) == 0 {
			r.complain(c.Line, r.now(), "no goal on %s can be cancelled, since none is running", c.action)
		}
		for _, id := range panel.open {
			r.notef("the goal on %s is cancelled", c.action)
			panel.Cancel(id, func(ros.CancelAnswer) {}) // its result tells
		}
		return true
	})
}

// aimAtNavigations reads an expectation of a goal's result or feedback.
func (r *run) aimAtNavigations(p *pattern, keys record, window span) {
	e := keys[string(p.kind)]
	if !r.navigates {
		r.Errorf(e.Line, "%s is about the navigator's goals, so it needs navigator: true", p.kind)
		return
	}
	var used []string
	for _, action := range navigatorActions {
		if slices.ContainsFunc(r.navigations, func(v navigation) bool { return v.action == action }) {
			used = append(used, action)
		}
	}
	switch name := e.Value.Value; {
	case name == nameAny:
		p.names = used
	case slices.Contains(used, r.ownAction(name)):
		p.names = []string{r.ownAction(name)}
	default:
		if name != "" {
			r.Errorf(e.Line, "the navigator gets no goal on %.80q%s", name, spelling.Hint(name, used))
		}
		return
	}
	r.watchesFeedback = r.watchesFeedback || p.kind == kindFeedback
	if p.outcome = r.choice(keys["outcome"], "SUCCEEDED", "ABORTED", "CANCELED", nameAny); p.outcome == nameAny {
		p.outcome = ""
	} else if p.outcome == "CANCELED" {
		r.needCause(e, window, "cancels it", func(c command) bool { return c.verb == verbCancelGoal && slices.Contains(p.names, c.action) })
	} else if p.kind == kindResult && !keys.Has("outcome") {
		r.Errorf(e.Line, "say how the goal is to end, such as outcome: SUCCEEDED; outcome: any takes every end")
	}
	r.aimAtFields(p, keys)
}
