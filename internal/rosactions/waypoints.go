package rosactions

import (
	"maps"
	"slices"

	"bt_executor/internal/ros/rosmsg"
)

// waypointAction describes an action whose goal is a list of places to drive to, one after the other.
type waypointAction struct {
	list string // the goal's field
	// passed counts the places of a goal that are behind the robot.
	passed func(places int, feedback rosmsg.Message) int
}

var waypointActions = map[string]*waypointAction{
	"nav2_msgs/action/FollowWaypoints":    {"poses", currentWaypoint},
	"nav2_msgs/action/FollowGPSWaypoints": {"gps_poses", currentWaypoint},
	"nav2_msgs/action/NavigateThroughPoses": {"poses", func(places int, feedback rosmsg.Message) int {
		if left := int(feedback.Int("number_of_poses_remaining")); left > 0 { // the last is never taken off the list
			return places - left
		}
		return 0
	}},
}

func currentWaypoint(_ int, feedback rosmsg.Message) int {
	return int(feedback.Int("current_waypoint"))
}

// waypoints is a leaf's place in its list, from which it goes on after an interruption. For other actions it changes nothing.
type waypoints struct {
	action *waypointAction
	next   int // the first place that has not been reached
	cut    int // how many places the last goal left out
	noted  int // how many its feedback last said were passed
}

// rest returns the goal without the places that have been reached, and how many it left out.
func (w *waypoints) rest(goal rosmsg.Message) (_ rosmsg.Message, cut int) {
	if w.next == 0 {
		return goal, 0
	}
	goal = maps.Clone(goal)
	if goal.Int("number_of_loops") > 0 || goal.Int("goal_index") > 0 { // these count in the whole list
		goal["goal_index"] = uint32(w.next)
		return goal, 0
	}
	rest := goal.Poses(w.action.list)[w.next:]
	if goals := goal.Sub(w.action.list); goals != nil {
		goal[w.action.list] = rosmsg.Message{"header": goals["header"], "goals": rest}
	} else {
		goal[w.action.list] = rest
	}
	return goal, w.next
}

// interrupted notes how far a goal has come. Its last place is always driven to again, since a goal cannot be empty.
func (w *waypoints) interrupted(sent, feedback rosmsg.Message, arrived bool) {
	places := len(sent.Poses(w.action.list))
	switch {
	case places == 0:
	case arrived:
		w.next = w.cut + places - 1
	case feedback != nil:
		w.next = w.cut + min(max(w.action.passed(places, feedback), 0), places-1)
	}
}

// inWholeList returns a feedback or a result with its indices counted from the start of the leaf's list.
func (w *waypoints) inWholeList(m rosmsg.Message) rosmsg.Message {
	if w.cut == 0 || m == nil {
		return m
	}
	m = maps.Clone(m)
	for _, name := range []string{"current_waypoint", "index", "waypoint_index"} {
		if i, has := m[name].(uint32); has {
			m[name] = i + uint32(w.cut)
		}
	}
	for _, name := range []string{"missed_waypoints", "waypoint_statuses"} {
		switch list := m[name].(type) {
		case []int32:
			list = slices.Clone(list)
			for i := range list {
				list[i] += int32(w.cut)
			}
			m[name] = list
		case []rosmsg.Message:
			list = slices.Clone(list)
			for i := range list {
				list[i] = w.inWholeList(list[i])
			}
			m[name] = list
		}
	}
	return m
}
