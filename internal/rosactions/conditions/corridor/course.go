package corridor

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// Under these speeds, in m/s and rad/s, odometry is taken for noise.
const (
	leastSpeed    = 0.01
	leastOddSpeed = 0.02 // for any direction but ahead
	leastTurn     = 0.1
)

// maxSlack is how much nearer than expected a thing may be: more than a small lidar's noise.
const maxSlack = 0.05

// slack is maxSlack, but never so much that the robot could use it up and touch the thing.
func slack(gap float64) float64 { return min(maxSlack, gap/2) }

// Course is where a robot is going.
type Course struct {
	Velocity r2.Vec
	Turn     float64 // rad/s, anticlockwise
	// Remaining is how far it has left to go; infinite if that is not known.
	Remaining float64
	// Driven says that a goal is running, which a stop would interrupt.
	Driven bool
}

// Standing reports whether the robot neither drives nor turns.
func (c Course) Standing() bool { return !c.rolling() && !(math.Abs(c.Turn) >= leastTurn) }

// Reversing reports whether it drives backward.
func (c Course) Reversing() bool { return c.rolling() && c.Velocity.X < -math.Abs(c.Velocity.Y) }

func (c Course) rolling() bool {
	return c.Velocity.X >= leastSpeed || r2.Norm(c.Velocity) >= leastOddSpeed
}

// goesAhead reports whether it drives more ahead than any other way, or would.
func (c Course) goesAhead() bool { return c.heading().X > math.Sqrt2/2 }

// heading is the direction of travel. A robot that stands is expected to set off forward.
func (c Course) heading() r2.Vec {
	if !c.rolling() {
		return forward
	}
	return r2.Unit(c.Velocity)
}

// onCourse finds the nearest thing that the robot is driving into, short of its goal.
//
// A robot that steers may keep turning or straighten up, so only what both would hit counts. Either test
// alone stops it at door posts. The two agree on whatever is close, so a true collision course is never missed.
func (v *View) onCourse(c Course, limit float64) Sighting {
	l := v.lane(c.heading(), limit)
	if !c.rolling() && !c.Standing() {
		return v.atCorners(c.Turn, l.inset)
	}
	// The ring that the outline sweeps if the turn goes on.
	centre, inner, outer := r2.Vec{}, 0.0, math.Inf(1)
	if c.rolling() && math.Abs(c.Turn) > 1e-3 {
		centre = r2.Scale(1/c.Turn, leftOf(c.Velocity))
		inner, outer = v.outline.nearest(centre), v.outline.farthest(centre)
	}
	return v.inLane(l, func(p r2.Vec, gap float64) bool {
		radius := r2.Norm(r2.Sub(p, centre))
		return radius >= inner && radius <= outer && gap+slack(gap) < c.Remaining
	})
}
