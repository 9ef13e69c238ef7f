package cli_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/printable"
)

// hostile would clear the screen, turn the text around and start a line of its own.
const hostile = "x\x1b[2J\u009b\u202e\nFORGED"

// hostileFiles have it in their names, and wherever their formats can hold it.
func hostileFiles() map[string]string {
	const inXML = "x\u202e&#10;FORGED"
	quoted := strconv.Quote(hostile)
	scenario := func(tree, rest string) string {
		return "version: 1\nduration: 1s\ntree: " + strconv.Quote(tree) + "\nscenarios:\n- name: " + quoted + "\n  " + rest
	}
	return map[string]string{
		hostile + ".xml": `<Sequence><Spin name="` + inXML + `" spin_dist="{` + inXML + `}" nope="1"/>
			<ForEach file="` + inXML + `"><Wait nope="1"/></ForEach></Sequence>`,
		hostile + "good.xml":    "<Fallback><AlwaysSuccess name=\"x\u202e\"/><AlwaysFailure name=\"y\u202e\"/></Fallback>",
		hostile + "bad.yaml":    "nodes:\n  A: {extends: Spin, set: {" + quoted + ": 1}}\n  B: {extends: Spin, " + quoted + ": 1}",
		hostile + "fails.yaml":  scenario(hostile+"good.xml", "expect: {failed: root, because: "+quoted+"}"),
		hostile + "broken.yaml": scenario(hostile+".xml", "expect: {failed: root}"),
		hostile + "key.yaml":    scenario(hostile+"good.xml", "expect: {failed: "+quoted+"}"),
		"leaves.yaml": "nodes:\n  A:\n    extends: Spin\n    doc: " + quoted + "\n    set: {resource: " + quoted + "}\n" +
			"    ports: {p: {ignored: true, default: " + quoted + ", doc: " + quoted + "}}",
	}
}

func TestAUsersTextCannotActOnTheTerminal(t *testing.T) {
	inFolderWith(t, hostileFiles())
	for _, line := range []string{
		"validate @.xml", "validate --json @.xml", "validate @bad.yaml", "validate @missing.xml", "validate --main-tree @ @good.xml", "validate --@",
		"nodes @", "nodes --nodes @missing", "nodes --nodes @bad.yaml", "nodes --nodes leaves.yaml", "nodes --nodes leaves.yaml A",
		"nodes --nodes leaves.yaml --markdown", "nodes --nodes leaves.yaml --palette",
		"test -v @fails.yaml", "test @broken.yaml", "test @key.yaml", "test @missing.yaml", "test --junit @.yaml a", "test --junit @/a @fails.yaml",
		"verify @.xml", "verify @good.xml --counterexample @.yaml", "verify @good.xml --never @", "verify @good.xml --emergency @", "verify @good.xml --never-file @key.yaml",
		"@", "help @", "version @", "--@", "--ros-args --params-file @", "--ros-args --params-file @bad.yaml", "--ros-args -p tick_rate:=@", "sim --speed @",
	} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "@", hostile)
		}
		out, _ := withoutROS(t, args...)
		assert.Contains(t, out, "FORGED", line)
		for printed := range strings.SplitSeq(out, "\n") {
			assert.Equal(t, printable.Line(printed), printed, line)
			assert.NotRegexp(t, `^\s*FORGED|: FORGED`, printed, line)
		}
	}
}

func TestEachErrorStillHasItsOwnLine(t *testing.T) {
	inFolderWith(t, hostileFiles())
	name := printable.Line(hostile)
	out, _ := withoutROS(t, "nodes", "--nodes", hostile+"bad.yaml")
	assert.Contains(t, out, "bt_executor: "+name+"bad.yaml:2: ")
	assert.Contains(t, out, "\n"+name+"bad.yaml:3: ")

	out, _ = withoutROS(t, "test", hostile+"broken.yaml")
	assert.Contains(t, out, "\n  "+name+".xml:1: ")
	assert.Contains(t, out, "\n  "+name+".xml:2: ")

	out, _ = withoutROS(t, "valdate", "--json")
	assert.Equal(t, `bt_executor: unknown command "valdate" for "bt_executor"; did you mean validate?`+"\n", out)
}

func TestJSONKeepsTheRealFileName(t *testing.T) {
	inFolderWith(t, hostileFiles())
	out, _ := withoutROS(t, "validate", "--json", hostile+".xml")
	var problems btxml.Diagnostics
	require.NoError(t, json.Unmarshal([]byte(out), &problems))
	require.NotEmpty(t, problems)
	assert.Equal(t, hostile+".xml", problems[0].File)
}
