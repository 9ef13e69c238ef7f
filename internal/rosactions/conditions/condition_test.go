package conditions_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
)

type msg = rosmsg.Message

func scan(r *leaftest.Rig, ranges ...float32) {
	r.Publish("scan", "sensor_msgs/LaserScan", leaftest.Scan(ranges...))
}

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

// letters feeds each value, ticks, and spells the results.
func letters[T any](r *leaftest.Rig, feed func(T), values ...T) (spelt string) {
	for _, v := range values {
		feed(v)
		spelt += r.Tick().String()[:1]
	}
	return spelt
}

// ticks spells the result of each tick from now on.
func ticks(r *leaftest.Rig) *string {
	spelt := new("")
	r.Tree().Observe(bt.Everything, func(t bt.Transition) {
		if t.Node.IsRoot() && t.To.Done() {
			*spelt += t.To.String()[:1]
		}
	})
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
		r := leaftest.New(t)
		r.Load(c.xml)
		feed := func(d float64) { scan(r, float32(d), 9) }
		if strings.Contains(c.xml, "Battery") {
			feed = r.Battery
		}
		assert.Equal(t, c.want, letters(r, feed, c.values...), c.xml)
	}
}

func TestAVerdictOutlivesAHaltAndAReload(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckBattery/>`)
	r.Battery(0.1)
	r.Battery(0.22)
	r.Call("pause")
	r.Call("resume")
	r.Tick()
	r.Expect(bt.Success, "22% <= 25%")

	r.Load(`<CheckBattery/>`)
	r.Expect(bt.Success, "22% <= 25%")

	r.Load(`<AlwaysSuccess/>`)
	assert.Equal(t, "there is none", r.Finding("input").Message)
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
			r := leaftest.New(t)
			r.Load(`<CheckObstacle ` + c.ports + `/>`)
			scan(r, c.ranges...)
			r.Tick()
			r.Expect(c.want, c.reason)
		})
	}
}

func TestAScanThatStopsHaltsTheGoalOnTime(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator()
	scan(r, 5)
	r.Start(`<ReactiveFallback><CheckObstacle max_age="500ms"/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	scan(r, 5)
	r.Run(480 * time.Millisecond)
	assert.Len(t, nav.Active(), 1)
	r.Run(2 * leaftest.Moment)
	r.Expect(bt.Success, "/scan is stale: no message for more than 500ms")
	assert.Empty(t, nav.Active())
}

func TestAnEmergencyHeartbeat(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckEmergency max_age="1" on_no_data="success"/>`)
	r.Tick()
	r.Expect(bt.Success, "silent")
	r.Emergency(false)
	r.Tick()
	r.Expect(bt.Failure, "clear")
	r.Run(time.Second)
	r.Tick()
	r.Expect(bt.Success, "stale")
}

func TestAnEmergencyOutlivesItsPublisher(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckEmergency/>`)
	r.Emergency(true)
	require.NoError(t, r.Writers["emergency_stop"].Close())
	r.Run(time.Hour / 60)
	r.Tick()
	r.Expect(bt.Success, "the emergency stop is set")
	assert.Contains(t, r.Finding("input").Message, "has lost its publisher")
}

func TestABadPercentageIsReportedAndChangesNothing(t *testing.T) {
	for percentage, problem := range map[float64]string{255: "is 255, which is not between 0 and 1", -1: "is -1", math.Inf(1): "is +Inf", math.NaN(): "is NaN"} {
		for before, want := range map[float64]bt.Status{0.1: bt.Success, 0.9: bt.Failure} {
			r := leaftest.New(t)
			r.Load(`<CheckBattery/>`)
			r.Battery(before)
			r.Battery(percentage)
			r.Run(time.Second)
			r.Tick()
			r.Expect(want, problem)
			assert.Equal(t, inputs.Warn, r.Finding("input").Level)
			assert.Contains(t, r.Logged.String(), problem)

			r.Battery(0.5)
			r.Run(time.Second)
			assert.Contains(t, r.Logged.String(), "/battery_state is in order now")
		}
	}
}

