package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/yamlfile"
)

// assertRefused checks that a file gives one error, which starts with where and ends up saying want.
func assertRefused(t *testing.T, text, tree, where, want string) {
	t.Helper()
	scenarios, err := Load(write(t, text, tree))
	if err == nil {
		result := scenarios[0].Run()
		assert.False(t, result.Passed())
		err = result.Err
	}
	assertOneError(t, err, where, want)
}

func assertOneError(t *testing.T, err error, where, want string) {
	t.Helper()
	require.Error(t, err)
	assert.True(t, strings.HasPrefix(err.Error(), where+": "), err.Error())
	assert.Contains(t, err.Error(), want)
	assert.NotContains(t, err.Error(), "\n", "one mistake, one error")
}

func TestMistakesInTheWorld(t *testing.T) {
	for line, want := range map[string]string{
		"publsh: {scan: 1}":                                                  `did you mean "publish"?`,
		"publish: {scna: 1}":                                                 `reads no topic "scna"; did you mean "scan"?`,
		"publish: {scan: near}":                                              "not a number",
		"publish: {scan: {bearing: 1}}":                                      "needs nearest",
		"publish: {scan: {rnages: [1]}}":                                     `did you mean "ranges"?`,
		"publish: {scan: }":                                                  "has no value",
		"publish: {emergency_stop: maybe}":                                   "true or false",
		"publish: {~/goal: 1;2}":                                             "x;y;yaw",
		"publish: [scan]":                                                    "name: value pairs",
		"publish: {scan: 1, scan: 2}":                                        "given twice",
		"repeat: {scan: 0s}":                                                 "write never",
		"repeat: {scan: 100}":                                                "with its unit",
		"repeat: {~/goal: 1s}":                                               "no message to repeat",
		"blackboard: {gaol: 1;2;3}":                                          `did you mean "goal"?`,
		"parameters: {tick_rat: 5}":                                          `did you mean "tick_rate"?`,
		"parameters: {record_dir: here}":                                     "choose from",
		"parameters: {until: ever}":                                          "until",
		"servers: {navigate_to_pos: {}}":                                     `did you mean "navigate_to_pose"?`,
		"servers: {navigate_to_pose: died}":                                  "write absent, dead",
		"servers: {navigate_to_pose: [dead]}":                                "name: value pairs",
		"servers: {navigate_to_pose: []}":                                    "write absent, dead",
		"servers: {navigate_to_pose: {succeed_aftr: 1s}}":                    `did you mean "succeed_after"?`,
		"servers: {navigate_to_pose: {cancels: ignored}}":                    `did you mean "ignore"?`,
		"servers: {navigate_to_pose: {stop_after:1s}}":                       "needs a space",
		"servers: {navigate_to_pose: {feedback: {distance_remainin: 1}}}":    `did you mean "distance_remaining"?`,
		"servers: {navigate_to_pose: {abort_after: 1s, succeed_after: 1s}}":  "do not go together",
		"servers: {navigate_to_pose: {reject_after: 1s, succeed_after: 1s}}": "do not go together",
		"leaves: {CheckBatery: SUCCESS}":                                     `did you mean "CheckBattery"?`,
		"leaves: {CheckBattery: SUCCSES}":                                    `did you mean "SUCCESS"?`,
		"leaves: {CheckBattery: RUNNING}":                                    "is a condition",
		"leaves: {CheckBattery: }":                                           "has no value",
		"leaves: {ReturnToBase: {outputs: {reason: a}}}":                     "no output port",
		"steps: [{at: 1s, leaves: {CheckBattery: SUCCESS}}]":                 "not scripted from the start",
		"steps: [{publish: {scan: 1}}]":                                      "needs its time",
		"steps: [{at: 2s}, {at: 1s}]":                                        "not later than",
		"steps: [{at: 5s}]":                                                  "not before the end",
		"duration: 25h":                                                      "between 0s and 24h",
		"tree: nowhere.xml":                                                  "no such file",
	} {
		t.Run(line, func(t *testing.T) { assertRefused(t, one(head, line+"\nexpect: {goal: any}"), "", "s.yaml:8", want) })
	}
}

