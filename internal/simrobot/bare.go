package simrobot

import (
	"errors"
	"math"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file has the further servers that a navigator's stock trees call, for a robot that lacks its own navigator.

const planningTime = 20 * time.Millisecond

type bare struct {
	toPose, throughPoses, spin, wait server
	turned                           float64
}

func (b *bare) open(r *Robot) error {
	nothing := func() {}
	plan := func(s *server) work {
		return work{period: planningTime, inner: true, begin: nothing, cycle: s.plan, end: nothing}
	}
	errs := []error{
		b.toPose.serve(r, "compute_path_to_pose", "nav2_msgs/action/ComputePathToPose", plan(&b.toPose)),
		b.throughPoses.serve(r, "compute_path_through_poses", "nav2_msgs/action/ComputePathThroughPoses", plan(&b.throughPoses)),
		b.spin.serve(r, "spin", "nav2_msgs/action/Spin", work{period: behaviorPeriod, begin: func() { b.turned = 0 }, cycle: b.turn, end: r.brake}),
		b.wait.serve(r, "wait", "nav2_msgs/action/Wait", work{period: behaviorPeriod, begin: nothing, cycle: b.idle, end: nothing}),
	}
	for _, costmap := range []string{"local", "global"} {
		name := costmap + "_costmap/clear_entirely_" + costmap + "_costmap"
		service, err := r.node.Serve(name, "nav2_msgs/srv/ClearEntireCostmap", func(_ rosmsg.Message, reply func(rosmsg.Message)) { reply(nil) })
		if errs = append(errs, err); err == nil {
			r.owned = append(r.owned, service)
		}
	}
	return errors.Join(errs...)
}

func (s *server) plan() {
	if !s.goesOn() {
		return
	}
	r, goals := s.robot, s.current.Goal.Poses("goals")
	if goal := s.current.Goal.Sub("goal"); goal != nil {
		goals = append(goals, goal)
	}
	var poses []rosmsg.Message
	from := r.world.pose
	for _, goal := range goals {
		var leg []Pose
		to, ok := poseOf(goal)
		if ok {
			leg = r.world.plan(from, to)
		}
		if from = to; leg == nil {
			s.conclude(ros.GoalAborted, nil, "there is no way")
			return
		}
		for _, p := range leg {
			poses = append(poses, rosmsg.Message{"header": header(r.now(), mapFrame), "pose": p.message()})
		}
	}
	s.conclude(ros.GoalSucceeded, rosmsg.Message{"path": rosmsg.Message{"header": header(r.now(), mapFrame), "poses": poses}}, "")
}

func (b *bare) turn() {
	s := &b.spin
	if !s.goesOn() {
		return
	}
	r, dt, left := s.robot, behaviorPeriod.Seconds(), s.current.Goal.Float("target_yaw")-b.turned
	if !finite(left) || math.Abs(left) <= tolerance {
		s.conclude(ros.GoalSucceeded, nil, "")
		return
	}
	step := math.Copysign(min(math.Abs(left), r.opts.TurnRate*dt), left)
	b.turned += step
	r.drive(velocity{angular: step / dt}, behaviorPeriod)
	r.warn(s.current.Feedback(rosmsg.Message{"angular_distance_traveled": b.turned}))
}

func (b *bare) idle() {
	if s := &b.wait; s.goesOn() && s.elapsed() >= s.current.Goal.Duration("time") {
		s.conclude(ros.GoalSucceeded, nil, "")
	}
}
