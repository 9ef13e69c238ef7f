package simrobot

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

const ms = time.Millisecond

// rig is a robot and a client with no manners, on virtual time.
type rig struct {
	*testing.T
	*loop.Virtual
	robot     *Robot
	bus       *membus.Bus
	node      *ros.Node
	clients   map[string]*ros.ActionClient
	states    map[ros.GoalID]ros.GoalState
	feedbacks map[ros.GoalID]int
	events    []Event
	sent      byte
}

func newRig(t *testing.T, opts Options) *rig {
	r := &rig{T: t, Virtual: loop.NewVirtual(), clients: map[string]*ros.ActionClient{}, states: map[ros.GoalID]ros.GoalState{}, feedbacks: map[ros.GoalID]int{}}
	r.bus = membus.New(r.Virtual)
	node, err := ros.NewNode(r.Virtual, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: "sim"}})
	require.NoError(t, err)
	opts.Observe = func(e Event) { r.events = append(r.events, e) }
	r.robot, err = New(node, opts)
	require.NoError(t, err)
	r.node, err = ros.NewNode(r.Virtual, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: "client"}})
	require.NoError(t, err)
	for _, action := range [][2]string{{"navigate_to_pose", "NavigateToPose"}, {"backup", "BackUp"}, {"follow_path", "FollowPath"}} {
		c, err := r.node.WatchAction("/"+action[0], ros.ActionEvents{
			Link: func() {},
			Status: func(list []ros.GoalStatus) {
				for _, entry := range list {
					r.states[entry.ID] = entry.State
				}
			},
			Feedback: func(id ros.GoalID, _ ros.Sample) { r.feedbacks[id]++ },
		})
		require.NoError(t, err)
		typ, err := r.node.Types.Action("nav2_msgs/action/" + action[1])
		require.NoError(t, err)
		require.NoError(t, c.SetType(typ))
		r.clients[action[0]] = c
	}
	r.RunFor(time.Second)
	return r
}

func (r *rig) send(action string, goal rosmsg.Message) ros.GoalID {
	r.sent++
	id := ros.GoalID{r.sent}
	request, err := ros.EncodeGoal(r.clients[action].Type, id, goal)
	require.NoError(r, err)
	r.clients[action].SendGoal(request, func(bool) {})
	return id
}

