package lists_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/rosactions/lists"
)

// rig has <Work on="..."/>, which takes two ticks and fails on what is in bad, and the guard <Danger/>.
type rig struct {
	*testing.T
	*bt.Tree
	now    time.Time
	aside  []func() // work that waits to be done
	begun  []string
	bad    []string
	danger bool
}

func (r *rig) registry() *bt.Registry {
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(r, err)
	registry.Replace(lists.ForEach(func(work, done func()) { r.aside = append(r.aside, work, done) }, func() bool { return false }))
	registry.Replace(bt.Spec{Name: "Danger", Kind: bt.KindCondition, Guard: true, New: func(*bt.Config) (bt.Behavior, error) {
		return &bt.Condition{Holds: func(*bt.Node) bool { return r.danger }}, nil
	}})
	registry.Replace(bt.Spec{Name: "Work", Ports: []bt.Port{{Name: "on", Type: bt.String}}, New: func(c *bt.Config) (bt.Behavior, error) {
		on := bt.Input[string](c, "on")
		return &bt.Action{
			Start: func(n *bt.Node) bt.Status {
				r.begun = append(r.begun, on.Must(n))
				return bt.Running
			},
			Running: func(n *bt.Node) bt.Status { return bt.SuccessIf(!slices.Contains(r.bad, on.Must(n))) },
		}, nil
	}})
	return registry
}

func load(t *testing.T, xml string) *rig {
	r := &rig{T: t, now: time.Unix(1000, 0)}
	doc, _ := btxml.Load("t.xml", []byte(xml), btxml.Options{Registry: r.registry()})
	var err error
	r.Tree, err = doc.Instantiate("", nil, bt.ClockFunc(func() time.Time { return r.now }))
	require.NoError(t, err)
	return r
}

func write(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func (r *rig) set(key string, value any) { require.NoError(r, r.Blackboard().Set(key, value)) }

func (r *rig) get(key string) string { return r.Blackboard().Get(key).String() }

func (r *rig) halt() { require.NoError(r, r.Halt("the test says so")) }

// tick comes 100 ms after the last, by when the work aside is done.
func (r *rig) tick() bt.Status {
	for _, f := range r.aside {
		f()
	}
	r.aside, r.now = nil, r.now.Add(100*time.Millisecond)
	status, err := r.Tick()
	require.NoError(r, err)
	return status
}

// reaches ticks until so much work has begun, with spaces between the items.
func (r *rig) reaches(work string) {
	r.Helper()
	for i := 0; i < 100 && len(r.begun) < len(strings.Fields(work)); i++ {
		require.Equal(r, bt.Running, r.tick(), r.Root().Reason())
	}
	require.Equal(r, work, strings.Join(r.begun, " "))
	r.begun = nil
}

// ends ticks until the tree has a result.
func (r *rig) ends(want bt.Status, work string) {
	r.Helper()
	status := r.tick()
	for i := 0; i < 100 && status == bt.Running; i++ {
		status = r.tick()
	}
	require.Equal(r, work, strings.Join(r.begun, " "))
	require.Equal(r, want.String(), status.String(), r.Root().Reason())
	r.begun = nil
}
