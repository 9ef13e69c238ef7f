package conditions

import (
	"fmt"
	"math"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/battery"
	"bt_executor/internal/rosactions/inputs"
)

const (
	batteryType = "sensor_msgs/msg/BatteryState"
	// resumeMargin is the default hysteresis, as a fraction of a full charge.
	resumeMargin = 0.05
)

var (
	batteryTopicPort = bt.Port{Name: "topic", Type: bind.Name, Default: "battery_state", Doc: "A sensor_msgs/BatteryState topic."}
	scalePort        = bt.Port{Name: "scale", Type: bind.Choice(battery.Auto, battery.Fraction, battery.Percent), Default: string(battery.Auto),
		Doc: `Whether the driver's percentage runs to 1 or to 100. "auto" switches to percent at the first value over 1.2.`}
)

func (s *Set) batteryConditions() []bt.Spec {
	// The first port names the topic.
	spec := func(name, doc string, ports []bt.Port, sense func(*condition, *bind.Loader, chargeSensor) sensor) bt.Spec {
		return bt.Spec{Name: name, Kind: bt.KindCondition, Steady: true, Guard: true, Doc: doc, Ports: ports, New: s.constructor(func(c *condition, l *bind.Loader) {
			c.listen(l, ports[0].Name, batteryType)
			c.sensor = sense(c, l, chargeSensor{set: s, scale: bind.Load[battery.Scale](l, scalePort.Name)})
		})}
	}
	low := spec("CheckBattery", "Succeeds while the battery is low. It is low from when the charge falls to threshold until it is back at resume. "+
		"A silent or stale topic, NaN and present=false are warnings, and leave the result unchanged.",
		append([]bt.Port{
			batteryTopicPort,
			{Name: "threshold", Type: fraction, Default: "0.2", Doc: "The charge, from 0 to 1, at or under which the battery is low."},
			{Name: "resume", Type: fraction, Doc: "The charge at which it is no longer low. By default, threshold plus 0.05."},
			scalePort,
		}, dataPorts("30", noDataLast)...),
		func(c *condition, l *bind.Loader, charge chargeSensor) sensor {
			low := &lowSensor{chargeSensor: charge, resume: math.NaN()}
			follow(c, l, "threshold", &low.threshold)
			follow(c, l, "resume", &low.resume)
			return low
		})
	low.Check = func(c *bt.Check) { checkOrder(c, "threshold", "resume") }
	low.Senses = senseLow

	charging := spec("CheckCharging", "Succeeds while a low battery is charging, until it has enough for a trip. "+
		"The battery counts as low if a CheckBattery found it so, or if the first message shows it charging and under 50%. "+
		"Whatever the status field says, a rising charge counts as charging, and 30 minutes without a rise do not.",
		append([]bt.Port{
			batteryTopicPort,
			{Name: "until", Type: fraction, Default: "0.9", Doc: "The charge, from 0 to 1, that is enough. A battery that reports FULL also has enough."},
			scalePort,
		}, dataPorts("30", noDataLast)...),
		func(c *condition, l *bind.Loader, charge chargeSensor) sensor {
			charging := &chargingSensor{chargeSensor: charge, node: l.Node}
			follow(c, l, "until", &charging.until)
			return charging
		})

	limit := spec("IsBatteryLow", "Succeeds while the battery is at or under a limit. Unlike CheckBattery it has no hysteresis, and by default no age limit.", append([]bt.Port{
		{Name: "battery_topic", Type: bind.Name, Default: "/battery_status", Doc: batteryTopicPort.Doc},
		{Name: "min_battery", Type: numberType(-math.MaxFloat64, math.MaxFloat64, "a finite number"), Required: true, Doc: "The limit: volts, or a charge from 0 to 1. A charge over 1 is read as a percentage."},
		{Name: "is_voltage", Type: bt.Bool, Default: "false", Doc: "Whether the limit is in volts."},
		scalePort,
	}, dataPorts("0", noDataFailure)...),
		func(c *condition, l *bind.Loader, charge chargeSensor) sensor {
			charge.nav2 = true
			limit := &lowSensor{chargeSensor: charge}
			follow(c, l, "min_battery", &limit.threshold)
			follow(c, l, "is_voltage", &limit.volts)
			return limit
		})

	status := bt.Spec{
		Name: "IsBatteryCharging", Kind: bt.KindCondition, Steady: true,
		Doc:   "Succeeds while the battery's status is CHARGING, as in Nav2. FULL does not count.",
		Ports: append(limit.Ports[:1:1], dataPorts("0", noDataFailure)...),
		New: s.constructor(func(c *condition, l *bind.Loader) {
			c.listen(l, "battery_topic", batteryType)
			c.sensor = statusSensor{}
		}),
	}
	charging.Senses, limit.Senses, status.Senses = senseCharging, senseLimit, senseStatus
	return []bt.Spec{low, charging, limit, status}
}

// gauge is what has been learnt of one topic's driver. It outlives trees.
type gauge struct {
	battery.Gauge
	in    *inputs.Input
	noted uint64 // the input's count
}

