package soak

import (
	"slices"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// disk is what the journal holds.
type disk struct {
	records []goals.Record
	busyTo  time.Time
}

// journal writes to the disk in order, a moment later. What is unwritten at a crash is lost.
type journal struct{ e *client }

func (journal) Expect(goals.Route) {}

func (j journal) Remember(record goals.Record, done func()) {
	j.e.w.judgeRecord(j.e, record.ID)
	j.write(record.ID, func(d *disk) {
		d.records = append(d.records, record)
		done()
	})
}

func (j journal) Forget(id ros.GoalID) { j.write(id, func(*disk) {}) }

func (j journal) write(id ros.GoalID, then func(*disk)) {
	w := j.e.w
	d := &w.disk
	if at := w.now().Add(w.within(ms, ms, 20*ms)); at.After(d.busyTo) {
		d.busyTo = at
	}
	w.loop.After(d.busyTo.Sub(w.now()), func() {
		if j.e.alive {
			d.records = slices.DeleteFunc(d.records, func(r goals.Record) bool { return r.ID == id })
			then(d)
		}
	})
}
