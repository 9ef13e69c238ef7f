package script

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	"bt_executor/internal/literal"
)

// AsString returns a string, or the shortest text for a number. A bool is 1 or 0, as in BehaviorTree.CPP.
// For display, use String.
func (v Value) AsString() (string, error) {
	if text, ok := v.written(); ok {
		return text, nil
	}
	switch v.kind {
	case String, Int:
		return v.String(), nil
	case Double, Bool:
		return literal.FormatFloat(v.number()), nil
	}
	return "", fmt.Errorf("%s is not a string", v.describe())
}

// String returns v as people read it: 3, 1.5, true, a string without quotes, "" for none.
func (v Value) String() string {
	if text, ok := v.written(); ok {
		return text
	}
	switch f := v.number(); {
	case v.kind == None:
		return ""
	case v.kind == String:
		return v.text()
	case v.kind == Int && !v.unsigned:
		return strconv.FormatInt(int64(v.bits), 10)
	case v.kind == Double && !math.IsNaN(f) && !math.IsInf(f, 0):
		return literal.FormatFloat(f)
	}
	return fmt.Sprint(v.Any())
}

// Brief is String for observers. Of a long list it spells only the start, since a whole path takes longer than a reaction may.
func (v Value) Brief() string {
	const enough = 1000 // bytes
	list := reflect.ValueOf(v.ref)
	if v.kind != Other || list.Kind() != reflect.Slice {
		return v.String()
	}
	for n := 8; n < list.Len(); n *= 2 {
		if text := fmt.Sprint(list.Slice(0, n).Interface()); len(text) > enough {
			return fmt.Sprintf("%s ... %d more]", text[:len(text)-1], list.Len()-n)
		}
	}
	return v.String()
}

// describe names v in an error message.
func (v Value) describe() string {
	switch v.kind {
	case None:
		return "an empty value"
	case String:
		return fmt.Sprintf("the string %.60q", v.text())
	case Other:
		if _, isList := v.Len(); isList {
			return "a list"
		}
		if v.isRecord() {
			return "a value with fields"
		}
		return fmt.Sprintf("a %T", v.ref)
	}
	return fmt.Sprintf("the %s %s", v.kind, v)
}
