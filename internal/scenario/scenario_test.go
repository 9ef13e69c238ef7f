package scenario

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// head is the first five lines of most files here: the shipped mission on its way, with all clear.
const head = `version: 1
blackboard: {goal: 5;0;0, base: -1;0;0}
publish: {emergency_stop: false, scan: 5, battery_state: 0.9}
repeat: {scan: 100ms}
duration: 5s
`

// one makes a file of one scenario, whose body starts on line 8.
func one(head, body string) string {
	return head + "scenarios:\n  - name: it\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}

// withTree is a head of five lines for the tree.xml that write is given.
const withTree = "version: 1\ntree: tree.xml\nduration: 5s\n\n\n"

// write makes s.yaml and tree.xml in a new working directory.
func write(t *testing.T, text, tree string) string {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("s.yaml", []byte(text), 0o600))
	require.NoError(t, os.WriteFile("tree.xml", []byte(tree), 0o600))
	return "s.yaml"
}

func load(t *testing.T, text, tree string) *Scenario {
	scenarios, err := Load(write(t, text, tree))
	require.NoError(t, err)
	return scenarios[0]
}

func passAll(t *testing.T, pattern string) (results []*Result) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		scenarios, err := Load(path)
		require.NoError(t, err)
		for _, s := range scenarios {
			t.Run(filepath.Base(path)+"/"+s.Name, func(t *testing.T) {
				result := s.Run()
				results = append(results, result)
				assert.True(t, result.Passed(), strings.Join(result.Problems(), "\n"))
			})
		}
	}
	return results
}

func TestTheShippedScenariosPassAndReachEveryNode(t *testing.T) {
	unreached, _ := Cover(passAll(t, "../../config/scenarios/*.yaml")).Unreached()
	assert.Empty(t, unreached)
}

func TestLidarsAndBatteriesAsRobotsHaveThem(t *testing.T) { passAll(t, "testdata/robots/*.yaml") }

func TestVersion1StillPasses(t *testing.T) {
	for _, file := range []string{"every_key", "operating", "scripting"} {
		passAll(t, "testdata/version1/"+file+".yaml")
	}
}

func TestTheManualsExamplesPass(t *testing.T) {
	manual, err := os.ReadFile("../../docs/testing.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	files := regexp.MustCompile("(?s)\n`(\\w+\\.\\w+)`[^\n]*:\n\n```\\w+\n(.*?)```").FindAllSubmatch(manual, -1)
	require.Len(t, files, 6)
	for _, file := range files {
		require.NoError(t, os.WriteFile(string(file[1]), file[2], 0o600))
	}
	passAll(t, "*.yaml")
}

func TestARunRepeatsExactly(t *testing.T) {
	s := load(t, one(head, "steps: [{at: 1s, publish: {battery_state: 0.1}}]\nexpect: {goal: any, count: 2}"), "")
	first := s.Run()
	require.True(t, first.Passed())
	assert.Equal(t, first.Timeline, s.Run().Timeline)
}

func TestNoTickSeesHalfOfAStep(t *testing.T) {
	// Each step comes just as a periodic tick is due, and would start Act if the leaf changed before the topic.
	result := load(t, one(withTree, `leaves: {Wanted: FAILURE, Act: RUNNING}
publish: {emergency_stop: false}
steps:
  - {at: 1s, publish: {emergency_stop: true}, leaves: {Wanted: SUCCESS}, expect: {ticked: Wanted, count: 0}}
  - {at: 2s, publish: {emergency_stop: false}, leaves: {Wanted: FAILURE}, expect: {succeeded: CheckEmergency, count: 0}}
expect: {started: Act, count: 0}`),
		`<ReactiveFallback><CheckEmergency/><Sequence><Wanted/><Act/></Sequence></ReactiveFallback>`).Run()
	assert.Empty(t, result.Problems())
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := one(head, "steps: [{at: 1s, publish: {scan: 0.3}, expect: {status: {root: SUCCESS}}}]")
	want := load(t, clean, "").Run().Timeline
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "---\n" + clean + "---\n", "version as text": strings.Replace(clean, "version: 1", `version: "1.0"`, 1),
		"spaced unit": strings.Replace(clean, "100ms", "100 ms", 1), "lower case": strings.Replace(clean, "SUCCESS", "success", 1),
	} {
		t.Run(name, func(t *testing.T) {
			result := load(t, text, "").Run()
			assert.Empty(t, result.Problems())
			assert.Equal(t, want, result.Timeline)
		})
	}
}

func BenchmarkTenMinuteMission(b *testing.B) {
	scenarios, err := Load("../../config/scenarios/mission.yaml")
	require.NoError(b, err)
	s := scenarios[len(scenarios)-1]
	require.Equal(b, "10m0s", s.Duration.String())
	for b.Loop() {
		require.True(b, s.Run().Passed())
	}
}

func TestPosesAreWrittenAsInATree(t *testing.T) {
	for pose, matches := range map[string]bool{
		"5; 0; 0;": true, "0;map;5;0;0;0;0;0;1": true, "5;0;1": false, "0;odom;5;0;0;0;0;0;1": false, "0;map;5;0;1;0;0;0;1": false,
	} {
		result := load(t, one(head+"parameters: {tick_rate: 1}\n", "expect: {goal: navigate_to_pose, fields: {pose: "+pose+"}}"), "").Run()
		require.NoError(t, result.Err)
		assert.Equal(t, matches, result.Passed(), pose)
	}
}

func TestAServerThatIgnoresCancelsGetsNoFurtherGoal(t *testing.T) {
	const tree = `<Sequence><NavigateToGoal goal="1;0;0"/><ForceSuccess><Timeout msec="500"><NavigateToGoal goal="2;0;0"/></Timeout></ForceSuccess><NavigateToGoal goal="3;0;0"/></Sequence>`
	text := one(strings.Replace(withTree, "5s", "10s", 1), "servers:\n  navigate_to_pose: [{succeed_after: 100ms}, {cancels: ignore}]\nexpect:\n  - {goal: any, count: 2}")
	passAll(t, write(t, text, tree))
}
