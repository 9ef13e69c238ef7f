//go:build cgo && integration

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/simrobot"
)

// readers follow each section of the manual that has ros2 commands, and check that those do what it says.
var readers = map[string]func(t *testing.T, h *rosWorld, next func() string){
	"README.md#on-a-robot": func(t *testing.T, h *rosWorld, next func() string) {
		robot := h.robot("/")
		h.launchLine(next()).awaitOutput("the executor is running")
		assert.Contains(t, h.ros2Line(next()), "successful")
		assert.Contains(t, h.ros2Line(next()), "successful")
		robot.awaitOutput("to (3.00, 1.00)")
		assert.Regexp(t, `State +running`, h.ros2Line(next()))
	},
	"docs/ros.md#launch-files": func(t *testing.T, h *rosWorld, next func() string) {
		robot, alone := h.robot("/"), h.launchLine(next())
		robot.awaitOutput("to (3.00, 1.00)")
		endsCleanly(alone)

		withNav2, withSim := next(), h.launchLine(next())
		withSim.awaitOutput("to (8.00, 3.00)")
		endsCleanly(withSim)

		need(t, "nav2_bringup", "nav2_amcl")
		h.writeMap(simrobot.Office())
		launch := h.launchLine(withNav2)
		launch.awaitOutput("Read map " + h.dir + "/map.pgm")
		launch.awaitOutput("the executor is running")
	},
	"docs/navigator.md#in-place-of-nav2s-navigator": func(t *testing.T, h *rosWorld, next func() string) {
		need(t, "nav2_bringup", "nav2_amcl")
		h.writeMap(simrobot.Office())
		launch := h.launchLine(next())
		launch.awaitOutput("Read map " + h.dir + "/map.pgm")
		launch.awaitOutput("[bt_navigator]: the executor is inactive")
	},
	"docs/ros.md#orders": func(t *testing.T, h *rosWorld, next func() string) {
		robot := h.launchTyped(next())
		h.launchTyped(next())
		assert.Contains(t, h.ros2Line(next()), "Goal finished with status: SUCCEEDED")
		robot.awaitOutput("to (1.00, 1.00)")
		assert.Zero(t, h.typed(next()).exitCode())
	},
	"docs/ros.md#the-simulated-robot": func(_ *testing.T, h *rosWorld, next func() string) {
		launch := h.launch("bt_executor", "sim.launch.py", "goal:=100;0;0")
		launch.awaitOutput("to (100.00, 0.00)")
		h.ros2Line(next())
		launch.awaitOutput("halted: CheckObstacle")
		endsCleanly(launch)

		robot := h.launchTyped(next())
		h.launchTyped(next())
		robot.awaitOutput("to (6.00, -0.50)")
	},
	"docs/stopping.md#the-emergency-stop": func(_ *testing.T, h *rosWorld, next func() string) {
		robot := h.robot("/")
		h.executor(mission...)
		robot.await(driving(1))
		h.ros2Line(next() + " --keep-alive 2") // as the page advises, since the simulated robot may be found first
		robot.await(stopped(1))
		h.ros2Line(next() + " --keep-alive 2")
		robot.await(driving(2))
	},
	"docs/obstacles.md#getting-past": func(t *testing.T, h *rosWorld, next func() string) {
		h.launchLine(next())
		assert.Contains(t, h.ros2("param", "get", executorNode, "blackboard.patience"), "is: 10")
	},
}

func (h *rosWorld) ros2Line(line string) string { return h.ros2(h.words(line)[1:]...) }

func (h *rosWorld) launchLine(line string) *process {
	words := h.words(line)
	require.Equal(h.t, []string{"ros2", "launch"}, words[:2])
	return h.launch(words[2:]...)
}

func TestROSManual(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		for _, e := range p.examples {
			if slices.ContainsFunc(e.commands(), needsROS.MatchString) {
				assert.NotNil(t, readers[e.section], "nothing runs the ros2 commands of %s", e.section)
			}
		}
	}
	for section, read := range readers {
		t.Run(filepath.Base(section), func(t *testing.T) {
			asInstalled(t, func(t *testing.T, h *rosWorld) {
				name, _, _ := strings.Cut(section, "#")
				h.furnish(h.program, name)
				lines := slices.DeleteFunc(commandsOf(t, section), isNotRun)
				read(t, h, func() (line string) {
					require.NotEmpty(t, lines, "the section has lost a command")
					line, lines = lines[0], lines[1:]
					return line
				})
				assert.Empty(t, lines, "these were not run")
			})
		})
	}
}
