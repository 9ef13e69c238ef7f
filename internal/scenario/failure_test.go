package scenario

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/membus"
)

func assertFails(t *testing.T, result *Result, line int, want string) {
	t.Helper()
	require.NoError(t, result.Err)
	require.Len(t, result.Failures, 1, strings.Join(result.Problems(), "\n"))
	assert.False(t, result.Passed())
	assert.Contains(t, result.Failures[0].Text, want)
	assert.Equal(t, line, result.Failures[0].Line)
}

func TestExpectationsOfTheMissionFailWhenTheyShould(t *testing.T) {
	const obstacle = "steps: [{at: 1s, publish: {scan: 0.3}}]\nexpect: "
	for expectation, want := range map[string]string{
		"{goal: navigate_to_pose, count: 0}":                           "0 times between 0s and 5s, but it happened once, at 6ms",
		"{goal: any, count: 2}":                                        "but it happened once",
		"{goal: navigate_to_pose, fields: {pose: 5.01;0;0}}":           "the one at 6ms had pose.pose.position.x 5, not 5.01",
		"{goal: navigate_to_pose, fields: {pose: 5;0;1}}":              "pose.pose.orientation.z 0, not 0.479",
		"{goal: navigate_to_pose, fields: {pose.header.frame_id: a}}":  `"map", not "a"`,
		"{cancel: navigate_to_pose, within: 50ms}":                     "between 0s and 50ms, but it did not happen until 1.001s",
		"{cancel: navigate_to_pose, count: 0}":                         "it happened once, at 1.001s",
		"{cancel: navigate_to_pose, fields: {pose: -1;0;0}}":           "5, not -1",
		"{ticked: ReturnToBase}":                                       "it never happened",
		"{ticked: NavigateToGoal, count: 1}":                           "times, at 5ms, ",
		"{started: NavigateToGoal, count: 2}":                          "it happened once",
		"{succeeded: CheckBattery}":                                    "it never happened",
		"{failed: CheckEmergency, count: 0}":                           "times, at 5ms, ",
		"{halted: ReturnToBase}":                                       "it never happened",
		"{halted: any, count: 0}":                                      "at 1s (NavigateToGoal::15)",
		"{halted: NavigateToGoal, because: battery}":                   `had the reason "CheckObstacle succeeded (0.3 m < 0.5 m)"`,
		"{status: {root: RUNNING}}":                                    "expected root to be RUNNING at 5s, but it was SUCCESS: CheckObstacle",
		"{status: {root: RUNNING, ReturnToBase: RUNNING}, within: 1s}": "expected ReturnToBase to be RUNNING at 1s, but it was IDLE",
		"{in_order: [cancel: any, goal: any]}":                         "after {cancel: any} at 1.001s, but it last happened at 6ms",
		"{in_order: [goal: any, goal: any]}":                           "it last happened at 6ms",
		"{one_at_a_time: [root, NavigateToGoal]}":                      "both ran from 5ms to 1s",
	} {
		t.Run(expectation, func(t *testing.T) { assertFails(t, load(t, one(head, obstacle+expectation), "").Run(), 9, want) })
	}
}

func TestOtherExpectationsFailWhenTheyShould(t *testing.T) {
	const tree = `<Parallel>
	  <RosAction action="spin" type="nav2_msgs/action/Spin"/>
	  <RosAction action="tour" type="nav2_msgs/action/FollowWaypoints" goal.poses="1;0;0|2;0;0"/>
	  <RosService service="lock" type="std_srvs/srv/SetBool" request.data="true"/>
	  <RosPublish topic="news" type="std_msgs/msg/Int32" message.data="3"/>
	  <Script code="n := 3; word := 'a'"/>
	  <Script code="unset := 1" _skipIf="true"/>
	</Parallel>`
	for expectation, want := range map[string]string{
		"{one_at_a_time: [spin, tour]}":                         "on /tour both ran from 1ms to 5s",
		"{request: lock, fields: false}":                        "data true, not false",
		"{request: any, count: 0}":                              "it happened once",
		"{message: news, fields: 4}":                            "data 3, not 4",
		"{message: news, count: 0}":                             "it happened once",
		"{goal: tour, fields: {poses: [1;0;0]}}":                "2 items in poses, not 1",
		"{goal: tour, fields: {poses: [1;0;0, 3;0;0]}}":         "poses[1].pose.position.x 2, not 3",
		`{goal: tour, fields: {"poses[2].pose.position.x": 0}}`: "had no poses[2]",
		"{blackboard: {n: 4}}":                                  "expected {n} to be 4 at 5s, but it was 3",
		"{blackboard: {n: false}}":                              "but it was 3",
		"{blackboard: {word: b}}":                               `but it was "a"`,
		"{blackboard: {unset: 0}}":                              "it had no value",
	} {
		t.Run(expectation, func(t *testing.T) {
			assertFails(t, load(t, one(withTree, "expect: "+expectation), tree).Run(), 8, want)
		})
	}
}

