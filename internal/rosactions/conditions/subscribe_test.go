package conditions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
)

func TestRosSubscribe(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<RosSubscribe topic="at" type="geometry_msgs/PoseStamped" message="{pose}" message.pose.position.x="{x}" max_age="1" reason="{why}"/>`)
	r.Tick()
	r.Expect(bt.Failure, "/at is silent")
	assert.Contains(t, r.Get("why"), "/at is silent")
	r.Publish("at", "geometry_msgs/PoseStamped", msg{"pose": msg{"position": msg{"x": 3.0}}})
	assert.Equal(t, bt.Success, r.Tick())
	assert.Equal(t, []any{3.0, 3.0, ""}, []any{r.Get("x"), r.Get("pose").(msg).Float("pose.position.x"), r.Get("why")})
	r.Run(time.Second)
	r.Tick()
	r.Expect(bt.Failure, "stale")
}

func TestRosSubscribeWaitsForANewMessage(t *testing.T) {
	r := leaftest.New(t)
	r.Start(`<Repeat num_cycles="3"><RosSubscribe topic="n" type="std_msgs/Int32" message.data="{n}" only_new="true" wait="5"/></Repeat>`)
	for n := range 2 {
		r.Run(4 * time.Second)
		r.Publish("n", "std_msgs/Int32", msg{"data": n})
		assert.EqualValues(t, n, r.Get("n"))
	}
	r.Expect(bt.Running, "no new message on /n")
	r.Run(5 * time.Second)
	assert.Equal(t, bt.Failure, r.Status())
}

func TestASubscribedPoseSteersTheGoal(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	r.Start(`<ReactiveSequence>
		<RosSubscribe topic="target" type="geometry_msgs/PoseStamped" message="{goal}" wait="inf"/><NavigateToGoal/></ReactiveSequence>`)
	for second, x := range []float64{1, 1, 2} {
		r.Publish("target", "geometry_msgs/PoseStamped", msg{"header": msg{"stamp": msg{"sec": second}}, "pose": msg{"position": msg{"x": x}}})
	}
	r.Run(leaftest.Nav2Gap)
	assert.Equal(t, []float64{1, 2}, nav.Xs(), "a new stamp is not a new goal")
}
