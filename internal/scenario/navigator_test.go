package scenario

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/rosmsg"
)

const (
	// navigating is a head of five lines for the tree.xml that write is given.
	navigating = "version: 1\ntree: tree.xml\nduration: 5s\nnavigator: true\n\n"
	goes       = "{at: 0s, send_goal: {navigate_to_pose: {pose: 5;0;0}}}"
	plans      = `<ComputePathToPose goal="{goal}" path="{path}" error_code_id="{plan_error_code}"/>`
)

func TestMistakesAboutTheNavigator(t *testing.T) {
	const ends = "\nexpect: {result: any, outcome: any}"
	for body, want := range map[string]string{
		"steps: [{at: 0s, order: Main}]" + ends:                                              "the navigator has no order",
		"steps: [{at: 0s, cancel_order: Main}]" + ends:                                       "the navigator has no cancel_order",
		"steps: [" + goes + ", {at: 1s, reload: true}]" + ends:                               "the navigator has no reload",
		"steps: [" + goes + ", {at: 1s, reset: true}]" + ends:                                "the navigator has no reset",
		"steps: [" + goes + ", {at: 1s, kill: true, cancel_goal: navigate_to_pose}]" + ends:  "restart it before cancel_goal",
		"steps: [{at: 0s, send_goal: {navigate_to_pose: {behavior_tree: none.xml}}}]" + ends: "a relative path starts at the scenario file",
		"steps: [{at: 0s, send_goal: {navigate_to_pose: {psoe: 1;0;0}}}]" + ends:             `did you mean "pose"?`,
		"steps: [{at: 0s, send_goal: {navigate_to_pose: 1;0;0}}]" + ends:                     "name: value pairs",
		"steps: [{at: 0s, send_goal: {navigate_to_psoe: {pose: 1;0;0}}}]" + ends:             `did you mean "navigate_to_pose"?`,
		"parameters: {until: done}\nsteps: [" + goes + "]" + ends:                            "choose from",
		"expect: {result: navigate_to_pose}\nsteps: [" + goes + "]":                          "say how the goal is to end",
		"expect: {result: navigate_to_pose, outcome: CANCELED}\nsteps: [" + goes + "]":       "no step cancels it",
		"expect: {feedback: navigate_through_poses}\nsteps: [" + goes + "]":                  "gets no goal on",
		"expect: {goal: spin, count: 0}\nsteps: [" + goes + "]":                              `sends goals to no action "spin"`,
		"expect: {goal: navigate_to_pose}\nsteps: [" + goes + "]":                            `sends goals to no action "navigate_to_pose"`,
		"expect: {result: any, outcome: any}\nnavigator: false\nblackboard: {goal: 1;0;0}":   "needs navigator: true",
		"expect: {result: any, outcome: any, fields: {error_cod: 1}}\nsteps: [" + goes + "]": `error_cod`,
	} {
		t.Run(want, func(t *testing.T) { assertRefused(t, one(navigating, body), plans, "s.yaml:8", want) })
	}
	assertRefused(t, one(navigating, "expect: {goal: any}"), plans, "s.yaml:7", "the navigator gets no goal")
	assertRefused(t, one(navigating, "steps: ["+goes+"]"+ends), `<NavigateToPose goal="{goal}"/>`, "s.yaml:7", "would preempt itself")
}

