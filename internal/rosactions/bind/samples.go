package bind

import (
	"math"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// SampleExpression adds, by field, the [script.Program.Samples] of a port's expression, and returns what tests it on such values.
// That is nil if there are none. A port that is left out is always true.
func SampleExpression(e *bt.Element, port string, typ *rosmsg.Type, samples map[string][]bt.Value) func(values map[string]bt.Value) (bool, error) {
	if _, bound := e.Binding(port); !bound {
		return func(map[string]bt.Value) (bool, error) { return true, nil }
	}
	program, ok := bt.Literal[*script.Program](e, port)
	if !ok {
		return nil
	}
	cells, fields := map[string]*script.Cell{}, map[string]*rosmsg.Field{}
	found, ok := program.Samples(func(name string) (bt.Value, script.Kind) {
		field, constant, _ := lookUp(e, typ, script.Path{Root: rootOf(name), Text: name})
		if b, isVar := outside(e, name); isVar && b.Key == "" && !strings.Contains(name, ".") {
			constant = b.Text
		}
		cells[name], fields[name] = &script.Cell{}, field
		switch cells[name].Store(script.ValueOf(constant)); {
		case field == nil || field.Type != nil:
			return cells[name].Get(), script.Other
		case field.Kind.IsText():
			return bt.Value{}, script.String
		}
		return bt.Value{}, script.Double
	})
	if !ok {
		return nil
	}
	for name, values := range found {
		for _, v := range values {
			samples[name] = append(samples[name], nearest(fields[name], v)...)
		}
		samples[name] = append(samples[name], script.ValueOf(fields[name].Zero())) // the limits may all be out of its range
	}
	bound := program.BindPaths(func(string) *script.Cell { return &script.Cell{} }, cells)
	return func(values map[string]bt.Value) (bool, error) {
		for name := range found {
			cells[name].Store(values[name])
		}
		return bound.Test()
	}
}

// nearest returns the values that a field can hold on either side of v.
func nearest(f *rosmsg.Field, v bt.Value) (values []bt.Value) {
	x, _ := v.AsDouble()
	switch {
	case f.Kind.IsText(), f.Kind == rosmsg.KindFloat64:
		return []bt.Value{v}
	case f.Kind == rosmsg.KindBool:
		return []bt.Value{script.BoolValue(false), script.BoolValue(true)}
	case f.Kind == rosmsg.KindFloat32:
		near, inf := float32(x), float32(math.Inf(1))
		return []bt.Value{script.Float32Value(near), script.Float32Value(math.Nextafter32(near, inf)), script.Float32Value(math.Nextafter32(near, -inf))}
	case math.IsNaN(x):
		return nil
	}
	for _, whole := range []int64{int64(math.Floor(x)), int64(math.Ceil(x))} {
		if _, err := f.Convert(whole); err == nil {
			values = append(values, script.IntValue(whole))
		}
	}
	return values
}
