package executor_test

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/executor/holds"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

type settings map[string]any

var mission = settings{"blackboard.goal": "50;0;0", "blackboard.base": "0;0;0"}

// rig is an executor, a simulated robot and an operator's node, on virtual time.
type rig struct {
	*executor.Executor
	t        *testing.T
	loop     *loop.Virtual
	bus      *membus.Bus
	robot    *simrobot.Robot
	operator *ros.Node
	params   *params.Set
	log      strings.Builder

	process  *slowLoop // the executor's
	node     func(l loop.Loop, name string) *ros.Node
	holds    holds.Holds // what is on the disk
	disk     *slowDisk   // nil without state_file
	settings settings

	slowOpen    int // the Slow leaves that are
	startErr    error
	finished    []error
	status      rosmsg.Message
	diagnostics map[string]rosmsg.Message
}

func newRig(t *testing.T, s settings, robot simrobot.Options) *rig {
	l := loop.NewVirtual()
	return joinRig(t, l, membus.New(l), "/", s, robot)
}

func joinRig(t *testing.T, l *loop.Virtual, bus *membus.Bus, namespace string, s settings, robot simrobot.Options) *rig {
	r := &rig{t: t, loop: l, bus: bus, settings: s, diagnostics: map[string]rosmsg.Message{}}
	r.node = func(l loop.Loop, name string) *ros.Node {
		n, err := ros.NewNode(l, bus.Dial, ros.Options{Identity: ros.Identity{Name: name, Namespace: namespace}, Log: slog.New(slog.NewTextHandler(&r.log, nil))})
		require.NoError(t, err)
		return n
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	if s["state_file"] != nil {
		r.disk = &slowDisk{}
	}

	var err error
	r.robot, err = simrobot.New(r.node(l, "sim"), robot)
	require.NoError(t, err)
	r.operator = r.node(l, "operator")
	_, err = r.operator.Subscribe("bt_executor/status", "bt_executor/msg/Status", ros.Latched, func(m rosmsg.Message) { r.status = m })
	require.NoError(t, err)
	_, err = r.operator.Subscribe("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.Reliable, func(m rosmsg.Message) {
		for _, status := range m.List("status") {
			r.diagnostics[status.Text("name")] = status
		}
	})
	require.NoError(t, err)
	r.start()
	return r
}

func (r *rig) start() {
	r.launch()
	r.run(time.Second)
}

func (r *rig) launch() {
	var overrides []params.Override
	for name, value := range r.settings {
		overrides = append(overrides, params.Override{Name: name, Value: value})
	}
	r.params = executor.Parameters()
	warnings, err := r.params.Apply(overrides)
	require.NoError(r.t, err)
	require.Empty(r.t, warnings)
	var state statefile.File
	if r.disk != nil {
		state = r.disk
	}
	r.process = &slowLoop{Process: loop.NewProcess(r.loop), asideTakes: 20 * time.Millisecond, stepTakes: 200 * time.Millisecond}
	r.Executor, err = executor.New(r.node(r.process, "bt_executor"), executor.Options{
		Holds: r.holds, KeepHolds: func(h holds.Holds, done func(error)) {
			r.holds = h
			done(nil)
		},
		State: state, Params: r.params, Finished: func(err error) { r.finished = append(r.finished, err) },
		Leaves: func(registry *bt.Registry) error { return registry.Add(r.slowLeaf()) },
	})
	require.NoError(r.t, err)
	r.Start(func(err error) { r.startErr = err })
}

// slowDisk is a state file that can fail. Its time is the slowLoop's.
type slowDisk struct {
	statefile.InMemory
	broken error
	writes int
}

func (d *slowDisk) Write(data []byte) error {
	if d.writes++; d.broken != nil {
		return d.broken
	}
	return d.InMemory.Write(data)
}

// slowLoop gives virtual time to what takes real time: work that is done aside, and a slice that has been used up.
type slowLoop struct {
	*loop.Process
	asideTakes time.Duration
	asides     int           // that have begun
	stepTakes  time.Duration // for a Slow leaf to open, and to close. The loop is free meanwhile
	ahead      time.Duration // of the loop's own time, until the slice has ended
}

func (l *slowLoop) Aside(work, done func()) {
	l.asides++
	l.After(l.asideTakes, func() { l.Process.Aside(work, done) })
}

