package ros_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestActionProtocol(t *testing.T) {
	const spin = "nav2_msgs/action/Spin"
	w := newWorld(t)
	var goal *ros.ServerGoal
	allow := false
	server := must(w.node("s").ServeAction("spin", spin, ros.ActionHandler{
		Goal:   func(g *ros.ServerGoal) { goal = g },
		Cancel: func(*ros.ServerGoal) bool { return allow },
	}))
	var status []ros.GoalStatus
	var feedback []byte
	node := w.node("c")
	client := must(node.WatchAction("/spin", ros.ActionEvents{
		Link:     func() {},
		Status:   func(list []ros.GoalStatus) { status = list },
		Feedback: func(_ ros.GoalID, s ros.Sample) { feedback = s.Data },
	}))
	require.NoError(t, client.SetType(must(node.Types.Action(spin))))
	w.settle()
	require.True(t, client.CanSend())

	id := ros.GoalID{1}
	cancel := func() (answer ros.CancelAnswer) {
		answer = -1
		client.Cancel(id, func(a ros.CancelAnswer) { answer = a })
		w.settle()
		return answer
	}
	var answers []bool
	request := must(ros.EncodeGoal(client.Type, id, rosmsg.Message{"target_yaw": 1.5}))
	client.SendGoal(request, func(accepted bool) { answers = append(answers, accepted) })
	assert.Equal(t, ros.CancelUnknown, cancel(), "not accepted yet")
	assert.Equal(t, 1.5, goal.Goal.Float("target_yaw"))

	goal.Accept()
	require.NoError(t, goal.Feedback(rosmsg.Message{"angular_distance_traveled": 0.5}))
	var ended ros.GoalState
	client.GetResult(id, func(state ros.GoalState, _ rosmsg.Message) { ended = state })
	client.SendGoal(request, func(accepted bool) { answers = append(answers, accepted) })
	assert.Equal(t, ros.CancelRefused, cancel())
	assert.Equal(t, []bool{true, false}, answers)
	assert.Equal(t, 1, server.Duplicates)
	assert.Equal(t, 0.5, must(ros.DecodeFeedback(client.Type, feedback)).Float("angular_distance_traveled"))

	allow = true
	assert.Equal(t, ros.CancelAccepted, cancel())
	assert.Equal(t, ros.CancelTerminated, cancel(), "already canceling")
	assert.Equal(t, ros.GoalUnknown, ended)
	goal.Finish(ros.GoalCanceled, nil)
	w.settle()
	assert.Equal(t, ros.GoalCanceled, ended)
	require.Len(t, status, 1)
	assert.Equal(t, ros.GoalCanceled, status[0].State)
	assert.Empty(t, server.Active())
}
