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
	// maxSilence is how long a guardian may go without a look at the pulse before it is replaced. It has to start up in that time.
	maxSilence = 10 * time.Second
	// A guardian that is lost before steadyAfter is replaced after a growing pause.
	steadyAfter  = 10 * time.Second
	firstPause   = 25 * time.Millisecond
	longestPause = 5 * time.Second
)

// Supervisor is the executor's side: a goals.Guard that keeps one guardian alive and informed.
// Call it on the loop.
type Supervisor struct {
	// Stalled, if set, hears that a guardian has taken this process for hung.
	Stalled func(error)

	loop   loop.Loop
	log    *slog.Logger
	launch Launcher

	routes  []goals.Route
	open    []openGoal
	covered func(action string, is bool)

	child     *child // nil between two, and after Release
	dismissed *child
	losses    int // in quick succession
	trouble   error
	heartbeat *loop.Timer // nil while none is due
	relaunch  *loop.Timer
}

// openGoal is an open goal. told may be called more than once.
type openGoal struct {
	record goals.Record
	told   func()
}

type child struct {
	Link
	since   time.Time
	looks   uint64          // as of the last heartbeat
	silence time.Duration   // since that changed, less our own stalls
	reaches map[string]bool // by action
	gone    chan struct{}
}

// Supervise starts a guardian.
func Supervise(l loop.Loop, log *slog.Logger, launch Launcher) *Supervisor {
	s := &Supervisor{loop: l, log: log, launch: launch, covered: func(string, bool) {}}
	s.start()
	return s
}

// Expect implements goals.Store.
func (s *Supervisor) Expect(route goals.Route) {
	if !slices.ContainsFunc(s.routes, func(r goals.Route) bool {
		return r.Action == route.Action && slices.Equal(r.Inner, route.Inner) && slices.Equal(r.Peers, route.Peers)
	}) {
		s.routes = append(s.routes, route)
		s.send(Order{Expect: &route}, func() {})
		s.report()
	}
}

// Report implements goals.Guard.
func (s *Supervisor) Report(covered func(action string, is bool)) { s.covered = covered }

// report has goals wait only for a guardian that is in good order.
func (s *Supervisor) report() {
	for _, route := range s.routes {
		s.covered(route.Action, s.child == nil || s.trouble != nil || s.child.reaches[route.Action])
	}
}

// Remember implements goals.Store.
func (s *Supervisor) Remember(record goals.Record, done func()) {
	c := openGoal{record, sync.OnceFunc(done)}
	s.drop(record.ID)
	s.open = append(s.open, c)
	s.send(Order{Remember: &record}, c.told)
	s.keepBeating()
}

// Forget implements goals.Store.
func (s *Supervisor) Forget(id ros.GoalID) {
	s.drop(id)
	s.send(Order{Forget: id}, func() {})
}

// Trouble says why no guardian is known to be watching, or is nil.
func (s *Supervisor) Trouble() error {
	if s.trouble == nil && s.child != nil && s.child.silence > HangLimit {
		return errors.New("the guardian does not answer")
	}
	return s.trouble
}

// Release does what this process's death would: the guardian ends the open goals.
func (s *Supervisor) Release() {
	s.heartbeat.Stop()
	s.relaunch.Stop()
	if s.child != nil {
		s.child.Release()
		s.child = nil
	}
}

// Leave is Release for an executor that exits of its own accord.
func (s *Supervisor) Leave() {
	s.send(Order{Exiting: true}, func() {})
	s.Release()
}

// Dismiss has the guardian exit and touch nothing.
func (s *Supervisor) Dismiss() {
	s.dismissed = s.child
	s.send(Order{Dismiss: true}, func() {})
	s.Release()
}

// Wait waits for a dismissed guardian to exit, and kills it if it has not within limit.
// It goes by the machine's clock, so call it once the loop has stopped.
func (s *Supervisor) Wait(limit time.Duration) {
	if s.dismissed == nil {
		return
	}
	defer time.AfterFunc(limit, s.dismissed.Kill).Stop()
	select {
	case <-s.dismissed.gone:
	case <-time.After(2 * limit):
	}
}

func (s *Supervisor) drop(id ros.GoalID) {
	if i := slices.IndexFunc(s.open, func(c openGoal) bool { return c.record.ID == id }); i >= 0 {
		s.open[i].told()
		s.open = slices.Delete(s.open, i, i+1)
	}
}

func (s *Supervisor) send(order Order, sent func()) {
	if s.child == nil {
		sent()
		return
	}
	s.child.Send(order, sent)
}

func (s *Supervisor) start() {
	g := &child{since: s.loop.Now(), reaches: map[string]bool{}, gone: make(chan struct{})}
	ifCurrent := func(f func()) {
		s.loop.Post(func() {
			if s.child == g {
				f()
			}
		})
	}
	g.Link = s.launch(func(reply Reply) { ifCurrent(func() { s.hear(reply) }) }, func(err error) {
		close(g.gone)
		ifCurrent(func() { s.replace(fmt.Errorf("the guardian has ended: %w", cmp.Or(err, errors.New("exit status 0")))) })
	})
	s.child, g.looks = g, g.Pulse().looks.Load()
	for _, c := range s.open {
		s.send(Order{Remember: &c.record}, c.told)
	}
	for _, route := range s.routes {
		s.send(Order{Expect: &route}, func() {})
	}
	s.send(Order{}, func() {})
	s.keepBeating()
}

func (s *Supervisor) hear(reply Reply) {
	if reply.Action != "" {
		s.child.reaches[reply.Action] = reply.Reaches
		s.report()
		return
	}
	if reply.TookOver {
		s.losses = 0
		stall := fmt.Errorf("this process stalled for over %v, so the guardian cancelled its goals", HangLimit)
		if s.replace(stall); s.Stalled != nil {
			s.Stalled(stall)
		}
		return
	}
	if s.trouble != nil {
		s.log.Info("a new guardian is watching")
	}
	s.child.silence, s.trouble = 0, nil
}

// replace gives up on the current guardian.
func (s *Supervisor) replace(why error) {
	if s.trouble == nil {
		s.log.Warn(why.Error() + "; starting another guardian")
	}
	s.trouble = why
	s.report()
	if s.loop.Now().Sub(s.child.since) >= steadyAfter {
		s.losses = 0
	}
	s.Release()
	s.heartbeat = nil
	if s.losses++; s.losses == 1 {
		s.start()
		return
	}
	for _, c := range s.open {
		c.told()
	}
	s.relaunch = s.loop.After(min(firstPause<<min(s.losses-2, 16), longestPause), s.start)
}

func (s *Supervisor) keepBeating() {
	if s.heartbeat != nil || s.child == nil {
		return
	}
	g, since := s.child, s.loop.Now()
	g.Pulse().beatAt(since)
	s.heartbeat = s.loop.After(beatGap, func() {
		s.heartbeat = nil
		if g.silence += min(s.loop.Now().Sub(since), beatGap); g.Pulse().looks.Load() != g.looks {
			g.silence, g.looks = 0, g.Pulse().looks.Load()
		}
		switch {
		case g.silence >= maxSilence:
			g.Kill()
			s.replace(fmt.Errorf("the guardian has not answered for %v", maxSilence))
		case g.silence > 0 || len(s.open) > 0:
			s.keepBeating()
		}
	})
	s.heartbeat.Slack = beatGap / 2
}
