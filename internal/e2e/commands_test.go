//go:build cgo

package e2e

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/simrobot"
)

const (
	exitUnknown   = 4
	exitDisplaced = 5
)

const errands = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main"><NavigateToGoal goal="100;0;0"/></BehaviorTree>
  <BehaviorTree ID="Visit"><NavigateToGoal goal="{place}"/></BehaviorTree>
  <BehaviorTree ID="Echo"><Script code="heard := word"/></BehaviorTree>
  <BehaviorTree ID="Fail"><AlwaysFailure/></BehaviorTree>
</root>`

// says runs a command to its end.
func (w *world) says(status int, args ...string) string {
	w.t.Helper()
	p := w.run(args...)
	assert.Equal(w.t, status, p.exitCode(), "%v", args)
	return p.output()
}

// statusJSON is what status --json says of each executor.
func (w *world) statusJSON() (all []map[string]any) {
	out, err := w.command(binary, "status", "--json").Output()
	require.NoError(w.t, err)
	require.NoError(w.t, json.Unmarshal(out, &all))
	return all
}

func TestTheCommandsControlOnlyTheExecutorThatIsNamed(t *testing.T) {
	const name = "/robot1/bt_executor"
	w := newWorld(t)
	w.write("errands.xml", errands)
	robot := w.robot("/robot1")
	w.executor("-p", "tree:=errands.xml", "-r", "__ns:=/robot1")
	w.executor("-p", "tree:=errands.xml", "-p", "run_main_tree:=false", "-r", "__ns:=/robot2").awaitOutput("the executor is idle")
	robot.await(driving(1))
	assert.Contains(t, w.says(exitUnknown, "pause", "--timeout", "1s"), "nothing was sent: /bt_executor did not answer")
	robot.await(driving(1))

	assert.Equal(t, "paused\n", w.says(0, "pause", name))
	robot.await(stopped(1))
	all := w.statusJSON()
	require.Len(t, all, 2)
	assert.Equal(t, []any{name, "paused", "/robot2/bt_executor", "idle"}, []any{all[0]["node"], all[0]["state"], all[1]["node"], all[1]["state"]})
	assert.Equal(t, []any{}, all[0]["orders"])
	for _, p := range manual(t) {
		for key := range all[0] {
			assert.True(t, p.name != "docs/service.md" || strings.Contains(p.prose, "`"+key+"`"), "%s is not in the manual", key)
		}
	}

	w.says(0, "resume", "--ros-args", "-r", "__ns:=/robot1")
	robot.await(driving(2))
	w.says(0, "reset", name)
	robot.await(driving(3))
	w.write("errands.xml", "<Sequence><Nope/><Nay/></Sequence>")
	assert.Regexp(t, `nothing was changed: .*Nope.*\n.*Nay`, w.says(exitFailed, "reload", name))
}

func TestRunHasTheOutcomeAsItsStatus(t *testing.T) {
	w := newWorld(t)
	w.write("errands.xml", errands)
	robot := w.robot("/")
	w.executor("-p", "tree:=errands.xml", "-p", "run_main_tree:=false").awaitOutput("the executor is idle")
	const word = "-a:=b;c=d"
	out, err := w.command(binary, "run", "Echo", "word="+word).Output()
	require.NoError(t, err)
	assert.Equal(t, "heard="+word+"\n", string(out))
	assert.Contains(t, w.says(exitFailed, "run", "Fail", "--json"), `"outcome": "failed"`)
	assert.Contains(t, w.says(exitCannotStart, "run", "Visit"), `refused: Visit needs the blackboard key "place"`)

	first := w.run("run", "Visit", "place=100;0;0")
	first.awaitOutput("NavigateToGoal")
	robot.await(driving(1))
	second := w.run("run", "Visit", "place=-100;0;0")
	assert.Equal(t, exitDisplaced, first.exitCode())
	robot.await(driving(2))
	third := w.run("run", "Echo", "word=a", "--queue", "--priority", "-1")
	third.awaitOutput("with 1 ahead: Visit")
	assert.Regexp(t, `Order +Visit is running \(priority 0.*\nOrder +Echo is waiting \(priority -1`, w.says(0, "status"))

	second.signal(syscall.SIGINT)
	assert.Equal(t, exitInterrupted, second.exitCode())
	assert.Zero(t, third.exitCode())
	robot.await(stopped(2))
}

func TestRunFollowsItsOrderThroughAKill(t *testing.T) {
	w := newWorld(t)
	w.write("errands.xml", errands)
	robot := w.robot("/", "--speed", "2")
	args := []string{"-p", "tree:=errands.xml", "-p", "run_main_tree:=false", "-p", "state_file:=state.json"}
	executor := w.executor(args...)
	executor.awaitOutput("the executor is idle")
	run := w.run("run", "Visit", "place=4;0;0")
	robot.await(driving(1))
	run.awaitOutput("NavigateToGoal")
	executor.signal(syscall.SIGKILL)
	run.awaitOutput("/bt_executor has gone")
	w.executor(args...)
	assert.Zero(t, run.exitCode())
	robot.await(simrobot.Counts{Accepted: 2, Cancelled: 1, Succeeded: 1})
}
