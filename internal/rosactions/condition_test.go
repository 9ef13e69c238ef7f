package rosactions_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

// input returns the state of the tree's only input.
func (r *rig) input() rosactions.Input {
	r.Helper()
	inputs := r.env.Inputs()
	require.Len(r, inputs, 1)
	return inputs[0]
}

// letters feeds each value, ticks, and spells the results.
func letters[T any](r *rig, feed func(T), values ...T) (spelt string) {
	for _, v := range values {
		feed(v)
		spelt += r.tick().String()[:1]
	}
	return spelt
}

func TestHysteresis(t *testing.T) {
	for _, c := range []struct {
		xml    string
		values []float64
		want   string
	}{
		{`<CheckObstacle/>`, []float64{0.5, 0.49, 0.51, 0.49, 0.54, 0.55, 0.51}, "FSSSSFF"},
		{`<IsObstacleNear distance="1" clear_distance="2"/>`, []float64{1.5, 0.9, 1.9, 2, 1.1}, "FSSFF"},
		{`<CheckBattery/>`, []float64{0.21, 0.2, 0.21, 0.24, 0.25, 0.21, 0}, "FSSSFFS"},
		{`<CheckBattery threshold="0.3" resume="0.9"/>`, []float64{0.5, 0.3, 0.89, 0.9, 0.31}, "FSSFF"},
		{`<CheckBattery threshold="0.98"/>`, []float64{0.98, 0.99, 1}, "SSF"},
	} {
		r := newRig(t)
		r.load(c.xml)
		feed := func(d float64) { r.scan(float32(d), 9) }
		if strings.Contains(c.xml, "Battery") {
			feed = r.battery
		}
		assert.Equal(t, c.want, letters(r, feed, c.values...), c.xml)
	}
}

func TestAVerdictOutlivesAHaltAndAReload(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckBattery/>`)
	r.battery(0.1)
	r.battery(0.22)
	require.NoError(t, r.tree.Halt("test"))
	r.expectTick(bt.Success, "22% <= 25%")

	old := r.tree
	r.load(`<CheckBattery/>`)
	require.NoError(t, old.Close())
	r.expectTick(bt.Success, "22% <= 25%")

	require.NoError(t, r.tree.Close())
	assert.Empty(t, r.env.Inputs())
}

func TestWhatAnInputSaidOutlivesItsTree(t *testing.T) {
	r := newRig(t)
	door, err := r.robot.Advertise("door", "std_msgs/Bool", ros.Reliable)
	require.NoError(t, err)
	const open, news = `<RosCondition topic="door" type="std_msgs/Bool" expression="data"/>`, `<RosSubscribe topic="door" type="std_msgs/Bool" only_new="true"/>`
	r.load(open)
	require.NoError(t, r.tree.Close())
	require.NoError(t, door.Write(msg{"data": true}))
	for _, c := range []struct {
		xml  string
		want bt.Status
	}{{open, bt.Success}, {news, bt.Success}, {news, bt.Failure}, {open, bt.Success}} {
		r.load(c.xml)
		assert.Equal(t, c.want, r.tick(), c.xml)
		require.NoError(t, r.tree.Close())
	}

	for i := range 40 {
		require.NoError(t, r.build(fmt.Sprintf(`<CheckBattery topic="other%d"/>`, i)).Close())
	}
	assert.Zero(t, door.Subscribers(), "topics that nothing reads do not pile up")
}

func TestScanReadings(t *testing.T) {
	for _, c := range []struct {
		ports  string
		ranges []float32
		want   bt.Status
		reason string
	}{
		{"", []float32{inf, inf}, bt.Failure, "nothing in range"},
		{"", []float32{-inf, 5}, bt.Success, "too close to measure"},
		{"", []float32{3, nan, 0, 0.05, 11}, bt.Failure, "3 m >= 0.5 m"},
		{"", []float32{0.3, nan, 3}, bt.Success, "0.3 m < "},
		{"", []float32{nan, nan}, bt.Success, "no usable reading"},
		{"", nil, bt.Success, "no usable reading"},
		{`on_no_data="failure"`, []float32{nan}, bt.Failure, "no usable reading"},
		{"", []float32{5, 0.2, 0.2, 0.2}, bt.Failure, "5 m"},
		{`field_of_view="6.28"`, []float32{5, 5, 0.2, 5}, bt.Success, "0.2 m"},
		// Eight beams, 45° apart.
		{`field_of_view="1.6"`, []float32{5, 5, 0.2, 0.2, 0.2, 0.2, 0.2, 5}, bt.Failure, "5 m"},
		{`field_of_view="1.6"`, []float32{5, 5, 5, 5, 5, 5, 5, 0.2}, bt.Success, "0.2 m"},
		{`field_of_view="0.1"`, []float32{nan, 5, 5, 5, 5, 5, 5, 5}, bt.Success, "no usable reading in view"},
	} {
		t.Run(fmt.Sprint(c.ports, c.ranges), func(t *testing.T) {
			r := newRig(t)
			r.load(`<CheckObstacle ` + c.ports + `/>`)
			r.scan(c.ranges...)
			r.expectTick(c.want, c.reason)
		})
	}
}

func TestASilentTopicIsNeverHealthy(t *testing.T) {
	for _, c := range []struct {
		xml   string
		want  bt.Status
		level rosactions.Level
		log   string
	}{
		{`<CheckObstacle/>`, bt.Success, rosactions.Error, `level=ERROR msg="/scan is silent: nothing publishes it"`},
		{`<CheckEmergency/>`, bt.Failure, rosactions.Warn, `level=WARN msg="/emergency_stop is silent`},
		{`<CheckBattery/>`, bt.Failure, rosactions.Warn, `level=WARN msg="/battery_state is silent`},
		{`<IsBatteryLow min_battery="0.2"/>`, bt.Failure, rosactions.Warn, `level=WARN msg="/battery_status is silent`},
	} {
		r := newRig(t)
		r.load(c.xml)
		r.expectTick(c.want, "is silent")
		assert.False(t, r.env.InputsReady(time.Hour))
		assert.Equal(t, c.level, r.input().Level)
		r.run(time.Minute)
		assert.Equal(t, 1, strings.Count(r.log.String(), c.log), r.log.String())
	}
}

