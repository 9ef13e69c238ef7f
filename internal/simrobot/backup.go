package simrobot

import (
	"math"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const behaviorPeriod = 100 * time.Millisecond

// backup serves Nav2's BackUp behavior. As in Nav2, nothing keeps it from driving while the controller does.
type backup struct {
	server
	travelled float64
}

func (b *backup) open(r *Robot) error {
	return b.serve(r, "backup", "nav2_msgs/action/BackUp", work{
		period: behaviorPeriod, begin: func() { b.travelled = 0 }, cycle: b.cycle, end: r.brake,
	})
}

func (b *backup) cycle() {
	goal, dt := b.current.Goal, behaviorPeriod.Seconds()
	// Whatever the signs, it goes backward.
	left, speed := math.Abs(goal.Float("target.x"))-b.travelled, math.Abs(goal.Float("speed"))
	step, allowance := min(speed*dt, left), goal.Duration("time_allowance")
	result := rosmsg.Message{"total_elapsed_time": rosmsg.Span(b.elapsed())}
	switch {
	case !b.goesOn():
	case goal.Float("target.y") != 0 || goal.Float("target.z") != 0 || !finite(left+speed):
		b.conclude(ros.GoalAborted, result, "it backs up only along x, by a finite distance and speed")
	case left <= tolerance:
		b.conclude(ros.GoalSucceeded, result, "at "+b.robot.world.pose.String())
	case allowance > 0 && b.elapsed() > allowance:
		b.conclude(ros.GoalAborted, result, "its time allowance ran out")
	case !b.robot.drive(velocity{linear: -step / dt}, behaviorPeriod):
		b.conclude(ros.GoalAborted, result, "the robot cannot move")
	default:
		b.travelled += step
		b.robot.warn(b.current.Feedback(rosmsg.Message{"distance_traveled": b.travelled}))
	}
}
