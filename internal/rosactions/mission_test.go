package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/config"
	"bt_executor/internal/bt"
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
	*rig
	nav *server
	see func(float32)
}

func newMission(t *testing.T) *mission {
	r := newRig(t)
	r.restarts = true
	r.emergency(false)
	r.battery(0.9)
	r.set("goal", "5;0;0")
	r.set("base", "-1;0;0")
	return &mission{r, r.navigator(), r.lidar()}
}

func (m *mission) begin(xml string) *mission {
	m.adopt(m.buildAsIs(xml))
	return m
}

func bothMissions(t *testing.T, test func(t *testing.T, m *mission, xml string)) {
	for name, xml := range map[string]string{"pasted": specA, "shipped": shipped} {
		t.Run(name, func(t *testing.T) { test(t, newMission(t), xml) })
	}
}

func TestMissionsValidateWithoutWarnings(t *testing.T) {
	_, registry := offline(t)
	for _, xml := range []string{shipped, specA, specE} {
		assert.Empty(t, validate(registry, xml, "goal", "base", "patience", "min_obstacle_dist", "target_position"))
	}
}

func TestSpecA(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).expect(bt.Running, "/navigate_to_pose to finish the goal")
		m.see(0.32)
		m.expect(bt.Success, "CheckObstacle succeeded (0.32 m < 0.55 m)")
		assert.Equal(t, ros.GoalCanceled, m.nav.last().State())
		m.see(5)
		m.expect(bt.Running, "NavigateToGoal")
		assert.Equal(t, []float64{goalX, goalX}, m.nav.xs())
		assert.Len(t, m.nav.Active(), 1)
	})
}

func TestSpecB(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).see(0.3)
		m.battery(0.1)
		assert.Empty(t, m.nav.Active())
		m.see(5)
		m.expect(bt.Running, "ReturnToBase")
		m.see(0.3)
		m.expect(bt.Success, "CheckObstacle")
		assert.Equal(t, []float64{goalX, baseX}, m.nav.xs())
		assert.Empty(t, m.nav.Active())
	})
}

func TestAGoalThatIsReachedIsNotSentAgain(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.begin(xml).nav.finish(ros.GoalSucceeded, nil)
		m.see(0.3)
		m.see(5)
		m.emergency(true)
		m.emergency(false)
		m.run(time.Minute)
		m.expect(bt.Success, "NavigateToGoal succeeded")
		assert.Equal(t, []float64{goalX}, m.nav.xs())

		m.set("goal", "5;0;0")
		assert.Equal(t, []float64{goalX, goalX}, m.nav.xs(), "the same pose, given again")
	})
}

func TestEachLowBatterySendsTheRobotHomeOnce(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.board.Unset("goal")
		m.begin(xml).battery(0.2)
		m.nav.finish(ros.GoalSucceeded, nil)
		m.see(0.3)
		m.see(5)
		m.battery(0.22)
		m.battery(0.19)
		m.run(time.Minute)
		assert.Equal(t, []float64{baseX}, m.nav.xs())

		m.battery(0.9)
		m.battery(0.1)
		assert.Equal(t, []float64{baseX, baseX}, m.nav.xs())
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
				m.nav.finish(ros.GoalSucceeded, nil)
			}
			m.battery(0.1)
			m.run(nav2Gap)
			m.nav.finish(ros.GoalSucceeded, nil)
			m.battery(1)
			m.run(time.Second)
			assert.Equal(t, c.want, m.nav.xs())
		})
	}
}

func TestStartedBeforeNav2IsActive(t *testing.T) {
	bothMissions(t, func(t *testing.T, m *mission, xml string) {
		m.nav.decide = (*ros.ServerGoal).Reject
		m.begin(xml).run(time.Minute)
		m.expect(bt.Running, "waiting to try again: /navigate_to_pose rejected the goal")
		assert.InDelta(t, 120, len(m.nav.goals), 2)
		m.nav.decide = (*ros.ServerGoal).Accept
		m.run(500 * time.Millisecond)
		assert.Len(t, m.nav.Active(), 1)

		m.nav.finish(ros.GoalAborted, nil)
		m.run(time.Second)
		assert.Len(t, m.nav.Active(), 1, "the rejections did not lengthen the pause")
	})
}

