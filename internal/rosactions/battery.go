package rosactions

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/conditions/battery"
)

const (
	batteryType = "sensor_msgs/msg/BatteryState"
	// resumeMargin is the default hysteresis, as a fraction of a full charge.
	resumeMargin = 0.05
)

var (
	batteryTopicPort = bt.Port{Name: "topic", Type: rosName, Default: "battery_state", Doc: "A sensor_msgs/BatteryState topic."}
	scalePort        = bt.Port{Name: "scale", Type: choice(battery.Auto, battery.Fraction, battery.Percent), Default: string(battery.Auto),
		Doc: "Whether the driver counts to 1 or to 100. `auto` takes it for percent from the first value over 1.2."}
)

func (e *Env) batteryConditions() []bt.Spec {
	spec := func(name, doc string, ports []bt.Port, sense func(*bt.Config, chargeSensor) sensor) bt.Spec {
		return bt.Spec{Name: name, Kind: bt.KindCondition, Guard: true, Doc: doc, Ports: ports, New: e.online(func(c *bt.Config) (bt.Behavior, error) {
			scale, err := bt.AtLoad[battery.Scale](c, scalePort.Name)
			if err != nil {
				return nil, err
			}
			return e.newCondition(c, batteryType, sense(c, chargeSensor{env: e, scale: scale}))
		})}
	}
	low := spec("CheckBattery", "Succeeds while the battery is low: from a charge at or under threshold until it reaches resume. "+
		"A silent or stale topic, NaN and `present: false` are warnings, and leave the result as it was.",
		append([]bt.Port{
			batteryTopicPort,
			{Name: "threshold", Type: fraction, Default: "0.2", Doc: "The charge, from 0 to 1, at or under which the battery is low."},
			{Name: "resume", Type: fraction, Doc: "The charge at which it is no longer low. Left out, 0.05 more than threshold."},
			scalePort,
		}, dataPorts("30", noDataLast)...),
		func(c *bt.Config, s chargeSensor) sensor {
			return &lowSensor{chargeSensor: s, thresholdPort: bt.Input[float64](c, "threshold"), resumePort: bt.Input[float64](c, "resume")}
		})
	low.Check = func(c *bt.Check) { checkOrder(c, "threshold", "resume") }

	charging := spec("CheckCharging", "Succeeds while a battery that needed it is charging, until it has enough for a trip. "+
		"It needed it if a CheckBattery found it low, or the first message shows it charging and under half. "+
		"A charge that keeps rising counts as charging whatever the status, and one that has not risen for 30 minutes does not.",
		append([]bt.Port{
			batteryTopicPort,
			{Name: "until", Type: fraction, Default: "0.9", Doc: "The charge, from 0 to 1, that is enough. A battery that says it is full has enough."},
			scalePort,
		}, dataPorts("30", noDataLast)...),
		func(c *bt.Config, s chargeSensor) sensor {
			return &chargingSensor{chargeSensor: s, untilPort: bt.Input[float64](c, "until")}
		})

	limit := spec("", "", append([]bt.Port{
		batteryTopicPort,
		{Name: "min_battery", Type: bt.Double, Required: true, Doc: "The limit: volts, a charge from 0 to 1, or over 1 a percentage."},
		{Name: "is_voltage", Type: bt.Bool, Default: "false", Doc: "Whether the limit is in volts."},
		scalePort,
	}, dataPorts("0", noDataFailure)...),
		func(c *bt.Config, s chargeSensor) sensor {
			s.trusting = true
			return &limitSensor{chargeSensor: s, limitPort: bt.Input[float64](c, "min_battery"), voltagePort: bt.Input[bool](c, "is_voltage")}
		})
	nav2 := &derived{
		name: "IsBatteryLow", base: &limit,
		doc:   "Succeeds while the battery is at or under a limit. Unlike CheckBattery it has no hysteresis, and by default no age limit.",
		ports: []derivedPort{{Port: bt.Port{Name: "battery_topic", Default: "/battery_status"}, to: "topic"}},
	}
	return []bt.Spec{low, charging, nav2.spec()}
}

// gauge is what has been learnt of one topic's driver. It outlives trees.
type gauge struct {
	battery.Gauge
	in    *input
	noted uint64 // the input's count
}

// chargeSensor is what the battery conditions share.
type chargeSensor struct {
	env   *Env
	scale battery.Scale
	// trusting takes a battery that shows any charge to be present, as Nav2 does not look at that field.
	trusting bool
}

