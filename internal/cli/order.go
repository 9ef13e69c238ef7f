package cli

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	// beat is the time between probes, and between cancels.
	beat = 500 * time.Millisecond
	// goneAfter is how long the executor may be silent before that is said. DDS takes up to 20 s to notice a killed one.
	goneAfter = 3 * time.Second
)

// order follows one goal of ~/execute_tree to its end. Call it on the node's loop.
// It is not a goal of the ledger's, which fails one whose server dies: an order lives on in the executor's state file.
type order struct {
	verdict *verdict // nil until it has ended

	node     *ros.Node
	client   *ros.ActionClient
	executor string
	id       ros.GoalID
	request  []byte
	limits   waits
	ended    func()

	sent, cancelling bool
	askAgain         bool // the call for the result may have been lost, or was answered with "no such goal"
	// These count beats rather than read the clock, so that a stall of this process is not held against the executor.
	silence, denial time.Duration
	progress        []string

	forgetProbe, forgetCancel, forgetAsk func()
}

// placeOrder sends goal once the executor is found. It calls ended when there is a verdict.
// Progress goes to the log, which never waits for a stalled terminal and so cannot hold up a cancel.
func placeOrder(node *ros.Node, name string, goal rosmsg.Message, limits waits, ended func()) (*order, error) {
	nothing := func() {}
	o := &order{node: node, executor: name, id: uuid.New(), limits: limits, ended: ended, forgetProbe: nothing, forgetCancel: nothing, forgetAsk: nothing}
	action, err := node.ResolveAction(path.Join(name, "execute_tree"))
	if err != nil {
		return nil, err
	}
	typ, err := node.Types.Action("bt_executor/action/ExecuteTree")
	if err != nil {
		return nil, err
	}
	if o.request, err = ros.EncodeGoal(typ, o.id, goal); err != nil {
		return nil, err
	}
	if o.client, err = node.WatchAction(action, ros.ActionEvents{Link: o.onLink, Status: o.onStatus, Feedback: o.onFeedback}); err != nil {
		return nil, err
	}
	if err := o.client.SetType(typ); err != nil {
		return nil, errors.Join(err, o.client.Close())
	}
	node.Loop.After(limits.timeout, func() {
		if !o.sent {
			o.end(orderUnknown, notFound(node, name, limits.timeout, o.client.Mismatch()).Error(), nil)
		}
	})
	return o, nil
}

// cancel has the order cancelled until it has ended, since a cancel can overtake its goal or find no executor.
func (o *order) cancel() {
	if !o.sent {
		o.end(orderCancelled, "it had not been sent", nil)
	}
	if o.verdict == nil {
		o.cancelling = true
		o.node.Log.Info("cancelling the order, and waiting for its end")
		o.sendCancel()
	}
}

func (o *order) sendCancel() {
	o.forgetCancel()
	o.forgetCancel = o.client.Cancel(o.id, func(ros.CancelAnswer) {})
}

func (o *order) onLink() {
	if o.askAgain = true; o.sent || o.verdict != nil || !o.client.CanSend() {
		return
	}
	o.sent = true
	o.client.SendGoal(o.request, func(accepted bool) {
		if !accepted {
			o.end(orderRefused, o.executor+" rejected the goal", nil)
			return
		}
		if o.ask(); o.cancelling {
			o.sendCancel()
		}
	})
	loop.Every(o.node.Loop, beat, o.onBeat)
}

func (o *order) onBeat() {
	if o.verdict != nil {
		return
	}
	switch o.silence += beat; {
	case o.silence > o.limits.patience+goneAfter:
		o.giveUp(fmt.Sprintf("%s has not come back within %v; if it keeps a state_file, the order goes on when it does", o.executor, o.limits.patience))
		return
	case o.denial > o.limits.timeout: // not at the first denial, since the question can overtake its goal
		o.giveUp(o.executor + " does not know the order; without state_file, a restart loses it")
		return
	case o.silence == goneAfter:
		o.denial, o.progress = 0, nil
		o.node.Log.Warn(fmt.Sprintf("%s has gone; waiting up to %v for it to come back", o.executor, o.limits.patience))
	}
	o.forgetProbe()
	o.forgetProbe = o.client.Probe(uuid.New(), o.heard)
	if o.cancelling {
		o.sendCancel()
	}
	if o.askAgain && o.client.CanSend() {
		o.ask()
	}
}

func (o *order) heard() {
	if o.silence >= goneAfter {
		o.askAgain = true
		o.node.Log.Info(o.executor + " is back")
	}
	o.silence = 0
}

func (o *order) ask() {
	o.askAgain = false
	o.forgetAsk()
	o.forgetAsk = o.client.GetResult(o.id, func(state ros.GoalState, result rosmsg.Message) {
		if o.heard(); !state.Over() {
			o.askAgain, o.denial = true, o.denial+beat
			return
		}
		outcome := result.Text("outcome")
		if _, known := outcomeStatuses[outcome]; !known {
			outcome = orderUnknown
		}
		o.end(outcome, result.Text("reason"), result.List("outputs"))
	})
}

func (o *order) onStatus(list []ros.GoalStatus) {
	if i := slices.IndexFunc(list, func(g ros.GoalStatus) bool { return g.ID == o.id }); i >= 0 {
		o.askAgain = o.askAgain || list[i].State.Over()
		o.denial = 0
	}
}

// onFeedback says what is new since the last.
func (o *order) onFeedback(id ros.GoalID, s ros.Sample) {
	if id != o.id || o.verdict != nil {
		return
	}
	feedback, err := ros.DecodeFeedback(o.client.Type, s.Data)
	if err != nil {
		return
	}
	o.heard()
	o.denial = 0
	progress := progressOf(feedback)
	for _, line := range progress {
		if !slices.Contains(o.progress, line) {
			o.node.Log.Info(line)
		}
	}
	o.progress = progress
}

func progressOf(feedback rosmsg.Message) (lines []string) {
	status := executor.ReadStatus(feedback) // whose running and orders it has
	if ahead := int(feedback.Int("ahead")); ahead > 0 {
		var trees []string
		for _, other := range status.Orders[:min(ahead, len(status.Orders))] {
			trees = append(trees, other.Tree)
		}
		return []string{story.Because(fmt.Sprintf("waiting for its turn, with %d ahead", ahead), strings.Join(trees, ", "))}
	}
	for _, leaf := range status.Running {
		lines = append(lines, story.Because(leaf.Name, leaf.WaitingFor))
	}
	return lines
}

// giveUp leaves a cancel on its way, for an executor that is only stalled.
func (o *order) giveUp(why string) {
	o.sendCancel()
	o.end(orderUnknown, why, nil)
}

func (o *order) end(outcome, reason string, outputs []rosmsg.Message) {
	if o.verdict != nil {
		return
	}
	o.verdict = &verdict{Outcome: outcome, Reason: reason, Outputs: map[string]string{}}
	if o.sent {
		o.verdict.ID = o.id.String()
	}
	for _, entry := range outputs {
		o.verdict.Outputs[entry.Text("key")] = entry.Text("value")
	}
	o.ended()
}
