package bind

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// finiteness says which of a value's numbers must be neither NaN nor infinite. Those of sensor_msgs never
// must, since there they mean unknown and out of range (REP 117), nor those whose default is not finite.
type finiteness uint8

const (
	finiteNone     finiteness = iota
	finiteGeometry            // positions, orientations and velocities
	finiteNumbers
)

// ruleFor returns the rule for the value of a port. A topic may carry readings, so there a number that
// is written out, or that is part of an array or a message in a key, is taken to be meant.
func ruleFor(whole *rosmsg.Type, b bt.Binding, v bt.Value) finiteness {
	if isSensors(whole) {
		return finiteNone
	}
	if part, _, _ := strings.Cut(b.Name, "."); part == "message" && (b.Key == "" || v.Kind() == script.Other) {
		return finiteGeometry
	}
	return finiteNumbers
}

// convert is Field.Convert for the value of a port.
func convert(f *rosmsg.Field, v any, rule finiteness) (any, error) {
	converted, err := f.Convert(v)
	if err != nil {
		return nil, err
	}
	if path, x := rule.breach(f, converted); !isFinite(x) {
		return nil, fmt.Errorf("%s is %v, which is not a finite number", strings.TrimPrefix(f.Name+path, "."), x)
	}
	return converted, nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func isSensors(t *rosmsg.Type) bool { return strings.HasPrefix(t.Name, sensorPackage) }

// breach returns the first number that breaks the rule, with its path below f, or else 0.
func (rule finiteness) breach(f *rosmsg.Field, v any) (path string, x float64) {
	switch v := v.(type) {
	case rosmsg.Message:
		for _, inner := range f.Type.Fields {
			if path, x = rule.breach(inner, v[inner.Name]); !isFinite(x) && !isSensors(f.Type) {
				return "." + inner.Name + path, x
			}
		}
	case []rosmsg.Message, []float32, []float64:
		if f.Type == nil && !rule.covers(f) {
			break
		}
		for i, items := 0, reflect.ValueOf(v); i < items.Len(); i++ {
			if path, x = rule.breach(f.Elem(), items.Index(i).Interface()); !isFinite(x) {
				return fmt.Sprintf(".%d%s", i, path), x
			}
		}
	case float32, float64:
		if x = reflect.ValueOf(v).Float(); !isFinite(x) && rule.covers(f) && isFinite(reflect.ValueOf(f.Zero()).Float()) {
			return "", x
		}
	}
	return "", 0
}

func (rule finiteness) covers(f *rosmsg.Field) bool {
	if rule == finiteGeometry {
		return strings.HasPrefix(f.Owner().Name, geometryPackage) && f.Name != "covariance"
	}
	return rule == finiteNumbers && !isSensors(f.Owner())
}
