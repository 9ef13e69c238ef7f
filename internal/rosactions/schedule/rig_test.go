package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/rosactions/schedule"
)

// rig has <Work/>, which takes ten minutes, and the guard <Danger/>. It ticks only when asked to, or after a change.
type rig struct {
	*testing.T
	*bt.Tree
	xml        string
	now, today time.Time // the tree's clock, and the calendar

	begun, warnings         []string
	danger, fails, operator bool
}

func date(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}

func (r *rig) registry() *bt.Registry {
	registry := builtin.Registry()
	require.NoError(r, registry.Add(
		schedule.Spec(func() time.Time { return r.today }, func() bool { return r.operator }, func(text string) { r.warnings = append(r.warnings, text) }),
		bt.Spec{Name: "Danger", Kind: bt.KindCondition, Guard: true, New: func(*bt.Config) (bt.Behavior, error) {
			return &bt.Condition{Holds: func(*bt.Node) bool { return r.danger }}, nil
		}},
		bt.Spec{Name: "Work", New: func(c *bt.Config) (bt.Behavior, error) {
			var timer bt.Timer
			name, _ := c.Attr("name")
			return &bt.Action{
				Start: func(n *bt.Node) bt.Status {
					r.begun = append(r.begun, name+r.today.Format("15:04"))
					timer.Start(n, 10*time.Minute)
					return bt.Running
				},
				Running: func(n *bt.Node) bt.Status {
					if !r.fails && !timer.Expired(n) {
						return bt.Running
					}
					return bt.SuccessIf(!r.fails)
				},
			}, nil
		}}))
	return registry
}

func load(t *testing.T, today, xml string) *rig {
	r := &rig{T: t, xml: xml, now: time.Unix(1000, 0), today: date(today)}
	r.open()
	return r
}

func (r *rig) open() {
	doc, problems := btxml.Load("t.xml", []byte(r.xml), btxml.Options{Registry: r.registry()})
	require.NotNil(r, doc, problems)
	var err error
	r.Tree, err = doc.Instantiate("", nil, bt.ClockFunc(func() time.Time { return r.now }))
	require.NoError(r, err)
	require.NoError(r, r.Open())
}

// restart goes on from the place in a new process, whose own clock has nothing to do with the last one's.
func (r *rig) restart(today string) {
	place := r.Place()
	r.now, r.today = time.Unix(77, 0), date(today)
	r.open()
	require.Empty(r, r.Resume(place))
}

func (r *rig) tick() bt.Status {
	status, err := r.Tick()
	require.NoError(r, err)
	return status
}

// pass lets time go by without a tick.
func (r *rig) pass(d time.Duration) { r.now, r.today = r.now.Add(d), r.today.Add(d) }

// runs ticks for a time, and requires that work begins at just these times.
func (r *rig) runs(d time.Duration, want string) {
	r.Helper()
	for end := r.now.Add(d); r.now.Before(end); {
		changes := r.Changes()
		r.tick()
		next, asked := r.NextWake()
		if !asked || next.After(end) {
			next = end
		}
		if r.Changes() != changes {
			next = r.now
		}
		r.pass(max(next.Sub(r.now), time.Millisecond))
	}
	require.Equal(r, want, strings.Join(r.begun, " "), r.Root().Reason())
	r.begun = nil
}
