package rosactions

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/conditions/corridor"
)

// This file tells the obstacle conditions where the leaves are taking the robot.

const (
	// coasting is how long a robot may roll on after its goal has ended, or its odometry say so.
	coasting = time.Second
	// arrivalRadius is how near a pose the robot counts as being there: twice Nav2's stock tolerance.
	arrivalRadius = 0.5
)

// leg is what a goal and its feedback say of the robot's way.
type leg struct {
	end       rosmsg.Message // a PoseStamped, or nil
	direction float64        // 1 for straight ahead and -1 for straight back; 0 if the server decides
	turn      float64        // likewise, for a turn on the spot
	remaining float64        // metres; infinite if that is not known
}

// legReader makes a leg of a goal and its latest feedback, which may be nil.
type legReader func(goal, feedback rosmsg.Message) leg

// legReaders has the action types that move the robot.
var legReaders = map[string]legReader{
	"nav2_msgs/action/NavigateToPose": func(goal, feedback rosmsg.Message) leg { return legTo(goal.Sub("pose"), feedback) },
	"nav2_msgs/action/NavigateThroughPoses": func(goal, feedback rosmsg.Message) leg {
		poses := goal.List("poses")
		if len(poses) == 0 {
			return legTo(nil, nil)
		}
		return leg{end: poses[0], remaining: legTo(poses[len(poses)-1], feedback).remaining}
	},
	"nav2_msgs/action/FollowPath": func(_, feedback rosmsg.Message) leg {
		return leg{remaining: ifKnown(feedback.Float("distance_to_goal"))}
	},
	"nav2_msgs/action/BackUp": func(goal, feedback rosmsg.Message) leg { return straightLeg(-1, goal, feedback) },
	"nav2_msgs/action/DriveOnHeading": func(goal, feedback rosmsg.Message) leg {
		return straightLeg(math.Copysign(1, goal.Float("target.x")), goal, feedback)
	},
	"nav2_msgs/action/Spin": func(goal, _ rosmsg.Message) leg {
		return leg{turn: math.Copysign(1, goal.Float("target_yaw")), remaining: math.Inf(1)}
	},
}

// legTo takes the longer of the navigator's distance and the straight one. The first is 0 until there is
// a plan, or else along the last goal's; the second may lead through a wall.
func legTo(end, feedback rosmsg.Message) leg {
	remaining := feedback.Float("distance_remaining")
	here := feedback.Sub("current_pose")
	frame, unset := here.Text("header.frame_id"), position(here) == r3.Vec{}
	if frame == end.Text("header.frame_id") && frame != "" || frame == "" && !unset {
		remaining = max(remaining, r3.Norm(r3.Sub(position(end), position(here))), math.SmallestNonzeroFloat32)
	}
	return leg{end: end, remaining: ifKnown(remaining)}
}

func straightLeg(direction float64, goal, feedback rosmsg.Message) leg {
	return leg{direction: direction, remaining: math.Abs(goal.Float("target.x")) - feedback.Float("distance_traveled")}
}

func ifKnown(distance float64) float64 {
	if distance > 0 {
		return distance
	}
	return math.Inf(1)
}

func position(pose rosmsg.Message) r3.Vec {
	return r3.Vec{X: pose.Float("pose.position.x"), Y: pose.Float("pose.position.y")}
}

// mover is a leaf whose goals move this robot.
type mover struct {
	*goalLeaf
	read legReader
	next *draft // of its own, so that looking at it hides no change from the leaf
}

func (m *mover) leg() leg { return m.read(m.sent, m.env.Goals.Feedback(m.goal)) }

// driver returns a mover that has a goal, or nil. Only one tree runs at a time.
func (e *Env) driver() *mover {
	for m := range e.movers.all {
		if m.goal != nil {
			return m
		}
	}
	return nil
}

// course says where the robot is going: by its goal if that settles it, and else by its odometry, which may be nil.
func (e *Env) course(o *odometry) corridor.Course {
	c := corridor.Course{Remaining: math.Inf(1), Driven: slices.ContainsFunc(e.Goals.Goals(), (*goals.Goal).Wanted)}
	c.Velocity, c.Turn = o.twist()
	now := e.Clock.Now()
	rollsOn := now.Sub(e.lastLegAt).Abs() < coasting
	driver := e.driver()
	if rollsOn && e.lastLeg.direction < 0 && c.Reversing() { // which is over, and no course to take up again
		c.Velocity, c.Turn = r2.Vec{}, 0
	}
	if driver == nil {
		if rollsOn && !c.Standing() {
			c.Remaining = e.lastLeg.remaining
		}
		return c
	}
	leg := driver.leg()
	if !rollsOn || e.lastLeg.direction >= 0 || leg.direction != 0 { // or else the end of a reverse is still being waited out
		e.lastLeg, e.lastLegAt = leg, now
	}
	if c.Remaining = leg.remaining; leg.direction != 0 || leg.turn != 0 {
		c.Velocity, c.Turn = r2.Vec{X: leg.direction}, leg.turn
	}
	return c
}

// turnsAway reports whether the robot would not go ahead, whichever of a tree's leaves moved it next.
func (e *Env) turnsAway(tree *bt.Tree, b *body) (away bool) {
	for _, m := range e.movers.in(tree) {
		if m.next.refresh(); m.next.err != nil || m.veto != nil { // which only makes room for the others
			continue
		}
		leg := m.read(m.next.message, nil)
		if leg.direction >= 0 && leg.turn == 0 {
			toBase, err := b.tf.Lookup(b.frame, leg.end.Text("header.frame_id"), tf.Latest)
			if err != nil {
				return false
			}
			end := toBase.Apply(position(leg.end))
			if math.Hypot(end.X, end.Y) < arrivalRadius {
				continue
			}
			if end.X > math.Abs(end.Y) {
				return false
			}
		}
		away = true
	}
	return away
}
