// Package conditions holds the leaves that read topics: the guards, RosCondition and RosSubscribe.
// Messages are judged as they arrive, on the node's loop, so a tick only looks at a verdict.
// The package may import inputs, course, bind, ros, bt and loop. The packages under it have no I/O.
//
// A sensor is the part of a condition that understands its topic, and a reading is what it made of one message.
// A pulse is a success that came and went between two ticks. A streak is the time for which a condition has been true.
package conditions

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/corridor"
	"bt_executor/internal/rosactions/conditions/estop"
	"bt_executor/internal/rosactions/course"
	"bt_executor/internal/rosactions/inputs"
)

// Set is what the conditions of one node remember from tree to tree.
type Set struct {
	// Stops is what must outlive the process, by topic. It is replaced rather than changed.
	Stops        map[string]*estop.Memory
	stopsChanged func()

	inputs     *inputs.Set
	course     *course.Tracker
	stopTopics map[string]*stopTopic
	gauges     map[string]gauge // by topic
	transforms bind.Pool[*tf.Listener]
	footprints bind.Pool[*footprint]
	odometries bind.Pool[*Odometry]

	// The memory in which every obstacle condition works.
	scan corridor.Scan
	view corridor.View

	// The leaves of the loaded trees.
	cohorts     map[*inputs.Input][]*cohort
	guards      bind.List[*condition]
	emergencies bind.List[*condition]
	scans       bind.List[*scanSensor]
	backAways   bind.List[*backAway]
}

// New takes the Stops of an earlier run, and calls stopsChanged whenever they have been replaced.
func New(in *inputs.Set, tracker *course.Tracker, stops map[string]*estop.Memory, stopsChanged func()) *Set {
	return &Set{
		Stops: stops, inputs: in, course: tracker, stopsChanged: stopsChanged,
		stopTopics: map[string]*stopTopic{}, gauges: map[string]gauge{}, cohorts: map[*inputs.Input][]*cohort{},
	}
}

// Specs declares the leaves. Those of a nil Set can be checked, described and built, but not opened.
func (s *Set) Specs(types *rosmsg.Registry) []bt.Spec {
	emergency, obstacle := s.emergencyCondition(), s.obstacleCondition()
	return append(s.batteryConditions(), s.rosCondition(types), s.rosSubscribe(types), s.shouldBackAway(),
		emergency, emergency.Alias("IsEmergencyDetected"), obstacle, obstacle.Alias("IsObstacleNear"))
}

// BeganAfter reports whether a guard among some nodes holds, and began to after a time.
func (s *Set) BeganAfter(t time.Time, among func(*bt.Node) bool) bool {
	return s.guards.Has(func(c *condition) bool { return c.holds && c.since.After(t) && among(c.node) })
}
