package conditions

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

// odometryLife is how long a velocity counts.
const odometryLife = time.Second

// odometry is the last message of a nav_msgs/Odometry topic. It is read only when a scan comes, so it is held until then.
type odometry struct {
	*ros.Subscription
	clock  bt.Clock
	name   string
	seen   []byte
	seenAt time.Time // on the trees' clock; at first, when the topic was opened
}

func (s *Set) readOdometry(opening *bt.Opening, topic string) *odometry {
	node := s.inputs.Node
	return s.odometries.Take(opening, node, topic, "", func(name string) (o *odometry, err error) {
		o = &odometry{clock: s.inputs.Clock, name: name, seenAt: s.inputs.Clock.Now()}
		o.Subscription, err = node.SubscribeRaw(topic, "nav_msgs/msg/Odometry", ros.QoS{BestEffort: true, Depth: 1}, func(m ros.Sample) {
			o.seen, o.seenAt = m.Data, o.clock.Now()
		})
		if err == nil {
			o.Hold(true)
		}
		return o, err
	})
}

// Speed returns what reads the robot's speed from a topic, for as long as a tree is open. That is 0 unless it is known.
func (s *Set) Speed(opening *bt.Opening, topic string) func() float64 {
	o := s.readOdometry(opening, topic)
	return func() float64 {
		velocity, _ := o.twist()
		return r2.Norm(velocity)
	}
}

// twist returns the robot's velocity and its rate of turn, which are zero unless they are known.
func (o *odometry) twist() (velocity r2.Vec, turn float64) {
	if o == nil || o.silence() > odometryLife || o.seen == nil {
		return velocity, 0
	}
	r := rosmsg.NewReader(o.seen)
	r.Header()
	r.Frame()
	for range 7 + 36 { // the pose and its covariance
		r.Float64()
	}
	x, y, _, _, _, turn := r.Float64(), r.Float64(), r.Float64(), r.Float64(), r.Float64(), r.Float64()
	if r.Err() != nil || !(math.Abs(x)+math.Abs(y)+math.Abs(turn) < math.MaxFloat32) {
		return velocity, 0
	}
	return r2.Vec{X: x, Y: y}, turn
}

// silence is how long ago a new message was last found.
func (o *odometry) silence() time.Duration {
	o.Collect()
	return o.clock.Now().Sub(o.seenAt)
}

func (o *odometry) caveat() string {
	if o.silence() <= inputs.DiscoveryGrace {
		return ""
	}
	return o.name + " is silent, so the robot is taken to drive straight ahead; set odom_topic if its odometry has another name"
}