func TestFailuresUnderTheNavigator(t *testing.T) {
	const aborts = "servers: {compute_path_to_pose: {abort_after: 1s, result: {error_code: 208}}}\nparameters: {error_code_names: [plan_error_code]}\n"
	for _, c := range []struct{ tree, step, expect, want string }{
		{plans, "", "{result: any, outcome: SUCCEEDED}", "had the outcome ABORTED: navigation to (5.00, 0.00) failed"},
		{plans, "", "{result: any, outcome: ABORTED, fields: {error_code: 207}}", "had error_code 208, not 207"},
		{plans, "", "{result: any, outcome: ABORTED, because: a wall}", "had the reason"},
		{plans, "", "{feedback: any, fields: {number_of_recoveries: 1}}", "had number_of_recoveries 0, not 1"},
		{plans, ", {at: 2s, cancel_goal: navigate_to_pose}", "{goal: any}", "since none is running"},
		{plans, ", {at: 500ms, kill: true}", "{result: any, outcome: any}", "it never happened"},
		{`<Fallback>` + plans + `<Script code="x := 1 / 'a'"/></Fallback>`, "", "{result: any, outcome: ABORTED}", "the tree met an error"},
	} {
		t.Run(c.want, func(t *testing.T) {
			result := load(t, one(navigating, aborts+"steps: ["+goes+c.step+"]\nexpect: "+c.expect), c.tree).Run()
			require.NoError(t, result.Err)
			require.Len(t, result.Failures, 1)
			assert.Contains(t, result.Failures[0].Text, c.want)
		})
	}
}

func TestAGoalsOwnTreeIsScriptedAndCovered(t *testing.T) {
	const other = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence><Beep/><Spin/><BackUp/></Sequence></BehaviorTree></root>`
	path := write(t, one(navigating, `leaves: {Beep: {succeed_after: 1s}}
parameters: {global_frame: world}
servers: {follow_path: absent}
steps:
  - {at: 0s, publish: {goal_pose: 5;0;0}, expect: {goal: compute_path_to_pose, fields: {goal.header.frame_id: world}}}
  - at: 1s
    send_goal: {navigate_to_pose: {pose: 1;0;0, behavior_tree: navigator.xml}}
    expect:
      - in_order: [cancel: compute_path_to_pose, succeeded: Beep, goal: spin]
      - status: {root: RUNNING}
  - {at: 3s, pause: true, expect: [no_goal: any, state: paused]}
  - {at: 3500ms, resume: true, expect: {goal: spin}}
  - {at: 4s, stop: true, expect: [no_goal: any, {result: navigate_to_pose, outcome: ABORTED, because: SIGTERM}]}`),
		`<root BTCPP_format="4"><BehaviorTree ID="Main">`+plans+`</BehaviorTree></root>`)
	require.NoError(t, os.WriteFile("navigator.xml", []byte(other), 0o600))
	coverage := Cover(passAll(t, path))
	assert.Len(t, coverage, 5)
	unreached, _ := coverage.Unreached()
	require.Len(t, unreached, 1)
	assert.Equal(t, "BackUp", unreached[0].Name)
}

func TestServersAreOfTheReleaseThatHasTheirFields(t *testing.T) {
	const tree = `<Sequence><Spin/><NavigateToPose goal="1;0;0" error_code_id="{code}"/></Sequence>`
	passAll(t, write(t, one(withTree, `parameters: {until: done}
servers:
  spin: {succeed_after: 1s}
  navigate_to_pose: [{abort_after: 1s, result: {error_code: 208}}, {succeed_after: 1s}]
expect: {blackboard: {code: 208}, within: 2100ms}`), tree))
}

func TestAnInstalledNav2ChangesNothing(t *testing.T) {
	prefix := t.TempDir()
	for file, text := range map[string]string{
		"nav2_bt_navigator/behavior_trees/navigate_to_pose_w_replanning_and_recovery.xml": "<AlwaysSuccess/>",
		"nav2_msgs/action/NavigateToPose.action":                                          "geometry_msgs/PoseStamped pose\nstring behavior_tree\n---\n---\n",
		"mine/msg/Own.msg":                                                                "int8 n",
	} {
		file = filepath.Join(prefix, "share", file)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	}
	t.Setenv("AMENT_PREFIX_PATH", prefix)
	_, err := rosmsg.EmbeddedFirst().Message("mine/Own")
	require.NoError(t, err)
	// With a file of nodes, a scenario reads the types anew.
	passAll(t, write(t, one("version: 1\nduration: 1s\nnavigator: true\nnodes: tree.xml\n", `servers: {compute_path_to_pose: {abort_after: 0s, result: {error_code: 206}}}
steps: [`+goes+`]
expect: {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 206}}`), "version: 1\nnodes: {Beep: {extends: RosPublish, set: {topic: beep, type: mine/Own}}}"))
}
