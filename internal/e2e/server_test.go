//go:build cgo

package e2e

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/simrobot"
)

const (
	deadServer = "it has died or is cut off"
	// silentServer is the probes' verdict. One that had waited for the DDS lease would say "is gone".
	silentServer = "NavigateToGoal failed: the action server /navigate_to_pose has not answered for 2s: " + deadServer
)

// outages are shorter and, in the long form, also longer than the 20 s after which DDS drops a peer.
// Each is counted from the leaf's failure.
var outages = sized([]time.Duration{0}, []time.Duration{0, 0, 0, 0, 5 * time.Second, 25 * time.Second, 25 * time.Second})

// loneLeaf is the arguments for a tree of one leaf. In the mission, a silent scanner would halt it first.
func (w *world) loneLeaf() []string {
	w.write("go.xml", `<NavigateToGoal goal="5000;0;0"/>`)
	return []string{"-p", "tree:=go.xml"}
}

// survive cuts the running goal's server off for each of the outages. The leaf must fail
// with that reason, and the goal that ran on meanwhile be cancelled before the next is sent.
func survive(robot *robot, executor *process, cut, mend func()) {
	robot.await(driving(1))
	for i, outage := range outages {
		// Frozen for long before it has heard from its controller, the navigator would abort the goal by itself.
		time.Sleep(min(outage, time.Second))
		executor, server := executor.follow(), robot.follow()
		cut()
		began := time.Now()
		executor.next(silentServer)
		failed := time.Since(began)
		time.Sleep(outage)
		mend()
		began = time.Now()
		server.next(" cancelled")
		cancelled := time.Since(began)
		robot.await(driving(i + 2))
		robot.t.Logf("the leaf failed after %v; with the server back %v later, its goal was cancelled in %v and the next ran in %v",
			millis(failed), outage, millis(cancelled), millis(time.Since(began)))
	}
}

func TestAFrozenServersGoalIsCancelledWhenItIsBack(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/")
	survive(robot, w.executor(w.loneLeaf()...), func() { robot.signal(syscall.SIGSTOP) }, func() { robot.signal(syscall.SIGCONT) })
}

func TestAKilledServerFailsTheLeafAndItsSuccessorGetsTheGoal(t *testing.T) {
	w := newWorld(t)
	robot, executor := w.robot("/"), w.executor(w.loneLeaf()...)
	robot.await(driving(1))
	for _, outage := range outages {
		said := executor.follow()
		robot.signal(syscall.SIGKILL)
		began := time.Now()
		said.next(silentServer)
		failed := time.Since(began)
		time.Sleep(outage)
		robot = w.robot("/")
		began = time.Now()
		robot.await(driving(1))
		t.Logf("the leaf failed after %v; a server started %v later ran the goal %v after it was ready", millis(failed), outage, millis(time.Since(began)))
	}
	executor.signal(syscall.SIGINT)
	assert.Zero(t, executor.exitCode())
	robot.await(stopped(1))
}

func TestTheMissionResumesOnAServerThatIsRestartedAtOnce(t *testing.T) {
	w := newWorld(t)
	robot, executor := w.robot("/"), w.executor(mission...)
	robot.await(driving(1))
	for range sized(1, 10) {
		robot.signal(syscall.SIGKILL)
		robot.exitCode()
		robot = w.robot("/")
		began := time.Now()
		robot.await(driving(1))
		t.Logf("the new server ran the goal %v after it was ready", millis(time.Since(began)))
	}
	executor.signal(syscall.SIGINT)
	assert.Zero(t, executor.exitCode())
	robot.await(stopped(1))
}

func TestAServerThatIsSlowToAcceptIsNotCalledDead(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", fmt.Sprint("accept_delay ", sized(2.5, 8)))
	executor := w.executor(w.loneLeaf()...)
	robot.await(driving(1))
	assert.NotContains(t, executor.output(), "failed")
}

func TestTheInnerGoalThatAServerLeaksIsCancelled(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", "leak 3600")
	executor := w.executor(mission...)
	var took []time.Duration
	for n := 1; n <= sized(2, 50); n++ {
		want := driving(n)
		want.Leaks = n - 1
		robot.await(want)
		robot.do("obstacle 0.45")
		began := time.Now()
		robot.await(simrobot.Counts{Accepted: n, Cancelled: n, Leaks: n})
		took = append(took, millis(time.Since(began)))
		robot.do("obstacle off")
	}
	executor.awaitOutput("left it running")
	slices.Sort(took)
	t.Logf("from the obstacle to the end of %d leaked goals: median %v, most %v", len(took), took[len(took)/2], slices.Max(took))
}
