package navigator_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/navigator"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

type settings map[string]any

const (
	toPose       = "navigate_to_pose"
	throughPoses = "navigate_through_poses"
	// Places in the office.
	nearby, farRoom, inWall = "2;1;0", "6;1.5;0", "3.55;-0.5;0"
)

// rig is a navigator, a robot in the office and a client, on virtual time.
type rig struct {
	t        *testing.T
	loop     *loop.Virtual
	bus      *membus.Bus
	robot    *simrobot.Robot
	client   *ros.Node
	params   *params.Set
	log      strings.Builder
	startErr error

	actions map[string]*ros.ActionClient
	goals   map[ros.GoalID]*goal
	lists   [][]ros.GoalStatus // of navigate_to_pose
	status  rosmsg.Message
	events  []simrobot.Event
	stops   int // zero velocities
}

type goal struct {
	id       ros.GoalID
	action   *ros.ActionClient
	rejected bool
	state    ros.GoalState // once it has a result
	result   rosmsg.Message
	feedback []rosmsg.Message
	running  int // goals on the robot's servers when the result came
}

func newRig(t *testing.T, s settings) *rig {
	t.Setenv("AMENT_PREFIX_PATH", t.TempDir())
	return startRig(t, s, rosmsg.Embedded())
}

func startRig(t *testing.T, s settings, types *rosmsg.Registry) *rig {
	l := loop.NewVirtual()
	r := &rig{t: t, loop: l, bus: membus.New(l), params: navigator.Parameters(), actions: map[string]*ros.ActionClient{}, goals: map[ros.GoalID]*goal{}}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	r.bus.Fault = func(membus.Packet) (time.Duration, bool) { return time.Millisecond, false }
	node := func(name string) *ros.Node {
		n, err := ros.NewNode(l, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Types: types, Log: slog.New(slog.NewTextHandler(&r.log, nil))})
		require.NoError(t, err)
		return n
	}
	var err error
	r.robot, err = simrobot.New(node("sim"), simrobot.Options{
		Floor: new(simrobot.Office()), NoNavigator: true, Observe: func(e simrobot.Event) { r.events = append(r.events, e) },
	})
	require.NoError(t, err)
	r.client = node("client")
	r.listen()

	overrides := []params.Override{{Name: "autostart", Value: true}}
	for name, value := range s {
		overrides = append(overrides, params.Override{Name: name, Value: value})
	}
	_, err = r.params.Apply(overrides)
	require.NoError(t, err)
	e, err := executor.New(node(navigator.Name), executor.Options{Params: r.params, Front: navigator.New(r.params)})
	require.NoError(t, err)
	t.Cleanup(e.EndLeaves)
	e.Start(func(err error) { r.startErr = err })
	l.RunFor(time.Second)
	return r
}

func (r *rig) listen() {
	_, err := r.client.Subscribe("bt_navigator/status", "bt_executor/msg/Status", ros.Latched, func(m rosmsg.Message) { r.status = m })
	require.NoError(r.t, err)
	_, err = r.client.Subscribe("cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable, func(m rosmsg.Message) {
		if m.Float("linear.x") == 0 && m.Float("angular.z") == 0 {
			r.stops++
		}
	})
	require.NoError(r.t, err)
	for name, typeName := range map[string]string{toPose: "NavigateToPose", throughPoses: "NavigateThroughPoses", "follow_path": "FollowPath"} {
		typ, err := r.client.Types.Action("nav2_msgs/action/" + typeName)
		require.NoError(r.t, err)
		r.actions[name], err = r.client.WatchAction("/"+name, ros.ActionEvents{
			Link: func() {},
			Status: func(list []ros.GoalStatus) {
				if name == toPose {
					r.lists = append(r.lists, list)
				}
			},
			Feedback: func(id ros.GoalID, s ros.Sample) {
				if g := r.goals[id]; g != nil {
					feedback, err := ros.DecodeFeedback(typ, s.Data)
					require.NoError(r.t, err)
					g.feedback = append(g.feedback, feedback)
				}
			},
		})
		require.NoError(r.t, err)
		require.NoError(r.t, r.actions[name].SetType(typ))
	}
}

