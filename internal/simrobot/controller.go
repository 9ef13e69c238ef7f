package simrobot

import (
	"math"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	followPathType   = "nav2_msgs/action/FollowPath"
	controllerPeriod = 50 * time.Millisecond
	// patience is how long a robot that cannot move keeps trying.
	patience = 10 * time.Second
	// tolerance is in metres and in radians.
	tolerance = 1e-3
	// lookahead is how far along its path, in metres, the robot aims.
	lookahead = 0.35
	// sharpTurn is the angle over which it turns on the spot.
	sharpTurn = 0.6
)

// controller serves follow_path by pure pursuit, and drives straight over the last stretch.
type controller struct {
	server
	movedAt time.Time
	path    []Pose // what is left of the current goal's; nil for a bad one
}

func (c *controller) open(r *Robot) error {
	return c.serve(r, "follow_path", followPathType, work{
		period: controllerPeriod, inner: true,
		begin: func() { c.movedAt, c.path = r.now(), pathOf(c.current.Goal) }, cycle: c.cycle, end: r.brake,
	})
}

func (c *controller) cycle() {
	if c.cancelRequested() {
		c.stop()
		return
	}
	if c.pending != nil {
		c.adoptPending()
		c.path = pathOf(c.current.Goal)
	}
	r := c.robot
	if c.path == nil {
		c.conclude(ros.GoalAborted, nil, "its path is not on the map")
		return
	}
	for len(c.path) > 1 && r.world.pose.DistanceTo(c.path[0]) < lookahead {
		c.path = c.path[1:]
	}
	target := c.path[len(c.path)-1]
	v := c.steer(c.path[0], len(c.path) == 1)
	switch {
	case v == velocity{}:
		c.conclude(ros.GoalSucceeded, nil, "")
		return
	case r.drive(v, controllerPeriod):
		c.movedAt = r.now()
	case r.now().Sub(c.movedAt) >= patience:
		c.conclude(ros.GoalAborted, nil, "the robot cannot move")
		return
	}
	r.warn(c.current.Feedback(rosmsg.Message{"distance_to_goal": r.world.pose.DistanceTo(target), "speed": r.world.velocity.linear}))
}

// steer drives to a pose of the path, and at the last turns to its heading. It is zero on arrival.
func (c *controller) steer(target Pose, last bool) velocity {
	pose, opts, dt := c.robot.world.pose, &c.robot.opts, controllerPeriod.Seconds()
	distance, heading := pose.DistanceTo(target), target.Yaw
	if distance > tolerance {
		heading = math.Atan2(target.Y-pose.Y, target.X-pose.X)
	}
	turn := wrap(heading - pose.Yaw)
	switch {
	case !last && math.Abs(turn) < sharpTurn:
		return velocity{linear: opts.Speed, angular: 2 * opts.Speed * math.Sin(turn) / distance}
	case !last, math.Abs(turn) > opts.TurnRate*dt:
		return velocity{angular: math.Copysign(opts.TurnRate, turn)}
	case distance > tolerance:
		return velocity{linear: min(opts.Speed, distance/dt), angular: turn / dt}
	case math.Abs(turn) > tolerance:
		return velocity{angular: turn / dt}
	}
	return velocity{}
}

func pathOf(goal rosmsg.Message) (path []Pose) {
	for _, m := range goal.List("path.poses") {
		p, ok := poseOf(m)
		if !ok {
			return nil
		}
		path = append(path, p)
	}
	return path
}

// drive commands a velocity for a time, and reports whether the robot moved.
func (r *Robot) drive(v velocity, d time.Duration) bool {
	r.warn(r.topics.cmdVel.Write(v.message()))
	return r.world.move(v, d, r.opts.Drain)
}

func (r *Robot) brake() { r.drive(velocity{}, 0) }
