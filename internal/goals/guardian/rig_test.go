package guardian

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const (
	ms      = time.Millisecond
	startUp = 50 * ms // of a guardian
)

// rig is a robot, an executor and its guardians, on virtual time.
type rig struct {
	*testing.T
	*loop.Virtual
	bus   *membus.Bus
	robot *simrobot.Robot
	text  strings.Builder
	log   *slog.Logger

	executor   *loop.Process
	supervisor *Supervisor
	goals      *goals.Dispatcher
	route      goals.Route

	children    []*simulated
	launchFails bool
}

func newRig(t *testing.T, faults simrobot.Faults) *rig {
	r := &rig{T: t, Virtual: loop.NewVirtual()}
	r.log = slog.New(slog.NewTextHandler(&r.text, nil))
	r.bus = membus.New(r.Virtual)
	r.bus.Fault = func(membus.Packet) (time.Duration, bool) { return ms, false }
	var err error
	r.robot, err = simrobot.New(r.node(r.Virtual, "robot"), simrobot.Options{Faults: faults})
	require.NoError(t, err)
	r.executor = loop.NewProcess(r.Virtual)
	r.supervisor = Supervise(r.executor, r.log, r.launch)
	r.goals, r.route = r.client(r.executor, "executor", r.supervisor)
	r.RunFor(time.Second)
	return r
}

func (r *rig) node(l loop.Loop, name string) *ros.Node {
	node, err := ros.NewNode(l, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Log: r.log})
	require.NoError(r, err)
	return node
}

func (r *rig) client(l loop.Loop, name string, stores ...goals.Store) (*goals.Dispatcher, goals.Route) {
	var seed [32]byte
	copy(seed[:], name)
	d := goals.NewDispatcher(r.node(l, name), goals.Options{Stores: stores, Random: rand.NewChaCha8(seed)})
	route, err := d.Open("navigate_to_pose", "nav2_msgs/action/NavigateToPose", nav2.Habits{Inner: []string{"follow_path"}})
	require.NoError(r, err)
	return d, route
}

// navigate sends the robot further than it gets in any test.
func (r *rig) navigate(d *goals.Dispatcher) *goals.Goal {
	pose := rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{"position": rosmsg.Message{"x": 500.0}}}
	g, err := d.Start(goals.Request{Route: r.route, Owner: "Go", Resource: "base"}, rosmsg.Message{"pose": pose}, nil)
	require.NoError(r, err)
	return g
}

func (r *rig) drive() *goals.Goal {
	g := r.navigate(r.goals)
	r.RunFor(100 * ms)
	require.True(r, r.driving())
	return g
}

func (r *rig) killExecutor() {
	r.executor.Kill()
	r.bus.Conn("/executor").Kill()
	for _, c := range r.children {
		c.Release()
	}
}

func (r *rig) driving() bool { return r.robot.Counts().Running > 0 }

func (r *rig) stopped() bool { return !r.driving() }

func (r *rig) latest() *simulated { return r.children[len(r.children)-1] }

func (r *rig) allGone() bool {
	for _, c := range r.children {
		if !c.exited {
			return false
		}
	}
	return true
}

// simulated is a guardian process.
type simulated struct {
	process *loop.Process
	watch   *Guardian
	conn    *membus.Conn
	pulse   Pulse
	ended   func(error)

	orders  int
	exited  bool
	failure error
}

func (r *rig) launch(replied func(Reply), ended func(error)) Link {
	c := &simulated{process: loop.NewProcess(r.Virtual), ended: ended, pulse: NewPulse(r.Now())}
	r.children = append(r.children, c)
	if r.launchFails {
		c.exit(errors.New("no more processes"))
		return c
	}
	c.process.Freeze()
	r.After(startUp, c.process.Thaw)
	c.process.Post(func() {
		c.watch = New(r.node(c.process, "guardian"), c.pulse, replied, c.exit)
		c.conn = r.bus.Conn("/guardian")
	})
	return c
}

func (c *simulated) Send(order Order, sent func()) {
	if !c.exited {
		c.orders++
		c.process.Post(func() { c.watch.Take(order) })
		sent()
	}
}

func (c *simulated) Pulse() Pulse { return c.pulse }

func (c *simulated) Release() { c.process.Post(func() { c.watch.Orphaned() }) }

func (c *simulated) Kill() { c.exit(errors.New("killed")) }

func (c *simulated) exit(err error) {
	if c.exited {
		return
	}
	c.exited, c.failure = true, err
	c.process.Kill()
	if c.conn != nil {
		c.conn.Kill()
	}
	c.ended(err)
}
