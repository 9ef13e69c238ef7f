package rosactions

import (
	"cmp"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

// This file asks a service again while its last answer lets a later branch run.

// An answer is overdue once it has taken minPatience, and slowFactor times as long as the slowest before it.
const (
	minPatience = 2 * time.Second
	slowFactor  = 3
)

// recall is what a service leaf keeps between its runs.
type recall struct {
	bt.Question
	refusal  string // of the last answer
	written  uint64 // the writes to its outputs, after that answer's
	gap      bt.Timer
	slowest  time.Duration
	patience time.Duration // the leaf's timeout, if the tree gives one
}

// renew is the tick of a leaf whose answer stands. It runs, and so halts the later branch, only if the next will not come.
func (s *serviceLeaf) renew(n *bt.Node, limit time.Duration) bt.Status {
	switch {
	case s.unread:
		return s.step(n)
	case !s.service.Ready():
		return s.ask(n)
	case s.call != nil:
		patience := cmp.Or(s.patience, max(minPatience, slowFactor*s.slowest))
		if age := s.call.age(); age >= min(patience, cmp.Or(limit, patience)) {
			return s.Await(n)
		} else if age > s.slowest+bt.AskGap {
			s.Late(n)
		}
	case !s.gap.Expired(n):
		return s.repeat(n)
	case !s.send(n):
		return s.refuseRequest(n)
	}
	n.WakeAt(n.Now().Add(bt.AskGap))
	return s.repeat(n)
}

// canAnswer reports whether a response has a field that could say yes or no.
func canAnswer(response *rosmsg.Type) bool {
	return slices.ContainsFunc(response.Fields, func(f *rosmsg.Field) bool {
		return f.Type == nil || f.Shape != rosmsg.Single || canAnswer(f.Type)
	})
}
