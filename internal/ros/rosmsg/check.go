package rosmsg

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// message takes v as one level of a message of type t, with no unknown field.
func (t *Type) message(v any) (Message, error) {
	m, ok := asMessage(v)
	if !ok && v != nil {
		return t.fromTime(v)
	}
	known := 0
	for _, f := range t.Fields {
		if _, ok := m[f.Name]; ok {
			known++
		}
	}
	if known < len(m) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if _, optional := m[name].(IfDefined); !optional && t.field(name) == nil {
				return nil, t.noField(name)
			}
		}
	}
	return m, nil
}

// array takes v as an array of a length that f allows.
func (f *Field) array(v any) (reflect.Value, error) {
	array, ok := asArray(v)
	if !ok {
		return array, mismatch("an array", v)
	}
	return array, f.checkLen(array.Len())
}

// scalar gives v the Go type of f, which is a single primitive.
func (f *Field) scalar(v any) (any, error) {
	v, err := primitives[f.Kind].exact(v)
	if err != nil {
		return nil, err
	}
	return v, f.checkText(v)
}

func (f *Field) checkLen(n int) error {
	switch {
	case f.Shape == Fixed && n != f.Len:
		return fmt.Errorf("expected exactly %d elements, got %d", f.Len, n)
	case f.Len > 0 && n > f.Len:
		return fmt.Errorf("expected at most %d elements, got %d", f.Len, n)
	}
	return nil
}

// checkText holds a string, or each of a []string, to f's bound. A wstring is sent as UTF-16, so it must be UTF-8 here.
func (f *Field) checkText(v any) error {
	if f.MaxText == 0 && f.Kind != KindWString {
		return nil
	}
	switch v := v.(type) {
	case []string:
		for i, s := range v {
			if err := f.checkText(s); err != nil {
				return inElement(i, err)
			}
		}
	case string:
		n, unit := len(v), "bytes"
		if f.Kind == KindWString {
			if !utf8.ValidString(v) {
				return mismatch("text in UTF-8", v)
			}
			n, unit = len(utf16.Encode([]rune(v))), "UTF-16 units"
		}
		if f.MaxText > 0 && n > f.MaxText {
			return fmt.Errorf("expected text of at most %d %s, got %d", f.MaxText, unit, n)
		}
	}
	return nil
}

func asMessage(v any) (Message, bool) {
	if m, ok := v.(Message); ok {
		return m, true
	}
	m, ok := v.(map[string]any)
	return m, ok
}

func asArray(v any) (reflect.Value, bool) {
	array := reflect.ValueOf(v)
	return array, array.Kind() == reflect.Slice || array.Kind() == reflect.Array
}