func TestAScanThatStopsHaltsTheGoalOnTime(t *testing.T) {
	r := newRig(t)
	nav := r.navigator()
	r.scan(5)
	r.start(`<ReactiveFallback><CheckObstacle max_age="500ms"/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	r.scan(5)
	r.run(480 * time.Millisecond)
	assert.Len(t, nav.Active(), 1)
	r.run(2 * moment)
	r.expect(bt.Success, "/scan is stale: no message for more than 500ms")
	assert.Empty(t, nav.Active())
}

func TestAnEmergencyHeartbeat(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckEmergency max_age="1" on_no_data="success"/>`)
	r.expectTick(bt.Success, "silent")
	r.emergency(false)
	r.expectTick(bt.Failure, "clear")
	r.run(time.Second)
	r.expectTick(bt.Success, "stale")
}

func TestAnEmergencyOutlivesItsPublisher(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckEmergency/>`)
	r.emergency(true)
	require.NoError(t, r.writers["emergency_stop"].Close())
	r.run(time.Hour / 60)
	r.expectTick(bt.Success, "the emergency stop is set")
	assert.Contains(t, r.input().Problem, "has lost its publisher")
}

func TestABadPercentageIsReportedAndChangesNothing(t *testing.T) {
	for percentage, problem := range map[float64]string{255: "is 255, which is not between 0 and 1", -1: "is -1", math.Inf(1): "is +Inf", math.NaN(): "is NaN"} {
		for before, want := range map[float64]bt.Status{0.1: bt.Success, 0.9: bt.Failure} {
			r := newRig(t)
			r.load(`<CheckBattery/>`)
			r.battery(before)
			r.battery(percentage)
			r.run(time.Second)
			r.expectTick(want, problem)
			assert.Equal(t, rosactions.Warn, r.input().Level)
			assert.Contains(t, r.log.String(), problem)

			r.battery(0.5)
			r.run(time.Second)
			assert.Contains(t, r.log.String(), "/battery_state is in order now")
		}
	}
}

func TestAStaleBatteryStaysLow(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckBattery/>`)
	r.battery(0.1)
	r.run(30 * time.Second)
	r.expectTick(bt.Success, "stale")
	assert.Equal(t, rosactions.Warn, r.input().Level)
}

func TestConditionsMatchAnyQoS(t *testing.T) {
	for _, qos := range []ros.QoS{{BestEffort: true, Depth: 1}, ros.Reliable, ros.Latched} {
		r := newRig(t)
		w, err := r.robot.Advertise("emergency_stop", "std_msgs/Bool", qos)
		require.NoError(t, err)
		require.NoError(t, w.Write(msg{"data": true}))
		r.load(`<CheckEmergency/>`)
		assert.Equal(t, bt.SuccessIf(qos.Latched), r.tick(), "sent before the load, %+v", qos)
		r.writers["emergency_stop"] = w
		assert.Equal(t, "SF", letters(r, func(v bool) { r.emergency(v) }, true, false), "%+v", qos)
	}
}

func TestAPublisherOfAnotherTypeIsNamed(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckEmergency/>`)
	r.publish("emergency_stop", "std_msgs/String", msg{"data": "stop"})
	r.expectTick(bt.Failure, "published as std_msgs/msg/String, not std_msgs/msg/Bool")
	assert.Equal(t, rosactions.Error, r.input().Level)
}

func TestAPulseBetweenTwoTicksIsSeenOnce(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckEmergency/>`)
	r.emergency(false)
	r.tick()
	r.emergency(true, false)
	r.expectTick(bt.Success, "set")
	r.expectTick(bt.Failure, "clear")

	r.emergency(true)
	r.tick()
	r.emergency(false, true)
	r.expectTick(bt.Success, "set") // a gap in an emergency does not release it
}

