package goals_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

const (
	ms = time.Millisecond
	// job has feedback and a result with Nav2's error fields.
	job = "test_msgs/action/Job"
)

// rig is a dispatcher and the server /job, on virtual time. A packet takes a millisecond.
type rig struct {
	*testing.T
	*loop.Virtual
	*goals.Dispatcher
	bus     *membus.Bus
	types   *rosmsg.Registry
	process *loop.Process // the dispatcher's
	route   goals.Route
	log     strings.Builder

	robot   *ros.Node
	server  *ros.ActionServer
	held    []*ros.ServerGoal // all that it has been sent
	decide  func(*ros.ServerGoal)
	cancels int
	obeys   bool

	wakes         int
	events        []ledger.EventKind
	interventions []string
}

func newRig(t *testing.T, opts goals.Options) *rig {
	r := &rig{T: t, Virtual: loop.NewVirtual(), types: rosmsg.NewRegistry(nil), decide: (*ros.ServerGoal).Accept, obeys: true}
	require.NoError(t, r.types.Define(job, "int32 size\n---\nuint16 error_code\nstring error_msg\n---\nint32 done"))
	r.bus, r.process = membus.New(r.Virtual), loop.NewProcess(r.Virtual)
	r.bus.Fault = func(membus.Packet) (time.Duration, bool) { return ms, false }
	r.robot = r.node(r.Virtual, "robot")
	r.serve()
	opts.Wake = func() { r.wakes++ }
	opts.Observe = func(e ledger.Event) { r.events = append(r.events, e.Kind) }
	r.Dispatcher = goals.NewDispatcher(r.node(r.process, "executor"), opts)
	r.OnIntervention(func(i goals.Intervention) { r.interventions = append(r.interventions, i.String()) })
	r.route = must(r.Open("job", job, nav2.Habits{}))
	r.RunFor(10 * ms)
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) node(l loop.Loop, name string) *ros.Node {
	return must(ros.NewNode(l, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Types: r.types, Log: slog.New(slog.NewTextHandler(&r.log, nil))}))
}

func (r *rig) serve() {
	r.server = must(r.robot.ServeAction("job", job, ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) {
			r.held = append(r.held, g)
			r.decide(g)
		},
		Cancel: func(*ros.ServerGoal) bool {
			r.cancels++
			return r.obeys
		},
		Canceling: func(g *ros.ServerGoal) { r.After(10*ms, func() { g.Finish(ros.GoalCanceled, nil) }) },
	}))
}

func (r *rig) last() *ros.ServerGoal { return r.held[len(r.held)-1] }

// start returns once the server has answered.
func (r *rig) start(onFeedback func(rosmsg.Message)) *goals.Goal {
	g := must(r.Start(goals.Request{Route: r.route, Owner: "Leaf"}, rosmsg.Message{"size": 3}, onFeedback))
	r.RunFor(10 * ms)
	return g
}

// stranger returns another client of the server.
func (r *rig) stranger() *ros.ActionClient {
	c := must(r.node(r.Virtual, "stranger").WatchAction("/job", ros.ActionEvents{
		Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {},
	}))
	require.NoError(r, c.SetType(must(r.types.Action(job))))
	r.RunFor(10 * ms)
	return c
}

func (r *rig) send(c *ros.ActionClient, id ros.GoalID) {
	c.SendGoal(must(ros.EncodeGoal(c.Type, id, nil)), func(bool) {})
	r.RunFor(10 * ms)
}
