package rosactions_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// example returns a file of config/examples.
func example(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "config", "examples", name))
	require.NoError(t, err)
	return string(text)
}

func TestPatrolExample(t *testing.T) {
	const door, window, desk, base = 2, 3, 1, 0
	m := newMission(t).begin(example(t, "patrol.xml"))
	arrive := func() {
		m.Run(leaftest.Nav2Gap)
		m.nav.Finish(ros.GoalSucceeded, nil)
		m.Run(3 * time.Second)
	}
	arrive()
	m.see(0.3)
	assert.Empty(t, m.nav.Active())
	m.see(5)
	arrive()
	m.Battery(0.1)
	arrive()
	m.Battery(0.5)
	assert.Empty(t, m.nav.Active(), "it is still charging")
	m.Battery(0.8)
	arrive()
	assert.Equal(t, []float64{door, window, window, desk, base, desk, door}, m.nav.Xs())
}

func TestDockExample(t *testing.T) {
	r := leaftest.New(t)
	r.Define(example(t, "dock.yaml"))
	docker, reports := r.Serve("dock_robot", "nav2_msgs/DockRobot"), listen(r, "report", "std_msgs/String")
	r.Start(example(t, "dock.xml"))
	assert.Equal(t, "a", docker.Last().Goal.Text("dock_id"))
	assert.True(t, docker.Last().Goal.Bool("use_dock_id"))

	docker.Finish(ros.GoalAborted, msg{"success": false, "error_code": 904, "error_msg": "no dock in sight"})
	require.Len(t, *reports, 1)
	assert.Contains(t, (*reports)[0].Text("data"), "no dock in sight")
	assert.Equal(t, "b", docker.Last().Goal.Text("dock_id"))

	docker.Finish(ros.GoalSucceeded, nil)
	assert.Equal(t, bt.Success, r.Status())
}

func TestPickExample(t *testing.T) {
	for name, c := range map[string]struct {
		event func(m *mission, arm *leaftest.Server, force *float64)
		want  ros.GoalState
		idle  bool
	}{
		"picked":      {func(_ *mission, arm *leaftest.Server, _ *float64) { arm.Finish(ros.GoalSucceeded, nil) }, ros.GoalSucceeded, true},
		"emergency":   {func(m *mission, _ *leaftest.Server, _ *float64) { m.Emergency(true) }, ros.GoalCanceled, false},
		"pushed":      {func(_ *mission, _ *leaftest.Server, force *float64) { *force = -25 }, ros.GoalCanceled, true},
		"dead sensor": {func(_ *mission, _ *leaftest.Server, force *float64) { *force = 0 }, ros.GoalCanceled, true},
	} {
		t.Run(name, func(t *testing.T) {
			m, force := newMission(t), 3.0
			m.Define(example(t, "pick.yaml"))
			arm, activity := m.Serve("pick", "example_arm/Pick"), listen(m.Rig, "activity", "std_msgs/String")
			wrist := m.Writer("wrist/wrench", "geometry_msgs/WrenchStamped")
			loop.Every(m.Loop, 2*leaftest.Moment, func() {
				if force != 0 {
					require.NoError(t, wrist.Write(msg{"wrench": msg{"force": msg{"z": force}}}))
				}
			})
			m.begin(example(t, "pick.xml")).nav.Finish(ros.GoalSucceeded, nil)
			m.Run(time.Second)
			require.Len(t, arm.Active(), 1)
			assert.Equal(t, "cup", arm.Last().Goal.Text("object"))

			c.event(m, arm, &force)
			m.Run(3 * time.Second)
			assert.Equal(t, c.want, arm.Last().State())
			assert.Equal(t, c.idle, len(*activity) > 0)
			assert.Len(t, m.nav.Goals, 1)
			assert.Equal(t, ros.GoalSucceeded, m.nav.Last().State())
		})
	}
}
