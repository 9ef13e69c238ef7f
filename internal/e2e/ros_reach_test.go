//go:build cgo && integration

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// overALinkUnder runs body for each RMW, with the settings that choose it.
func overALinkUnder(t *testing.T, body func(l *link, middleware string, rmw []string)) {
	t.Parallel()
	for _, middleware := range middlewares {
		t.Run(middleware, func(t *testing.T) {
			overALink(t, func(l *link) {
				body(l, middleware, []string{"RMW_IMPLEMENTATION=rmw_" + middleware + "_cpp", "CYCLONEDDS_URI=" + manyParticipants, "ROS_LOG_DIR=" + l.dir})
			})
		})
	}
}

func TestROSWhoCanReachTheExecutor(t *testing.T) {
	t.Parallel()
	for name, c := range reachCases {
		t.Run(name, func(t *testing.T) {
			overALinkUnder(t, func(l *link, middleware string, rmw []string) {
				if middleware == "fastrtps" || name != "discovery_server" {
					c.judge(l, rclgoBuild(l.t), rmw...)
					return
				}
				packets := l.sniff()
				executor := l.with(l.sides[1], slices.Concat(c.settings, rmw), rclgoBuild(l.t))
				assert.Equal(l.t, 2, executor.exitCode())
				assert.Contains(l.t, executor.output(), "is for Fast DDS")
				assert.Zero(l.t, packets.all())
			})
		})
	}
}

// A container on the host's network has a /dev/shm of its own, so Fast DDS's shared memory would not reach it.
func TestROSWithSharedMemoryOfItsOwn(t *testing.T) {
	overALink(t, func(l *link) {
		host, settings := l.sides[1], []string{"RMW_IMPLEMENTATION=rmw_fastrtps_cpp", "ROS_LOG_DIR=" + l.dir}
		server := l.pythonServer(host, settings)
		executor := l.with(host, settings, append([]string{
			"unshare", "--mount", "sh", "-c", `mount -t tmpfs own /dev/shm && exec "$@"`, "-", rclgoBuild(t), "--ros-args",
		}, l.loneLeaf()...)...)
		server.awaitOutput("started")
		executor.signal(syscall.SIGTERM)
		server.awaitOutput("cancelled")
		assert.Zero(t, executor.exitCode())
	})
}

// pythonServer starts the rclpy server, which accepts every goal, since its input is empty.
func (l *link) pythonServer(s side, settings []string) *process {
	program, err := filepath.Abs(actionServers["rclpy"])
	require.NoError(l.t, err)
	server := l.with(s, settings, program)
	server.awaitOutput("ready")
	return server
}

func TestROSSecurity(t *testing.T) {
	need(t, "sros2")
	overALinkUnder(t, func(l *link, _ string, rmw []string) {
		const secret = "a_frame_that_nobody_may_read"
		near, far := l.sides[0], l.sides[1]
		l.sh(near, "ros2 security create_keystore keys && for e in /robot/nav /robot/mission; do ros2 security create_enclave keys $e; done")
		l.write("go.xml", `<NavigateToGoal goal="1;0;0" frame="`+secret+`"/>`)
		// drive has the guardian cancel a goal, and returns how many packets showed that goal.
		drive := func(settings, serverSettings []string) int {
			packets := l.sniff()
			server := l.pythonServer(near, slices.Concat(rmw, settings, serverSettings))
			executor := l.with(far, slices.Concat(rmw, settings), rclgoBuild(l.t), "--ros-args", "-p", "tree:=go.xml", "--enclave", "/robot/mission")
			server.awaitOutput("started")
			executor.signal(syscall.SIGKILL)
			server.awaitOutput("cancelled")
			executor.exitCode()
			server.signal(syscall.SIGKILL)
			return packets.containing(secret)
		}
		assert.Positive(l.t, drive(nil, nil))

		secure := []string{"ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce", "ROS_SECURITY_KEYSTORE=" + filepath.Join(l.dir, "keys")}
		stranger := l.pythonServer(near, rmw)
		assert.Zero(l.t, drive(secure, []string{"ROS_SECURITY_ENCLAVE_OVERRIDE=/robot/nav"}))
		assert.NotContains(l.t, stranger.output(), "asked")

		keyless := l.with(far, slices.Concat(rmw, secure), rclgoBuild(l.t), "--ros-args", "--enclave", "/robot/other")
		assert.Equal(l.t, 2, keyless.exitCode())
		assert.Contains(l.t, strings.ToLower(keyless.output()), "/robot/other")
	})
}
