package process_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestValuesArriveAsPythonsOwnAndComeBack(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
import datetime
class Found(typing.NamedTuple):
    said: str
    nearest: Pose
    odd: list[float]
    data: bytes
@leaf
def Look(at: Pose, among: list[Pose], wait: datetime.timedelta, scan: dict, side: typing.Literal["left", "right"], gain: float = 2, from_: int | None = None) -> Found:
    said = repr((at.x, at.frame, wait.total_seconds(), scan.ranges, scan["header"]["frame_id"], side, gain, from_))
    return Found(said, min(among, key=at.distance_to), [float("nan"), -float("inf"), 1], b"\x00\xff")
`)
	nav := r.Navigator()
	r.Set("scan", rosmsg.Message{"header": rosmsg.Message{"frame_id": "laser"}, "ranges": []float32{0.2, 3, float32(math.Inf(1))}})
	r.Start(`<Sequence>
		<Look at="0;odom;4;0;0;0;0;0;1" among="1;0;0|5;0;1.5" wait="200ms" scan="{scan}" side="left" from="{unset}" said="{said}" nearest="{to}" odd="{odd}" data="{data}"/>
		<NavigateToGoal goal="{to}"/></Sequence>`)
	r.Run(leaftest.Moment)
	assert.Equal(t, "(4.0, 'odom', 0.2, [0.2, 3.0, inf], 'laser', 'left', 2.0, None)", r.Get("said"))
	assert.Equal(t, "[NaN -Inf 1]", fmt.Sprint(r.Get("odd")))
	assert.Equal(t, []byte{0, 255}, r.Get("data"))
	require.Equal(t, []float64{5}, nav.Xs())
	assert.InDelta(t, math.Sin(0.75), nav.Last().Goal.Float("pose.pose.orientation.z"), 1e-12)
	assert.Equal(t, "map", nav.Last().Goal.Text("pose.header.frame_id"))
}

func TestARecordKeepsItsPosesFromLeafToLeaf(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
class Charger(typing.NamedTuple):
    id: str
    at: Pose
@leaf
def Free(among: list[Charger]) -> list[Charger]: return among[1:]
@leaf
def Say(first: Charger) -> str: return f"{first.id} {first.at.x} {first.at.yaw:.1f}"
`)
	r.Start(`<Sequence><Free among="[{id: a, at: 1;0;0}, {id: b, at: 2;0;0.5}]" result="{free}"/><Say first="{free[0]}" result="{said}"/></Sequence>`)
	r.Expect(bt.Success, "")
	assert.Equal(t, "b 2.0 0.5", r.Get("said"))
}

func TestNoneLeavesNoEarlierValueToDriveTo(t *testing.T) {
	r := leaftest.New(t)
	r.Python("@leaf\ndef Find() -> Pose | None: return None")
	nav := r.Navigator()
	r.Set("to", "9;9;0")
	r.Start(`<Sequence><Find result="{to}"/><NavigateToGoal goal="{to}"/></Sequence>`)
	r.Expect(bt.Failure, "{to} has no value")
	assert.Empty(t, nav.Goals)
}

