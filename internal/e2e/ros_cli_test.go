//go:build cgo && integration

package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/simrobot"
)

const executorNode = "/bt_executor"

func TestROSGraph(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		h.executor(mission...)
		h.lists([]string{"node", "list"}, executorNode+"\n")
		h.lists([]string{"node", "info", executorNode},
			"/bt_executor/goal: geometry_msgs/msg/PoseStamped",
			"/bt_executor/status: bt_executor/msg/Status",
			"/bt_executor/reload: std_srvs/srv/Trigger",
			"Action Servers:\n    /bt_executor/execute_tree: bt_executor/action/ExecuteTree",
			"/navigate_to_pose: nav2_msgs/action/NavigateToPose")
		h.lists([]string{"lifecycle", "nodes"}, executorNode+"\n")
	})
}

func TestROSParameters(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		robot, first := h.robot("/"), h.executor()
		param := func(verb string, args ...string) string {
			return h.ros2(append([]string{"param", verb, executorNode}, args...)...)
		}
		var lines []string
		for _, decl := range executor.Parameters().Decls() {
			if !decl.Family {
				lines = append(lines, " "+decl.Name+"\n")
			}
		}
		h.lists([]string{"param", "list", executorNode}, lines...)
		assert.Regexp(t, `(?s)Type: double.*Description: Ticks a second.*Min value: 0.1.*Max value: 1000`, param("describe", "tick_rate"))
		assert.Contains(t, param("set", "tick_rate", "25"), "successful")
		assert.Contains(t, param("set", "tick_rate", "0.0"), "failed: tick_rate must be from 0.1 to 1000")
		assert.Contains(t, param("set", "tick_rat", "5.0"), `did you mean "tick_rate"?`)
		assert.Contains(t, param("set", "guardian", "false"), "failed: guardian is read-only")
		assert.Contains(t, param("set", "blackboard.goal", "kitchen"), "failed: blackboard.goal")
		assert.Contains(t, param("get", "tick_rate"), "Double value is: 25.0")
		assert.Contains(t, param("set", "blackboard.goal", "[100.0, 0.0, 0.0]"), "successful")
		robot.await(driving(1))

		// Cyclone's warnings come first, where loopback has no multicast.
		_, dumped, _ := strings.Cut(param("dump"), executorNode+":")
		h.write("dump.yaml", executorNode+":"+dumped)
		first.signal(syscall.SIGINT)
		require.Zero(t, first.exitCode())
		second := h.executor("--params-file", "dump.yaml")
		robot.await(driving(2))
		assert.NotContains(t, second.output(), "dump.yaml")
	})
}

func TestROSLifecycle(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		robot := h.robot("/")
		h.executor(append(mission, "-p", "autostart:=false")...)
		set := func(transition string) {
			require.Contains(t, h.ros2("lifecycle", "set", executorNode, transition), "Transitioning successful")
		}
		assert.Contains(t, h.ros2("lifecycle", "get", executorNode), "unconfigured [1]")
		assert.Contains(t, h.ros2("lifecycle", "set", executorNode, "activate"), "Unknown transition")
		set("configure")
		robot.await(simrobot.Counts{})
		set("activate")
		robot.await(driving(1))
		set("deactivate")
		robot.await(stopped(1))
		set("activate")
		robot.await(driving(2))
		set("shutdown")
		robot.await(stopped(2))
		assert.Contains(t, h.ros2("lifecycle", "get", executorNode), "finalized [4]")
	})
}

func TestROSTopics(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		robot := h.robot("/")
		h.executor()
		rosout := h.echo("/rosout", "rcl_interfaces/msg/Log", latched...)
		status := h.echo("/bt_executor/status", "bt_executor/msg/Status", latched...)
		diagnostics := h.echo("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		transitions := h.echo("/bt_executor/behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog")
		status.awaitOutput("state: running")
		diagnostics.awaitOutput("name: 'bt_executor: input /scan'")

		h.ros2("topic", "pub", "--once", "--keep-alive", "2", "/bt_executor/goal", "geometry_msgs/msg/PoseStamped",
			"{header: {frame_id: map}, pose: {position: {x: 100, y: 7}}}")
		robot.awaitOutput("to (100.00, 7.00)")
		status.awaitOutput("- name: NavigateToGoal")

		robot.do("scan off")
		robot.await(stopped(1))
		diagnostics.awaitOutput("/scan is stale")
		status.awaitOutput("last_stop: 'NavigateToGoal halted: CheckObstacle")
		rosout.awaitOutput("name: bt_executor\nmsg: 'NavigateToGoal halted: CheckObstacle")
		stop := regexp.MustCompile(`node_name: CheckObstacle\n(  uid: \d+\n)?  previous_status: IDLE\n  current_status: SUCCESS`)
		until(t, "the stop in the tree's log", func() bool { return stop.MatchString(transitions.output()) })

		told := start(t, h.command(h.program, "status", "--timeout", patience.String()))
		assert.Zero(t, told.exitCode())
		assert.Regexp(t, `Problem +input /scan: /scan is stale`, told.output())
	})
}

