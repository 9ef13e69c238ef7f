//go:build cgo && integration

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The ros_ files are `make integration`: the binary among the tools and servers of a sourced ROS 2.

var middlewares = []string{"fastrtps", "cyclonedds"}

// manyParticipants lifts Cyclone's limit of ten on a loopback that has no multicast, such as a container's.
const manyParticipants = "<Discovery><MaxAutoParticipantIndex>40</MaxAutoParticipantIndex></Discovery>"

// rosWorld is a world whose ROS processes use one RMW, and whose executor is one of the two builds.
type rosWorld struct {
	*world
	program string
}

// installed returns the prefix that holds a ROS package, or "".
func installed(name string) string {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		if _, err := os.Stat(filepath.Join(prefix, "share/ament_index/resource_index/packages", name)); err == nil {
			return prefix
		}
	}
	return ""
}

func need(t *testing.T, packages ...string) {
	for _, name := range packages {
		if installed(name) == "" {
			t.Skipf("NOT TESTED: the ROS package %s is not installed", name)
		}
	}
}

func newROSWorld(t *testing.T, transport, middleware string) *rosWorld {
	h := &rosWorld{world: newWorld(t), program: binary}
	h.env = []string{
		"RMW_IMPLEMENTATION=rmw_" + middleware + "_cpp", "CYCLONEDDS_URI=" + manyParticipants,
		"ROS_LOG_DIR=" + h.dir, "PYTHONUNBUFFERED=1",
	}
	if transport == "rclgo" {
		h.program = rclgoBuild(t)
	}
	return h
}

func rclgoBuild(t testing.TB) string {
	prefix := installed("bt_executor")
	require.NotEmpty(t, prefix, "run colcon build, and source the workspace")
	return filepath.Join(prefix, "lib/bt_executor/bt_executor")
}

func under(t *testing.T, transports []string, body func(*testing.T, *rosWorld)) {
	t.Parallel()
	for _, transport := range transports {
		for _, middleware := range middlewares {
			t.Run(transport+"+"+middleware, func(t *testing.T) { body(t, newROSWorld(t, transport, middleware)) })
		}
	}
}

// everyWay runs body on both transports under both RMWs.
func everyWay(t *testing.T, body func(*testing.T, *rosWorld)) {
	under(t, []string{"fastdds", "rclgo"}, body)
}

// shadowInstall has the launch files start this world's build, by putting a copy of the package before the installed one.
func (h *rosWorld) shadowInstall() {
	prefix := filepath.Join(h.dir, "install")
	const marker = "share/ament_index/resource_index/packages/bt_executor"
	for link, target := range map[string]string{
		"lib/bt_executor/bt_executor": h.program,
		"share/bt_executor":           filepath.Join(installed("bt_executor"), "share/bt_executor"),
		marker:                        filepath.Join(installed("bt_executor"), marker),
	} {
		require.NoError(h.t, os.MkdirAll(filepath.Dir(filepath.Join(prefix, link)), 0o755))
		require.NoError(h.t, os.Symlink(target, filepath.Join(prefix, link)))
	}
	h.env = append(h.env, "AMENT_PREFIX_PATH="+prefix+":"+os.Getenv("AMENT_PREFIX_PATH"))
}

// asInstalled runs body under both RMWs on the build that the launch files start.
func asInstalled(t *testing.T, body func(*testing.T, *rosWorld)) { under(t, []string{"rclgo"}, body) }

func (h *rosWorld) executor(rosArgs ...string) *process {
	return start(h.t, h.command(h.program, append([]string{"--ros-args"}, rosArgs...)...))
}

// cli starts a ros2 command. None may start the daemon, which would outlive the test.
func (h *rosWorld) cli(args ...string) *process {
	if slices.Contains([]string{"node", "param", "lifecycle"}, args[0]) || args[1] == "echo" {
		args = append(args, "--no-daemon")
	}
	return start(h.t, h.command("ros2", args...))
}

// ros2 runs a command and returns what it said. With no daemon, each looks for nodes for
// only half a second, so one that found none, and therefore did nothing, is run again.
func (h *rosWorld) ros2(args ...string) (said string) {
	h.t.Helper()
	for deadline := time.Now().Add(2 * patience); time.Now().Before(deadline); {
		p := h.cli(args...)
		p.exitCode()
		if said = p.output(); !strings.Contains(said, "Node not found") && !strings.Contains(said, "Unable to find node") {
			break
		}
	}
	return said
}

// lists repeats a look at the graph until it shows every one of the texts.
func (h *rosWorld) lists(args []string, texts ...string) {
	h.t.Helper()
	until(h.t, fmt.Sprintf("ros2 %v to show %q", args, texts), func() bool {
		said := h.ros2(args...)
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(said, text) })
	})
}

func (h *rosWorld) echo(topic, typeName string, options ...string) *process {
	return h.cli(append([]string{"topic", "echo", "--full-length", topic, typeName}, options...)...)
}

var latched = []string{"--qos-durability", "transient_local", "--qos-reliability", "reliable"}

func (h *rosWorld) trigger(service string) string {
	return h.ros2("service", "call", service, "std_srvs/srv/Trigger")
}

func (h *rosWorld) launch(args ...string) *process {
	cmd := h.command("ros2", append([]string{"launch"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
	p := start(h.t, cmd)
	h.t.Cleanup(p.endLaunch)
	return p
}

// endLaunch avoids SIGTERM, which `ros2 launch` answers by leaving its nodes running.
func (p *process) endLaunch() {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		select {
		case <-p.exited:
			return
		default:
			_ = syscall.Kill(-p.cmd.Process.Pid, signal)
		}
		select {
		case <-p.exited:
		case <-time.After(patience):
		}
	}
}

// ctrlC signals the whole process group, as a terminal does.
func (p *process) ctrlC() { require.NoError(p.t, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT)) }
