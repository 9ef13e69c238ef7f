package statefile

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

// value is a blackboard's value, which comes back with the type that it had. No value is null, and a bool, a string,
// an int64 and a list of any values are JSON's own. Anything else is {"TYPE": content}, with a type of the table below:
//
//	{"float64": 1.5}   {"float32[]": [1, "NaN"]}   {"uint8[]": "base64"}   {"message": {"data": {"int32": 7}}}
//
// Text that is not UTF-8 is {"bytes": "base64"}, and a stamp or a duration that is read as a number is {"seconds": value}.
type value struct{ bt.Value }

var types, typeNames = func() (map[string]reflect.Type, map[reflect.Type]string) {
	types, names := map[string]reflect.Type{}, map[reflect.Type]string{}
	for name, sample := range map[string]any{
		"bool": false, "string": "", "bare": literal.Bare(""), "float32": float32(0), "float64": 0.0, "int": 0,
		"int8": int8(0), "int16": int16(0), "int32": int32(0), "int64": int64(0),
		"uint8": uint8(0), "uint16": uint16(0), "uint32": uint32(0), "uint64": uint64(0),
		"record": literal.Record{}, "message": rosmsg.Message{},
	} {
		t := reflect.TypeOf(sample)
		types[name], types[name+"[]"] = t, reflect.SliceOf(t)
		names[t], names[reflect.SliceOf(t)] = name, name+"[]"
	}
	return types, names
}()

func (v value) MarshalJSON() ([]byte, error) {
	stored, err := pack(v.Value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(stored)
}

func (v *value) UnmarshalJSON(data []byte) error {
	var stored any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return err
	}
	x, err := unpack(stored)
	v.Value = script.ValueOf(x)
	return err
}

func pack(x any) (any, error) {
	switch x := x.(type) {
	case nil, bool, int64:
		return x, nil
	case string:
		if !utf8.ValidString(x) {
			return map[string]any{"bytes": []byte(x)}, nil
		}
		return x, nil
	case bt.Value:
		stored, err := pack(x.Exact())
		if _, isRecord := x.Record(); isRecord && x.Kind().IsNumber() {
			stored = map[string]any{"seconds": stored}
		}
		return stored, err
	case []any:
		return each(reflect.ValueOf(x), func(item reflect.Value) (any, error) { return pack(item.Interface()) })
	}
	name := typeNames[reflect.TypeOf(x)]
	if name == "" {
		return nil, fmt.Errorf("a value of the type %T cannot be stored", x)
	}
	stored, err := content(reflect.ValueOf(x))
	return map[string]any{name: stored}, err
}

// content is pack for a value whose type is known.
func content(v reflect.Value) (any, error) {
	switch {
	case v.CanFloat():
		text := strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return text, nil
		}
		return json.Number(text), nil
	case v.Kind() == reflect.String:
		return pack(v.String())
	case v.Kind() == reflect.Slice && v.Type() != types["uint8[]"]:
		return each(v, content)
	case v.Kind() == reflect.Map:
		fields := make(map[string]any, v.Len())
		for name, field := range v.Seq2() {
			var err error
			if fields[name.String()], err = pack(field.Interface()); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return v.Interface(), nil
}

func each(list reflect.Value, f func(reflect.Value) (any, error)) (_ []any, err error) {
	items := make([]any, list.Len())
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = f(list.Index(i))
	}
	return items, err
}

func unpack(stored any) (any, error) {
	switch s := stored.(type) {
	case json.Number:
		return s.Int64()
	case []any:
		return each(reflect.ValueOf(s), func(item reflect.Value) (any, error) { return unpack(item.Interface()) })
	case map[string]any:
		for name, inner := range s {
			switch t := types[name]; {
			case name == "seconds":
				record, err := unpack(inner)
				return script.PartValue(record), err
			case name == "bytes":
				text, err := base64.StdEncoding.DecodeString(fmt.Sprint(inner))
				return string(text), err
			case t != nil:
				v := reflect.New(t).Elem()
				err := fill(v, inner)
				return v.Interface(), err
			}
		}
		return nil, fmt.Errorf("a value has no known type: %.60v", s)
	}
	return stored, nil
}

// fill undoes content.
func fill(v reflect.Value, stored any) (err error) {
	items, isList := stored.([]any)
	fields, isMap := stored.(map[string]any)
	switch {
	case v.CanFloat():
		var f float64
		f, err = strconv.ParseFloat(fmt.Sprint(stored), v.Type().Bits())
		v.SetFloat(f)
	case v.Kind() == reflect.String:
		stored, err = unpack(stored)
		v.SetString(fmt.Sprint(stored))
	case v.Kind() == reflect.Slice && isList:
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i := 0; i < len(items) && err == nil; i++ {
			err = fill(v.Index(i), items[i])
		}
	case v.Kind() == reflect.Map && isMap:
		for name := range fields {
			if fields[name], err = unpack(fields[name]); err != nil {
				return err
			}
		}
		v.Set(reflect.ValueOf(fields).Convert(v.Type()))
	default: // a whole number, a bool or bytes
		text, _ := json.Marshal(stored) // it has just been read
		err = json.Unmarshal(text, v.Addr().Interface())
	}
	return err
}