func TestMistakesInAnExpectation(t *testing.T) {
	for expectation, want := range map[string]string{
		"{haltd: root}":                      `did you mean "halted"?`,
		"{halted: NavigateToGaol, count: 0}": `did you mean "NavigateToGoal"?`,
		"{goal: navigate_topose, count: 0}":  `did you mean "navigate_to_pose"?`,
		"{goal: navigate_to_pose, fields: {pose.pose.positon.x: 1}, count: 0}": `did you mean "position"?`,
		"{goal: navigate_to_pose, fields: {pose.pose.position.x: far}}":        "a number",
		"{goal: navigate_to_pose, fields: {behavior_tree: {a}}}":               "one plain value",
		"{goal: any, fields: {pose: 1;0;0}}":                                   "in the place of any",
		"{goal: any, count: none}":                                             "whole number",
		"{goal: any, count: }":                                                 "has no value",
		"{goal: any, cancel: any}":                                             "do not go together",
		"{goal: any, because: a}":                                              "does not go with goal",
		"{goal: any, within: 6s}":                                              "duration is 5s",
		"{goal: any, ~: 1}":                                                    "no name",
		"{message: speaker, count: 0}":                                         "publishes no topic",
		"{status: {root: DONE}}":                                               "choose from",
		"{status: SUCCESS}":                                                    "name: value pairs",
		"{count: 1}":                                                           "does not say what it is about",
		"{in_order: [goal: any, status: {root: IDLE}]}":                        "not something that happens",
		"{in_order: [goal: any, {cancel: any, count: 0}]}":                     "neither count nor within",
		"{one_at_a_time: [navigate_to_pos, root]}":                             `did you mean "navigate_to_pose"?`,

		// These could never fail.
		"{goal: , count: 0}":                                               "has no value",
		"{goal: any, count: 0, within: 0s}":                                "more than 0s",
		"{goal: navigate_to_pose, fields: {}}":                             "would match anything",
		"{goal: navigate_to_pose, fields: {pose: 1;0;0}, tolerance: .inf}": "finite",
		"{request: any, count: 0}":                                         "calls no service",
		"{halted: CheckObstacle, count: 0}":                                "never runs",
		"{status: {}}":                                                     "could never fail",
		"{blackboard: {base: -1;0;0}}":                                     "no node writes {base}",
		"{in_order: []}":                                                   "at least two",
		"{one_at_a_time: [ReturnToBase, ReturnToBase]}":                    "could never fail",
		"{one_at_a_time: [CheckBattery, navigate_to_pose]}":                "never runs",
	} {
		t.Run(expectation, func(t *testing.T) { assertRefused(t, one(head, "expect: "+expectation), "", "s.yaml:8", want) })
	}
	assertRefused(t, one(head, "leaves: {CheckBattery: FAILURE}\npublish: {batery_state: 1}\nexpect: {goal: any}"), "", "s.yaml:9", "reads no topic")
	assertRefused(t, one(head, "leaves: {NavigateToGoal: RUNNING, ReturnToBase: RUNNING}\nexpect: {goal: navigate_to_pose, count: 0}"), "", "s.yaml:9", "no action")
	assertRefused(t, one(head, "servers: {navigate_to_pose: absent, backup: absent}\nexpect: {goal: any, count: 0}"), "", "s.yaml:9", "no server is there")
	assertRefused(t, one(head, "steps: [{at: 1s, servers: {navigate_to_pose: dead, backup: dead}, expect: {cancel: any, count: 0}}]"), "", "s.yaml:8", "no server is there")
}

func TestMistakesInTheFile(t *testing.T) {
	good := one(head, "expect: {goal: any}")
	bomb := "a0: &a0 [x, x]\n"
	for _, level := range []string{"01", "12", "23", "34", "45", "56", "67", "78", "89"} {
		bomb += "a" + level[1:] + ": &a" + level[1:] + " [" + strings.Repeat("*a"+level[:1]+", ", 9) + "x]\n"
	}
	for name, c := range map[string]struct{ text, where, want string }{
		"empty":            {"# nothing\n", "s.yaml:1", "is empty"},
		"a tree":           {"<root>\n</root>", "s.yaml:1", "this is XML"},
		"a tab":            {good + "\tname: a", "s.yaml:9", "indented with a tab"},
		"a no-break space": {strings.Replace(good, "version: ", "version:\u00a0", 1), "s.yaml:1", "no-break space"},
		"no version":       {strings.Replace(good, "version: 1\n", "", 1), "s.yaml:1", "needs version: 1"},
		"a later version":  {"version: 2\nnovelty: 1", "s.yaml:1", "this program reads version 1"},
		"no scenarios":     {head + "scenarios:", "s.yaml:6", "no scenarios"},
		"no duration":      {strings.Replace(good, "duration: 5s", "", 1), "s.yaml:7", "needs a duration"},
		"no name":          {head + "scenarios: [expect: {goal: any}]", "s.yaml:6", "needs a name"},
		"no expectation":   {one(head, "expect: []"), "s.yaml:7", "expects nothing"},
		"a second expect":  {good + "    expect: {cancel: any}", "s.yaml:9", "given twice, first on line 8"},
		"a name twice":     {good + "  - {name: it, expect: {goal: any}}", "s.yaml:9", "also called"},
		"two documents":    {good + "---\n" + good, "s.yaml:9", "second document"},
		"too large":        {good + strings.Repeat("#", yamlfile.MaxSize), "s.yaml:1", "larger than"},
		"many aliases":     {bomb, "s.yaml:7", "aliases"},
		"a cycle":          {"a: &a [*a]", "s.yaml:1", "aliases"},
	} {
		t.Run(name, func(t *testing.T) { assertRefused(t, c.text, "", c.where, c.want) })
	}
}

func TestMistakesAboutTheTree(t *testing.T) {
	const expect = "\nexpect: {ticked: root}"
	assertRefused(t, one(withTree, expect), "<Sequence>\n<CheckBatery/></Sequence>", "tree.xml:2", `does not script it; did you mean "CheckBattery"?`)
	assertRefused(t, one(withTree, expect), "<Sequnce><AlwaysSuccess/></Sequnce>", "tree.xml:1", `did you mean "Sequence"?`)
	assertRefused(t, one(withTree, "leaves: {PickObjet: SUCCESS}"+expect), "<PickObject/>", "s.yaml:8", `did you mean "PickObject"?`)
	assertRefused(t, one(withTree, "leaves: {Move1: SUCCESS}"+expect), "<Sequence><Move1/>\n<Move2/></Sequence>", "tree.xml:2", "does not script it")
	assertRefused(t, one(withTree, "leaves: {A: SUCCESS}\nexpect: {status: {A: IDLE}}"), "<Sequence><A/><A/></Sequence>", "s.yaml:9", "A::2 (tree.xml:1), A::3")
}
