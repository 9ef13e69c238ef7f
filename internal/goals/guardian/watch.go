package guardian

import (
	"fmt"
	"strings"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// lastChance is the end of hangLimit, timed apart. If the whole machine was paused, the
// guardian may wake before the executor does, to find that its timer has run out.
const lastChance = 200 * time.Millisecond

// Watch is the guardian's side. Call it on the node's loop.
type Watch struct {
	node     *ros.Node
	goals    *goals.Dispatcher
	reply    func(Reply)
	finished func(error)

	open           map[ros.GoalID]bool
	timer          *loop.Timer
	tookOver, over bool
}

// NewWatch puts a guardian on standby on a node of its own. It calls finished once,
// when the process should exit: with an error if a goal may still be running.
func NewWatch(node *ros.Node, reply func(Reply), finished func(error)) *Watch {
	w := &Watch{node: node, reply: reply, finished: finished, open: map[ros.GoalID]bool{}}
	w.goals = goals.NewDispatcher(node, goals.Options{
		Standby: true, Wake: func() { node.Loop.Post(w.checkSettled) }, Observe: w.tell,
		Reached: func(action string, is bool) { reply(Reply{Action: action, Reaches: is}) },
	})
	return w
}

// Take obeys an order. Once it has taken over it obeys none: an executor
// that comes back to life gets a new guardian for its new goals.
func (w *Watch) Take(order Order) {
	if w.tookOver || w.over {
		return
	}
	var err error
	switch {
	case order.Expect != nil:
		err = w.goals.Watch(*order.Expect)
	case order.Remember != nil:
		w.open[order.Remember.ID] = true
		err = w.goals.Entrust(*order.Remember)
	case order.Forget != ros.GoalID{}:
		delete(w.open, order.Forget)
		w.goals.Dismiss(order.Forget)
	case order.Dismiss:
		w.finish(nil)
		return
	default:
		w.reply(Reply{})
	}
	if err != nil {
		w.node.Log.Error("cannot guard a server's goals: " + err.Error())
	}
	w.timer.Stop()
	if len(w.open) > 0 {
		w.timer = w.node.Loop.After(hangLimit-lastChance, func() {
			w.timer = w.node.Loop.After(lastChance, func() { w.takeOver(fmt.Sprintf("has been silent for %v", hangLimit)) })
		})
	}
}

// Orphaned says that the orders have ended, as they do when the executor dies.
func (w *Watch) Orphaned() {
	switch {
	case w.tookOver || w.over:
	case len(w.open) == 0:
		w.finish(nil)
	default:
		w.takeOver("is gone")
	}
}

func (w *Watch) takeOver(why string) {
	w.tookOver = true
	w.timer.Stop()
	w.node.Log.Error("the executor " + why + ": ending its goals")
	w.goals.TakeOver()
	w.reply(Reply{TookOver: true})
	w.timer = w.node.Loop.After(Patience, w.giveUp)
	w.checkSettled()
}

func (w *Watch) checkSettled() {
	if !w.over && w.goals.Settled() && len(w.goals.Unanswered()) == 0 {
		w.node.Log.Info("none of the executor's goals is running")
		w.finish(nil)
	}
}

// giveUp ends the guardian, unless a server that may run one of the goals is still there.
func (w *Watch) giveUp() {
	if w.goals.InReach() {
		w.timer = w.node.Loop.After(Patience, w.giveUp)
		return
	}
	var left []string
	for _, g := range w.goals.Goals() {
		left = append(left, g.String())
	}
	if len(left) == 0 {
		left = []string{"a goal that one of them started"}
	}
	w.finish(fmt.Errorf("gave up on the executor's goals, whose servers cannot be reached; still running, perhaps: %s", strings.Join(left, ", ")))
}

func (w *Watch) finish(err error) {
	w.over = true
	w.timer.Stop()
	w.finished(err)
}

func (w *Watch) tell(event goals.Event) {
	goal := fmt.Sprintf("goal %s of %s on %s", goals.ShortID(event.Goal), event.Owner, event.Action)
	switch event.Kind {
	case goals.CancelAsked:
		if w.open[event.Goal] {
			w.node.Log.Info("cancelling " + goal)
		} else {
			w.node.Log.Warn("cancelling " + goal + ": " + event.Text)
		}
	case goals.Stuck:
		w.node.Log.Error(goal + " will not end: " + event.Text)
	case goals.Ended:
		w.node.Log.Info(goal + " has ended: " + event.Text)
	}
}
