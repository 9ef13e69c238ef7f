package simrobot

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

const (
	navigatorPeriod = 10 * time.Millisecond
	// replanPeriod is how long the robot may keep a preempted goal's path.
	replanPeriod = time.Second
	// haltTime is how long a halting navigator waits for the controller, which may take longer.
	haltTime = 20 * time.Millisecond
	// controllerTimeout is how long the controller has to answer.
	controllerTimeout = 5 * time.Second
)

// navigator serves navigate_to_pose by sending follow_path goals, as Nav2's bt_navigator does.
type navigator struct {
	server
	client *ros.ActionClient
	paths  uint64 // how many it has sent

	navigation
}

// navigation is the state of one run of the navigator's tree, which preempting goals share.
type navigation struct {
	beganAt   time.Time
	planned   *ros.ServerGoal // the goal that the latest path leads to
	plannedAt time.Time
	changes   int            // the world's, at that time
	path      ros.GoalStatus // of the latest follow_path goal
	haltedAt  time.Time      // when a cancel was noticed
	forget    []func()       // the calls to the controller
}

func (n *navigator) open(r *Robot) error {
	typ, err := r.node.Types.Action(followPathType)
	if err != nil {
		return err
	}
	n.client, err = r.node.WatchAction(r.controller.action.Name, ros.ActionEvents{
		Link: func() {}, Status: n.onPathStatus, Feedback: func(ros.GoalID, ros.Sample) {},
	})
	if err != nil {
		return err
	}
	r.owned = append(r.owned, n.client)
	if err := n.client.SetType(typ); err != nil {
		return err
	}
	return n.serve(r, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", work{
		period: navigatorPeriod,
		begin:  func() { n.navigation = navigation{beganAt: r.now()} },
		cycle:  n.cycle,
		end:    n.forgetCalls,
	})
}

func (n *navigator) onPathStatus(list []ros.GoalStatus) {
	for _, entry := range list {
		if entry.ID == n.path.ID {
			n.path = entry
		}
	}
}

// cycle keeps Nav2's order, from which its races follow: check for a cancel, tick, adopt a pending goal.
func (n *navigator) cycle() {
	if n.haltedAt.IsZero() && n.cancelRequested() {
		n.halt()
	}
	if !n.haltedAt.IsZero() {
		n.keepHalting()
		return
	}
	state, why := n.tick()
	switch {
	case n.pending == nil:
	case n.pending.Goal.Text("behavior_tree") == n.current.Goal.Text("behavior_tree"):
		n.adoptPending()
	default:
		refused := n.pending
		n.pending = nil
		n.terminate(refused, "it names another behavior tree than the running goal")
	}
	if state.Over() {
		n.conclude(state, nil, why)
		return
	}
	n.sendFeedback()
}

// tick plans if a plan is due, and says how the navigation stands.
func (n *navigator) tick() (state ros.GoalState, why string) {
	now, w := n.robot.now(), &n.robot.world
	outdated := n.changes != w.changes && len(w.Walls) > 0
	switch {
	case n.path.State == ros.GoalSucceeded:
		return ros.GoalSucceeded, "at " + n.robot.world.pose.String()
	case n.path.State.Over():
		return ros.GoalAborted, "its follow_path goal ended " + n.path.State.String()
	case n.path.State == ros.GoalUnknown && now.Sub(latest(n.beganAt, n.plannedAt)) >= controllerTimeout:
		return ros.GoalAborted, "follow_path does not answer"
	case n.planned == n.current && !outdated || now.Sub(n.plannedAt) < replanPeriod || !n.client.CanSend():
		return ros.GoalExecuting, ""
	}
	target, ok := poseOf(n.current.Goal.Sub("pose"))
	if !ok {
		n.cancelPath()
		return ros.GoalAborted, "its pose is not a place in the map frame"
	}
	var poses []rosmsg.Message
	for _, p := range w.plan(w.pose, target) {
		poses = append(poses, n.stamped(p))
	}
	if poses == nil {
		n.cancelPath()
		return ros.GoalAborted, "there is no way to " + target.String()
	}
	n.paths++
	n.planned, n.plannedAt, n.changes = n.current, now, w.changes
	// Derived rather than random, so that a simulation repeats exactly.
	n.path = ros.GoalStatus{ID: uuid.NewSHA1(n.current.ID, binary.BigEndian.AppendUint64(nil, n.paths))}
	request, err := ros.EncodeGoal(n.client.Type, n.path.ID, rosmsg.Message{"path": rosmsg.Message{"header": header(now, mapFrame), "poses": poses}})
	if err != nil {
		return ros.GoalAborted, err.Error()
	}
	n.forgetCalls()
	n.forget = append(n.forget, n.client.SendGoal(request, func(bool) {}))
	return ros.GoalExecuting, ""
}

func (n *navigator) halt() {
	n.haltedAt = n.robot.now()
	if n.planned != nil && !n.path.State.Over() && n.haltedAt.Sub(n.beganAt) <= n.robot.opts.Faults.LeakWithin {
		n.planned = nil
		n.report(Leaked, n.current, "its follow_path goal drives on")
	}
}

// keepHalting ends both slots once the controller has taken the cancel. Real Nav2 does not
// always wait for that, but here only Faults.LeakWithin leaks, so that a slow machine does not.
func (n *navigator) keepHalting() {
	waited := n.robot.now().Sub(n.haltedAt) - n.robot.opts.Faults.StopDelay
	driving := n.planned != nil && n.path.State < ros.GoalCanceling
	switch {
	case waited < 0:
	case driving && waited < controllerTimeout:
		n.cancelPath()
	case waited >= haltTime:
		n.stop()
	}
}

func (n *navigator) cancelPath() {
	if n.planned != nil {
		n.forgetCalls()
		n.forget = append(n.forget, n.client.Cancel(n.path.ID, func(ros.CancelAnswer) {}))
	}
}

func (n *navigator) forgetCalls() {
	for _, forget := range n.forget {
		forget()
	}
	n.forget = nil
}

func (n *navigator) sendFeedback() {
	feedback := rosmsg.Message{"current_pose": n.stamped(n.robot.world.pose), "navigation_time": rosmsg.Span(n.elapsed())}
	if target, ok := poseOf(n.current.Goal.Sub("pose")); ok {
		left := n.robot.world.pose.DistanceTo(target)
		feedback["distance_remaining"] = left
		feedback["estimated_time_remaining"] = rosmsg.Span(time.Duration(left / n.robot.opts.Speed * float64(time.Second)))
	}
	n.robot.warn(n.current.Feedback(feedback))
}

func (n *navigator) stamped(p Pose) rosmsg.Message {
	return rosmsg.Message{"header": header(n.robot.now(), mapFrame), "pose": p.message()}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
