package script

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/literal"
	"bt_executor/internal/spelling"
)

var recordType = reflect.TypeFor[map[string]any]()

// Record returns the fields of a record: a map[string]any under any type name, such as a message.
func (v Value) Record() (map[string]any, bool) {
	if fields, ok := v.ref.(map[string]any); ok {
		return fields, true
	}
	m := reflect.ValueOf(v.ref)
	if m.Kind() != reflect.Map || !m.CanConvert(recordType) {
		return nil, false
	}
	return m.Convert(recordType).Interface().(map[string]any), true
}

func (v Value) isRecord() bool {
	_, isMap := v.Record()
	_, isPacked := v.ref.(Packed)
	_, isList := v.Len()
	return isMap || isPacked && !isList
}

// PartValue is ValueOf for a field or an item. A record of just sec and nanosec, which is a
// duration or a stamp, becomes a Double of seconds that keeps those two fields.
func PartValue(x any) Value {
	v := ValueOf(x)
	if v.kind != Other {
		return v
	}
	if fields, _ := v.Record(); len(fields) == 2 {
		sec, isSigned := fields["sec"].(int32)
		nanosec, isUnsigned := fields["nanosec"].(uint32)
		if isSigned && isUnsigned {
			seconds := DoubleValue((time.Duration(sec)*time.Second + time.Duration(nanosec)).Seconds())
			seconds.ref = v.ref
			return seconds
		}
	}
	return v
}

// Exact is Any, except that seconds which were read from a duration or a stamp are that record again,
// and a number that keeps its spelling is a literal.Bare.
func (v Value) Exact() any {
	if v.kind.IsNumber() && v.ref != nil {
		return v.ref
	}
	if _, isPacked := v.ref.(Packed); isPacked {
		return v
	}
	return v.Any()
}

// Field returns a field of a record, and whether v is a record that has it.
func (v Value) Field(name string) (Value, bool) {
	var field Value
	if fields, ok := v.Record(); ok {
		field = PartValue(fields[name])
	} else if p, ok := v.ref.(Packed); ok {
		field = p.Field(int(v.bits), name)
	}
	return field, field.kind != None
}

// noField says why Field found nothing.
func (v Value) noField(name string) error {
	fields, _ := v.Record()
	if !v.isRecord() {
		return fmt.Errorf("%s has no fields, so no %q", v.describe(), name)
	}
	if _, exists := fields[name]; exists {
		return fmt.Errorf("the field %q is empty", name)
	}
	return fmt.Errorf("there is no field %q%s", name, spelling.Hint(name, slices.Sorted(maps.Keys(fields))))
}

// At follows a path such as pose.position.x or poses[2].header.frame_id. The empty path is v itself.
// Text on the way is read as the pose, record or list that it spells.
func (v Value) At(path string) (Value, error) {
	for path != "" {
		if index, rest, closed := strings.Cut(path[1:], "]"); closed && path[0] == '[' {
			number, err := literal.ParseNumber(index)
			i, whole := number.Int()
			if err != nil || !whole {
				return Value{}, fmt.Errorf("the index %.20q is not a whole number", index)
			}
			if v, err = v.index(i); err != nil {
				return Value{}, err
			}
			path = rest
			continue
		}
		path = strings.TrimPrefix(path, ".")
		end := len(path)
		if i := strings.IndexAny(path, ".["); i > 0 {
			end = i
		}
		record, err := v.open(asRecord)
		if err != nil {
			return Value{}, fmt.Errorf("no field %q: %w", path[:end], err)
		}
		field, ok := record.Field(path[:end])
		if !ok {
			return Value{}, record.noField(path[:end])
		}
		v, path = field, path[end:]
	}
	return v, nil
}

// index is Item for an index that may be out of range.
func (v Value) index(i int64) (Value, error) {
	list, err := v.open(asList)
	length, isList := list.Len()
	place, exists := placeOf(i, length)
	switch {
	case err != nil:
		return Value{}, err
	case !isList:
		return Value{}, v.notAList()
	case !exists:
		return Value{}, noItem(i, length)
	}
	return list.Item(place), nil
}
