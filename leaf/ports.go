package leaf

import (
	"fmt"
	"reflect"
	"time"

	"bt_executor/internal/rosactions/function"
)

// This file reads the tags of a struct, and moves values in and out of it.

type ports struct{ inputs, outputs []field }

type field struct {
	port  string
	index []int
}

// portsOf adds them to a declaration, or else its flaw.
func portsOf[P any](f *function.Function) (p ports) {
	t := reflect.TypeFor[P]()
	if t.Kind() != reflect.Struct {
		f.Flaw = fmt.Errorf("the ports of %s must be a struct, not a %v", f.Name, t)
		return p
	}
	for _, sf := range reflect.VisibleFields(t) {
		in, isIn := sf.Tag.Lookup("in")
		out, isOut := sf.Tag.Lookup("out")
		port := function.Port{Doc: sf.Tag.Get("doc"), Type: typeName(sf.Type)}
		_, unreachable := reflect.Zero(t).FieldByIndexErr(sf.Index)
		switch {
		case !isIn && !isOut && sf.Tag != "" && sf.IsExported() && !hasOtherUse(sf.Tag):
			f.Flaw = fmt.Errorf(`the field %s of %s has a tag but is no port; write in:"NAME" or out:"NAME"`, sf.Name, f.Name)
		case !isIn && !isOut:
		case !sf.IsExported() || unreachable != nil:
			f.Flaw = fmt.Errorf("the field %s of %s must start with a capital letter, and not be behind a pointer", sf.Name, f.Name)
		case port.Type == "":
			f.Flaw = fmt.Errorf("the field %s of %s is a %v; use a bool, a number, a string, a time.Duration, a leaf.Pose, a leaf.Message, or a slice of those", sf.Name, f.Name, sf.Type)
		}
		if port.Name = out; isOut {
			f.Outputs, p.outputs = append(f.Outputs, port), append(p.outputs, field{out, sf.Index})
		}
		if port.Name = in; isIn {
			port.Default, port.Optional = sf.Tag.Lookup("default")
			port.Tolerant = sf.Type.Kind() == reflect.Pointer
			port.Optional = port.Optional || port.Tolerant
			f.Inputs, p.inputs = append(f.Inputs, port), append(p.inputs, field{in, sf.Index})
		}
	}
	return p
}

func hasOtherUse(tag reflect.StructTag) bool { return tag.Get("json") != "" || tag.Get("yaml") != "" }

var typeNames = map[reflect.Type]string{
	reflect.TypeFor[time.Duration](): "seconds", reflect.TypeFor[Pose](): "pose", reflect.TypeFor[[]byte](): "bytes",
	reflect.TypeFor[Message](): "record", reflect.TypeFor[map[string]any](): "record", reflect.TypeFor[any](): "any",
}

// typeName returns "" for a type that no port has.
func typeName(t reflect.Type) string {
	switch v := reflect.Zero(t); {
	case typeNames[t] != "":
		return typeNames[t]
	case v.CanInt(), v.CanUint():
		return "int"
	case v.CanFloat():
		return "double"
	case t.Kind() == reflect.Bool, t.Kind() == reflect.String:
		return t.Kind().String()
	case t.Kind() == reflect.Pointer && t.Elem() != t:
		return typeName(t.Elem())
	case t.Kind() == reflect.Slice && t.Elem() != t && typeName(t.Elem()) != "":
		return typeName(t.Elem()) + "[]"
	}
	return ""
}

func (p ports) fill(target any, inputs []any) error {
	for i, f := range p.inputs {
		if err := set(reflect.ValueOf(target).Elem().FieldByIndex(f.index), inputs[i]); err != nil {
			return fmt.Errorf("port %q: %w", f.port, err)
		}
	}
	return nil
}

// set takes a value of the port's type.
func set(v reflect.Value, x any) (err error) {
	whole, isWhole := x.(int64)
	switch items, isList := x.([]any); {
	case x == nil:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return set(v.Elem(), x)
	case typeNames[v.Type()] == "seconds":
		v.SetInt(int64(function.Duration(x.(float64))))
	case isList && v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i := 0; i < len(items) && err == nil; i++ {
			err = set(v.Index(i), items[i])
		}
	case isWhole && (v.CanInt() && v.OverflowInt(whole) || v.CanUint() && (whole < 0 || v.OverflowUint(uint64(whole)))):
		return fmt.Errorf("%d is out of range for %v", whole, v.Type())
	default:
		v.Set(reflect.ValueOf(x).Convert(v.Type()))
	}
	return err
}

func (p ports) read(source any) map[string]any {
	outputs := make(map[string]any, len(p.outputs))
	for _, f := range p.outputs {
		outputs[f.port] = reflect.ValueOf(source).Elem().FieldByIndex(f.index).Interface()
	}
	return outputs
}
