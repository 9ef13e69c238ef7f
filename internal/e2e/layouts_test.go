//go:build cgo

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/fastdds"
	"bt_executor/internal/ros/rosmsg"
)

// unsourced is the environment of a machine with no ROS.
var unsourced = []string{"AMENT_PREFIX_PATH=", "ROS_DISTRO="}

// hashless is a transport that neither announces nor reads type hashes, as Humble's.
type hashless struct{ ros.Transport }

func (h hashless) Advertise(t ros.Topic) (ros.Publisher, error) {
	t.Hashes = nil
	return h.Transport.Advertise(t)
}

func (h hashless) Serve(s ros.Service, handle func([]byte, func([]byte))) (ros.Endpoint, error) {
	s.Hashes = nil
	return h.Transport.Serve(s, handle)
}

// heedless announces its hashes and takes whatever comes, as Jazzy's.
type heedless struct{ ros.Transport }

func deaf(h *ros.Hashes) *ros.Hashes {
	return &ros.Hashes{Own: h.Own, Peers: func(map[ros.GID]string) {}}
}

func (h heedless) Advertise(t ros.Topic) (ros.Publisher, error) {
	t.Hashes = deaf(t.Hashes)
	return h.Transport.Advertise(t)
}

func (h heedless) Subscribe(t ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	t.Hashes = deaf(t.Hashes)
	return h.Transport.Subscribe(t, receive)
}

func (h heedless) Serve(s ros.Service, handle func([]byte, func([]byte))) (ros.Endpoint, error) {
	s.Hashes = deaf(s.Hashes)
	return h.Transport.Serve(s, handle)
}

// nodeOf is a node of a release, with the definitions in a folder of msgs installed.
func (w *world) nodeOf(release, folder string) (*ros.Node, *loop.Real) {
	definitions, err := filepath.Abs(filepath.Join("../../msgs", folder))
	require.NoError(w.t, err)
	prefix := w.t.TempDir()
	require.NoError(w.t, os.Symlink(definitions, filepath.Join(prefix, "share")))
	return w.nodeOn(release, rosmsg.NewRegistry([]string{prefix}), func(id ros.Identity) (ros.Transport, error) {
		t, err := fastdds.Dial(id)
		if release == "humble" {
			return hashless{t}, err
		}
		return heedless{t}, err
	})
}

// serve has an action's server end each goal with a result, and returns the goals that it got.
func serve(t testing.TB, node *ros.Node, l *loop.Real, name, typ string, state ros.GoalState, result rosmsg.Message) <-chan rosmsg.Message {
	goals := make(chan rosmsg.Message, 100)
	var err error
	l.Do(func() {
		_, err = node.ServeAction(name, typ, ros.ActionHandler{Goal: func(g *ros.ServerGoal) {
			goals <- g.Goal
			g.Accept()
			g.Finish(state, result)
		}})
	})
	require.NoError(t, err)
	return goals
}

func TestWithNoROSTheLayoutIsThePeers(t *testing.T) {
	for release, c := range map[string]struct {
		folder, checker, code string
		result                rosmsg.Message
	}{
		"humble": {".", "", "7", nil},
		"jazzy":  {"jazzy", "patient", "105", rosmsg.Message{"error_code": 105}},
	} {
		t.Run(release, func(t *testing.T) {
			w := newWorld(t)
			w.env = unsourced
			w.write("tree.xml", `<Sequence>
				<FollowWaypoints poses="1;2;0|3;4;0"/>
				<Script code="code := 7"/>
				<ForceSuccess><FollowPath path="{header: {frame_id: map}}" controller_id="fast" progress_checker_id="patient" error_code_id="{code}"/></ForceSuccess>
				<ScriptCondition code="code == `+c.code+`"/>
			</Sequence>`)
			executor := w.executor("-p", "tree:=tree.xml", "-p", "until:=done")
			executor.awaitOutput("active")
			node, l := w.nodeOf(release, c.folder)
			rounds := serve(t, node, l, "follow_waypoints", "nav2_msgs/action/FollowWaypoints", ros.GoalSucceeded, nil)
			paths := serve(t, node, l, "follow_path", "nav2_msgs/action/FollowPath", ros.GoalAborted, c.result)
			require.Zero(t, executor.exitCode())

			round, path := <-rounds, <-paths
			assert.Equal(t, 4.0, round.Float("poses[1].pose.position.y"))
			assert.Zero(t, round.Int("number_of_loops"))
			assert.Equal(t, []string{"fast", c.checker}, []string{path.Text("controller_id"), path.Text("progress_checker_id")})
			assert.NotContains(t, executor.output(), "refused")
		})
	}
}

