package simrobot

import (
	"fmt"
	"math"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

// Lengths, in metres.
const (
	dockRadius = 0.3
	mapRadius  = 1e6
)

// Pose is a place and heading in the map frame, in metres and radians.
type Pose struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Yaw float64 `json:"yaw"`
}

func (p Pose) String() string { return fmt.Sprintf("(%.2f, %.2f)", p.X, p.Y) }

// DistanceTo is the straight-line distance to q.
func (p Pose) DistanceTo(q Pose) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

func (p Pose) ahead(distance float64) Pose { return p.carrying(Pose{X: distance}) }

// carrying returns where a part is that sits at q on something at p.
func (p Pose) carrying(q Pose) Pose {
	sin, cos := math.Sincos(p.Yaw)
	return Pose{X: p.X + q.X*cos - q.Y*sin, Y: p.Y + q.X*sin + q.Y*cos, Yaw: p.Yaw + q.Yaw}
}

// message is the pose as a geometry_msgs/Pose.
func (p Pose) message() rosmsg.Message {
	return rosmsg.Message{
		"position":    rosmsg.Message{"x": p.X, "y": p.Y},
		"orientation": rosmsg.Message{"z": math.Sin(p.Yaw / 2), "w": math.Cos(p.Yaw / 2)},
	}
}

// poseOf reads a geometry_msgs/PoseStamped, and reports whether it is a place on the map.
func poseOf(m rosmsg.Message) (Pose, bool) {
	p := Pose{
		X: m.Float("pose.position.x"), Y: m.Float("pose.position.y"),
		Yaw: wrap(2 * math.Atan2(m.Float("pose.orientation.z"), m.Float("pose.orientation.w"))),
	}
	frame := m.Text("header.frame_id")
	return p, p.DistanceTo(Pose{}) <= mapRadius && finite(p.Yaw) && (frame == mapFrame || frame == odomFrame)
}

// velocity is in m/s forward and rad/s to the left.
type velocity struct{ linear, angular float64 }

// message is the velocity as a geometry_msgs/Twist.
func (v velocity) message() rosmsg.Message {
	return rosmsg.Message{"linear": rosmsg.Message{"x": v.linear}, "angular": rosmsg.Message{"z": v.angular}}
}

// world is the physical state.
type world struct {
	Floor
	obstacle, person Obstacle // the last that were put on the floor
	changes          int      // to the floor's obstacles

	pose      Pose
	velocity  velocity
	battery   float64
	emergency bool
}

func (w *world) docked() bool {
	return w.velocity == velocity{} && w.pose.DistanceTo(w.Base) <= dockRadius
}

// move drives for a time, and reports whether it could: a wall, an obstacle or a flat battery holds the robot.
func (w *world) move(v velocity, d time.Duration, drain float64) bool {
	step := v.linear * d.Seconds()
	next := Pose{X: w.pose.X, Y: w.pose.Y, Yaw: wrap(w.pose.Yaw + v.angular*d.Seconds())}.ahead(step)
	if w.battery == 0 || w.Clearance(next) < min(w.Radius, w.Clearance(w.pose)) {
		w.velocity = velocity{}
		return false
	}
	w.velocity, w.pose = v, next
	w.battery = max(0, w.battery-drain*math.Abs(step))
	return true
}

// wrap brings an angle into -π..π.
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
