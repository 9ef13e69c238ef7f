// Package nav2 declares Nav2's nodes, other than the controls that need no ROS, and AvoidObstacle.
// It may import rosactions and the packages under it, ros, bt and config.
package nav2

import (
	"errors"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/conditions"
	"bt_executor/internal/rosactions/inputs"
)

// RecoveriesKey is the root key that counts the recoveries, if it has a value.
const RecoveriesKey = "number_recoveries"

// Settings are the parameters of Nav2's navigator that its nodes go by.
type Settings struct {
	GlobalFrame, BaseFrame      string
	OdomTopic, GoalUpdaterTopic string
	GoalKey, GoalsKey           string  // the root keys that a navigation's goal is in
	GoalReachedTolerance        float64 // in metres
	// ServiceWait, unless it is 0, is how long a recovery waits for its service to appear.
	ServiceWait time.Duration
}

// Defaults are Nav2's.
var Defaults = Settings{
	GlobalFrame: "map", BaseFrame: "base_link", OdomTopic: "odom", GoalUpdaterTopic: "goal_update",
	GoalKey: "goal", GoalsKey: "goals", GoalReachedTolerance: 0.25,
}

// Set is what the nodes share. With only Settings, they can be checked, described and built, but not opened.
type Set struct {
	Settings   Settings
	Senders    *rosactions.Senders
	Services   *rosactions.Services
	Conditions *conditions.Set
	Inputs     *inputs.Set
}

// Register adds the nodes to a registry that has the generic leaves.
func (s *Set) Register(r *bt.Registry, types *rosmsg.Registry) error {
	return errors.Join(s.addClients(r, types), s.addCancels(r), r.Add(slices.Concat(
		s.selectors(), errorCodeConditions(), s.goalConditions(), s.pacers(), timers(), s.poseNodes(), s.motionConditions(),
		s.pathActions(), goalListActions(),
		[]bt.Spec{s.goalUpdater(), s.removePassedGoals(), s.truncatePathLocal(), pathLongerOnApproach, singleTrigger},
	)...))
}
