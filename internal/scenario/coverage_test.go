package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runAll(t *testing.T, text, tree string) (results []*Result) {
	scenarios, err := Load(write(t, text, tree))
	require.NoError(t, err)
	for _, s := range scenarios {
		results = append(results, s.Run())
		require.Empty(t, results[len(results)-1].Problems())
	}
	return results
}

func TestUnreachedNodesAreThoseThatNoScenarioTicked(t *testing.T) {
	results := runAll(t, withTree+`scenarios:
  - {name: a, leaves: {Try: SUCCESS}, expect: {succeeded: root}}
  - {name: b, leaves: {Try: FAILURE}, expect: {succeeded: root}}`,
		"<Fallback>\n<Try/>\n<AlwaysSuccess/>\n<Sequence name='spare'>\n<AlwaysSuccess/></Sequence></Fallback>")
	check := func(results []*Result, wantLines []int, wantCount int) {
		tops, count := Cover(results).Unreached()
		var lines []int
		for _, n := range tops {
			lines = append(lines, n.Line)
		}
		assert.Equal(t, wantLines, lines)
		assert.Equal(t, wantCount, count)
	}
	check(results[:1], []int{3, 4}, 3)
	check(results, []int{4}, 2)
}

func TestCoverageCountsOnlyTheEndingsThatANodeCanHave(t *testing.T) {
	coverage := Cover(runAll(t, withTree+`leaves: {Stop: FAILURE, Work: RUNNING}
scenarios:
  - {name: until the end, expect: {started: Work}}
  - name: ordered, and halted
    steps: [{at: 1s, order: Errand}, {at: 2s, leaves: {Stop: SUCCESS}, expect: {halted: Sleep}}]`,
		`<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main"><ReactiveFallback><Condition ID="Stop"/><Orders/><ForceSuccess><Work/></ForceSuccess></ReactiveFallback></BehaviorTree>
<BehaviorTree ID="Errand"><Sequence><AlwaysSuccess/><Sleep msec="9000"/></Sequence></BehaviorTree>
</root>`))
	got := map[string][2]Endings{}
	for _, n := range coverage {
		got[n.Name] = [2]Endings{n.Possible, n.Seen}
	}
	assert.Equal(t, map[string][2]Endings{
		"ReactiveFallback": {Succeeded | Halted, Succeeded}, // the halt at the end of a scenario does not count
		"Stop":             {Succeeded | Failed, Succeeded | Failed},
		"ForceSuccess":     {Succeeded | Halted, Halted},
		"Work":             {Succeeded | Failed | Halted, Halted},
		"Sequence":         {Succeeded | Halted, Halted},
		"AlwaysSuccess":    {Succeeded, Succeeded},
		"Sleep":            {Succeeded | Halted, Halted},
	}, got)
}

func TestAnEditedFileIsNotCountedAgain(t *testing.T) {
	coverage := Cover([]*Result{loadDepot(t, "steps: [{at: 1s, reload: {tree: depot_edited.xml}}]\nexpect: {goal: any}").Run()})
	require.NotEmpty(t, coverage)
	for _, n := range coverage {
		assert.Equal(t, "depot.xml", n.File)
	}
}