// chargeSensor is what the battery conditions share.
type chargeSensor struct {
	set   *Set
	scale battery.Scale
	// nav2 marks Nav2's test. It takes a battery that shows any charge to be present, as Nav2 does not look at that field.
	nav2 bool
}

// read returns the last message, and a reading whose value is the charge.
// Limits are compared in float32, as the message is: there 0.2 is a little more than in float64.
func (s chargeSensor) read(in *inputs.Input) (battery.State, reading) {
	state, err := battery.Decode(in.Data)
	if err != nil {
		return state, reading{undecodable: err}
	}
	state.Present = state.Present || s.nav2 && (state.Percentage > 0 || state.Voltage > 0)
	g := s.set.gauges[in.Name]
	if g.in != in || g.noted != in.Count {
		g.in, g.noted = in, in.Count
		g.Note(state)
		s.set.gauges[in.Name] = g
	}
	charge, err := g.Charge(state, s.scale)
	if err != nil {
		return state, reading{unusable: err.Error()}
	}
	return state, reading{value: float64(charge)}
}

func (chargeSensor) summary(r reading) string { return fmt.Sprintf("%.0f%%", r.value*100) }

// lowSensor tests the charge, or the voltage, against a limit.
type lowSensor struct {
	chargeSensor
	threshold float64
	resume    float64 // NaN if it is left out, and 0 for no hysteresis
	volts     bool
}

// limits returns the value at which the battery is low, and that at which it no longer is.
func (s *lowSensor) limits() (threshold, resume float64) {
	threshold, resume = s.threshold, s.resume
	if threshold > 1 && !s.volts {
		threshold /= 100
	}
	if math.IsNaN(resume) {
		resume = min(threshold+resumeMargin, 1)
	}
	return float64(float32(threshold)), float64(float32(resume))
}

func (s *lowSensor) criteria() criteria {
	threshold, resume := s.limits()
	on := math.Nextafter(threshold, math.Inf(1)) // the threshold itself is low
	return criteria{subject: [...]any{s.chargeSensor, s.volts}, on: on, off: max(on, resume)}
}

func (s *lowSensor) judge(in *inputs.Input, held bool) reading {
	state, r := s.read(in)
	if s.volts && r.undecodable == nil && state.Present {
		if r = (reading{value: float64(state.Voltage)}); math.IsNaN(r.value) {
			r.unusable = "the voltage is NaN"
		}
	}
	threshold, resume := s.limits()
	if r.holds, r.limit = r.value <= threshold, threshold; held && !r.holds && r.value < resume {
		r.holds, r.limit = true, resume
	}
	return r
}

func (s *lowSensor) explain(r reading) string {
	scale, unit := 100.0, "%"
	if s.volts {
		scale, unit = 1, " V"
	}
	value, limit := apart(float64(float32(r.value*scale)), float64(float32(r.limit*scale)))
	if r.holds {
		return value + unit + " <= " + limit + unit
	}
	return value + unit + " > " + limit + unit
}

func (s *lowSensor) summary(r reading) string {
	if s.volts {
		return fmt.Sprintf("%.1f V", r.value)
	}
	return s.chargeSensor.summary(r)
}

type chargingSensor struct {
	chargeSensor
	node     *bt.Node
	until    float64
	recharge battery.Recharge
}

func (s *chargingSensor) criteria() criteria {
	return criteria{subject: s.chargeSensor, on: math.Inf(1), off: float64(float32(s.until))}
}

func (s *chargingSensor) inherit(old sensor) { s.recharge = old.(*chargingSensor).recharge }

func (s *chargingSensor) judge(in *inputs.Input, _ bool) reading {
	state, r := s.read(in)
	if r.limit = s.until; r.usable() {
		r.holds = s.recharge.Lasts(in.At, state, s.foundLow(in), float32(r.value), float32(s.until))
	}
	return r
}

// foundLow reports whether a CheckBattery on an input holds.
func (s *chargingSensor) foundLow(in *inputs.Input) bool {
	for _, h := range s.set.cohorts[in] {
		if !h.node.IsOpen() && !h.node.BuiltWith(s.node) {
			continue
		}
		for c := range h.lows {
			if c.held(in.At) {
				return true
			}
		}
	}
	return false
}

func (s *chargingSensor) explain(r reading) string {
	if r.holds {
		return fmt.Sprintf("charging: %s of %.0f%%", s.summary(r), r.limit*100)
	}
	return "no charge is being waited for, at " + s.summary(r)
}

// statusSensor goes by the status field alone.
type statusSensor struct{}

func (s statusSensor) criteria() criteria { return limitless(s) }

func (statusSensor) judge(in *inputs.Input, _ bool) reading {
	state, err := battery.Decode(in.Data)
	return reading{holds: state.SaysCharging(), undecodable: err}
}

func (s statusSensor) explain(r reading) string { return "the battery is " + s.summary(r) }

func (statusSensor) summary(r reading) string {
	if r.holds {
		return "charging"
	}
	return "not charging"
}
