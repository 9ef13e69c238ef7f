//go:build cgo && integration

package e2e

import (
	"flag"
	"fmt"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

var stockNavigator = flag.Bool("stock-navigator", false, "run TestROSNavigatorInTheOffice on Nav2's own navigator, to see that it asks nothing more of ours")

// navigated is the office under navigator.launch.py, with Nav2's parameter file as it is installed.
type navigated struct {
	*office
	h      *rosWorld
	toPose *plainClient
	stops  int // zero velocities from the controller, which the smoother could hide; on the base's loop
}

func (h *rosWorld) navigateOffice(arguments ...string) *navigated {
	floor := simrobot.Office()
	h.shadowInstall()
	h.writeMap(floor)
	n := &navigated{office: &office{nav2: h.observeNav2(floor)}, h: h, toPose: h.plainClient(navigation, "NavigateToPose")}
	n.base.subscribe("cmd_vel_nav", "geometry_msgs/msg/Twist", ros.Reliable, func(m rosmsg.Message) {
		if m.Float("linear.x") == 0 && m.Float("angular.z") == 0 {
			n.stops++
		}
	})
	first := n.base.advertise("initialpose", "geometry_msgs/msg/PoseWithCovarianceStamped", ros.Reliable)
	var localized func()
	n.base.loop.Do(func() {
		localized = loop.Every(n.base.loop, 500*time.Millisecond, func() {
			n.base.write(first, rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{"pose": onMap(floor.Base)["pose"]}})
		})
	})
	file := []string{"bt_executor", "navigator.launch.py"}
	if *stockNavigator {
		file = []string{"nav2_bringup", "bringup_launch.py", "params_file:=nav2.yaml"}
		h.write("nav2.yaml", patientParameters(h.t))
	}
	n.launch = h.bringUp(2, append(append(file, "map:="+h.dir+"/map.yaml"), arguments...)...)
	n.base.loop.Do(localized)
	return n
}

func (n *navigated) isAt(p simrobot.Pose) {
	n.t.Helper()
	n.awaitStill(300 * time.Millisecond)
	require.Less(n.t, n.base.now().DistanceTo(p), 0.45)
}

// throughTheDoor changes its mind on the way. Neither that nor a replan may stop the robot.
func (n *navigated) throughTheDoor() {
	beyond := simrobot.Pose{X: 4.6, Y: 1}
	first, _ := n.toPose.send(toPose(simrobot.Pose{X: 6.5, Y: 1.5}))
	until(n.t, "half a metre's drive", func() bool { return n.base.now().X > 0.5 })
	n.base.loop.Do(func() { n.stops = 0 })
	paths := len(n.list(control))
	until(n.t, "another metre's drive", func() bool { return n.base.now().X > 1.5 })
	feedback := n.toPose.latestFeedback(first)
	assert.InDelta(n.t, 1.5, feedback.Float("current_pose.pose.position.x"), 0.4)
	assert.InDelta(n.t, 5.2, feedback.Float("distance_remaining"), 0.6)
	assert.Greater(n.t, feedback.Duration("estimated_time_remaining"), 15*time.Second)
	assert.Greater(n.t, feedback.Duration("navigation_time"), 5*time.Second)

	second, _ := n.toPose.send(toPose(beyond))
	n.toPose.ends(first, ros.GoalAborted)
	n.awaitPlanTo(beyond.X)
	until(n.t, "the door", func() bool { return n.base.now().X > 3.9 })
	n.base.loop.Do(func() { assert.Zero(n.t, n.stops, "zero velocities on the way") })
	followed := n.list(control)[paths:]
	assert.Greater(n.t, len(followed), 5, "new paths")
	assert.Empty(n.t, only(followed, func(s ros.GoalState) bool { return s == ros.GoalCanceling || s == ros.GoalCanceled }))
	n.toPose.ends(second, ros.GoalSucceeded)
	n.isAt(beyond)
}

