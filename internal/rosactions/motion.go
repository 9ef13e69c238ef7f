package rosactions

import (
	"slices"
	"time"

	"bt_executor/internal/goals"
)

// tier is a motion server's place in Nav2. Each sends goals to those below it.
type tier uint8

const (
	missions tier = iota // and any server that is not Nav2's
	navigators
	drivers // which command the velocity
)

// nav2MotionServers are the actions on which a goal moves the robot, from the top down.
var nav2MotionServers = []struct {
	action string
	tier   tier
}{
	{"follow_waypoints", missions}, {"follow_gps_waypoints", missions}, {"dock_robot", missions}, {"undock_robot", missions},
	{"navigate_to_pose", navigators}, {"navigate_through_poses", navigators},
	{"follow_path", drivers}, {"spin", drivers}, {"backup", drivers}, {"drive_on_heading", drivers}, {"assisted_teleop", drivers},
}

type motionServer struct {
	action string // resolved
	tier   tier
}

// observeMotion follows everyone's goals on Nav2's motion servers, from now on.
func (e *Env) observeMotion() error {
	var servers []motionServer
	for _, s := range nav2MotionServers {
		action, err := e.Goals.Observe(s.action)
		if err != nil {
			return err
		}
		servers = append(servers, motionServer{action, s.tier})
	}
	e.motionServers = servers
	return nil
}

func (e *Env) tierOf(action string) (_ tier, isMotionServer bool) {
	i := slices.IndexFunc(e.motionServers, func(s motionServer) bool { return s.action == action })
	if i < 0 {
		return missions, false
	}
	return e.motionServers[i].tier, true
}

// busyAbove reports whether a server that may send goals to a tier has a goal itself.
func (e *Env) busyAbove(t tier) bool {
	return slices.ContainsFunc(e.motionServers, func(s motionServer) bool { return s.tier < t && e.Goals.Busy(s.action) })
}

// mayHaveCaused reports whether a goal that a motion server lists may have been sent on behalf of one of ours.
func (e *Env) mayHaveCaused(action string) bool {
	// lag is how long after our goal's end its inner goal may still be listed as active.
	const lag = time.Second
	inner, _ := e.tierOf(action)
	return slices.ContainsFunc(e.Goals.Recent(lag), func(g *goals.Goal) bool {
		outer, known := e.tierOf(g.Action)
		return slices.Contains(g.Inner, action) || (known || g.Resource == baseResource) && outer < inner
	})
}