func TestAStaleBatteryStaysLow(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckBattery/>`)
	r.Battery(0.1)
	r.Run(30 * time.Second)
	r.Tick()
	r.Expect(bt.Success, "stale")
	assert.Equal(t, inputs.Warn, r.Finding("input").Level)
}

func TestAPulseBetweenTwoTicksIsSeenOnce(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckEmergency/>`)
	r.Emergency(false)
	results := ticks(r)
	r.Emergency(true, false)
	assert.Equal(t, "SF", *results)

	r.Emergency(true)
	*results = ""
	r.Emergency(false, true)
	assert.Equal(t, "S", *results, "a gap in an emergency does not release it")
}

func TestAPulseSurvivesASlowTick(t *testing.T) {
	for wait, want := range map[time.Duration]string{400 * time.Millisecond: "SF", 600 * time.Millisecond: "F"} {
		r := leaftest.New(t)
		r.Load(`<CheckEmergency/>`)
		r.Emergency(false)
		results := ticks(r)
		r.Call("pause")
		r.Emergency(true, false)
		r.Run(wait)
		r.Call("resume")
		r.Run(leaftest.Moment)
		assert.Equal(t, want, *results)
	}
}

func TestOnlyAChangedAnswerWakesTheTree(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckObstacle/>`)
	scan(r, 5)
	results := ticks(r)
	scan(r, 4)
	scan(r, 0.6)
	assert.Empty(t, *results)
	scan(r, 0.4)
	assert.Equal(t, "S", *results)
}

func TestAThresholdFromAKeyActsWithoutANewMessage(t *testing.T) {
	r := leaftest.New(t)
	r.Set("d", 0.5)
	r.Load(`<CheckObstacle distance="{d}"/>`)
	scan(r, 1)
	assert.Equal(t, "FSF", letters(r, func(d float64) { r.Set("d", d) }, 0.5, 2, 0.5))

	r.Set("d", -1.0)
	assert.Contains(t, r.Finding("tree").Message, `{d} (port "distance"): -1 is not a distance`)
}

const forceCondition = `<RosCondition topic="force" type="geometry_msgs/WrenchStamped" expression="wrench.force.z > limit" var.limit="20" %s/>`

func force(r *leaftest.Rig, z float64) {
	r.Publish("force", "geometry_msgs/WrenchStamped", msg{"wrench": msg{"force": msg{"z": z}}})
}

func TestRosCondition(t *testing.T) {
	r := leaftest.New(t)
	r.Load(fmt.Sprintf(forceCondition, `max_age="1"`))
	r.Tick()
	r.Expect(bt.Failure, "silent")
	force(r, 20)
	r.Tick()
	r.Expect(bt.Failure, "wrench.force.z > limit is false with wrench.force.z = 20")
	force(r, math.NaN())
	r.Tick()
	r.Expect(bt.Failure, "NaN")
	assert.Equal(t, inputs.Warn, r.Finding("input").Level)
	force(r, 21)
	r.Tick()
	r.Expect(bt.Success, "is true")
	r.Run(time.Second)
	r.Tick()
	r.Expect(bt.Failure, "stale")
}

func TestRosConditionHold(t *testing.T) {
	r := leaftest.New(t)
	force(r, 0)
	r.Start(`<KeepRunningUntilFailure><Inverter>` + fmt.Sprintf(forceCondition, `hold="1"`) + `</Inverter></KeepRunningUntilFailure>`)
	force(r, 30)
	r.Run(900 * time.Millisecond)
	force(r, 0)
	force(r, 30)
	r.Run(900 * time.Millisecond)
	force(r, 40)
	assert.Equal(t, bt.Running, r.Status(), "the dip began the hold again")
	r.Run(100 * time.Millisecond)
	assert.Equal(t, bt.Failure, r.Status(), "with no message to wake it")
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
		r := leaftest.New(t)
		r.Set("floor", 0.3)
		r.Load(`<RosCondition topic="b" type="sensor_msgs/BatteryState" expression="` + expression + `"/>`)
		r.Publish("b", "sensor_msgs/BatteryState", msg{
			"header": msg{"frame_id": "pack"}, "percentage": 0.2, "present": true, "power_supply_status": 1, "cell_voltage": []float32{4, 3.2},
		})
		assert.Equal(t, want, r.Tick(), expression)
	}
}
