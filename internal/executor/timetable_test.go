package executor_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// This file tests work that comes by the clock or on a topic, through all that can interrupt it.

// timetableRig has a state file. <SubTree ID="Visit"/> drives to {x}, and then notes it in visited.
type timetableRig struct {
	*rig
	file    *statefile.OnDisk
	visited []int64
}

func newTimetableRig(t *testing.T, work string) *timetableRig {
	r := &timetableRig{rig: newRig(t, settings{"tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><ReactiveFallback><CheckEmergency/><Orders/>`+work+`</ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Visit"><Sequence>
			<Script code="to := x .. ';0;0'"/><NavigateToGoal goal="{to}"/>
			<RosPublish topic="visited" type="std_msgs/Int64" message.data="{x}"/></Sequence></BehaviorTree>
		<BehaviorTree ID="Fetch"><Sequence>
			<RosSubscribe topic="jobs" type="std_msgs/Int64" message.data="{x}" queue="true" wait="inf"/><SubTree ID="Visit" x="{x}"/>
		</Sequence></BehaviorTree></root>`)}, simrobot.Options{})}
	var err error
	r.file, err = statefile.Open(filepath.Join(t.TempDir(), "state.json"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.file.Close()) })
	_, err = r.operator.Subscribe("visited", "std_msgs/Int64", ros.Reliable, func(m rosmsg.Message) { r.visited = append(r.visited, m["data"].(int64)) })
	require.NoError(t, err)
	r.powerCut(0)
	return r
}

func (r *timetableRig) powerCut(lasts time.Duration) {
	r.process.Kill()
	r.bus.Conn("/bt_executor").Kill()
	r.run(lasts)
	var err error
	r.process = &slowLoop{Process: loop.NewProcess(r.loop), asideTakes: 20 * time.Millisecond}
	r.Executor, err = executor.New(r.node(r.process, "bt_executor"), executor.Options{Params: r.params, State: r.file})
	require.NoError(r.t, err)
	r.Start(func(err error) { require.NoError(r.t, err) })
	r.run(time.Second)
}

func (r *timetableRig) jobs(qos ros.QoS) func(xs ...int64) {
	writer, err := r.operator.Advertise("jobs", "std_msgs/Int64", qos)
	require.NoError(r.t, err)
	r.run(10 * time.Millisecond)
	return func(xs ...int64) {
		for _, x := range xs {
			require.NoError(r.t, writer.Write(rosmsg.Message{"data": x}))
		}
		r.run(300 * time.Millisecond)
	}
}

// setsOffFor waits until the robot drives to x.
func (r *timetableRig) setsOffFor(x float64) {
	r.t.Helper()
	require.True(r.t, r.loop.RunUntil(11*time.Minute, func() bool { return r.drivingTo() == x }), r.statusText())
}

func TestAScheduleKeepsItsTimes(t *testing.T) {
	for _, port := range []string{`every="10min"`, `cron="*/10 * * * *"`} {
		r := newTimetableRig(t, `<Schedule `+port+`><ForEach items="3;6;9" item="{x}"><SubTree ID="Visit" x="{x}"/></ForEach></Schedule>`)
		r.setsOffFor(6)
		first := r.loop.Now()
		r.mustTrigger("pause")
		r.mustTrigger("resume")
		r.setsOffFor(9)
		r.powerCut(time.Second)
		r.run(time.Minute)
		r.mustTrigger("reload")
		r.powerCut(time.Minute)
		r.run(time.Minute)
		require.Equal(t, []int64{3, 6, 9}, r.visited)
		assert.Contains(t, r.statusText(), "Schedule has its next run at 2030-01-01 00:")

		r.setsOffFor(6)
		assert.WithinDuration(t, first.Add(10*time.Minute), r.loop.Now(), 20*time.Second)
		r.run(time.Minute)
		r.powerCut(time.Hour)
		r.run(2 * time.Minute)
		assert.Equal(t, []int64{3, 6, 9, 3, 6, 9, 3, 6, 9}, r.visited)
	}
}

func TestQueuedMessagesSurviveARestart(t *testing.T) {
	for name, qos := range map[string]ros.QoS{"volatile": ros.Reliable, "latched": {Latched: true, Depth: 10}} {
		t.Run(name, func(t *testing.T) {
			r := newTimetableRig(t, `<SubTree ID="Fetch"/>`)
			send := r.jobs(qos)
			send(3, 6, 9)
			r.setsOffFor(6)
			r.mustTrigger("pause")
			send(3)
			r.mustTrigger("resume")
			r.setsOffFor(9)
			send(6)
			r.powerCut(time.Second)
			send(9)
			r.run(time.Minute)
			r.powerCut(time.Second)
			r.run(time.Minute)
			assert.Equal(t, []int64{3, 6, 9, 3, 6, 9}, r.visited)
		})
	}
}

func TestOrdersTakeQueuedMessagesInTurn(t *testing.T) {
	r := newTimetableRig(t, `<Sleep msec="1000000"/>`)
	send := r.jobs(ros.Reliable)
	c := r.execute("Fetch", "")
	send(3, 6)
	r.await(c)
	send(9)
	r.await(r.execute("Fetch", ""))
	r.await(r.execute("Fetch", ""))
	assert.Equal(t, []int64{3, 6, 9}, r.visited)
}

func TestALatchedMessageIsNotNewAfterARestart(t *testing.T) {
	r := newTimetableRig(t, `<Sequence>
		<RosSubscribe topic="jobs" type="std_msgs/Int64" message.data="{x}" only_new="true"/><SubTree ID="Visit" x="{x}"/></Sequence>`)
	send := r.jobs(ros.QoS{Latched: true, Depth: 10})
	for _, x := range []int64{3, 6} {
		send(x)
		r.run(time.Minute)
		r.powerCut(time.Second)
		r.run(time.Minute)
	}
	assert.Equal(t, []int64{3, 6}, r.visited)
}
