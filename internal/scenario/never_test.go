package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNeverIsJudgedAfterEachTickOfItsTime(t *testing.T) {
	const tree = `<Sequence>
		<Script code="wet := false"/><Sleep msec="1000"/>
		<Script name="Open" code="wet := true"/><ScriptCondition name="IsWet" code="wet"/>
		<Parallel><Spin/><Sleep msec="1000"/></Parallel>
	</Sequence>`
	for expectation, want := range map[string]string{
		`{never: running(base)}`:                            "expected never running(base) between 0s and 5s, but it was so after the tick at 1s",
		`{never: running(base), within: 900ms}`:             "",
		`{never: running(Open)}`:                            "tick at 1s",
		`{never: running(Open) && running("Sleep#1")}`:      "",
		`{never: running(Spin) && running("Sleep#2")}`:      "tick at 1s",
		`{never: running(Spin) && !running(Sleep)}`:         "tick at 2s",
		`{never: "!running(root)"}`:                         "",
		`{never: IsWet && running(Sleep)}`:                  "tick at 1s",
		`{never: running(Spin) && !IsWet || running(root)}`: "tick at 0s",
		`{never: running(Spin) && !IsWet}`:                  "",
	} {
		t.Run(expectation, func(t *testing.T) {
			if result := load(t, one(withTree, "expect: "+expectation), tree).Run(); want != "" {
				assertFails(t, result, 8, want)
			} else {
				assert.Empty(t, result.Problems())
			}
		})
	}
	assert.Empty(t, load(t, one(withTree, "steps: [{at: 1s, expect: {never: running(Open)}}]"), tree).Run().Problems(), "a step comes after the tick at its time")

	for expression, want := range map[string]string{
		"running(Spn)": `no node "Spn"; did you mean "Spin"?`, "running(IsWet)": "never runs", "Spin": "write running(NAME)", "a b": "cannot read",
	} {
		problems := load(t, one(withTree, "expect: {never: "+expression+"}"), tree).Run().Problems()
		assert.Regexp(t, `^s.yaml:8: `, strings.Join(problems, "\n"))
		assert.Contains(t, strings.Join(problems, "\n"), want)
	}
}

func TestNamesakesCanBeScriptedByNumber(t *testing.T) {
	const body = "leaves: {Step: SUCCESS, Step#2: FAILURE}\nexpect: [succeeded: Step#1, failed: Step#2, {ticked: Step#3, count: 0}]"
	assert.Empty(t, load(t, one(withTree, body), "<Sequence><Step/><Step/><Step/></Sequence>").Run().Problems())
	assert.ErrorContains(t, load(t, one(withTree, body), "<Step/>").Run().Err, `no node "Step#2"`)
}

func TestOnlyTheStopCanBePublishedUnread(t *testing.T) {
	run := func(world string) *Result {
		return load(t, one(withTree, world+"\nexpect: {no_goal: any}"), "<Spin/>").Run()
	}
	assertFails(t, run("publish: {emergency_stop: true}"), 9, "expected no goal to run")
	assert.ErrorContains(t, run("publish: {emergency: true}").Err, "reads no topic")
	assert.ErrorContains(t, run("repeat: {emergency_stop: 1s}").Err, "no message to repeat")
}
