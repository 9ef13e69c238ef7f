package corridor

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/ros/tf"
)

// View is a scan as the robot sees it.
type View struct {
	outline *Outline
	sensor  r2.Vec
	step    float64
	rays    []ray // but for the masked ones
	works   bool  // some reading shows that the lidar sees past the robot
	empty   bool  // none met anything
}

type ray struct {
	direction r2.Vec  // shorter than 1 if the lidar is tilted
	length    float64 // for a ray that met something
	finding   finding
}

// finding is what a ray tells.
type finding uint8

const (
	hidden   finding = iota // it met the robot itself, or gave a length that cannot be
	failed                  // it is NaN, which is how some lidars report no echo
	mute                    // it is 0, which is how others do, and all that a dead one says
	open                    // it says that nothing is in range
	echo                    // it met something
	tooClose                // it met something under range_min
)

// See replaces the view. mount takes points from the scan's frame into the base's.
func (v *View) See(scan *Scan, mount tf.Transform, outline *Outline, mask Mask) {
	*v = View{outline: outline, sensor: flat(mount.Translation), step: math.Abs(scan.step), rays: v.rays[:0], empty: true}
	x, y := flat(mount.Rotate(r3.Vec{X: 1})), flat(mount.Rotate(r3.Vec{Y: 1}))
	// Multiplying turns one bearing into the next, at a fraction of a sine's cost.
	bearing, turn := unit(scan.first), unit(scan.step)
	for i, d := range scan.ranges {
		r := ray{direction: r2.Add(r2.Scale(real(bearing), x), r2.Scale(imag(bearing), y)), length: float64(d)}
		if bearing *= turn; mask.covers(scan.first + float64(i)*scan.step) {
			continue
		}
		switch {
		case d == 0:
			r.finding = mute
		case math.IsNaN(r.length):
			r.finding = failed
		case math.IsInf(r.length, 1), d > scan.most && scan.most > 0:
			r.finding, v.works = open, true
		case math.IsInf(r.length, -1):
			r.finding, r.length, v.empty = tooClose, float64(scan.least), false
		case d > 0 && d >= scan.least && d <= scan.most && !outline.contains(v.end(r)):
			r.finding, v.works, v.empty = echo, true, false
		}
		v.rays = append(v.rays, r)
	}
}

// Empty reports whether nothing at all is in range.
func (v *View) Empty() bool { return v.empty }

func (v *View) end(r ray) r2.Vec { return r2.Add(v.sensor, r2.Scale(r.length, r.direction)) }

// Sighting is the nearest thing in some part of a view.
type Sighting struct {
	// Distance is what limits are compared with, and infinite if there is nothing.
	Distance float64
	// TooClose says that the thing is nearer than the lidar can measure.
	TooClose bool

	gap   float64           // how far the robot can go before it touches the thing
	found [tooClose + 1]int // of the rays that look into that part, how many had each finding
}

func none() Sighting { return Sighting{Distance: math.Inf(1), gap: math.Inf(1)} }

// sure counts the rays that vouch for what they report.
func (s *Sighting) sure() int { return s.found[open] + s.found[echo] + s.found[tooClose] }

// unsure counts those that may mean open space.
func (s *Sighting) unsure() int { return s.found[failed] + s.found[mute] }

// inSector looks within an angle of the robot's front, and measures from the sensor.
func (v *View) inSector(width float64) Sighting {
	s, edge := none(), math.Cos(width/2+rounding)
	for _, r := range v.rays {
		if width < wholeCircle && r.direction.X < edge*r2.Norm(r.direction) {
			continue
		}
		switch s.found[r.finding]++; r.finding {
		case tooClose:
			s.Distance, s.TooClose = 0, true
		case echo:
			s.Distance = min(s.Distance, r.length)
		}
	}
	s.gap = s.Distance
	return s
}

// lane is the strip of floor that the robot covers by going straight.
type lane struct {
	heading     r2.Vec
	right, left float64 // its sides; right is negative
	// inset turns a gap into a distance. It is how far the sensor lies behind the leading edge,
	// but at most half of the limit, or a large robot would hit things before they counted.
	inset float64
	// The corners of its far end, from the sensor.
	farRight, farLeft r2.Vec
}

func (v *View) lane(heading r2.Vec, limit float64) lane {
	side := leftOf(heading)
	l := lane{heading: heading, right: -v.outline.extent(r2.Scale(-1, side)), left: v.outline.extent(side)}
	l.inset = min(v.outline.depth(v.sensor, heading), limit/2)
	end := r2.Sub(r2.Scale(v.outline.extent(heading)+limit-l.inset, heading), v.sensor)
	l.farRight, l.farLeft = r2.Add(end, r2.Scale(l.right, side)), r2.Add(end, r2.Scale(l.left, side))
	return l
}

// inLane finds the nearest thing in a lane, among those that counts accepts. nil accepts all.
func (v *View) inLane(l lane, counts func(p r2.Vec, gap float64) bool) Sighting {
	s, radius := none(), v.outline.radius
	for _, r := range v.rays {
		aimed := r2.Cross(l.farRight, r.direction) >= 0 && r2.Cross(r.direction, l.farLeft) >= 0
		if aimed {
			s.found[r.finding]++
		}
		p := v.end(r)
		along, across := r2.Dot(l.heading, p), r2.Cross(l.heading, p)
		if r.finding < echo || across < l.right || across > l.left || along < -radius || along-radius > s.gap {
			continue
		}
		// What cannot be measured may be the robot itself, but is given no benefit of the doubt if it hides the way.
		gap := 0.0
		if r.finding == echo || !aimed {
			if gap = v.outline.gap(p, l.heading); r.finding == tooClose && v.outline.contains(p) {
				continue
			}
		}
		if gap < s.gap && (gap == 0 || counts == nil || counts(p, gap)) {
			s.gap, s.TooClose = gap, r.finding == tooClose
		}
	}
	s.Distance = math.Round((s.gap+l.inset)*1e4) / 1e4
	return s
}

// cornerSweep is how far ahead, in radians, a robot that turns on the spot looks.
const cornerSweep = 0.3

// atCorners finds what a turn on the spot is about to hit. Only a robot that is not round can.
func (v *View) atCorners(turn, inset float64) Sighting {
	const steps = 6
	for _, r := range v.rays {
		p := v.end(r)
		for i := 1; i <= steps && r.finding == echo && r2.Norm2(p) <= v.outline.radius*v.outline.radius; i++ {
			if v.outline.contains(r2.Rotate(p, -math.Copysign(cornerSweep, turn)*float64(i)/steps, r2.Vec{})) {
				return Sighting{Distance: inset}
			}
		}
	}
	return none()
}

// Behind reports whether the view shows something within a distance behind the robot, and whether it shows that floor at all.
func (v *View) Behind(distance float64) (blocked, seen bool) {
	l := v.lane(backward, distance)
	s := v.inLane(l, nil)
	width := math.Atan2(r2.Cross(l.farRight, l.farLeft), r2.Dot(l.farRight, l.farLeft))
	// A third of it may be hidden, as by the posts that carry a deck. Zeros prove nothing, since drivers also put them where they crop a scan.
	return s.gap < distance+maxSlack, v.works && float64(s.sure())*v.step >= width*2/3
}

func flat(v r3.Vec) r2.Vec { return r2.Vec{X: v.X, Y: v.Y} }

func unit(angle float64) complex128 { return complex(math.Cos(angle), math.Sin(angle)) }
