//go:build cgo

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/network"
)

// patience bounds every wait. It is long because these tests show what happens, not how fast.
const patience = 30 * time.Second

// shownOutput is how many bytes of a process's output a failed test shows.
const shownOutput = 30_000

var binary = os.Getenv("BT_EXECUTOR")

// long is set by `make stress`.
var long = os.Getenv("BT_STRESS") != ""

// sized picks between a test's ordinary and its long form.
func sized[T any](ordinary, stress T) T {
	if long {
		return stress
	}
	return ordinary
}

func TestMain(m *testing.M) {
	if os.Getenv(meteredEnv) != "" {
		os.Exit(runMetered())
	}
	// The user's own network settings could lead off loopback, or keep a test's nodes apart.
	for _, name := range slices.Concat(network.VendorVariables, network.ProfileVariables,
		[]string{"RMW_IMPLEMENTATION", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "ROS_SECURITY_ENABLE"}) {
		_ = os.Unsetenv(name)
	}
	if flag.Parse(); testing.Short() {
		fmt.Println("SKIPPED under -short: all of these tests run the binary on real DDS")
		return
	}
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	if binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "bt_executor-e2e")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "bt_executor")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if out, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", binary, "bt_executor/cmd/bt_executor").CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// process is a program that a test started, in a process group of its own.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}

	mu  sync.Mutex
	out strings.Builder
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL})
	cmd.WaitDelay = patience // a guardian may hold the output open
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			_ = cmd.Process.Signal(signal)
			_ = cmd.Process.Signal(syscall.SIGCONT)
			select {
			case <-p.exited:
			case <-time.After(patience):
			}
		}
		if strings.Contains(p.output(), "DATA RACE") {
			t.Fail()
		}
		if t.Failed() {
			out := p.output()
			t.Logf("%v said, at the end:\n%s", cmd.Args, out[max(0, len(out)-shownOutput):])
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Write(b)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.String()
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return strings.Contains(p.output(), text) }, patience, 10*time.Millisecond, "it never said %q", text)
}

// until is require.Eventually for where a wait's own delay counts.
func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			require.FailNow(t, "waited in vain for "+what)
		}
	}
}

// follower reads a process's output from where it last left off.
type follower struct {
	from *process
	read int
}

// follow skips what has been said so far.
func (p *process) follow() *follower { return &follower{p, len(p.output())} }

// next waits for a text, and returns the rest of its line.
func (f *follower) next(text string) (rest string) {
	f.from.t.Helper()
	until(f.from.t, fmt.Sprintf("%q", text), func() (found bool) {
		_, after, _ := strings.Cut(f.from.output()[f.read:], text)
		rest, _, found = strings.Cut(after, "\n")
		return found
	})
	f.read += strings.Index(f.from.output()[f.read:], text) + len(text)
	return rest
}

func (p *process) signal(signal syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(signal)) }

// exitCode waits for the end; -1 means by a signal.
func (p *process) exitCode() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * patience):
		require.FailNow(p.t, "it did not exit", "%v", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}
