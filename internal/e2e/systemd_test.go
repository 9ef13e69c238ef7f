//go:build cgo

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const unitFile = checkout + "/config/systemd/bt_executor.service"

// unitCommand returns the script of one of the unit's Exec lines, as bash gets it.
func unitCommand(t testing.TB, setting string) string {
	unit, err := os.ReadFile(unitFile)
	require.NoError(t, err)
	found := regexp.MustCompile(`(?m)^` + setting + `=/bin/bash -c '([^']*)'$`).FindSubmatch(unit)
	require.NotNil(t, found, setting)
	return strings.NewReplacer("\\\n", " ", "$$", "$").Replace(string(found[1]))
}

// asService runs the unit's own ExecStart for a mission in /robot1. The messages for systemd are the output of notices.
func (w *world) asService() (node, notices *process) {
	address := fmt.Sprintf("@bt_executor_test/%d/%s", os.Getpid(), w.t.Name())
	socket, err := net.ListenPacket("unixgram", address)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = socket.Close() })
	notices = &process{t: w.t}
	go func() {
		for message := make([]byte, 4096); ; {
			n, _, err := socket.ReadFrom(message)
			if err != nil {
				return
			}
			fmt.Fprintf(notices, "%s\n", message[:n])
		}
	}()
	params, err := os.ReadFile(checkout + "/config/params.yaml")
	require.NoError(w.t, err)
	w.write("params.yaml", string(params)+`    blackboard: {goal: "100;0;0"}`)
	w.write("setup.bash", "PATH="+w.dir+":$PATH")
	require.NoError(w.t, os.Symlink(binary, filepath.Join(w.dir, "bt_executor")))
	state := w.t.TempDir()
	w.env = append(w.env, "ROS_SETUP=./setup.bash", "BT_NAMESPACE=/robot1", "STATE_DIRECTORY="+state, "ROS_HOME="+state, "NOTIFY_SOCKET="+address, "WATCHDOG_USEC=400000")
	return start(w.t, w.command("bash", "-c", "export WATCHDOG_PID=$$; "+unitCommand(w.t, "ExecStart"))), notices
}

func TestTheServiceSaysHowItIs(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/robot1")
	node, notices := w.asService()
	notices.awaitOutput("READY=1\n")
	notices.awaitOutput("STATUS=running")
	robot.await(driving(1))
	fed := notices.follow()
	fed.next("WATCHDOG=1")
	fed.next("WATCHDOG=1")

	reload := start(t, w.command("bash", "-c", unitCommand(t, "ExecReload")))
	assert.Zero(t, reload.exitCode())
	node.awaitOutput("reloaded")

	node.signal(syscall.SIGTERM)
	assert.Zero(t, node.exitCode())
	notices.awaitOutput("STOPPING=1\n")
}

// Under KillMode=control-group, every process gets SIGABRT from the watchdog, and SIGTERM once the main one has gone.
func TestTheGuardianOutlivesTheWatchdog(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/robot1", "--do", "refuse_cancels on")
	node, _ := w.asService()
	robot.await(driving(1))
	guardian := node.onlyChild()
	require.NoError(t, syscall.Kill(guardian, syscall.SIGABRT))
	node.signal(syscall.SIGABRT)
	node.awaitOutput("the executor is gone")
	require.NoError(t, syscall.Kill(guardian, syscall.SIGTERM))
	robot.do("refuse_cancels off")
	robot.await(stopped(1))
	assert.Equal(t, exitCannotStart, node.exitCode(), "so the unit must restart after this status too")
}

func TestSystemdTakesTheUnit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	out, err := exec.Command("systemd-analyze", "verify", unitFile).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.NotContains(t, string(out), "bt_executor.service", "an unknown setting is only a warning")
}
