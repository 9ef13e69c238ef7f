package monitor_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

const mission = `<root BTCPP_format="4"><BehaviorTree ID="Mission">
<ReactiveFallback>
  <Sequence name="Emergency"><Check name="CheckEmergency"/><Do name="Brake"/></Sequence>
  <Check name="CheckObstacle"/>
  <Do name="NavigateToGoal"/>
</ReactiveFallback></BehaviorTree></root>`

const navigateUID = 6

// answer is what a leaf returns. Until a test says otherwise, a Check fails and a Do runs.
type answer struct {
	status bt.Status
	why    string
}

// rig is a monitor on a tree whose leaves answer as they are told.
type rig struct {
	*monitor.Monitor
	t       testing.TB
	loop    loop.Loop
	bus     *membus.Bus
	tree    *bt.Tree
	answers map[string]answer
	log     bytes.Buffer
	entries []story.Entry
}

func newRig(t testing.TB, l loop.Loop, types *rosmsg.Registry, opts monitor.Options) *rig {
	r := &rig{t: t, loop: l, bus: membus.New(l), answers: map[string]answer{}}
	log := slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
	if opts.OnEntry == nil {
		opts.OnEntry = func(e story.Entry) { r.entries = append(r.entries, e) }
	}
	node := must(ros.NewNode(l, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: "bt_executor"}, Log: log, Types: types}))
	r.Monitor = must(monitor.New(node, opts))
	return r
}

func virtualRig(t testing.TB, xml string) (*rig, *loop.Virtual) {
	v := loop.NewVirtual()
	r := newRig(t, v, nil, monitor.Options{})
	r.load(xml)
	r.logged()
	return r, v
}

func (r *rig) load(xml string) {
	registry := builtin.Registry().Clone()
	why := func(n *bt.Node) string { return r.answers[n.Name()].why }
	do := func(n *bt.Node) bt.Status { return max(r.answers[n.Name()].status, bt.Running) }
	act := func(*bt.Config) (bt.Behavior, error) { return &bt.Action{Start: do, Running: do, Why: why}, nil }
	check := func(*bt.Config) (bt.Behavior, error) {
		return &bt.Condition{Holds: func(n *bt.Node) bool { return r.answers[n.Name()].status == bt.Success }, Why: why}, nil
	}
	require.NoError(r.t, registry.Add(
		bt.Spec{Name: "Check", Kind: bt.KindCondition, New: check},
		bt.Spec{Name: "Guard", Kind: bt.KindCondition, Guard: true, New: check},
		bt.Spec{Name: "Flip", Kind: bt.KindCondition, New: func(*bt.Config) (bt.Behavior, error) {
			return &bt.Condition{Holds: func(n *bt.Node) bool { return n.Last() != bt.Success }}, nil
		}},
		bt.Spec{Name: "Do", Kind: bt.KindAction, New: act},
		bt.Spec{Name: "Go", Kind: bt.KindAction, New: act, Moves: func(*bt.Element) bool { return true }},
	))
	doc, problems := btxml.Load("mission.xml", []byte(xml), btxml.Options{Registry: registry})
	require.NotNil(r.t, doc, "%v", problems)
	r.tree = must(doc.Instantiate(doc.MainTree(), nil, r.loop))
	r.SetTree(r.tree)
}

// tick ticks as the executor does: what the dispatcher flushes comes before TickEnded.
func (r *rig) tick(flushed ...ledger.Event) {
	must(r.tree.Tick())
	for _, event := range flushed {
		r.Goal(event)
	}
	r.TickEnded()
}

func (r *rig) event(kind ledger.EventKind, id byte, text string) ledger.Event {
	return ledger.Event{
		Time: r.loop.Now(), Kind: kind, Goal: ros.GoalID{id}, Action: "/navigate_to_pose",
		Owner: "NavigateToGoal", Node: navigateUID, Text: text,
	}
}

// logged returns the log's new lines, each as "LEVEL text".
func (r *rig) logged() []string {
	var lines []string
	for line := range strings.Lines(r.log.String()) {
		level, text, _ := strings.Cut(strings.TrimPrefix(line, "level="), " msg=")
		lines = append(lines, level+" "+strings.Trim(text, "\"\n"))
	}
	r.log.Reset()
	return lines
}

const ms = time.Millisecond

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
