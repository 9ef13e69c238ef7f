package soak

import (
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
)

// process is one life of a program.
type process struct {
	*loop.Process
	name, machine       string
	conn                *membus.Conn
	exitedAt            time.Time
	alive, cut, stalled bool
}

func (w *world) spawn(name, machine string) *process {
	conn := must(w.bus.Dial(ros.Identity{Name: name, Namespace: "/"})).(*membus.Conn)
	return &process{Process: loop.NewProcess(w.loop), name: name, machine: machine, conn: conn, alive: true}
}

// exit ends the process: with a goodbye to its peers, or as SIGKILL does.
func (p *process) exit(goodbye bool) {
	p.alive, p.exitedAt = false, p.Now()
	p.Kill()
	if goodbye {
		check(p.conn.Close())
	} else {
		p.conn.Kill()
	}
}

// clocks says which hosts keep a time of their own.
type clocks int

const (
	oneClock     clocks = iota
	clockForNav2        // they share one, which is not ours
	clockEach
)

// rosTime is what a host stamps a goal with: its own time, or the simulator's.
func (h *host) rosTime(t time.Time) time.Time {
	if h.w.simTime {
		return time.Unix(1, 0).Add(t.Sub(h.w.began))
	}
	return t.Add(h.ahead)
}

// host is a program with action servers, which is started again whenever it ends.
type host struct {
	*process
	w       *world
	servers []*server
	ahead   time.Duration // of our clock, its own is
}

func (w *world) newHost(name, machine string) *host {
	h := &host{w: w, process: &process{name: name, machine: machine}}
	if w.clocks == clockEach || w.clocks == clockForNav2 && len(w.hosts) == 0 {
		h.ahead = pick(w.dice, 1, -time.Nanosecond) * w.within(20*ms, 300*ms, 3*time.Second, time.Hour)
	} else if len(w.hosts) > 0 {
		h.ahead = w.hosts[0].ahead
	}
	w.say("the clock of %s is %v ahead", name, h.ahead)
	w.hosts = append(w.hosts, h)
	return h
}

func (h *host) serve(a *action, work worker) *server {
	s := &server{action: a, w: h.w, host: h, work: work, index: len(h.w.servers)}
	h.servers, h.w.servers = append(h.servers, s), append(h.w.servers, s)
	return s
}

func (h *host) start() {
	h.process = h.w.spawn(h.name, h.machine)
	for _, s := range h.servers {
		s.open()
	}
}

// restart ends the program, and its goals with it.
func (h *host) restart(goodbye bool) {
	if !h.alive {
		return
	}
	w := h.w
	w.say("%s ends, with a goodbye: %v", h.name, goodbye)
	h.exit(goodbye)
	for _, s := range h.servers {
		for _, g := range s.goals {
			if g.state.Active() {
				g.state, g.endedAt = ros.GoalAborted, w.now()
				if g.sender == us {
					w.tally[serverDiedWithGoal]++
				}
				s.work.ended(g)
			}
		}
		s.goals = nil
	}
	w.loop.After(w.outage(), func() {
		w.say("%s starts", h.name)
		h.start()
	})
}