func TestALongSleepIsInterruptedAndTheClocksAgree(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
began, slept = (time.time(), time.monotonic(), time.perf_counter()), []
@leaf
def Pump() -> None:
    try: time.sleep(600)
    finally: slept.extend(round(b - a) for a, b in zip(began, (time.time(), time.monotonic(), time.perf_counter())))
@leaf
def Slept() -> str: return repr(slept)
`)
	r.Start(`<Fallback><Timeout msec="10000"><Pump/></Timeout><Sequence><Sleep msec="4000"/><Slept result="{slept}"/></Sequence></Fallback>`)
	r.Run(15 * time.Second)
	assert.Equal(t, "[13, 13, 13]", r.Get("slept"))
}

func TestALifecycleCleanupEndsTheProcess(t *testing.T) {
	r := leaftest.New(t)
	r.Python("@leaf\ndef Pid() -> int: return os.getpid()")
	r.Load(`<Pid result="{pid}"/>`)
	pid := r.Get("pid")
	require.NotNil(t, pid)
	change, err := r.Robot.Connect("bt_executor/change_state", "lifecycle_msgs/srv/ChangeState", nil)
	require.NoError(t, err)
	for _, label := range []string{"deactivate", "cleanup"} {
		r.Run(time.Second)
		change.Call(rosmsg.Message{"transition": rosmsg.Message{"label": label}}, func(rosmsg.Message, error) {})
	}
	r.Run(time.Second)
	assert.Eventually(t, func() bool { return isGone(pid) }, time.Minute, time.Millisecond)
}

// isGone takes a process that nobody has reaped for gone.
func isGone(pid any) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%v/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func TestEachFailureHasItsReason(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
@leaf
def Fail(how: str, n: int = 0) -> float:
    if how == "meant": raise Failure("no charger is free")
    if how == "bug": return 1 / 0
    if how == "crash": import ctypes; ctypes.string_at(0)
    if how == "exit": os._exit(3)
    return {"text": "fast", "well": 1}[how]
@leaf
def IsOpen() -> bool: return False
@leaf
def Huge(): return 10**30
@leaf
def Forgets() -> bool: pass
@leaf
def Truthy() -> bool: return 0
Status = __import__("enum").Enum("Status", "SUCCESS FAILURE RUNNING")
@leaf
def Update(status: str): return Status[status]
`)
	for _, c := range [][2]string{
		{`Fail how="meant"`, "no charger is free"},
		{`Fail how="bug"`, "leaves.py:5: ZeroDivisionError"},
		{`Fail how="crash"`, "leaves.py:6: its process ended: signal: segmentation fault"},
		{`Fail how="exit"`, "its process ended: exit status 3"},
		{`Fail how="text"`, `the output "result"`},
		{`Huge`, "64 bits"},
		{`Fail how="well" n="{word}"`, `port "n"`},
		{`Forgets`, "leaves.py:14: Forgets returned None"},
		{`Truthy`, "Truthy returned 0"},
		{`Update status="FAILURE"`, "status=FAILURE"},
		{`Update status="RUNNING"`, "runs until it returns"},
		{`IsOpen`, "its answer is no"},
	} {
		r.Set("word", "many")
		r.Start(`<Fallback><` + c[0] + ` reason="{why}"/><Fail how="well" result="{one}"/></Fallback>`)
		r.Run(2 * time.Second)
		r.Expect(bt.Success, "")
		assert.Contains(t, r.Get("why"), c[1])
		assert.Contains(t, r.Logged.String(), strings.ReplaceAll(c[1], `"`, `\"`))
		assert.InDelta(t, 1.0, r.Get("one"), 0)
	}
	r.Start(`<IsOpen result="{open}"/>`)
	r.Expect(bt.Success, "")
	assert.Equal(t, false, r.Get("open"))
}

const tour = `
NAVIGATE = Action("navigate_to_pose", "nav2_msgs/action/NavigateToPose")
events = []
@leaf
async def Tour(stops: list[Pose], patience: float = 3600, drive: Action = NAVIGATE) -> None:
    try:
        for stop in stops:
            try: await asyncio.wait_for(drive(pose=stop, on_feedback=lambda m: events.append(m.distance_remaining)), patience)
            except asyncio.TimeoutError: events.append("too slow")
    finally:
        await asyncio.sleep(0.5)
        events.append("finally")
@leaf
def Plod(stops: list[Pose], drive: Action = NAVIGATE) -> None:
    for stop in stops:
        drive(pose=stop, on_feedback=lambda m: os._exit(1))
@leaf
def Events() -> str: return repr(events)
`

func TestAHaltCancelsTheGoalAndRunsFinally(t *testing.T) {
	for name, want := range map[string]string{"Tour": "['finally']", "Plod": "[]"} {
		r := leaftest.New(t)
		r.Python(tour)
		nav := r.Navigator()
		r.Load(`<ReactiveFallback><Sequence><CheckEmergency/><Sleep msec="600"/><Events result="{events}"/></Sequence><` + name + ` stops="1;0;0|2;0;0"/></ReactiveFallback>`)
		r.Run(time.Minute)
		r.Emergency(true)
		assert.Equal(t, ros.GoalCanceled, nav.Last().State())
		r.Run(5 * time.Second)
		assert.Equal(t, []float64{1}, nav.Xs())
		assert.Equal(t, want, r.Get("events"))
		assert.NotContains(t, r.Logged.String(), "has not ended")
	}
}

func TestAGoalThatIsNoLongerAwaitedIsCancelled(t *testing.T) {
	r := leaftest.New(t)
	r.Python(tour)
	nav := r.Navigator()
	r.Start(`<Sequence><Tour stops="1;0;0|2;0;0" patience="30"/><Events result="{events}"/></Sequence>`)
	r.Run(29 * time.Second)
	require.NoError(t, nav.Last().Feedback(rosmsg.Message{"distance_remaining": 0.5}))
	r.Run(2 * time.Second)
	require.Equal(t, []float64{1, 2}, nav.Xs())
	assert.Equal(t, ros.GoalCanceled, nav.Goals[0].State())
	nav.Finish(ros.GoalSucceeded, nil)
	r.Run(time.Second)
	assert.Equal(t, "[0.5, 'too slow', 'finally']", r.Get("events"))
}

func TestACrashLeavesNoGoalBehind(t *testing.T) {
	r := leaftest.New(t)
	r.Python(tour)
	nav := r.Navigator()
	r.Start(`<Plod stops="1;0;0"/>`)
	r.Run(time.Second)
	require.NoError(t, nav.Last().Feedback(nil))
	r.Run(leaftest.Moment)
	r.Expect(bt.Failure, "exit status 1")
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
}

