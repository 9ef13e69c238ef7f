package leaf

import (
	"math"

	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions/function"
)

// Pose is a place, in metres and radians. A port reads it from x;y;yaw, a Pose or a PoseStamped,
// and a goal takes it for either message.
type Pose struct {
	X, Y, Yaw float64
	Frame     string // "" if it names none; a goal then takes it to be in map

	Z, Roll, Pitch float64
	Stamp          float64 // seconds since 1970; 0 means the latest
}

// DistanceTo returns the straight distance to a pose in the same frame.
func (p Pose) DistanceTo(other Pose) float64 {
	return math.Hypot(math.Hypot(p.X-other.X, p.Y-other.Y), p.Z-other.Z)
}

// Message is a ROS message, or any other record, by the names of its fields. To write one, leave out those that have their
// defaults, and give a time.Duration or a [Pose] as it is. Its methods take a path such as poses[0].header.frame_id,
// and return zero if there is no such value.
type Message map[string]any

func (m Message) at(path string) script.Value {
	v, _ := script.ValueOf(m).At(path)
	return v
}

// Float returns a number, or the seconds of a duration or a stamp.
func (m Message) Float(path string) float64 { return orZero(m.at(path).AsDouble()) }

// Int returns a whole number.
func (m Message) Int(path string) int64 { return orZero(m.at(path).AsInt()) }

// Bool returns a flag.
func (m Message) Bool(path string) bool { return orZero(m.at(path).AsBool()) }

// Text returns a string.
func (m Message) Text(path string) string { return orZero(m.at(path).AsString()) }

// Pose returns a Pose or a PoseStamped.
func (m Message) Pose(path string) Pose { return Pose(orZero(function.PoseOf(m.at(path)))) }

// List returns an array of messages.
func (m Message) List(path string) (items []Message) {
	list := m.at(path)
	length, _ := list.Len()
	for i := range length {
		fields, _ := list.Item(i).Record()
		items = append(items, fields)
	}
	return items
}

func orZero[T any](value T, err error) (zero T) {
	if err != nil {
		return zero
	}
	return value
}
