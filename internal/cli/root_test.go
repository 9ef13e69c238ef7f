package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACommandLineThatWouldBeMisreadIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"-p tree:=a.xml":                         "go after --ros-args",
		"--params-file a.yaml":                   "go after --ros-args",
		"validate --keys a":                      "see bt_executor validate --help",
		"validate a.xml --ros-args -p nodes:=[]": "validate takes no --ros-args",
		"demo --ros-args -r __ns:=/robot":        "demo takes no --ros-args",
		"sim --speed 0":                          "must be above 0",
		"sim --drain 0":                          "must be above 0",
	} {
		out, status := withoutROS(t, strings.Fields(line)...)
		assert.Equal(t, map[bool]int{true: 2, false: 1}[line[0] == '-'], status, line)
		assert.Contains(t, out, want, line)
	}
}

func TestABareParameterIsNotTakenForARemapping(t *testing.T) {
	for _, arg := range []string{"tree:=patrol", "until:=done", "blackboard.goal:=3;1;0"} {
		out, status := withoutROS(t, "scan:=front", arg)
		assert.Equal(t, 2, status, arg)
		assert.Contains(t, out, "is a parameter, and a bare NAME:=VALUE remaps a topic", arg)
	}
}
