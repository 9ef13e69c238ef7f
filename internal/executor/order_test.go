package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const jobs = `<root BTCPP_format="4" main_tree_to_execute="Main">
	<BehaviorTree ID="Main"><NavigateToGoal goal="50;0;0"/></BehaviorTree>
	<BehaviorTree ID="Go"><NavigateToGoal goal="{to}"/></BehaviorTree>
	<BehaviorTree ID="Fail"><AlwaysFailure/></BehaviorTree>
</root>`

// caller is a client of an action, with its latest goal.
type caller struct {
	r        *rig
	client   *ros.ActionClient
	listed   []ros.GoalStatus
	id       ros.GoalID
	feedback rosmsg.Message
	state    ros.GoalState
	reason   string
	result   rosmsg.Message
}

func (r *rig) client(action, typeName string) *caller {
	c := &caller{r: r}
	typ, err := r.operator.Types.Action(typeName)
	require.NoError(r.t, err)
	c.client, err = r.operator.WatchAction(action, ros.ActionEvents{
		Link: func() {}, Status: func(list []ros.GoalStatus) { c.listed = list },
		Feedback: func(id ros.GoalID, s ros.Sample) {
			if id == c.id {
				c.feedback, _ = ros.DecodeFeedback(c.client.Type, s.Data)
			}
		},
	})
	require.NoError(r.t, err)
	require.NoError(r.t, c.client.SetType(typ))
	r.run(10 * time.Millisecond)
	return c
}

func (c *caller) send(goal rosmsg.Message) {
	c.id, c.state = uuid.New(), ros.GoalUnknown
	request, err := ros.EncodeGoal(c.client.Type, c.id, goal)
	require.NoError(c.r.t, err)
	c.client.SendGoal(request, func(bool) { c.askForResult() })
}

func (c *caller) askForResult() {
	c.client.GetResult(c.id, func(state ros.GoalState, result rosmsg.Message) {
		c.state, c.reason, c.result = state, result.Text("reason"), result
	})
}

func (c *caller) cancel() {
	c.client.Cancel(c.id, func(ros.CancelAnswer) {})
	c.r.await(c)
}

// heldBy is what the feedback says holds the order, or "".
func (c *caller) heldBy() string {
	for _, activity := range c.feedback.List("running") {
		if why, held := strings.CutPrefix(activity.Text("waiting_for"), "the order is held: "); held {
			return why
		}
	}
	return ""
}

func (r *rig) execute(tree, to string) *caller { return r.executeWith(tree, "to", to) }

func (r *rig) executeWith(tree, key, value string) *caller {
	c := r.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	c.send(rosmsg.Message{"tree": tree, "blackboard": []rosmsg.Message{{"key": key, "value": value}}})
	r.run(2 * time.Second)
	return c
}

func (r *rig) await(c *caller) {
	require.True(r.t, r.loop.RunUntil(time.Minute, func() bool { return c.state.Over() }))
}

func TestAnOrderReplacesTheMainTree(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, jobs)}, slowToStop)
	c := r.execute("Go", "5;0;0")
	assert.Equal(t, 5.0, r.drivingTo())
	assert.Equal(t, "NavigateToGoal", c.feedback.List("running")[0].Text("name"))
	r.await(c)
	assert.Equal(t, ros.GoalSucceeded, c.state)
	assert.Equal(t, "idle", r.state())
	assert.Equal(t, simrobot.Counts{Accepted: 2, Cancelled: 1, Succeeded: 1}, r.robot.Counts())

	r.mustTrigger("resume")
	r.run(time.Second)
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestCancellingAnOrderHaltsIt(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, jobs), "run_main_tree": false}, slowToStop)
	assert.Equal(t, "idle", r.state())
	c := r.execute("Go", "40;0;0")
	c.cancel()
	assert.Equal(t, ros.GoalCanceled, c.state)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts(), "the result comes once the robot's goal has ended")
}

func TestAnOrderEndsWithAReason(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, jobs)}, simrobot.Options{})
	unknown := r.execute("/etc/tree.xml", "")
	assert.Equal(t, ros.GoalAborted, unknown.state)
	assert.Contains(t, unknown.reason, "the configured trees are Main, Go, Fail")
	assert.Contains(t, r.execute("Go", "kitchen").reason, `"kitchen" is not a pose`)
	assert.Equal(t, 50.0, r.drivingTo(), "a bad request leaves the running tree alone")

	first := r.execute("Go", "40;0;0")
	second := r.execute("Fail", "")
	assert.Equal(t, ros.GoalAborted, first.state)
	assert.Contains(t, first.reason, "asked for Fail")
	assert.Contains(t, second.reason, "ended with FAILURE")

	third := r.execute("Go", "40;0;0")
	require.True(t, r.transition("deactivate"))
	r.await(third)
	assert.Contains(t, third.reason, "deactivated")
	assert.Contains(t, r.execute("Go", "1;0;0").reason, "activate it")
	assert.Zero(t, r.robot.Counts().Running)
}

