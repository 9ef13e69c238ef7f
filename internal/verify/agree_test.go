package verify_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/formula"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/verify"
)

var sensingTypes = sync.OnceValues(func() (*bt.Registry, error) { return executor.Registry(rosmsg.Embedded(), nil) })

// neverIn verifies a main tree, which may be followed by others, and returns the result and a formula's violations.
func neverIn(t *testing.T, main, never string, others ...string) (*verify.Result, []*verify.Violation) {
	t.Helper()
	f, err := formula.Parse(never)
	require.NoError(t, err)
	r := verified(t, verify.Options{Unguarded: true, Never: []*formula.Formula{f}}, main, others...)
	return r, r.Properties[verify.Never].Violations
}

const workLeaf = `<Sleep name="Work" msec="1000"/>`

// guardedBy has Work run while one condition fails. The other is B, and comes too late to be ticked meanwhile.
func guardedBy(a, b string) string {
	return fmt.Sprintf(`<ReactiveFallback><%s name="A"/>%s<%s name="B"/></ReactiveFallback>`, a, workLeaf, b)
}

func onTopic(typ, expression string, more ...string) string {
	return fmt.Sprintf(`RosCondition topic="t" type="%s" expression=%q %s`, typ, strings.NewReplacer("<", "&lt;", "&", "&amp;").Replace(expression), strings.Join(more, " "))
}

func onKey(code string) string {
	return fmt.Sprintf(`ScriptCondition code=%q`, strings.NewReplacer("<", "&lt;", "&", "&amp;").Replace(code))
}