func (l *slowLoop) Now() time.Time { return l.Process.Now().Add(l.ahead) }

func (l *slowLoop) After(d time.Duration, f func()) *loop.Timer {
	if l.ahead > 0 {
		d, l.ahead = l.stepTakes, 0
	}
	return l.Process.After(d, f)
}

// slowLeaf succeeds. One that is called refused cannot be opened.
func (r *rig) slowLeaf() bt.Spec {
	step := func(opened int) { r.slowOpen, r.process.ahead = r.slowOpen+opened, time.Millisecond }
	return bt.Spec{Name: "Slow", Instant: true, New: func(c *bt.Config) (bt.Behavior, error) {
		c.OnOpen(func(o *bt.Opening) {
			if c.Name == "refused" {
				o.Failed(errors.New("it cannot be opened"))
				return
			}
			step(1)
			o.OnClose(func() {}) // so that a step follows, and the next slice's timer is the first to be set
			o.OnClose(func() { step(-1) })
		})
		return bt.Func(func(*bt.Node) bt.Status { return bt.Success }), nil
	}}
}

// crash kills the executor, and starts another.
func (r *rig) crash() {
	r.kill()
	r.start()
}

func (r *rig) kill() {
	r.process.Kill()
	r.bus.Conn("/bt_executor").Kill()
}

// staysStill requires that no goal runs, or is accepted, for a time.
func (r *rig) staysStill(d time.Duration) {
	r.t.Helper()
	r.run(300 * time.Millisecond)
	before := r.robot.Counts()
	require.Zero(r.t, before.Running, r.statusText())
	r.run(d)
	require.Equal(r.t, before, r.robot.Counts(), r.statusText())
}

// drives requires that the robot is soon driving to that x.
func (r *rig) drives(x float64) {
	r.t.Helper()
	require.True(r.t, r.loop.RunUntil(4*time.Second, func() bool { return r.drivingTo() == x }), r.statusText())
}

func (r *rig) run(d time.Duration) { r.loop.RunFor(d) }

func (r *rig) state() string {
	r.run(50 * time.Millisecond)
	return r.status.Text("state")
}

func (r *rig) do(command string) {
	require.NoError(r.t, r.robot.Command(command))
	r.run(500 * time.Millisecond)
}

// call returns as soon as the service has answered.
func (r *rig) call(service, typ string, request rosmsg.Message) rosmsg.Message {
	client, err := r.operator.Connect("bt_executor/"+service, typ, nil)
	require.NoError(r.t, err)
	defer client.Close()
	require.True(r.t, r.loop.RunUntil(time.Second, client.Ready))
	var response rosmsg.Message
	client.Call(request, func(m rosmsg.Message, err error) {
		require.NoError(r.t, err)
		response = m
	})
	require.True(r.t, r.loop.RunUntil(time.Minute, func() bool { return response != nil }), "%s did not answer", service)
	return response
}

func (r *rig) trigger(service string) (bool, string) {
	response := r.call(service, "std_srvs/srv/Trigger", nil)
	return response.Bool("success"), response.Text("message")
}

func (r *rig) mustTrigger(service string) {
	ok, message := r.trigger(service)
	require.True(r.t, ok, message)
}

func (r *rig) transition(label string) bool {
	return r.call("change_state", "lifecycle_msgs/srv/ChangeState", rosmsg.Message{"transition": rosmsg.Message{"label": label}}).Bool("success")
}

func (r *rig) advertise(topic, typ string) func(rosmsg.Message) {
	writer, err := r.operator.Advertise(topic, typ, ros.Reliable)
	require.NoError(r.t, err)
	r.run(10 * time.Millisecond)
	return func(m rosmsg.Message) { require.NoError(r.t, writer.Write(m)) }
}

// drivingTo is the x of the place that the robot is driving to, or nil.
func (r *rig) drivingTo() any {
	if goal := r.robot.Snapshot().Goal; goal != nil {
		return goal.X
	}
	return nil
}

// statusText is the whole of ~/status, to search in.
func (r *rig) statusText() string {
	text, err := json.Marshal(r.status)
	require.NoError(r.t, err)
	return string(text)
}

func treeFile(t *testing.T, xml string) string {
	path := filepath.Join(t.TempDir(), "tree.xml")
	require.NoError(t, os.WriteFile(path, []byte(xml), 0o644))
	return path
}
