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

// host is a program with action servers, which is started again whenever it ends.
type host struct {
	*process
	w       *world
	servers []*server
}

func (w *world) newHost(name, machine string) *host {
	h := &host{w: w, process: &process{name: name, machine: machine}}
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
