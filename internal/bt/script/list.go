package script

import (
	"errors"
	"fmt"
	"reflect"
)

// growing is a list that [Value.Append] made. Lists that grew out of each other share one
// array, in which each place is written once: the first that is still nil is free.
// Its Value's bits are its size, or 0 if that has not been counted.
type growing []any

// ListValue returns a list of the items, none of which may be none. Its Any is a []any.
func ListValue(items ...Value) Value {
	list := make(growing, len(items))
	for i, item := range items {
		list[i] = item.Exact()
	}
	return Value{kind: Other, ref: list}
}

// Len returns the number of items in a list, which is any Go slice, and whether v is one.
func (v Value) Len() (int, bool) {
	if list := reflect.ValueOf(v.ref); list.Kind() == reflect.Slice {
		return list.Len(), true
	}
	if p, ok := v.ref.(Packed); ok {
		return p.Len(int(v.bits))
	}
	return 0, false
}

// Item returns an item of a list, counted from 0. It panics unless i is below Len.
func (v Value) Item(i int) Value {
	switch list := v.ref.(type) {
	case growing:
		return PartValue(list[i])
	case []any:
		return PartValue(list[i])
	case []Value:
		return list[i]
	case []string:
		return Value{kind: String, ref: &list[i]} // a pointer needs no allocation
	case []float32:
		return Float32Value(list[i])
	case Packed:
		return list.Item(int(v.bits), i)
	}
	switch item := reflect.ValueOf(v.ref).Index(i); {
	case item.CanInt():
		return IntValue(item.Int())
	case item.CanUint():
		return unsignedValue(item.Uint())
	case item.CanFloat():
		return DoubleValue(item.Float())
	case item.Kind() == reflect.Bool:
		return BoolValue(item.Bool())
	default:
		return PartValue(item.Interface())
	}
}

// Append returns a list with one more item, and leaves v as it is. Building a list so takes
// linear time. Only one goroutine may append to a list and to those that grew out of it.
func (v Value) Append(item Value) (Value, error) {
	n, isList := v.Len()
	list, grown := v.ref.(growing)
	size := int(v.bits)
	if !grown || size == 0 {
		size = max(n, sizeOf(v.Exact()))
	}
	switch size += 1 + sizeOf(item.Exact()); {
	case !isList:
		return Value{}, v.notAList()
	case item.kind == None:
		return Value{}, fmt.Errorf("%s cannot be an item", item.describe())
	case size > MaxListLength:
		return Value{}, fmt.Errorf("the list would have more than %d items, which is the limit", MaxListLength)
	}
	if cap(list) <= n || list[:n+1][n] != nil {
		list = make(growing, n, 2*n+1)
		for i := range list {
			list[i] = v.Item(i).Exact()
		}
	}
	return Value{kind: Other, bits: uint64(size), ref: append(list, item.Exact())}, nil
}

// Shared returns v in a form that another goroutine may append to.
func (v Value) Shared() Value {
	if _, grown := v.ref.(growing); grown {
		return ValueOf(v.Any())
	}
	return v
}

// sizeOf counts the items of a list that a script may have built, with those of such lists within it.
func sizeOf(x any) int {
	list, _ := x.([]any)
	size := len(list)
	for _, item := range list {
		size += sizeOf(item)
	}
	return size
}

// placeOf returns the item that an index means, and whether the list has it. -1 is the last.
func placeOf(index int64, length int) (int, bool) {
	if index < 0 {
		index += int64(length)
	}
	return int(index), index >= 0 && index < int64(length)
}

func noItem(index int64, length int) error {
	if length == 0 {
		return errors.New("the list is empty")
	}
	return fmt.Errorf("there is no item [%d]: the list has [0] to [%d]", index, length-1)
}

func (v Value) notAList() error { return fmt.Errorf("%s is not a list", v.describe()) }
