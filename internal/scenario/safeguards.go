package scenario

import (
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/executor/holds"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// This file has what outlives an executor: its files, which are kept in memory, and its guardian.

// disk is what one executor leaves to the next.
type disk struct {
	journal   journal
	holds     holds.Holds
	stateFile statefile.InMemory
}

// journal is a goals.Store.
type journal []goals.Record

func (*journal) Expect(goals.Route) {}

func (j *journal) Remember(record goals.Record, done func()) {
	j.Forget(record.ID)
	*j = append(*j, record)
	done()
}

func (j *journal) Forget(id ros.GoalID) {
	*j = slices.DeleteFunc(*j, func(record goals.Record) bool { return record.ID == id })
}

// guardianProcess is the real guardian, with the loop in place of its pipes.
type guardianProcess struct {
	*guardian.Guardian
	loop  *loop.Process
	pulse guardian.Pulse
	exit  func(error)
}

func (r *run) guardians(of *process) guardian.Launcher {
	return func(replied func(guardian.Reply), ended func(error)) guardian.Link {
		g := &guardianProcess{loop: loop.NewProcess(r.loop), pulse: guardian.NewPulse(r.loop.Now())}
		r.started++
		node, err := r.newNode(g.loop, fmt.Sprint("guardian_", r.started))
		if r.must(err); err != nil {
			g.loop.Kill()
			return g
		}
		g.exit = func(err error) {
			if err != nil {
				r.notef("the guardian has ended: %v", err)
			}
			r.must(node.Close())
			g.loop.Kill()
			ended(err)
		}
		g.Guardian = guardian.New(node, g.pulse, func(reply guardian.Reply) {
			if reply.TookOver {
				r.note("the guardian ends the executor's goals")
			}
			replied(reply)
		}, g.end)
		of.guardian = g
		return g
	}
}

func (g *guardianProcess) Send(order guardian.Order, sent func()) {
	g.loop.Post(func() { g.Take(order) })
	sent()
}

func (g *guardianProcess) Pulse() guardian.Pulse { return g.pulse }
func (g *guardianProcess) Release()              { g.loop.Post(g.Orphaned) }
func (g *guardianProcess) Kill()                 { g.end(errors.New("killed")) }
func (g *guardianProcess) end(err error)         { g.loop.Post(func() { g.exit(err) }) }
