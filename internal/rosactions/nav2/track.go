package nav2

import (
	"math"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

// Track is a path as seen from above.
type Track []point

type point struct{ x, y float64 }

func pointOf(pose rosmsg.Message) point {
	p := pose.Sub("pose.position")
	return point{p.Float("x"), p.Float("y")}
}

func originOf(t tf.Transform) point { return point{t.Translation.X, t.Translation.Y} }

func (p point) to(q point) float64 { return math.Hypot(p.x-q.x, p.y-q.y) }

func (p point) finite() bool { return math.Abs(p.x)+math.Abs(p.y) <= math.MaxFloat64 }

// TrackOf takes a nav_msgs/Path, or nil.
func TrackOf(path rosmsg.Message) Track {
	poses := path.List("poses")
	track := make(Track, len(poses))
	for i, pose := range poses {
		track[i] = pointOf(pose)
	}
	return track
}

// Remaining is the length of the track from its point that is nearest a PoseStamped.
func (t Track) Remaining(pose rosmsg.Message) float64 {
	here := pointOf(pose)
	return t[least(len(t), func(i int) float64 { return t[i].to(here) }):].length()
}

func (t Track) length() (sum float64) {
	for i := 1; i < len(t); i++ {
		sum += t[i].to(t[i-1])
	}
	return sum
}

// reach returns the last index that is within a distance along the track, from an index on in steps of 1 or -1.
func (t Track) reach(i, step int, distance float64) int {
	for ; 0 <= i+step && i+step < len(t); i += step {
		if distance -= t[i].to(t[i+step]); distance < 0 {
			break
		}
	}
	return i
}

// least returns the first of so many indexes that has the least cost, or 0.
func least(count int, cost func(int) float64) (best int) {
	lowest := math.Inf(1)
	for i := range count {
		if c := cost(i); c < lowest {
			best, lowest = i, c
		}
	}
	return best
}
