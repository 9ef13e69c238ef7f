package bt

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
)

// List is a value that a loop can go over. To make one of a list or a message takes the same time however long that is.
type List struct {
	items Value
	frame string // of the message that the items came in
}

// ListType is the type of a port that yields a [List].
var ListType = NewType("list", ListOf)

// ListOf takes a list, text that spells one, or a record with just one list among its fields, such as a Path.
func ListOf(v Value) (List, error) {
	if _, isList := v.Len(); isList {
		return List{items: v}, nil
	}
	if v.Kind() != script.Other {
		if literal.IsRecord(v.String()) {
			parsed, _ := literal.Parse(v.String())
			if record, _ := parsed.(literal.Record); record["poses"] != nil { // such as {header: {frame_id: odom}, poses: [...]}
				return ListOf(script.ValueOf(record))
			}
		}
		items, err := literal.ParseList(v.String())
		if i := slices.IndexFunc(items, func(item any) bool { return item == nil }); i >= 0 {
			err = fmt.Errorf("item %d of the list is empty", i+1)
		}
		return List{items: script.ValueOf(items)}, err
	}
	var lists []string
	fields, _ := v.Record()
	for name, field := range fields {
		if _, isList := script.ValueOf(field).Len(); isList {
			lists = append(lists, name)
		}
	}
	if slices.Sort(lists); len(lists) > 1 {
		return List{}, fmt.Errorf("it has several lists; name one, as in {key.%s}", lists[0])
	} else if len(lists) == 0 {
		return List{}, fmt.Errorf("%.60s is not a list", v.Brief())
	}
	items, _ := v.Field(lists[0])
	return List{items, frameOf(v)}, nil
}

// Within returns the list with a frame for its poses, unless it has one.
func (l List) Within(frame string) List { return List{l.items, cmp.Or(l.frame, frame)} }

// Len returns the number of items.
func (l List) Len() int {
	n, _ := l.items.Len()
	return n
}

// Item returns an item, counted from 0. A pose of a message has that message's frame, unless it names its own.
func (l List) Item(i int) Value { return l.inFrame(l.items.Item(i)) }

func (l List) inFrame(item Value) Value {
	if l.frame == "" || frameOf(item) != "" {
		return item
	}
	header := literal.Record{"frame_id": l.frame}
	fields, _ := item.Record()
	switch {
	case fields["header"] != nil:
		own, _ := script.ValueOf(fields["header"]).Record()
		maps.Copy(header, own)
		fields = maps.Clone(fields)
		header["frame_id"] = l.frame
		like := func(record literal.Record) any { // a message stays one
			return reflect.ValueOf(record).Convert(reflect.TypeOf(item.Any())).Interface()
		}
		fields["header"] = like(header)
		return script.ValueOf(like(fields))
	case fields["position"] != nil && len(fields) <= 2, item.Kind() == script.String && IsPose(item.String()):
		return script.ValueOf(literal.Record{"header": header, "pose": item.Exact()})
	}
	return item
}

// IsPose reports whether text spells one pose.
func IsPose(text string) bool {
	_, err := literal.ParsePose(text)
	return err == nil
}

func frameOf(v Value) string {
	header, _ := v.Field("header")
	frame, _ := header.Field("frame_id")
	return frame.String()
}
