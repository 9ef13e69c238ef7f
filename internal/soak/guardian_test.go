package soak

import (
	"errors"
	"time"

	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/ros"
)

// guardianProcess is the real guardian, with the loop in place of its pipes.
type guardianProcess struct {
	*client
	guardian *guardian.Guardian
	pulse    guardian.Pulse
	ended    func(error)
	open     map[ros.GoalID]bool // as its orders have it
}

func (e *executorProcess) launchGuardian(replied func(guardian.Reply), ended func(error)) guardian.Link {
	w := e.w
	g := &guardianProcess{client: w.newClient("guardian"), pulse: guardian.NewPulse(w.loop.Now()), ended: ended, open: map[ros.GoalID]bool{}}
	g.standby, e.guardian, w.guardians = true, g, append(w.guardians, g)
	g.Freeze()
	w.loop.After(w.upTo(100*ms), g.Thaw)
	g.Post(func() {
		g.guardian = guardian.New(g.join("_bt_executor_guardian"), g.pulse, func(reply guardian.Reply) {
			if reply.TookOver {
				g.standby = false
				w.tally[takenOverByGuardian] += len(g.open)
				for id := range g.open {
					g.keeps[w.goals[id]] = true
				}
			}
			replied(reply)
		}, g.finished)
	})
	return g
}

func (g *guardianProcess) Send(order guardian.Order, sent func()) {
	if !g.alive {
		return
	}
	g.Post(func() {
		switch {
		case !g.standby:
		case order.Remember != nil:
			g.open[order.Remember.ID] = true
		default:
			delete(g.open, order.Forget)
		}
		g.guardian.Take(order)
	})
	sent()
}

func (g *guardianProcess) Pulse() guardian.Pulse { return g.pulse }

func (g *guardianProcess) Release() { g.Post(func() { g.guardian.Orphaned() }) }

func (g *guardianProcess) Kill() {
	if g.alive {
		g.w.say("%s is killed", g.name)
		g.exit(false)
		g.ended(errors.New("killed"))
	}
}

// finished is the guardian's exit. What it gives up on is left to the next start.
func (g *guardianProcess) finished(err error) {
	g.w.say("%s exits: %v", g.name, err)
	g.exit(true)
	if g.ended(err); err != nil {
		g.w.startAgain(g.w.lasts(time.Second))
	}
}
