package simrobot

import (
	"encoding/json"
	"fmt"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Counts is the servers' own account of their goals, and the JSON on ~/counts.
// The first five count the goals of navigate_to_pose and backup.
type Counts struct {
	Accepted  int `json:"accepted"`
	Rejected  int `json:"rejected"`
	Cancelled int `json:"cancelled"`
	Succeeded int `json:"succeeded"`
	Aborted   int `json:"aborted"`
	// Running counts the goals that have not ended, those of follow_path included.
	Running int `json:"running"`
	// Leaks counts the times that Faults.LeakWithin struck.
	Leaks int `json:"leaks"`
	// Overlaps counts the goals accepted while another had the base.
	Overlaps int `json:"overlaps"`
	// Duplicates counts reused goal ids, each of which would have crashed Nav2.
	Duplicates int `json:"duplicates"`
}

// EventKind says what happened.
type EventKind string

// The kinds of Event. All but Changed are about a goal.
const (
	Accepted  EventKind = "accepted"
	Rejected  EventKind = "rejected"
	Canceling EventKind = "asked to cancel"
	Cancelled EventKind = "cancelled"
	Succeeded EventKind = "succeeded"
	Aborted   EventKind = "aborted"
	Leaked    EventKind = "leaked"
	Overlap   EventKind = "overlaps"
	Changed   EventKind = "changed" // someone changed the world
)

// Event is something that happened to the robot.
type Event struct {
	Time   time.Time
	Kind   EventKind
	Action string
	Goal   ros.GoalID
	Inner  bool // the goal is one of follow_path
	Text   string
}

// String is the event as a line for a person.
func (e Event) String() string {
	if e.Kind == Changed {
		return e.Text
	}
	line := fmt.Sprintf("%s goal %.8s %s", e.Action, e.Goal.String(), e.Kind)
	if e.Text != "" {
		line += ": " + e.Text
	}
	return line
}

// Counts returns the counts so far.
func (r *Robot) Counts() Counts {
	counts := r.counts
	for _, s := range r.servers() {
		counts.Running += len(s.action.Active())
		counts.Duplicates += s.action.Duplicates
	}
	return counts
}

// rivalOf returns a server whose goal would share the base with a new goal on s.
// The controller is no rival of the navigator, whose paths replace each other.
func (r *Robot) rivalOf(s *server) *server {
	navigator, controller, backup := &r.navigator.server, &r.controller.server, &r.backup.server
	switch spin := &r.bare.spin; {
	case s != navigator && s != controller && s != backup && s != spin:
		return nil
	case spin.current != nil:
		return spin
	case s == controller && navigator.current != nil:
		return nil // the navigator's goal was judged on arrival
	case backup.current != nil:
		return backup
	case navigator.current != nil:
		return navigator
	case (s == backup || s == spin) && controller.current != nil && !controller.cancelRequested():
		return controller
	}
	return nil
}

func (s *server) report(kind EventKind, g *ros.ServerGoal, text string) {
	r := s.robot
	if !s.work.inner || kind == Overlap {
		r.counts.add(kind)
	}
	r.publishCounts()
	r.observe(Event{Kind: kind, Action: s.action.Name, Goal: g.ID, Inner: s.work.inner, Text: text})
}

func (c *Counts) add(kind EventKind) {
	switch kind {
	case Accepted:
		c.Accepted++
	case Rejected:
		c.Rejected++
	case Cancelled:
		c.Cancelled++
	case Succeeded:
		c.Succeeded++
	case Aborted:
		c.Aborted++
	case Leaked:
		c.Leaks++
	case Overlap:
		c.Overlaps++
	}
}

func (r *Robot) note(text string) { r.observe(Event{Kind: Changed, Text: text}) }

func (r *Robot) observe(e Event) {
	if e.Time = r.now(); r.opts.Observe != nil {
		r.opts.Observe(e)
	}
}

func (r *Robot) publishCounts() {
	r.published = r.Counts()
	text, _ := json.Marshal(r.published) // a struct of ints cannot fail
	r.warn(r.topics.counts.Write(rosmsg.Message{"data": string(text)}))
}
