package nav2

import (
	"cmp"
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

// poseNodes declares the leaves that ask TF where something is. They are polled.
func (s *Set) poseNodes() []bt.Spec {
	return []bt.Spec{{
		Name: "GetCurrentPose", Instant: true, New: s.getCurrentPose,
		Doc:   "Writes the robot's latest pose, as in Nav2. It fails if TF does not have the robot.",
		Ports: []bt.Port{globalFramePort, baseFramePort, outPort("current_pose", poseType, "The pose, in the fixed frame.")},
	}, {
		Name: "GoalReached", Kind: bt.KindCondition, New: s.goalReached,
		Doc:   "Succeeds if the robot is near a goal, whichever way it faces, as in Nav2. Near is within the navigator's goal_reached_tol, or 0.25 m.",
		Ports: []bt.Port{{Name: "goal", Type: poseType, Default: "{@" + s.Settings.GoalKey + "}", Doc: "The goal."}, globalFramePort, baseFramePort},
	}, {
		Name: "ArePosesNear", Kind: bt.KindCondition, New: s.arePosesNear,
		Doc: "Succeeds if two poses are near each other as seen from above, as in Nav2. It needs TF only if their frames differ.",
		Ports: []bt.Port{
			{Name: "ref_pose", Type: poseType, Required: true, Doc: "One pose."},
			{Name: "target_pose", Type: poseType, Required: true, Doc: "The other."},
			{Name: "tolerance", Type: amount, Default: "0.5", Doc: "How near, in metres."}, globalFramePort,
		},
	}, {
		Name: "DistanceTraveled", Kind: bt.KindCondition, New: s.distanceTraveled, Ports: distancePorts,
		Doc: "Succeeds once each time the robot has gone a distance, as in Nav2. It counts from where its branch was entered.",
	}, {
		Name: "TransformAvailable", Kind: bt.KindCondition, New: s.transformAvailable,
		Doc: "Succeeds if TF connects two frames, as in Nav2.",
		Ports: []bt.Port{
			{Name: "child", Type: bt.String, Required: true, Doc: "One frame."},
			{Name: "parent", Type: bt.String, Required: true, Doc: "The other."},
		},
	}, {
		Name: "InitialPoseReceived", Kind: bt.KindCondition, Steady: true,
		Doc:   "Succeeds if a key is true, as in Nav2. Only the tree itself sets that key.",
		Ports: []bt.Port{{Name: "initial_pose_received", Type: bt.Bool, Default: "{initial_pose_received}", Tolerant: true, Doc: "A key with no value is false."}},
		New: func(c *bt.Config) (bt.Behavior, error) {
			received := bt.Input[bool](c, "initial_pose_received")
			return &bt.Condition{Holds: func(n *bt.Node) bool { return orZero(n, received) }, Why: saying("", "initial_pose_received is not true")}, nil
		},
	}}
}

func (s *Set) getCurrentPose(c *bt.Config) (bt.Behavior, error) {
	robot, out := s.locator(c), newOutput(c, "current_pose")
	return step(func(n *bt.Node) error {
		frame := robot.global.name(n)
		at, stamp, err := robot.Newest(frame, robot.base.name(n))
		if err == nil {
			out.write(n, poseStamped(at, frame, rosmsg.Span(stamp)))
		}
		return lost(err)
	}), nil
}

// measuring is a condition that compares a distance with a limit. format takes the two.
func measuring(format string, measure func(*bt.Node) (holds bool, distance, limit float64, _ error)) bt.Behavior {
	var distance, limit float64
	var err error
	return &bt.Condition{
		Holds: func(n *bt.Node) (holds bool) {
			holds, distance, limit, err = measure(n)
			return holds && err == nil
		},
		Why: func(*bt.Node) string {
			if err != nil {
				return err.Error()
			}
			return fmt.Sprintf(format, distance, limit)
		},
	}
}

func (s *Set) goalReached(c *bt.Config) (bt.Behavior, error) {
	port, robot, tolerance := bt.Input[rosmsg.Message](c, "goal"), s.locator(c), s.Settings.GoalReachedTolerance
	robot.needs = func() (string, string) { return frameOf(peek(port), robot.global.guess()), robot.base.guess() }
	return measuring("the goal is %.2f m away, and the tolerance is %v m", func(n *bt.Node) (bool, float64, float64, error) {
		goal, err := readFramed(n, port)
		if err != nil {
			return false, 0, 0, err
		}
		at, err := robot.robotIn(n, frameOf(goal, robot.global.name(n)))
		distance := originOf(at).to(pointOf(goal))
		return distance <= tolerance, distance, tolerance, err
	}), nil
}

func (s *Set) arePosesNear(c *bt.Config) (bt.Behavior, error) {
	ref, target := bt.Input[rosmsg.Message](c, "ref_pose"), bt.Input[rosmsg.Message](c, "target_pose")
	tolerance, frames := bt.Input[float64](c, "tolerance"), s.locator(c)
	frames.needs = func() (string, string) {
		return frameOf(peek(ref), frames.global.guess()), frameOf(peek(target), frames.global.guess())
	}
	return measuring("the poses are %.2f m apart, and the tolerance is %v m", func(n *bt.Node) (bool, float64, float64, error) {
		a, errA := readFramed(n, ref)
		b, errB := readFramed(n, target)
		if global := frames.global.name(n); errA == nil && errB == nil && frameOf(a, global) != frameOf(b, global) {
			a, errA = poseIn(frames.Listener, global, a, global)
			b, errB = poseIn(frames.Listener, global, b, global)
		}
		distance, limit := pointOf(a).to(pointOf(b)), tolerance.Must(n)
		return distance <= limit, distance, limit, cmp.Or(errA, errB)
	}), nil
}

func (s *Set) distanceTraveled(c *bt.Config) (bt.Behavior, error) {
	port, robot := bt.Input[float64](c, "distance"), s.locator(c)
	var branch bt.Watch
	var start point
	var started bool
	return measuring("the robot has gone %.2f m of %v m", func(n *bt.Node) (bool, float64, float64, error) {
		started = !branch.Begins(n) && started
		at, err := robot.robotIn(n, robot.global.name(n))
		if err != nil {
			return false, 0, 0, err
		}
		here, limit := originOf(at), port.Must(n)
		if !started {
			start, started = here, true
			return false, 0, limit, nil
		}
		distance := here.to(start)
		if distance >= limit {
			start = here
		}
		return distance >= limit, distance, limit, nil
	}), nil
}

func (s *Set) transformAvailable(c *bt.Config) (bt.Behavior, error) {
	frames := s.newLocator(c, "parent", "child")
	frames.global.fallback, frames.base.fallback = "", ""
	return bt.Func(func(n *bt.Node) bt.Status {
		from, to := frames.base.name(n), frames.global.name(n)
		if from == "" || to == "" {
			return n.Fail("child and parent must each name a frame")
		}
		if _, err := frames.Lookup(to, from, tf.Latest); err != nil {
			return n.Fail(err.Error())
		}
		return bt.Success
	}), nil
}
