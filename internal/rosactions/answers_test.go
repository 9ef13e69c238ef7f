package rosactions_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

func defineLift(t *testing.T) {
	require.NoError(t, leaftest.Types.Define("answers/action/Lift", "int32 floor\n---\nuint16 code\nint32 floor\n---\nfloat64 height"))
}

func TestAReplyThatSaysNoFailsItsLeaf(t *testing.T) {
	require.NoError(t, leaftest.Types.Define("answers/msg/Status", "bool success\nstring message"))
	for name, c := range map[string]struct {
		fields string
		reply  msg
		ports  string
		want   string
	}{
		"Ok":         {"bool ok", msg{"ok": false}, "", " refused"},
		"Yes":        {"bool ok", msg{"ok": true}, "", ""},
		"Success":    {"bool success\nstring error_msg", msg{"error_msg": "jammed"}, "", " refused: jammed"},
		"Accepted":   {"bool accepted\nstring reason", msg{"reason": "busy"}, "", " refused: busy"},
		"Result":     {"bool result", msg{}, "", " refused"},
		"Wrapped":    {"std_msgs/Bool success", msg{}, "", " refused"},
		"OneOfMany":  {"bool[] success", msg{"success": []bool{true, false}}, "", " refused"},
		"OkIsData":   {"bool ok\nbool success", msg{"success": true}, "", ""},
		"NoFlag":     {"int32 ok\nbool door_open", msg{}, "", ""},
		"Nested":     {"Status status", msg{"status": msg{"message": "cold"}}, "", " refused: cold"},
		"NestedData": {"Status[] doors\nStatus lamp", msg{"doors": []msg{{}}}, "", ""},
		"Many": {"rcl_interfaces/SetParametersResult[] results",
			msg{"results": []msg{{"successful": true, "reason": "set"}, {"reason": "read-only"}}}, "", " refused: read-only"},
		"Overruled": {"bool ok", msg{}, `success_if="!ok"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, leaftest.Types.Define("answers/srv/Ask"+name, "---\n"+c.fields))
			require.NoError(t, leaftest.Types.Define("answers/action/Do"+name, "---\n"+c.fields+"\n---"))
			r := leaftest.New(t)
			r.Answering("ask", "answers/Ask"+name, c.reply)
			r.Serve("do", "answers/Do"+name).Ending(ros.GoalSucceeded, 0, c.reply)
			for server, leaf := range map[string]string{"/ask": `<RosService service="ask" type="answers/Ask`, "/do": `<RosAction action="do" type="answers/Do`} {
				r.Start(leaf + name + `" ` + c.ports + `/>`)
				if r.Run(time.Second); c.want == "" {
					assert.Equal(t, bt.Success, r.Status(), server)
				} else {
					r.Expect(bt.Failure, server+c.want)
				}
			}
		})
	}
}

func TestANewGoalTakesBackWhatAnEarlierOneWrote(t *testing.T) {
	defineLift(t)
	const lift = `<RosAction action="lift" type="answers/Lift" result.code="{code}" feedback.height="{height}" reason="{why}" retry_delay="0"/>`
	for name, xml := range map[string]string{
		"of the same leaf": `<RetryUntilSuccessful num_attempts="2">` + lift + `</RetryUntilSuccessful>`,
		"of another leaf":  `<Fallback>` + lift + lift + `</Fallback>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			server := r.Serve("lift", "answers/Lift")
			r.Start(`<Sequence><Script code="height := -1.5"/>` + xml + `</Sequence>`)
			for _, height := range []float64{1, 2} {
				require.NoError(t, server.Last().Feedback(msg{"height": height}))
				r.Run(time.Second)
			}
			require.Equal(t, 2.0, r.Get("height"))
			server.Finish(ros.GoalAborted, msg{"code": 12})
			r.Run(time.Second)
			require.Len(t, server.Goals, 2)
			assert.Nil(t, r.Get("code"))
			assert.Nil(t, r.Get("why"))
			assert.Equal(t, -1.5, r.Get("height"), "what the tree itself had put there")
		})
	}
}

func TestAnAnswerThatChoseTheLeafGoesWhenThatEnds(t *testing.T) {
	defineLift(t)
	const lift = `<RosAction action="%s" type="answers/Lift" result.code="{code}" wait_for_server="1"/>`
	r := leaftest.New(t)
	r.Serve("lift", "answers/Lift").Ending(ros.GoalAborted, 0, msg{"code": 12})
	r.Start(fmt.Sprintf(`<Fallback>`+lift+`<Switch2 variable="{code}" case_1="12" case_2="0">`+lift+`<AlwaysFailure/><AlwaysFailure/></Switch2></Fallback>`, "lift", "nobody"))
	r.Run(500 * time.Millisecond)
	require.EqualValues(t, 12, r.Get("code"))
	r.Run(5 * time.Second)
	assert.Nil(t, r.Get("code"))
}

func TestAnAnswerThatIsInUseStays(t *testing.T) {
	defineLift(t)
	const (
		find   = `<RosAction action="find" type="answers/Lift" result.floor="{floor}"/>`
		follow = `<RosAction action="lift" type="answers/Lift" goal.floor="{floor}"/>`
	)
	for name, xml := range map[string]string{
		"by the leaf itself":   `<RosAction action="lift" type="answers/Lift" goal.floor="{floor}" result.floor="{floor}"/>`,
		"by one about to run":  `<Parallel success_count="2">` + find + follow + `</Parallel>`,
		"by one that runs now": `<PipelineSequence><RateController hz="1">` + find + `</RateController>` + follow + `</PipelineSequence>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			r.Serve("find", "answers/Lift").Ending(ros.GoalSucceeded, 300*time.Millisecond, msg{"floor": 3})
			lift := r.Serve("lift", "answers/Lift")
			r.Start(`<Sequence>` + find + xml + `</Sequence>`)
			r.Run(5 * time.Second)
			require.Len(t, lift.Goals, 1)
			assert.EqualValues(t, 3, lift.Last().Goal.Int("floor"))
			assert.Equal(t, ros.GoalExecuting, lift.Last().State())
		})
	}
}

func TestARequestWithNoResponseLeavesNoOldOne(t *testing.T) {
	r := leaftest.New(t)
	r.Answering("first", "std_srvs/Trigger", msg{"success": true, "message": "open"})
	r.Start(`<Sequence><RosService service="first" type="std_srvs/Trigger" response.message="{said}"/>
		<RosService service="second" type="std_srvs/Trigger" response.message="{said}"/></Sequence>`)
	r.Run(time.Second)
	require.Equal(t, "open", r.Get("said"))
	r.Run(time.Minute)
	assert.Nil(t, r.Get("said"))
}
