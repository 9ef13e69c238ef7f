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

const (
	// dropout is how many scans in a row a thing may give no echo, as dark cloth can, and still be taken to be there.
	dropout = 3
	// leastGap is how near to a thing a robot may be and still try to steer round it.
	leastGap = 0.1
)

// Watch follows one robot from scan to scan. The zero value is ready.
//
// A robot that comes to rest often faces something that was never in its way: the wall behind its charger, or
// a corner that it was steering round. That thing is excused for as long as the robot comes no nearer, so it can leave.
type Watch struct {
	course  Course   // during a stop, the one that was stopped
	ahead   Sighting // in the latest view
	excused Sighting // zero for nothing
	last    Verdict
	missed  int // scans in a row in which what stopped the robot gave no echo

	// Each try can bring the robot a little nearer, so they are counted until the way has been clear.
	tries    int
	released bool
}

// Judge takes the next view. stopped says that the last verdict has stopped the robot.
func (w *Watch) Judge(v *View, rule Rule, course Course, stopped bool) Verdict {
	// A stopped robot would take up its course again, so that is the one to watch. One that was only being
	// pushed, or driven by hand, has none to take up.
	if !stopped || !w.course.Driven && !w.course.Standing() {
		w.course = course
	}
	verdict, clear := w.look(v, rule), max(rule.Distance, rule.Clear)
	if verdict.Limit = rule.Distance; stopped {
		verdict.Limit = clear
	}
	if verdict.Blind {
		return verdict
	}
	near := under(verdict.Distance, verdict.Limit)
	if stopped && !near && verdict.unsure() > w.last.unsure() && w.missed < dropout {
		w.missed++
		return w.last
	}

	switch {
	case !under(w.ahead.Distance, clear):
		w.excused, w.tries = Sighting{}, 0
	case !near && w.ahead.Distance < verdict.Distance:
		w.excused = w.ahead
	}
	allowed := slack(w.excused.gap)
	if stopped {
		allowed /= 2
	}
	ahead := rule.FieldOfView > 0 || w.course.goesAhead()
	verdict.Blocked = near && (!ahead || !w.Excusing() || verdict.Distance < w.excused.Distance-allowed)
	if !near && (stopped || ahead && w.course.rolling()) {
		w.released = false
	}
	w.last, w.missed = verdict, 0
	return verdict
}

func (w *Watch) look(v *View, rule Rule) (verdict Verdict) {
	if rule.FieldOfView > 0 {
		w.ahead = v.inSector(rule.FieldOfView)
		verdict.Sighting, verdict.Blind = w.ahead, w.ahead.sure()+w.ahead.found[mute] == 0
	} else {
		w.ahead = v.inLane(v.lane(forward, rule.Distance), nil)
		verdict.Sighting, verdict.Reversing = v.onCourse(w.course, rule.Distance), w.course.Reversing()
		// A lidar that faces elsewhere is not blind: another may watch the front.
		verdict.Blind = w.ahead.found[hidden] > 2*(w.ahead.sure()+w.ahead.unsure()) && !verdict.Reversing
	}
	verdict.Blind = verdict.Blind || !v.works && !verdict.TooClose
	return verdict
}

// Excuse lets the robot set off although something is ahead, provided that it comes no nearer.
func (w *Watch) Excuse() {
	if !math.IsInf(w.ahead.Distance, 1) {
		w.excused = w.ahead
	}
}

// Retract takes back what has been excused.
func (w *Watch) Retract() { w.excused = Sighting{} }

// Try is Excuse for a robot that has been stopped, and reports whether it may try. Unless it is to back away
// first, it may only once, and not from close up.
func (w *Watch) Try(backsAway bool) bool {
	may := w.course.goesAhead() && (w.tries == 0 && w.ahead.gap >= leastGap || backsAway && w.tries < 2 && w.ahead.gap > 0)
	if may {
		w.Excuse()
		w.tries++
	}
	return may
}

// ForgetTries takes back what Try has excused.
func (w *Watch) ForgetTries() {
	if w.tries > 0 {
		w.excused, w.tries = Sighting{}, 0
	}
}

// Release reports, once, that the robot was stopped while not going ahead. Its next goal most likely leads forward.
func (w *Watch) Release() bool {
	release := !w.released && !w.course.goesAhead()
	w.released = w.released || release
	return release
}

// Excusing reports whether something ahead is being excused.
func (w *Watch) Excusing() bool { return w.excused.gap > 0 }

// Idle reports whether the robot was standing, with no goal, when it was last free to move.
func (w *Watch) Idle() bool { return !w.course.Driven && w.course.Standing() }

// under compares as the message's float32s do.
func under(distance, limit float64) bool { return float32(distance) < float32(limit) }
