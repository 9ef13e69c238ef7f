package goals

import (
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file carries out the ledger's commands.

// Flush does now what the ledger has to do. The tick loop calls it at the end of
// each tick, to save a cancel the wait for its turn on the loop.
func (d *Dispatcher) Flush() {
	d.posted = false
	if d.opts.Standby {
		return
	}
	batch := d.ledger.Poll(d.now())
	for _, command := range batch.Commands {
		d.carryOut(command)
	}
	if d.opts.Observe != nil {
		for _, event := range batch.Events {
			d.opts.Observe(event)
		}
	}
	for _, intervention := range batch.Interventions {
		d.intervened(intervention)
	}
	if !batch.Next.Equal(d.timerDue) {
		d.timer.Stop()
		if d.timerDue = batch.Next; !batch.Next.IsZero() {
			d.timer.Reset(batch.Next)
		}
	}
	was := d.settled
	d.settled = d.ledger.Settled()
	if d.opts.Wake != nil && (batch.Changed || d.settled && !was) {
		d.opts.Wake()
	}
}

func (d *Dispatcher) flushSoon() {
	d.settled = false
	if !d.posted {
		d.posted = true
		d.node.Loop.Post(d.flushPosted)
	}
}

func (d *Dispatcher) carryOut(command Command) {
	c, g := d.clients[command.Action], command.Goal
	switch command.Kind {
	case Probe:
		c.probed++
		replace(&c.probes[c.probed%len(c.probes)], c.Probe(d.newID(), func() {
			d.ledger.Heard(d.now(), c.Name)
			d.Flush()
		}))
	case Send:
		pending := d.callsOf(g)
		pending.send = c.SendGoal(pending.request, func(accepted bool) {
			d.ledger.GoalAnswered(d.now(), g, accepted)
			d.Flush()
		})
		pending.request = nil
	case Cancel:
		replace(&d.callsOf(g).cancel, c.Cancel(g.ID, func(answer ros.CancelAnswer) {
			d.ledger.CancelAnswered(d.now(), g, answer)
			d.Flush()
		}))
	case AskResult:
		replace(&d.callsOf(g).ask, c.GetResult(g.ID, func(state ros.GoalState, result rosmsg.Message) {
			d.ledger.ResultAnswered(d.now(), g, state, result)
			d.Flush()
		}))
	case Remember:
		d.remember(g)
	case Forget:
		for _, w := range d.opts.Stores {
			w.Forget(g.ID)
		}
	case Release:
		replace(&d.callsOf(g).cancel, nil)
		replace(&d.callsOf(g).ask, nil)
	case Discard:
		replace(&d.callsOf(g).send, nil)
		delete(d.calls, g)
	}
}

// remember tells the stores of a goal, and the ledger once they all know.
func (d *Dispatcher) remember(g *Goal) {
	waiting := len(d.opts.Stores) + 1
	done := func() {
		d.node.Loop.Post(func() {
			if waiting--; waiting == 0 && g.phase == queued {
				d.ledger.Stored(g)
				d.Flush()
			}
		})
	}
	for _, w := range d.opts.Stores {
		w.Remember(g.record(), done)
	}
	done()
}

func (d *Dispatcher) callsOf(g *Goal) *calls {
	if d.calls[g] == nil {
		d.calls[g] = &calls{}
	}
	return d.calls[g]
}

// replace forgets the call in slot, if any, and puts next there.
func replace(slot *func(), next func()) {
	if *slot != nil {
		(*slot)()
	}
	*slot = next
}
