// Package corridor decides from a laser scan whether something is in a robot's way.
//
// It is geometry in the robot's base frame, in metres and radians, with no I/O and no clock.
// It may import tf and rosmsg.
package corridor

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/spatial/r2"
)

const (
	// MaxCorners is the most that an outline may have.
	MaxCorners    = 256
	circleCorners = 32
)

// Outline is a robot's shape from above.
type Outline struct {
	corners []r2.Vec
	radius  float64 // to the farthest corner
}

// Circle is the outline of a round robot.
func Circle(radius float64) *Outline {
	o := &Outline{radius: radius}
	for i := range circleCorners {
		o.corners = append(o.corners, r2.Scale(radius, toward(2*math.Pi*float64(i)/circleCorners)))
	}
	return o
}

// Polygon is the outline with these corners, which must go round the base frame's origin.
func Polygon(corners []r2.Vec) (*Outline, error) {
	if len(corners) < 3 || len(corners) > MaxCorners {
		return nil, fmt.Errorf("an outline has 3 to %d corners, not %d", MaxCorners, len(corners))
	}
	o := &Outline{corners: corners}
	o.radius = o.farthest(r2.Vec{})
	if !(o.radius < math.MaxFloat32) || o.nearest(r2.Vec{}) > 0 {
		return nil, errors.New("the outline does not go round the robot's origin")
	}
	return o, nil
}

// ParseOutline reads corners as Nav2's footprint parameter has them.
func ParseOutline(text string) (*Outline, error) {
	var pairs [][]float64
	if yaml.Unmarshal([]byte(text), &pairs) != nil || slices.ContainsFunc(pairs, func(p []float64) bool { return len(p) != 2 }) {
		return nil, fmt.Errorf("%.80q is not a list of corners, such as [[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]", text)
	}
	corners := make([]r2.Vec, len(pairs))
	for i, p := range pairs {
		corners[i] = r2.Vec{X: p[0], Y: p[1]}
	}
	return Polygon(corners)
}

func (o *Outline) edges() iter.Seq2[r2.Vec, r2.Vec] {
	return func(yield func(from, to r2.Vec) bool) {
		from := o.corners[len(o.corners)-1]
		for _, to := range o.corners {
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}

// crossings yields, for each place where the line through p along heading crosses the outline, how far p lies beyond it.
func (o *Outline) crossings(p, heading r2.Vec) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for from, to := range o.edges() {
			from, to = r2.Sub(p, from), r2.Sub(p, to)
			a, b := r2.Cross(heading, from), r2.Cross(heading, to)
			if (a > 0) != (b > 0) && !yield((r2.Dot(heading, to)*a-r2.Dot(heading, from)*b)/(a-b)) {
				return
			}
		}
	}
}

func (o *Outline) contains(p r2.Vec) (inside bool) {
	if r2.Norm2(p) > o.radius*o.radius {
		return false
	}
	for beyond := range o.crossings(p, forward) {
		inside = inside != (beyond > 0)
	}
	return inside
}

// gap is how far the robot can go along heading before it touches p, which is outside it. It may be infinite.
func (o *Outline) gap(p, heading r2.Vec) float64 {
	gap := math.Inf(1)
	for beyond := range o.crossings(p, heading) {
		if beyond >= 0 {
			gap = min(gap, beyond)
		}
	}
	return gap
}

// depth is how far p lies behind the edge that leads when the robot goes along heading.
func (o *Outline) depth(p, heading r2.Vec) (depth float64) {
	for beyond := range o.crossings(p, heading) {
		depth = max(depth, -beyond)
	}
	return depth
}

// extent is how far the outline reaches in a direction.
func (o *Outline) extent(direction r2.Vec) (extent float64) {
	for _, corner := range o.corners {
		extent = max(extent, r2.Dot(corner, direction))
	}
	return extent
}

func (o *Outline) nearest(p r2.Vec) float64 {
	if o.contains(p) {
		return 0
	}
	nearest := math.Inf(1)
	for from, to := range o.edges() {
		edge, offset := r2.Sub(to, from), r2.Sub(p, from)
		share := min(max(r2.Dot(offset, edge)/max(r2.Norm2(edge), math.SmallestNonzeroFloat32), 0), 1)
		nearest = min(nearest, r2.Norm(r2.Sub(offset, r2.Scale(share, edge))))
	}
	return nearest
}

func (o *Outline) farthest(p r2.Vec) (farthest float64) {
	for _, corner := range o.corners {
		farthest = max(farthest, r2.Norm(r2.Sub(corner, p)))
	}
	return farthest
}

var forward, backward = r2.Vec{X: 1}, r2.Vec{X: -1}

func toward(angle float64) r2.Vec {
	sin, cos := math.Sincos(angle)
	return r2.Vec{X: cos, Y: sin}
}

func leftOf(v r2.Vec) r2.Vec { return r2.Vec{X: -v.Y, Y: v.X} }
