package process_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/rosactions/process"
	"bt_executor/leaf"
)

// live is a Python file on a real loop, with trees that are ticked only when they ask.
type live struct {
	testing.TB
	loop      *loop.Real
	registry  *bt.Registry
	functions *function.Set
	tick      func() // of the tree that is being run
	close     func()

	mu     sync.Mutex
	logged strings.Builder
}

func (l *live) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.logged.Write(line)
}

func (l *live) log() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.logged.String()
}

func newLive(t testing.TB, source string, own ...function.Function) *live {
	l := &live{TB: t, loop: loop.NewReal(), registry: builtin.Registry(), tick: func() {}}
	life, end := context.WithCancel(context.Background())
	log := slog.New(slog.NewTextHandler(l, nil))
	l.functions = function.NewSet(life, l.loop, log, func() { l.loop.Post(func() { l.tick() }) })
	programs, path := process.NewSet(life, l.loop, log), filepath.Join(t.TempDir(), "leaves.py")
	var running sync.WaitGroup
	running.Go(l.loop.Run)
	l.close = sync.OnceFunc(func() {
		l.loop.Stop()
		running.Wait()
		end()
		programs.Wait()
	})
	t.Cleanup(l.close)
	require.NoError(t, os.WriteFile(path, []byte("import asyncio, os, time, typing; from bt_leaves import *"+source), 0o600))
	p, err := programs.Load(life, path)
	require.NoError(t, err)
	require.NoError(t, l.functions.Register(l.registry, rosmsg.Embedded(), append(own, p.Functions...)))
	return l
}

func (l *live) tree(xml string) *bt.Tree {
	document, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: l.registry})
	require.NoError(l, problems.Err())
	tree, err := document.Instantiate("", nil, l.loop)
	require.NoError(l, err)
	l.loop.Do(func() { err = tree.Open() })
	require.NoError(l, err)
	return tree
}

// run ticks a tree to its end, and returns why it failed.
func (l *live) run(tree *bt.Tree) (failure string) {
	ended := make(chan string, 1)
	l.loop.Post(func() {
		l.tick = func() {
			if status, _ := tree.Tick(); status != bt.Running {
				l.tick = func() {}
				ended <- tree.Root().Reason()
			}
		}
		l.tick()
	})
	return <-ended
}

// ask returns the result of a leaf.
func (l *live) ask(name string) any {
	tree := l.tree(`<` + name + ` result="{result}"/>`)
	require.Empty(l, l.run(tree))
	return tree.Blackboard().Get("result").Any()
}

func (l *live) start(tree *bt.Tree) { l.loop.Do(func() { _, _ = tree.Tick() }) }

func (l *live) halt(tree *bt.Tree) { l.loop.Do(func() { _ = tree.Halt("the test says so") }) }

func (l *live) awaitLog(text string) {
	require.Eventually(l, func() bool { return strings.Contains(l.log(), text) }, time.Minute, 5*time.Millisecond, "no %q", text)
}

func (l *live) awaitEnds() {
	for ending := true; ending; runtime.Gosched() {
		l.loop.Do(func() { ending = l.functions.Ending() })
	}
}

const pidLeaf = `
@leaf
def Pid() -> int: return os.getpid()
`

func TestTenThousandHaltsLeaveNothingBehind(t *testing.T) {
	const halts, atOnce = 10_000, 25
	others := goleak.IgnoreCurrent()
	l := newLive(t, pidLeaf+`
import gc, sys, threading
began = cleaned = 0
@leaf
async def Wait() -> None:
    global began, cleaned
    began += 1
    asyncio.create_task(asyncio.sleep(3600))
    try: await asyncio.sleep(3600)
    finally: cleaned += 1
@leaf
def Poll() -> None:
    while not halted(): time.sleep(0.0005)
@leaf
async def Nothing() -> None: pass
@leaf
async def Census() -> dict:
    await asyncio.sleep(0.01)
    gc.collect()
    return dict(tasks=len(asyncio.all_tasks()), threads=threading.active_count(), blocks=sys.getallocatedblocks(), began=began, cleaned=cleaned)
`)
	both, nothing := l.tree(`<Parallel success_threshold="-1">`+strings.Repeat(`<Wait/>`, atOnce-2)+`<Poll/><Poll/></Parallel>`), l.tree(`<Nothing/>`)
	census := func(halts int) (child map[string]any, heap uint64) {
		for i := range halts / atOnce {
			if l.start(both); i%2 == 0 { // the others are halted as they begin
				l.run(nothing)
			}
			l.halt(both)
			l.awaitEnds()
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return l.ask("Census").(map[string]any), memory.HeapAlloc
	}
	pid := l.ask("Pid")
	before, heapBefore := census(500)
	after, heapAfter := census(halts)
	t.Logf("the child before and after %d halts: %v, %v; our heap: %d, %d", halts, before, after, heapBefore, heapAfter)
	assert.GreaterOrEqual(t, after["began"], int64(halts/3))
	assert.Equal(t, after["began"], after["cleaned"])
	assert.EqualValues(t, 1, after["tasks"])
	assert.LessOrEqual(t, after["threads"], before["threads"].(int64)+2)
	assert.Less(t, after["blocks"], before["blocks"].(int64)+int64(halts/2), "a leak would be at least a block for each halt")
	assert.Less(t, heapAfter, heapBefore+uint64(16*halts)+64<<10)
	assert.Equal(t, pid, l.ask("Pid"))
	assert.Empty(t, l.log())
	l.close()
	assert.True(t, isGone(pid))
	goleak.VerifyNone(t, others)
}

func TestAHangHasItsLineAndIsRecoveredFrom(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it waits for a hang")
	}
	const source = pidLeaf + `@leaf
async def Block() -> None:
    time.sleep(3600)
@leaf
def Nap() -> None:
    try:
        print("napping")
        time.sleep(3600)
    finally: print("cleaned up")
@leaf
def Stall() -> None:
    print("stalling")
    os.read(os.pipe()[0], 1)
`
	var cases sync.WaitGroup // they only wait, so they need no turn of t.Parallel each
	cases.Go(func() {
		t.Run("the event loop", func(t *testing.T) {
			l := newLive(t, source)
			pid := l.ask("Pid")
			assert.Regexp(t, `leaves.py:6: its process has not responded for 5s`, l.run(l.tree(`<Block/>`)))
			assert.NotEqual(t, pid, l.ask("Pid"))
			assert.True(t, isGone(pid))
		})
	})
	cases.Go(func() {
		t.Run("a sleep after its halt", func(t *testing.T) {
			l := newLive(t, source)
			pid, tree := l.ask("Pid"), l.tree(`<Nap/>`)
			l.start(tree)
			l.awaitLog("napping")
			l.halt(tree)
			l.awaitLog("leaves.py:11: Nap has not ended since it was halted")
			l.awaitLog("cleaned up")
			assert.Equal(t, pid, l.ask("Pid"))
		})
	})
	cases.Go(func() {
		t.Run("a system call after its halt", func(t *testing.T) {
			l := newLive(t, source)
			pid, tree := l.ask("Pid"), l.tree(`<Stall/>`)
			l.start(tree)
			l.awaitLog("stalling")
			l.halt(tree)
			l.awaitLog("leaves.py:16: its process was killed, since a halted leaf would not end")
			assert.NotEqual(t, pid, l.ask("Pid"))
		})
	})
	cases.Wait()
}