func TestAReloadRestartsOnlyAMainTreeThatFaulted(t *testing.T) {
	const faulty = `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><NavigateToGoal goal="50;0;0"/></BehaviorTree>
		<BehaviorTree ID="Faulty"><Script code="a := 1; a := a + 'x' * 2"/></BehaviorTree>
	</root>`
	r := newRig(t, settings{"tree": treeFile(t, faulty), "run_main_tree": false}, simrobot.Options{})
	r.execute("Faulty", "")
	require.Equal(t, "faulted", r.state())
	r.mustTrigger("reload")
	assert.Equal(t, "idle", r.state())
	assert.Zero(t, r.robot.Counts().Accepted, "nobody asked for the main tree")

	r = newRig(t, settings{"tree": treeFile(t, faulty), "main_tree": "Faulty"}, simrobot.Options{})
	require.Equal(t, "faulted", r.state())
	require.NoError(t, r.params.Put("main_tree", "Main"))
	r.mustTrigger("reload")
	r.run(time.Second)
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestAnOrderWaitsOnlyForInputsThatAreNew(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><CheckBattery topic="silent"/></BehaviorTree>
		<BehaviorTree ID="Go"><ReactiveFallback><CheckObstacle/><NavigateToGoal goal="{to}"/></ReactiveFallback></BehaviorTree>
	</root>`)}, simrobot.Options{})
	r.run(5 * time.Second)
	r.execute("Go", "40;0;0")
	assert.Equal(t, 40.0, r.drivingTo())
}

func TestAnOrderWithAMisspeltKeyDoesNotDriveToTheOldGoal(t *testing.T) {
	r := newRig(t, settings{"blackboard.goal": "50;0;0", "run_main_tree": false}, simrobot.Options{})
	c := r.executeWith("", "gaol", "1;0;0")
	assert.Equal(t, ros.GoalAborted, c.state)
	assert.Equal(t, `Mission uses no blackboard key "gaol"; did you mean "goal"?`, c.reason)
	assert.Zero(t, r.robot.Counts().Accepted)
}

func TestAnOrderTakesOverOnlyTheVerdictsThatAreItsOwn(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><ReactiveFallback><Inverter><CheckBattery threshold="0.5" resume="0.8"/></Inverter><Orders/></ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Flat"><CheckBattery threshold="0.1" resume="0.9"/></BehaviorTree>
		<BehaviorTree ID="Low"><CheckBattery name="Low" threshold="0.5" resume="0.8"/></BehaviorTree>
	</root>`)}, simrobot.Options{})
	r.do("battery 0.4")
	r.do("battery 0.6")
	assert.Equal(t, ros.GoalAborted, r.execute("Flat", "").state)
	assert.Equal(t, ros.GoalSucceeded, r.execute("Low", "").state)
}

func TestWhatAnOrderHasReachedIsNotTheNextMainTrees(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><NavigateToGoal goal="1;0;0" resend="if_new"/></BehaviorTree>
		<BehaviorTree ID="Away"><Sequence><NavigateToGoal goal="1;0;0" resend="if_new"/><NavigateToGoal goal="40;0;0"/></Sequence></BehaviorTree>
	</root>`)}, simrobot.Options{})
	c := r.execute("Away", "")
	r.run(10 * time.Second)
	r.drives(40)
	r.mustTrigger("reload")
	c.cancel()
	r.mustTrigger("resume")
	r.drives(1)
}

func TestAnOrderCannotGiveAnActionAnotherType(t *testing.T) {
	r := newRig(t, settings{"tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><NavigateToGoal goal="50;0;0"/></BehaviorTree>
		<BehaviorTree ID="Odd"><RosAction action="navigate_to_pose" type="nav2_msgs/action/Spin"/></BehaviorTree></root>`)}, simrobot.Options{})
	assert.Contains(t, r.execute("Odd", "").reason, "already in use as nav2_msgs/action/NavigateToPose")
	r.drives(50)
}
