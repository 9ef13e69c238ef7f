//go:build cgo

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/fastdds"
	"bt_executor/internal/ros/network"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/transporttest"
	"bt_executor/internal/simrobot"
)

var mission = []string{"-p", "blackboard.goal:=100;0;0", "-p", "blackboard.base:=-100;0;0"}

// world is a ROS domain and an empty folder, which is every process's home.
type world struct {
	t       testing.TB
	domain  int
	dir     string
	env     []string         // for every process
	wired   bool             // it is in a network namespace of its own, and uses more than loopback
	network network.Settings // for the test's own nodes
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return soleWorld(t)
}

// soleWorld does not share the machine with other tests.
func soleWorld(t testing.TB) *world {
	return &world{t: t, domain: transporttest.Domain(t), dir: t.TempDir()}
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), fmt.Sprint("ROS_DOMAIN_ID=", w.domain), "ROS_LOCALHOST_ONLY=1", "ROS_HOME="+w.dir, "GORACE=atexit_sleep_ms=0")
	cmd.Env = append(cmd.Env, w.env...)
	if w.wired {
		cmd.Env = append(cmd.Env, "ROS_LOCALHOST_ONLY=0")
	}
	return cmd
}

func (w *world) run(args ...string) *process { return start(w.t, w.command(binary, args...)) }

func (w *world) executor(rosArgs ...string) *process {
	return w.run(append([]string{"--ros-args"}, rosArgs...)...)
}

func (w *world) write(name, text string) {
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644))
}

// node joins the domain from the test itself. Use the node through the loop's Do.
func (w *world) node(name string) (*ros.Node, *loop.Real) {
	return w.nodeOn(name, rosmsg.FromEnv(), fastdds.Dial)
}

func (w *world) nodeOn(name string, types *rosmsg.Registry, dial ros.Dialer) (*ros.Node, *loop.Real) {
	l := loop.NewReal()
	node, err := ros.NewNode(l, dial, ros.Options{Types: types, Identity: ros.Identity{Name: name, Namespace: "/", Domain: w.domain, Localhost: !w.wired, Network: w.network}})
	require.NoError(w.t, err)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		l.Run()
	}()
	w.t.Cleanup(func() {
		l.Stop()
		<-stopped
		assert.NoError(w.t, node.Close())
	})
	return node, l
}

// robot is a `bt_executor sim` process, with its own count of goals.
type robot struct {
	*process
	keyboard io.Writer
	counts   atomic.Pointer[simrobot.Counts]
}

func (w *world) robot(namespace string, args ...string) *robot {
	cmd := w.command(binary, append(append([]string{"sim"}, args...), "--ros-args", "-r", "__ns:="+namespace)...)
	keyboard, err := cmd.StdinPipe()
	require.NoError(w.t, err)
	r := &robot{process: start(w.t, cmd), keyboard: keyboard}
	r.counts.Store(&simrobot.Counts{Running: -1})
	node, l := w.node("judge")
	l.Do(func() {
		_, err = node.Subscribe(filepath.Join(namespace, "sim_robot/counts"), "std_msgs/msg/String", ros.Latched, func(m rosmsg.Message) {
			var counts simrobot.Counts
			assert.NoError(w.t, json.Unmarshal([]byte(m.Text("data")), &counts))
			r.counts.Store(&counts)
		})
	})
	require.NoError(w.t, err)
	r.awaitOutput("the robot is ready")
	return r
}

func (r *robot) do(command string) {
	_, err := fmt.Fprintln(r.keyboard, command)
	require.NoError(r.t, err)
}

func (r *robot) await(want simrobot.Counts) {
	r.t.Helper()
	require.EventuallyWithT(r.t, func(c *assert.CollectT) { assert.Equal(c, want, *r.counts.Load()) }, patience, 5*time.Millisecond)
}

const (
	// settle is how long a message is given to arrive.
	settle = 300 * time.Millisecond
	// while is how long something that must not happen is given to happen.
	while = 1500 * time.Millisecond
)

// stays waits for a count, which must then last.
func (r *robot) stays(want simrobot.Counts) {
	r.t.Helper()
	r.await(want)
	time.Sleep(while)
	require.Equal(r.t, want, *r.counts.Load())
}

// driving is the count while the nth navigation and its follow_path goal run, the earlier ones having been cancelled.
func driving(n int) simrobot.Counts {
	return simrobot.Counts{Accepted: n, Cancelled: n - 1, Running: 2}
}

// stopped is the count once n navigations have all been cancelled.
func stopped(n int) simrobot.Counts { return simrobot.Counts{Accepted: n, Cancelled: n} }
