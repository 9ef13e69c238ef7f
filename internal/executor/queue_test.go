package executor_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// step is a call that takes a second, and that the worker notes.
func step(name string) string {
	return `<RosService service="step" type="nav2_msgs/srv/LoadMap" request.map_url="` + name + `"/>`
}

func steps(names string) string {
	var xml string
	for _, name := range strings.Fields(names) {
		xml += step(name)
	}
	return xml
}

func workFile(main string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree>
		<BehaviorTree ID="Job"><Sequence><Script code="first := who .. 1; second := who .. 2"/>` + steps("{first} {second}") + `</Sequence></BehaviorTree></root>`
}

const takesOrders = `<ReactiveFallback><CheckEmergency/><Orders/>%s</ReactiveFallback>`

// worker is a robot that notes each step as it begins.
type worker struct {
	*rig
	begun []string
	takes time.Duration
}

func newWorker(t *testing.T, main string, more settings) *worker {
	s := settings{"tree": treeFile(t, workFile(main)), "input_timeout": 0.0}
	for name, value := range more {
		s[name] = value
	}
	w := &worker{rig: newRig(t, s, simrobot.Options{}), takes: time.Second}
	_, err := w.operator.Serve("step", "nav2_msgs/srv/LoadMap", func(request rosmsg.Message, reply func(rosmsg.Message)) {
		w.begun = append(w.begun, request.Text("map_url"))
		w.loop.After(w.takes, func() { reply(rosmsg.Message{}) })
	})
	require.NoError(t, err)
	return w
}

func (w *worker) history() string { return strings.Join(w.begun, " ") }

// begins runs until a step is half done.
func (w *worker) begins(name string) {
	w.t.Helper()
	before := len(w.begun)
	require.True(w.t, w.loop.RunUntil(time.Minute, func() bool { return len(w.begun) > before && w.begun[len(w.begun)-1] == name }), w.history())
	w.run(w.takes / 2)
}

func (w *worker) edit(main string) {
	require.NoError(w.t, os.WriteFile(w.params.Text("tree"), []byte(workFile(main)), 0o644))
}

func (w *worker) order(who string, queue bool, priority int) *caller {
	c := w.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	c.send(rosmsg.Message{"tree": "Job", "queue": queue, "priority": int32(priority), "blackboard": []rosmsg.Message{{"key": "who", "value": who}}})
	w.run(100 * time.Millisecond)
	return c
}

func (w *worker) queue() (states []string) {
	w.run(50 * time.Millisecond)
	for _, o := range w.status.List("orders") {
		states = append(states, fmt.Sprint(o.Text("state"), " ", o.Int("priority")))
	}
	return states
}

func (c *caller) outcome() string {
	c.r.await(c)
	return c.result.Text("outcome")
}

func TestOrdersTakeTurnsByPriority(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, `<SequenceWithMemory>`+steps("m1 m2")+`</SequenceWithMemory>`), nil)
	w.begins("m2")
	a, b, c := w.order("a", true, 0), w.order("b", true, 0), w.order("c", true, -1)
	w.begins("a2")
	urgent, second := w.order("u", true, 5), w.order("v", true, 3)
	assert.Equal(t, []string{"running 5", "waiting 3", "interrupted 0", "waiting 0", "waiting -1"}, w.queue())
	assert.EqualValues(t, 3, b.feedback.Int("ahead"))
	assert.Len(t, b.feedback.List("orders"), 5)
	for _, each := range []*caller{urgent, second, a, b, c} {
		assert.Equal(t, "done", each.outcome())
		assert.Equal(t, ros.GoalSucceeded, each.state)
	}
	w.run(500 * time.Millisecond)
	assert.Equal(t, "m1 m2 a1 a2 u1 u2 v1 v2 a2 b1 b2 c1 c2 m2", w.history(), "the main tree does nothing between two orders")
	assert.Equal(t, []rosmsg.Message{{"key": "first", "value": "a1"}, {"key": "second", "value": "a2"}}, a.result.List("outputs"))
	assert.Empty(t, w.queue())
}

func TestAnOrderThatDoesNotWait(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), nil)
	a, waiting := w.order("a", false, 1), w.order("w", true, 1)
	low, b := w.order("low", false, 0), w.order("b", false, 1)
	assert.Equal(t, "refused", low.outcome())
	assert.Contains(t, low.reason, "Job is more urgent")
	assert.Equal(t, "displaced", a.outcome())
	assert.Equal(t, "done", b.outcome())
	assert.Equal(t, "done", waiting.outcome())
	assert.Equal(t, "a1 b1 b2 w1 w2", w.history())
}

func TestAnOrderIsCancelledWhereverItStands(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), nil)
	interrupted, waiting, last, running := w.order("a", true, 0), w.order("b", true, 0), w.order("c", true, 0), w.order("u", true, 1)
	for _, c := range []*caller{waiting, interrupted, running} {
		c.cancel()
		assert.Equal(t, "cancelled", c.outcome())
		assert.Equal(t, ros.GoalCanceled, c.state)
	}
	assert.Equal(t, "done", last.outcome())
	assert.Equal(t, "a1 u1 c1 c2", w.history())
}

func TestABadOrderIsRefusedBeforeItsTurn(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), nil)
	w.takes = time.Hour
	w.order("a", true, 0)
	c := w.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	c.send(rosmsg.Message{"tree": "Job", "queue": true})
	w.run(time.Second)
	assert.Equal(t, "refused", c.result.Text("outcome"))
	assert.Contains(t, c.reason, `needs the blackboard key "who"`)
}

func TestAFullQueueStillTakesAnUrgentOrder(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), nil)
	w.mustTrigger("pause")
	assert.Equal(t, "refused", w.order("now", false, 0).outcome())
	c := w.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	for range 100 {
		c.send(rosmsg.Message{"tree": "Job", "queue": true, "blackboard": []rosmsg.Message{{"key": "who", "value": "a"}}})
		w.run(time.Millisecond)
	}
	w.run(5 * time.Second)
	assert.Equal(t, 100, len(w.queue()))
	full := w.order("b", true, 0)
	assert.Equal(t, "refused", full.outcome())
	assert.Contains(t, full.reason, "the queue is full")
	urgent := w.order("u", true, 1)
	assert.Empty(t, w.history())
	w.mustTrigger("resume")
	assert.Equal(t, "done", urgent.outcome())
	w.run(5 * time.Minute)
	assert.Equal(t, "u1 u2"+strings.Repeat(" a1 a2", 100), w.history())
}

func TestAReloadBetweenOrdersKeepsEveryPlace(t *testing.T) {
	round := `<SequenceWithMemory>` + steps("m1 m2") + `</SequenceWithMemory>`
	w := newWorker(t, fmt.Sprintf(takesOrders, round), nil)
	w.begins("m2")
	a := w.order("a", true, 0)
	w.begins("a2")
	w.order("u", true, 1)
	w.edit(fmt.Sprintf(takesOrders, `<CheckOperator/>`+round))
	_, answer := w.trigger("reload")
	assert.Equal(t, "reloaded; the order that is running keeps the old trees until it ends; then nothing starts afresh", answer)
	assert.Equal(t, "done", a.outcome())
	w.run(500 * time.Millisecond)
	assert.Equal(t, "m1 m2 a1 a2 u1 u2 a2 m2", w.history())
}

func TestDeactivationEndsTheQueue(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), settings{"state_file": "x"})
	a, b := w.order("a", true, 0), w.order("b", true, 0)
	require.True(t, w.transition("deactivate"))
	assert.Equal(t, "failed", a.outcome())
	assert.Equal(t, "refused", b.outcome())
	w.crash()
	w.run(time.Minute)
	assert.Equal(t, "a1", w.history())
}

func TestOutputsCanBeGivenToTheNextOrder(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, `<root BTCPP_format="4">
		<BehaviorTree ID="Find"><Sequence><RosSubscribe topic="pose" type="geometry_msgs/PoseStamped" wait="5" message="{found}"/><Script code="_own := 1; n := 2.5"/></Sequence></BehaviorTree>
		<BehaviorTree ID="Go"><NavigateToGoal goal="{to}"/></BehaviorTree></root>`), "input_timeout": 0.0}, simrobot.Options{})
	publish := r.advertise("pose", "geometry_msgs/msg/PoseStamped")
	c := r.executeWith("Find", "unused", "1")
	publish(rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{"position": rosmsg.Message{"x": 7.5}, "orientation": rosmsg.Message{"w": 1.0}}})
	require.Equal(t, "done", c.outcome())
	outputs := c.result.List("outputs")
	require.Len(t, outputs, 2)
	assert.Equal(t, rosmsg.Message{"key": "n", "value": "2.5"}, outputs[1])
	r.execute("Go", outputs[0].Text("value"))
	r.drives(7.5)
}

func TestAnOrderThatComesDuringTheStartWaitsForIt(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, ""), nil)
	w.kill()
	w.launch()
	require.Equal(t, "done", w.order("a", false, 0).outcome())
}

func TestAnOrdersErrorLeavesTheMainTreeItsWork(t *testing.T) {
	r := guardedRig(t, `<Orders/>`+work)
	assert.Equal(t, "failed", r.execute("Broken", "").outcome())
	r.drives(50)
}

func TestAQueueThatAGuardsErrorHoldsGoesOnWithResume(t *testing.T) {
	w := newWorker(t, `<ReactiveFallback><ScriptCondition code="broken ? missing > 9 : false"/><Orders/>`+step("main")+`</ReactiveFallback>`, settings{"blackboard.broken": false})
	w.begins("main")
	a, b := w.order("a", true, 0), w.order("b", true, 0)
	require.NoError(t, w.params.Put("blackboard.broken", true))
	assert.Equal(t, "failed", a.outcome())
	w.run(time.Minute)
	assert.Contains(t, b.heldBy(), "ScriptCondition")
	require.NoError(t, w.params.Put("blackboard.broken", false))
	w.mustTrigger("resume")
	assert.Equal(t, "done", b.outcome())
	w.begins("main")
}

func TestAnInterruptedOrderKeepsTheGoalThatItWasGivenSince(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, `<root BTCPP_format="4">
		<BehaviorTree ID="Go"><NavigateToGoal/></BehaviorTree><BehaviorTree ID="Wait"><Sleep msec="500"/></BehaviorTree></root>`)}, simrobot.Options{})
	r.executeWith("Go", "goal", "50;0;0")
	require.NoError(t, r.params.Put("blackboard.goal", "-70;0;0"))
	r.drives(-70)
	urgent := r.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	urgent.send(rosmsg.Message{"tree": "Wait", "priority": int32(1)})
	require.Equal(t, "done", urgent.outcome())
	r.drives(-70)
}
