//go:build cgo

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/simrobot"
)

// The exit statuses of docs/ros.md.
const exitFailed, exitCannotStart, exitInterrupted, exitGoalLeft = 1, 2, 3, 4

func TestTheMission(t *testing.T) {
	w := newWorld(t)
	executor := w.executor(mission...) // before its servers
	robot := w.robot("/")
	robot.await(driving(1))

	robot.do("obstacle 0.3")
	robot.await(stopped(1))
	executor.awaitOutput("ms later")
	status := w.run("status")
	assert.Zero(t, status.exitCode())
	assert.Regexp(t, `Last stop .* NavigateToGoal halted: CheckObstacle succeeded \(0.\d+ m < 0.5 m\)`, status.output())

	robot.do("obstacle off")
	robot.await(driving(2))
	robot.do("battery 0.1")
	robot.await(driving(3))
	robot.awaitOutput("to (-100.00, 0.00)")
	robot.do("emergency on")
	robot.await(stopped(3))
	robot.do("emergency off")
	robot.await(driving(4))

	executor.signal(syscall.SIGINT)
	assert.Zero(t, executor.exitCode())
	robot.await(stopped(4))
}

func TestAHaltBeforeTheAcceptCancelsTheGoal(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", "accept_delay 2")
	executor := w.executor(append(mission, "--log-level", "debug")...)
	executor.awaitOutput("sent to /navigate_to_pose")
	robot.do("emergency on")
	robot.await(stopped(1))
}

func TestASecondSignalDoesNotCutTheStopShort(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", "stop_delay 1")
	executor := w.executor(mission...)
	robot.await(driving(1))
	executor.signal(syscall.SIGINT)
	executor.awaitOutput("is stopping")
	executor.signal(syscall.SIGTERM)
	assert.Zero(t, executor.exitCode())
	assert.Contains(t, executor.output(), "goal ended")
	robot.await(stopped(1))
}

func TestTheExitStatusTellsOfAGoalThatDidNotEnd(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", "refuse_cancels on")
	executor := w.executor(append(mission, "-p", "stop_timeout:=0.3", "-p", "guardian:=false")...)
	robot.await(driving(1))
	executor.signal(syscall.SIGTERM)
	assert.Equal(t, exitGoalLeft, executor.exitCode())
	assert.Contains(t, executor.output(), "the robot may still be moving")
}

func TestAUsersTreeWithAParameterFileAndRemappings(t *testing.T) {
	w := newWorld(t)
	w.write("go.xml", `<NavigateToGoal goal="{to}" action="drive"/>`)
	w.write("params.yaml", "/robot1/pilot:\n  ros__parameters:\n    tree: go.xml\n    until: done\n    robot_radius: 0.2\n    blackboard:\n      to: [0.3, 0.0, 0.0]\n")
	robot := w.robot("/robot1")
	executor := w.executor("--params-file", "params.yaml", "-r", "__ns:=/robot1", "-r", "__node:=pilot", "-r", "drive:=navigate_to_pose")
	assert.Zero(t, executor.exitCode())
	assert.Contains(t, executor.output(), `ignored: there is no parameter "robot_radius"`)
	robot.await(simrobot.Counts{Accepted: 1, Succeeded: 1})
}

func TestWhatCannotRunSaysWhyAndFails(t *testing.T) {
	w := newWorld(t)
	w.write("broken.xml", "<Sequence>\n<NavigateToGaol/>\n</Sequence>")
	w.write("fails.xml", "<AlwaysFailure/>")
	for want, c := range map[string]struct {
		status int
		args   string
	}{
		"broken.xml:2":           {exitCannotStart, "--ros-args -p tree:=broken.xml"},
		"absent.xml":             {exitCannotStart, "--ros-args -p tree:=absent.xml"},
		"tick_rate":              {exitCannotStart, "--ros-args -p tick_rate:=0"},
		`did you mean "tree"`:    {exitCannotStart, "--ros-args -p tre:=fails.xml"},
		"ended with FAILURE":     {exitFailed, "--ros-args -p tree:=fails.xml -p until:=done"},
		"/nobody did not answer": {exitFailed, "status /nobody --timeout 200ms"},
		"unknown command":        {exitFailed, "valdate"},
	} {
		p := w.run(strings.Fields(c.args)...)
		assert.Equal(t, c.status, p.exitCode(), c.args)
		assert.Contains(t, p.output(), want)
	}
}

func TestTheDemo(t *testing.T) {
	demo := newWorld(t).run("demo")
	assert.Zero(t, demo.exitCode())
	assert.Regexp(t, `(?s)Live page: http://127.0.0.1:.*CheckObstacle.*CheckBattery.*CheckEmergency.*ReturnToBase succeeded.*4 accepted, 3 cancelled, 1 succeeded, 0 aborted, 0 still running`, demo.output())
}
