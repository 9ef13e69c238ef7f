package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/cli"
)

// withoutROS runs a command with no transport and no installed types.
func withoutROS(t *testing.T, args ...string) (output string, status int) {
	t.Setenv("AMENT_PREFIX_PATH", "")
	var out strings.Builder
	status = cli.Run(cli.Transport{}, args, nil, &out, &out)
	return out.String(), status
}

// inFolderWith moves the test to a new folder that holds the files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestValidateReportsEveryErrorAtOnce(t *testing.T) {
	inFolderWith(t, map[string]string{"a.xml": `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
		<NavigateToGaol/>
		<NavigateToGoal gaol="1;2;0"/>
		<RosAction action="spin" type="nav2_msgs/action/Spinn"/>
		<RosAction action="spin" type="nav2_msgs/action/Spin" goal.target_jaw="1"/>
		<Sleep msec="soon"/>
		<Script code="a := (1"/>
		<Inverter><CheckBattery/><CheckObstacle/></Inverter>
		</Sequence></BehaviorTree></root>`,
		"b.xml": "<Sequence>\n<Spin>\n</Sequence>",
	})
	out, status := withoutROS(t, "validate", "a.xml", "b.xml", "c.xml", "--nodes", "d.yaml")
	assert.Equal(t, 1, status)
	want := []string{
		`d.yaml: cannot read the file`,
		`a.xml:2: .*did you mean "NavigateToGoal"\?`,
		`a.xml:3: .*did you mean "goal"\?`,
		`a.xml:4: .*did you mean "nav2_msgs/action/Spin"\?`,
		`a.xml:5: .*did you mean "target_yaw"\?`,
		`a.xml:6: port "msec"`,
		`a.xml:7: port "code"`,
		`a.xml:8: Inverter needs exactly 1 child`,
		`b.xml:3: `,
		`c.xml: cannot read the file`,
		`4 files: 10 errors, 0 warnings`,
	}
	assert.Regexp(t, "^"+strings.Join(want, ".*\n")+"\n$", out)
}

func TestValidateWarns(t *testing.T) {
	for xml, want := range map[string]string{
		`<Spin spin_dist="{angle}"/>`:                                                                    "Spin reads {angle}, but nothing writes it",
		`<Fallback><AlwaysSuccess/><Spin/></Fallback>`:                                                   "Spin can never be reached",
		`<Parallel success_count="2"><NavigateToGoal/><BackUp/></Parallel>`:                              "both use base",
		`<Parallel success_count="2"><Wait/><RosAction action="wait" type="nav2_msgs/Wait"/></Parallel>`: "both use wait",
		`<ReactiveSequence><Spin/><NavigateToGoal/></ReactiveSequence>`:                                  "Spin is started again on every tick",
	} {
		inFolderWith(t, map[string]string{"t.xml": xml})
		out, status := withoutROS(t, "validate", "t.xml")
		assert.Zero(t, status, out)
		assert.Contains(t, out, "t.xml:1: warning: ")
		assert.Contains(t, out, want)
		assert.Contains(t, out, "0 errors, 1 warning\n")
	}
}

func TestValidateFlags(t *testing.T) {
	inFolderWith(t, map[string]string{
		"t.xml":    `<Turn angle="{angle}"/>`,
		"n.yaml":   "nodes: {Turn: {extends: Spin, ports: {angle: spin_dist}}}",
		"bad.yaml": "nodes:\n  Turn: {extends: Spinn}",
		"own.xml":  `<NavigateToPose target="kitchen"/>`,
		"loop.xml": `<ForEach vector_in="{list}" index="{i}" out="{item}"><AlwaysSuccess/></ForEach>`,
		"typo.xml": `<NavigateToPose gaol="1;2;0"/>`,
		"top.xml":  `<root><include path="t.xml"/></root>`,
	})
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"t.xml", 1, `t.xml:1: unknown node "Turn"`},
		{"--allow-unknown t.xml", 0, `t.xml:1: warning: unknown node "Turn"`},
		{"--nodes n.yaml t.xml", 0, "0 errors, 1 warning"},
		{"--key angle t.xml n.yaml", 0, "2 files: 0 errors, 0 warnings"},
		{"--nodes bad.yaml", 1, `bad.yaml:2: Turn cannot extend "Spinn"; did you mean "Spin"?`},
		{"--main-tree Other n.yaml t.xml", 1, `there is no tree "Other"`},
		{"own.xml", 1, `has no port "target"`},
		{"--allow-unknown own.xml", 0, "its ports are not those of the built-in node"},
		{"--allow-unknown --key list loop.xml", 0, "its ports are not those of the built-in node"},
		{"--allow-unknown typo.xml", 1, `did you mean "goal"?`},
		{"./t.xml top.xml", 1, "2 files: 1 error, "},
		{"", 1, "name the files"},
	} {
		out, status := withoutROS(t, strings.Fields("validate "+c.args)...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, out, c.want, c.args)
	}
	_, status := withoutROS(t, "validate", "")
	assert.Equal(t, 1, status, "an unset shell variable must not pass")
}

func TestValidateAsJSON(t *testing.T) {
	inFolderWith(t, map[string]string{"good.xml": "<Spin/>", "bad.xml": "\n<Spinn/>"})
	out, status := withoutROS(t, "validate", "--json", "good.xml")
	assert.Equal(t, "[]\n", out)
	assert.Zero(t, status)

	out, status = withoutROS(t, "validate", "--json", "bad.xml")
	var got btxml.Diagnostics
	require.NoError(t, json.Unmarshal([]byte(out), &got))
	assert.Equal(t, btxml.Diagnostics{{File: "bad.xml", Line: 2, Severity: btxml.Error, Message: `unknown node "Spinn"; did you mean "Spin"?`}}, got)
	assert.Equal(t, 1, status)
}

func TestTheExamplesValidateWithoutWarnings(t *testing.T) {
	files, err := filepath.Glob("../../config/examples/*ml") // .xml and .yaml; a list is checked with its tree
	require.NoError(t, err)
	out, _ := withoutROS(t, append([]string{"validate"}, files...)...)
	assert.Regexp(t, `^\d+ files: 0 errors, 0 warnings\n$`, out)
}
