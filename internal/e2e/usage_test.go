//go:build cgo

package e2e

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/cli"
	"bt_executor/internal/ros/fastdds"
)

// meteredEnv turns the test binary into bt_executor with a meter. Its guardian inherits that.
const meteredEnv = "BT_E2E_METERED"

// runMetered is the product's main, and answers SIGUSR1 with what only the Go runtime knows.
func runMetered() int {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			runtime.GC()
			runtime.GC() // pools empty in the second
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			fmt.Fprintf(os.Stderr, "meter of %d: %d %d\n", os.Getpid(), runtime.NumGoroutine(), memory.HeapAlloc/1024)
		}
	}()
	return cli.Main(cli.Transport{Name: "Fast DDS", Dial: fastdds.Dial})
}

// usage is what a process holds. Goroutines and the heap are zero unless it is metered.
type usage struct{ Goroutines, HeapKiB, RSSKiB, Threads, Files int }

func usageOf(t testing.TB, pid int) usage {
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	require.NoError(t, err)
	u := usage{RSSKiB: statusField(pid, "VmRSS"), Threads: statusField(pid, "Threads"), Files: len(files)}
	require.Positive(t, u.RSSKiB*u.Threads)
	return u
}

// meter asks pid, which is p or shares its output, for the runtime's figures.
func (p *process) meter(pid int, u *usage) {
	said := p.follow()
	require.NoError(p.t, syscall.Kill(pid, syscall.SIGUSR1))
	_, err := fmt.Sscan(said.next(fmt.Sprintf("meter of %d:", pid)), &u.Goroutines, &u.HeapKiB)
	require.NoError(p.t, err)
}

// statusField is a number in /proc/PID/status, or zero.
func statusField(pid int, name string) (n int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// onlyChild is an executor's guardian.
func (p *process) onlyChild() int {
	children := p.children()
	require.Len(p.t, children, 1)
	return children[0]
}

func (p *process) children() (children []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if pid, _ := strconv.Atoi(filepath.Base(folder)); statusField(pid, "PPid") == p.cmd.Process.Pid {
			children = append(children, pid)
		}
	}
	return children
}
