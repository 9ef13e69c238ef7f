package function

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

// Type is that of a function's port.
type Type struct {
	port *bt.Type
	// read returns what shares no memory with v: a result of Plain, a Pose, or a list of those. frame is for a pose that has none.
	read reading
}

type reading func(v bt.Value, frame string) (any, error)

func scalar[T any](as func(bt.Value) (T, error)) reading {
	return func(v bt.Value, _ string) (any, error) { return as(v) }
}

var readings = map[string]reading{
	"bool": scalar(bt.Value.AsBool), "int": scalar(bt.Value.AsInt), "double": scalar(bt.Value.AsDouble), "string": scalar(bt.Value.AsString),
	"seconds": scalar(readSeconds), "bytes": scalar(readBytes), "record": recordOf(nil), "any": scalar(readAny), "pose": readPose,
}

// ParseType reads the name of one.
func ParseType(name string, types *rosmsg.Registry) (*Type, error) {
	read, err := readingOf(name, types)
	if err != nil {
		return nil, err
	}
	if name == "any" {
		return &Type{bt.Any, read}, nil
	}
	if name == "int" { // the engine's has 32 bits
		name = "int64"
	} else if end := strings.LastIndexByte(name, '}'); end > 0 {
		name = "record" + name[end+1:]
	}
	return &Type{read: read, port: bt.NewType(name, func(v bt.Value) (bt.Value, error) {
		_, err := read(v, "")
		return v, err
	})}, nil
}

func readingOf(name string, types *rosmsg.Registry) (reading, error) {
	item, isList := strings.CutSuffix(name, "[]")
	switch {
	case isList:
		read, err := readingOf(item, types)
		return listOf(item, read), err
	case readings[name] != nil:
		return readings[name], nil
	case strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}"):
		fields := map[string]reading{}
		for _, part := range literal.Split(name[1:len(name)-1], ',') {
			field, typeName, _ := strings.Cut(part, "=")
			var err error
			if fields[field], err = readingOf(typeName, types); err != nil {
				return nil, err
			}
		}
		return recordOf(fields), nil
	case strings.Contains(name, "|"):
		return wordOf(strings.Split(strings.TrimSuffix(name, "|"), "|")), nil
	}
	typ, err := types.Message(name)
	if err != nil {
		return nil, err
	}
	whole, err := typ.Field("")
	return func(v bt.Value, _ string) (any, error) {
		m, err := whole.Convert(v.Exact())
		if err != nil {
			return nil, err
		}
		return Plain(m)
	}, err
}

func wordOf(words []string) reading {
	return func(v bt.Value, _ string) (any, error) {
		word, err := v.AsString()
		if word = strings.TrimSpace(word); err == nil && !slices.Contains(words, word) {
			err = fmt.Errorf("%.60q is not one of %s", word, strings.Join(words, ", "))
		}
		return word, err
	}
}

func listOf(itemType string, read reading) reading {
	// As for the field of a message, 1;0;0 is one pose, and | is a letter of a string.
	parse := map[string]func(string) ([]any, error){"pose": literal.ParsePoseList, "string": literal.ParseFlatList}[itemType]
	return func(v bt.Value, frame string) (any, error) {
		if text := v.Kind() != script.Other; text && parse != nil && !literal.IsRecord(v.String()) {
			items, err := parse(v.String())
			if err != nil {
				return nil, err
			}
			v = script.ValueOf(items)
		}
		list, err := bt.ListOf(v)
		if err != nil {
			return nil, err
		}
		if itemType == "pose" {
			list = list.Within(frame)
		}
		items := make([]any, list.Len())
		for i := range items {
			if items[i], err = read(list.Item(i), ""); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return items, nil
	}
}

func readSeconds(v bt.Value) (float64, error) {
	if _, isRecord := v.Record(); isRecord {
		v = script.PartValue(v.Exact())
	}
	d, err := literal.ParseDuration(v.String())
	return d.Seconds(), err
}

func readBytes(v bt.Value) ([]byte, error) {
	if data, ok := v.Any().([]byte); ok {
		return slices.Clone(data), nil
	}
	text, err := v.AsString()
	return []byte(text), err
}

// recordOf takes the types of those fields that have one.
func recordOf(typed map[string]reading) reading {
	names := slices.Sorted(maps.Keys(typed))
	return func(v bt.Value, frame string) (any, error) {
		if v.Kind() == script.String && literal.IsRecord(v.String()) {
			record, err := literal.Parse(v.String())
			if err != nil {
				return nil, err
			}
			v = script.ValueOf(record)
		}
		fields, ok := v.Record()
		if !ok {
			return nil, fmt.Errorf("%.60q is not a record, such as {x: 1}", cmp.Or(v.Brief(), "nothing"))
		}
		record, err := Plain(fields)
		for _, name := range names {
			if fields[name] == nil || err != nil {
				continue
			}
			if record.(map[string]any)[name], err = typed[name](script.ValueOf(fields[name]), frame); err != nil {
				err = fmt.Errorf("field %s: %w", name, err)
			}
		}
		return record, err
	}
}

func readAny(v bt.Value) (any, error) { return Plain(v.Exact()) }
