package conditions_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
)

func TestBatteryScales(t *testing.T) {
	for name, c := range map[string]struct {
		ports  string
		values []float64
		want   string
	}{
		"percent, down to nothing":        {"", []float64{80, 21, 20, 2, 1, 0.9, 0, 26}, "FFSSSSSF"},
		"percent, with a sudden fall":     {"", []float64{80, 1}, "FS"},
		"percent, from nothing":           {"", []float64{1, 2, 1}, "FSS"},
		"percent that overshoots":         {"", []float64{10, 111}, "SF"},
		"a fraction that overshoots":      {"", []float64{1, 1.03, 0.9}, "FFF"},
		"one wild sample among fractions": {"", []float64{0.9, 85, 0.89, 0.5}, "FFFF"},
		"fixed as percent":                {`scale="percent"`, []float64{1, 0.9, 30}, "SSF"},
		"fixed as a fraction":             {`scale="fraction"`, []float64{0.9, 12, 0.9}, "FFF"},
	} {
		r := leaftest.New(t)
		r.Load(`<CheckBattery ` + c.ports + `/>`)
		assert.Equal(t, c.want, letters(r, r.Battery, c.values...), name)
	}
}

func TestChargeAndCapacityTellOnePercentFromFull(t *testing.T) {
	for charge, want := range map[float64]bt.Status{0.05: bt.Success, 5: bt.Failure} {
		r := leaftest.New(t)
		r.Load(`<CheckBattery/>`)
		r.Publish("battery_state", "sensor_msgs/BatteryState", msg{"percentage": 1, "charge": charge, "capacity": 5, "present": true})
		assert.Equal(t, want, r.Tick())
	}
}

func TestTheScaleOutlivesItsTree(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckBattery/>`)
	r.Battery(50)
	r.Battery(1)
	r.Load(`<AlwaysSuccess/>`)
	r.Load(`<CheckBattery/>`)
	r.Tick()
	r.Expect(bt.Success, "1% <= 20%")
}

func TestAnAbsentBatteryIsNoData(t *testing.T) {
	for before, want := range map[float64]bt.Status{0.1: bt.Success, 0.9: bt.Failure} {
		r := leaftest.New(t)
		r.Load(`<CheckBattery/>`)
		r.Battery(before)
		r.Publish("battery_state", "sensor_msgs/BatteryState", msg{"percentage": 1 - before, "present": false})
		r.Tick()
		r.Expect(want, "present is false")
	}
}

func TestEveryConditionTakesAHoldTime(t *testing.T) {
	for xml, set := range map[string]func(r *leaftest.Rig, alarm bool){
		`<CheckEmergency hold="2"/>`:             func(r *leaftest.Rig, alarm bool) { r.Emergency(alarm) },
		`<CheckObstacle hold="2" max_age="10"/>`: func(r *leaftest.Rig, alarm bool) { scan(r, map[bool]float32{true: 0.49, false: 0.52}[alarm]) },
		`<CheckBattery hold="2"/>`:               func(r *leaftest.Rig, alarm bool) { r.Battery(map[bool]float64{true: 0.19, false: 0.24}[alarm]) },
		`<IsBatteryLow hold="2" min_battery="0.2" battery_topic="battery_state"/>`: func(r *leaftest.Rig, alarm bool) {
			r.Battery(map[bool]float64{true: 0.19, false: 0.24}[alarm])
		},
	} {
		r := leaftest.New(t)
		r.Load(xml)
		eachSecond := func(alarm bool) {
			set(r, alarm)
			r.Run(time.Second)
		}
		assert.Equal(t, "FFFFFS", letters(r, eachSecond, false, true, false, false, true, true), xml)
	}
}

func TestAHoldThatHasPassedSurvivesAGapAndAReload(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<CheckBattery hold="2"/>`)
	r.Battery(0.1)
	r.Run(2 * time.Second)
	assert.Equal(t, "SSS", letters(r, r.Battery, 0.1, math.NaN(), 0.22))
	r.Load(`<CheckBattery hold="2"/>`)
	r.Tick()
	r.Expect(bt.Success, "22% <= 25%")
}

