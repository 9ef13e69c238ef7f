package script

import (
	"fmt"
	"reflect"
)

// MaxListLength is the most items that a list may get by appending.
const MaxListLength = 100_000

// growing is a list that [Value.Append] made. Lists that grew out of each other share one
// array, in which each place is written once: the first that is still nil is free.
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
	return 0, false
}

// Item returns an item of a list, counted from 0. It panics unless i is below Len.
func (v Value) Item(i int) Value {
	switch list := v.ref.(type) {
	case growing:
		return partValue(list[i])
	case []any:
		return partValue(list[i])
	case []Value:
		return list[i]
	case []string:
		return Value{kind: String, ref: &list[i]} // a pointer needs no allocation
	case []float32:
		return widen(list[i])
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
		return partValue(item.Interface())
	}
}

// Append returns a list with one more item, and leaves v as it is. Building a list so takes
// linear time. Only one goroutine may append to a list and to those that grew out of it.
func (v Value) Append(item Value) (Value, error) {
	n, isList := v.Len()
	switch {
	case !isList:
		return Value{}, fmt.Errorf("%s is not a list", v.describe())
	case item.kind == None:
		return Value{}, fmt.Errorf("%s cannot be an item", item.describe())
	case n >= MaxListLength:
		return Value{}, fmt.Errorf("the list would have more than %d items, which is the limit", MaxListLength)
	}
	list, _ := v.ref.(growing)
	if cap(list) <= n || list[:n+1][n] != nil {
		list = make(growing, n, 2*n+1)
		for i := range list {
			list[i] = v.Item(i).Exact()
		}
	}
	return Value{kind: Other, ref: append(list, item.Exact())}, nil
}
