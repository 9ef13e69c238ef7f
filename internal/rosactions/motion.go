package rosactions

import (
	"path"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/course"
)

// tier is a motion server's place in Nav2. Each sends goals to those below it.
type tier uint8

const (
	missions tier = iota // and any server that is not Nav2's
	navigators
	drivers // which command the velocity
)

type motionServer struct {
	action string
	tier   tier
}

// nav2MotionServers are the actions on which a goal moves the robot, from the top down.
var nav2MotionServers = []motionServer{
	{"follow_waypoints", missions}, {"follow_gps_waypoints", missions}, {"dock_robot", missions}, {"undock_robot", missions},
	{"navigate_to_pose", navigators}, {"navigate_through_poses", navigators},
	{"follow_path", drivers}, {"spin", drivers}, {"backup", drivers}, {"drive_on_heading", drivers}, {"assisted_teleop", drivers},
}

// movesRobot reports whether a leaf's goal moves a robot: by its resource, its server or its type.
func movesRobot(e *bt.Element, types *rosmsg.Registry) bool {
	resource, _ := bt.Literal[string](e, "resource")
	name, _ := bt.Literal[string](e, "action")
	typeName, _ := bt.Literal[string](e, "type")
	typ, err := types.Action(typeName)
	return resource == baseResource || err == nil && course.Readers[typ.Name] != nil ||
		slices.ContainsFunc(nav2MotionServers, func(s motionServer) bool { return s.action == path.Base(name) })
}

func onlyWaits(e *bt.Element, types *rosmsg.Registry) bool {
	typeName, _ := bt.Literal[string](e, "type")
	typ, err := types.Action(typeName)
	return err == nil && typ.Name == "nav2_msgs/action/Wait"
}

// motion is those servers, by their resolved names, as far as they are observed.
type motion struct {
	goals   *goals.Dispatcher
	servers []motionServer
}

// observeMotion has a leaf take a step for each server, since making endpoints is slow. next is to call observeNext.
func observeMotion(l *bind.Loader, next func(*bt.Opening)) {
	for range nav2MotionServers {
		l.OnOpen(next)
	}
}

// observeNext follows everyone's goals on one more of the servers from now on, if any is left.
func (m *motion) observeNext(o *bt.Opening, dispatcher *goals.Dispatcher) {
	if len(m.servers) == len(nav2MotionServers) {
		return
	}
	s := nav2MotionServers[len(m.servers)]
	if action, err := dispatcher.Observe(s.action); !o.Failed(err) {
		m.goals, m.servers = dispatcher, append(m.servers, motionServer{action, s.tier})
	}
}

func (m *motion) tierOf(action string) (_ tier, isMotionServer bool) {
	i := slices.IndexFunc(m.servers, func(s motionServer) bool { return s.action == action })
	if i < 0 {
		return missions, false
	}
	return m.servers[i].tier, true
}

// busyAbove reports whether a server that may send goals to a tier has a goal itself.
func (m *motion) busyAbove(t tier) bool {
	return slices.ContainsFunc(m.servers, func(s motionServer) bool { return s.tier < t && m.goals.Busy(s.action) })
}

// mayHaveCaused reports whether a goal that a motion server lists may have been sent on behalf of one of ours.
func (m *motion) mayHaveCaused(action string) bool {
	// lag is how long after our goal's end its inner goal may still be listed as active.
	const lag = time.Second
	inner, _ := m.tierOf(action)
	return slices.ContainsFunc(m.goals.Recent(lag), func(g goals.Request) bool {
		outer, known := m.tierOf(g.Action)
		return slices.Contains(g.Inner, action) || (known || g.Resource == baseResource) && outer < inner
	})
}
