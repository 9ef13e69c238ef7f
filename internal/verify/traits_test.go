package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/verify"
)

func TestInstantLeavesThatMayWait(t *testing.T) {
	for leaf, waits := range map[string]bool{
		`RosSubscribe`: false, `RosSubscribe wait="5"`: true, `RosPublish discovery_time="0"`: false, `RosPublish`: true,
	} {
		// The sequence asks its guard only once, so the work follows a wait unguarded.
		_, found := neverIn(t, `<Sequence><Inverter><CheckOperator/></Inverter><`+leaf+` topic="t" type="std_msgs/Bool"/><AlwaysSuccess name="Work"/></Sequence>`, "CheckOperator && running(Work)")
		assert.Equal(t, waits, found != nil, leaf)
	}
}

func TestWhatCountsAsDriving(t *testing.T) {
	const call = `<BehaviorTree ID="Call"><RosAction action="work" type="nav2_msgs/action/Wait" resource="{r}"/></BehaviorTree>`
	for leaf, drives := range map[string]bool{
		`RosPublish topic="cmd_vel" type="geometry_msgs/Twist" message.linear.x="0.5"`: true,
		`RosPublish topic="cmd_vel" type="geometry_msgs/Twist" message.linear.x="0"`:   false,
		`SubTree ID="Call" r="base"`: true,
		`SubTree ID="Call" r="arm"`:  false,
	} {
		r, _ := neverIn(t, `<ReactiveFallback><`+leaf+`/><CheckEmergency/></ReactiveFallback>`, "CheckEmergency", call)
		assert.Equal(t, drives, r.Properties[verify.Stops].Violations != nil, leaf)
		r, _ = neverIn(t, `<ReactiveFallback><CheckEmergency/><`+leaf+`/></ReactiveFallback>`, "CheckEmergency", call)
		assert.Empty(t, r.Properties[verify.Stops].Violations, leaf)
	}
}

func TestAQueuedMessageThatFailsMayRewindASequenceWithMemory(t *testing.T) {
	// Only a second pass through the first step, after the work has failed, gets the count to 2.
	tree := func(queue string) string {
		return `<Sequence><RunOnce><Script code="passes := 0"/></RunOnce><SequenceWithMemory><Script code="passes = passes == 0 ? 1 : 2"/>` +
			`<RosSubscribe topic="t" type="std_msgs/Bool" queue="` + queue + `"/><ScriptCondition name="Twice" code="passes == 2" _successIf="true"/>` +
			`<ForceFailure>` + workLeaf + `</ForceFailure></SequenceWithMemory></Sequence>`
	}
	_, found := neverIn(t, tree("false"), "Twice && running(Work)")
	assert.Empty(t, found)
	_, found = neverIn(t, tree("true"), "Twice && running(Work)")
	assert.NotEmpty(t, found)
}
