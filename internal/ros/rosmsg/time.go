package rosmsg

import (
	"fmt"
	"math"
	"time"
)

const (
	timeType     = "builtin_interfaces/msg/Time"
	durationType = "builtin_interfaces/msg/Duration"
)

// Stamp returns t as a builtin_interfaces/Time. Go's zero time gives the zero
// stamp, and a time that the type cannot hold gives the nearest that it can.
func Stamp(t time.Time) Message { return Span(sinceEpoch(t)) }

func sinceEpoch(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return t.Sub(time.Unix(0, 0))
}

// Span returns d as a builtin_interfaces/Duration, or the nearest that the
// type can hold. Seconds round down, since nanosec is never negative.
func Span(d time.Duration) Message {
	d = min(max(d, math.MinInt32*time.Second), (math.MaxInt32+1)*time.Second-1)
	sec, nanosec := d/time.Second, d%time.Second
	if nanosec < 0 {
		sec, nanosec = sec-1, nanosec+time.Second
	}
	return Message{"sec": int32(sec), "nanosec": uint32(nanosec)}
}

// Time returns the builtin_interfaces/Time at path; "" is m itself. A zero or
// missing stamp is the Unix epoch, where simulated time starts.
func (m Message) Time(path string) time.Time { return time.Unix(0, int64(m.Duration(path))) }

// Duration returns the builtin_interfaces/Duration at path; "" is m itself.
func (m Message) Duration(path string) time.Duration {
	span := m.Sub(path)
	return time.Duration(span.Int("sec"))*time.Second + time.Duration(span.Int("nanosec"))
}

func (t *Type) isTime() bool { return t.Name == timeType || t.Name == durationType }

// fromTime takes a time.Time, a time.Duration or seconds for a Time or Duration.
func (t *Type) fromTime(v any) (Message, error) {
	if !t.isTime() {
		return nil, mismatch("a "+t.Name, v)
	}
	if at, ok := v.(time.Time); ok && t.Name == timeType {
		v = sinceEpoch(at)
	}
	seconds, err := toFloat64(v)
	if _, isBool := v.(bool); err != nil || isBool {
		return nil, mismatch("seconds or a "+t.Name, v)
	}
	if !(seconds >= math.MinInt32 && seconds < math.MaxInt32+1) {
		return nil, fmt.Errorf("%v seconds is out of range for %s", seconds, t.Name)
	}
	if d, exact := v.(time.Duration); exact {
		return Span(d), nil
	}
	whole, fraction := math.Modf(seconds)
	return Span(time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e9))), nil
}

// IsTime reports whether f, or each of its elements, is a Time or a Duration.
func (f *Field) IsTime() bool { return f.Type != nil && f.Type.isTime() }
