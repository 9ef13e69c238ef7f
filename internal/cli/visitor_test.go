package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACallThatMightReachTheWrongExecutorOrMissAKeyIsNotMade(t *testing.T) {
	for line, want := range map[string]string{
		"pause namespace:=robot1":                   "pause takes no NAME:=VALUE",
		"reset --ros-args -r __node:=other":         "__node does not name the executor",
		"reload --ros-args -p tree:=a.xml":          "reload takes no parameters",
		"resume ":                                   `"" is not a ROS name`,
		"pause --patience 0s":                       "must be above 0",
		"run":                                       "name the tree",
		"run ":                                      "name the tree",
		"run Visit place":                           `"place" is not KEY=VALUE`,
		"run Visit place:=1;1;0":                    "place=VALUE, not with :=",
		"run Visit a=1 a=2":                         `"a" is given twice`,
		"run Visit --priority high":                 "see bt_executor run --help",
		"run Visit --node=":                         `"" is not a ROS name`,
		"run Visit --ros-args -p blackboard.a:=1.0": "run takes no parameters",
	} {
		args := strings.Split(line, " ")
		out, status := withoutROS(t, args...)
		assert.Equal(t, map[bool]int{true: 2, false: 1}[args[0] == "run"], status, line)
		assert.Contains(t, out, want, line)
	}
}
