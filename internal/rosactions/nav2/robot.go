package nav2

import (
	"cmp"
	"strings"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/conditions"
)

// Whereabouts tells where the robot is and how fast it goes, for as long as the tree that opened it is open. Use it on the loop.
type Whereabouts struct {
	settings Settings
	frames   *tf.Listener
	odometry *conditions.Odometry
}

// Whereabouts listens to TF and odometry.
func (s *Set) Whereabouts(o *bt.Opening) *Whereabouts {
	settings := s.Settings
	settings.GlobalFrame, settings.BaseFrame = tfName(settings.GlobalFrame), tfName(settings.BaseFrame)
	return &Whereabouts{settings, s.Conditions.Frames(o), s.Conditions.Odometry(o, s.Settings.OdomTopic)}
}

// Speed is the mean over 0.3 s in metres a second, and 0 if it is not known.
func (w *Whereabouts) Speed() float64 { return w.odometry.Speed() }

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
	return poseIn(w.frames, w.settings.GlobalFrame, pose, w.settings.GlobalFrame)
}

// poseIn is InGlobalFrame for any target. unnamed is the frame of a pose that names none.
func poseIn(frames *tf.Listener, target string, pose rosmsg.Message, unnamed string) (rosmsg.Message, error) {
	if pose.Text("header.frame_id") == target {
		return pose, nil
	}
	frame := frameOf(pose, unnamed)
	t, err := frames.Lookup(target, frame, pose.Duration("header.stamp"))
	if err != nil {
		if t, err = frames.Lookup(target, frame, tf.Latest); err != nil {
			return nil, err
		}
	}
	return poseStamped(t.After(transformOf(pose)), target, rosmsg.Span(pose.Duration("header.stamp"))), nil
}

// frameOf returns the frame in a message's header as TF spells it.
func frameOf(m rosmsg.Message, unnamed string) string {
	return tfName(cmp.Or(m.Text("header.frame_id"), unnamed))
}

func tfName(frame string) string { return strings.TrimPrefix(strings.TrimSpace(frame), "/") }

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
