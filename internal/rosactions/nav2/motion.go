package nav2

import (
	"fmt"
	"math"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/conditions"
)

// hardestBraking is in metres a second squared. A robot that slows down faster has hit something.
const hardestBraking = 10

func (s *Set) motionConditions() []bt.Spec {
	return []bt.Spec{{
		Name: "IsStuck", Kind: bt.KindCondition, New: s.isStuck,
		Doc: "Succeeds when odometry shows a jolt, as in Nav2: the forward speed has dropped by over 10 m/s² from one message to the next. A jolt between two ticks is not lost.",
	}, {
		Name: "IsStopped", Kind: bt.KindCondition, New: s.isStopped, Returns: bt.Also(bt.Running),
		Doc: "Succeeds when the robot has stood still for a time, as in Nav2. It is RUNNING until then, and fails if the robot moves or its odometry is silent.",
		Ports: []bt.Port{
			{Name: "velocity_threshold", Type: amount, Default: "0.01", Doc: "What each velocity must stay under, in metres or radians a second."},
			{Name: "duration_stopped", Type: bt.Uint, Default: "1000", Doc: "For how long, in milliseconds."},
		},
	}}
}

// awaitOdometry opens the topic, and has the tree's first tick wait for it.
func (s *Set) awaitOdometry(o *bt.Opening) *conditions.Odometry {
	odometry := s.Conditions.Odometry(o, s.Settings.OdomTopic)
	s.Inputs.Await(o, s.Settings.OdomTopic, func() bool { return odometry.Recent() == nil })
	return odometry
}

func silent(n *bt.Node, o *conditions.Odometry) bt.Status {
	return n.Fail("there is no odometry on " + o.Name())
}

func (s *Set) isStuck(c *bt.Config) (bt.Behavior, error) {
	var odometry *conditions.Odometry
	c.OnOpen(func(o *bt.Opening) { odometry = s.awaitOdometry(o) })
	var judged time.Duration // the stamp of the last message
	return bt.Func(func(n *bt.Node) bt.Status {
		recent := odometry.Recent()
		if len(recent) == 0 {
			return silent(n, odometry)
		}
		last, since := len(recent)-1, judged
		judged = recent[last].Stamp
		for i := last; i > 0 && (i == last || recent[i].Stamp > since); i-- {
			before, after := recent[i-1], recent[i]
			if braking := (before.Velocity.X - after.Velocity.X) / (after.Stamp - before.Stamp).Seconds(); braking > hardestBraking {
				n.Say(fmt.Sprintf("the robot slowed down at %.0f m/s²", braking))
				return bt.Success
			}
		}
		return n.Fail("odometry shows no jolt")
	}), nil
}

func (s *Set) isStopped(c *bt.Config) (bt.Behavior, error) {
	threshold, duration := bt.Input[float64](c, "velocity_threshold"), bt.Input[int](c, "duration_stopped")
	var odometry *conditions.Odometry
	c.OnOpen(func(o *bt.Opening) { odometry = s.awaitOdometry(o) })
	var timer bt.Timer
	var began time.Time
	return bt.Func(func(n *bt.Node) bt.Status {
		if n.Status() != bt.Running {
			began = n.Now()
			timer.Start(n, time.Duration(duration.Must(n))*time.Millisecond)
		}
		recent := odometry.Recent()
		if len(recent) == 0 {
			return silent(n, odometry)
		}
		for i, m := range recent {
			counts := i == len(recent)-1 || m.At.After(began)
			if counts && max(math.Abs(m.Velocity.X), math.Abs(m.Velocity.Y), math.Abs(m.Turn)) >= threshold.Must(n) {
				return n.Fail("the robot is moving")
			}
		}
		if timer.Expired(n) {
			return bt.Success
		}
		n.Say("the robot has not stood still for long enough")
		return bt.Running
	}), nil
}
