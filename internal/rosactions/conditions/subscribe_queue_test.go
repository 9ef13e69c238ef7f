package conditions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/inputs"
)

const (
	takeOrder = `<RosSubscribe topic="orders" type="geometry_msgs/PoseStamped" message="{goal}" queue="true"/>`
	drive     = `<NavigateToGoal retry_delay="0"/>`
	deliver   = `<Sequence>` + takeOrder + drive + `</Sequence>`
)

func unlessStopped(xml string) string {
	return `<ReactiveFallback><CheckEmergency/>` + xml + `</ReactiveFallback>`
}

func order(r *leaftest.Rig, topic string, xs ...float64) {
	var orders []msg
	for _, x := range xs {
		orders = append(orders, msg{"pose": msg{"position": msg{"x": x}}})
	}
	r.Publish(topic, "geometry_msgs/PoseStamped", orders...)
}

// delivering has a navigator whose goals take a second.
func delivering(t *testing.T, xml string) (*leaftest.Rig, *leaftest.Server) {
	r := leaftest.New(t)
	nav := r.Navigator().Ending(ros.GoalSucceeded, time.Second, nil)
	r.KeepRunning(xml)
	return r, nav
}

func TestEveryOrderGivesAGoalThoughAGuardInterrupts(t *testing.T) {
	const clear = `<Inverter><CheckEmergency/></Inverter>`
	for name, xml := range map[string]string{
		"halted":             unlessStopped(deliver),
		"reactive":           unlessStopped(`<ReactiveSequence>` + takeOrder + drive + `</ReactiveSequence>`),
		"with memory":        unlessStopped(`<SequenceWithMemory>` + takeOrder + drive + `</SequenceWithMemory>`),
		"nested":             unlessStopped(`<Sequence><Sequence>` + takeOrder + `<Script code="a := 1"/></Sequence>` + drive + `</Sequence>`),
		"held":               `<Sequence>` + takeOrder + unlessStopped(drive) + `</Sequence>`,
		"hindered":           `<ReactiveSequence>` + takeOrder + clear + drive + `</ReactiveSequence>`,
		"an earlier failure": `<ReactiveSequence><RosCondition topic="emergency_stop" type="std_msgs/Bool" expression="!data"/>` + takeOrder + drive + `</ReactiveSequence>`,
	} {
		t.Run(name, func(t *testing.T) {
			r, nav := delivering(t, xml)
			r.Emergency(false)
			order(r, "orders", 1, 2, 2, 3)
			r.Run(500 * time.Millisecond)
			r.Emergency(true)
			r.Run(3 * time.Second)
			r.Emergency(false)
			r.Run(time.Minute)
			assert.Equal(t, []float64{1, 1, 2, 2, 3}, nav.Xs())
		})
	}
}

func TestAHaltedOrderOutlastsOneFromAnotherTopic(t *testing.T) {
	r, nav := delivering(t, unlessStopped(`<Sequence><Fallback>`+strings.Replace(takeOrder, "orders", "urgent", 1)+takeOrder+`</Fallback>`+drive+`</Sequence>`))
	order(r, "orders", 1, 2)
	r.Run(500 * time.Millisecond)
	r.Emergency(true)
	order(r, "urgent", 9)
	r.Emergency(false)
	r.Run(time.Minute)
	assert.Equal(t, []float64{1, 9, 1, 2}, nav.Xs())
}

func TestTwoLeavesShareTheQueue(t *testing.T) {
	r, nav := delivering(t, `<Sequence>`+strings.Replace(takeOrder, "{goal}", "{from}", 1)+takeOrder+`<NavigateToGoal goal="{from}"/>`+drive+`</Sequence>`)
	order(r, "orders", 1, 2, 3, 4)
	r.Run(time.Minute)
	assert.Equal(t, []float64{1, 2, 3, 4}, nav.Xs())
}

