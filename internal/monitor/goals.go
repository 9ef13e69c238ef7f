package monitor

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

// openGoal ties a goal that was sent to its leaf, and to that leaf's halt, which may outlive the tree.
type openGoal struct {
	id       ros.GoalID
	leaf     *bt.Node // nil once its tree is gone
	uid      int      // the leaf's, or 0
	sent     time.Time
	accepted bool
	halt     *story.Entry
}

func (r *narrator) goal(it *item) {
	g, e := r.openGoal(it), goalEntry(it.goal)
	e.UID = g.uid
	switch it.goal.Kind {
	case ledger.Sent:
		if r.goals = append(r.goals, g); g.leaf != nil {
			r.stops.sent(g.leaf)
		}
	case ledger.Accepted:
		if g.halt == nil {
			r.stops.accepted(g.leaf)
		}
		if g.accepted = true; !g.sent.IsZero() {
			e.Text += " after " + span(e.Time.Sub(g.sent))
		}
	case ledger.Ended:
		r.goalEnded(g, e)
	}
	r.tell(e)
}

func goalEntry(event *ledger.Event) *story.Entry {
	detail := clip(event.Text)
	e := &story.Entry{Time: event.Time, Kind: story.KindGoal, Goal: &story.Goal{
		ID: event.Goal.String(), Step: event.Kind, Action: event.Action, Owner: event.Owner, Detail: detail,
	}}
	switch name := goalName(event); event.Kind {
	case ledger.Sent:
		e.Text = story.Because(name+" sent to "+event.Action, detail)
	case ledger.Accepted:
		e.Text = name + " accepted"
	case ledger.CancelAsked:
		e.Text = story.Because("asked to cancel "+name, detail)
	case ledger.Stuck:
		e.Level, e.Text = story.Warn, story.Because(name+" on "+event.Action+" is stuck", detail)
	case ledger.Adopted:
		e.Level, e.Text = story.Warn, story.Because("adopted "+name+" on "+event.Action+", to end it", detail)
	case ledger.NotSent:
		e.Level, e.Text = story.Warn, story.Because(name+" was not sent", detail)
	case ledger.Ended:
		e.Text = story.Because(name+" ended", detail)
	}
	return e
}

func goalName(event *ledger.Event) string {
	name := "goal " + ledger.ShortID(event.Goal)
	if event.Owner != "" {
		name += " of " + event.Owner
	}
	return name
}

// openGoal finds the event's goal, or else makes one that is not listed.
func (r *narrator) openGoal(it *item) *openGoal {
	event := it.goal
	if i := slices.IndexFunc(r.goals, func(g *openGoal) bool { return g.id == event.Goal }); i >= 0 {
		return r.goals[i]
	}
	g := &openGoal{id: event.Goal, leaf: it.Node, uid: int(it.uid)}
	if event.Kind == ledger.Sent {
		g.sent = event.Time
	}
	return g
}

func (r *narrator) goalEnded(g *openGoal, e *story.Entry) {
	r.goals = slices.DeleteFunc(r.goals, func(other *openGoal) bool { return other == g })
	if !slices.ContainsFunc(r.goals, func(other *openGoal) bool { return other.leaf == g.leaf }) && g.halt == nil {
		delete(r.stops.underWay, g.leaf)
	}
	if g.sent.IsZero() {
		e.Level = story.Info // it was adopted with a warning, and no leaf will tell its end
	}
	// A halt in mid-update has two goals, and is complete with the last.
	if g.halt == nil || slices.ContainsFunc(r.goals, func(other *openGoal) bool { return other.halt == g.halt }) {
		return
	}
	completeHalt(g.halt, e)
	r.stops.complete(g.halt, e)
}

// completeHalt has the end of a goal repeat the sentence of what halted it.
func completeHalt(halt, end *story.Entry) {
	end.Level, end.Goal.HaltedAt = story.Info, halt.Time
	end.Text = halt.Text + "; goal ended " + span(end.Time.Sub(halt.Time)) + " later"
	if end.Goal.Detail != ros.GoalCanceled.String() {
		end.Text = detailed(end.Text, end.Goal.Detail)
	}
}

func (r *narrator) noteHalt(leaf *bt.Node, halt *story.Entry) {
	for _, g := range r.goals {
		if g.leaf == leaf && g.halt == nil {
			g.halt = halt
		}
	}
}

func (r *narrator) hasAcceptedGoal(leaf *bt.Node) bool {
	return slices.ContainsFunc(r.goals, func(g *openGoal) bool { return g.leaf == leaf && g.accepted && g.halt == nil })
}
