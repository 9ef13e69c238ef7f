//go:build cgo && integration

package e2e

import (
	"math"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// press is `ros2 topic pub` on the emergency stop.
func (h *rosWorld) press(value string, options ...string) *process {
	return h.cli(append([]string{"topic", "pub", "/emergency_stop", "std_msgs/msg/Bool", "{data: " + value + "}"}, options...)...)
}

// staysPut requires that the robot stops, and then gets no goal.
func (n *nav2) staysPut() {
	n.t.Helper()
	n.awaitStill(time.Second)
	goals := len(n.list(navigation))
	n.awaitStill(3 * time.Second)
	require.Len(n.t, n.list(navigation), goals)
}

func TestROSNav2TwoButtons(t *testing.T) {
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		executor := h.executor(farMission...)
		other := h.press("false", "-r", "10")
		other.awaitOutput("#20")
		nav.awaitDriving()

		nav.base.setEmergency(true)
		nav.staysPut()
		nav.base.setEmergency(false)
		nav.awaitDriving()

		h.press("true", "--once").exitCode()
		nav.staysPut()
		executor.signal(syscall.SIGKILL)
		executor.exitCode()
		executor = h.executor("-p", "blackboard.goal:=-9;0;0") // so that it does not arrive
		executor.awaitOutput("the emergency stop is set")
		nav.staysPut()
		h.press("false", "--once").exitCode()
		nav.awaitDriving()

		other.signal(syscall.SIGKILL)
		nav.staysPut()
		h.press("false", "--once", "--keep-alive", "4").exitCode()
		nav.awaitDriving()
		time.Sleep(12 * time.Second) // Fast DDS can miss Cyclone's goodbye, and list the publisher until its lease has run out
		assert.Equal(t, 3, nav.outcomes()["canceled"])
		assert.Equal(t, 1, strings.Count(executor.output(), "so the robot is stopped"))
	})
}

func TestROSNav2AnOrderAndAGoalFromRViz(t *testing.T) {
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		h.write("orders.xml", orders)
		nav.base.setEmergency(true)
		executor := h.executor(takingOrders...)
		executor.awaitOutput("the executor is idle")
		order := h.cli("action", "send_goal", "--feedback", "/bt_executor/execute_tree", "bt_executor/action/ExecuteTree",
			"{tree: Visit, blackboard: [{key: place, value: '1;0;0'}]}")
		order.awaitOutput("the order is held: CheckEmergency succeeded")
		nav.staysPut()
		require.Empty(t, nav.outcomes())
		nav.base.setEmergency(false)
		order.awaitOutput("SUCCEEDED")
		assert.InDelta(t, 1, nav.base.now().X, 0.3)
		executor.signal(syscall.SIGINT)
		assert.Zero(t, executor.exitCode())

		executor = h.executor("-p", "blackboard.goal:=-9;0;0")
		nav.awaitDriving()
		rviz := nav.base.advertise("goal_pose", "geometry_msgs/msg/PoseStamped", ros.Reliable)
		until(t, "the navigator's subscription", func() bool { return rviz.Subscribers() > 0 })
		click := func() {
			nav.base.loop.Do(func() {
				nav.base.write(rviz, rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}, "pose": rosmsg.Message{"position": rosmsg.Message{"x": far}}})
			})
		}
		click()
		executor.awaitOutput("someone else sent a goal")
		nav.awaitPlanTo(far)
		time.Sleep(6 * time.Second)
		require.Len(t, nav.list(navigation), 3)
		require.Len(t, nav.active(navigation), 1)

		speed, pressed := nav.base.now().speed, time.Now()
		nav.base.setEmergency(true)
		nav.awaitStill(time.Second)
		braking := nav.base.commanded(pressed)
		clicked := time.Now()
		for range 5 {
			click()
			time.Sleep(500 * time.Millisecond)
		}
		nav.awaitStill(time.Second)
		t.Logf("from %.2f m/s the base was commanded %.1f mm after the press, and %.1f mm for five goals during the stop", speed, 1000*braking, 1000*nav.base.commanded(clicked))
		assert.Less(t, nav.base.commanded(pressed), 0.02)
		assert.Equal(t, 6, nav.outcomes()["canceled"], nav.outcomes())

		nav.base.setEmergency(false)
		nav.staysPut()
		assert.Contains(t, h.trigger("/bt_executor/resume"), "success=True")
		nav.awaitPlanTo(-far)
	})
}

// commanded is how far a base that follows each velocity at once has gone since a time.
func (b *base) commanded(since time.Time) (metres float64) {
	b.loop.Do(func() {
		until := time.Now()
		for i := len(b.commands) - 1; i >= 0 && until.After(since); i-- {
			c := b.commands[i]
			metres += math.Abs(c.speed) * min(until.Sub(c.at), until.Sub(since)).Seconds()
			until = c.at
		}
	})
	return metres
}

func TestROSTheStopIsStampedForABaseThatWantsThat(t *testing.T) {
	everyWay(t, func(_ *testing.T, h *rosWorld) {
		executor := h.executor()
		h.press("true", "--once").exitCode()
		executor.awaitOutput("nothing subscribes to /cmd_vel")
		h.echo("/cmd_vel", "geometry_msgs/msg/TwistStamped").awaitOutput("frame_id")
	})
}
