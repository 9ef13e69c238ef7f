package executor_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestKillsRepeatOnlyTheStepThatWasRunning(t *testing.T) {
	const visit = `<SequenceWithMemory><ForEach items="a;b;c" item="{at}"><Repeat num_cycles="2"><Sequence>
		<Script code="n += 1; name := 's' .. n"/>%s<Sleep msec="30"/></Sequence></Repeat></ForEach></SequenceWithMemory>`
	if testing.Short() {
		t.Skip("SKIPPED under -short: it starts the executor 200 times")
	}
	t.Parallel()
	for seed := range uint64(2) {
		w := newWorker(t, fmt.Sprintf(takesOrders, fmt.Sprintf(visit, step("{name}"))), settings{"state_file": "x", "blackboard.n": int64(0)})
		w.takes = 40 * time.Millisecond
		random, lives := rand.New(rand.NewPCG(seed, 0)), []int{0}
		for range 100 {
			w.run(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
			w.kill()
			lives = append(lives, len(w.begun))
			w.launch()
		}
		require.Greater(t, len(slices.Compact(slices.Clone(w.begun))), 50)
		last := 0
		for i, name := range w.begun {
			if again := slices.Contains(lives, i) && name == fmt.Sprint("s", last); !again {
				last++
			}
			require.Equal(t, fmt.Sprint("s", last), name, "seed %d", seed)
		}
		assert.Nil(t, w.disk.Aside)
	}
}

func TestOrdersOutliveTheProcess(t *testing.T) {
	for _, name := range []string{"a kill", "a stop", "all while paused"} {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t, fmt.Sprintf(takesOrders, step("main")), settings{"state_file": "x"})
			w.begins("main")
			a, b, unwanted := w.order("a", true, 0), w.order("b", true, 0), w.order("c", true, 0)
			w.begins("a2")
			urgent := w.order("u", false, 1)
			w.begins("u2")
			interruptions[name](w.rig)
			for _, c := range []*caller{a, b, urgent, unwanted} {
				require.False(t, c.state.Over())
				c.askForResult()
			}
			unwanted.cancel()
			assert.Equal(t, []string{"cancelled", "done", "done", "done"}, []string{unwanted.outcome(), urgent.outcome(), a.outcome(), b.outcome()})
			w.crash() // as soon as the last caller knows
			w.begins("main")
			assert.Equal(t, "main a1 a2 u1 u2 u2 a2 b1 b2 main", strings.Join(w.begun[:10], " "))
		})
	}
}

func TestAnIdleNodeStaysIdleAfterARestart(t *testing.T) {
	w := newWorker(t, `<ReactiveFallback><CheckEmergency/>`+step("main")+`</ReactiveFallback>`, settings{"state_file": "x"})
	w.begins("main")
	w.order("a", false, 0).cancel()
	w.crash()
	w.run(time.Minute)
	assert.Equal(t, "idle", w.state())
	assert.Equal(t, "main a1", w.history())
	w.mustTrigger("resume")
	w.begins("main")
	w.crash()
	assert.Equal(t, "running", w.state())
}

func TestAStateFileThatCannotBeUsedIsSetAsideWhole(t *testing.T) {
	for why, spoil := range map[string]func(*worker){
		"it is damaged, or is no state file": func(w *worker) { w.disk.Data = w.disk.Data[:len(w.disk.Data)/2] },
		"unexpected end":                     func(w *worker) { w.disk.Data = []byte{} },
		"its checksum is wrong":              func(w *worker) { w.disk.Data = bytes.Replace(w.disk.Data, []byte(`"next":2`), []byte(`"next":3`), 1) },
		"it is of version 2":                 func(w *worker) { w.disk.Data = bytes.Replace(w.disk.Data, []byte(`state":1`), []byte(`state":2`), 1) },
		"Main has been edited since":         func(w *worker) { w.edit(fmt.Sprintf(takesOrders, strings.Replace(threeSteps, "{third}", "d", 1))) },
		"Job has been edited since": func(w *worker) {
			edited := strings.Replace(workFile(fmt.Sprintf(takesOrders, threeSteps)), "{second}", "x", 1)
			require.NoError(w.t, os.WriteFile(w.params.Text("tree"), []byte(edited), 0o644))
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := newWorker(t, fmt.Sprintf(takesOrders, threeSteps), settings{"state_file": "x"})
			w.begins("b")
			w.order("j", true, 0)
			w.begins("j2")
			w.kill()
			spoil(w)
			spoilt := w.disk.Data
			w.start()
			w.begins("b")
			assert.Equal(t, "a b j1 j2 a b", w.history())
			assert.Equal(t, spoilt, w.disk.Aside)
			assert.Contains(t, w.log.String(), why)
			assert.Contains(t, w.diagnostics["bt_executor: state"].Text("message"), why)
		})
	}
}

func TestCommentsAndLayoutMakeNoOtherTree(t *testing.T) {
	w := newWorker(t, threeSteps, settings{"state_file": "x"})
	w.begins("b")
	w.edit("\n<!-- a round -->\n" + strings.ReplaceAll(threeSteps, `service="step" type="nav2_msgs/srv/LoadMap"`, "type='nav2_msgs/srv/LoadMap'\r\n service='step'"))
	w.crash()
	w.begins("c")
	assert.Equal(t, "a b b c", w.history())
}

