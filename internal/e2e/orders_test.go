//go:build cgo

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

const orders = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <CheckEmergency/>
      <Sequence><CheckBattery/><ForceSuccess><ReturnToBase base="-9;0;0"/></ForceSuccess></Sequence>
      <SubTree ID="Visit" place="{goal}"/>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Visit"><NavigateToGoal goal="{place}"/></BehaviorTree>
  <BehaviorTree ID="Broken"><Script code="a := 'x' * 2"/></BehaviorTree>
</root>`

var takingOrders = []string{"-p", "tree:=orders.xml", "-p", "run_main_tree:=false"}

func TestGuardsAreAboveOrders(t *testing.T) {
	w := newWorld(t)
	w.write("orders.xml", orders)
	robot := w.robot("/", "--do", "emergency on")
	w.executor(takingOrders...).awaitOutput("the executor is idle")
	dispatcher := w.operator().dispatcher()
	dispatcher.order("Visit", "speed", "1")
	assert.Contains(t, dispatcher.ends(ros.GoalAborted), `Visit needs the blackboard key "place"`)

	dispatcher.order("Visit", "place", "0.5;0;0")
	dispatcher.awaitHeldBy("CheckEmergency")
	robot.stays(simrobot.Counts{})
	robot.do("emergency off")
	dispatcher.ends(ros.GoalSucceeded)
	assert.Zero(t, w.run("status").exitCode())

	dispatcher.order("Broken", "a", "1")
	dispatcher.ends(ros.GoalAborted)
	status := w.run("status")
	assert.Equal(t, exitFailed, status.exitCode())
	assert.Regexp(t, `Last stop .* the tree met an error: orders.xml:10`, status.output())
	robot.do("battery 0.05")
	robot.awaitOutput("to (-9.00, 0.00)")
}

func TestUntilDoneEndsOnlyWithTheWork(t *testing.T) {
	w := newWorld(t)
	args := []string{"-p", "until:=done", "-p", "blackboard.goal:=1;0;0"}
	executor := w.executor(append(args, "-p", "input_timeout:=0.1")...)
	executor.awaitOutput("/scan is silent")
	time.Sleep(while)
	executor.signal(syscall.SIGTERM)
	assert.Equal(t, exitInterrupted, executor.exitCode(), "with no robot")

	robot := w.robot("/", "--do", "emergency on")
	executor = w.executor(args...)
	executor.awaitOutput("the emergency stop is set")
	robot.do("battery 0.1") // and it has no base
	time.Sleep(settle)
	robot.do("emergency off")
	executor.awaitOutput("ReturnToBase failed")
	robot.stays(simrobot.Counts{})
	robot.do("battery 0.9")
	assert.Zero(t, executor.exitCode())
	robot.await(simrobot.Counts{Accepted: 1, Succeeded: 1})
}

func TestAGoalThatIsAcceptedLongAfterTheExecutorHasGoneIsCancelled(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("/", "--do", "accept_delay 17")
	executor := w.executor(append(mission, "--log-level", "debug")...)
	executor.awaitOutput("sent to /navigate_to_pose")
	robot.do("obstacle 0.3")

	journals := func() []string {
		found, _ := filepath.Glob(filepath.Join(w.dir, "bt_executor/*/*.jsonl"))
		return found
	}
	require.NoError(t, os.Remove(journals()[0]))
	time.Sleep(12 * time.Second)
	executor.signal(syscall.SIGTERM)
	executor.awaitOutput("may yet be accepted")
	assert.Len(t, journals(), 1)

	assert.Equal(t, exitGoalLeft, executor.exitCode()) // which waits for the guardian too
	robot.await(stopped(1))
	assert.Empty(t, journals())
}

func TestTheSecondExecutorOfANameRefusesToRun(t *testing.T) {
	w, robot, first, _ := underWay(t)
	second := w.executor(mission...)
	assert.Equal(t, exitCannotStart, second.exitCode())
	assert.Contains(t, second.output(), "/bt_executor: another executor of this name is running")
	robot.stays(driving(1))

	first.signal(syscall.SIGKILL)
	robot.await(stopped(1))
	w.executor(mission...)
	robot.stays(driving(2))
}

// The first stands for one on another machine, which only the ROS graph tells of.
func TestANamesakeElsewhereIsFoundToo(t *testing.T) {
	w := newWorld(t)
	node, l := w.node("bt_executor")
	var err error
	l.Do(func() { _, err = executor.New(node, executor.Options{Params: executor.Parameters()}) })
	require.NoError(t, err)
	second := w.executor(mission...)
	assert.Equal(t, exitCannotStart, second.exitCode())
	assert.Contains(t, second.output(), "another executor of this name is running")
}

func TestAServerOfAnotherTypeIsNamed(t *testing.T) {
	w := newWorld(t)
	w.robot("/")
	w.write("go.xml", `<Spin server_name="navigate_to_pose" wait_for_server="0"/>`)
	w.executor("-p", "tree:=go.xml").awaitOutput("/navigate_to_pose is served as nav2_msgs/action/NavigateToPose, not nav2_msgs/action/Spin")
}