func TestWhatTheFailureOfOneConditionSaysOfAnother(t *testing.T) {
	const flag, real, count, text = "std_msgs/Bool", "std_msgs/Float64", "std_msgs/UInt8", "std_msgs/String"
	const fails, holds, either = "fails", "holds", "either"
	const safe = `on_no_data="success"`
	for _, c := range [][3]string{
		{onTopic(flag, "data"), onTopic(flag, "data"), fails},
		{onTopic(flag, "data"), onTopic(flag, "!data"), either}, // both fail without data
		{onTopic(flag, "data", safe), onTopic(flag, "!data"), holds},
		{onTopic(flag, "data", safe), onTopic(flag, "!data", `max_age="1"`), either},
		{onTopic(flag, "data", safe, `max_age="1"`), onTopic(flag, "!data", `max_age="2"`), holds},
		{onTopic(real, "data > 3"), onTopic(real, "data > 5"), fails},
		{onTopic(real, "data > 5"), onTopic(real, "data > 3"), either},
		{onTopic(real, "data > 3"), onTopic(real, "data >= 3"), either},
		{onTopic(real, "data >= 3"), onTopic(real, "data == 3"), either}, // by the tolerance
		{onTopic(count, "data >= 3"), onTopic(count, "data == 3"), fails},
		{onTopic(count, "data > 3"), onTopic(count, "data >= 4"), fails},
		{onTopic(real, "data > 3", `hold="1"`), onTopic(real, "data > 5"), either},
		{onTopic(real, "data > 3"), onTopic(real, "data > 5", `hold="1"`), fails},
		{onTopic(real, "data > 3"), onTopic(real, "data > 5", `on_no_data="last"`), either},
		{onTopic(real, "data > 3", `valid_if="data != 9"`), onTopic(real, "data > 5"), either},
		{onTopic(real, "data > x", `var.x="-3"`), onTopic(real, "1 < data < 2"), fails},
		{onTopic(real, "abs(data) > 3"), onTopic(real, "data > 5"), either},
		{onTopic(real, "abs(data) > 3"), onTopic(real, "abs(data) > 3"), fails},
		{onTopic(text, "data != 'shut'"), onTopic(text, "data == 'open'"), fails},
		{onTopic(text, "data == 'open'"), onTopic(text, "data != 'shut'"), either},
		{onTopic("sensor_msgs/NavSatFix", "status.status >= STATUS_FIX"), onTopic("sensor_msgs/NavSatFix", "status.status == STATUS_GBAS_FIX && altitude > 1"), fails},
		{onTopic(real, "data > x", `var.x="{k}"`), onTopic(real, "data > x", `var.x="{k}"`), fails},
		{onTopic(real, "data > x", `var.x="{k}"`), onTopic(real, "data > x", `var.x="{l}"`), either},
		{onTopic(real, "data > @k"), onTopic(real, "data > @k", `hold="0"`), fails},
		{`CheckEmergency`, `IsEmergencyDetected`, fails},
		{`CheckEmergency max_age="1" on_no_data="success"`, `CheckEmergency`, fails},
		{`CheckEmergency`, `CheckEmergency max_age="1" on_no_data="success"`, either},
		{`CheckEmergency topic="t"`, onTopic(flag, "data"), either},
		{`CheckBattery threshold="0.3"`, `CheckBattery threshold="0.1"`, fails},
		{`CheckBattery threshold="0.3"`, `CheckBattery threshold="0.1" resume="0.5"`, either},
		{`CheckBattery threshold="0.3"`, `CheckBattery threshold="0.1" scale="percent"`, either},
		{`CheckBattery threshold="{low}"`, `CheckBattery threshold="{low}"`, either},
		{`IsBatteryLow min_battery="30"`, `IsBatteryLow min_battery="0.2"`, fails},
		{`IsBatteryLow min_battery="30" is_voltage="true"`, `IsBatteryLow min_battery="0.2"`, either},
		{`IsBatteryCharging battery_topic="t"`, onTopic("sensor_msgs/BatteryState", "power_supply_status == POWER_SUPPLY_STATUS_CHARGING"), fails},
		{`CheckObstacle`, `CheckObstacle`, either},
		{`CheckOperator`, `CheckOperator`, fails},
		{onKey("mode == 'manual'"), onKey("mode != 'manual'"), holds},
		{onKey("mode == 'manual'"), onKey("mode == 'auto'"), either},
		{onKey("x >= 2"), onKey("x > 5 && on"), fails},
		{onKey("x >= 2"), onKey("x < 2"), either}, // NaN
		{onKey("x >= 2"), onKey("y > 5"), either},
		{onKey("x + 0 >= 2"), onKey("x > 5"), either},
		{onKey("!on"), onKey("on || x > 1"), holds},
	} {
		got := either
		_, mayHold := neverIn(t, guardedBy(c[0], c[1]), "B && running(Work)")
		_, mayFail := neverIn(t, guardedBy(c[0], c[1]), "!B && running(Work)")
		require.NotEmpty(t, append(mayHold, mayFail...), c)
		if mayHold == nil {
			got = fails
		} else if mayFail == nil {
			got = holds
		}
		assert.Equal(t, c[2], got, c[:2])
	}
}

func TestBranchesUnderOppositeConditionsNeverRunTogether(t *testing.T) {
	shut, open := onTopic("std_msgs/Bool", "!data"), onTopic("std_msgs/Bool", "data")
	_, found := neverIn(t, `<ReactiveSequence><`+open+` name="Open"/><`+shut+`/>`+workLeaf+`</ReactiveSequence>`, "running(Work)")
	assert.Empty(t, found)
}

func TestKeysInThePortsOfConditionsThatAgree(t *testing.T) {
	over := onTopic("std_msgs/Float64", "data > x", `var.x="{k}"`)
	_, found := neverIn(t, `<Sequence>`+guardedBy(over, over)+`<Script code="k := 1"/></Sequence>`, "B && running(Work)")
	assert.NotEmpty(t, found, "a node writes the key")

	for limit, proved := range map[string]bool{"3": true, "7": false} {
		main := `<ReactiveFallback><SubTree ID="Over" k="` + limit + `"/>` + workLeaf + `<` + onTopic("std_msgs/Float64", "data > 5") + ` name="B"/></ReactiveFallback>`
		_, found = neverIn(t, main, "B && running(Work)", `<BehaviorTree ID="Over"><`+over+`/></BehaviorTree>`)
		assert.Equal(t, proved, found == nil, limit)
	}
}