func (r *rig) pose(frame, text string) rosmsg.Message {
	pose, err := rosmsg.ParsePose(text)
	require.NoError(r.t, err)
	pose.Set("header.frame_id", frame)
	return pose
}

func (r *rig) send(action string, message rosmsg.Message) *goal {
	g := &goal{id: uuid.New(), action: r.actions[action]}
	r.goals[g.id] = g
	request, err := ros.EncodeGoal(g.action.Type, g.id, message)
	require.NoError(r.t, err)
	g.action.SendGoal(request, func(accepted bool) {
		if g.rejected = !accepted; accepted {
			g.action.GetResult(g.id, func(state ros.GoalState, result rosmsg.Message) {
				g.state, g.result, g.running = state, result, r.robot.Counts().Running
			})
		}
	})
	return g
}

func (r *rig) goTo(place string) *goal { return r.goBy("", place) }

func (r *rig) goBy(tree, place string) *goal {
	return r.send(toPose, rosmsg.Message{"pose": r.pose("map", place), "behavior_tree": tree})
}

func (g *goal) cancel() { g.action.Cancel(g.id, func(ros.CancelAnswer) {}) }

// ends runs until a goal has its result.
func (r *rig) ends(g *goal, want ros.GoalState) {
	r.t.Helper()
	require.True(r.t, r.loop.RunUntil(2*time.Minute, func() bool { return g.state.Over() }), "the goal did not end")
	require.Equal(r.t, want, g.state)
}

func (r *rig) isAt(place string) {
	r.t.Helper()
	pose := r.pose("", place)
	require.Less(r.t, r.robot.Pose().DistanceTo(simrobot.Pose{X: pose.Float("pose.position.x"), Y: pose.Float("pose.position.y")}), 0.05)
}

func (r *rig) staysStill() {
	r.t.Helper()
	pose := r.robot.Pose()
	r.loop.RunFor(3 * time.Second)
	require.Equal(r.t, pose, r.robot.Pose())
	require.Zero(r.t, r.robot.Counts().Running)
}

func (r *rig) count(action string, kind simrobot.EventKind) (count int) {
	for _, e := range r.events {
		if e.Action == "/"+action && e.Kind == kind {
			count++
		}
	}
	return count
}

func (r *rig) call(name, typeName string, request rosmsg.Message) (response rosmsg.Message) {
	r.t.Helper()
	client, err := r.client.Connect("bt_navigator/"+name, typeName, func(bool) {})
	require.NoError(r.t, err)
	require.True(r.t, r.loop.RunUntil(time.Second, client.Ready))
	client.Call(request, func(m rosmsg.Message, err error) {
		require.NoError(r.t, err)
		response = m
	})
	require.True(r.t, r.loop.RunUntil(10*time.Second, func() bool { return response != nil }))
	r.loop.RunFor(100 * time.Millisecond)
	return response
}

func (r *rig) transition(label string) bool {
	return r.call("change_state", "lifecycle_msgs/srv/ChangeState", rosmsg.Message{"transition": rosmsg.Message{"label": label}}).Bool("success")
}

func (r *rig) lastStop() string {
	r.loop.RunFor(100 * time.Millisecond)
	return r.status.Text("last_stop")
}

func write(t *testing.T, path, text string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// planOnce never plans again, and so cannot take a new goal in.
const planOnce = `<Sequence><ComputePathToPose goal="{goal}" path="{path}"/><FollowPath path="{path}"/></Sequence>`

const replan = `<PipelineSequence><RateController hz="1"><ComputePathToPose goal="{goal}" path="{path}"/></RateController><FollowPath path="{path}"/></PipelineSequence>`

func withTree(t *testing.T, xml string) *rig {
	r := newRig(t, settings{"default_nav_to_pose_bt_xml": write(t, "tree.xml", xml)})
	require.NoError(t, r.startErr)
	return r
}

// cancelController is another client's doing.
func (r *rig) cancelController() {
	for _, e := range r.events {
		if e.Action == "/follow_path" && e.Kind == simrobot.Accepted {
			r.actions["follow_path"].Cancel(e.Goal, func(ros.CancelAnswer) {})
		}
	}
}
