package conditions

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/battery"
)

// This file has the trait Senses of each condition.

type (
	values  = map[string]bt.Value
	samples = map[string][]bt.Value
)

// What a sensor may make of a message.
var (
	yes, no  = bt.Only(bt.Success), bt.Only(bt.Failure)
	either   = yes | no
	unusable = bt.Results(0)
)

var truths = []bt.Value{script.BoolValue(true), script.BoolValue(false)}

func verdictOf(holds bool) bt.Results { return bt.Only(bt.SuccessIf(holds)) }

func number(v bt.Value) float64 {
	f, _ := v.AsDouble()
	return f
}

func numbers(all ...float64) (list []bt.Value) {
	for _, f := range all {
		list = append(list, script.DoubleValue(f))
	}
	return list
}

// literals reads an element's ports, and notes whether one is a key.
type literals struct {
	*bt.Element
	unknown bool
}

// literal is Literal, with a value for a port that is left out.
func literal[T any](l *literals, port string, fallback T) T {
	if _, bound := l.Binding(port); !bound {
		return fallback
	}
	value, ok := bt.Literal[T](l.Element, port)
	l.unknown = l.unknown || !ok
	return value
}

// sensing makes a Sense from what a sensor does and the ports of dataPorts.
type sensing struct {
	literals
	bt.Sense
	onNoData noData
}

func newSensing(e *bt.Element, kind, topicPort string) *sensing {
	s := &sensing{literals: literals{Element: e}}
	s.Test, s.Keys = e.Written(topicPort)
	s.Test = kind + " " + s.Test
	s.Topic, s.onNoData = literal(&s.literals, topicPort, ""), literal(&s.literals, "on_no_data", noDataLast)
	s.Hold, s.MaxAge = literal(&s.literals, "hold", time.Duration(0)), literal(&s.literals, "max_age", time.Duration(0))
	return s
}

// done is told whether the sensor goes by more than the last message. A leaf takes up a key's new value only when it is
// ticked or a message comes, so of two that remember, one may have been through a value that the other has missed.
func (s *sensing) done(remembers bool) bt.Sense {
	if _, holdKnown := bt.Literal[time.Duration](s.Element, "hold"); len(s.Keys) > 0 && (remembers || !holdKnown || s.Hold > 0 || s.onNoData == noDataLast) {
		s.Test = ""
	}
	if s.unknown {
		s.Answers, s.Witness = bt.Probe{}, bt.Probe{}
	}
	return s.Sense
}

// answers takes a sensor's verdicts on the last message, and on the last usable one.
// An input is one subscription. Two to one topic have nothing in common, since a tick may come between their copies of a message.
func (s *sensing) answers(input string, quantities samples, latest, last func(values) bt.Results) {
	const never = math.MaxInt64 // no message has come that can be decoded
	age := "the age of " + input
	quantities = maps.Clone(quantities)
	quantities[age] = []bt.Value{script.IntValue(0), script.IntValue(int64(s.MaxAge)), script.IntValue(never)}
	s.Answers = bt.Probe{Samples: quantities, Results: func(v values) (verdict bt.Results) {
		if since, _ := v[age].AsInt(); since != never && (s.MaxAge == 0 || since < int64(s.MaxAge) || s.onNoData == noDataLast) {
			verdict = latest(v)
		}
		switch {
		case verdict == unusable && s.onNoData != noDataLast:
			return verdictOf(s.onNoData == noDataSuccess)
		case verdict == unusable:
			verdict = last(v)
		}
		if s.Hold > 0 {
			verdict |= no
		}
		return verdict
	}}
}

func (s *sensing) witness(fields samples, judge func(values) bt.Results) {
	s.Witness = bt.Probe{Samples: fields, Results: func(v values) bt.Results {
		if verdict := judge(v); verdict != unusable || s.onNoData == noDataLast {
			return cmp.Or(verdict, either)
		}
		return verdictOf(s.onNoData == noDataSuccess)
	}}
}

func anything(values) bt.Results { return either }

func senseStop(e *bt.Element) bt.Sense {
	s := newSensing(e, "emergency", "topic")
	stop := func(v values) bt.Results { return verdictOf(number(v["the stop"]) != 0) }
	s.answers("the stop", samples{"the stop": truths}, stop, stop)
	s.witness(samples{"data": truths}, func(v values) bt.Results { return verdictOf(number(v["data"]) != 0) })
	return s.done(false)
}

func senseExpression(e *bt.Element, types *rosmsg.Registry) bt.Sense {
	s, fields := newSensing(e, "expression", "topic"), samples{}
	for _, port := range []string{"expression", "valid_if"} {
		if program := literal[*script.Program](&s.literals, port, nil); program != nil {
			s.Keys = append(s.Keys, slices.DeleteFunc(slices.Clone(program.Reads()), func(name string) bool { return !strings.HasPrefix(name, "@") })...)
		} else if b, _ := e.Binding(port); b.Key != "" {
			s.Test = "" // it may read any key
		}
	}
	typ, err := types.Message(literal(&s.literals, "type", ""))
	if err != nil {
		return s.done(false)
	}
	test, valid := bind.SampleExpression(e, "expression", typ, fields), bind.SampleExpression(e, "valid_if", typ, fields)
	if test == nil || valid == nil {
		return s.done(false)
	}
	judge := func(v values) bt.Results {
		isValid, _ := valid(v)
		if holds, err := test(v); isValid && err == nil {
			return verdictOf(holds)
		}
		return unusable
	}
	quantities := maps.Clone(fields)
	if typ.Name == batteryType { // the battery conditions can read a message whose end is wrong
		quantities["it is whole"] = truths
	}
	s.answers(typ.Name, quantities, func(v values) bt.Results {
		if typ.Name == batteryType && number(v["it is whole"]) == 0 {
			return unusable
		}
		return judge(v)
	}, anything)
	s.witness(fields, judge)
	return s.done(false)
}