func TestMessagesThatLeadToNoWorkAreTakenAtOnce(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<Sequence><RosSubscribe topic="n" type="std_msgs/String" message.data="{n}" queue="true"/><Script code="all := all .. n"/></Sequence>`)
	r.Set("all", "")
	r.Publish("n", "std_msgs/String", msg{"data": "a"}, msg{"data": "b"}, msg{"data": "c"})
	assert.Equal(t, "abc", r.Get("all"))
	r.Expect(bt.Failure, "no message waits on /n")
}

func TestBigMessagesKeepTheirBytesWhileTheyWait(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<Sequence><RosSubscribe topic="n" type="std_msgs/String" message.data="{n}" queue="true"/><Sleep msec="1000"/></Sequence>`)
	for _, letter := range []string{"a", "b", "c"} {
		r.Publish("n", "std_msgs/String", msg{"data": strings.Repeat(letter, 400_000)})
	}
	assert.Contains(t, r.Logged.String(), "its queue takes 100 messages and 1 MiB")
	r.Run(time.Minute)
	assert.Equal(t, strings.Repeat("b", 400_000), r.Get("n"))
}

func TestAFailedOrderIsGivenUpAloud(t *testing.T) {
	r, nav := delivering(t, deliver)
	nav.Ending(ros.GoalAborted, time.Second, nil)
	order(r, "orders", 1, 2)
	r.Run(time.Minute)
	assert.Equal(t, []float64{1, 2}, nav.Xs())
	assert.Equal(t, 2, strings.Count(r.Logged.String(), "a message on /orders is given up, as NavigateToGoal failed"))
}

func TestOrdersWaitThroughAPauseUpToTheLimit(t *testing.T) {
	r, nav := delivering(t, deliver)
	r.Call("pause")
	var xs []float64
	for x := range inputs.MaxQueued + 2 {
		xs = append(xs, float64(x))
	}
	order(r, "orders", xs...)
	r.Run(time.Minute)
	assert.Contains(t, r.Logged.String(), "the queue of /orders is full: 2 messages have been dropped")
	r.Call("resume")
	r.Run(5 * time.Minute)
	assert.Equal(t, xs[:inputs.MaxQueued], nav.Xs())
}

func TestAnOrderThatHasWaitedTooLongIsDropped(t *testing.T) {
	r, nav := delivering(t, unlessStopped(strings.Replace(deliver, "queue=", `max_age="10" queue=`, 1)))
	order(r, "orders", 1, 2)
	r.Run(500 * time.Millisecond)
	r.Emergency(true)
	r.Run(time.Minute)
	order(r, "orders", 3)
	r.Emergency(false)
	r.Run(time.Minute)
	assert.Equal(t, []float64{1, 1, 3}, nav.Xs(), "one that was begun is finished")
	assert.Contains(t, r.Logged.String(), "has been dropped, as it had waited for more than 10s")
}

func TestOrdersSurviveAReload(t *testing.T) {
	for _, edited := range []string{deliver, unlessStopped(deliver), strings.Replace(deliver, "queue=", `name="Next" queue=`, 1)} {
		r, nav := delivering(t, deliver)
		order(r, "orders", 1, 2, 3)
		r.Run(1500 * time.Millisecond)
		r.KeepRunning(edited)
		order(r, "orders", 4)
		r.Run(time.Minute)
		assert.Equal(t, []float64{1, 2, 2, 3, 4}, nav.Xs(), edited)
	}
}

func TestAReloadDoesNotWriteTheSameMessageAgain(t *testing.T) {
	const xml = `<Sequence><RosSubscribe topic="orders" type="geometry_msgs/PoseStamped" message="{goal}"/><NavigateToGoal resend="if_new"/></Sequence>`
	r, nav := delivering(t, xml)
	order(r, "orders", 1)
	r.Run(5 * time.Second)
	r.KeepRunning(xml)
	r.Run(5 * time.Second)
	assert.Equal(t, []float64{1}, nav.Xs())
	order(r, "orders", 1)
	r.Run(5 * time.Second)
	assert.Equal(t, []float64{1, 1}, nav.Xs())
}