func TestROSExecuteTree(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		h.write("visits.xml", `<root BTCPP_format="4"><BehaviorTree ID="Visit"><NavigateToGoal goal="{to}"/></BehaviorTree></root>`)
		robot := h.robot("/")
		h.executor("-p", "tree:=visits.xml", "-p", "run_main_tree:=false").awaitOutput("the executor is idle")
		send := func(goal string) *process {
			return h.cli("action", "send_goal", "--feedback", "/bt_executor/execute_tree", "bt_executor/action/ExecuteTree", goal)
		}
		refused := send("{tree: visits.xml}")
		refused.awaitOutput("status: ABORTED")
		assert.Contains(t, refused.output(), "no tree is called")

		near := send("{tree: Visit, blackboard: [{key: to, value: '0.5;0;0'}]}")
		near.awaitOutput("status: SUCCEEDED")
		assert.Contains(t, near.output(), "success: true")

		far := send("{tree: Visit, blackboard: [{key: to, value: '100;0;0'}]}")
		robot.await(simrobot.Counts{Accepted: 2, Succeeded: 1, Running: 2})
		far.awaitOutput("- name: NavigateToGoal")
		h.ros2("service", "call", "/bt_executor/execute_tree/_action/cancel_goal", "action_msgs/srv/CancelGoal")
		far.awaitOutput("status: CANCELED")
		robot.await(simrobot.Counts{Accepted: 2, Succeeded: 1, Cancelled: 1})
	})
}

func TestROSPauseResumeAndReload(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		h.write("go.xml", `<NavigateToGoal goal="100;0;0"/>`)
		robot := h.robot("/")
		h.executor("-p", "tree:=go.xml")
		robot.await(driving(1))
		assert.Contains(t, h.trigger("/bt_executor/pause"), "success=True")
		robot.await(stopped(1))
		assert.Contains(t, h.trigger("/bt_executor/resume"), "success=True")
		robot.await(driving(2))

		h.write("go.xml", `<NavigateToGaol/>`)
		assert.Regexp(t, `success=False.*go.xml:1`, h.trigger("/bt_executor/reload"))
		robot.await(driving(2))
		h.write("go.xml", `<NavigateToGoal goal="0;100;0"/>`)
		assert.Contains(t, h.trigger("/bt_executor/reload"), "success=True")
		robot.await(driving(3))
		robot.awaitOutput("to (0.00, 100.00)")
	})
}

func TestROSSimTime(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		h.write("later.xml", `<Sequence><Sleep msec="3600000"/><NavigateToGoal goal="100;0;0"/></Sequence>`)
		robot := h.robot("/")
		h.executor("-p", "tree:=later.xml", "-p", "use_sim_time:=true")
		diagnostics := h.echo("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray").follow()
		diagnostics.next("/clock is silent")
		setClock := func(seconds string) {
			clock := h.cli("topic", "pub", "--rate", "20", "--print", "1000", "/clock", "rosgraph_msgs/msg/Clock", "{clock: {sec: "+seconds+"}}")
			diagnostics.next("sec: " + seconds + "\n    nanosec")
			clock.ctrlC()
			clock.exitCode()
		}
		setClock("1000")
		setClock("4599")
		robot.await(simrobot.Counts{})
		setClock("4601")
		robot.await(driving(1))
		assert.Contains(t, h.trigger("/bt_executor/pause"), "success=True") // while the clock stands still
		robot.await(stopped(1))
	})
}

func TestROSTwoNamespaces(t *testing.T) {
	everyWay(t, func(t *testing.T, h *rosWorld) {
		one, two := h.robot("/one"), h.robot("/two")
		killed := h.executor(append(mission, "-r", "__ns:=/one")...)
		h.executor(append(mission, "-r", "__ns:=/two")...)
		one.await(driving(1))
		two.await(driving(1))
		h.lists([]string{"node", "list"}, "/one/bt_executor\n", "/two/bt_executor\n")

		assert.Contains(t, h.trigger("/one/bt_executor/pause"), "success=True")
		one.await(stopped(1))
		assert.Contains(t, h.trigger("/one/bt_executor/resume"), "success=True")
		one.await(driving(2))
		killed.signal(syscall.SIGKILL)
		one.await(stopped(2))
		killed.exitCode()
		two.await(driving(1))
	})
}
