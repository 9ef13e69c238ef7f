// Package course is where the leaves are taking the robot: those that move it write here, and the obstacle conditions read.
// A leg is the stretch that one goal covers. The package may import corridor, bind, goals, bt and ros.
package course

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/corridor"
)

const (
	// coasting is how long a robot may roll on after its goal has ended, or its odometry say so.
	coasting = time.Second
	// arrivalRadius is how near a pose the robot counts as being there: twice Nav2's stock tolerance.
	arrivalRadius = 0.5
)

// Leg is what a goal and its feedback say of the robot's way.
type Leg struct {
	end       rosmsg.Message // a PoseStamped, or nil
	Direction float64        // 1 for straight ahead and -1 for straight back; 0 if the server decides
	turn      float64        // likewise, for a turn on the spot
	Remaining float64        // metres; infinite if that is not known
}

// Reader makes a leg of a goal and its latest feedback, which may be nil.
type Reader func(goal, feedback rosmsg.Message) Leg

// Readers has the action types that move the robot.
var Readers = map[string]Reader{
	"nav2_msgs/action/NavigateToPose": func(goal, feedback rosmsg.Message) Leg { return legTo(goal.Sub("pose"), feedback) },
	"nav2_msgs/action/NavigateThroughPoses": func(goal, feedback rosmsg.Message) Leg {
		poses := goal.Poses("poses")
		if len(poses) == 0 {
			return legTo(nil, nil)
		}
		return Leg{end: poses[0], Remaining: legTo(poses[len(poses)-1], feedback).Remaining}
	},
	"nav2_msgs/action/FollowPath": func(_, feedback rosmsg.Message) Leg {
		return Leg{Remaining: ifKnown(feedback.Float("distance_to_goal"))}
	},
	"nav2_msgs/action/BackUp": func(goal, feedback rosmsg.Message) Leg { return straightLeg(-1, goal, feedback) },
	"nav2_msgs/action/DriveOnHeading": func(goal, feedback rosmsg.Message) Leg {
		return straightLeg(math.Copysign(1, goal.Float("target.x")), goal, feedback)
	},
	"nav2_msgs/action/Spin": func(goal, _ rosmsg.Message) Leg {
		return Leg{turn: math.Copysign(1, goal.Float("target_yaw")), Remaining: math.Inf(1)}
	},
}

// legTo takes the longer of the navigator's distance and the straight one. The first is 0 until there is
// a plan, or else along the last goal's; the second may lead through a wall.
func legTo(end, feedback rosmsg.Message) Leg {
	remaining := feedback.Float("distance_remaining")
	here := feedback.Sub("current_pose")
	frame, unset := here.Text("header.frame_id"), position(here) == r3.Vec{}
	if frame == end.Text("header.frame_id") && frame != "" || frame == "" && !unset {
		remaining = max(remaining, r3.Norm(r3.Sub(position(end), position(here))), math.SmallestNonzeroFloat32)
	}
	return Leg{end: end, Remaining: ifKnown(remaining)}
}

func straightLeg(direction float64, goal, feedback rosmsg.Message) Leg {
	return Leg{Direction: direction, Remaining: math.Abs(goal.Float("target.x")) - feedback.Float("distance_traveled")}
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

// Mover is a leaf whose goals move this robot.
type Mover interface {
	// Moves reports whether it has a goal.
	Moves() bool
	// Current returns the leg of that goal.
	Current() Leg
	// Next returns the leg that it would send the robot on, if it is part of that tree and knows where to.
	Next(*bt.Tree) (Leg, bool)
	// Undecided reports whether it is part of that tree, which has yet to work out where to.
	Undecided(*bt.Tree) bool
}

// Tracker follows the movers of one node.
type Tracker struct {
	Goals      *goals.Dispatcher
	Movers     bind.List[Mover]
	Departures uint64 // counts the goals that have set the direction of travel

	started   []Mover // those that may have a goal, in the order in which they got it
	lastLeg   Leg     // of the last goal that moved the robot
	lastLegAt time.Time
}

// Starts takes a mover that is about to have a goal.
func (t *Tracker) Starts(m Mover) {
	t.started = append(slices.DeleteFunc(t.started, func(other Mover) bool { return !other.Moves() }), m)
}

// current returns the leg of a mover that has a goal. Only one tree runs at a time.
func (t *Tracker) current() (Leg, bool) {
	for _, m := range t.started {
		if m.Moves() {
			return m.Current(), true
		}
	}
	return Leg{}, false
}

// Course says where the robot is going: by its goal if that settles it, and else by its velocity and its rate of turn.
func (t *Tracker) Course(now time.Time, velocity r2.Vec, turn float64) corridor.Course {
	c := corridor.Course{Velocity: velocity, Turn: turn, Remaining: math.Inf(1), Driven: slices.ContainsFunc(t.Goals.Goals(), (*ledger.Goal).Wanted)}
	rollsOn := now.Sub(t.lastLegAt) < coasting
	leg, driving := t.current()
	if rollsOn && t.lastLeg.Direction < 0 && c.Reversing() { // which is over, and no course to take up again
		c.Velocity, c.Turn = r2.Vec{}, 0
	}
	if !driving {
		if rollsOn && !c.Standing() {
			c.Remaining = t.lastLeg.Remaining
		}
		return c
	}
	if !rollsOn || t.lastLeg.Direction >= 0 || leg.Direction != 0 { // or else the end of a reverse is still being waited out
		t.lastLeg, t.lastLegAt = leg, now
	}
	if c.Remaining = leg.Remaining; leg.Direction != 0 || leg.turn != 0 {
		c.Velocity, c.Turn = r2.Vec{X: leg.Direction}, leg.turn
	}
	return c
}

// Bearing is where a leg leads, for a robot that stands.
type Bearing uint8

// The bearings.
const (
	Ahead Bearing = iota // or there is no telling
	Here
	Away
)

// Bearing takes the robot's place from frames.
func (leg Leg) Bearing(frames *tf.Listener, baseFrame string) Bearing {
	if leg.Direction < 0 || leg.turn != 0 {
		return Away
	}
	toBase, err := frames.Lookup(baseFrame, leg.end.Text("header.frame_id"), tf.Latest)
	if err != nil {
		return Ahead
	}
	switch end := toBase.Apply(position(leg.end)); {
	case math.Hypot(end.X, end.Y) < arrivalRadius:
		return Here
	case end.X > math.Abs(end.Y):
		return Ahead
	}
	return Away
}

// MayTurnAway reports whether a tree has somewhere to send the robot, and none of the places that are known lies ahead.
func (t *Tracker) MayTurnAway(tree *bt.Tree, frames *tf.Listener, baseFrame string) (may bool) {
	for m := range t.Movers.All() {
		leg, known := m.Next(tree)
		if !known {
			may = may || m.Undecided(tree)
			continue
		}
		bearing := leg.Bearing(frames, baseFrame)
		if bearing == Ahead {
			return false
		}
		may = may || bearing == Away
	}
	return may
}
