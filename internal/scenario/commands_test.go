package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// depot is a head of five lines, for the trees that writeDepot copies.
const depot = `version: 1
tree: depot.xml
duration: 5s
publish: {emergency_stop: false}
leaves: {Photo: SUCCESS, Unload: {outputs: {parcels: 3}}}
`

const deliver = "order: {name: a, tree: Deliver, blackboard: {to: 3;0;0}}"

var depotFiles, _ = filepath.Abs("testdata/version1")

func writeDepot(t *testing.T, body string) string {
	path := write(t, one(depot, body), "")
	require.NoError(t, os.CopyFS(".", os.DirFS(depotFiles)))
	return path
}

func loadDepot(t *testing.T, body string) *Scenario {
	scenarios, err := Load(writeDepot(t, body))
	require.NoError(t, err)
	return scenarios[0]
}

func TestCommandsAndTheirExpectationsFailWhenTheyShould(t *testing.T) {
	const arrives = "servers: {navigate_to_pose: {succeed_after: 1s}}, "
	for steps, want := range map[string]string{
		"{at: 1s, expect: {no_goal: any}}": "on /navigate_to_pose ran from 1s to 5s, which is past the grace of 100ms",
		"{at: 0s, servers: {navigate_to_pose: {stop_after: 1s}}}, {at: 1s, pause: true, expect: {no_goal: any}}":                             "ran from 1s to 2.001s",
		"{at: 1s, pause: true, servers: {navigate_to_pose: {succeed_after: 0s}}}, {at: 2s, resume: true, expect: {no_goal: any, grace: 1s}}": "ran from 2.001s to 2.001s",
		"{at: 1s, pause: true}, {at: 2s, send_goal: {navigate_to_pose: {pose: 1;0;0}}, expect: {no_goal: any}}":                              "ran from 2.001s to 5s",
		"{at: 1s, expect: {state: paused}}":                                                             "expected the executor to be paused at 5s, but it was running",
		"{at: 1s, " + deliver + ", expect: {queue: []}}":                                                "expected the queue to be [] at 5s, but it was [a]",
		"{at: 1s, " + deliver + "}, {at: 2s, kill: true, expect: {queue: []}}":                          "was not running",
		"{at: 1s, " + deliver + ", expect: {order: a, outcome: any}}":                                   "it never happened",
		"{at: 1s, " + arrives + deliver + ", expect: {order: a, outcome: failed}}":                      "had the outcome done",
		"{at: 1s, " + arrives + deliver + ", expect: {order: a, outcome: done, outputs: {parcels: 4}}}": `had {parcels} "3", not 4`,

		// Nothing that a step asks for is dropped silently.
		"{at: 1s, reload: {tree: depot_edited.xml, refused: true}, expect: {ticked: root}}":                                "expected ~/reload to be refused",
		"{at: 1s, reload: {tree: depot_broken.xml, refused: true}}, {at: 2s, reset: true, expect: {ticked: root}}":         "~/reset was refused: nothing was changed",
		"{at: 0s, servers: {navigate_to_pose: {cancels: ignore}}}, {at: 500ms, pause: true, expect: {cancel: any}}":        "~/pause was refused: the robot may still be moving",
		"{at: 1s, expect: {ticked: root}, order: Deliver}, {at: 2s, expect: {order: Deliver, outcome: refused, count: 0}}": "the order Deliver was refused",
		"{at: 1s, " + deliver + "}, {at: 2s, kill: true}, {at: 3s, restart: true, expect: {order: a, outcome: any}}":       "had the outcome lost",
		"{at: 1s, order: Deliver, expect: {ticked: root}}":                                                                 "the order Deliver was refused: Deliver needs",
		"{at: 1s, " + arrives + deliver + "}, {at: 4s, cancel_order: a, expect: {ticked: root}}":                           "cannot be cancelled, since it has ended",
		"{at: 1s, pause: true}, {at: 2s, cancel_goal: navigate_to_pose, expect: {no_goal: any}}":                           "since none is running",
		"{at: 1s, servers: {navigate_to_pose: absent}, send_goal: {navigate_to_pose: {}}, expect: {ticked: root}}":         "which is not there",
	} {
		t.Run(steps, func(t *testing.T) { assertFails(t, loadDepot(t, "steps: ["+steps+"]").Run(), 8, want) })
	}
}

