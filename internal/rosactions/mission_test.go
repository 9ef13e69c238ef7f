package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

const (
	goalX, baseX = 5.0, -1.0

	specA = `<ReactiveFallback>
		<CheckEmergency/>
		<CheckObstacle/>
		<Sequence><CheckBattery/><ReturnToBase/></Sequence>
		<NavigateToGoal/>
	</ReactiveFallback>`

	specE = `<ReactiveFallback>
		<Sequence><IsEmergencyDetected/><ExecuteEmergencyProtocol/></Sequence>
		<Sequence><IsObstacleNear distance="{min_obstacle_dist}"/><AvoidObstacle/></Sequence>
		<NavigateToGoal goal="{target_position}"/>
	</ReactiveFallback>`
)

var shipped = string(config.Mission)

type mission struct {
	*leaftest.Rig
	nav *leaftest.Server
	see func(float32)
}

// lidar scans at 10 Hz, and returns the function that sets what it sees. At 0 it is off.
func lidar(r *leaftest.Rig) (see func(float32)) {
	nearest, w := float32(5), r.Writer("scan", "sensor_msgs/LaserScan")
	send := func() {
		if nearest > 0 {
			require.NoError(r, w.Write(leaftest.Scan(nearest)))
		}
	}
	loop.Every(r.Loop, 100*time.Millisecond, send)
	return func(d float32) {
		nearest = d
		send()
		r.Run(100 * time.Millisecond)
	}
}

func newMission(t *testing.T) *mission {
	r := leaftest.New(t)
	r.Emergency(false)
	r.Battery(0.9)
	r.Set("goal", "5;0;0")
	r.Set("base", "-1;0;0")
	return &mission{r, r.Navigator(), lidar(r)}
}

func (m *mission) begin(xml string) *mission {
	m.KeepRunning(xml)
	return m
}

func bothMissions(t *testing.T, test func(t *testing.T, m *mission, xml string)) {
	for name, xml := range map[string]string{"pasted": specA, "shipped": shipped} {
		t.Run(name, func(t *testing.T) { test(t, newMission(t), xml) })
	}
}

func TestMissionsValidateWithoutWarnings(t *testing.T) {
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(t, err)
	for _, xml := range []string{shipped, specA, specE} {
		_, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: registry, Supplied: []string{"goal", "base", "patience", "min_obstacle_dist", "target_position"}})
		assert.Empty(t, problems)
	}
}

func TestSpecA(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).Expect(bt.Running, "/navigate_to_pose to finish the goal")
		m.see(0.32)
		m.Expect(bt.Success, "CheckObstacle succeeded (0.32 m < 0.55 m)")
		assert.Equal(t, ros.GoalCanceled, m.nav.Last().State())
		m.see(5)
		m.Expect(bt.Running, "NavigateToGoal")
		assert.Equal(t, []float64{goalX, goalX}, m.nav.Xs())
		assert.Len(t, m.nav.Active(), 1)
	})
}

func TestSpecB(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).see(0.3)
		m.Battery(0.1)
		assert.Empty(t, m.nav.Active())
		m.see(5)
		m.Expect(bt.Running, "ReturnToBase")
		m.see(0.3)
		m.Expect(bt.Success, "CheckObstacle")
		assert.Equal(t, []float64{goalX, baseX}, m.nav.Xs())
		assert.Empty(t, m.nav.Active())
	})
}

func TestAGoalThatIsReachedIsNotSentAgain(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).nav.Finish(ros.GoalSucceeded, nil)
		m.see(0.3)
		m.see(5)
		m.Emergency(true)
		m.Emergency(false)
		m.Run(time.Minute)
		m.Expect(bt.Success, "NavigateToGoal succeeded")
		assert.Equal(t, []float64{goalX}, m.nav.Xs())

		m.Set("goal", "5;0;0")
		assert.Equal(t, []float64{goalX, goalX}, m.nav.Xs(), "the same pose, given again")
	})
}

func TestEachLowBatterySendsTheRobotHomeOnce(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.Set("goal", nil)
		m.begin(xml).Battery(0.2)
		m.nav.Finish(ros.GoalSucceeded, nil)
		m.see(0.3)
		m.see(5)
		m.Battery(0.22)
		m.Battery(0.19)
		m.Run(time.Minute)
		assert.Equal(t, []float64{baseX}, m.nav.Xs())

		m.Battery(0.9)
		m.Battery(0.1)
		assert.Equal(t, []float64{baseX, baseX}, m.nav.Xs())
	})
}

func TestAfterRecharging(t *testing.T) {
	for name, c := range map[string]struct {
		xml     string
		arrived bool
		want    []float64
	}{
		"an interrupted goal is resumed":           {shipped, false, []float64{goalX, baseX, goalX}},
		"a finished goal stays finished":           {shipped, true, []float64{goalX, baseX}},
		"the plain leaf goes back to where it was": {specA, true, []float64{goalX, baseX, goalX}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMission(t).begin(c.xml)
			if c.arrived {
				m.nav.Finish(ros.GoalSucceeded, nil)
			}
			m.Battery(0.1)
			m.Run(leaftest.Nav2Gap)
			m.nav.Finish(ros.GoalSucceeded, nil)
			m.Battery(1)
			m.Run(time.Second)
			assert.Equal(t, c.want, m.nav.Xs())
		})
	}
}

