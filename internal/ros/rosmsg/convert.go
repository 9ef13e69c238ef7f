package rosmsg

import (
	"fmt"
	"reflect"
	"slices"

	"bt_executor/internal/literal"
)

// Convert turns a value from a blackboard into a new value of f's type, as
// Decode would give it. Text is parsed, a number is range-checked, and a
// Message is checked against the type and completed with defaults. A number or
// bool becomes text if f is a string, and seconds if f is a Time or Duration.
// A Pose and a PoseStamped stand for each other, and a Path or a PoseArray for its poses.
func (f *Field) Convert(v any) (any, error) {
	switch v := v.(type) {
	case nil:
		return nil, fmt.Errorf("expected a %s, got no value", f)
	case string:
		return f.Parse(v)
	}
	return f.convert(v, nil)
}

func (f *Field) convert(v any, room *allowance) (any, error) {
	switch text := v.(type) {
	case nil:
		return f.Zero(), nil
	case literal.Bare:
		return f.parse(string(text), room)
	case IfDefined:
		converted, err := f.convert(text.Value, room)
		return IfDefined{converted}, err
	case string:
		if f.Shape != Single || !f.Kind.IsText() {
			return f.parse(text, room)
		}
	}
	switch {
	case f.Shape != Single:
		return f.convertArray(v, room)
	case f.Kind == KindMessage:
		return f.Type.convert(v, room)
	case f.Kind.IsText() && reflect.TypeOf(v).Kind() != reflect.String:
		if x, ok := v.(float64); ok {
			v = literal.FormatFloat(x)
		} else if _, err := toFloat64(v); err == nil {
			v = fmt.Sprint(v)
		}
	}
	return f.scalar(v)
}

func (t *Type) convert(v any, room *allowance) (_ any, err error) {
	if t.IsPose() {
		if v, err = t.asPose(v); err != nil {
			return nil, err
		}
		if text, ok := v.(literal.Bare); ok { // the pose of a record with a header
			return t.parse(string(text), room)
		} else if text, ok := v.(string); ok {
			return t.parse(text, room)
		}
	}
	if t.PoseList() != nil {
		v = t.asPoseList(v)
	}
	in, err := t.message(v)
	if err != nil {
		return nil, err
	}
	out := make(Message, len(t.Fields))
	for _, f := range append(slices.Clip(t.Fields), t.later...) { // which copies only if there are later ones
		if f.owner != t && in[f.Name] == nil {
			continue // so that the message still fits the first layout
		}
		if out[f.Name], err = f.convert(in[f.Name], room); err != nil {
			return nil, inField(f.Name, err)
		}
	}
	return out, nil
}

func (f *Field) convertArray(v any, room *allowance) (any, error) {
	if f.Type.IsPose() {
		v = asPoses(v)
	}
	array, err := f.array(v)
	if err == nil {
		err = room.spend(f, array.Len())
	}
	if err != nil {
		return nil, err
	}
	if f.Kind != KindMessage && primitives[f.Kind].isSlice(v) {
		return clone(v), f.checkText(v)
	}
	values := make([]any, array.Len())
	for i := range values {
		if values[i], err = f.elem.convert(array.Index(i).Interface(), room); err != nil {
			return nil, inElement(i, err)
		}
	}
	if f.Kind == KindMessage {
		return typed[Message](values), nil
	}
	return primitives[f.Kind].collect(values), nil
}
