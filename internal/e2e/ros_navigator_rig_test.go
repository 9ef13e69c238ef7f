//go:build cgo && integration

package e2e

import (
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// plainClient is an action client as most are: it sends and cancels when told to, and sweeps up after no one.
type plainClient struct {
	t      testing.TB
	loop   *loop.Real
	action *ros.ActionClient

	// These belong to the loop.
	feedback map[ros.GoalID][]byte // the latest
	results  map[ros.GoalID]result
}

type result struct {
	state   ros.GoalState
	message rosmsg.Message
}

// plainClient has a node of its own, so that the base's work does not hold it up.
func (h *rosWorld) plainClient(action, typeName string) *plainClient {
	node, l := h.node("client_of_" + action[1:])
	c := &plainClient{t: h.t, loop: l, feedback: map[ros.GoalID][]byte{}, results: map[ros.GoalID]result{}}
	typ, err := node.Types.Action("nav2_msgs/action/" + typeName)
	require.NoError(h.t, err)
	l.Do(func() {
		c.action, err = node.WatchAction(action, ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {},
			Feedback: func(id ros.GoalID, s ros.Sample) { c.feedback[id] = append(c.feedback[id][:0], s.Data...) }})
		if err == nil {
			err = c.action.SetType(typ)
		}
	})
	require.NoError(h.t, err)
	return c
}

// send returns once the goal has been accepted, with the time at which it left.
func (c *plainClient) send(goal rosmsg.Message) (id ros.GoalID, sent time.Time) {
	c.t.Helper()
	id = uuid.New()
	request, err := ros.EncodeGoal(c.action.Type, id, goal)
	require.NoError(c.t, err)
	until(c.t, c.action.Name, func() (ready bool) {
		c.loop.Do(func() { ready = c.action.CanSend() })
		return ready
	})
	answer := make(chan bool, 1)
	c.loop.Do(func() {
		sent = time.Now()
		c.action.SendGoal(request, func(accepted bool) {
			answer <- accepted
			c.action.GetResult(id, func(state ros.GoalState, m rosmsg.Message) { c.results[id] = result{state, m} })
		})
	})
	select {
	case accepted := <-answer:
		require.True(c.t, accepted, "%s rejected the goal", c.action.Name)
	case <-time.After(patience):
		require.FailNow(c.t, c.action.Name+" did not answer the goal")
	}
	return id, sent
}

func (c *plainClient) cancel(id ros.GoalID) (sent time.Time) {
	c.loop.Do(func() {
		sent = time.Now()
		c.action.Cancel(id, func(ros.CancelAnswer) {})
	})
	return sent
}

func (c *plainClient) result(id ros.GoalID) (r result) {
	c.t.Helper()
	require.Eventually(c.t, func() (over bool) {
		c.loop.Do(func() { r, over = c.results[id] })
		return over
	}, 4*patience, 2*time.Millisecond, "%s gave no result", c.action.Name)
	return r
}

func (c *plainClient) ends(id ros.GoalID, want ros.GoalState) rosmsg.Message {
	c.t.Helper()
	r := c.result(id)
	require.Equal(c.t, want.String(), r.state.String())
	return r.message
}

// latestFeedback is nil while there has been none.
func (c *plainClient) latestFeedback(id ros.GoalID) (m rosmsg.Message) {
	var err error
	c.loop.Do(func() {
		if data := c.feedback[id]; data != nil {
			m, err = ros.DecodeFeedback(c.action.Type, data)
		}
	})
	require.NoError(c.t, err)
	return m
}

func onMap(p simrobot.Pose) rosmsg.Message {
	return rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{
		"position": rosmsg.Message{"x": p.X, "y": p.Y}, "orientation": rosmsg.Message{"z": math.Sin(p.Yaw / 2), "w": math.Cos(p.Yaw / 2)},
	}}
}

func toPose(p simrobot.Pose) rosmsg.Message { return rosmsg.Message{"pose": onMap(p)} }