func TestAGoalThatHumbleWouldMisreadIsNotSent(t *testing.T) {
	w := newWorld(t)
	w.env = unsourced
	node, l := w.nodeOf("humble", ".")
	goals := serve(t, node, l, "go", "nav2_msgs/action/FollowWaypoints", ros.GoalSucceeded, nil)
	w.write("tree.xml", `<RosAction action="go" type="nav2_msgs/FollowWaypoints" goal.goal_index="2"/>`)
	executor := w.executor("-p", "tree:=tree.xml", "-p", "until:=done")
	assert.Equal(t, 1, executor.exitCode())
	assert.Contains(t, executor.output(), `has no field "goal_index"`)
	assert.Empty(t, goals)
}

func TestAPeerWithAnotherDefinitionIsRefusedByName(t *testing.T) {
	w := newWorld(t)
	refusesOtherDefinitions(w, w.executor)
}

// refusesOtherDefinitions sets a publisher, a subscriber and a server with fields of their own before an executor.
func refusesOtherDefinitions(w *world, startExecutor func(...string) *process) {
	t := w.t
	node, l := w.nodeOf("jazzy", "jazzy")
	require.NoError(t, node.Types.Define("std_msgs/msg/Int32", "int32 code\nint32 data"))
	require.NoError(t, node.Types.Define("nav2_msgs/action/Wait", "int32 tries\nbuiltin_interfaces/Duration time\n---\n---"))
	goals := serve(t, node, l, "wait", "nav2_msgs/action/Wait", ros.GoalSucceeded, nil)
	var heard atomic.Int32
	l.Do(func() {
		in, err := node.Advertise("in", "std_msgs/msg/Int32", ros.Latched)
		require.NoError(t, err)
		require.NoError(t, in.Write(rosmsg.Message{"code": 1}))
		loop.Every(l, 2*time.Millisecond, func() { assert.NoError(t, in.Write(rosmsg.Message{"code": 1})) })
		_, err = node.SubscribeOffLoop("out", "std_msgs/msg/Int32", ros.Reliable, func([]byte) { heard.Add(1) })
		require.NoError(t, err)
	})
	w.write("tree.xml", `<ReactiveFallback>
		<RosCondition name="misread" topic="in" type="std_msgs/Int32" expression="data == 1"/>
		<Sequence><ForceSuccess><Wait wait_for_server="5"/></ForceSuccess><RosPublish topic="out" type="std_msgs/Int32"/></Sequence>
	</ReactiveFallback>`)
	executor := startExecutor("-p", "tree:=tree.xml", "-p", "until:=done")
	for name, typ := range map[string]string{"/in": "std_msgs/msg/Int32", "/out": "std_msgs/msg/Int32", "/wait/_action/send_goal": "nav2_msgs/action/Wait_SendGoal"} {
		executor.awaitOutput(name + ": refused a node whose " + typ + " has other fields than ours")
	}
	refusals := regexp.MustCompile(`Problem +input /in: .*other fields.*\nProblem +server /wait: .*other fields`)
	until(t, "the status to name the input and the server", func() bool {
		status := w.run("status")
		status.exitCode()
		return refusals.MatchString(status.output())
	})
	assert.Equal(t, 1, executor.exitCode())
	assert.Contains(t, executor.output(), "its subscribers' std_msgs/msg/Int32 has other fields")
	assert.Empty(t, goals)
	assert.Zero(t, heard.Load())
}
