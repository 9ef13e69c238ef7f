package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTestCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	const file = `version: 1
tree: tree.xml
duration: 1s
scenarios:
  - {name: good, expect: {succeeded: root}}
  - {name: bad, expect: {failed: root}}
`
	for name, text := range map[string]string{
		"s.yaml": file, "typo.yaml": file + "blackboard: {a: 1}\n", "tree.xml": "<Fallback><AlwaysSuccess/>\n<AlwaysFailure/></Fallback>",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	check := func(args string, status int, wants ...string) {
		t.Helper()
		var out strings.Builder
		assert.Equal(t, status, Run(Transport{}, strings.Fields("test "+args), nil, &out, &out), args)
		for _, want := range wants {
			assert.Contains(t, out.String(), want)
		}
	}

	check("s.yaml --run good -v", 0, "ok    s.yaml: good", "0.000s  the executor is running", "1 of the 3 nodes:\n  tree.xml:2: AlwaysFailure", "1 passed, 0 failed")
	check("s.yaml --run good", 0, "Coverage is 66%: 2 of 3 successes, failures and halts.")
	check("s.yaml --run good --min-coverage 66", 0)
	check("s.yaml --run good --min-coverage 67", 1, "FAIL  that is under --min-coverage 67", "1 passed, 0 failed")
	check("s.yaml --min-coverage 101", 1, "from 0 to 100")
	check("s.yaml", 1, "FAIL  s.yaml: bad\n  s.yaml:6: expected {failed: root}", "1 passed, 1 failed")
	check("typo.yaml", 1, `typo.yaml:7: the tree uses no blackboard key "a"`, "ERROR typo.yaml: bad\n  as above")
	check("s.yaml --run nothing", 1, "no scenario's name contains")
	check("", 1, "name the scenario files")

	check("missing.yaml s.yaml --junit report.xml", 1, "ERROR missing.yaml", "1 passed, 2 failed")
	report, err := os.ReadFile("report.xml")
	require.NoError(t, err)
	assert.Contains(t, string(report), `<testsuites tests="3" failures="1" errors="1">`)

	check("--junit s.yaml typo.yaml", 1, "would overwrite")
	kept, err := os.ReadFile("s.yaml")
	require.NoError(t, err)
	assert.Equal(t, file, string(kept))
}

func TestCoverageTellsOfTreesThatNeverRan(t *testing.T) {
	t.Chdir(t.TempDir())
	test := func(trees, args string) string {
		xml := `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Work/></BehaviorTree>` + trees + "</root>"
		require.NoError(t, os.WriteFile("tree.xml", []byte(xml), 0o600))
		require.NoError(t, os.WriteFile("s.yaml", []byte("version: 1\nscenarios: {name: a, tree: tree.xml, duration: 1s, leaves: {Work: SUCCESS}, expect: {ticked: root}}"), 0o600))
		var out strings.Builder
		Run(Transport{}, strings.Fields("test s.yaml "+args), nil, &out, &out)
		return out.String()
	}
	assert.Contains(t, test("", ""), "Every node was reached.\nCoverage is 33%: 1 of 3 successes, failures and halts; --coverage lists the rest.")
	assert.Contains(t, test("", "--coverage"), "tree.xml:1: Work: failure, halt\n")
	assert.Contains(t, test("", "--min-coverage 50"), "tree.xml:1: Work: failure, halt\n")
	assert.Contains(t, test("\n<BehaviorTree ID='Spare'><Inverter><Other/></Inverter></BehaviorTree>", ""), "2 of the 3 nodes:\n  tree.xml:2: the whole tree Spare\nCoverage")
	assert.Contains(t, test("<BehaviorTree ID='Bad'><Inverter/></BehaviorTree>", ""), "tree.xml: the tree Bad, which has an error")
	assert.NotContains(t, test("", "missing.yaml"), "Every node")
}