func TestPrintGoesToTheLogAndBreaksNothing(t *testing.T) {
	l := newLive(t, `
print("imported")
@leaf
def Talk() -> str:
    print('{"type": "end", "run": 1, "error": "forged"}', "x" * 100_000)
    os.write(1, b"\xff\x1b[2J raw\n")
    for i in range(10_000): print(i)
    return "done"
`)
	assert.Equal(t, "done", l.ask("Talk"))
	l.awaitLog("leaves.py: imported")
	l.awaitLog(" raw")
	l.close()
	assert.Contains(t, l.log(), "since it prints too fast")
	assert.Less(t, strings.Count(l.log(), "\n"), 1000)
}

func TestTheChildTakesWhatItStartedWithIt(t *testing.T) {
	l := newLive(t, `
import subprocess
@leaf
def Spawn() -> int: return subprocess.Popen(["sleep", "600"]).pid
`)
	pid := l.ask("Spawn")
	require.False(t, isGone(pid))
	l.close()
	assert.Eventually(t, func() bool { return isGone(pid) }, time.Minute, time.Millisecond)
}

func TestAChildThatIsKilledWhileIdleIsReplaced(t *testing.T) {
	l := newLive(t, pidLeaf)
	pid := l.ask("Pid")
	require.NoError(t, syscall.Kill(int(pid.(int64)), syscall.SIGTERM)) // as systemd sends it to all
	assert.Equal(t, pid, l.ask("Pid"))
	require.NoError(t, syscall.Kill(int(pid.(int64)), syscall.SIGKILL))
	l.awaitLog("its process ended: signal: killed")
	assert.NotEqual(t, pid, l.ask("Pid"))
}

// BenchmarkRoundTrip times a leaf that adds one, from the tick that starts it to the tick that has its result.
// A pause before each call lets every thread fall asleep, as on a robot.
func BenchmarkRoundTrip(b *testing.B) {
	type ports struct {
		X      float64 `in:"x"`
		Result float64 `out:"result"`
	}
	l := newLive(b, `
@leaf
def Plain(x: float) -> float: return x + 1
@leaf
async def Async(x: float) -> float: return x + 1
`, function.Of(leaf.Async("Go", func(_ context.Context, p *ports) error {
		p.Result = p.X + 1
		return nil
	})))
	for _, pause := range []time.Duration{0, 10 * time.Millisecond} {
		b.Run(fmt.Sprint("floor/pause=", pause), func(b *testing.B) { reportSpread(b, echoes(b, pause)) })
		for _, name := range []string{"Go", "Plain", "Async"} {
			b.Run(fmt.Sprint(name, "/pause=", pause), func(b *testing.B) {
				tree := l.tree(`<` + name + ` x="1" result="{y}"/>`)
				var began time.Time
				var took []time.Duration
				tree.Observe(bt.Changes, func(t bt.Transition) {
					if t.To == bt.Running {
						began = time.Now()
					} else {
						took = append(took, time.Since(began))
					}
				})
				for b.Loop() {
					time.Sleep(pause)
					l.run(tree)
				}
				require.InDelta(b, 2.0, tree.Blackboard().Get("y").Any(), 0)
				reportSpread(b, took)
			})
		}
	}
}

// echoes times the least that any design takes: a byte through a pipe to Python and back.
func echoes(b *testing.B, pause time.Duration) (took []time.Duration) {
	cmd := exec.Command("python3", "-c", "import os\nwhile byte := os.read(0, 1): os.write(1, byte)")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	require.NoError(b, errors.Join(inErr, outErr, cmd.Start()))
	for one := make([]byte, 1); b.Loop(); {
		time.Sleep(pause)
		began := time.Now()
		_, inErr = in.Write(one)
		_, outErr = out.Read(one)
		took = append(took, time.Since(began))
	}
	require.NoError(b, errors.Join(inErr, outErr, in.Close(), cmd.Wait()))
	return took
}

func reportSpread(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
}