func (n *navigated) throughPoses() {
	c := n.h.plainClient("/navigate_through_poses", "NavigateThroughPoses")
	via, end := simrobot.Pose{X: 5.6, Y: 1.8}, simrobot.Pose{X: 6.8, Y: 1.2}
	goal := rosmsg.Message{"poses": []rosmsg.Message{onMap(via), onMap(end)}}
	if _, err := ros.EncodeGoal(c.action.Type, ros.GoalID{}, goal); err != nil { // from Kilted on
		goal = rosmsg.Message{"poses": rosmsg.Message{"goals": goal["poses"]}}
	}
	id, _ := c.send(goal)
	until(n.t, "two poses to remain", func() bool { return c.latestFeedback(id).Int("number_of_poses_remaining") == 2 })
	until(n.t, "the first pose", func() bool { return n.base.now().DistanceTo(via) < 0.7 })
	c.ends(id, ros.GoalSucceeded)
	n.isAt(end)
	assert.EqualValues(n.t, 1, c.latestFeedback(id).Int("number_of_poses_remaining"))
}

// pause has the manager take Nav2 down and up again in mid-drive. The goal must not come back with it.
func (n *navigated) pause() {
	var manager *ros.ServiceClient // not the ros2 command, which would let the robot drive for as long as it takes to start
	var err error
	var done bool
	n.base.loop.Do(func() {
		manager, err = n.base.node.Connect("lifecycle_manager_navigation/manage_nodes", "nav2_msgs/srv/ManageLifecycleNodes", nil)
	})
	require.NoError(n.t, err)
	manage := func(command uint8) {
		n.base.await(n.t, "the manager", manager.Ready)
		n.base.loop.Do(func() {
			done = false
			manager.Call(rosmsg.Message{"command": command}, func(m rosmsg.Message, _ error) { done = m.Bool("success") })
		})
		n.base.await(n.t, "the manager's success", func() bool { return done })
	}
	id, _ := n.toPose.send(toPose(simrobot.Pose{X: 1, Y: 1}))
	n.awaitDriving()
	manage(pauseNodes)
	n.toPose.ends(id, ros.GoalAborted)
	n.base.loop.Do(func() { n.base.state.speed, n.base.state.turn = 0, 0 }) // the smoother goes down first, and sends no stop
	manage(resumeNodes)
	n.awaitStill(time.Second)
}

func (n *navigated) goalPose() {
	p, before := simrobot.Pose{X: 5.6, Y: 1.3, Yaw: 3.14}, n.outcomes()["succeeded"]
	topic := n.base.advertise("goal_pose", "geometry_msgs/msg/PoseStamped", ros.Reliable)
	until(n.t, "a reader of goal_pose", func() bool { return topic.Subscribers() > 0 })
	time.Sleep(settle)
	n.base.loop.Do(func() { n.base.write(topic, onMap(p)) })
	n.arrives(before+1, p)
}

func (n *navigated) waypoints() {
	c, before := n.h.plainClient("/follow_waypoints", "FollowWaypoints"), n.outcomes()["succeeded"]
	last := simrobot.Pose{X: 4.3, Y: 1.3, Yaw: 3.14}
	id, _ := c.send(rosmsg.Message{"poses": []rosmsg.Message{onMap(simrobot.Pose{X: 5, Y: 1.3, Yaw: 3.14}), onMap(last)}})
	missed, _ := c.ends(id, ros.GoalSucceeded).Get("missed_waypoints")
	assert.Empty(n.t, missed)
	n.arrives(before+2, last)
}

// mission runs the shipped tree as the navigator's client, and has a low battery turn it round.
func (n *navigated) mission() {
	charger, before := simrobot.Pose{X: 4.8, Y: 1.3}, n.outcomes()["succeeded"]
	executor := n.h.executor("-p", "blackboard.goal:=7;1.5;0", "-p", "blackboard.base:=4.8;1.3;0")
	n.awaitPlanTo(7)
	n.awaitDriving()
	n.base.setCharge(0.1)
	executor.awaitOutput("ReturnToBase succeeded")
	n.arrives(before+1, charger)
	executor.ctrlC()
	assert.Zero(n.t, executor.exitCode())
}

