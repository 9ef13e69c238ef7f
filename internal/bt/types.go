package bt

import (
	"fmt"
	"math"

	"bt_executor/internal/bt/script"
)

// Value is what a blackboard key holds: nothing, an int, a double, a bool, a string or any other Go value.
type Value = script.Value

// Type is the type of a port: a name for people, and a conversion from a [Value] to one Go type.
// A literal is a string Value, so text converts alike whether it stands in the file or in a key.
type Type struct {
	name    string
	kind    script.Kind // what a port with FixesKey gives its key
	convert any         // func(Value) (T, error)
	check   func(Value) error
	doubt   func(text string) error // optional; see DoubtText
}

// The standard types, with the Go type that [Input] must be asked for.
var (
	Any    = NewType("any", func(v Value) (Value, error) { return v, nil }) // Value
	Bool   = scalarType("bool", script.Bool, Value.AsBool)                  // bool
	Int    = scalarType("int", script.Int, asInt(math.MinInt32))            // int
	Uint   = scalarType("unsigned int", script.Int, asInt(0))               // int, never negative
	Double = scalarType("double", script.Double, Value.AsDouble)            // float64
	String = scalarType("string", script.String, Value.AsString)            // string
)

// NewType declares a type whose ports yield a T. convert is never given an empty Value.
// It runs when a file is checked and when a key has been written, not on every read.
func NewType[T any](name string, convert func(Value) (T, error)) *Type {
	return scalarType(name, script.Other, convert)
}

// TextType declares a type that is written as text, such as a pose.
// A key may hold that text, or a T itself.
func TextType[T any](name string, parse func(text string) (T, error)) *Type {
	return NewType(name, func(v Value) (T, error) {
		if v.Kind() != script.Other {
			return parse(v.String())
		}
		t, ok := v.Any().(T)
		if !ok {
			return t, fmt.Errorf("a %T is not a %s", v.Any(), name)
		}
		return t, nil
	})
}

// Mended returns a type that is t, except that a text which t refuses is tried again as mend(text).
// A literal that needs mending is doubtful; see [Type.DoubtText].
func Mended[T any](t *Type, mend func(text string) string) *Type {
	strict := t.convert.(func(Value) (T, error))
	mended := scalarType(t.name, t.kind, func(v Value) (T, error) {
		value, err := strict(v)
		if err != nil && v.Kind() == script.String {
			if value, err := strict(script.StringValue(mend(v.String()))); err == nil {
				return value, nil
			}
		}
		return value, err
	})
	mended.doubt = func(text string) error {
		if err := t.CheckText(text); err != nil {
			return fmt.Errorf("%w, and is read as %s", err, mend(text))
		}
		return nil
	}
	return mended
}

func scalarType[T any](name string, kind script.Kind, convert func(Value) (T, error)) *Type {
	check := func(v Value) error {
		_, err := convert(v)
		return err
	}
	return &Type{name: name, kind: kind, convert: convert, check: check}
}

func asInt(least int64) func(Value) (int, error) {
	return func(v Value) (int, error) {
		i, err := v.AsInt()
		if err == nil && (i < least || i > math.MaxInt32) {
			err = fmt.Errorf("%d is not between %d and %d", i, least, math.MaxInt32)
		}
		return int(i), err
	}
}

// Name returns the name that users see. Like every method of Type, it takes nil for Any.
func (t *Type) Name() string { return t.orAny().name }

// CheckText reports why text is not a literal of this type, or nil if it is one.
func (t *Type) CheckText(text string) error { return t.Check(script.StringValue(text)) }

// Check reports why a port of this type could not read a value, or nil if it could.
func (t *Type) Check(v Value) error { return t.orAny().check(v) }

// DoubtText reports why a literal that passes CheckText may not be read as its author meant, or nil.
func (t *Type) DoubtText(text string) error {
	if doubt := t.orAny().doubt; doubt != nil {
		return doubt(text)
	}
	return nil
}

func (t *Type) orAny() *Type {
	if t == nil {
		return Any
	}
	return t
}

// converter returns the conversion of a declared port. Asking for a port that the Spec does not
// declare, or for another Go type than its own, is a bug in the node type, so it panics.
func converter[T any](s *Spec, port string) func(Value) (T, error) {
	t := s.mustPort(port).Type.orAny()
	convert, ok := t.convert.(func(Value) (T, error))
	if !ok {
		panic(fmt.Sprintf("bt: port %q of %s has the type %s, which is not read as %T", port, s.Name, t.name, *new(T)))
	}
	return convert
}

func (s *Spec) mustPort(name string) *Port {
	p := s.Port(name)
	if p == nil {
		panic(fmt.Sprintf("bt: %s declares no port %q", s.Name, name))
	}
	return p
}
