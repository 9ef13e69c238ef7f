package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

func TestAnEventTicksAtOnceWhateverTheRate(t *testing.T) {
	r := newRig(t, settings{"blackboard.goal": "50;0;0", "tick_rate": 0.1}, simrobot.Options{})
	require.Equal(t, 50.0, r.drivingTo())
	r.robot.SetEmergency(true)
	r.run(100 * time.Millisecond)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
}

func TestStatusSaysWhatRunsAndWhyItStopped(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	assert.Equal(t, "running", r.state())
	require.Len(t, r.status.List("running"), 1)
	assert.Equal(t, "NavigateToGoal", r.status.List("running")[0].Text("name"))
	assert.Len(t, r.status.List("goals"), 1)

	r.do("obstacle 0.32")
	assert.Regexp(t, `^NavigateToGoal halted: CheckObstacle succeeded \(0.32 m < 0.5 m\); goal ended \d+ ms later$`, r.status.Text("last_stop"))
	assert.Empty(t, r.status.List("running"))
	assert.Equal(t, "SUCCESS", r.status.Text("tree_status"))
}

func TestTheGoalComesFromATopicOrAParameter(t *testing.T) {
	r := newRig(t, nil, simrobot.Options{})
	assert.Nil(t, r.drivingTo())
	assert.Contains(t, r.status.List("running")[0].Text("waiting_for"), "goal")

	goal := rosmsg.Message{}
	goal.Set("pose.position.x", 20.0)
	r.advertise("bt_executor/goal", "geometry_msgs/msg/PoseStamped")(goal)
	r.run(time.Second)
	assert.Equal(t, 20.0, r.drivingTo())

	require.NoError(t, r.params.Put("blackboard.goal", []float64{30, 1, 0}))
	r.run(time.Second)
	assert.Equal(t, 30.0, r.drivingTo())
	assert.Equal(t, simrobot.Counts{Accepted: 2, Cancelled: 1, Running: 2}, r.robot.Counts())
}

func TestTheFirstTickWaitsForInputsButNotForEver(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{SilentScan: true}})
	assert.Equal(t, "starting", r.state())
	r.run(4 * time.Second)
	assert.Equal(t, "running", r.state())
	assert.Zero(t, r.robot.Counts().Accepted, "a silent scan is an obstacle")
	scan := r.diagnostics["bt_executor: input /scan"]
	assert.NotZero(t, scan.Int("level"))
	assert.Contains(t, r.statusText(), "input /scan")

	r.do("scan on")
	r.run(2 * time.Second)
	assert.Equal(t, 50.0, r.drivingTo())
	assert.Zero(t, r.diagnostics["bt_executor: input /scan"].Int("level"))
}

func TestItWaitsThroughNav2sRejections(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Inactive: true})
	r.run(time.Minute)
	assert.Less(t, r.robot.Counts().Rejected, 130, "it hammers the server")
	assert.Less(t, strings.Count(r.log.String(), "NavigateToGoal failed:"), 12, "it floods the log")
	r.robot.SetActive(true)
	assert.True(t, r.loop.RunUntil(600*time.Millisecond, func() bool { return r.drivingTo() != nil }))
}

func TestUntilDone(t *testing.T) {
	for xml, failure := range map[string]string{
		`<NavigateToGoal goal="1;0;0"/>`:               "",
		`<Sequence><AlwaysFailure/></Sequence>`:        "ended with FAILURE",
		`<Sequence><Script code="a := b"/></Sequence>`: "b",
	} {
		r := newRig(t, settings{"tree": treeFile(t, xml), "until": "done"}, simrobot.Options{})
		r.run(10 * time.Second)
		require.Len(t, r.finished, 1, xml)
		if failure == "" {
			assert.NoError(t, r.finished[0])
			assert.Equal(t, 1, r.robot.Counts().Accepted)
		} else {
			assert.ErrorContains(t, r.finished[0], failure)
		}
	}
}

func TestAnErrorInATickHaltsTheTreeAndIsReported(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<Parallel success_count="2" failure_count="1">
		<NavigateToGoal goal="50;0;0"/>
		<Sequence><Sleep msec="2000"/><Script code="a := missing"/></Sequence></Parallel>`)}, simrobot.Options{})
	r.run(3 * time.Second)
	assert.Equal(t, "faulted", r.state())
	assert.Contains(t, r.status.Text("state_reason"), "missing")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
	assert.EqualValues(t, 2, r.diagnostics["bt_executor: tree"].Int("level"))
}

func TestABrokenTreeFailsTheStart(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<NavigateToGoal gaol="1;0;0"/>`)}, simrobot.Options{})
	assert.ErrorContains(t, r.startErr, `tree.xml:1: NavigateToGoal has no port "gaol"; did you mean "goal"?`)
}

func TestStopWaitsForTheGoalToEnd(t *testing.T) {
	stop := func(r *rig) (err error) {
		stopped := false
		r.Stop("interrupted", func(e error) { stopped, err = true, e })
		require.True(t, r.loop.RunUntil(5*time.Second, func() bool { return stopped }))
		return err
	}
	slow := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{StopDelay: 2 * time.Second}})
	assert.NoError(t, stop(slow))
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, slow.robot.Counts())

	deaf := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{RefuseCancels: true}})
	assert.ErrorContains(t, stop(deaf), "the robot may still be moving")
}

