package corridor

import "math"

// Rule says what counts as an obstacle.
type Rule struct {
	// Distance is the limit, and Clear the one that ends a stop.
	Distance, Clear float64
	// FieldOfView, unless it is 0, is a fixed sector to watch in place of the corridor.
	FieldOfView float64
}

// Verdict is what a Watch makes of one view.
type Verdict struct {
	Sighting
	Limit float64
	// Blocked says that the thing is in the way. One under the limit is not, if it has been excused.
	Blocked bool
	// Blind says that the view proves nothing, in which case the rest means nothing.
	Blind     bool
	Reversing bool
}

// Watch follows one robot from scan to scan. The zero value is ready.
//
// A robot that comes to rest often faces something that was never in its way: the wall behind its charger, or
// a corner that it was steering round. That thing is excused for as long as the robot comes no nearer, so it can leave.
type Watch struct {
	course  Course   // during a stop, the one that was stopped
	ahead   Sighting // in the latest view
	excused Sighting // zero for nothing
}

// Judge takes the next view. stopped says that the last verdict has stopped the robot.
func (w *Watch) Judge(v *View, rule Rule, course Course, stopped bool) Verdict {
	// A stopped robot would take up its course again, so that is the one to watch. One that was only being
	// pushed, or driven by hand, has none to take up.
	if !stopped || !w.course.Driven && !w.course.Standing() {
		w.course = course
	}
	verdict, clear := Verdict{Limit: rule.Distance}, max(rule.Distance, rule.Clear)
	if stopped {
		verdict.Limit = clear
	}
	if rule.FieldOfView > 0 {
		w.ahead = v.inSector(rule.FieldOfView)
		verdict.Sighting, verdict.Blind = w.ahead, w.ahead.useful == 0
	} else {
		w.ahead = v.inLane(v.lane(forward, rule.Distance), nil)
		verdict.Sighting, verdict.Reversing = v.onCourse(w.course, rule.Distance), w.course.Reversing()
		// A lidar that faces elsewhere is not blind: another may watch the front.
		verdict.Blind = w.ahead.aimed > 0 && w.ahead.useful == 0 && !verdict.Reversing
	}
	if verdict.Blind = verdict.Blind || !v.works && !verdict.TooClose; verdict.Blind {
		return verdict
	}

	near := under(verdict.Distance, verdict.Limit)
	switch {
	case !under(w.ahead.Distance, clear):
		w.excused = Sighting{}
	case !near && w.ahead.Distance < verdict.Distance:
		w.excused = w.ahead
	}
	allowed := slack(w.excused.gap)
	if stopped {
		allowed /= 2
	}
	goesAhead := rule.FieldOfView > 0 || w.course.heading().X > math.Sqrt2/2
	verdict.Blocked = near && (!goesAhead || w.excused.gap == 0 || verdict.Distance < w.excused.Distance-allowed)
	return verdict
}

// Excuse lets the robot set off although something is ahead, provided that it comes no nearer.
func (w *Watch) Excuse() {
	if w.excused = w.ahead; math.IsInf(w.ahead.Distance, 1) {
		w.excused = Sighting{}
	}
}

// Excusing reports whether something ahead is being excused.
func (w *Watch) Excusing() bool { return w.excused.gap > 0 }

// Idle reports whether the robot was standing, with no goal, when it was last free to move.
func (w *Watch) Idle() bool { return !w.course.Driven && w.course.Standing() }

// under compares as the message's float32s do.
func under(distance, limit float64) bool { return float32(distance) < float32(limit) }
