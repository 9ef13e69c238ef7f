package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

const cycle = 100 * time.Millisecond

func pathTo(x float64) msg { return msg{"poses": []msg{{"pose": msg{"position": msg{"x": x}}}}} }

// controller aborts a goal for the next, as Nav2's does.
type controller struct{ *leaftest.Server }

func (c controller) adopt(g *ros.ServerGoal) {
	g.Accept()
	for _, old := range c.Goals {
		if old != g && old.State().Active() {
			old.Finish(ros.GoalAborted, nil)
		}
	}
	require.NoError(c.Rig, g.Feedback(msg{"distance_to_goal": 1}))
}

func (c controller) ends() (xs []float64) {
	for _, g := range c.Goals {
		xs = append(xs, g.Goal.Float("path.poses[0].pose.position.x"))
	}
	return xs
}

func (c controller) replan(path any) {
	c.Rig.Set("path", path)
	c.Rig.Tick()
	c.Rig.Run(cycle)
}

// following returns once the robot follows a path to 1.
func following(t *testing.T) (*leaftest.Rig, controller) {
	r := leaftest.New(t)
	c := controller{r.Serve("follow_path", "nav2_msgs/FollowPath")}
	c.Decide = c.adopt
	r.Start(`<Sequence><Script code="id := 'a'"/><FollowPath path="{path}" controller_id="{id}" wait_for_goal="true"/></Sequence>`)
	c.replan(pathTo(1))
	require.Len(t, c.Goals, 1)
	return r, c
}

func TestANewPathIsSentQuietlyWithNoCancel(t *testing.T) {
	r, c := following(t)
	logged := r.Logged.Len()
	for x := range 3 {
		c.replan(pathTo(float64(2 + x)))
		r.Run(2 * time.Second)
		assert.Equal(t, ros.GoalAborted, c.Goals[x].State())
	}
	assert.Equal(t, []float64{1, 2, 3, 4}, c.ends())
	assert.NotRegexp(t, "INFO|WARN|ERROR|cancel", r.Logged.String()[logged:])
	c.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}

func TestAnEmptyOrLostPathIsNoChange(t *testing.T) {
	r, c := following(t)
	for _, path := range []any{msg{}, nil, pathTo(1), msg{"poses": []msg{}}} {
		c.replan(path)
		require.Len(t, c.Goals, 1)
		require.Equal(t, ros.GoalExecuting, c.Last().State())
	}
	c.replan(msg{"header": msg{"frame_id": "map"}})
	assert.Len(t, c.Goals, 2, "a path with a frame and no poses is how a planner stops the robot")
	c.replan(nil)
	c.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}

func TestAChangedPluginCancelsFirst(t *testing.T) {
	r, c := following(t)
	r.Set("id", "b")
	c.replan(pathTo(2))
	assert.Equal(t, ros.GoalCanceled, c.Goals[0].State())
	assert.Equal(t, "b", c.Last().Goal.Text("controller_id"))
}

func TestUpdatesThatWaitAreMerged(t *testing.T) {
	r, c := following(t)
	c.Decide = (*ros.ServerGoal).Accept
	for x := range 3 {
		c.replan(pathTo(float64(2 + x)))
	}
	assert.Equal(t, []float64{1, 2}, c.ends())
	c.Goals[0].Finish(ros.GoalAborted, nil)
	r.Run(cycle)
	assert.Equal(t, []float64{1, 2, 4}, c.ends())

	r.Call("pause")
	assert.Equal(t, ros.GoalCanceled, c.Goals[1].State())
	assert.Equal(t, ros.GoalCanceled, c.Goals[2].State())
}

func TestAFailureBeforeTheUpdateIsSentIsTheLeafs(t *testing.T) {
	r, c := following(t)
	c.Decide = (*ros.ServerGoal).Accept
	c.replan(pathTo(2))
	c.replan(pathTo(3))
	c.Goals[0].Finish(ros.GoalAborted, nil)
	c.Finish(ros.GoalAborted, nil)
	r.Run(cycle)
	r.Expect(bt.Failure, "aborted the goal")
	assert.Equal(t, []float64{1, 2}, c.ends())
}

func TestAParkedUpdateIsSentAgain(t *testing.T) {
	r, c := following(t)
	c.Decide = func(g *ros.ServerGoal) {
		c.Goals[0].Finish(ros.GoalSucceeded, nil)
		g.Accept()
		c.Decide = c.adopt
	}
	c.replan(pathTo(2))
	r.Run(5 * time.Second)
	assert.Equal(t, bt.Running, r.Status())
	assert.Equal(t, []float64{1, 2, 2}, c.ends())
	c.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}

func TestACancelOfTheOldGoalIsAnInterventionInTheUpdate(t *testing.T) {
	r, c := following(t)
	c.Decide = func(g *ros.ServerGoal) {
		c.Goals[0].Finish(ros.GoalCanceled, nil)
		g.Accept()
	}
	c.replan(pathTo(2))
	assert.Equal(t, ros.GoalCanceled, c.Goals[1].State())
	assert.Contains(t, r.Logged.String(), "someone else cancelled the goal on /follow_path")
}

func TestTheSimulatedRobotTakesANewPathWithoutStopping(t *testing.T) {
	r := leaftest.New(t)
	var events []simrobot.EventKind
	_, err := simrobot.New(r.Robot, simrobot.Options{Observe: func(e simrobot.Event) { events = append(events, e.Kind) }})
	require.NoError(t, err)
	r.Start(`<FollowPath path="{path}" wait_for_goal="true"/>`)
	for _, x := range []float64{2, 3} {
		r.Set("path", pathTo(x))
		r.Run(2 * time.Second)
	}
	r.Run(5 * time.Second)
	assert.Equal(t, bt.Success, r.Status())
	assert.Equal(t, []simrobot.EventKind{simrobot.Accepted, simrobot.Accepted, simrobot.Aborted, simrobot.Succeeded}, events)
}
