package rosactions_test

import (
	"bytes"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/goals"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
)

const (
	moment = 10 * time.Millisecond
	// nav2Gap covers the wait between two goals on one of Nav2's servers.
	nav2Gap = 60 * time.Millisecond
	// restartGap paces a root that has finished. Nothing else ticks the rig unasked, so a missing wake shows.
	restartGap = 100 * time.Millisecond
)

type msg = rosmsg.Message

// types is shared, since reading the definitions costs more than most tests do.
var types = rosmsg.NewRegistry(nil)

// rig is an executor and a robot, on one bus and on virtual time.
type rig struct {
	testing.TB
	loop     *loop.Virtual
	robot    *ros.Node
	env      *rosactions.Env
	registry *bt.Registry
	board    *bt.Blackboard
	log      bytes.Buffer
	skew     time.Duration // of the trees' clock
	writers  map[string]*ros.TopicWriter

	tree     *bt.Tree
	manual   bool // only the test ticks
	restarts bool // as with until=stopped
	status   bt.Status
	wakes    int
	posted   bool
	timer    *loop.Timer
}

func newRig(t testing.TB, remaps ...ros.Remap) *rig {
	r := &rig{TB: t, loop: loop.NewVirtual(), registry: builtin.Registry(), board: bt.NewBlackboard(), writers: map[string]*ros.TopicWriter{}}
	bus := membus.New(r.loop)
	node, err := ros.NewNode(r.loop, bus.Dial, ros.Options{
		Identity: ros.Identity{Name: "bt_executor"}, Types: types, Remaps: remaps, Log: slog.New(slog.NewTextHandler(&r.log, nil)),
	})
	require.NoError(t, err)
	r.robot, err = ros.NewNode(r.loop, bus.Dial, ros.Options{Identity: ros.Identity{Name: "robot"}, Types: types})
	require.NoError(t, err)
	clock := bt.ClockFunc(func() time.Time { return r.loop.Now().Add(r.skew) })
	r.env = rosactions.NewEnv(node, goals.NewDispatcher(node, goals.Options{Wake: r.wake}), clock, r.wake)
	require.NoError(t, r.env.Register(r.registry))
	return r
}

func (r *rig) build(xml string) *bt.Tree {
	r.Helper()
	if !strings.Contains(xml, "<root") {
		xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	}
	return r.buildAsIs(xml)
}

func (r *rig) buildAsIs(xml string) *bt.Tree {
	r.Helper()
	doc, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: r.registry})
	require.NoError(r, problems.Err())
	tree, err := doc.Instantiate("", r.board, r.env.Clock)
	require.NoError(r, err)
	return tree
}

// load builds a tree that only the test ticks.
func (r *rig) load(xml string) {
	r.Helper()
	r.tree, r.manual = r.build(xml), true
	r.run(moment)
}

// start runs a tree to its end.
func (r *rig) start(xml string) {
	r.Helper()
	r.adopt(r.build(xml))
}

// keepRunning runs a tree again and again.
func (r *rig) keepRunning(xml string) {
	r.Helper()
	r.restarts = true
	r.start(xml)
}

// adopt first lets the inputs have their first messages, as the executor does.
func (r *rig) adopt(tree *bt.Tree) {
	r.tree, r.manual, r.status = tree, true, bt.Idle
	r.loop.RunUntil(200*time.Millisecond, func() bool { return r.env.InputsReady(time.Hour) })
	r.manual = false
	tree.OnWake(r.wake)
	r.wake()
	r.run(moment)
}

func (r *rig) wake() {
	r.wakes++
	if !r.manual && !r.posted {
		r.posted = true
		r.loop.Post(r.drive)
	}
}

func (r *rig) drive() {
	r.posted = false
	r.timer.Stop()
	if r.status.Done() && !r.restarts {
		return
	}
	r.tick()
	wait := time.Hour
	if r.status.Done() {
		wait = restartGap
	}
	if at, asked := r.tree.NextWake(); asked {
		wait = min(wait, at.Sub(r.env.Clock.Now()))
	}
	r.timer = r.loop.After(wait, r.drive)
}

func (r *rig) tick() bt.Status {
	var err error
	r.status, err = r.tree.Tick()
	require.NoError(r, err)
	r.env.Goals.Flush()
	return r.status
}

func (r *rig) run(d time.Duration) { r.loop.RunFor(d) }

// expect checks the last tick's status, and that the root's reason has the given words.
func (r *rig) expect(status bt.Status, reason string) {
	r.Helper()
	assert.Equal(r, status, r.status, r.tree.Root().Reason())
	assert.Contains(r, r.tree.Root().Reason(), reason)
}

func (r *rig) expectTick(status bt.Status, reason string) {
	r.Helper()
	r.tick()
	r.expect(status, reason)
}

