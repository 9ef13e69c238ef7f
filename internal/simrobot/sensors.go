package simrobot

import (
	"math"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const sensorPeriod = 100 * time.Millisecond

// The values of sensor_msgs/BatteryState.power_supply_status.
const (
	charging uint8 = iota + 1
	discharging
	_
	full
)

// topics is what the robot publishes.
type topics struct {
	scan, battery, odom, emergency, cmdVel, counts *ros.TopicWriter
	tf, staticTF, footprint                        *ros.TopicWriter // nil without TF
}

func (r *Robot) hasTF() bool { return r.world.mounted() || r.opts.NoNavigator }

func (t *topics) open(r *Robot) error {
	type topic struct {
		writer         **ros.TopicWriter
		name, typeName string
		qos            ros.QoS
	}
	list := []topic{
		{&t.scan, "scan", "sensor_msgs/msg/LaserScan", ros.SensorData},
		{&t.battery, "battery_state", "sensor_msgs/msg/BatteryState", ros.Reliable},
		{&t.odom, "odom", "nav_msgs/msg/Odometry", ros.Reliable},
		{&t.emergency, "emergency_stop", "std_msgs/msg/Bool", ros.Latched},
		{&t.cmdVel, "cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable},
		{&t.counts, "~/counts", "std_msgs/msg/String", ros.Latched},
	}
	if r.hasTF() {
		list = append(list,
			topic{&t.tf, "tf", "tf2_msgs/msg/TFMessage", ros.Reliable}, topic{&t.staticTF, "tf_static", "tf2_msgs/msg/TFMessage", ros.Latched},
			topic{&t.footprint, "local_costmap/published_footprint", "geometry_msgs/msg/PolygonStamped", ros.Reliable})
	}
	for _, topic := range list {
		writer, err := r.node.Advertise(topic.name, topic.typeName, topic.qos)
		if err != nil {
			return err
		}
		*topic.writer, r.owned = writer, append(r.owned, writer)
	}
	if r.hasTF() {
		return t.staticTF.Write(r.world.StaticFrames(r.now()))
	}
	return nil
}

func (r *Robot) startSensing() {
	r.stopSense = loop.Every(r.node.Loop, sensorPeriod, func() {
		if w := &r.world; w.docked() {
			w.battery = min(1, w.battery+r.opts.ChargeRate*sensorPeriod.Seconds())
		}
		r.publishOdometry()
		r.publishScan()
		r.publishBattery()
		if r.Counts() != r.published {
			r.publishCounts() // a duplicate id raises no event
		}
	})
}

func (r *Robot) publishScan() {
	if !r.opts.Faults.SilentScan && r.topics.scan.Subscribers() > 0 {
		r.warn(r.topics.scan.Write(r.world.Scan(r.now(), r.world.pose)))
	}
}

func (r *Robot) publishBattery() {
	if r.topics.battery.Subscribers() == 0 {
		return
	}
	status, unmeasured := discharging, math.NaN()
	if r.world.docked() {
		if status = charging; r.world.battery == 1 {
			status = full
		}
	}
	r.warn(r.topics.battery.Write(rosmsg.Message{
		"header": header(r.now(), bodyFrame), "present": true, "power_supply_status": status,
		"percentage": r.world.battery, "voltage": 21 + 4.2*r.world.battery,
		"temperature": unmeasured, "current": unmeasured, "charge": unmeasured, "capacity": unmeasured, "design_capacity": unmeasured,
	}))
}

func (r *Robot) publishOdometry() {
	w, now := &r.world, r.now()
	if r.topics.odom.Subscribers() > 0 {
		r.warn(r.topics.odom.Write(Odometry(now, w.pose, w.velocity.linear, w.velocity.angular)))
	}
	if r.hasTF() {
		r.warn(r.topics.tf.Write(MovingFrames(now, w.pose)))
		r.warn(r.topics.footprint.Write(w.footprint(now, w.pose)))
	}
}

func (r *Robot) publishEmergency() {
	r.warn(r.topics.emergency.Write(rosmsg.Message{"data": r.world.emergency}))
}