// read returns the last message, and a reading whose value is the charge.
// Limits are compared in float32, as the message is: there 0.2 is a little more than in float64.
func (s chargeSensor) read(in *input) (battery.State, reading) {
	state, err := battery.Decode(in.data)
	if err != nil {
		return state, reading{undecodable: err}
	}
	state.Present = state.Present || s.trusting && (state.Percentage > 0 || state.Voltage > 0)
	g := s.env.gauges[in.Name]
	if g.in != in || g.noted != in.count {
		g.in, g.noted = in, in.count
		g.Note(state)
		s.env.gauges[in.Name] = g
	}
	charge, err := g.Charge(state, s.scale)
	if err != nil {
		return state, reading{unusable: true, remark: err.Error()}
	}
	return state, reading{value: float64(charge)}
}

func (chargeSensor) explain(r reading) string {
	if r.unusable {
		return r.remark
	}
	value, limit := apart(float64(float32(r.value*100)), float64(float32(r.limit*100)))
	if r.holds {
		return value + "% <= " + limit + "%"
	}
	return value + "% > " + limit + "%"
}

func (chargeSensor) summary(r reading) string {
	if r.unusable {
		return "not known"
	}
	return fmt.Sprintf("%.0f%%", r.value*100)
}

type lowSensor struct {
	chargeSensor
	thresholdPort, resumePort *bt.Reader[float64]
	threshold, resume         float64
}

func (s *lowSensor) configure() (changed bool, err error) {
	changed = s.thresholdPort.Changed() || s.resumePort.Changed()
	var resumeErr error
	s.threshold, err = s.thresholdPort.Get()
	s.resume, resumeErr = getOr(s.resumePort, min(s.threshold+resumeMargin, 1))
	return changed, cmp.Or(err, resumeErr)
}

func (s *lowSensor) judge(in *input, held bool) reading {
	_, r := s.read(in)
	r.limit = float64(float32(s.threshold))
	r.holds = r.value <= r.limit
	if resume := float64(float32(s.resume)); held && !r.holds && r.value < resume {
		r.holds, r.limit = true, resume
	}
	return r
}

type chargingSensor struct {
	chargeSensor
	untilPort *bt.Reader[float64]
	until     float64
	recharge  battery.Recharge
}

func (s *chargingSensor) inherit(old sensor) {
	if old, ok := old.(*chargingSensor); ok {
		s.recharge = old.recharge
	}
}

func (s *chargingSensor) configure() (changed bool, err error) {
	changed = s.untilPort.Changed()
	s.until, err = s.untilPort.Get()
	return changed, err
}

func (s *chargingSensor) judge(in *input, _ bool) reading {
	state, r := s.read(in)
	if r.limit = s.until; r.usable() {
		low := slices.ContainsFunc(in.watchers, func(w watcher) bool {
			c, ok := w.(*condition)
			if ok {
				_, ok = c.sensor.(*lowSensor)
			}
			return ok && c.held(in.at)
		})
		r.holds = s.recharge.Lasts(in.at, state, low, float32(r.value), float32(s.until))
	}
	return r
}

func (s *chargingSensor) explain(r reading) string {
	switch {
	case r.unusable:
		return r.remark
	case r.holds:
		return fmt.Sprintf("charging: %s of %.0f%%", s.summary(r), r.limit*100)
	}
	return "no charge is being waited for, at " + s.summary(r)
}

// limitSensor is Nav2's test of a battery.
type limitSensor struct {
	chargeSensor
	limitPort   *bt.Reader[float64]
	voltagePort *bt.Reader[bool]
	limit       float64
	volts       bool
}

func (s *limitSensor) configure() (changed bool, err error) {
	changed = s.limitPort.Changed() || s.voltagePort.Changed()
	var voltageErr error
	s.limit, err = s.limitPort.Get()
	if s.volts, voltageErr = s.voltagePort.Get(); !s.volts && s.limit > 1 {
		s.limit /= 100
	}
	return changed, errors.Join(err, voltageErr)
}

func (s *limitSensor) judge(in *input, _ bool) reading {
	state, r := s.read(in)
	if s.volts && r.undecodable == nil && state.Present {
		r = reading{value: float64(state.Voltage), unusable: math.IsNaN(float64(state.Voltage)), remark: "the voltage is NaN"}
	}
	r.limit = float64(float32(s.limit))
	r.holds = r.value <= r.limit
	return r
}

func (s *limitSensor) explain(r reading) string {
	if !s.volts || r.unusable {
		return s.chargeSensor.explain(r)
	}
	value, limit := apart(r.value, r.limit)
	if r.holds {
		return value + " V <= " + limit + " V"
	}
	return value + " V > " + limit + " V"
}

func (s *limitSensor) summary(r reading) string {
	if !s.volts || r.unusable {
		return s.chargeSensor.summary(r)
	}
	return fmt.Sprintf("%.1f V", r.value)
}