func TestATreeThatCannotBeLoadedLeavesTheStateFileAlone(t *testing.T) {
	w := newWorker(t, threeSteps, settings{"state_file": "x"})
	w.begins("b")
	w.edit("<Sequenze/>")
	w.crash()
	require.Error(t, w.startErr)
	w.edit(threeSteps)
	interruptions["a stop"](w.rig)
	w.begins("c")
	assert.Equal(t, "a b b c", w.history())
}

func TestTheMissionGoesOnWithoutItsDisk(t *testing.T) {
	for problem, spoil := range map[string]func(w *worker, spoilt bool){
		"no space left": func(w *worker, spoilt bool) {
			w.disk.broken = map[bool]error{true: errors.New("no space left")}[spoilt]
		},
		"a write has taken over 2s": func(w *worker, spoilt bool) {
			w.process.asideTakes = map[bool]time.Duration{true: time.Minute}[spoilt]
		},
	} {
		t.Run(problem, func(t *testing.T) {
			w := newWorker(t, threeSteps, settings{"state_file": "x"})
			w.begins("a")
			spoil(w, true)
			w.run(10 * time.Second)
			assert.Contains(t, w.history(), "a b c a b c")
			assert.Contains(t, w.diagnostics["bt_executor: state"].Text("message"), problem)
			spoil(w, false)
			w.run(time.Minute)
			assert.Zero(t, w.diagnostics["bt_executor: state"].Int("level"))
		})
	}
}

func TestASlowDiskDelaysNoReaction(t *testing.T) {
	w := newWorker(t, `<ReactiveFallback><Sequence><CheckEmergency/><ExecuteEmergencyProtocol/>`+step("brake")+`</Sequence>`+work+`</ReactiveFallback>`, settings{"state_file": "x"})
	w.drives(50)
	w.process.asideTakes = time.Hour
	w.robot.SetEmergency(true)
	w.run(200 * time.Millisecond)
	assert.Equal(t, 1, w.robot.Counts().Cancelled)
	assert.Equal(t, "brake", w.history())
}

func TestATreeThatWaitsWritesNothing(t *testing.T) {
	for _, idle := range []string{"", `<Sleep msec="200"/>`, `<Repeat num_cycles="-1"><Sleep msec="1300"/></Repeat>`} {
		w := newWorker(t, `<ReactiveFallback><CheckEmergency/><Schedule every="2h">`+threeSteps+`</Schedule>`+idle+`</ReactiveFallback>`, settings{"state_file": "x"})
		w.run(time.Minute)
		before := w.disk.writes
		w.run(2 * time.Minute)
		assert.Equal(t, before, w.disk.writes, idle)
	}
}

func TestAReloadDuringAnOrderIsSavedAtOnce(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), settings{"state_file": "x"})
	w.takes = 8 * time.Second
	w.order("a", true, 0)
	w.order("u", true, 1)
	w.run(2 * time.Second)
	require.NoError(t, os.WriteFile(w.params.Text("tree"), []byte(strings.Replace(workFile(fmt.Sprintf(takesOrders, "")), "{second}", "x", 1)), 0o644))
	_, answer := w.trigger("reload")
	assert.Contains(t, answer, "an interrupted order for Job, where that tree has been edited")
	w.crash()
	w.run(10 * time.Minute)
	assert.Equal(t, "a1 u1 u1 x a1 x", w.history())
}

func TestAQueuedMessageThatFailsBlocksNoSequenceWithMemory(t *testing.T) {
	w := newWorker(t, `<SequenceWithMemory><RosSubscribe topic="jobs" type="std_msgs/String" message.data="{job}" queue="true"/>`+
		step("{job}")+`<ScriptCondition code="job != 'bad'"/></SequenceWithMemory>`, nil)
	send := w.advertise("jobs", "std_msgs/msg/String")
	send(rosmsg.Message{"data": "bad"})
	send(rosmsg.Message{"data": "good"})
	w.run(time.Minute)
	assert.Equal(t, "bad good", w.history())
}

func TestAnOrderThatIsCancelledBeforeTheTreeIsLoadedStaysSo(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), settings{"state_file": "x"})
	a, b := w.order("a", true, 0), w.order("b", true, 0)
	w.settings["autostart"] = false
	w.crash()
	a.askForResult()
	a.cancel()
	assert.Equal(t, "cancelled", a.outcome())
	w.settings["autostart"] = true
	w.crash()
	b.askForResult()
	assert.Equal(t, "done", b.outcome())
	assert.Equal(t, "a1 b1 b2", w.history())
}

func TestAResultThatACrashHasLostCanBeAskedForAgain(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), settings{"state_file": "x"})
	a := w.order("a", true, 0)
	require.Equal(t, "done", a.outcome())
	want := a.result
	w.crash()
	a.state = ros.GoalUnknown
	a.askForResult()
	w.await(a)
	assert.Equal(t, want, a.result)
	w.run(time.Minute)
	assert.NotContains(t, string(w.disk.Data), a.id.String())
}
