//go:build cgo

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/monitor/story"
)

func (w *world) told(args ...string) string {
	p := w.run(args...)
	assert.Zero(w.t, p.exitCode())
	return p.output()
}

// watched starts the mission with a page, and returns what that page has under Now.
func (w *world) watched() (now func() string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w.t, err)
	require.NoError(w.t, free.Close())
	w.executor(append(mission, "-p", fmt.Sprint("monitor_port:=", free.Addr().(*net.TCPAddr).Port))...).awaitOutput("live page")
	response, err := http.Get("http://" + free.Addr().String() + "/story")
	require.NoError(w.t, err)
	w.t.Cleanup(func() { response.Body.Close() })
	var latest atomic.Value
	latest.Store("")
	go func() {
		for lines := json.NewDecoder(response.Body); ; {
			var line struct {
				Headline *struct{ Now []story.Sentence }
			}
			if lines.Decode(&line) != nil {
				return
			}
			if line.Headline != nil {
				var text strings.Builder
				for _, sentence := range line.Headline.Now {
					text.WriteString(sentence.Text + "\n")
				}
				latest.Store(text.String())
			}
		}
	}()
	return func() string { return latest.Load().(string) }
}

func TestThePageStatusAndReplaySayTheSame(t *testing.T) {
	w := newWorld(t)
	robot, now := w.robot("/"), w.watched()
	allSay := func(pattern string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			page := now()
			require.Regexp(c, pattern, page)
			status, replay := w.told("status"), w.told("replay", "--at", time.Now().Format(time.RFC3339Nano))
			_, replay, _ = strings.Cut(replay, "\nState")
			for sentence := range strings.Lines(page) {
				assert.Contains(c, status, sentence)
				assert.Contains(c, replay, sentence)
			}
		}, patience, 20*time.Millisecond)
	}
	allSay(`^NavigateToGoal is running: waiting for /navigate_to_pose to finish`)

	robot.do("refuse_cancels on")
	robot.do("scan off") // an obstacle would be run into
	allSay(`^The robot may still be moving: goal \w+ of NavigateToGoal.*\nThe tree succeeded: CheckObstacle`)
	robot.do("refuse_cancels off")
	allSay(`^Nothing is running. The tree succeeded: CheckObstacle`)

	robot.do("emergency on")
	robot.do("scan on")
	allSay(`^Nothing is running. The tree succeeded: CheckEmergency`)

	robot.signal(syscall.SIGINT)
	allSay(`\nserver /navigate_to_pose: no action server`)
}

func TestReplayTellsOfACrashAndOfTheGuardiansWork(t *testing.T) {
	w := newWorld(t)
	robot, executor := w.robot("/"), w.executor(mission...)
	robot.await(driving(1))
	assert.Contains(t, w.told("replay", "--list"), "still running")
	executor.signal(syscall.SIGKILL)
	executor.exitCode() // and so the guardian's
	const crash = `Last stop, at \S+ the executor is gone: it crashed or was killed; its guardian took over goal \w+ of NavigateToGoal; goal ended \S+ m?s later\n$`
	told := w.told("replay")
	assert.Regexp(t, `(?s)^Run 1 .*, crashed\n.* the guardian asked to cancel goal .*`+crash, told)
	assert.NotContains(t, told, "moving")

	w.executor("-p", "tree:=missing.xml").exitCode()
	assert.Regexp(t, `(?s)^Run 2 .*, shut down\n.*Last stop.* could not start: .*missing.xml.*Before that: Run 1 .*`+crash, w.told("replay"))
}

func TestAnExitThatLeavesAGoalIsNoCrash(t *testing.T) {
	w := newWorld(t)
	robot, executor := w.robot("/", "--do", "refuse_cancels on"), w.executor(append(mission, "-p", "stop_timeout:=0.2")...)
	robot.await(driving(1))
	executor.signal(syscall.SIGINT)
	executor.awaitOutput("ending its goals")
	robot.do("refuse_cancels off")
	assert.Equal(t, exitGoalLeft, executor.exitCode())
	assert.Regexp(t, `(?s)^Run 1 .*, shut down\n.* the guardian asked to cancel .* ended: canceled\n\nLast stop.* interrupt signal`, w.told("replay"))
}

func TestRecordingCanBeTurnedOff(t *testing.T) {
	w := newWorld(t)
	w.write("done.xml", `<AlwaysSuccess/>`)
	assert.Zero(t, w.executor("-p", "tree:=done.xml", "-p", "until:=done", "-p", "record:=false").exitCode())
	assert.NoDirExists(t, w.dir+"/bt_executor/recordings")
}

func TestStatusFindsTheExecutorsThatAreThere(t *testing.T) {
	w := newWorld(t)
	w.write("wait.xml", `<Sleep msec="600000"/>`)
	for _, name := range []string{"__ns:=/sim", "__node:=other"} {
		w.executor("-p", "tree:=wait.xml", "-r", name).awaitOutput("Sleep started")
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Regexp(c, `(?s)^Node +/other\n.*Sleep is running.*\n\nNode +/sim/bt_executor\n`, w.told("status", "--timeout", patience.String()))
	}, patience, time.Millisecond)
}

func TestCtrlCOnTheRobotAndTheExecutorTogetherLeavesNoGoal(t *testing.T) {
	w := newWorld(t)
	robot, executor := w.robot("/"), w.executor(mission...)
	robot.await(driving(1))
	robot.signal(syscall.SIGINT)
	executor.signal(syscall.SIGINT)
	assert.Zero(t, executor.exitCode())
	assert.Zero(t, robot.exitCode())
	assert.Contains(t, robot.output(), "1 accepted, 1 cancelled, 0 succeeded, 0 aborted, 0 still running")
}