func (r *rig) set(key string, value any) {
	require.NoError(r, r.board.Set(key, value))
	if r.tree != nil {
		r.wake()
		r.run(moment)
	}
}

func (r *rig) get(key string) any { return r.board.Get(key).Any() }

func (r *rig) writer(topic, typeName string) *ros.TopicWriter {
	if r.writers[topic] == nil {
		w, err := r.robot.Advertise(topic, typeName, ros.Latched)
		require.NoError(r, err)
		r.writers[topic] = w
		r.run(moment)
	}
	return r.writers[topic]
}

// publish sends the messages back to back, so that no tick comes between them.
func (r *rig) publish(topic, typeName string, messages ...msg) {
	w := r.writer(topic, typeName)
	for _, m := range messages {
		require.NoError(r, w.Write(m))
	}
	r.run(moment)
}

func (r *rig) emergency(values ...bool) {
	var messages []msg
	for _, v := range values {
		messages = append(messages, msg{"data": v})
	}
	r.publish("emergency_stop", "std_msgs/Bool", messages...)
}

func (r *rig) battery(charge float64) {
	r.publish("battery_state", "sensor_msgs/BatteryState", msg{"percentage": charge, "present": true, "header": msg{"frame_id": "odd"}})
}

// scanOf spreads ranges over a full turn from angle 0.
func scanOf(ranges ...float32) msg {
	return msg{"angle_increment": 2 * math.Pi / float64(max(len(ranges), 1)), "range_min": 0.1, "range_max": 10, "ranges": ranges}
}

func (r *rig) scan(ranges ...float32) { r.publish("scan", "sensor_msgs/LaserScan", scanOf(ranges...)) }

// lidar scans at 10 Hz, and returns the function that sets what it sees. At 0 it is off.
func (r *rig) lidar() (see func(float32)) {
	nearest, w := float32(5), r.writer("scan", "sensor_msgs/LaserScan")
	send := func() {
		if nearest > 0 {
			require.NoError(r, w.Write(scanOf(nearest)))
		}
	}
	loop.Every(r.loop, 100*time.Millisecond, send)
	return func(d float32) {
		nearest = d
		send()
		r.run(100 * time.Millisecond)
	}
}

func (r *rig) listen(topic, typeName string) *[]msg {
	var got []msg
	_, err := r.robot.Subscribe(topic, typeName, ros.Reliable, func(m msg) { got = append(got, m) })
	require.NoError(r, err)
	return &got
}

func (r *rig) serveService(name, typeName string, handle ros.ServiceHandler) {
	_, err := r.robot.Serve(name, typeName, handle)
	require.NoError(r, err)
}

// server is an action server whose goals run until the test ends them, unless decide says otherwise.
type server struct {
	*ros.ActionServer
	rig    *rig
	goals  []*ros.ServerGoal
	decide func(*ros.ServerGoal)
	stopIn time.Duration // from a cancel
}

func (r *rig) serve(name, typeName string) *server {
	s := &server{rig: r, decide: (*ros.ServerGoal).Accept}
	var err error
	s.ActionServer, err = r.robot.ServeAction(name, typeName, ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) {
			s.goals = append(s.goals, g)
			s.decide(g)
		},
		Canceling: func(g *ros.ServerGoal) { r.loop.After(s.stopIn, func() { g.Finish(ros.GoalCanceled, nil) }) },
	})
	require.NoError(r, err)
	return s
}

func (r *rig) navigator() *server { return r.serve("navigate_to_pose", "nav2_msgs/NavigateToPose") }

// ending makes the server end each goal by itself.
func (s *server) ending(state ros.GoalState, after time.Duration, result msg) *server {
	s.decide = func(g *ros.ServerGoal) {
		g.Accept()
		s.rig.loop.After(after, func() { g.Finish(state, result) })
	}
	return s
}

func (s *server) last() *ros.ServerGoal {
	s.rig.Helper()
	require.NotEmpty(s.rig, s.goals)
	return s.goals[len(s.goals)-1]
}

func (s *server) finish(state ros.GoalState, result msg) {
	s.last().Finish(state, result)
	s.rig.run(moment)
}

// xs returns the x of each pose that a navigator was sent.
func (s *server) xs() (xs []float64) {
	for _, g := range s.goals {
		xs = append(xs, g.Goal.Float("pose.pose.position.x"))
	}
	return xs
}

// offline returns a registry as validation has it.
func offline(t testing.TB) (*rosactions.Env, *bt.Registry) {
	env, registry := &rosactions.Env{Types: types}, builtin.Registry()
	require.NoError(t, env.Register(registry))
	return env, registry
}

func validate(registry *bt.Registry, xml string, supplied ...string) btxml.Diagnostics {
	_, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: registry, Supplied: supplied})
	return problems
}