func TestAStuckGoalIsADiagnostic(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{RefuseCancels: true}})
	r.do("obstacle 0.45")
	r.run(7 * time.Second)
	assert.EqualValues(t, 2, r.diagnostics["bt_executor: goals"].Int("level"))
	assert.Contains(t, r.diagnostics["bt_executor: goals"].Text("message"), "NavigateToGoal")
}

func TestAMissingServerIsADiagnostic(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<NavigateToGoal goal="1;0;0" action="elsewhere"/>`)}, simrobot.Options{})
	r.run(2 * time.Second)
	assert.EqualValues(t, 1, r.diagnostics["bt_executor: server /elsewhere"].Int("level"))
	assert.Contains(t, r.status.List("running")[0].Text("waiting_for"), "/elsewhere")
}

func TestTimersFollowTheSimulatedClock(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<Timeout msec="5000"><NavigateToGoal goal="50;0;0"/></Timeout>`), "use_sim_time": true, "until": "done"}, simrobot.Options{})
	r.run(2 * time.Second)
	assert.Contains(t, r.diagnostics["bt_executor: clock"].Text("message"), "/clock is silent")
	publish := r.advertise("/clock", "rosgraph_msgs/msg/Clock")
	at := func(seconds int64) {
		publish(rosmsg.Message{"clock": rosmsg.Stamp(time.Unix(seconds, 0))})
		r.run(10 * time.Second)
	}
	at(100)
	at(103)
	at(1) // the simulator was reset
	at(2)
	require.Empty(t, r.finished, "4 s have passed on the clock")
	at(3)
	assert.Len(t, r.finished, 1)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
}

func TestMessagesAreStampedWithTheSimulatedClock(t *testing.T) {
	r := newRig(t, settings{"use_sim_time": true, "tree": treeFile(t, `<Sequence>
		<ExecuteEmergencyProtocol topic="stop" stamped="true"/>
		<RosPublish topic="said" type="geometry_msgs/TwistStamped"/></Sequence>`)}, simrobot.Options{})
	stamps := map[string]int64{}
	for _, topic := range []string{"stop", "said"} {
		_, err := r.operator.Subscribe(topic, "geometry_msgs/msg/TwistStamped", ros.Reliable, func(m rosmsg.Message) { stamps[topic] = m.Int("header.stamp.sec") })
		require.NoError(t, err)
	}
	r.advertise("/clock", "rosgraph_msgs/msg/Clock")(rosmsg.Message{"clock": rosmsg.Stamp(time.Unix(100, 0))})
	r.run(time.Second)
	assert.Equal(t, map[string]int64{"stop": 100, "said": 100}, stamps)
}

func TestATreeOfInstantActionsDoesNotSpin(t *testing.T) {
	r := newRig(t, settings{"blackboard.n": int64(0), "tree": treeFile(t, `<Repeat num_cycles="-1"><Script code="n += 1"/></Repeat>`)}, simrobot.Options{})
	assert.Equal(t, "running", r.state(), "time has passed, so the loop was given back")
}

func TestTwoRobotsInOneDomain(t *testing.T) {
	l := loop.NewVirtual()
	bus := membus.New(l)
	one, two := joinRig(t, l, bus, "/one", mission, simrobot.Options{}), joinRig(t, l, bus, "/two", mission, simrobot.Options{})
	one.do("emergency on")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, one.robot.Counts())
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, two.robot.Counts())
}

func TestAServerOfAnotherTypeIsNamed(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<Parallel success_count="1" failure_count="2">
		<Spin server_name="navigate_to_pose"/><RosService service="bt_executor/pause" type="std_srvs/Empty"/></Parallel>`)}, simrobot.Options{})
	r.run(time.Second)
	for i, want := range []string{
		"/navigate_to_pose is served as nav2_msgs/action/NavigateToPose, not nav2_msgs/action/Spin",
		"/bt_executor/pause is served as std_srvs/srv/Trigger, not std_srvs/srv/Empty",
	} {
		assert.Equal(t, want, r.diagnostics["bt_executor: server "+strings.Fields(want)[0]].Text("message"))
		assert.Contains(t, r.status.List("running")[i].Text("waiting_for"), want)
	}
}

func TestTheSecondExecutorOfANameRefusesToRun(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.start()
	require.Len(t, r.finished, 1)
	assert.ErrorIs(t, r.finished[0], executor.ErrNamesake)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts())
}

func TestAGoalThatIsAcceptedLateIsStillCancelled(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{AcceptDelay: time.Minute}})
	r.do("obstacle 0.3")
	r.run(20 * time.Second)
	var unsettled error
	r.Stop("interrupted", func(err error) { unsettled = err })
	r.run(time.Minute)
	assert.ErrorContains(t, unsettled, "may yet be accepted")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
}

func TestDiagnosticsAreNamedWithoutTheNamespace(t *testing.T) {
	l := loop.NewVirtual()
	r := joinRig(t, l, membus.New(l), "/robot1", settings{}, simrobot.Options{})
	l.RunFor(2 * time.Second)
	assert.Equal(t, "/robot1/bt_executor", r.diagnostics["bt_executor: tree"].Text("hardware_id"))
}
