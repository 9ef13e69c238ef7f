package inputs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

type msg = rosmsg.Message

func TestWhatAnInputSaidOutlivesItsTree(t *testing.T) {
	r := leaftest.New(t)
	door, err := r.Robot.Advertise("door", "std_msgs/Bool", ros.Reliable)
	require.NoError(t, err)
	const nothing = `<AlwaysSuccess/>`
	const open, news = `<RosCondition topic="door" type="std_msgs/Bool" expression="data"/>`, `<RosSubscribe topic="door" type="std_msgs/Bool" only_new="true"/>`
	r.Load(open)
	r.Load(nothing)
	require.NoError(t, door.Write(msg{"data": true}))
	for _, c := range []struct {
		xml  string
		want bt.Status
	}{{open, bt.Success}, {news, bt.Success}, {news, bt.Failure}, {open, bt.Success}} {
		r.Load(c.xml)
		assert.Equal(t, c.want, r.Status(), c.xml)
		r.Load(nothing)
	}

	for i := range 40 {
		r.Load(fmt.Sprintf(`<CheckBattery topic="other%d"/>`, i))
	}
	assert.Zero(t, door.Subscribers(), "topics that nothing reads do not pile up")
}

func TestASilentTopicIsNeverHealthy(t *testing.T) {
	for _, c := range []struct {
		xml   string
		want  bt.Status
		level inputs.Level
		log   string
	}{
		{`<CheckObstacle/>`, bt.Success, inputs.Error, `level=ERROR msg="/scan is silent: nothing publishes it"`},
		{`<CheckEmergency/>`, bt.Failure, inputs.Warn, `level=WARN msg="/emergency_stop is silent`},
		{`<CheckBattery/>`, bt.Failure, inputs.Warn, `level=WARN msg="/battery_state is silent`},
		{`<IsBatteryLow min_battery="0.2"/>`, bt.Failure, inputs.Warn, `level=WARN msg="/battery_status is silent`},
	} {
		r := leaftest.New(t)
		require.NoError(t, r.Params.Put("input_timeout", 1.0))
		r.Load(c.xml)
		assert.Equal(t, bt.Idle, r.Status(), "the first tick waits for it")
		r.Run(time.Second)
		r.Expect(c.want, "is silent")
		assert.Equal(t, c.level, r.Finding("input").Level)
		r.Run(time.Minute)
		assert.Equal(t, 1, strings.Count(r.Logged.String(), c.log), r.Logged.String())
	}
}

func TestConditionsMatchAnyQoS(t *testing.T) {
	for _, qos := range []ros.QoS{{BestEffort: true, Depth: 1}, ros.Reliable, ros.Latched} {
		r := leaftest.New(t)
		w, err := r.Robot.Advertise("emergency_stop", "std_msgs/Bool", qos)
		require.NoError(t, err)
		require.NoError(t, w.Write(msg{"data": true}))
		r.Load(`<CheckEmergency/>`)
		assert.Equal(t, bt.SuccessIf(qos.Latched), r.Tick(), "sent before the load, %+v", qos)
		r.Writers["emergency_stop"] = w
		for _, pressed := range []bool{true, false} {
			r.Emergency(pressed)
			assert.Equal(t, bt.SuccessIf(pressed), r.Status(), "%+v", qos)
		}
	}
}

func TestAPublisherOfAnotherTypeIsNamed(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckEmergency/>`)
	r.Publish("emergency_stop", "std_msgs/String", msg{"data": "stop"})
	r.Tick()
	r.Expect(bt.Failure, "published as std_msgs/msg/String, not std_msgs/msg/Bool")
	assert.Equal(t, inputs.Error, r.Finding("input").Level)
}

func TestDataAgesFromAJumpBackInTime(t *testing.T) {
	r := leaftest.New(t)
	require.NoError(t, r.Params.Put("use_sim_time", true))
	clock := func(at time.Duration) { r.Publish("/clock", "rosgraph_msgs/Clock", msg{"clock": at}) }
	r.Load(`<CheckObstacle/>`)
	clock(time.Hour)
	r.Publish("scan", "sensor_msgs/LaserScan", leaftest.Scan(5))
	clock(0)
	r.Tick()
	r.Expect(bt.Failure, "5 m")
	clock(time.Second)
	r.Expect(bt.Success, "stale")
}

func TestTopicsAreRemapped(t *testing.T) {
	r := leaftest.New(t, ros.Remap{From: "scan", To: "front/scan"})
	r.Load(`<CheckObstacle/>`)
	r.Publish("front/scan", "sensor_msgs/LaserScan", leaftest.Scan(5))
	r.Tick()
	r.Expect(bt.Failure, "5 m")
	assert.Equal(t, executor.Finding{Name: "input /front/scan", Message: "nearest 5.00 m"}, r.Finding("input"))
}