func TestStartedBeforeNav2IsActive(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.nav.Decide = (*ros.ServerGoal).Reject
		m.begin(xml).Run(time.Minute)
		m.Expect(bt.Running, "waiting to try again: /navigate_to_pose rejected the goal")
		assert.InDelta(t, 120, len(m.nav.Goals), 2)
		m.nav.Decide = (*ros.ServerGoal).Accept
		m.Run(500 * time.Millisecond)
		assert.Len(t, m.nav.Active(), 1)

		m.nav.Finish(ros.GoalAborted, nil)
		m.Run(time.Second)
		assert.Len(t, m.nav.Active(), 1, "the rejections did not lengthen the pause")
	})
}

func TestMissionWaitsForAGoal(t *testing.T) {
	m := newMission(t)
	m.Set("goal", nil)
	m.begin(shipped).Run(time.Minute)
	m.Expect(bt.Running, "waiting for a goal: {goal} has no value")
	m.Set("goal", msg{"pose": msg{"position": msg{"x": 3.0}}})
	assert.Equal(t, []float64{3}, m.nav.Xs())
}

func TestMissionHoldsForAnEmergency(t *testing.T) {
	m := newMission(t).begin(shipped)
	m.Emergency(true)
	m.Battery(0.1)
	m.Set("goal", "7;0;0")
	m.Run(time.Hour / 6)
	m.Expect(bt.Success, "the emergency stop is set")
	assert.Empty(t, m.nav.Active())
	m.Emergency(false)
	assert.Equal(t, []float64{goalX, baseX}, m.nav.Xs())
}

func TestMissionWithoutABaseDoesNotDriveOn(t *testing.T) {
	m := newMission(t)
	m.Set("base", nil)
	m.begin(shipped).Battery(0.1)
	m.Run(time.Minute)
	m.Expect(bt.Success, "ReturnToBase failed ({base} has no value)")
	assert.Empty(t, m.nav.Active())
	m.Battery(0.9)
	assert.Equal(t, []float64{goalX, goalX}, m.nav.Xs())
}

func TestMissionThatCannotGetHomeDoesNotDriveOn(t *testing.T) {
	m := newMission(t)
	m.Battery(0.1)
	m.nav.Ending(ros.GoalAborted, leaftest.Moment, nil)
	m.begin(shipped).Run(10 * time.Second)
	m.Expect(bt.Running, "waiting to try again: /navigate_to_pose aborted the goal")
	assert.Equal(t, []float64{baseX, baseX, baseX, baseX}, m.nav.Xs())
}

func TestSpecE(t *testing.T) {
	m := newMission(t)
	backup, commands := m.Serve("backup", "nav2_msgs/BackUp"), listen(m.Rig, "cmd_vel", "geometry_msgs/Twist")
	m.Set("min_obstacle_dist", 0.8)
	m.Set("target_position", "2;1;0")
	m.nav.StopIn = 300 * time.Millisecond
	m.begin(specE).see(0.7)
	assert.Empty(t, backup.Goals, "the base is not free yet")
	m.Run(time.Second)
	require.Len(t, backup.Active(), 1)
	assert.Equal(t, 0.3, backup.Last().Goal.Float("target.x"))
	assert.Equal(t, 10*time.Second, backup.Last().Goal.Duration("time_allowance"))

	backup.StopIn = 5 * time.Second
	m.Emergency(true)
	m.Expect(bt.Success, "commanded zero velocity on /cmd_vel")
	assert.Len(t, *commands, 1, "the stop does not wait for the goal")
	assert.Equal(t, ros.GoalCanceling, backup.Last().State())

	m.see(5)
	m.Run(5 * time.Second)
	m.Emergency(false)
	m.nav.Finish(ros.GoalSucceeded, nil)
	m.Run(time.Minute)
	assert.Equal(t, []float64{2, 2}, m.nav.Xs())
}

func TestSpecEDoesNotReverseBlind(t *testing.T) {
	m := newMission(t)
	backup := m.Serve("backup", "nav2_msgs/BackUp")
	m.Set("min_obstacle_dist", 0.8)
	m.Set("target_position", "2;1;0")
	m.begin(specE).see(0)
	m.Run(time.Minute)
	m.Expect(bt.Running, "waiting for a good scan")
	assert.Empty(t, m.nav.Active())
	assert.Empty(t, backup.Goals)
	m.see(0.3)
	assert.Len(t, backup.Goals, 1)
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	for name, prepare := range map[string]func(m *mission){
		"driving":    func(*mission) {},
		"arrived":    func(m *mission) { m.nav.Finish(ros.GoalSucceeded, nil) },
		"no goal":    func(m *mission) { m.Set("goal", nil) },
		"backed off": func(m *mission) { m.nav.Finish(ros.GoalAborted, nil) },
		"obstacle":   func(m *mission) { m.see(0.2) },
		"no base":    func(m *mission) { m.Set("base", nil); m.Battery(0.1) },
	} {
		m := newMission(t).begin(shipped)
		prepare(m)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = m.Tree().Tick() }), name)
	}
}

func TestAPulseCancelsTheGoal(t *testing.T) {
	m := newMission(t).begin(shipped)
	m.Emergency(true, false)
	assert.Equal(t, ros.GoalCanceled, m.nav.Goals[0].State())
	m.Run(100 * time.Millisecond)
	assert.Equal(t, []float64{goalX, goalX}, m.nav.Xs())
}
