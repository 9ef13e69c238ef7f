//go:build cgo

package e2e

import (
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosout"
)

// BenchmarkHaltingTick times the tick that halts a running goal, with the write of its cancel to the socket and its
// telling in the log; tree-p50 is the part before those. The server is a process that takes 300 ms to stop, or that answers nothing.
func BenchmarkHaltingTick(b *testing.B) {
	for _, server := range []string{"slow", "dead"} {
		b.Run(server, func(b *testing.B) {
			w := soleWorld(b)
			robot := w.robot("/", "--do", "stop_delay 0.3", "--do", "scan off")
			halt, resume := w.haltable()
			var took, inTree []time.Duration
			for b.Loop() {
				robot.await(driving(len(took) + 1))
				if server == "dead" {
					robot.signal(syscall.SIGSTOP)
				}
				pause()
				tick := halt()
				took, inTree = append(took, tick.whole), append(inTree, tick.tree)
				robot.signal(syscall.SIGCONT)
				robot.await(stopped(len(took)))
				resume()
			}
			reportSpread(b, took)
			slices.Sort(inTree)
			b.ReportMetric(inTree[len(inTree)/2].Seconds()*1e6, "tree-p50-µs")
		})
	}
}

type tickTime struct{ tree, whole time.Duration }

// haltable runs an executor in this process. halt makes its condition hold, and returns how long the next tick took.
func (w *world) haltable() (halt func() tickTime, resume func()) {
	w.write("halt.xml", `<ReactiveFallback><ScriptCondition code="stop"/><NavigateToGoal goal="5000;0;0"/></ReactiveFallback>`)
	settings := executor.Parameters()
	_, err := settings.Apply([]params.Override{{Name: "tree", Value: filepath.Join(w.dir, "halt.xml")}, {Name: "blackboard.stop", Value: false}})
	require.NoError(w.t, err)

	node, l := w.node("bt_executor")
	logs := rosout.New(io.Discard, rosout.Options{Name: "bt_executor"})
	w.t.Cleanup(func() { logs.Close(patience) })
	timed, halted := &timedLoop{Loop: l}, make(chan tickTime, 1)
	l.Do(func() {
		node.Loop, node.Log = timed, slog.New(logs)
		assert.NoError(w.t, logs.Attach(node))
		var e *executor.Executor
		e, err = executor.New(node, executor.Options{Params: settings, TreeBuilt: func(tree *bt.Tree) {
			tree.Observe(bt.Changes, func(t bt.Transition) {
				if t.Node == tree.Root() && t.To == bt.Success {
					inTree := time.Since(timed.began)
					timed.ended = func() { halted <- tickTime{inTree, time.Since(timed.began)} }
				}
			})
		}})
		if err == nil {
			e.Start(func(err error) { assert.NoError(w.t, err) })
		}
	})
	require.NoError(w.t, err)

	set := func(stop bool) { l.Post(func() { assert.NoError(w.t, settings.Put("blackboard.stop", stop)) }) }
	return func() tickTime {
		set(true)
		select {
		case took := <-halted:
			return took
		case <-time.After(patience):
			require.FailNow(w.t, "nothing was halted")
			return tickTime{}
		}
	}, func() { set(false) }
}

// timedLoop knows when the running callback began, and calls ended after it if the callback has set that.
type timedLoop struct {
	loop.Loop
	began time.Time
	ended func()
}

func (l *timedLoop) Post(f func()) { l.Loop.Post(l.timed(f)) }

func (l *timedLoop) Deliver(f func()) { l.Loop.Deliver(l.timed(f)) }

func (l *timedLoop) After(d time.Duration, f func()) *loop.Timer { return l.Loop.After(d, l.timed(f)) }

func (l *timedLoop) timed(f func()) func() {
	return func() {
		l.began = time.Now()
		if f(); l.ended != nil {
			l.ended()
			l.ended = nil
		}
	}
}
