//go:build cgo

package guardian_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/cli"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/fastdds"
	"bt_executor/internal/ros/transporttest"
	"bt_executor/internal/simrobot"
)

// patience bounds every wait. These tests show what happens, and the benchmarks how fast.
const patience = 30 * time.Second

// The signals that make the executor's loop panic, and stick.
const sigPanic, sigStick = syscall.SIGUSR1, syscall.SIGUSR2

// TestMain doubles as bt_executor, and so as its guardian.
func TestMain(m *testing.M) {
	if os.Getenv("GUARDIAN_TEST_CHILD") == "" {
		os.Exit(m.Run())
	}
	faults := make(chan os.Signal, 1)
	signal.Notify(faults, sigPanic, sigStick)
	os.Exit(cli.Main(cli.Transport{Dial: func(id ros.Identity) (ros.Transport, error) {
		transport, err := fastdds.Dial(id)
		return &faulty{Transport: transport, faults: faults}, err
	}}))
}

// faulty breaks the loop from inside, the next time that it publishes diagnostics.
type faulty struct {
	ros.Transport
	faults   chan os.Signal
	panicked bool
}

type faultyPublisher struct {
	ros.Publisher
	*faulty
}

func (f *faulty) Advertise(topic ros.Topic) (ros.Publisher, error) {
	publisher, err := f.Transport.Advertise(topic)
	if topic.Name == "/diagnostics" {
		publisher = faultyPublisher{publisher, f}
	}
	return publisher, err
}

// Close takes for ever after a panic, which the guardian must not have to wait for.
func (f *faulty) Close() error {
	if f.panicked {
		time.Sleep(time.Hour)
	}
	return f.Transport.Close()
}

func (p faultyPublisher) Close() error { return p.Publisher.Close() }

func (p faultyPublisher) Subscribers() int { return 1 }

func (p faultyPublisher) Publish(data []byte) error {
	select {
	case fault := <-p.faults:
		if p.panicked = fault == sigPanic; p.panicked {
			panic("as the test asked")
		}
		time.Sleep(time.Hour)
	default:
	}
	return p.Publisher.Publish(data)
}

// world is a simulated robot in this process, in a domain of its own on loopback.
type world struct {
	testing.TB
	dir     string
	domain  int
	loop    *loop.Real
	robot   *simrobot.Robot
	cancels chan time.Time // when the server was asked to cancel
}

func newWorld(t testing.TB, faults simrobot.Faults) *world {
	w := &world{TB: t, dir: t.TempDir(), domain: transporttest.Domain(t), loop: loop.NewReal(), cancels: make(chan time.Time, 100)}
	require.NoError(t, os.WriteFile(filepath.Join(w.dir, "go.xml"), []byte(`<NavigateToGoal goal="500;0;0"/>`), 0o644))
	node, err := ros.NewNode(w.loop, fastdds.Dial, ros.Options{Identity: ros.Identity{Name: "robot", Domain: w.domain, Localhost: true}})
	require.NoError(t, err)
	w.robot, err = simrobot.New(node, simrobot.Options{Faults: faults, Observe: func(e simrobot.Event) {
		if e.Kind == simrobot.Canceling && !e.Inner {
			w.cancels <- e.Time
		}
	}})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(w.loop.Run)
	t.Cleanup(func() {
		w.loop.Stop()
		running.Wait()
		require.NoError(t, node.Close())
	})
	return w
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	require.Eventually(w, holds, patience, 5*time.Millisecond, what)
}

// await waits for the server's own count. A goal that runs has an inner goal too.
func (w *world) await(accepted, cancelled int) {
	w.Helper()
	want := simrobot.Counts{Accepted: accepted, Cancelled: cancelled, Running: 2 * (accepted - cancelled)}
	w.until(fmt.Sprintf("the robot's counts are %+v", want), func() (same bool) {
		w.loop.Do(func() { same = w.robot.Counts() == want })
		return same
	})
}

func (w *world) journals() []string {
	names, err := filepath.Glob(filepath.Join(w.dir, "bt_executor", "domain-*", "*"))
	require.NoError(w, err)
	return names
}

// executor is a bt_executor that leads a process group, as one started from a shell does.
type executor struct {
	*world
	pid  int
	kill func()
	gone chan struct{} // closed once it and all its guardians have closed their output

	mu  sync.Mutex
	out strings.Builder
}

func (w *world) start(parameters ...string) *executor {
	self, err := os.Executable()
	require.NoError(w, err)
	cmd := exec.Command(self, "--ros-args", "-p", "tree:=go.xml")
	for _, parameter := range parameters {
		cmd.Args = append(cmd.Args, "-p", parameter)
	}
	e := &executor{world: w, gone: make(chan struct{})}
	cmd.Env = append(os.Environ(), "GUARDIAN_TEST_CHILD=1", "GORACE=atexit_sleep_ms=0", "ROS_LOCALHOST_ONLY=1", "ROS_HOME="+w.dir, fmt.Sprint("ROS_DOMAIN_ID=", w.domain))
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = w.dir, e, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(w, cmd.Start())
	e.pid, e.kill = cmd.Process.Pid, func() { _ = cmd.Process.Kill() }
	go func() {
		_ = cmd.Wait()
		close(e.gone)
	}()
	w.Cleanup(func() {
		e.kill()
		defer func() {
			if w.Failed() {
				w.Log(e.output())
			}
		}()
		e.awaitEnd()
		require.NotContains(w, e.output(), "DATA RACE")
	})
	return e
}

func (e *executor) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.out.Write(p)
}

func (e *executor) output() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.out.String()
}

func (e *executor) awaitOutput(text string) {
	e.Helper()
	e.until("it says "+text, func() bool { return strings.Contains(e.output(), text) })
}

func (e *executor) awaitEnd() {
	e.Helper()
	select {
	case <-e.gone:
	case <-time.After(patience):
		require.FailNow(e, "the executor or a guardian lingers")
	}
}

// guardian waits for a living child that has named itself.
func (e *executor) guardian() (pid int) {
	e.Helper()
	e.until("there is a guardian", func() bool {
		processes, _ := os.ReadDir("/proc")
		for _, process := range processes {
			if pid, _ = strconv.Atoi(process.Name()); parentOf(pid) == e.pid {
				return true
			}
		}
		return false
	})
	return pid
}

// parentOf is 0 for anything but a living guardian.
func parentOf(guardian int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", guardian))
	if _, rest, named := strings.Cut(string(stat), "(bt_guardian) "); named && rest[0] != 'Z' {
		parent, _ = strconv.Atoi(strings.Fields(rest)[1])
	}
	return parent
}

func (w *world) signal(pid int, signals ...syscall.Signal) {
	for _, s := range signals {
		require.NoError(w, syscall.Kill(pid, s))
	}
}