func (n *navigated) intoAWall() {
	id, _ := n.toPose.send(toPose(simrobot.Pose{X: 5.9, Y: -1.5}))
	n.toPose.ends(id, ros.GoalAborted)
	n.awaitStill(time.Second)
	if !*stockNavigator {
		assert.Regexp(n.t, `ComputePathToPose.* aborted`, n.h.told("status", "bt_navigator", "--timeout", patience.String()))
	}
}

var brokenBond = regexp.MustCompile(`Have not received a heartbeat.*`)

// Each step begins where the last left the robot. The two ways differ in all that could matter.
func TestROSNavigatorInTheOffice(t *testing.T) {
	need(t, "nav2_bringup", "nav2_amcl", "dwb_critics")
	t.Parallel()
	for _, way := range [][3]string{{"rclgo", "fastrtps", "False"}, {"fastdds", "cyclonedds", "True"}} {
		t.Run(way[0]+"+"+way[1], func(t *testing.T) {
			n := newROSWorld(t, way[0], way[1]).navigateOffice("use_composition:=" + way[2])
			n.launch.awaitOutput("Server bt_navigator connected with bond")
			for i, step := range []func(){n.throughTheDoor, n.throughPoses, n.pause, n.goalPose, n.waypoints, n.mission, n.intoAWall} {
				began := time.Now()
				step()
				require.Empty(t, brokenBond.FindString(n.launch.output()))
				t.Logf("step %d took %v", i+1, millis(time.Since(began)))
			}
			assert.Positive(t, n.base.now().leastRoom)
			if !*stockNavigator {
				assert.NotRegexp(t, `\[bt_navigator-\d+\]|Loaded node '/bt_navigator'`, n.launch.output())
				n.launch.ctrlC() // Nav2's container can hang as it exits
				until(t, "the navigator's clean exit", func() bool { return cleanExit.MatchString(n.launch.output()) })
			}
		})
	}
}

func TestROSNavigatorLaunchArguments(t *testing.T) {
	need(t, "nav2_bringup")
	t.Parallel()
	for name, arguments := range map[string][]string{
		"navigation": {},
		"composed":   {"map:=none.yaml", "use_namespace:=true"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newROSWorld(t, "rclgo", "cyclonedds")
			h.write("mine.yaml", "bt_navigator:\n  ros__parameters:\n    use_sim_time: false\n    global_frame: world\n    nodes: [missing.yaml]\n")
			h.write("my leaves.yaml", "version: 1\nnodes:\n  Report: {extends: RosPublish, set: {topic: report, type: std_msgs/msg/Empty}}\n")
			launch := h.launch(append([]string{"bt_executor", "navigator.launch.py", "namespace:=robot1", "params_file:=mine.yaml",
				"autostart:=false", "use_sim_time:=true", "nodes:=my leaves.yaml"}, arguments...)...)
			defer func() { _ = syscall.Kill(-launch.cmd.Process.Pid, syscall.SIGKILL) }() // Nav2's container can hang as it exits
			const node = "/robot1/bt_navigator"
			assert.Contains(t, h.ros2("lifecycle", "set", node, "configure"), "successful")
			assert.Contains(t, h.ros2("lifecycle", "set", node, "activate"), "successful")
			h.lists([]string{"param", "dump", node}, "global_frame: world", "use_sim_time: true", "my leaves.yaml")
			h.lists([]string{"node", "info", node}, "/robot1/navigate_to_pose", "/robot1/tf_static")
			assert.Len(t, regexp.MustCompile(`\[bt_(executor|navigator)-\d+\]: process started`).FindAllString(launch.output(), -1), 1)
			assert.NotContains(t, launch.output(), fmt.Sprintf("Loaded node '%s'", node))
		})
	}
}

func TestROSNavigatorLaunchWithNothingToReplace(t *testing.T) {
	h := newROSWorld(t, "rclgo", "cyclonedds")
	h.write("mine.launch.py", "from launch import LaunchDescription as generate_launch_description")
	launch := h.launch("bt_executor", "navigator.launch.py", "nav2_launch_file:=mine.launch.py")
	assert.NotZero(t, launch.exitCode())
	assert.Contains(t, launch.output(), "mine.launch.py starts no node of nav2_bt_navigator")
	assert.NotContains(t, launch.output(), "process started")
}
