package goals

import (
	"slices"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file carries out the ledger's commands.

// TickEnded sends the cancels of a tick's halts, to save them the wait for their turn on the loop.
// A goal that the tick has started learns at once what it has to wait for.
func (d *Dispatcher) TickEnded() {
	if !d.posted {
		return
	}
	d.apply(d.now().PollCancels())
	if slices.ContainsFunc(d.Goals(), func(g *ledger.Goal) bool { return g.State() == ledger.Queued }) {
		d.Flush()
	}
}

// Flush does now what the ledger has to do.
func (d *Dispatcher) Flush() {
	d.eachClient((*client).CollectFeedback)
	if d.posted = false; d.ledger.Standby {
		return
	}
	batch := d.now().Poll()
	d.apply(batch)
	d.noticeCancels()
	d.eachClient(func(c *client) {
		d.noticeGoals(c)
		d.retype(c)
		d.holdFeedback(c)
	})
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

// eachClient goes in the order in which they were made.
func (d *Dispatcher) eachClient(do func(*client)) {
	for _, s := range d.ledger.Servers() {
		if c := d.clients[s.Name]; c != nil {
			do(c)
		}
	}
}

func (d *Dispatcher) flushSoon() {
	d.settled = false
	if !d.posted {
		d.posted = true
		d.node.Loop.Post(d.flushPosted)
	}
}

func (d *Dispatcher) apply(batch ledger.Batch) {
	for _, command := range batch.Commands {
		d.carryOut(command)
	}
	if d.opts.Observe != nil {
		for _, event := range batch.Events {
			d.opts.Observe(event)
		}
	}
}

func (d *Dispatcher) carryOut(command ledger.Command) {
	switch c := d.clients[command.Action]; command.Kind {
	case ledger.Probe:
		c.probed++
		replace(&c.probes[c.probed%len(c.probes)], c.Probe(d.newID(), func() {
			d.now().Heard(c.server)
			d.Flush()
		}))
	case ledger.AskTime:
		askedAt := d.node.Loop.Now()
		replace(&c.askTime, c.ReadClock(d.newID(), func(stamp int64) {
			d.now().TimeAnswered(c.server, askedAt, stamp)
			d.Flush()
		}))
	case ledger.Remember:
		d.remember(command.Goal)
	case ledger.Forget:
		for _, store := range d.opts.Stores {
			store.Forget(command.Goal.ID)
		}
	default:
		d.call(command.Kind, d.goalOf(command.Goal), c)
	}
}

// call makes one of a goal's calls, or forgets some.
func (d *Dispatcher) call(kind ledger.CommandKind, g *Goal, c *client) {
	switch kind {
	case ledger.Cancel:
		replace(&g.cancel, c.Cancel(g.ID, func(answer ros.CancelAnswer) {
			d.upToDate(c).CancelAnswered(g.Goal, answer)
			d.Flush()
		}))
	case ledger.Send:
		g.send = c.SendGoal(g.request, func(accepted bool) {
			l := d.upToDate(c)
			g.Rejected = !accepted && g.State() == ledger.Offered
			l.GoalAnswered(g.Goal, accepted)
			d.Flush()
		})
		g.request = nil
		g.before = nil
	case ledger.AskResult:
		replace(&g.ask, c.GetResult(g.ID, func(state ros.GoalState, result rosmsg.Message) {
			if state.Over() {
				g.Result = result
			}
			d.upToDate(c).ResultAnswered(g.Goal, state)
			d.Flush()
		}))
	case ledger.Release:
		replace(&g.cancel, nil)
		replace(&g.ask, nil)
	case ledger.Discard:
		replace(&g.send, nil)
		delete(d.goals, g.Goal)
	}
}

// replace forgets the call in slot, if any, and puts next there.
func replace(slot *func(), next func()) {
	if *slot != nil {
		(*slot)()
	}
	*slot = next
}
