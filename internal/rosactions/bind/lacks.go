package bind

import (
	"slices"

	"bt_executor/internal/ros/rosmsg"
)

// Lacks reports whether the key for one of some fields has no value, or holds a message with nothing in it, not even a frame.
func (d *Draft) Lacks(fields []string) bool {
	return slices.ContainsFunc(d.fields, func(f boundField) bool {
		value := f.cell.Get()
		switch {
		case f.Key == "" || !slices.Contains(fields, f.path):
			return false
		case value.IsNone():
			return true
		case f.field.Type == nil || f.field.Shape != rosmsg.Single || hasItems(d.Message.Sub(f.path)):
			return false
		}
		given, err := convert(f.field, valueFor(f.field, value), ruleFor(d.typ, f.Binding, value))
		return err == nil && Same(given, f.field.Type.Zero())
	})
}

// hasItems spares a long path a second conversion.
func hasItems(m rosmsg.Message) bool {
	for name := range m {
		if len(m.List(name)) > 0 {
			return true
		}
	}
	return false
}
