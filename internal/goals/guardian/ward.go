package guardian

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

const (
	// maxUnanswered heartbeats in a row, and the guardian is replaced. It has to start up in that time.
	maxUnanswered = 20
	// A guardian that is lost before steadyAfter is replaced after a growing pause.
	steadyAfter  = 10 * time.Second
	firstPause   = 25 * time.Millisecond
	longestPause = 5 * time.Second
)

// Ward is the executor's side: a goals.Guard that keeps one guardian alive and informed.
// Call it on the loop.
type Ward struct {
	loop   loop.Loop
	log    *slog.Logger
	launch Launcher

	routes  []goals.Route
	charges []charge
	covered func(action string, is bool)

	guardian  *guardian // nil between two, and after Release
	losses    int       // in quick succession
	trouble   error
	heartbeat *loop.Timer // nil while none is due
	relaunch  *loop.Timer
}

// charge is an open goal. told may be called more than once.
type charge struct {
	record goals.Record
	told   func()
}

type guardian struct {
	Link
	since      time.Time
	unanswered int
	reaches    map[string]bool // by action
	gone       chan struct{}
}

// NewWard starts a guardian.
func NewWard(l loop.Loop, log *slog.Logger, launch Launcher) *Ward {
	w := &Ward{loop: l, log: log, launch: launch, covered: func(string, bool) {}}
	w.start()
	return w
}

// Expect implements goals.Witness.
func (w *Ward) Expect(route goals.Route) {
	if !slices.ContainsFunc(w.routes, func(r goals.Route) bool {
		return r.Action == route.Action && slices.Equal(r.Inner, route.Inner) && slices.Equal(r.Peers, route.Peers)
	}) {
		w.routes = append(w.routes, route)
		w.send(Order{Expect: &route}, func() {})
		w.report()
	}
}

// Report implements goals.Guard.
func (w *Ward) Report(covered func(action string, is bool)) { w.covered = covered }

// report has goals wait only for a guardian that is in good order.
func (w *Ward) report() {
	for _, route := range w.routes {
		w.covered(route.Action, w.guardian == nil || w.trouble != nil || w.guardian.reaches[route.Action])
	}
}

// Remember implements goals.Witness.
func (w *Ward) Remember(record goals.Record, done func()) {
	c := charge{record, sync.OnceFunc(done)}
	w.drop(record.ID)
	w.charges = append(w.charges, c)
	w.send(Order{Remember: &record}, c.told)
	w.keepBeating()
}

// Forget implements goals.Witness.
func (w *Ward) Forget(id ros.GoalID) {
	w.drop(id)
	w.send(Order{Forget: id}, func() {})
}

// Trouble says why no guardian is known to be watching, or is nil.
func (w *Ward) Trouble() error {
	if w.trouble == nil && w.guardian != nil && time.Duration(w.guardian.unanswered)*beatGap > hangLimit {
		return errors.New("the guardian does not answer")
	}
	return w.trouble
}

// Release does at once what this process's death would: the guardian ends the open goals.
// Defer it, since a panic runs other deferred calls before the process dies.
func (w *Ward) Release() {
	w.heartbeat.Stop()
	w.relaunch.Stop()
	if w.guardian != nil {
		w.guardian.Release()
		w.guardian = nil
	}
}

// Dismiss has the guardian exit and touch nothing, and kills it if it has not within limit.
// It waits on the machine's clock, so call it once the loop has stopped.
func (w *Ward) Dismiss(limit time.Duration) {
	g := w.guardian
	w.send(Order{Dismiss: true}, func() {})
	w.Release()
	if g == nil {
		return
	}
	defer time.AfterFunc(limit, g.Kill).Stop()
	select {
	case <-g.gone:
	case <-time.After(2 * limit):
	}
}

func (w *Ward) drop(id ros.GoalID) {
	if i := slices.IndexFunc(w.charges, func(c charge) bool { return c.record.ID == id }); i >= 0 {
		w.charges[i].told()
		w.charges = slices.Delete(w.charges, i, i+1)
	}
}

func (w *Ward) send(order Order, sent func()) {
	if w.guardian == nil {
		sent()
		return
	}
	w.guardian.Send(order, sent)
}

func (w *Ward) start() {
	g := &guardian{since: w.loop.Now(), reaches: map[string]bool{}, gone: make(chan struct{})}
	ifCurrent := func(f func()) {
		w.loop.Post(func() {
			if w.guardian == g {
				f()
			}
		})
	}
	g.Link = w.launch(func(reply Reply) { ifCurrent(func() { w.hear(reply) }) }, func(err error) {
		close(g.gone)
		ifCurrent(func() { w.replace(fmt.Errorf("the guardian has ended: %w", cmp.Or(err, errors.New("exit status 0")))) })
	})
	w.guardian = g
	for _, c := range w.charges {
		w.send(Order{Remember: &c.record}, c.told)
	}
	for _, route := range w.routes {
		w.send(Order{Expect: &route}, func() {})
	}
	w.beat()
}

func (w *Ward) hear(reply Reply) {
	if reply.Action != "" {
		w.guardian.reaches[reply.Action] = reply.Reaches
		w.report()
		return
	}
	if reply.TookOver {
		w.losses = 0
		w.replace(fmt.Errorf("this process stalled for over %v, so the guardian cancelled its goals", hangLimit))
		return
	}
	if w.trouble != nil {
		w.log.Info("a new guardian is watching")
	}
	w.guardian.unanswered, w.trouble = 0, nil
}

// replace gives up on the current guardian.
func (w *Ward) replace(why error) {
	if w.trouble == nil {
		w.log.Warn(why.Error() + "; starting another guardian")
	}
	w.trouble = why
	w.report()
	if w.loop.Now().Sub(w.guardian.since) >= steadyAfter {
		w.losses = 0
	}
	w.Release()
	w.heartbeat = nil
	if w.losses++; w.losses == 1 {
		w.start()
		return
	}
	for _, c := range w.charges {
		c.told()
	}
	w.relaunch = w.loop.After(min(firstPause<<min(w.losses-2, 16), longestPause), w.start)
}

func (w *Ward) beat() {
	w.guardian.unanswered++
	w.send(Order{}, func() {})
	w.keepBeating()
}

func (w *Ward) keepBeating() {
	if w.heartbeat != nil || w.guardian == nil {
		return
	}
	w.heartbeat = w.loop.After(beatGap, func() {
		w.heartbeat = nil
		switch g := w.guardian; {
		case g.unanswered >= maxUnanswered:
			g.Kill()
			w.replace(fmt.Errorf("the guardian has not answered for %v", maxUnanswered*beatGap))
		case g.unanswered > 0 || len(w.charges) > 0:
			w.beat()
		}
	})
}
