package conditions

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

const (
	// odometryLife is how long a velocity counts.
	odometryLife = time.Second
	// odometrySpan is how far back, by their stamps, messages are kept. Nav2 takes its mean speed over as long.
	odometrySpan = 300 * time.Millisecond
	// odometryDepth covers that span at 100 Hz.
	odometryDepth = 32
)

// Odometry is the last messages of a nav_msgs/Odometry topic. They are held until somebody asks, so that they wake nothing.
type Odometry struct {
	*ros.Subscription
	clock  bt.Clock
	name   string
	recent []Motion  // the oldest first; none after an unusable message
	seenAt time.Time // on the trees' clock; at first, when the topic was opened
}

// Motion is what one message says.
type Motion struct {
	Velocity r2.Vec
	Turn     float64
	Stamp    time.Duration
	At       time.Time // when it arrived, on the trees' clock
}

// Odometry reads a topic for as long as a tree is open.
func (s *Set) Odometry(opening *bt.Opening, topic string) *Odometry {
	node := s.inputs.Node
	return s.odometries.Take(opening, node, topic, "", func(name string) (o *Odometry, err error) {
		o = &Odometry{clock: s.inputs.Clock, name: name, seenAt: s.inputs.Clock.Now()}
		o.Subscription, err = node.SubscribeRaw(topic, "nav_msgs/msg/Odometry", ros.QoS{BestEffort: true, Depth: odometryDepth}, o.add)
		if err == nil {
			o.Hold(true)
		}
		return o, err
	})
}

func (o *Odometry) add(m ros.Sample) {
	o.seenAt = o.clock.Now()
	r := rosmsg.NewReader(m.Data)
	stamp, _ := r.Header()
	r.Frame()
	for range 7 + 36 { // the pose and its covariance
		r.Float64()
	}
	x, y, _, _, _, turn := r.Float64(), r.Float64(), r.Float64(), r.Float64(), r.Float64(), r.Float64()
	if r.Err() != nil || !(math.Abs(x)+math.Abs(y)+math.Abs(turn) < math.MaxFloat32) {
		o.recent = o.recent[:0]
		return
	}
	o.recent = slices.Delete(o.recent, 0, max(0, len(o.recent)+1-odometryDepth))
	o.recent = slices.DeleteFunc(o.recent, func(old Motion) bool { return old.Stamp >= stamp || stamp-old.Stamp > odometrySpan })
	o.recent = append(o.recent, Motion{r2.Vec{X: x, Y: y}, turn, stamp, o.seenAt.Add(-m.Held)})
}

// Name returns the topic's resolved name.
func (o *Odometry) Name() string { return o.name }

// Recent returns the motions of the last 0.3 s, the oldest first, or none if the topic is silent. They are good until the next call.
func (o *Odometry) Recent() []Motion {
	if o.Collect(); len(o.recent) == 0 || o.clock.Now().Sub(o.recent[len(o.recent)-1].At) > odometryLife {
		return nil
	}
	return o.recent
}

// Speed is the length of the mean of the recent velocities, and 0 if there are none.
func (o *Odometry) Speed() float64 {
	recent := o.Recent()
	var sum r2.Vec
	for _, m := range recent {
		sum = r2.Add(sum, m.Velocity)
	}
	return r2.Norm(sum) / float64(max(len(recent), 1))
}

// twist returns the robot's velocity and its rate of turn, which are zero unless they are known.
func (o *Odometry) twist() (velocity r2.Vec, turn float64) {
	if o == nil || o.silence() > odometryLife || len(o.recent) == 0 {
		return velocity, 0
	}
	last := o.recent[len(o.recent)-1]
	return last.Velocity, last.Turn
}

// silence is how long ago a new message was last found.
func (o *Odometry) silence() time.Duration {
	o.Collect()
	return o.clock.Now().Sub(o.seenAt)
}

func (o *Odometry) caveat() string {
	if o.silence() <= inputs.DiscoveryGrace {
		return ""
	}
	return o.name + " is silent, so the robot is taken to drive straight ahead; set odom_topic if its odometry has another name"
}
