// Package leaftest is the rig that the tests of all leaves share: the real executor and a robot, on one bus and on virtual time.
// Only tests import it. It may import executor and what is below that.
package leaftest

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/rosactions/inputs"
)

const (
	// Moment is long enough for a message and its answer.
	Moment = 10 * time.Millisecond
	// Nav2Gap covers the wait between two goals on one of Nav2's servers.
	Nav2Gap = 60 * time.Millisecond
)

// Types is shared, since reading the definitions costs more than most tests do.
var Types = rosmsg.NewRegistry(nil)

// Rig ticks unasked only every 10 s, so that a missing wake shows.
type Rig struct {
	testing.TB
	*executor.Executor
	Loop    *loop.Virtual
	Robot   *ros.Node
	Params  *params.Set
	Logged  strings.Builder
	Writers map[string]*ros.TopicWriter // the robot's
}

// New returns a rig whose executor is idle.
func New(t testing.TB, remaps ...ros.Remap) *Rig { return newRig(t, remaps, nil) }

// With is New for a binary with leaves of its own, each a leaf.Leaf.
func With(t testing.TB, leaves ...any) *Rig {
	var functions []function.Function
	for _, l := range leaves {
		functions = append(functions, function.Of(l))
	}
	return newRig(t, nil, functions)
}

func newRig(t testing.TB, remaps []ros.Remap, functions []function.Function) *Rig {
	r := &Rig{TB: t, Loop: loop.NewVirtual(), Params: executor.Parameters(), Writers: map[string]*ros.TopicWriter{}}
	bus := membus.New(r.Loop)
	join := func(name string, remaps []ros.Remap) *ros.Node {
		node, err := ros.NewNode(r.Loop, bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Types: Types, Remaps: remaps, Log: slog.New(slog.NewTextHandler(&r.Logged, nil))})
		require.NoError(t, err)
		return node
	}
	var err error
	r.Robot = join("robot", nil)
	r.Executor, err = executor.New(join("bt_executor", remaps), executor.Options{Params: r.Params, Functions: functions})
	require.NoError(t, errors.Join(err, r.Params.Put("tick_rate", 0.1), r.Params.Put("input_timeout", 0.0)))
	t.Cleanup(r.EndLeaves)
	return r
}

// file returns the path of a new file that holds a text.
func (r *Rig) file(name, text string) string {
	path := filepath.Join(r.TempDir(), name)
	require.NoError(r, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Define gives later trees the leaves of a YAML file, and the robot its types.
func (r *Rig) Define(yaml string) {
	files := []string{r.file("nodes.yaml", yaml)}
	_, err := executor.Registry(Types, files)
	require.NoError(r, errors.Join(err, r.Params.Put("nodes", files)))
}

// Python gives later trees the leaves of a file leaves.py, and returns its path. The source's first line is the file's second.
func (r *Rig) Python(source string) string {
	path := r.file("leaves.py", "import asyncio, os, time, typing; from bt_leaves import *\n"+strings.TrimPrefix(source, "\n"))
	require.NoError(r, r.Params.Put("nodes", []string{path}))
	return path
}

// Load has the executor run a tree, which starts again at each tick after its end. A further call is a reload.
func (r *Rig) Load(xml string) { r.load(xml, "stopped") }

// Start runs a tree once, after a short wait for its inputs.
func (r *Rig) Start(xml string) { r.load(xml, "done", "input_timeout", 0.2) }

// KeepRunning runs a tree again and again, at the node's usual rate.
func (r *Rig) KeepRunning(xml string) {
	r.load(xml, "stopped", "input_timeout", 0.2, "tick_rate", 10.0)
}

func (r *Rig) load(xml, until string, more ...any) {
	for pair := range slices.Chunk(append(more, "tree", r.file("test.xml", xml), "until", until), 2) {
		require.NoError(r, r.Params.Put(pair[0].(string), pair[1]))
	}
	if r.Tree() == nil {
		r.Executor.Start(func(err error) { require.NoError(r, err) })
	} else if r.Call("reload"); r.Finding("tree").Message == string(executor.Idle) {
		r.Call("resume")
	}
	r.Loop.RunUntil(200*time.Millisecond, func() bool { return r.Tree() != nil && r.Tree().Root().Last() != bt.Idle })
	r.Run(Moment)
}

// Call calls one of the executor's services, such as pause, and waits for it to succeed.
func (r *Rig) Call(service string) {
	client, err := r.Robot.Connect("bt_executor/"+service, "std_srvs/Trigger", nil)
	require.NoError(r, err)
	defer client.Close()
	var response rosmsg.Message
	r.Loop.RunUntil(time.Second, client.Ready)
	client.Call(nil, func(m rosmsg.Message, _ error) { response = m })
	r.Loop.RunUntil(time.Minute, func() bool { return response != nil })
	require.True(r, response.Bool("success"), response)
}

// Run lets time pass.
func (r *Rig) Run(d time.Duration) { r.Loop.RunFor(d) }

// Tick asks for a tick now, and returns its result.
func (r *Rig) Tick() bt.Status {
	r.Tree().Root().WakeNow()
	r.Run(0)
	return r.Status()
}

// Status is the result of the last tick, which must not have met an error.
func (r *Rig) Status() bt.Status {
	require.Equal(r, inputs.OK, r.Finding("tree").Level, r.Finding("tree").Message)
	return r.Tree().Root().Last()
}

// Expect checks the last tick's status, and that the root's reason has the given words.
func (r *Rig) Expect(status bt.Status, reason string) {
	r.Helper()
	assert.Equal(r, status, r.Status(), r.Tree().Root().Reason())
	assert.Contains(r, r.Tree().Root().Reason(), reason)
}

// Finding returns the first diagnostic whose name begins so.
func (r *Rig) Finding(prefix string) executor.Finding {
	all := append(r.Findings(), executor.Finding{Name: prefix, Message: "there is none"})
	return all[slices.IndexFunc(all, func(f executor.Finding) bool { return strings.HasPrefix(f.Name, prefix) })]
}

// Set gives a root key a value from outside, or with nil takes it away.
func (r *Rig) Set(key string, value any) {
	r.Supply(key, value)
	r.Run(Moment)
}

// Get returns the value of a root key.
func (r *Rig) Get(key string) any { return r.Tree().Blackboard().Get(key).Any() }