func senseLow(e *bt.Element) bt.Sense {
	s := newSensing(e, "low", "topic")
	s.low(&lowSensor{threshold: literal(&s.literals, "threshold", 0.0), resume: literal(&s.literals, "resume", math.NaN())})
	return s.done(true)
}

func senseLimit(e *bt.Element) bt.Sense {
	s := newSensing(e, "limit", "battery_topic")
	s.low(&lowSensor{chargeSensor: chargeSensor{nav2: true}, threshold: literal(&s.literals, "min_battery", 0.0), volts: literal(&s.literals, "is_voltage", false)})
	return s.done(false)
}

// low goes by the last usable value, which is the same only for sensors with one subject.
func (s *sensing) low(sensor *lowSensor) {
	sensor.scale = literal(&s.literals, scalePort.Name, battery.Auto)
	limits, inf := sensor.criteria(), math.Inf(1)
	judge := func(value float64) bt.Results { return verdictOf(value < limits.on) | verdictOf(value < limits.off) }
	value := fmt.Sprint("the last value for ", limits.subject)
	usable, last := value+" is new", func(v values) bt.Results { return judge(number(v[value])) }
	s.answers(batteryType, samples{usable: truths, value: numbers(math.Nextafter(limits.on, -inf), limits.on, math.Nextafter(limits.off, -inf), limits.off)},
		func(v values) bt.Results {
			if number(v[usable]) == 0 {
				return unusable
			}
			return last(v)
		}, last)

	threshold, _ := sensor.limits()
	threshold = number(script.Float32Value(float32(threshold)))
	if sensor.volts {
		s.witness(samples{"voltage": numbers(threshold+1, threshold)}, func(v values) bt.Results {
			if volts := number(v["voltage"]); isPresent(v) && !math.IsNaN(volts) {
				return judge(float64(float32(volts)))
			}
			return either
		})
		return
	}
	s.witnessCharge(sensor.scale, []float64{1, threshold / 2, threshold, limits.off}, func(charge float32, _ values) bt.Results { return judge(float64(charge)) })
}

// isPresent is true unless a scenario says otherwise.
func isPresent(v values) bool { return v["present"].IsNone() || number(v["present"]) != 0 }

func (s *sensing) witnessCharge(scale battery.Scale, charges []float64, judge func(charge float32, v values) bt.Results) {
	var percentages []bt.Value
	for _, charge := range charges {
		if scale == battery.Percent {
			charge *= 100
		}
		percentages = append(percentages, script.Float32Value(float32(charge)))
	}
	s.witness(samples{"percentage": percentages}, func(v values) bt.Results {
		charge, err := new(battery.Gauge).Charge(battery.State{Present: isPresent(v), Percentage: float32(number(v["percentage"]))}, scale)
		if err != nil {
			return either
		}
		return judge(charge, v)
	})
}

const statusField = "power_supply_status"

// senseCharging agrees with no other, since it goes by the CheckBattery leaves that have heard a message before it has.
func senseCharging(e *bt.Element) bt.Sense {
	s := newSensing(e, "", "topic")
	until := literal(&s.literals, "until", 0.0)
	s.witnessCharge(literal(&s.literals, scalePort.Name, battery.Auto), []float64{1}, func(charge float32, v values) bt.Results {
		return no | verdictOf(charge < float32(until) && number(v[statusField]) != battery.StatusFull)
	})
	s.Test, s.Witness.Samples[statusField] = "", numbers(0, battery.StatusFull)
	return s.done(true)
}

func senseStatus(e *bt.Element) bt.Sense {
	s := newSensing(e, "status", "battery_topic")
	fields := samples{statusField: {script.IntValue(battery.StatusCharging - 1), script.IntValue(battery.StatusCharging), script.IntValue(battery.StatusCharging + 1)}}
	judge := func(v values) bt.Results { return verdictOf(number(v[statusField]) == battery.StatusCharging) }
	s.answers(batteryType, fields, judge, anything)
	s.witness(fields, judge)
	return s.done(false)
}

// senseObstacle agrees with no other. When a goal is sent, a leaf that is ticked judges the last scan again, so even two
// that are written alike may remember different things. Its witness is one thing straight ahead of a robot that stands.
func senseObstacle(e *bt.Element) bt.Sense {
	const far = 100
	s := newSensing(e, "", "topic")
	distance, radius := literal(&s.literals, "distance", 0.0), literal(&s.literals, "radius", defaultRadius)
	gone := max(distance, literal(&s.literals, "clear_distance", distance+clearMargin)) + radius
	plain := !slices.ContainsFunc(e.Bindings, func(b bt.Binding) bool { return b.Name == "footprint" || b.Name == "mask" || b.Name == "scan_yaw" })
	s.witness(samples{"nearest": numbers(far, (radius+distance)/2, distance*0.99)}, func(v values) bt.Results {
		switch nearest := number(v["nearest"]); {
		case nearest >= max(far, gone), plain && nearest > gone:
			return no
		case plain && radius < nearest && nearest < distance:
			return yes
		}
		return either
	})
	s.Test = ""
	return s.done(true)
}
