package guardian

import (
	"fmt"
	"strings"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// lastChance is the end of HangLimit, timed apart. If the whole machine was paused, the
// guardian may wake before the executor does, to find that its timer has run out.
const lastChance = 200 * time.Millisecond

// Guardian is the guardian's side. Call it on the node's loop.
type Guardian struct {
	observer Observer // may be nil

	node     *ros.Node
	goals    *goals.Dispatcher
	pulse    Pulse
	reply    func(Reply)
	finished func(error)

	open           map[ros.GoalID]bool
	timer          *loop.Timer
	heardAt        time.Time // of the last order or heartbeat
	loss           Loss      // should the orders end
	tookOver, over bool
}

// New puts a guardian on standby on a node of its own. It calls finished once,
// when the process should exit: with an error if a goal may still be running.
func New(node *ros.Node, pulse Pulse, reply func(Reply), finished func(error)) *Guardian {
	g := &Guardian{node: node, pulse: pulse, reply: reply, finished: finished, open: map[ros.GoalID]bool{}}
	g.goals = goals.NewDispatcher(node, goals.Options{
		Standby: true, Wake: func() { node.Loop.Post(g.checkSettled) }, Observe: g.tell,
		Reached: func(action string, is bool) { reply(Reply{Action: action, Reaches: is}) },
	})
	return g
}

// Take obeys an order. Once it has taken over it obeys none: an executor
// that comes back to life gets a new guardian for its new goals.
func (g *Guardian) Take(order Order) {
	if g.tookOver || g.over {
		return
	}
	var err error
	switch {
	case order.Expect != nil:
		err = g.goals.Watch(*order.Expect)
	case order.Remember != nil:
		g.open[order.Remember.ID] = true
		err = g.goals.Entrust(*order.Remember)
	case order.Forget != ros.GoalID{}:
		delete(g.open, order.Forget)
		g.goals.Dismiss(order.Forget)
	case order.Exiting:
		g.loss = Exited
	case order.Dismiss:
		g.finish(nil)
		return
	default:
		g.reply(Reply{})
	}
	if err != nil {
		g.node.Log.Error("cannot guard a server's goals: " + err.Error())
	}
	g.heardAt = g.node.Loop.Now()
	g.look(false)
}

// look reads the pulse, and again when the executor would have been silent for too long.
func (g *Guardian) look(last bool) {
	g.timer.Stop()
	if beat := g.pulse.look(); beat.After(g.heardAt) {
		g.heardAt = beat
	}
	switch left := g.heardAt.Add(HangLimit - lastChance).Sub(g.node.Loop.Now()); {
	case len(g.open) == 0:
	case left > 0:
		g.timer = g.node.Loop.After(left, func() { g.look(false) })
	case last:
		g.lost(Hung)
		g.takeOver(fmt.Sprintf("has been silent for %v", HangLimit))
	default:
		g.timer = g.node.Loop.After(lastChance, func() { g.look(true) })
	}
}

// Orphaned says that the orders have ended, as they do when the executor dies.
func (g *Guardian) Orphaned() {
	if g.tookOver || g.over {
		return
	}
	if g.lost(g.loss); len(g.open) == 0 {
		g.finish(nil)
	} else {
		g.takeOver("is gone")
	}
}

func (g *Guardian) lost(how Loss) {
	if g.observer != nil {
		g.observer.Lost(how)
	}
}

func (g *Guardian) takeOver(why string) {
	g.tookOver = true
	g.timer.Stop()
	g.node.Log.Error("the executor " + why + ": ending its goals")
	g.goals.TakeOver()
	g.reply(Reply{TookOver: true})
	g.timer = g.node.Loop.After(Patience, g.giveUp)
	g.checkSettled()
}

func (g *Guardian) checkSettled() {
	if !g.over && g.goals.Settled() && len(g.goals.Unanswered()) == 0 {
		g.node.Log.Info("none of the executor's goals is running")
		g.finish(nil)
	}
}

// giveUp ends the guardian, unless a server that may run one of the goals is still there.
func (g *Guardian) giveUp() {
	if g.goals.InReach() {
		g.timer = g.node.Loop.After(Patience, g.giveUp)
		return
	}
	var left []string
	for _, goal := range g.goals.Goals() {
		left = append(left, goal.String())
	}
	if len(left) == 0 {
		left = []string{"a goal that one of them started"}
	}
	g.finish(fmt.Errorf("gave up on the executor's goals, whose servers cannot be reached; still running, perhaps: %s", strings.Join(left, ", ")))
}

func (g *Guardian) finish(err error) {
	g.over = true
	g.timer.Stop()
	g.finished(err)
}

func (g *Guardian) tell(event ledger.Event) {
	if g.observer != nil && g.tookOver {
		g.observer.Goal(event)
	}
	goal := ledger.GoalName(event.Goal.String(), event.Owner, event.Action)
	switch event.Kind {
	case ledger.CancelAsked:
		if g.open[event.Goal] {
			g.node.Log.Info("cancelling " + goal)
		} else {
			g.node.Log.Warn("cancelling " + goal + ": " + event.Text)
		}
	case ledger.Stuck:
		g.node.Log.Error(goal + " will not end: " + event.Text)
	case ledger.Ended:
		g.node.Log.Info(goal + " has ended: " + event.Text)
	}
}
