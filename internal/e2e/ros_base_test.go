//go:build cgo && integration

package e2e

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const (
	basePeriod = 40 * time.Millisecond
	// rangeNoise is the standard deviation of a small lidar, in metres.
	rangeNoise = 0.01
)

// base is a robot on a floor, with no server of its own. It has no watchdog
// either, so it keeps the last velocity that it was given, and nothing keeps it out of a wall.
type base struct {
	h    *rosWorld
	node *ros.Node
	loop *loop.Real

	scan, battery, emergency *ros.TopicWriter
	floor                    simrobot.Floor
	obstacle                 simrobot.Obstacle
	state                    baseState
	commands                 []command
}

// command is a forward velocity that the base was given.
type command struct {
	at    time.Time
	speed float64
}

type baseState struct {
	simrobot.Pose
	speed, turn float64
	charge      float64
	charging    bool
	mast        bool    // the lidar sees a part of the robot, 0.19 m ahead of its centre
	leastRoom   float64 // between its edge and anything else, so far
}

func (s baseState) moving() bool { return s.speed != 0 || s.turn != 0 }

// base puts a robot on its charger.
func (h *rosWorld) base(floor simrobot.Floor) *base {
	floor.Obstacles = slices.Clone(floor.Obstacles)
	b := &base{h: h, floor: floor, state: baseState{Pose: floor.Base, charge: 0.9, leastRoom: math.Inf(1)}}
	b.node, b.loop = h.node("base")
	b.scan = b.advertise("scan", "sensor_msgs/msg/LaserScan", ros.SensorData)
	b.battery = b.advertise("battery_state", "sensor_msgs/msg/BatteryState", ros.Reliable)
	b.emergency = b.advertise("emergency_stop", "std_msgs/msg/Bool", ros.Latched)
	b.subscribe("cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable, func(m rosmsg.Message) {
		b.state.speed, b.state.turn = m.Float("linear.x"), m.Float("angular.z")
		b.commands = append(b.commands, command{time.Now(), b.state.speed})
	})
	b.setEmergency(false)
	b.loop.Do(func() { loop.Every(b.loop, 100*time.Millisecond, b.sense) })
	return b
}

func (b *base) advertise(name, typeName string, qos ros.QoS) (writer *ros.TopicWriter) {
	var err error
	b.loop.Do(func() { writer, err = b.node.Advertise(name, typeName, qos) })
	require.NoError(b.h.t, err)
	return writer
}

func (b *base) subscribe(name, typeName string, qos ros.QoS, receive func(rosmsg.Message)) {
	var err error
	b.loop.Do(func() { _, err = b.node.Subscribe(name, typeName, qos, receive) })
	require.NoError(b.h.t, err)
}

func (b *base) write(topic *ros.TopicWriter, m rosmsg.Message) { assert.NoError(b.h.t, topic.Write(m)) }

func (b *base) sense() {
	scan := b.floor.Scan(time.Now(), b.state.Pose)
	ranges := scan["ranges"].([]float32)
	for i := range ranges {
		ranges[i] += float32(rand.NormFloat64() * rangeNoise)
	}
	if b.state.mast {
		ranges[90] = 0.09
	}
	b.write(b.scan, scan)
	status := map[bool]uint8{true: 1, false: 2}[b.state.charging]
	b.write(b.battery, rosmsg.Message{"percentage": b.state.charge, "present": true, "power_supply_status": status})
}

// localize sets the wheels rolling and says where they are. Among walls, the map frame is left to AMCL.
func (b *base) localize() {
	tf := b.advertise("/tf", "tf2_msgs/msg/TFMessage", ros.Reliable)
	fixed := b.advertise("/tf_static", "tf2_msgs/msg/TFMessage", ros.Latched)
	odom := b.advertise("odom", "nav_msgs/msg/Odometry", ros.Reliable)
	b.loop.Do(func() {
		frames := slices.DeleteFunc(b.floor.StaticFrames(time.Now()).List("transforms"), func(m rosmsg.Message) bool {
			return m.Text("header.frame_id") == "map" && len(b.floor.Walls) > 0
		})
		b.write(fixed, rosmsg.Message{"transforms": frames})
		loop.Every(b.loop, basePeriod, func() {
			s, dt := &b.state, basePeriod.Seconds()
			s.X, s.Y, s.Yaw = s.X+s.speed*math.Cos(s.Yaw)*dt, s.Y+s.speed*math.Sin(s.Yaw)*dt, s.Yaw+s.turn*dt
			s.leastRoom = min(s.leastRoom, b.floor.Clearance(s.Pose)-b.floor.Radius)
			b.write(tf, simrobot.MovingFrames(time.Now(), s.Pose))
			b.write(odom, simrobot.Odometry(time.Now(), s.Pose, s.speed, s.turn))
		})
	})
}

func (b *base) now() (s baseState) {
	b.loop.Do(func() { s = b.state })
	return s
}

// setObstacle has someone stand that far ahead of the lidar, or with 0 leave. The next scan shows it.
func (b *base) setObstacle(metres float64) {
	b.loop.Do(func() {
		if b.floor.Remove(b.obstacle); metres > 0 {
			b.obstacle = b.floor.Ahead(b.state.Pose, metres, 0.2)
			b.floor.Obstacles = append(b.floor.Obstacles, b.obstacle)
		}
	})
}

func (b *base) setCharge(share float64) { b.loop.Do(func() { b.state.charge = share; b.sense() }) }

func (b *base) setCharging(on bool) { b.loop.Do(func() { b.state.charging = on }) }

func (b *base) setEmergency(on bool) {
	b.loop.Do(func() { b.write(b.emergency, rosmsg.Message{"data": on}) })
}
