//go:build cgo

package e2e

import (
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// operator is a node of the test's own, which presses buttons, calls services and sends goals.
type operator struct {
	w    *world
	node *ros.Node
	loop *loop.Real
}

func (w *world) operator() *operator {
	o := &operator{w: w}
	o.node, o.loop = w.node("operator")
	return o
}

func (o *operator) do(f func() error) {
	var err error
	o.loop.Do(func() { err = f() })
	require.NoError(o.w.t, err)
}

func (o *operator) until(what string, holds func() bool) {
	o.w.t.Helper()
	until(o.w.t, what, func() (held bool) {
		o.loop.Do(func() { held = holds() })
		return held
	})
}

func (o *operator) call(service, typeName string, request rosmsg.Message) {
	var client *ros.ServiceClient
	var response rosmsg.Message
	o.do(func() (err error) {
		client, err = o.node.Connect(service, typeName, nil)
		return err
	})
	o.until(service, func() bool { return client.Ready() })
	o.loop.Do(func() { client.Call(request, func(m rosmsg.Message, _ error) { response = m }) })
	o.until("an answer from "+service, func() bool { return response != nil })
	o.do(client.Close)
	require.True(o.w.t, response.Bool("success"), "%s: %v", service, response)
}

func (o *operator) trigger(name string) { o.call("bt_executor/"+name, "std_srvs/srv/Trigger", nil) }

func (o *operator) transitions(labels ...string) {
	for _, label := range labels {
		o.call("bt_executor/change_state", "lifecycle_msgs/srv/ChangeState", rosmsg.Message{"transition": rosmsg.Message{"label": label}})
	}
}

// button is a publisher of the emergency stop.
type button struct {
	*operator
	writer  *ros.TopicWriter
	pressed bool
	stop    func()
}

// button waits for a subscriber. It repeats itself each period, or with 0 speaks only when it is set.
func (o *operator) button(period time.Duration) *button {
	b := &button{operator: o, stop: func() {}}
	o.do(func() (err error) {
		b.writer, err = o.node.Advertise("emergency_stop", "std_msgs/msg/Bool", ros.Reliable)
		if period > 0 {
			b.stop = loop.Every(o.loop, period, b.say)
		}
		return err
	})
	o.until("a subscriber", func() bool { return b.writer.Subscribers() > 0 })
	time.Sleep(settle)
	return b
}

func (b *button) say() { assert.NoError(b.w.t, b.writer.Write(rosmsg.Message{"data": b.pressed})) }

func (b *button) set(pressed bool) {
	b.loop.Do(func() {
		b.pressed = pressed
		b.say()
	})
}

// once is `ros2 topic pub --once`.
func (o *operator) once(pressed bool) {
	b := o.button(0)
	b.set(pressed)
	time.Sleep(settle)
	o.do(b.writer.Close)
	time.Sleep(settle)
}

// caller is a client of an action. Its fields belong to the operator's loop.
type caller struct {
	*operator
	client   *ros.ActionClient
	listed   []ros.GoalStatus
	feedback rosmsg.Message
	state    ros.GoalState
	result   rosmsg.Message
}

func (o *operator) client(action, typeName string) *caller {
	c := &caller{operator: o}
	o.do(func() error {
		typ, err := o.node.Types.Action(typeName)
		if err == nil {
			c.client, err = o.node.WatchAction(action, ros.ActionEvents{
				Link: func() {}, Status: func(list []ros.GoalStatus) { c.listed = list },
				Feedback: func(_ ros.GoalID, s ros.Sample) { c.feedback, _ = ros.DecodeFeedback(c.client.Type, s.Data) },
			})
		}
		if err != nil {
			return err
		}
		return c.client.SetType(typ)
	})
	o.until(action, func() bool { return c.client.CanSend() })
	return c
}

func (o *operator) rviz() *caller {
	return o.client("/navigate_to_pose", "nav2_msgs/action/NavigateToPose")
}

func (o *operator) dispatcher() *caller {
	return o.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
}

func (c *caller) send(goal rosmsg.Message) {
	c.do(func() error {
		id := uuid.New()
		c.state, c.feedback = ros.GoalUnknown, nil
		request, err := ros.EncodeGoal(c.client.Type, id, goal)
		if err == nil {
			c.client.SendGoal(request, func(bool) {
				c.client.GetResult(id, func(state ros.GoalState, result rosmsg.Message) { c.state, c.result = state, result })
			})
		}
		return err
	})
}

func (c *caller) sendTo(x float64) {
	c.send(rosmsg.Message{"pose": rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{"position": rosmsg.Message{"x": x}}}})
}

func (c *caller) order(tree, key, value string) {
	c.send(rosmsg.Message{"tree": tree, "blackboard": []rosmsg.Message{{"key": key, "value": value}}})
}

// cancelAll cancels the goals that the server lists as active, whoever sent them.
func (c *caller) cancelAll() {
	c.until("an active goal", func() (found bool) {
		for _, g := range c.listed {
			if g.State.Active() {
				found = true
				c.client.Cancel(g.ID, func(ros.CancelAnswer) {})
			}
		}
		return found
	})
}

// ends waits for the latest goal's result, and returns its reason if it has one.
func (c *caller) ends(want ros.GoalState) (reason string) {
	c.w.t.Helper()
	var state ros.GoalState
	c.until("a result", func() bool {
		state, reason = c.state, c.result.Text("reason")
		return state.Over()
	})
	require.Equal(c.w.t, want, state, reason)
	return reason
}

func (c *caller) awaitHeldBy(guard string) {
	c.w.t.Helper()
	c.until("feedback that names "+guard, func() bool {
		running := c.feedback.List("running")
		return len(running) > 0 && strings.HasPrefix(running[0].Text("waiting_for"), "the order is held: "+guard)
	})
}