func TestAPulseSurvivesASlowTick(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckEmergency/>`)
	r.emergency(false)
	r.tick()
	r.emergency(true, false)
	r.run(400 * time.Millisecond)
	r.expectTick(bt.Success, "set")
}

func TestAPulseCancelsTheGoal(t *testing.T) {
	m := newMission(t).begin(shipped)
	m.emergency(true, false)
	assert.Equal(t, ros.GoalCanceled, m.nav.goals[0].State())
	m.run(restartGap)
	assert.Equal(t, []float64{goalX, goalX}, m.nav.xs())
}

func TestOnlyAChangedAnswerWakesTheTree(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckObstacle/>`)
	r.scan(5)
	r.tick()
	r.wakes = 0
	r.scan(4)
	r.scan(0.6)
	assert.Zero(t, r.wakes)
	r.scan(0.4)
	assert.Equal(t, 1, r.wakes)
}

func TestAThresholdFromAKeyActsWithoutANewMessage(t *testing.T) {
	r := newRig(t)
	r.set("d", 0.5)
	r.load(`<CheckObstacle distance="{d}"/>`)
	r.scan(1)
	assert.Equal(t, "FSF", letters(r, func(d float64) { r.set("d", d) }, 0.5, 2, 0.5))

	r.set("d", -1.0)
	_, err := r.tree.Tick()
	assert.ErrorContains(t, err, `{d} (port "distance"): -1 is not a distance`)
}

func TestDataAgesFromAJumpBackInTime(t *testing.T) {
	r := newRig(t)
	r.load(`<CheckObstacle/>`)
	r.scan(5)
	r.skew = -time.Hour
	r.expectTick(bt.Failure, "5 m")
	r.run(time.Second)
	r.expectTick(bt.Success, "stale")
}

func TestTopicsAreRemapped(t *testing.T) {
	r := newRig(t, ros.Remap{From: "scan", To: "front/scan"})
	r.load(`<CheckObstacle/>`)
	r.publish("front/scan", "sensor_msgs/LaserScan", scanOf(5))
	r.expectTick(bt.Failure, "5 m")
	assert.Equal(t, rosactions.Input{Topic: "/front/scan", Type: "sensor_msgs/msg/LaserScan", Received: true, Value: "nearest 5.00 m", Age: r.input().Age}, r.input())
}

const forceCondition = `<RosCondition topic="force" type="geometry_msgs/WrenchStamped" expression="wrench.force.z > limit" var.limit="20" %s/>`

func (r *rig) force(z float64) {
	r.publish("force", "geometry_msgs/WrenchStamped", msg{"wrench": msg{"force": msg{"z": z}}})
}

func TestRosCondition(t *testing.T) {
	r := newRig(t)
	r.load(fmt.Sprintf(forceCondition, `max_age="1"`))
	r.expectTick(bt.Failure, "silent")
	r.force(20)
	r.expectTick(bt.Failure, "wrench.force.z > limit is false with wrench.force.z = 20")
	r.force(math.NaN())
	r.expectTick(bt.Failure, "NaN")
	assert.Equal(t, rosactions.Warn, r.input().Level)
	r.force(21)
	r.expectTick(bt.Success, "is true")
	r.run(time.Second)
	r.expectTick(bt.Failure, "stale")
}

func TestRosConditionHold(t *testing.T) {
	r := newRig(t)
	r.force(0)
	r.start(`<KeepRunningUntilFailure><Inverter>` + fmt.Sprintf(forceCondition, `hold="1"`) + `</Inverter></KeepRunningUntilFailure>`)
	r.force(30)
	r.run(900 * time.Millisecond)
	r.force(0)
	r.force(30)
	r.run(900 * time.Millisecond)
	r.force(40)
	assert.Equal(t, bt.Running, r.status, "the dip began the hold again")
	r.run(100 * time.Millisecond)
	assert.Equal(t, bt.Failure, r.status, "with no message to wake it")
}

func TestRosConditionNames(t *testing.T) {
	for expression, want := range map[string]bt.Status{
		"power_supply_status == POWER_SUPPLY_STATUS_CHARGING": bt.Success,
		"power_supply_status == POWER_SUPPLY_STATUS_FULL":     bt.Failure,
		"cell_voltage[1] < 3.5 && present":                    bt.Success,
		"cell_voltage[2] < 3.5":                               bt.Failure,
		"header.frame_id == 'pack'":                           bt.Success,
		"percentage <= 0.2":                                   bt.Success,
		"percentage < @floor":                                 bt.Success,
	} {
		r := newRig(t)
		r.set("floor", 0.3)
		r.load(`<RosCondition topic="b" type="sensor_msgs/BatteryState" expression="` + expression + `"/>`)
		r.publish("b", "sensor_msgs/BatteryState", msg{
			"header": msg{"frame_id": "pack"}, "percentage": 0.2, "present": true, "power_supply_status": 1, "cell_voltage": []float32{4, 3.2},
		})
		assert.Equal(t, want, r.tick(), expression)
	}
}
