package executor_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// slowly is a file whose main tree drives to x, and whose Go drives to {goal} and x. Each takes 600 ms to open.
func slowly(x int, more string) string {
	const slow = `<Slow/><Slow/><Slow/>`
	return fmt.Sprintf(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><ReactiveFallback>
		<Sequence><CheckEmergency/><ExecuteEmergencyProtocol/></Sequence>
		<Sequence>%[1]s%[2]s<NavigateToGoal goal="%[3]d;0;0"/></Sequence></ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Go"><Sequence>%[1]s<NavigateToGoal goal="1%[3]d;0;0"/></Sequence></BehaviorTree>
		<BehaviorTree ID="ToGoal"><Sequence>%[1]s<NavigateToGoal/></Sequence></BehaviorTree></root>`, slow, more, x)
}

// inEachPhase runs a test whose next reload or order, after 300 ms, is still being built; and again with it half open.
func inEachPhase(t *testing.T, test func(*testing.T, *rig)) {
	for name, aside := range map[string]time.Duration{"building": 800 * time.Millisecond, "opening": 0} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, settings{"tree": treeFile(t, slowly(50, ""))}, simrobot.Options{})
			r.drives(50)
			r.process.asideTakes = aside
			test(t, r)
		})
	}
}

// beginReload returns where the answer will be.
func (r *rig) beginReload(xml string) *rosmsg.Message {
	require.NoError(r.t, os.WriteFile(r.params.Text("tree"), []byte(xml), 0o644))
	client, err := r.operator.Connect("bt_executor/reload", "std_srvs/srv/Trigger", nil)
	require.NoError(r.t, err)
	require.True(r.t, r.loop.RunUntil(time.Second, client.Ready))
	answer := new(rosmsg.Message)
	client.Call(nil, func(m rosmsg.Message, _ error) { *answer = m })
	r.run(300 * time.Millisecond)
	return answer
}

func (r *rig) beginOrder(tree string, blackboard ...rosmsg.Message) *caller {
	c := r.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	c.send(rosmsg.Message{"tree": tree, "blackboard": blackboard})
	r.run(300 * time.Millisecond)
	return c
}

// settles lets all opening and closing end, and requires that so many trees are then open.
func (r *rig) settles(trees int) {
	r.t.Helper()
	r.run(5 * time.Second)
	require.Equal(r.t, 3*trees, r.slowOpen)
}

func TestAnEmergencyDoesNotWaitForAReload(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		button := r.advertise("emergency_stop", "std_msgs/msg/Bool")
		answer := r.beginReload(slowly(60, ""))
		button(rosmsg.Message{"data": true})
		r.run(50 * time.Millisecond)
		assert.Nil(t, *answer)
		assert.Nil(t, r.drivingTo())
		r.settles(1)
		assert.True(t, answer.Bool("success"))
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts(), "it outlives the tree that saw it")
		button(rosmsg.Message{"data": false})
		r.drives(60)
	})
}

func TestAReloadThatCannotBeOpenedChangesNothing(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		r.run(time.Second)
		findings, counts := r.Findings(), r.robot.Counts()
		answer := r.beginReload(slowly(60, `<Spin/><RosCondition topic="new" type="std_msgs/Bool" expression="data"/><Slow/><Slow name="refused"/>`))
		r.settles(1)
		assert.Contains(t, answer.Text("message"), "refused: it cannot be opened")
		assert.Equal(t, counts, r.robot.Counts())
		assert.Equal(t, findings, r.Findings())
	})
}

func TestALaterReloadOvertakesOneThatIsUnderWay(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		first, second := r.beginReload(slowly(60, "")), r.beginReload(slowly(70, ""))
		r.settles(1)
		assert.Contains(t, first.Text("message"), "overtaken")
		assert.True(t, second.Bool("success"))
		assert.Equal(t, 70.0, r.drivingTo())
		assert.Equal(t, 2, r.robot.Counts().Accepted)
	})
}

func TestAReloadStartsNothingThatWasStoppedMeanwhile(t *testing.T) {
	for name, stop := range map[string]func(*rig) bool{
		"paused":       func(r *rig) bool { ok, _ := r.trigger("pause"); return ok },
		"inactive":     func(r *rig) bool { return r.transition("deactivate") },
		"unconfigured": func(r *rig) bool { return r.transition("deactivate") && r.transition("cleanup") },
		"finalized":    func(r *rig) bool { return r.transition("shutdown") },
	} {
		inEachPhase(t, func(t *testing.T, r *rig) {
			r.process.stepTakes = 600 * time.Millisecond // the robot takes a while to stop
			answer := r.beginReload(slowly(60, ""))
			require.True(t, stop(r))
			r.settles(1)
			assert.Equal(t, name, r.state())
			assert.Equal(t, name == "paused" || name == "inactive", answer.Bool("success"), *answer)
			assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
		})
	}
}

func TestAKeyThatIsWrittenMeanwhileReachesTheNewTree(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		require.NoError(t, r.params.Put("blackboard.gone", "soon"))
		r.beginReload(strings.Replace(slowly(60, ""), "60;0;0", "{goal}", 1))
		require.NoError(t, r.params.Put("blackboard.goal", "70;0;0"))
		r.Supply("gone", nil)
		r.settles(1)
		assert.Equal(t, 70.0, r.drivingTo())
		assert.True(t, r.Tree().Blackboard().Get("gone").IsNone())

		r.beginOrder("ToGoal", rosmsg.Message{"key": "goal", "value": "80;0;0"})
		r.Supply("goal", "90;0;0")
		r.settles(2)
		assert.Equal(t, 90.0, r.drivingTo(), "the later word counts")
	})
}

func TestAnOrderThatIsCancelledBeforeItBeginsLeavesTheRobotStill(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		c := r.beginOrder("Go")
		assert.Equal(t, 50.0, r.drivingTo())
		c.cancel()
		r.settles(1)
		assert.Equal(t, ros.GoalCanceled, c.state)
		assert.Equal(t, "idle", r.state())
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
	})
}

func TestAPauseHoldsAnOrderThatHasYetToBegin(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		r.beginOrder("Go")
		r.mustTrigger("pause")
		r.settles(2)
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
		r.mustTrigger("resume")
		r.drives(150)
	})
}

func TestAnOrderEndsNoOperatorsTurnThatBeganAfterItCame(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		r.beginOrder("ToGoal", rosmsg.Message{"key": "goal", "value": "80;0;0"})
		nav := r.client("/navigate_to_pose", "nav2_msgs/action/NavigateToPose")
		nav.client.Cancel(nav.listed[0].ID, func(ros.CancelAnswer) {})
		r.settles(2)
		assert.Equal(t, "paused", r.state())
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
	})
}

func TestADeactivationEndsTheOrdersThatHaveYetToBegin(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		first, second := r.beginOrder("Go"), r.beginOrder("Go")
		if r.process.asideTakes == 0 {
			require.Greater(t, r.slowOpen, 3)
		}
		require.True(t, r.transition("deactivate") && r.transition("activate"))
		r.settles(1)
		for _, c := range []*caller{first, second} {
			assert.Equal(t, ros.GoalAborted, c.state)
			assert.Equal(t, "the node was deactivated", c.reason)
		}
		assert.Equal(t, 50.0, r.drivingTo())
	})
}

func TestOrdersBeginInTheOrderInWhichTheyCame(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		first, second, bad := r.beginOrder("Go"), r.beginOrder("ToGoal", rosmsg.Message{"key": "goal", "value": "80;0;0"}), r.beginOrder("None")
		r.settles(2)
		assert.Equal(t, "~/execute_tree asked for ToGoal", first.reason)
		assert.Contains(t, bad.reason, `no tree is called "None"`)
		assert.False(t, second.state.Over())
		assert.Equal(t, 80.0, r.drivingTo())
	})
}

func TestAnOrderIsBuiltAgainIfItsMainTreeHasBeenReplaced(t *testing.T) {
	inEachPhase(t, func(t *testing.T, r *rig) {
		answer := r.beginReload(slowly(60, ""))
		c := r.beginOrder("Go")
		r.settles(2)
		assert.Equal(t, "reloaded; nothing starts afresh", answer.Text("message"))
		assert.Equal(t, 160.0, r.drivingTo())
		c.cancel()
		r.settles(1)
	})
}

func TestATreeThatIsStillBeingClosedKeepsNoActionFromItsNewType(t *testing.T) {
	turn := func(typ string) string {
		return `<Sequence><RosAction action="spin" type="nav2_msgs/` + typ + `" wait_for_server="0"/><Slow/><Slow/><Slow/></Sequence>`
	}
	r := newRig(t, settings{"tree": treeFile(t, turn("Wait"))}, simrobot.Options{})
	r.beginReload(turn("Spin"))
	r.settles(1)
	assert.NotContains(t, r.log.String(), "still in use")
}

func TestAMessageThatTheOldTreeTakesMeanwhileIsNotNewToTheNext(t *testing.T) {
	const xml = `<Sequence><RosSubscribe topic="job" type="std_msgs/String" message.data="{job}" only_new="true" wait="inf"/><Slow/><Slow/><Slow/></Sequence>`
	r := newRig(t, settings{"tree": treeFile(t, xml), "input_timeout": 0.0}, simrobot.Options{})
	send, old := r.advertise("job", "std_msgs/msg/String"), r.Tree()
	r.beginReload(xml)
	send(rosmsg.Message{"data": "first"})
	r.settles(1)
	assert.Equal(t, "first", old.Blackboard().Get("job").Any())
	assert.Equal(t, uint64(1), r.Tree().Blackboard().Cell("job").Writes(), "it is handed on, and not taken again")
	send(rosmsg.Message{"data": "second"})
	r.run(time.Second)
	assert.Equal(t, "second", r.Tree().Blackboard().Get("job").Any())
}

func TestATreeThatIsStillBeingClosedLeavesTheNextOnesStopInForce(t *testing.T) {
	const xml = `<Sequence><CheckEmergency/><ExecuteEmergencyProtocol period="10"/><Slow/><Slow/><Slow/></Sequence>`
	r := newRig(t, settings{"tree": treeFile(t, xml)}, simrobot.Options{})
	r.advertise("emergency_stop", "std_msgs/msg/Bool")(rosmsg.Message{"data": true})
	drive := r.advertise("cmd_vel", "geometry_msgs/msg/Twist")
	var last rosmsg.Message
	_, err := r.operator.Subscribe("cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable, func(m rosmsg.Message) { last = m })
	require.NoError(t, err)
	r.beginReload(xml)
	r.settles(1)
	drive(rosmsg.Message{"linear": rosmsg.Message{"x": 1.0}})
	r.run(10 * time.Millisecond)
	assert.Equal(t, 0.0, last.Sub("linear")["x"], "a command to move is answered with a zero")
}

// The node types of Registry have no node behind them, so a constructor that touched what leaves share would panic.
func TestNoConstructorTouchesWhatLeavesShare(t *testing.T) {
	registry, err := executor.Registry(rosmsg.Embedded(), nil)
	require.NoError(t, err)
	leaves := `<RosPublish topic="a" type="std_msgs/Bool"/><RosService service="a" type="std_srvs/Trigger"/><RosAction action="a" type="nav2_msgs/Spin"/>
		<RosSubscribe topic="a" type="std_msgs/Bool"/><RosCondition topic="a" type="std_msgs/Bool" expression="data"/><IsBatteryLow min_battery="0.1"/>
		<ExecuteEmergencyProtocol service="a"/>`
	for _, spec := range registry.Specs() {
		needs := func(p bt.Port) bool { return p.Required }
		if spec.Kind.IsLeaf() && !spec.Standard && !slices.ContainsFunc(spec.Ports, needs) {
			leaves += "<" + spec.Name + "/>"
		}
	}
	document, problems := btxml.Load("all.xml", []byte("<Sequence>"+leaves+"</Sequence>"), btxml.Options{Registry: registry})
	require.NoError(t, problems.Err())
	tree, err := document.Instantiate("", nil, nil)
	require.NoError(t, err)
	assert.Greater(t, len(tree.Nodes()), 20)
}

func TestManyReloadsAtOnceBuildOnlyTheFirstAndTheLast(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, slowly(50, ""))}, simrobot.Options{})
	r.process.asideTakes, r.process.asides = 4*time.Second, 0
	var answers []*rosmsg.Message
	for x := range 10 {
		answers = append(answers, r.beginReload(slowly(60+x, "")))
	}
	assert.Equal(t, 1, r.process.asides, "each holds a whole tree")
	r.run(5 * time.Second)
	r.settles(1)
	assert.Equal(t, 2, r.process.asides)
	for _, answer := range answers[:9] {
		assert.Contains(t, answer.Text("message"), "overtaken")
	}
	assert.True(t, answers[9].Bool("success"))
	assert.Equal(t, 69.0, r.drivingTo())
}

func TestOrdersThatComeFasterThanTheyBeginDoNotPileUp(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, slowly(50, ""))}, simrobot.Options{})
	r.process.asideTakes = 20 * time.Second
	var callers []*caller
	for x := range 40 {
		callers = append(callers, r.beginOrder("ToGoal", rosmsg.Message{"key": "goal", "value": fmt.Sprint(100+x, ";0;0")}))
	}
	waiting := slices.DeleteFunc(slices.Clone(callers), func(c *caller) bool { return c.state.Over() })
	require.Len(t, waiting, 8)
	assert.Equal(t, ros.GoalAborted, callers[1].state)
	assert.Contains(t, callers[1].reason, "later orders took its place")
	r.process.asideTakes = 0
	r.run(20 * time.Second)
	r.settles(2)
	assert.Equal(t, 139.0, r.drivingTo(), "the last word counts")
}
