package navigator

import (
	"math"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/nav2"
)

// This file writes a goal's feedback and its result.

const (
	feedbackPeriod = 100 * time.Millisecond
	// Below these, in metres and metres a second, no time of arrival is estimated.
	leastDistance, leastSpeed = 0.1, 0.01
)

func (n *Navigator) feedBack(v *navigation) {
	t, now := v.tree, n.e.Now()
	feedback := rosmsg.Message{
		"navigation_time":      rosmsg.Span(max(0, now.Sub(v.began))),
		"number_of_recoveries": min(v.recoveries(), math.MaxInt16),
	}
	if pose, err := t.robot.Pose(now); err == nil {
		distance, speed := t.path(n.params.Text("path_blackboard_id")).Remaining(pose), t.robot.Speed()
		feedback["current_pose"], feedback["distance_remaining"] = pose, float32(distance)
		if distance > leastDistance && speed > leastSpeed {
			feedback["estimated_time_remaining"] = rosmsg.Span(time.Duration(min(distance/speed, math.MaxInt32) * float64(time.Second)))
		}
	}
	if v.target.isList {
		left := rosmsg.Message{"poses": t.Tree().Blackboard().Get(v.key).Any()}.Poses("poses")
		feedback["number_of_poses_remaining"] = min(len(left), math.MaxInt16)
	}
	if err := v.goal.Feedback(feedback); err != nil {
		n.node.Log.Warn(err.Error())
	}
}

func (v *navigation) recoveries() int64 {
	return wholeAt(v.tree.Tree().Blackboard(), nav2.RecoveriesKey)
}

// wholeAt returns 0 for a key that holds no whole number.
func wholeAt(board *bt.Blackboard, key string) int64 {
	return max(0, rosmsg.Message{"value": board.Get(key).Any()}.Int("value"))
}

// errorKeys are those of Jazzy's parameter, and of Kilted's.
func (n *Navigator) errorKeys() []string {
	keys := slices.Clone(n.params.Get("error_code_names").([]string))
	for _, prefix := range n.params.Get("error_code_name_prefixes").([]string) {
		keys = append(keys, prefix+"_error_code")
	}
	return keys
}

// errorCode returns the lowest that is not 0, since Nav2 numbers them by priority.
func (n *Navigator) errorCode(board *bt.Blackboard) (lowest int64) {
	for _, key := range n.errorKeys() {
		if code := wholeAt(board, key); code > 0 && code <= math.MaxUint16 && (lowest == 0 || code < lowest) {
			lowest = code
		}
	}
	return lowest
}

// result has fields that Humble lacks.
func result(code int64, why string) rosmsg.Message {
	return rosmsg.Message{"error_code": rosmsg.IfDefined{Value: code}, "error_msg": rosmsg.IfDefined{Value: why}}
}
