package executor

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	// reportDelay gathers a burst of changes into one message, and keeps it out of a cancel's way.
	reportDelay  = 20 * time.Millisecond
	reportPeriod = time.Second
)

// reporter publishes ~/status and ~/execute_tree's feedback when they change, and /diagnostics each second.
type reporter struct {
	e                   *Executor
	status, diagnostics *ros.TopicWriter
	last                []byte // the last status, without its stamp
	pending             bool
	admitted            []*order // as the callers of those that wait know them
}

func newReporter(e *Executor) (*reporter, error) {
	status, statusErr := e.node.Advertise("~/status", "bt_executor/msg/Status", ros.Latched)
	diagnostics, err := e.node.Advertise("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.Reliable)
	if err := errors.Join(statusErr, err); err != nil {
		return nil, err
	}
	r := &reporter{e: e, status: status, diagnostics: diagnostics}
	r.changed()
	loop.Roughly(e.node.Loop, reportPeriod, func() {
		if !r.publish() || len(e.queue) > 0 {
			r.feedBack(true) // a caller may have missed the last
		}
		if r.diagnostics.Subscribers() > 0 {
			r.e.warn(r.diagnostics.Write(e.diagnosticArray()))
		}
	})
	return r, nil
}

func (r *reporter) changed() {
	if !r.pending {
		r.pending = true
		r.e.node.Loop.After(reportDelay, func() {
			r.pending = false
			r.publish()
		})
	}
}

func (r *reporter) publish() (changed bool) {
	status := r.e.status()
	data, err := r.status.Type.Encode(status)
	if r.e.warn(err); bytes.Equal(data, r.last) {
		return false
	}
	r.last = data
	status["stamp"] = rosmsg.Stamp(r.e.clock.ROS())
	r.e.warn(r.status.Write(status))
	r.feedBack(false)
	return true
}

// feedBack tells the running order's caller. Those of the others hear if the queue has changed, or if all is set.
func (r *reporter) feedBack(all bool) {
	e := r.e
	admitted, listed := slices.Clone(e.admitted()), e.listOrders()
	listed = listed[:min(len(listed), maxFedBack)]
	if o := e.order; o != nil {
		running := e.running()
		if hold := o.hold(); hold != nil {
			running = slices.Insert(running, 0, hold)
		}
		e.warn(o.goal.Feedback(rosmsg.Message{"running": running, "orders": listed}))
	}
	if changed := !slices.Equal(admitted, r.admitted); !all && !changed || len(e.queue) == 0 {
		return
	}
	r.admitted = admitted
	e.jobs.Add(loop.Each(admitted, func(o *order) {
		if ahead := slices.Index(e.admitted(), o); ahead > 0 || ahead == 0 && o != e.order && e.state != Running {
			waits := rosmsg.Message{"name": e.admitted()[0].id, "waiting_for": "the order waits for its turn"}
			if ahead == 0 {
				waits = heldBy(string(e.state), e.stateReason)
			}
			e.warn(o.goal.Feedback(rosmsg.Message{"running": []rosmsg.Message{waits}, "ahead": uint32(ahead), "orders": listed}))
		}
	}))
}
