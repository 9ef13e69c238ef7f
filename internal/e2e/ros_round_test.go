//go:build cgo && integration

package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// serve answers a service with the success that answer returns, on the base's loop.
func (b *base) serve(name, typeName string, answer func(request rosmsg.Message) bool) {
	var err error
	b.loop.Do(func() {
		_, err = b.node.Serve(name, typeName, func(m rosmsg.Message, reply func(rosmsg.Message)) { reply(rosmsg.Message{"success": answer(m)}) })
	})
	require.NoError(b.h.t, err)
}

// await waits for as long as a drive may take, until done is true on the base's loop.
func (b *base) await(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, func() (ok bool) {
		b.loop.Do(func() { ok = done() })
		return ok
	}, 12*patience, 20*time.Millisecond, what)
}

func TestROSInspectionRound(t *testing.T) {
	tree, err := filepath.Abs("../../config/examples/inspection.xml")
	require.NoError(t, err)
	desk := simrobot.Pose{X: 2, Y: -0.5}
	stations := []simrobot.Pose{{X: 1.5, Y: 1.5}, {X: 6.5, Y: 1.5}, {X: 4.5, Y: 1}, desk, desk, desk}
	inOffice(t, simrobot.Office(), stockTolerance, []string{"tree:=" + tree}, func(t *testing.T, o *office) {
		b := o.base
		var photos []simrobot.Pose
		var report string
		b.serve("take_photo", "std_srvs/srv/Trigger", func(rosmsg.Message) bool {
			if report == "" {
				photos = append(photos, b.state.Pose)
			}
			return true
		})
		b.subscribe("inspection_report", "std_msgs/msg/String", ros.Reliable, func(m rosmsg.Message) { report = m.Text("data") })
		thermometer := b.advertise("temperature", "sensor_msgs/msg/Temperature", ros.Reliable)
		b.loop.Do(func() {
			loop.Every(b.loop, 500*time.Millisecond, func() { b.write(thermometer, rosmsg.Message{"temperature": 32.0}) })
		})

		b.await(t, "the way to the second station", func() bool { return len(photos) == 1 && b.state.X > 2.2 })
		b.setEmergency(true)
		o.awaitStill(time.Second)
		b.setEmergency(false)
		b.await(t, "the report", func() bool { return report != "" })

		assert.Equal(t, "Skipped: Desk", report)
		require.Len(t, photos, len(stations), o.launch.output())
		for i, station := range stations {
			assert.Less(t, photos[i].DistanceTo(station), 0.4, "photo %d", i)
		}
	})
}

const spraying = `<ReactiveSequence>
  <RosService service="lane_free" type="std_srvs/srv/Trigger"/>
  <TryCatch catch_on_halt="true">
    <RosService service="pump" type="std_srvs/srv/SetBool" request.data="true"/>
    <FollowWaypoints poses="1;0;0 | 2;0;0 | 3.5;0;0"/>
    <Sequence>
      <RosService service="brush" type="std_srvs/srv/SetBool" request.data="false"/>
      <RosService service="pump" type="std_srvs/srv/SetBool" request.data="false"/>
    </Sequence>
  </TryCatch>
</ReactiveSequence>`

func TestROSNav2WaypointsUnderAServiceGuard(t *testing.T) {
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, n *nav2) {
		b, free, pumping := n.base, true, false
		b.serve("lane_free", "std_srvs/srv/Trigger", func(rosmsg.Message) bool { return free })
		b.serve("brush", "std_srvs/srv/SetBool", func(rosmsg.Message) bool { return true })
		b.serve("pump", "std_srvs/srv/SetBool", func(m rosmsg.Message) bool {
			pumping = m["data"] == true
			return true
		})
		h.write("tree.xml", spraying)
		h.executor("-p", "tree:=tree.xml")

		b.await(t, "the way to the last waypoint", func() bool { return b.state.X > 2.3 && pumping })
		assert.Equal(t, map[string]int{"succeeded": 2, "executing": 1}, n.outcomes())
		b.loop.Do(func() { free = false })
		n.awaitStill(time.Second)
		b.await(t, "the pump to go off", func() bool { return !pumping })

		b.loop.Do(func() { free = true })
		n.awaitDriving()
		b.await(t, "the last waypoint", func() bool { return b.state.X > 3.1 })
		assert.Equal(t, map[string]int{"succeeded": 2, "canceled": 1, "executing": 1}, n.outcomes())
	})
}