func goalAt(p Pose) rosmsg.Message {
	return rosmsg.Message{"pose": rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": p.message()}}
}

func (r *rig) navigate(p Pose) ros.GoalID { return r.send("navigate_to_pose", goalAt(p)) }

func (r *rig) cancel(action string, id ros.GoalID) {
	r.clients[action].Cancel(id, func(ros.CancelAnswer) {})
}

// latest follows a topic, and returns where its last message is kept.
func (r *rig) latest(topic, typeName string, qos ros.QoS) *rosmsg.Message {
	last := new(rosmsg.Message)
	_, err := r.node.Subscribe(topic, typeName, qos, func(m rosmsg.Message) { *last = m })
	require.NoError(r, err)
	return last
}

func TestDrivesToTheGoalAndSaysSo(t *testing.T) {
	r := newRig(t, Options{})
	odom := r.latest("odom", "nav_msgs/msg/Odometry", ros.Reliable)
	cmdVel := r.latest("cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable)
	target := Pose{X: -3, Y: 4, Yaw: -1}
	id := r.navigate(target)
	r.RunFor(2 * time.Second)
	assert.Equal(t, Counts{Accepted: 1, Running: 2}, r.robot.Counts())
	assert.InDelta(t, 200, r.feedbacks[id], 2)
	assert.Equal(t, 0.5, cmdVel.Float("linear.x"))
	assert.InDelta(t, 0, r.robot.Snapshot().Goal.DistanceTo(target), 1e-9)

	r.RunFor(12 * time.Second)
	assert.Equal(t, ros.GoalSucceeded, r.states[id])
	assert.InDelta(t, -3, odom.Float("pose.pose.position.x"), tolerance)
	assert.InDelta(t, 4, odom.Float("pose.pose.position.y"), tolerance)
	assert.InDelta(t, -1, r.robot.Pose().Yaw, tolerance)
	assert.Zero(t, cmdVel.Float("linear.x"))
	assert.InDelta(t, 0.95, r.robot.Snapshot().Battery, 1e-3)
	assert.Nil(t, r.robot.Snapshot().Goal)

	counts := r.latest("/sim/counts", "std_msgs/msg/String", ros.Latched)
	r.RunFor(time.Second)
	assert.JSONEq(t, `{"accepted":1,"rejected":0,"cancelled":0,"succeeded":1,"aborted":0,"running":0,"leaks":0,"overlaps":0,"duplicates":0}`, counts.Text("data"))
	assert.Equal(t, "/navigate_to_pose goal 01000000 accepted: to (-3.00, 4.00)", r.events[0].String())
}

func TestSensors(t *testing.T) {
	r := newRig(t, Options{Start: Pose{X: 2, Yaw: 1}})
	scan := r.latest("scan", "sensor_msgs/msg/LaserScan", ros.SensorData)
	reliableScan := r.latest("scan", "sensor_msgs/msg/LaserScan", ros.Reliable)
	require.NoError(t, r.robot.SetObstacle(0.3))
	r.robot.SetEmergency(true)
	r.RunFor(time.Second)
	assert.InDelta(t, 0.3, scan.Float("ranges[180]"), 1e-6)
	assert.Greater(t, scan.Float("ranges[190]"), 0.3)
	assert.Equal(t, math.Inf(1), scan.Float("ranges[0]"))
	assert.Nil(t, *reliableScan, "the scan is best effort")

	emergency := r.latest("emergency_stop", "std_msgs/msg/Bool", ros.Latched)
	require.NoError(t, r.robot.SetObstacle(0))
	r.RunFor(time.Second)
	assert.True(t, emergency.Bool("data"))
	assert.Equal(t, math.Inf(1), scan.Float("ranges[180]"))

	require.NoError(t, r.robot.Command("scan off"))
	*scan = nil
	r.RunFor(time.Second)
	assert.Nil(t, *scan)
}

func TestChargesOnlyAtTheBase(t *testing.T) {
	r := newRig(t, Options{Start: Pose{X: 1}, Battery: 0.5})
	battery := r.latest("battery_state", "sensor_msgs/msg/BatteryState", ros.Reliable)
	r.RunFor(5 * time.Second)
	assert.Equal(t, 0.5, battery.Float("percentage"))
	r.navigate(Pose{})
	r.RunFor(6 * time.Second)
	assert.True(t, r.robot.Snapshot().Docked)
	assert.Greater(t, battery.Float("percentage"), 0.5)
	assert.EqualValues(t, charging, battery.Int("power_supply_status"))
	r.RunFor(time.Minute)
	assert.Equal(t, 1.0, battery.Float("percentage"))
}

func TestAnObstacleHoldsTheRobotUntilItGivesUp(t *testing.T) {
	r := newRig(t, Options{})
	require.NoError(t, r.robot.SetObstacle(1))
	id := r.navigate(Pose{X: 5})
	r.RunFor(5 * time.Second)
	assert.InDelta(t, 0.9, r.robot.Pose().X, 0.03)
	assert.Equal(t, ros.GoalExecuting, r.states[id])
	r.RunFor(patience)
	assert.Equal(t, Counts{Accepted: 1, Aborted: 1}, r.robot.Counts())
}

func TestBackup(t *testing.T) {
	goal := func(x, y float64, allowance time.Duration) rosmsg.Message {
		return rosmsg.Message{"target": rosmsg.Message{"x": x, "y": y}, "speed": 0.25, "time_allowance": allowance}
	}
	for name, c := range map[string]struct {
		goal  rosmsg.Message
		state ros.GoalState
		x     float64
	}{
		"positive":    {goal(0.3, 0, 0), ros.GoalSucceeded, -0.3},
		"negative":    {goal(-0.3, 0, time.Minute), ros.GoalSucceeded, -0.3},
		"sideways":    {goal(0.3, 1, 0), ros.GoalAborted, 0},
		"NaN":         {goal(math.NaN(), 0, 0), ros.GoalAborted, 0},
		"out of time": {goal(5, 0, time.Second), ros.GoalAborted, -0.25},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Options{})
			id := r.send("backup", c.goal)
			r.RunFor(3 * time.Second)
			assert.Equal(t, c.state, r.states[id])
			assert.InDelta(t, c.x, r.robot.Pose().X, tolerance)
		})
	}
	t.Run("a second goal aborts the first, then runs", func(t *testing.T) {
		r := newRig(t, Options{})
		first := r.send("backup", goal(5, 0, 0))
		r.RunFor(time.Second)
		second := r.send("backup", goal(0.1, 0, 0))
		r.RunFor(time.Second)
		assert.Equal(t, ros.GoalAborted, r.states[first])
		assert.Equal(t, ros.GoalSucceeded, r.states[second])
	})
	t.Run("beside a navigation it is an overlap", func(t *testing.T) {
		r := newRig(t, Options{})
		r.navigate(Pose{X: 5})
		r.RunFor(time.Second)
		id := r.send("backup", goal(5, 0, 0))
		r.RunFor(time.Second)
		r.cancel("backup", id)
		r.RunFor(time.Second)
		assert.Equal(t, Counts{Accepted: 2, Cancelled: 1, Running: 2, Overlaps: 1}, r.robot.Counts())
	})
}

