package bind

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// Outputs are the keys that take the fields of one part.
type Outputs []boundField

// Outputs binds the output ports of a part.
func (l *Loader) Outputs(part string, typ *rosmsg.Type) Outputs { return l.fields(part, typ) }

// Paths lists the fields. It is never nil.
func (list Outputs) Paths() []string {
	paths := make([]string, len(list))
	for i := range list {
		paths[i] = list[i].path
	}
	return paths
}

// Differ reports whether writing m may change a key. A long array is taken to differ, since comparing it would hold up the loop.
func (list Outputs) Differ(m rosmsg.Values) bool {
	return slices.ContainsFunc(list, func(o boundField) bool {
		v := o.value(m)
		return (!o.later || !v.IsNone()) && (long(v.Any()) || !Same(o.cell.Get().Any(), v.Any()))
	})
}

// Hold reports whether the keys have just what writing m would give them, stamps included. With a long array they are taken not to.
func (list Outputs) Hold(m rosmsg.Values) bool {
	return !list.Differ(m) && !slices.ContainsFunc(list, func(o boundField) bool {
		return !reflect.DeepEqual(o.cell.Get().Any(), o.value(m).Any())
	})
}

func long(v any) bool {
	const longest = 200
	if m, ok := v.(rosmsg.Message); ok {
		return slices.ContainsFunc(slices.Collect(maps.Values(m)), long)
	}
	list := reflect.ValueOf(v)
	if list.Kind() != reflect.Slice {
		return false
	}
	nested, _ := v.([]rosmsg.Message)
	return list.Len() > longest || slices.ContainsFunc(nested, func(m rosmsg.Message) bool { return long(m) })
}

// Write copies the fields of m. The key of an array element that m lacks is unset;
// that of a field which the sender's ROS release lacks is left alone.
func (list Outputs) Write(m rosmsg.Values) error { return list.write(m, (*script.Cell).Set) }

// Answer is Write for a result, feedback or a response, which [bt.Answers.Retract] takes back.
func (list Outputs) Answer(m rosmsg.Values) error { return list.write(m, (*script.Cell).SetAnswer) }

func (list Outputs) write(m rosmsg.Values, set func(*script.Cell, bt.Value) error) error {
	for _, o := range list {
		if v := o.value(m); v.IsNone() {
			if !o.later {
				o.cell.Store(v)
			}
		} else if err := set(o.cell, v); err != nil {
			return fmt.Errorf("cannot write {%s}: %w", o.Key, err)
		}
	}
	return nil
}

// Writes counts the writes to all the keys.
func (list Outputs) Writes() (count uint64) {
	for i := range list {
		count += list[i].cell.Version()
	}
	return count
}

// source is a field to be read from messages.
type source struct {
	path  string
	field *rosmsg.Field
}

func (s source) isDuration() bool {
	return s.field.Shape == rosmsg.Single && s.field.Type != nil && s.field.Type.Name == "builtin_interfaces/msg/Duration"
}

// value returns the field as a blackboard holds it. A Duration becomes its seconds.
func (s source) value(m rosmsg.Values) bt.Value {
	v, _ := m.Get(s.path)
	if span, ok := v.(rosmsg.Message); ok && s.isDuration() {
		return script.DoubleValue(span.Duration("").Seconds())
	}
	return script.ValueOf(v)
}
