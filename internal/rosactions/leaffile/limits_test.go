package leaffile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// numbered repeats text, with a count in the place of each #.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestLeavesAndTheirPortsAreBounded(t *testing.T) {
	ports := func(count int, prefix string) string {
		return "ports: {" + numbered(count, prefix+"#: {ignored: true},") + "}"
	}
	for text, want := range map[string]string{
		numbered(2001, "  L#: {extends: Spin}\n"):                                                     "f:2002: nodes has more than 2000 entries, which is the limit",
		"  A: {extends: Spin, " + ports(201, "a") + "}\n":                                             "f:2: ports has more than 200 entries, which is the limit",
		"  A: {extends: Spin, " + ports(100, "a") + "}\n  B: {extends: A, " + ports(100, "b") + "}\n": "f:3: with those of A, B has more than 200 ports, which is the limit",
	} {
		assert.EqualError(t, register(offline(t), "f", []byte("nodes:\n"+text)), want)
	}
}

// Each of these is a few characters in the tree.
func TestWhatALeafHoldsCountsTowardsItsTreesLimit(t *testing.T) {
	registry := offline(t)
	require.NoError(t, register(registry, "f", []byte(`
types: {limits/Big: "uint8[5000000] data", limits/Many: "Big[] items"}
nodes:
  Long: {extends: RosCondition, set: {topic: a, type: std_msgs/Bool, expression: "data`+strings.Repeat(" && data", 5000)+`"}}`)))
	repeated := func(calls int, leaf string) string {
		return `<root BTCPP_format="4"><BehaviorTree ID="A"><Sequence>` + strings.Repeat(`<SubTree ID="B"/>`, calls) +
			`</Sequence></BehaviorTree><BehaviorTree ID="B"><Sequence>` + strings.Repeat(leaf, min(calls/100, 100)) + `</Sequence></BehaviorTree></root>`
	}
	for leaf, calls := range map[string]int{
		`<Long/>`: 100,
		`<RosPublish topic="a" type="limits/Big"/>`:                                   100,
		`<RosPublish topic="a" type="limits/Many" message.items="[{}, {}]"/>`:         100,
		`<RosPublish topic="a" type="nav_msgs/Path" message.poses.9999.pose="{@a}"/>`: 100,
		`<NavigateToGoal goal="1;2;0"/>`:                                              2000,
	} {
		assert.ErrorContains(t, validate(registry, repeated(calls, leaf)).Err(), "would take more than 256 MiB of memory", leaf)
	}
	assert.NoError(t, validate(registry, repeated(1200, `<NavigateToGoal goal="1;2;0"/>`)).Err(), "14,400 of them")
	assert.ErrorContains(t, validate(registry, `<NavigateThroughPoses goals="`+strings.Repeat("0;0;0|", 50_001)+`"/>`).Err(), "more than 50000 poses")
}
