package bt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
)

// rig runs a tree whose leaves, <Act name="a"/> and <Cond name="c"/>, follow scripts over
// S, F and R, on a clock that moves only when told to.
type rig struct {
	t        require.TestingT
	registry *bt.Registry
	board    *bt.Blackboard
	tree     *bt.Tree
	now      time.Time

	scripts map[string]string // by leaf name; a leaf without one keeps running, or failing
	played  map[string]int
	events  []string
	causes  map[string]string // of each action's latest halt
	active  map[*bt.Node]bool // actions that have started, and have neither finished nor been halted
}

var builtins = builtin.Registry()

func newRig(t require.TestingT, scripts map[string]string) *rig {
	r := &rig{
		t: t, registry: builtins.Clone(), board: bt.NewBlackboard(), now: time.Unix(1000, 0),
		scripts: scripts, played: map[string]int{}, causes: map[string]string{}, active: map[*bt.Node]bool{},
	}
	require.NoError(t, r.registry.Add(
		bt.Spec{Name: "Act", Kind: bt.KindAction, New: r.newAction},
		bt.Spec{Name: "Cond", Kind: bt.KindCondition, New: r.newCondition},
		bt.Spec{Name: "Danger", Kind: bt.KindCondition, Guard: true, New: r.newCondition},
	))
	return r
}

// load4 returns a rig with a format 4 tree. More trees may follow the first after a "|", as Sub1, Sub2.
func load4(t *testing.T, body string, scripts map[string]string) *rig {
	r := newRig(t, scripts)
	r.load(document(`BTCPP_format="4"`, body))
	return r
}

func document(rootAttrs, body string) string {
	xml := "<root " + rootAttrs + ">"
	for i, tree := range strings.Split(body, "|") {
		xml += `<BehaviorTree ID="` + []string{"Main", "Sub1", "Sub2"}[i] + `">` + tree + "</BehaviorTree>"
	}
	return xml + "</root>"
}

func (r *rig) load(xml string) { require.NoError(r.t, r.tryLoad(xml, btxml.Options{})) }

func (r *rig) tryLoad(xml string, opts btxml.Options) (err error) {
	opts.Registry = r.registry
	for _, entry := range r.board.Entries() {
		opts.Supplied = append(opts.Supplied, entry.Key)
	}
	doc, _ := btxml.Load("tree.xml", []byte(xml), opts)
	r.tree, err = doc.Instantiate("", r.board, bt.ClockFunc(func() time.Time { return r.now }))
	return err
}

func (r *rig) play(n *bt.Node, event, unscripted string) bt.Status {
	r.events = append(r.events, event+":"+n.Name())
	letters := r.scripts[n.Name()]
	if letters == "" {
		letters = unscripted
	}
	letter := letters[r.played[n.Name()]%len(letters)]
	r.played[n.Name()]++
	return map[byte]bt.Status{'S': bt.Success, 'F': bt.Failure, 'R': bt.Running}[letter]
}

func (r *rig) newCondition(*bt.Config) (bt.Behavior, error) {
	return &bt.Condition{Holds: func(n *bt.Node) bool { return r.play(n, "check", "F") == bt.Success }}, nil
}

func (r *rig) newAction(*bt.Config) (bt.Behavior, error) {
	step := func(event string, wasActive bool) func(*bt.Node) bt.Status {
		return func(n *bt.Node) bt.Status {
			require.Equal(r.t, wasActive, r.active[n], "%s:%s", event, n.Name())
			result := r.play(n, event, "R")
			r.active[n] = result == bt.Running
			return result
		}
	}
	return &bt.Action{
		Start:   step("start", false),
		Running: step("run", true),
		Halted: func(n *bt.Node, cause string) {
			require.True(r.t, r.active[n], "%s was halted though it was not running", n.Name())
			require.NotEmpty(r.t, cause)
			r.events = append(r.events, "halt:"+n.Name())
			r.active[n], r.causes[n.Name()] = false, cause
		},
	}, nil
}

func (r *rig) takeEvents() []string {
	events := append([]string{}, r.events...)
	r.events = nil
	return events
}

// tick ticks once, and requires that result and those events, which are separated by spaces.
func (r *rig) tick(want bt.Status, events string) {
	if t, ok := r.t.(*testing.T); ok {
		t.Helper()
	}
	got, err := r.tree.Tick()
	require.NoError(r.t, err)
	require.Equal(r.t, events, strings.Join(r.takeEvents(), " "))
	require.Equal(r.t, want.String(), got.String())
	r.requireNoOrphans(got.String())
}

func (r *rig) halt(events string) {
	require.NoError(r.t, r.tree.Halt("the test says so"))
	require.Equal(r.t, events, strings.Join(r.takeEvents(), " "))
	r.requireNoOrphans("")
}

// requireNoOrphans requires that every action that runs is wanted: the tick has just reached it,
// and every node above it runs, unless it is part of a clean-up. rootResult is "" after a halt.
func (r *rig) requireNoOrphans(rootResult string) {
	for n, active := range r.active {
		waits := n.Reason() == "waiting for a clean-up to end"
		require.Equal(r.t, active, n.Status() == bt.Running && !waits, "the status of %s", n.Name())
		if !active || n.InCleanUp() {
			continue
		}
		require.Equal(r.t, "RUNNING", rootResult, "%s runs, but the tree does not", n.Name())
		require.True(r.t, n.Visited(), "%s runs, but was not ticked", n.Name())
		for above := n.Parent(); above != nil; above = above.Parent() {
			require.Equal(r.t, bt.Running, above.Status(), "%s runs, but %s does not", n.Name(), above.Name())
		}
	}
}