func TestScriptsAgreeOnlyUntilTheirKeyIsWritten(t *testing.T) {
	const write = `<RosSubscribe topic="t" type="std_msgs/Float64" message.data="{x}"/>`
	high, low := `<`+onKey("x > 5")+`/>`, `<`+onKey("x < 2")+`/>`
	_, found := neverIn(t, `<Sequence>`+write+high+low+workLeaf+`</Sequence>`, "running(Work)")
	assert.Empty(t, found)
	_, found = neverIn(t, `<Sequence>`+high+write+low+workLeaf+`</Sequence>`, "running(Work)")
	require.NotEmpty(t, found)
	assert.Empty(t, found[0].Story[0].Blackboard)
}

func TestAStoryHasWitnesses(t *testing.T) {
	type witnesses = map[string]verify.Witness
	for _, c := range []struct {
		a, b            string
		publish, values witnesses
	}{
		{onTopic("std_msgs/Float64", "data > 5", `max_age="3"`), onTopic("std_msgs/Float64", "data > 3", `hold="2"`), witnesses{"t": {"{data: 5}", 2 * time.Second, 3 * time.Second}}, witnesses{}},
		{onTopic("std_msgs/String", "data == 'a'"), onTopic("std_msgs/String", "data == 'b'"), witnesses{"t": {Text: `{data: "b"}`}}, witnesses{}},
		{onTopic("std_msgs/Float64", "abs(data) > 5"), `CheckEmergency`, witnesses{"t": {}, "emergency_stop": {Text: "{data: true}"}}, witnesses{}},
		{`CheckObstacle patience="{patience}"`, `CheckBattery`, witnesses{"scan": {"{nearest: 100}", 0, time.Second}, "battery_state": {"{percentage: 0.1}", 0, 30 * time.Second}}, witnesses{}},
		{onKey("x > 5"), onKey("x > 4 && mode == 'manual'"), witnesses{}, witnesses{"x": {Text: "5"}, "mode": {Text: `"manual"`}}},
		{onKey("x * x > 5"), onKey("on"), witnesses{}, witnesses{"x": {}, "on": {Text: "1"}}},
	} {
		_, found := neverIn(t, guardedBy(c.a, c.b), "B && running(Work)")
		require.NotEmpty(t, found, c.a)
		assert.Equal(t, c.publish, found[0].Story[0].Publish, c.a)
		assert.Equal(t, c.values, found[0].Story[0].Blackboard, c.a)
	}
}

func TestConditionsThatShareATopicAndAreNotRelated(t *testing.T) {
	r, _ := neverIn(t, guardedBy(`CheckBattery`, `CheckCharging`), "B")
	require.Len(t, r.Unrelated, 1)
	assert.Equal(t, []string{"A", "B"}, []string{r.Unrelated[0][0].Nodes[0].Name(), r.Unrelated[0][1].Nodes[0].Name()})
	r, _ = neverIn(t, guardedBy(`CheckBattery`, `CheckBattery threshold="0.1"`), "B")
	assert.Empty(t, r.Unrelated)
}

func TestMoreConditionsThanAnInputHasReadings(t *testing.T) {
	var checks string
	for i := range 70 {
		checks += fmt.Sprintf(`<%s name="Over%d"/>`, onTopic("std_msgs/UInt8", fmt.Sprint("data > ", i)), i)
	}
	r, found := neverIn(t, `<Sequence><AlwaysFailure/>`+checks+`</Sequence>`, "Over69 && !Over68 || Over9 && !Over2")
	assert.Empty(t, found)
	assert.Len(t, r.Unrelated, 1)
}
