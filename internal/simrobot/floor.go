package simrobot

import (
	"math"
	"slices"
)

// Floor is a place for a robot to drive in, and the body that it has there.
type Floor struct {
	Walls     []Wall
	Obstacles []Obstacle // which no map shows
	Base      Pose       // the charger
	Radius    float64    // of the robot
	Lidar     Pose       // on the robot
}

// Open is an endless floor, with a robot that is hardly more than its lidar.
func Open() Floor { return Floor{Radius: 0.1} }

// Office is two rooms with a door of 0.85 m between them. The charger is 0.35 m from the wall that a docked
// robot faces, and the far room has an aisle of 0.9 m between two racks. The lidar sits off-centre, and looks left.
func Office() Floor {
	return Floor{
		Walls: []Wall{
			{-0.45, -1.6, -0.35, 2.6}, {7.8, -1.6, 7.9, 2.6}, {-0.45, -1.6, 7.9, -1.5}, {-0.45, 2.5, 7.9, 2.6},
			{3.5, -1.5, 3.6, 0.575}, {3.5, 1.425, 3.6, 2.5},
			{5, -1.5, 6.8, -0.95}, {5, -0.05, 6.8, 0.35},
		},
		Base: Pose{Yaw: math.Pi}, Radius: 0.22, Lidar: Pose{X: 0.1, Y: 0.04, Yaw: math.Pi / 2},
	}
}

// Wall is a solid rectangle.
type Wall struct {
	Left   float64 `json:"left"`
	Bottom float64 `json:"bottom"`
	Right  float64 `json:"right"`
	Top    float64 `json:"top"`
}

// hit is how far a ray goes before it meets the wall; infinite if it misses.
func (w Wall) hit(ray Pose) float64 {
	sin, cos := math.Sincos(ray.Yaw)
	x1, x2, y1, y2 := (w.Left-ray.X)/cos, (w.Right-ray.X)/cos, (w.Bottom-ray.Y)/sin, (w.Top-ray.Y)/sin
	if enters, leaves := max(min(x1, x2), min(y1, y2), 0), min(max(x1, x2), max(y1, y2)); enters <= leaves {
		return enters
	}
	return math.Inf(1)
}

// Obstacle is a disc.
type Obstacle struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Radius float64 `json:"radius"`
}

// hit is how far a ray goes before it meets the obstacle; infinite if it misses.
func (o Obstacle) hit(ray Pose) float64 {
	sin, cos := math.Sincos(ray.Yaw)
	along, across := (o.X-ray.X)*cos+(o.Y-ray.Y)*sin, (o.Y-ray.Y)*cos-(o.X-ray.X)*sin
	if along < 0 || math.Abs(across) > o.Radius {
		return math.Inf(1)
	}
	return max(0, along-math.Sqrt(o.Radius*o.Radius-across*across))
}

// Ahead returns a disc whose near side is a distance in front of the lidar of a robot.
func (f *Floor) Ahead(robot Pose, distance, radius float64) Obstacle {
	centre := robot.carrying(Pose{X: f.Lidar.X + distance + radius, Y: f.Lidar.Y})
	return Obstacle{centre.X, centre.Y, radius}
}

// Remove takes an obstacle away.
func (f *Floor) Remove(o Obstacle) {
	f.Obstacles = slices.DeleteFunc(f.Obstacles, func(other Obstacle) bool { return other == o })
}

// Clearance is the distance from a place to the nearest wall or obstacle.
func (f *Floor) Clearance(p Pose) float64 {
	nearest := math.Inf(1)
	for _, w := range f.Walls {
		nearest = min(nearest, math.Hypot(max(w.Left-p.X, 0, p.X-w.Right), max(w.Bottom-p.Y, 0, p.Y-w.Top)))
	}
	for _, o := range f.Obstacles {
		nearest = min(nearest, math.Hypot(o.X-p.X, o.Y-p.Y)-o.Radius)
	}
	return nearest
}

// Bounds is the smallest rectangle that holds the walls, of which there must be some.
func (f *Floor) Bounds() Wall {
	b := f.Walls[0]
	for _, w := range f.Walls {
		b = Wall{min(b.Left, w.Left), min(b.Bottom, w.Bottom), max(b.Right, w.Right), max(b.Top, w.Top)}
	}
	return b
}

// rangeOf is how far a ray goes before it meets anything.
func (f *Floor) rangeOf(ray Pose) float64 {
	nearest := math.Inf(1)
	for _, w := range f.Walls {
		nearest = min(nearest, w.hit(ray))
	}
	for _, o := range f.Obstacles {
		nearest = min(nearest, o.hit(ray))
	}
	return nearest
}
