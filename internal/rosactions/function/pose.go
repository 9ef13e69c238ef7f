package function

import (
	"cmp"
	"math"
	"sync"

	"gonum.org/v1/gonum/num/quat"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

// Pose is a PoseStamped as a function sees it. The angles turn about the fixed axes x, y and z, in that order.
type Pose struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Yaw   float64 `json:"yaw"`
	Frame string  `json:"frame"`
	Z     float64 `json:"z"`
	Roll  float64 `json:"roll"`
	Pitch float64 `json:"pitch"`
	Stamp float64 `json:"stamp"` // seconds since 1970
}

var poseStamped = sync.OnceValue(func() *rosmsg.Field {
	typ, _ := rosmsg.Embedded().Message("geometry_msgs/msg/PoseStamped") // which is built in
	whole, _ := typ.Field("")
	return whole
})

func readPose(v bt.Value, frame string) (any, error) {
	p, err := PoseOf(v)
	p.Frame = cmp.Or(p.Frame, frame)
	return p, err
}

// PoseOf takes whatever a goal would for a pose.
func PoseOf(v bt.Value) (Pose, error) {
	converted, err := poseStamped().Convert(v.Exact())
	if err != nil {
		return Pose{}, err
	}
	m := converted.(rosmsg.Message)
	at, o := m.Sub("pose.position"), m.Sub("pose.orientation")
	p := Pose{X: at.Float("x"), Y: at.Float("y"), Z: at.Float("z"), Frame: m.Text("header.frame_id"), Stamp: m.Duration("header.stamp").Seconds()}
	p.setAngles(o.Float("x"), o.Float("y"), o.Float("z"), o.Float("w"))
	return p, nil
}

// setAngles goes by the half sum and the half difference of yaw and roll. Those stay well defined at
// a pitch of a right angle, where a gripper often is, and the quaternion need not have the length 1.
func (p *Pose) setAngles(x, y, z, w float64) {
	if x == 0 && y == 0 {
		p.Yaw = math.Remainder(2*math.Atan2(z, w), 2*math.Pi)
		return
	}
	sum, difference := math.Atan2(z+x, w-y), math.Atan2(z-x, w+y)
	p.Pitch = 2*math.Atan2(math.Hypot(w+y, z-x), math.Hypot(w-y, z+x)) - math.Pi/2
	p.Yaw, p.Roll = math.Remainder(sum+difference, 2*math.Pi), math.Remainder(sum-difference, 2*math.Pi)
}

func (p Pose) message() map[string]any {
	q := quat.Mul(quat.Exp(quat.Number{Kmag: p.Yaw / 2}), quat.Mul(quat.Exp(quat.Number{Jmag: p.Pitch / 2}), quat.Exp(quat.Number{Imag: p.Roll / 2})))
	return map[string]any{
		"header": map[string]any{"frame_id": p.Frame, "stamp": map[string]any(rosmsg.Span(Duration(p.Stamp)))},
		"pose": map[string]any{
			"position":    map[string]any{"x": p.X, "y": p.Y, "z": p.Z},
			"orientation": map[string]any{"x": q.Imag, "y": q.Jmag, "z": q.Kmag, "w": q.Real},
		},
	}
}