func TestCheckCharging(t *testing.T) {
	const unknown, charging, discharging, full = 0, 1, 2, 4
	type sample struct {
		after  time.Duration
		charge float64
		status int
	}
	for name, c := range map[string]struct {
		samples []sample
		want    string
	}{
		"until it has enough":       {[]sample{{0, 0.1, discharging}, {0, 0.3, charging}, {time.Hour, 0.89, charging}, {0, 0.9, charging}, {0, 0.89, charging}}, "SSSFF"},
		"until it says it is full":  {[]sample{{0, 0.1, charging}, {0, 0.8, full}}, "SF"},
		"its contacts bounce":       {[]sample{{0, 0.1, charging}, {0, 0.4, charging}, {time.Second, 0.4, discharging}, {0, 0.4, charging}}, "SSSS"},
		"it is taken off":           {[]sample{{0, 0.1, charging}, {0, 0.4, charging}, {10 * time.Second, 0.4, discharging}}, "SSF"},
		"it never charged":          {[]sample{{0, 0.19, discharging}, {0, 0.26, discharging}}, "SF"},
		"it regains when it brakes": {[]sample{{0, 0.4, discharging}, {0, 0.4, charging}}, "FF"},
		"found charging, and low":   {[]sample{{0, 0.3, charging}, {0, 0.8, charging}}, "SS"},
		"found charging, and fit":   {[]sample{{0, 0.7, charging}}, "F"},
		"no status, rising":         {[]sample{{0, 0.19, unknown}, {0, 0.26, unknown}, {29 * time.Minute, 0.25, unknown}, {0, 0.4, unknown}, {0, 0.9, unknown}}, "SSSSF"},
		"no status, stalled":        {[]sample{{0, 0.19, unknown}, {0, 0.3, unknown}, {30 * time.Minute, 0.3, unknown}}, "SSF"},
		"it levels off":             {[]sample{{0, 0.1, charging}, {0, 0.85, charging}, {30 * time.Minute, 0.85, charging}, {0, 0.85, charging}}, "SSFF"},
		"its status is wrong":       {[]sample{{0, 0.2, discharging}, {0, 0.22, discharging}, {0, 0.24, discharging}, {0, 0.26, discharging}}, "SSSS"},
		"no status, a new battery":  {[]sample{{0, 0.19, unknown}, {0, 0.6, unknown}}, "SF"},
	} {
		r := leaftest.New(t)
		r.Load(`<Fallback><CheckBattery/><CheckCharging/></Fallback>`)
		feed := func(s sample) {
			r.Run(s.after)
			r.Publish("battery_state", "sensor_msgs/BatteryState", msg{"percentage": s.charge, "power_supply_status": s.status, "present": true})
		}
		assert.Equal(t, c.want, letters(r, feed, c.samples...), name)
	}
}

func TestIsBatteryLow(t *testing.T) {
	for _, c := range []struct {
		ports, field string
		values       []float32
		want         string
	}{
		{`min_battery="0.2"`, "percentage", []float32{0.21, 0.2, 0.21, nan, -1, 0}, "FSFFFS"},
		{`min_battery="0.2"`, "percentage", []float32{21, 20, 1}, "FSS"},
		{`min_battery="20"`, "percentage", []float32{21, 20, 1}, "FSS"},
		{`min_battery="22" is_voltage="true"`, "voltage", []float32{24, 22, nan}, "FSF"},
	} {
		r := leaftest.New(t)
		r.Load(`<IsBatteryLow ` + c.ports + `/>`)
		feed := func(v float32) {
			r.Publish("/battery_status", "sensor_msgs/BatteryState", msg{c.field: v, "present": v == 0})
		}
		assert.Equal(t, c.want, letters(r, feed, c.values...), c.ports)
	}
}