func TestAStepsExpectationLooksOnlyAtItsOwnTime(t *testing.T) {
	assertFails(t, load(t, one(head, "steps: [{at: 1s, expect: {goal: any}}]"), "").Run(), 8, "between 1s and 5s, but it last happened at 6ms")
}

func TestNothingHoldsOfATreeThatWasNotYetTicked(t *testing.T) {
	result := load(t, one(withTree, "expect: {goal: any, count: 0, within: 2s}"), `<Fallback><CheckEmergency/><NavigateToGoal goal="1;0;0"/></Fallback>`).Run()
	assertFails(t, result, 8, "had not been ticked by 2s")
}

func TestAnErrorOfTheTreeFailsAnyScenario(t *testing.T) {
	assertFails(t, load(t, one(withTree, "expect: {ticked: root}"), `<Script code="a := missing + 1"/>`).Run(), 7, "the executor is faulted: tree.xml:1")
}

func TestAGoalThatIsNotCancelledIsALeak(t *testing.T) {
	for name, c := range map[string]struct {
		body     string
		lostTill time.Duration
		want     string
	}{
		"at a halt":      {"steps: [{at: 1s, publish: {scan: 0.3}}]", 4 * time.Second, "of NavigateToGoal leaked: it was not wanted from 1s"},
		"at the end":     {"", time.Hour, "leaked: it was not wanted from 5s"},
		"accepted later": {"servers: {navigate_to_pose: {accept_after: 20s}}", time.Hour, "leaked: it was not wanted from 20.006s"},
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, one(head, c.body+"\nexpect: {goal: any}"), "")
			require.Empty(t, s.Run().Problems())

			r := newRun(s)
			ordinary, cancelled := r.bus.Fault, false
			r.bus.Fault = func(p membus.Packet) (time.Duration, bool) {
				delay, _ := ordinary(p)
				for _, g := range r.goals {
					cancelled = strings.HasSuffix(p.Name, "cancel_goal") && bytes.Contains(p.Data, g.id[:])
				}
				return delay, cancelled && r.now() < c.lostTill
			}
			assertFails(t, r.result(), 7, c.want)
		})
	}
}

func TestARunThatNeverWaitsIsGivenUp(t *testing.T) {
	r := newRun(load(t, one(withTree, "duration: 24h\nexpect: {ticked: Repeat, within: 1ms}"), `<Repeat num_cycles="-1"><AlwaysSuccess/></Repeat>`))
	r.maxWork = 100_000
	assertFails(t, r.result(), 7, "look for a loop in the tree that never waits")
}

func TestAFailureShowsItsPartOfTheTimeline(t *testing.T) {
	result := load(t, one(head, `steps: [{at: 1s, publish: {scan: 0.6}, expect: {cancel: any, within: 50ms}}, {at: 2s, publish: {scan: 0.3}}]`), "").Run()
	lines := result.Problems()
	require.Len(t, lines, 2+2*contextLines)
	assert.Equal(t, "s.yaml:8: expected {cancel: any} between 1s and 1.05s, but it did not happen until 2.001s", lines[0])
	assert.Equal(t, []string{"  >    1.000s  published on /scan: 0.6", "       2.000s  published on /scan: 0.3"}, lines[4:6])
}

func TestALongTimelineIsCutInTheMiddle(t *testing.T) {
	lines := load(t, one(withTree, "expect: {failed: root}"), `<Sleep msec="50"/>`).Run().Problems()
	require.Len(t, lines, 2+2*edgeLines)
	assert.Contains(t, lines[1+edgeLines], "more lines")
}

func TestJUnit(t *testing.T) {
	scenarios, err := Load(write(t, head+`scenarios:
  - {name: "<good> & \e[31m", expect: {goal: any}}
  - {name: bad, expect: {cancel: any}}
  - {name: wrong, expect: {goal: nowhere}}`, ""))
	require.NoError(t, err)
	var results []*Result
	for _, s := range scenarios {
		results = append(results, s.Run())
	}
	var text bytes.Buffer
	require.NoError(t, WriteJUnit(&text, results))
	report := etree.NewDocument()
	require.NoError(t, report.ReadFromBytes(text.Bytes()))

	require.NotNil(t, report.FindElement("testsuites[@tests='3'][@failures='1'][@errors='1']/testsuite[@name='s.yaml'][@tests='3']"))
	assert.Equal(t, `<good> & \x1b[31m`, report.FindElement("//testcase").SelectAttrValue("name", ""))
	assert.Contains(t, report.FindElement("//testcase[@name='bad'][@line='8']/failure").Text(), "NavigateToGoal started")
	assert.Contains(t, report.FindElement("//testcase[@name='wrong']/error").SelectAttrValue("message", ""), "s.yaml:9: ")
}
