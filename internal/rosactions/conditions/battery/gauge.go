// Package battery reads a battery's messages over time: the scale that its driver counts in, and whether it is
// being recharged. It has no I/O and no clock, and may import rosmsg.
package battery

import (
	"errors"
	"fmt"
	"math"

	"bt_executor/internal/ros/rosmsg"
)

// Scale is what a driver's percentage counts to.
type Scale string

// The scales. BatteryState prescribes Fraction, but many drivers count in Percent.
const (
	Auto     Scale = "auto"
	Fraction Scale = "fraction"
	Percent  Scale = "percent"
)

const (
	// overfull is the most that a full battery reads, since drivers that go by voltage overshoot.
	overfull = 1.2
	// drift is the most that the charge changes between two messages.
	drift = 0.05
)

// The values of power_supply_status that matter here.
const (
	statusUnknown  = 0
	StatusCharging = 1
	StatusFull     = 4
)

// State is a sensor_msgs/BatteryState.
type State struct {
	Voltage, Percentage float32
	Present             bool
	status              uint8
	share               float32 // of its capacity that it holds; NaN if the driver does not measure both
}

// SaysCharging reports whether the status is CHARGING.
func (s State) SaysCharging() bool { return s.status == StatusCharging }

// Decode reads a serialized BatteryState.
func Decode(data []byte) (s State, err error) {
	r := rosmsg.NewReader(data)
	r.Header()
	s.Voltage = r.Float32()
	_, _, charge, capacity, _ := r.Float32(), r.Float32(), r.Float32(), r.Float32(), r.Float32() // from temperature on
	s.share = charge / capacity
	s.Percentage, s.status, _, _, s.Present = r.Float32(), r.Uint8(), r.Uint8(), r.Uint8(), r.Bool()
	return s, r.Err()
}

// Gauge learns one driver's scale. The zero value is ready.
type Gauge struct {
	last   float32 // the latest percentage that made sense; 0 for none
	before float32 // the one before the first that showed Percent, if that was a leap
	proofs int     // how many have shown Percent
}

// Note takes the driver's next message.
func (g *Gauge) Note(s State) {
	switch p := s.Percentage; {
	case !s.Present || !(p >= 0 && p <= 100*overfull):
		return
	case p > overfull, p > drift && s.share > 0 && math.Abs(float64(100*s.share/p-1)) < 0.5:
		if g.proofs++; g.proofs == 1 && p-g.last > 100*drift {
			g.before = g.last
		}
	case g.proofs == 1 && g.before > 0 && math.Abs(float64(p-g.before)) < drift:
		g.proofs, g.before = 0, 0 // one wild sample among fractions
	}
	g.last = s.Percentage
}

// Charge returns the charge that a message tells, from 0 to 1, or else why it tells none.
func (g *Gauge) Charge(s State, scale Scale) (float32, error) {
	full := float32(1)
	if scale == Percent || scale == Auto && g.proofs > 0 {
		full = 100
	}
	switch charge := s.Percentage / full; {
	case !s.Present:
		return 0, errors.New("present is false, so the charge is not known")
	case math.IsNaN(float64(charge)):
		return 0, errors.New("the percentage is NaN, so the charge is not known")
	case charge < 0 || charge > overfull:
		return 0, fmt.Errorf("the percentage is %v, which is not between 0 and %v", s.Percentage, full)
	default:
		return min(charge, 1), nil
	}
}
