//go:build cgo && integration

package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/simrobot"
)

var cleanExit = regexp.MustCompile(`\[(bt_executor|pilot)-\d+\]: process has finished cleanly`)

// endsCleanly presses Ctrl-C and waits for the launch to end.
func endsCleanly(launch *process) {
	launch.ctrlC()
	assert.Zero(launch.t, launch.exitCode())
	assert.Regexp(launch.t, cleanExit, launch.output())
}

func TestROSLaunchOfTheExecutor(t *testing.T) {
	asInstalled(t, func(t *testing.T, h *rosWorld) {
		robot := h.robot("/", "--do", "stop_delay 1")
		launch := h.launch("bt_executor", "bt_executor.launch.py", "goal:=100;0;0", "base:=-100;0;0")
		robot.await(driving(1))
		robot.do("battery 0.1")
		robot.await(driving(2))
		robot.awaitOutput("to (-100.00, 0.00)")
		endsCleanly(launch)
		robot.await(stopped(2))
	})
}

func TestROSLaunchArguments(t *testing.T) {
	asInstalled(t, func(t *testing.T, h *rosWorld) {
		h.write("my tree.xml", `<NavigateToGoal goal="{shelf}"/>`)
		h.write("mine.yaml", "/**:\n  ros__parameters:\n    autostart: true\n    blackboard:\n      shelf: 100;5;0\n")
		robot := h.robot("/robot1")
		launch := h.launch("bt_executor", "bt_executor.launch.py", "namespace:=robot1", "tree:=my tree.xml",
			"params_file:=mine.yaml", "autostart:=false", "use_sim_time:=true", "log_level:=debug")
		const node = "/robot1/bt_executor"
		assert.Contains(t, h.ros2("param", "get", node, "use_sim_time"), "True")
		assert.Contains(t, h.ros2("lifecycle", "set", node, "configure"), "successful")
		robot.await(simrobot.Counts{})
		assert.Contains(t, h.ros2("lifecycle", "set", node, "activate"), "successful")
		robot.awaitOutput("to (100.00, 5.00)")
		launch.awaitOutput("[DEBUG]")
		endsCleanly(launch)
		robot.await(stopped(1))
	})
}

func TestROSLaunchWithTheSimulatedRobot(t *testing.T) {
	asInstalled(t, func(t *testing.T, h *rosWorld) {
		launch := h.launch("bt_executor", "sim.launch.py", "goal:=1;0;0")
		launch.awaitOutput("NavigateToGoal succeeded")
		h.ros2("topic", "pub", "--once", "--keep-alive", "2", "/sim/sim_robot/command", "std_msgs/msg/String", "{data: battery 0.1}")
		launch.awaitOutput("ReturnToBase succeeded")
		endsCleanly(launch)
		assert.Contains(t, launch.output(), "0 aborted, 0 still running")
	})
}

func TestROSLaunchInterruptedInMidDrive(t *testing.T) {
	asInstalled(t, func(t *testing.T, h *rosWorld) {
		launch := h.launch("bt_executor", "sim.launch.py", "goal:=100;0;0")
		launch.awaitOutput("to (100.00, 0.00)")
		assert.Regexp(t, `Node +/sim/bt_executor\n`, h.told("status", "--timeout", patience.String()))
		endsCleanly(launch)
		assert.Contains(t, launch.output(), "1 accepted, 1 cancelled, 0 succeeded, 0 aborted, 0 still running")
		assert.Regexp(t, `Last stop, .* NavigateToGoal halted: .*; goal ended`, h.told("replay"))
	})
}
