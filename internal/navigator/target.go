package navigator

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/nav2"
)

// target is where a goal asks the robot to go.
type target struct {
	poses  []rosmsg.Message // PoseStamped; at least one
	isList bool
	goals  rosmsg.Message // the nav_msgs/Goals that they came in, from Kilted on
}

// targetOf refuses a goal that no tree could drive to, and for which the stock one would only spin and back up.
func targetOf(goal rosmsg.Message, field string) (t target, _ error) {
	if given := goal.Sub(field); given["pose"] != nil {
		t.poses = []rosmsg.Message{given}
	} else {
		t = target{goal.Poses(field), true, given}
	}
	if len(t.poses) == 0 {
		return t, errors.New("it has no poses")
	}
	for _, pose := range t.poses {
		frame := pose.Text("header.frame_id")
		if frame == "" {
			frame = t.goals.Text("header.frame_id")
		}
		if frame == "" {
			return t, errors.New("a pose has no header.frame_id")
		}
		pose.Set("header.frame_id", strings.TrimPrefix(frame, "/"))
		for _, part := range []rosmsg.Message{pose.Sub("pose.position"), pose.Sub("pose.orientation")} {
			for axis := range part {
				if x := part.Float(axis); math.IsNaN(x) || math.IsInf(x, 0) {
					return t, fmt.Errorf("a pose has the number %v", x)
				}
			}
		}
	}
	return t, nil
}

func (t target) inGlobalFrame(robot *nav2.Whereabouts) (_ target, err error) {
	given := t.poses
	t.poses = make([]rosmsg.Message, len(given))
	for i, pose := range given {
		if t.poses[i], err = robot.InGlobalFrame(pose); err != nil {
			return t, fmt.Errorf("a pose cannot be put into global_frame: %w", err)
		}
	}
	return t, nil
}

// value is for the blackboard, in the shape that the goal had.
func (t target) value() any {
	switch {
	case !t.isList:
		return t.poses[0]
	case t.goals != nil:
		return rosmsg.Message{"header": t.poses[0].Sub("header"), "goals": t.poses}
	}
	return t.poses
}

func (t target) last() rosmsg.Message { return t.poses[len(t.poses)-1] }

func (t target) String() string {
	text := fmt.Sprintf("to (%.2f, %.2f)", t.last().Float("pose.position.x"), t.last().Float("pose.position.y"))
	if len(t.poses) > 1 {
		return fmt.Sprintf("through %d poses %s", len(t.poses), text)
	}
	return text
}
