package nav2

import (
	"math"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

// Whereabouts tells where the robot is and how fast it goes, for as long as the tree that opened it is open. Use it on the loop.
type Whereabouts struct {
	settings Settings
	frames   *tf.Listener
	speed    func() float64
}

// Whereabouts listens to TF and odometry.
func (s *Set) Whereabouts(o *bt.Opening) *Whereabouts {
	return &Whereabouts{s.Settings, s.Conditions.Frames(o), s.Conditions.Speed(o, s.Settings.OdomTopic)}
}

// Speed is in metres a second, and 0 if it is not known.
func (w *Whereabouts) Speed() float64 { return w.speed() }

// Pose returns the robot's latest PoseStamped in the global frame, with a stamp.
func (w *Whereabouts) Pose(stamp time.Time) (rosmsg.Message, error) {
	t, err := w.frames.Lookup(w.settings.GlobalFrame, w.settings.BaseFrame, tf.Latest)
	if err != nil {
		return nil, err
	}
	return poseStamped(t, w.settings.GlobalFrame, rosmsg.Stamp(stamp)), nil
}

// InGlobalFrame returns a PoseStamped as it lay in the global frame at its stamp, or lies now if TF does not have that time.
// One that names no frame is taken to be in the global frame.
func (w *Whereabouts) InGlobalFrame(pose rosmsg.Message) (rosmsg.Message, error) {
	global, frame := w.settings.GlobalFrame, pose.Text("header.frame_id")
	if frame == global {
		return pose, nil
	}
	t, err := tf.Identity, error(nil)
	if frame != "" {
		if t, err = w.frames.Lookup(global, frame, pose.Duration("header.stamp")); err != nil {
			t, err = w.frames.Lookup(global, frame, tf.Latest)
		}
	}
	if err != nil {
		return nil, err
	}
	return poseStamped(t.After(transformOf(pose)), global, pose.Sub("header.stamp")), nil
}

func transformOf(pose rosmsg.Message) tf.Transform {
	p, q := pose.Sub("pose.position"), pose.Sub("pose.orientation")
	return tf.Transform{
		Translation: r3.Vec{X: p.Float("x"), Y: p.Float("y"), Z: p.Float("z")},
		Rotation:    quat.Number{Real: q.Float("w"), Imag: q.Float("x"), Jmag: q.Float("y"), Kmag: q.Float("z")},
	}
}

func poseStamped(t tf.Transform, frame string, stamp rosmsg.Message) rosmsg.Message {
	p, q := t.Translation, t.Rotation
	return rosmsg.Message{
		"header": rosmsg.Message{"stamp": stamp, "frame_id": frame},
		"pose": rosmsg.Message{
			"position":    rosmsg.Message{"x": p.X, "y": p.Y, "z": p.Z},
			"orientation": rosmsg.Message{"x": q.Imag, "y": q.Jmag, "z": q.Kmag, "w": q.Real},
		},
	}
}

// Track is a path as seen from above.
type Track []point

type point struct{ x, y float64 }

func pointOf(pose rosmsg.Message) point {
	p := pose.Sub("pose").Sub("position")
	return point{p.Float("x"), p.Float("y")}
}

func (p point) to(q point) float64 { return math.Hypot(p.x-q.x, p.y-q.y) }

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
func (t Track) Remaining(pose rosmsg.Message) (length float64) {
	here, nearest := pointOf(pose), math.Inf(1)
	for i, p := range t {
		if distance := p.to(here); distance < nearest {
			nearest, length = distance, 0
		} else if i > 0 {
			length += p.to(t[i-1])
		}
	}
	return length
}