func TestMissionWaitsForAGoal(t *testing.T) {
	m := newMission(t)
	m.board.Unset("goal")
	m.begin(shipped).run(time.Minute)
	m.expect(bt.Running, "waiting for a goal: {goal} has no value")
	m.set("goal", msg{"pose": msg{"position": msg{"x": 3.0}}})
	assert.Equal(t, []float64{3}, m.nav.xs())
}

func TestMissionHoldsForAnEmergency(t *testing.T) {
	m := newMission(t).begin(shipped)
	m.emergency(true)
	m.battery(0.1)
	m.set("goal", "7;0;0")
	m.run(time.Hour / 6)
	m.expect(bt.Success, "the emergency stop is set")
	assert.Empty(t, m.nav.Active())
	m.emergency(false)
	assert.Equal(t, []float64{goalX, baseX}, m.nav.xs())
}

func TestMissionWithoutABaseDoesNotDriveOn(t *testing.T) {
	m := newMission(t)
	m.board.Unset("base")
	m.begin(shipped).battery(0.1)
	m.run(time.Minute)
	m.expect(bt.Success, "ReturnToBase failed ({base} has no value)")
	assert.Empty(t, m.nav.Active())
	m.battery(0.9)
	assert.Equal(t, []float64{goalX, goalX}, m.nav.xs())
}

func TestMissionThatCannotGetHomeDoesNotDriveOn(t *testing.T) {
	m := newMission(t)
	m.battery(0.1)
	m.nav.ending(ros.GoalAborted, moment, nil)
	m.begin(shipped).run(10 * time.Second)
	m.expect(bt.Running, "waiting to try again: /navigate_to_pose aborted the goal")
	assert.Equal(t, []float64{baseX, baseX, baseX, baseX}, m.nav.xs())
}

func TestSpecE(t *testing.T) {
	m := newMission(t)
	backup, commands := m.serve("backup", "nav2_msgs/BackUp"), m.listen("cmd_vel", "geometry_msgs/Twist")
	m.set("min_obstacle_dist", 0.8)
	m.set("target_position", "2;1;0")
	m.nav.stopIn = 300 * time.Millisecond
	m.begin(specE).see(0.7)
	assert.Empty(t, backup.goals, "the base is not free yet")
	m.run(time.Second)
	require.Len(t, backup.Active(), 1)
	assert.Equal(t, 0.3, backup.last().Goal.Float("target.x"))
	assert.Equal(t, 10*time.Second, backup.last().Goal.Duration("time_allowance"))

	backup.stopIn = 5 * time.Second
	m.emergency(true)
	m.expect(bt.Success, "commanded zero velocity on /cmd_vel")
	assert.Len(t, *commands, 1, "the stop does not wait for the goal")
	assert.Equal(t, ros.GoalCanceling, backup.last().State())

	m.see(5)
	m.run(5 * time.Second)
	m.emergency(false)
	m.nav.finish(ros.GoalSucceeded, nil)
	m.run(time.Minute)
	assert.Equal(t, []float64{2, 2}, m.nav.xs())
}

func TestSpecEDoesNotReverseBlind(t *testing.T) {
	m := newMission(t)
	backup := m.serve("backup", "nav2_msgs/BackUp")
	m.set("min_obstacle_dist", 0.8)
	m.set("target_position", "2;1;0")
	m.begin(specE).see(0)
	m.run(time.Minute)
	m.expect(bt.Running, "waiting for a good scan")
	assert.Empty(t, m.nav.Active())
	assert.Empty(t, backup.goals)
	m.see(0.3)
	assert.Len(t, backup.goals, 1)
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	for name, prepare := range map[string]func(m *mission){
		"driving":    func(*mission) {},
		"arrived":    func(m *mission) { m.nav.finish(ros.GoalSucceeded, nil) },
		"no goal":    func(m *mission) { m.board.Unset("goal") },
		"backed off": func(m *mission) { m.nav.finish(ros.GoalAborted, nil) },
		"obstacle":   func(m *mission) { m.see(0.2) },
		"no base":    func(m *mission) { m.board.Unset("base"); m.battery(0.1) },
	} {
		m := newMission(t).begin(shipped)
		prepare(m)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = m.tree.Tick() }), name)
	}
}