func TestCommands(t *testing.T) {
	r := newRig(t, Options{Start: Pose{X: 1}})
	for _, line := range []string{"", " \r\n", "help", "Obstacle  0.5\r\n", "battery 0.1", "emergency ON", "leak 0.05", "accept_delay 1", "accept_delay off"} {
		require.NoError(t, r.robot.Command(line), line)
	}
	const want = `{"pose":{"x":1,"y":0,"yaw":0},"goal":null,"base":{"x":0,"y":0,"yaw":0},"obstacles":[{"x":1.75,"y":0,"radius":0.25}],
		"battery":0.1,"moving":false,"docked":false,"emergency":true}`
	for line, message := range map[string]string{
		"obstacle":        "obstacle takes one value: obstacle METRES|off",
		"obstacle 0,3":    `"0,3" is not a number such as 0.3`,
		"obstacle -1":     "0 or more, not -1",
		"obstacle nan":    "0 or more, not NaN",
		"battery 15":      "from 0 to 1, such as 0.15 for 15%, not 15",
		"battery off":     `"off" is not a number`,
		"emergency maybe": `"maybe" is neither on nor off`,
		"leak 1e300":      "from 0 to 3600 seconds",
		"fly away":        `there is no command "fly"; help lists them`,
	} {
		assert.ErrorContains(t, r.robot.Command(line), message)
	}
	snapshot, err := json.Marshal(r.robot.Snapshot())
	require.NoError(t, err)
	assert.JSONEq(t, want, string(snapshot))
	assert.Equal(t, Faults{LeakWithin: 50 * ms}, r.robot.opts.Faults)
}

func TestCommandTopics(t *testing.T) {
	r := newRig(t, Options{Start: Pose{X: 1}})
	publish := func(topic, typeName string, data any) {
		w, err := r.node.Advertise("/sim/"+topic, "std_msgs/msg/"+typeName, ros.Reliable)
		require.NoError(t, err)
		r.RunFor(time.Second)
		require.NoError(t, w.Write(rosmsg.Message{"data": data}))
		r.RunFor(time.Second)
	}
	publish("obstacle", "Float64", 0.3)
	publish("battery", "Float64", 0.1)
	publish("emergency", "Bool", true)
	s := r.robot.Snapshot()
	assert.Len(t, s.Obstacles, 1)
	assert.Equal(t, 0.1, s.Battery)
	assert.True(t, s.Emergency)
	publish("command", "String", "obstacle off")
	assert.Empty(t, r.robot.Snapshot().Obstacles)
}

func TestCloseStopsEverything(t *testing.T) {
	r := newRig(t, Options{})
	r.navigate(Pose{X: 5})
	r.RunFor(time.Second)
	require.NoError(t, r.robot.Close())
	pose := r.robot.Pose()
	r.RunFor(time.Second)
	assert.Equal(t, pose, r.robot.Pose())
	assert.False(t, r.clients["navigate_to_pose"].CanCancel())
}
