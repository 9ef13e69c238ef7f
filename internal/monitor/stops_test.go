package monitor_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
)

func (r *rig) answerAndWait(v *loop.Virtual, name string, status bt.Status) {
	r.answers[name] = answer{status: status}
	for range 3 {
		r.tick()
		v.RunFor(time.Second)
	}
}

func TestAWaitDoesNotHideWhyTheRobotStands(t *testing.T) {
	r, v := virtualRig(t, treeOf(`<ReactiveFallback>
		<ReactiveSequence><Check name="Blocked"/><Sleep msec="1500"/></ReactiveSequence><Do name="Drive"/></ReactiveFallback>`))
	r.tick()
	r.answerAndWait(v, "Blocked", bt.Success)
	assert.Contains(t, r.logged(), "INFO the tree Main succeeded: Sleep succeeded (for 1.5s)")
	r.tick()
	r.answerAndWait(v, "Blocked", bt.Failure)
	assert.Contains(t, r.logged(), "INFO Sleep halted: Blocked failed")
	assert.Equal(t, "Drive halted: Blocked succeeded, so Sleep takes over", r.LastStop().Text)
}

func TestAnArrivalStaysTheStopWhateverFollows(t *testing.T) {
	for _, after := range []string{`<Sleep msec="1500"/>`, `<SetBlackboard output_key="k" value="1"/>`, `<Sleep msec="60000"/>`} {
		r, v := virtualRig(t, treeOf(`<Sequence><Do name="Drive"/>`+after+`</Sequence>`))
		r.tick()
		r.answerAndWait(v, "Drive", bt.Success)
		assert.Equal(t, "Drive succeeded", r.LastStop().Text, after)
	}
}

func TestWaitsAloneStopNothing(t *testing.T) {
	for _, tree := range []string{
		`<Sleep msec="500"/>`,
		`<Parallel success_count="2"><Do/><ForceSuccess><Timeout msec="500"><Sleep msec="9000"/></Timeout></ForceSuccess></Parallel>`,
	} {
		r, v := virtualRig(t, treeOf(tree))
		r.answerAndWait(v, "Do", bt.Running)
		assert.Zero(t, r.LastStop(), tree)
	}
}

func TestAHaltOfAWaitBetweenTwoDrivesIsAStop(t *testing.T) {
	r, v := virtualRig(t, treeOf(`<ReactiveFallback><Check name="Emergency"/><Sequence><Do name="Drive"/><Sleep msec="9000"/></Sequence></ReactiveFallback>`))
	r.tick()
	r.answerAndWait(v, "Drive", bt.Success)
	r.answerAndWait(v, "Emergency", bt.Success)
	assert.Equal(t, "Sleep halted: Emergency succeeded", r.LastStop().Text)
}

// setOff has the tree's leaf Go start, and its goal accepted.
func (r *rig) setOff() {
	delete(r.answers, "Go")
	sent := r.event(ledger.Sent, 1, "")
	sent.Node = slices.IndexFunc(r.tree.Nodes(), func(n *bt.Node) bool { return n.Name() == "Go" }) + 1
	r.tick(sent)
	r.Goal(r.event(ledger.Accepted, 1, ""))
}

func TestWhatFollowsAFailureDoesNotHideIt(t *testing.T) {
	r, v := virtualRig(t, treeOf(`<ReactiveFallback><Check name="Blocked"/><Go/><ForceFailure><Sleep msec="500"/></ForceFailure></ReactiveFallback>`))
	r.setOff()
	r.Goal(r.event(ledger.Ended, 1, "aborted"))
	r.answers["Go"] = answer{bt.Failure, "the server died"}
	r.tick()
	died := r.LastStop()
	assert.Equal(t, "Go failed: the server died", died.Text)
	r.answerAndWait(v, "Go", bt.Failure) // and so does the tree
	r.answerAndWait(v, "Go", bt.Running) // with no goal
	r.answerAndWait(v, "Blocked", bt.Success)
	assert.Contains(t, r.logged(), "INFO Go halted: Blocked succeeded")
	assert.Equal(t, died, r.LastStop())

	delete(r.answers, "Blocked")
	r.setOff()
	r.answerAndWait(v, "Blocked", bt.Success)
	assert.Equal(t, "Go halted: Blocked succeeded", r.LastStop().Text)
}

func TestAHangIsNotHiddenByWhatItDidToTheGoal(t *testing.T) {
	for _, next := range []string{"Go", "Blocked"} {
		r, v := virtualRig(t, treeOf(`<ReactiveFallback><Inverter><Check name="Blocked"/></Inverter><Go/></ReactiveFallback>`))
		r.answers["Blocked"] = answer{status: bt.Success}
		r.setOff()
		r.Faulted("it hung")
		r.answerAndWait(v, next, bt.Failure)
		assert.Equal(t, "it hung", r.LastStop().Text, next)
	}
}

func TestANavigatorsFirstPlanIsNoStopInTheStory(t *testing.T) {
	v := loop.NewVirtual()
	r := newRig(t, v, nil, monitor.Options{AsNavigator: true})
	r.load(treeOf(`<Sequence><Do name="Plan"/><Go/></Sequence>`))
	r.tick()
	r.answerAndWait(v, "Plan", bt.Success)
	assert.Contains(t, r.logged(), "INFO Plan succeeded")
	for _, e := range r.entries {
		assert.False(t, e.Stop, e.Text)
	}
}

func TestOtherWorkIsNoStopOfARobotThatDrives(t *testing.T) {
	r, v := virtualRig(t, treeOf(`<ReactiveFallback><Sequence><Guard name="Blocked"/><Do name="Lamp"/><Do name="Horn"/></Sequence>
		<Parallel success_count="2"><Go/><ForceSuccess><Timeout msec="500"><Do name="Plan"/></Timeout></ForceSuccess></Parallel></ReactiveFallback>`))
	r.setOff()
	r.answerAndWait(v, "Plan", bt.Running)
	assert.Zero(t, r.LastStop())
	r.answers["Lamp"] = answer{status: bt.Success}
	r.answerAndWait(v, "Blocked", bt.Success)
	r.answerAndWait(v, "Horn", bt.Success)
	assert.Equal(t, "Go halted: Blocked succeeded, so Horn takes over", r.LastStop().Text)
	assert.Equal(t, "Blocked succeeded, then Horn succeeded", r.tree.Root().Reason())
}