func TestACommandAfterTheEndOfARunFails(t *testing.T) {
	s := loadDepot(t, "parameters: {until: done}\nsteps: [{at: 0s, servers: {navigate_to_pose: {abort_after: 10ms}}}, {at: 4s, pause: true, expect: {no_goal: any}}]")
	assertFails(t, s.Run(), 9, "pause comes too late")
}

func TestMistakesInCommands(t *testing.T) {
	const ordered = "steps: [{at: 1s, " + deliver + ", expect: "
	for line, want := range map[string]string{
		"steps: [{at: 1s, pause: false}]":                                   "write pause: true",
		"steps: [{at: 1s, pause: }]":                                        "write pause: true",
		"steps: [{at: 1s, reload: depot.xml}]":                              "{tree: edited.xml}",
		"steps: [{at: 1s, reload: {tree: nowhere.xml}}]":                    "no such file",
		"steps: [{at: 1s, restart: true}]":                                  "kill or stop it before",
		"steps: [{at: 0s, kill: true}]":                                     "nothing to kill",
		"steps: [{at: 1s, kill: true}, {at: 2s, stop: true}]":               "nothing to stop",
		"steps: [{at: 1s, kill: true, resume: true}]":                       "restart it before resume",
		"steps: [{at: 1s, order: }]":                                        "has no value",
		"steps: [{at: 1s, order: Delivr}]":                                  `did you mean "Deliver"?`,
		"steps: [{at: 1s, order: {tree: Deliver, priority: high}}]":         "whole number",
		"steps: [{at: 1s, order: {tree: Deliver, queue: maybe}}]":           "choose from",
		"steps: [{at: 1s, order: {tree: Deliver, blackboard: {shelf: 1}}}]": `uses no blackboard key "shelf"`,
		"steps: [{at: 1s, cancel_order: a}]":                                "has been sent by then",
		"steps: [{at: 1s, send_goal: navigate_to_pose}]":                    "name: value pairs",
		"steps: [{at: 1s, send_goal: {navigate_to_pose: {pos: 1;0;0}}}]":    `did you mean "pose"?`,
		"steps: [{at: 1s, cancel_goal: navigate_to_pos}]":                   `did you mean "navigate_to_pose"?`,
		"steps: [{at: 1s, expect: {started: carry}}]":                       `no node "carry"`,
		"leaves: {Photo: CHILD}":                                            "no child to run",
		"clock: tonight":                                                    "write a date, a time and a zone",
		"clock: 2026-02-30 01:30 UTC":                                       "write a date, a time and a zone",
		"clock: 2026-10-25 01:30 Europe/Berlim":                             "tzdata",
		"clock: 2026-10-25 01:30 Local":                                     "tzdata",
		"clock: 2026-03-29 02:30 Europe/Berlin":                             "the clocks go forward",
		"clock: 2040-01-01 00:00":                                           "1971 to 2037",
		ordered + "{order: a}}]":                                            "such as outcome: done",
		ordered + "{order: b, outcome: done}}]":                             `no order called "b"`,
		ordered + "{order: a, outcome: canceled}}]":                         `did you mean "cancelled"?`,
		ordered + "{queue: [b]}}]":                                          `no order called "b"`,
		ordered + "{blackboard: {parcels: 3}}}]":                            "in the main tree",

		// These could never fail.
		ordered + "{order: a, outcome: cancelled, count: 0}}]":                                      "no step cancels it",
		ordered + "{order: a, outcome: lost, count: 0}}]":                                           "no step restarts",
		ordered + "{order: a, outcome: done, outputs: {to: 1}, count: 0}}]":                         "it is no output",
		"steps: [{at: 1s, expect: {order: any, outcome: any, count: 0}}]":                           "is sent before 5s",
		"steps: [{at: 1s, expect: {queue: []}}]":                                                    "the queue says nothing",
		"steps: [{at: 1s, expect: {no_goal: any, grace: 4s}}]":                                      "give a shorter grace",
		"steps: [{at: 1s, servers: {navigate_to_pose: dead}, expect: {no_goal: navigate_to_pose}}]": "no server is there",
		"leaves: {round: SUCCESS}\nsteps: [{at: 1s, expect: {started: first, count: 0}}]":           "is under round, whose script never runs it",
	} {
		t.Run(line, func(t *testing.T) {
			scenarios, err := Load(writeDepot(t, line+"\nexpect: {ticked: root}"))
			if err == nil {
				err = scenarios[0].Run().Err
			}
			assertOneError(t, err, "s.yaml:"+[]string{"8", "9"}[strings.Count(line, "\n")], want)
		})
	}
}

