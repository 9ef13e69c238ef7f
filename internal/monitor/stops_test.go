package monitor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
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

func TestTheEndOfATreeIsPutDownToItsLastWork(t *testing.T) {
	for _, after := range []string{`<Sleep msec="1500"/>`, `<SetBlackboard output_key="k" value="1"/>`, ``} {
		r, v := virtualRig(t, treeOf(`<Sequence><Do name="Drive"/>`+after+`</Sequence>`))
		r.tick()
		r.answerAndWait(v, "Drive", bt.Success)
		assert.Equal(t, "the tree Main succeeded: Drive succeeded", r.LastStop().Text, after)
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

func TestAnOrderThatEndsWithItsTreeIsNamed(t *testing.T) {
	r, _ := virtualRig(t, treeOf(`<Sequence><Do name="Drive"/><AlwaysSuccess/></Sequence>`))
	r.tick()
	r.answers["Drive"] = answer{status: bt.Success}
	r.tick()
	r.Succeeded("Visit ended with SUCCESS", "AlwaysSuccess succeeded")
	assert.Equal(t, "Visit ended with SUCCESS: Drive succeeded", r.LastStop().Text)
	assert.Equal(t, story.KindNote, r.entries[len(r.entries)-1].Kind)
}
