package rosactions

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// This file asks a service again while its last answer lets a later branch run.

// recall is what a service leaf keeps between its runs.
type recall struct {
	bind.Renewal
	refusal string // of the last answer
	written uint64 // the writes to its outputs, after that answer's
	gap     bt.Timer
}

// renew is the tick of a leaf whose answer stands. It runs, and so halts the later branch, only if the next will not come.
func (s *serviceLeaf) renew(n *bt.Node, limit time.Duration) bt.Status {
	switch {
	case s.unread:
		return s.step(n)
	case !s.service.Ready():
		return s.ask(n)
	case s.call != nil:
		if s.Overdue(n, s.call.age(), limit) {
			return s.Await(n)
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