func TestMistakesInATreeThatComesLater(t *testing.T) {
	err := loadDepot(t, "steps: [{at: 1s, reload: {tree: depot_broken.xml}}]\nexpect: {goal: any}").Run().Err
	assert.ErrorContains(t, err, `depot_broken.xml:1: `)

	const trees = `<root BTCPP_format="4" main_tree_to_execute="A"><BehaviorTree ID="A"><AlwaysSuccess/></BehaviorTree>
<BehaviorTree ID="B"><Lift/></BehaviorTree></root>`
	assertRefused(t, one(withTree, "steps: [{at: 1s, order: B}]\nexpect: {ticked: root}"), trees, "tree.xml:2", "does not script it")
}

func TestAFileOfTreesForOrdersNeedsNoMainTree(t *testing.T) {
	const trees = `<root BTCPP_format="4"><BehaviorTree ID="A"><Sleep msec="1000"/></BehaviorTree><BehaviorTree ID="B"><AlwaysFailure/></BehaviorTree></root>`
	result := load(t, one(withTree, `parameters: {run_main_tree: false}
steps: [{at: 1s, order: [A, {tree: B, queue: true}]}]
expect: {in_order: [succeeded: A/Sleep::1, {order: A, outcome: done}, {order: B, outcome: failed}]}`), trees).Run()
	assert.Empty(t, result.Problems())
}

func TestARunWithRestartsAndOrdersRepeatsExactly(t *testing.T) {
	s := loadDepot(t, "parameters: {state_file: true}\nsteps: [{at: 1s, "+deliver+"}, {at: 2s, kill: true, restart: true}]\nexpect: {cancel: any}")
	first := s.Run()
	require.Empty(t, first.Problems())
	assert.Equal(t, first.Timeline, s.Run().Timeline)
}

func TestTheClockIsTheScenariosOwn(t *testing.T) {
	for clock, want := range map[string]string{
		"":                                      "2030-01-01 02:00:00 UTC",
		"clock: 2026-10-25T01:30:05":            "2026-10-25 03:30:05 UTC",
		"clock: 2026-10-25 1:30 Europe/Berlin":  "2026-10-25 02:30:00 CET",
		"clock: 2026-10-25 02:30 Europe/Berlin": "2026-10-25 03:30:00 CET", // from the first of the two
		"clock: 2026-03-29 03:00 Europe/Berlin": "2026-03-29 05:00:00 CEST",
	} {
		r := newRun(load(t, one(head, clock+"\nexpect: {goal: any}"), ""))
		r.loop.RunFor(2 * time.Hour)
		assert.Equal(t, want, r.loop.Now().Format(time.DateTime+" MST"), clock)
	}
}

func TestOnlyAScriptMakesANamesake(t *testing.T) {
	const expect = "\nexpect: {ticked: root}"
	assertRefused(t, one(withTree, expect), `<Spin motor="brush"/>`, "tree.xml:1", `no port "motor"`)
	err := load(t, one(withTree, "leaves: {NavigateToGoal: SUCCESS}"+expect), `<NavigateToGoal gaol="1;0;0"/>`).Run().Err
	assert.ErrorContains(t, err, `did you mean "goal"?`)
}

func TestANameThatALeafHasScriptsOnlyLeaves(t *testing.T) {
	result := load(t, one(withTree, "leaves: {Dock: SUCCESS}\nexpect: {ticked: AlwaysFailure}"), `<Sequence name="Dock"><Dock/><AlwaysFailure/></Sequence>`).Run()
	assert.Empty(t, result.Problems())
}

func TestAScheduleReadsTheScenariosClock(t *testing.T) {
	result := load(t, one(withTree, `clock: 2026-10-25 01:30 Europe/Berlin
duration: 3h
parameters: {tick_rate: 0.1}
steps:
  - {at: 0s, expect: {ticked: AlwaysSuccess, count: 0}}
  - {at: 2h29m, expect: {ticked: AlwaysSuccess, count: 1, within: 2m}}`), `<Schedule cron="0 3 * * *"><AlwaysSuccess/></Schedule>`).Run()
	assert.Empty(t, result.Problems(), "the hour from two to three comes twice")
}