func TestALeafThatKillsItsGuardsProcessStillFails(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
@condition
async def IsBlocked() -> bool:
    await asyncio.sleep(0.09)
    return False
@leaf
async def Crash() -> None:
    await asyncio.sleep(0.15)
    os._exit(1)
`)
	r.Start(`<ReactiveFallback><IsBlocked/><Crash/></ReactiveFallback>`)
	r.Run(3 * time.Second)
	r.Expect(bt.Failure, "Crash failed")
	assert.Contains(t, r.Logged.String(), "Crash halted")
}

func TestAForkCanBeTerminatedAtOnce(t *testing.T) {
	assert.Equal(t, "{-15}", newLive(t, `
import multiprocessing, pickle
@leaf
def Fork() -> str:
    forks = [multiprocessing.get_context("fork").Process(target=pickle.loads(pickle.dumps(time.sleep)), args=[2]) for _ in range(5)]
    for fork in forks:
        fork.start()
        fork.terminate()
        fork.join()
    return str({fork.exitcode for fork in forks})
`).ask("Fork"))
}

func TestAFunctionCanFeedAndGuardARunningGoal(t *testing.T) {
	r := leaftest.New(t)
	r.Python(`
@condition
def IsAllowed(x: float) -> bool: return x < 5
@leaf
def Beside(x: float) -> Pose: return Pose(x + 1, 0)
`)
	nav := r.Navigator()
	r.Set("x", 1)
	r.KeepRunning(`<ReactiveSequence><IsAllowed x="{x}"/><Beside x="{x}" result="{to}"/><NavigateToGoal goal="{to}"/></ReactiveSequence>`)
	r.Run(time.Second)
	r.Set("x", 2)
	r.Run(time.Second)
	r.Set("x", 7)
	r.Run(time.Second)
	assert.Equal(t, []float64{2, 3}, nav.Xs())
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
}

func TestAReloadPicksUpAnEditAndACrashDoesNot(t *testing.T) {
	r := leaftest.New(t)
	source := func(word string) string {
		return "from bt_leaves import leaf\nimport os\n@leaf\ndef Word(crash: bool) -> list:\n    if crash: os._exit(1)\n    return ['" + word + "', os.getpid()]\n"
	}
	path := r.Python(source("old"))
	r.Set("crash", false)
	r.KeepRunning(`<Word crash="{crash}" result="{word}"/>`)
	require.NoError(t, os.WriteFile(path, []byte(source("new")), 0o600))
	r.Set("crash", true)
	r.Run(200 * time.Millisecond)
	r.Set("crash", false)
	r.Run(2 * time.Second)
	old := r.Get("word").([]any)
	assert.Equal(t, "old", old[0])

	r.Call("reload")
	r.Run(time.Second)
	assert.Equal(t, "new", r.Get("word").([]any)[0])
	assert.Eventually(t, func() bool { return isGone(old[1]) }, time.Minute, time.Millisecond, "the old process has gone")
}

func TestAFileThatCannotBeLoadedSaysWhere(t *testing.T) {
	for source, want := range map[string]string{
		"def broken(:\n":                       "leaves.py:2: SyntaxError",
		"\nimport no_such_module\n":            "leaves.py:3: ModuleNotFoundError",
		"import ctypes\nctypes.string_at(0)\n": "leaves.py:3: its process ended: signal: segmentation fault",
		"@leaf\ndef Greet(name: str): pass\n":  `Greet cannot have a port called "name"`,
		"@leaf\ndef Sleep(): pass\n":           "Sleep is built in",
		"#" + strings.Repeat("x", 1<<20):       "larger than 1 MiB",
	} {
		path := filepath.Join(t.TempDir(), "leaves.py")
		require.NoError(t, os.WriteFile(path, []byte("from bt_leaves import leaf\n"+source), 0o600))
		_, err := executor.Registry(leaftest.Types, []string{path})
		assert.ErrorContains(t, err, want)
	}
}

func TestWithoutPythonTheErrorSaysSo(t *testing.T) {
	path := leaftest.New(t).Python("")
	t.Setenv("PATH", t.TempDir())
	_, err := executor.Registry(leaftest.Types, []string{path})
	assert.ErrorContains(t, err, `cannot run Python: exec: "python3"`)
}

func TestAFunctionCanReplaceAShippedLeafAndBeExtended(t *testing.T) {
	r := leaftest.New(t)
	python := r.Python("@leaf\ndef Spin(turns: int, gear: int = 1) -> int: return turns * gear")
	yaml := filepath.Join(t.TempDir(), "more.yaml")
	require.NoError(t, os.WriteFile(yaml, []byte("version: 1\nnodes:\n  Twirl: {extends: Spin, set: {gear: 3}, ports: {times: turns}}\n"), 0o600))
	require.NoError(t, r.Params.Put("nodes", []string{python, yaml}))
	r.Start(`<Twirl times="2" result="{n}"/>`)
	r.Expect(bt.Success, "")
	assert.Equal(t, int64(6), r.Get("n"))
}
