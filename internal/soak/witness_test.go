package soak

import (
	"slices"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

// journal is what is on the disk.
type journal struct {
	records []goals.Record
	busyTo  time.Time
}

// diskStore writes to the journal in order, a moment later. What is unwritten at a crash is lost.
type diskStore struct{ e *executor }

func (diskStore) Expect(goals.Route) {}

func (d diskStore) Remember(record goals.Record, done func()) {
	d.write(record.ID, func(j *journal) {
		j.records = append(j.records, record)
		done()
	})
}

func (d diskStore) Forget(id ros.GoalID) { d.write(id, func(*journal) {}) }

func (d diskStore) write(id ros.GoalID, then func(*journal)) {
	w, e := d.e.w, d.e
	j := &w.journal
	if at := w.now().Add(w.within(ms, ms, 20*ms)); at.After(j.busyTo) {
		j.busyTo = at
	}
	w.loop.After(j.busyTo.Sub(w.now()), func() {
		if e.alive {
			j.records = slices.DeleteFunc(j.records, func(r goals.Record) bool { return r.ID == id })
			then(j)
		}
	})
}

// guardian is a dispatcher on standby, which exits once it has taken over and settled.
type guardian struct {
	*client
}

func newGuardian(w *world) *guardian {
	g := &guardian{}
	g.client = w.newClient("guardian", goals.Options{Standby: true, Wake: func() { g.Post(g.exitIfSettled) }})
	return g
}

func (g *guardian) Expect(route goals.Route) { check(g.dispatcher.Watch(route)) }

func (g *guardian) Remember(record goals.Record, done func()) {
	g.Post(func() { check(g.dispatcher.Entrust(record)) })
	done()
}

func (g *guardian) Forget(id ros.GoalID) { g.Post(func() { g.dispatcher.Dismiss(id) }) }

func (g *guardian) takeOver() {
	g.w.say("%s takes over", g.name)
	g.w.tally[takenOverByGuardian] += len(g.dispatcher.Goals())
	g.standby = false
	g.dispatcher.TakeOver()
	g.exitIfSettled()
}

func (g *guardian) exitIfSettled() {
	if !g.standby && g.dispatcher.Settled() && len(g.dispatcher.Unanswered()) == 0 {
		g.w.say("%s exits", g.name)
		g.exit(true)
	}
}
