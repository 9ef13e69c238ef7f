//go:build cgo

package guardian_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/simrobot"
)

// driving starts an executor, and waits until its goal runs.
func driving(t *testing.T, faults simrobot.Faults, parameters ...string) *executor {
	t.Parallel()
	e := newWorld(t, faults).start(parameters...)
	e.await(1, 0)
	return e
}

func TestTheGuardianEndsTheGoalAndExits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal syscall.Signal
		says   string
	}{
		"on SIGKILL":      {syscall.SIGKILL, "the executor is gone"},
		"on a panic":      {sigPanic, "the executor is gone"},
		"on a stuck loop": {sigStick, "the executor has been silent"},
	} {
		t.Run(name, func(t *testing.T) {
			e := driving(t, simrobot.Faults{})
			guardian := e.guardian()
			e.signal(-e.pid, c.signal)
			e.await(1, 1)
			e.awaitOutput(c.says)
			e.until("the guardian exits", func() bool { return parentOf(guardian) == 0 })
			if c.signal == syscall.SIGKILL {
				assert.Empty(t, e.journals(), "the next start would look for a goal that is over")
			}
		})
	}
}

func TestAStoppedExecutorLosesItsGoalAndGoesOnGuarded(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	e.signal(-e.pid, syscall.SIGSTOP)
	e.await(1, 1)
	e.signal(-e.pid, syscall.SIGCONT)
	e.await(2, 1)
	e.awaitOutput("a new guardian is watching")
	e.signal(e.pid, syscall.SIGKILL)
	e.await(2, 2)
}

func TestTheGuardianOutlivesALaunchersSignals(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	e.signal(e.guardian(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	e.signal(e.pid, syscall.SIGKILL)
	e.await(1, 1)
	assert.NotContains(t, e.output(), "starting another")
}

func TestAKilledGuardianIsRestarted(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	e.signal(e.guardian(), syscall.SIGKILL)
	e.awaitOutput("a new guardian is watching")
	e.await(1, 0)
	e.signal(e.pid, syscall.SIGKILL)
	e.await(1, 1)
}

func TestCtrlCLeavesNoProcessAndNoJournal(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	e.signal(-e.pid, syscall.SIGINT)
	e.awaitEnd()
	e.await(1, 1)
	assert.NotContains(t, strings.ReplaceAll(e.output(), "waiting for the guardian to find", ""), "guardian", "it may be slow to start, but has nothing to do")
	assert.Empty(t, e.journals())
}

func TestAStoppedGuardianDoesNotOutliveAnExit(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	e.signal(e.guardian(), syscall.SIGSTOP)
	e.signal(e.pid, syscall.SIGTERM)
	e.awaitEnd()
}

func TestAGoalThatOutlastsAnExitIsLeftToTheGuardian(t *testing.T) {
	e := driving(t, simrobot.Faults{RefuseCancels: true}, "stop_timeout:=0.1")
	e.signal(e.pid, syscall.SIGTERM)
	e.awaitOutput("the executor is gone")
	e.loop.Do(func() { e.robot.SetFaults(simrobot.Faults{}) })
	e.await(1, 1)
}

func TestAfterBothDieTheNextStartEndsTheGoalFirst(t *testing.T) {
	e := driving(t, simrobot.Faults{})
	guardian := e.guardian()
	e.signal(guardian, syscall.SIGSTOP)
	e.signal(e.pid, syscall.SIGKILL)
	e.signal(guardian, syscall.SIGKILL)
	e.awaitEnd()
	e.await(1, 0)

	next := e.start()
	e.await(2, 1) // had it been sent first, the new goal would have had the old one aborted
	next.awaitOutput("an earlier run left it behind")
	assert.Len(t, e.journals(), 1)
}

func TestAMissionRunsWithNoGuardianAndNoPlaceForAJournal(t *testing.T) {
	e := driving(t, simrobot.Faults{}, "guardian:=false", "journal_dir:=go.xml")
	e.awaitOutput("the goal journal cannot be written")
	e.signal(e.pid, syscall.SIGKILL)
	e.awaitEnd()
	e.await(1, 0)
}

// BenchmarkSignalToCancel times a signal to the executor until the server has the cancel.
// Run it with -benchtime 20x.
func BenchmarkSignalToCancel(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "SIGSTOP": syscall.SIGSTOP} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, simrobot.Faults{})
			var took []time.Duration
			for b.Loop() {
				e := w.start()
				w.await(len(took)+1, len(took))
				time.Sleep(time.Second + rand.N(time.Second)) // at any point between two heartbeats
				sent := time.Now()
				w.signal(e.pid, signal)
				took = append(took, (<-w.cancels).Sub(sent))
				e.kill()
				e.awaitEnd()
			}
			slices.Sort(took)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[len(took)/2].Seconds()*1e3, "median-ms")
			b.ReportMetric(took[len(took)-1].Seconds()*1e3, "worst-ms")
		})
	}
}
