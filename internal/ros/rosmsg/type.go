package rosmsg

import (
	"fmt"
	"strconv"
	"sync"
)

// Kind is what a field, or each element of an array field, holds.
type Kind uint8

// The kinds. Byte and Char are uint8 in Go, and WString is string.
const (
	KindBool Kind = iota
	KindByte
	KindChar
	KindInt8
	KindUint8
	KindInt16
	KindUint16
	KindInt32
	KindUint32
	KindInt64
	KindUint64
	KindFloat32
	KindFloat64
	KindString
	KindWString
	KindMessage
)

var kindNames = [...]string{
	"bool", "byte", "char", "int8", "uint8", "int16", "uint16", "int32", "uint32",
	"int64", "uint64", "float32", "float64", "string", "wstring", "message",
}

func (k Kind) String() string { return kindNames[k] }

// IsText reports whether k is string or wstring.
func (k Kind) IsText() bool { return k == KindString || k == KindWString }

// IsNumber reports whether k is an integer or a float.
func (k Kind) IsNumber() bool { return k >= KindByte && k <= KindFloat64 }

// Shape says how many values a field holds.
type Shape uint8

// The shapes.
const (
	Single   Shape = iota // T
	Fixed                 // T[N]
	Sequence              // T[] or T[<=N]
)

// Type is a message type.
type Type struct {
	Name      string // in full, such as geometry_msgs/msg/Pose
	Fields    []*Field
	Constants []Constant

	layouts []*Type  // see Layouts
	later   []*Field // those that only a later layout has

	minSize int64 // no encoding is shorter
	weight  int64 // see Weight
	depth   int

	hashOnce sync.Once
	hash     string

	extentOnce sync.Once
	extent     *extent
}

// Constant is a named value in a definition.
type Constant struct {
	Name  string
	Value any
}

// Service is a service type.
type Service struct {
	Name              string
	Request, Response *Type
}

// Action is an action type, with the types that carry it on the wire.
type Action struct {
	Name                   string
	Goal, Result, Feedback *Type
	SendGoal, GetResult    *Service
	FeedbackMessage        *Type
}

// Field is a field of a message, with its type.
type Field struct {
	Name    string
	Kind    Kind
	Type    *Type // set if Kind is KindMessage
	Shape   Shape
	Len     int // the length if Fixed; the bound, or 0 for none, if a Sequence
	MaxText int // the bound of a string, or 0 for none

	preset any    // the default in the definition, if it has one
	elem   *Field // set for arrays
	owner  *Type
}

// Constant returns the value of one of t's constants.
func (t *Type) Constant(name string) (any, bool) {
	for _, c := range t.Constants {
		if c.Name == name {
			return c.Value, true
		}
	}
	return nil, false
}

// Zero returns a new message in which every field has its default.
func (t *Type) Zero() Message {
	m := make(Message, len(t.Fields))
	for _, f := range t.Fields {
		m[f.Name] = f.Zero()
	}
	return m
}

// Field resolves a path such as poses[0].header.frame_id. The empty path
// stands for the whole message.
func (t *Type) Field(path string) (*Field, error) {
	f := &Field{Kind: KindMessage, Type: t, owner: t}
	if !validPath(path) {
		return nil, fmt.Errorf("%s is not a field path; write it like poses[0].header.frame_id, with indexes under %d",
			quote(path), maxValues)
	}
	for rest := path; rest != ""; {
		walked := path[:len(path)-len(rest)]
		var s step
		s, rest, _ = nextStep(rest)
		switch {
		case s.name == "" && f.Shape == Single:
			return nil, fmt.Errorf("%s is a %s, not an array", walked, f)
		case s.name == "" && f.Len > 0 && s.index >= f.Len:
			return nil, fmt.Errorf("%s is a %s and has no element %d", walked, f, s.index)
		case s.name == "":
			f = f.elem
		case f.Shape != Single:
			return nil, fmt.Errorf("%s is a %s; choose an element, as in %s[0]", walked, f, walked)
		case f.Kind != KindMessage:
			return nil, fmt.Errorf("%s is a %s and has no field %s", walked, f, quote(s.name))
		default:
			parent := f.Type
			if f = parent.field(s.name); f == nil {
				return nil, parent.noField(s.name)
			}
		}
	}
	return f, nil
}

func (t *Type) field(name string) *Field {
	for _, fields := range [][]*Field{t.Fields, t.later} {
		for _, f := range fields {
			if f.Name == name {
				return f
			}
		}
	}
	return nil
}

// Elem returns the type of an array's elements, or nil if f is not an array.
func (f *Field) Elem() *Field { return f.elem }

// Owner returns the message that f is part of.
func (f *Field) Owner() *Type { return f.owner }

// Constants returns the constants of the message that f is part of.
func (f *Field) Constants() []Constant { return f.owner.Constants }

// Zero returns a new copy of f's default.
func (f *Field) Zero() any {
	switch {
	case f.preset != nil:
		return clone(f.preset)
	case f.Kind != KindMessage && f.Shape == Single:
		return primitives[f.Kind].zero()
	case f.Kind != KindMessage:
		return primitives[f.Kind].zeros(f.minLen())
	case f.Shape == Single:
		return f.Type.Zero()
	}
	list := make([]Message, f.minLen())
	for i := range list {
		list[i] = f.Type.Zero()
	}
	return list
}

// String gives f's type as a definition would, such as float32[<=3].
func (f *Field) String() string {
	s := f.Kind.String()
	if f.Type != nil {
		s = f.Type.Name
	}
	if f.MaxText > 0 {
		s += "<=" + strconv.Itoa(f.MaxText)
	}
	switch {
	case f.Shape == Single:
		return s
	case f.Shape == Fixed:
		return fmt.Sprintf("%s[%d]", s, f.Len)
	case f.Len > 0:
		return fmt.Sprintf("%s[<=%d]", s, f.Len)
	}
	return s + "[]"
}

// minLen is the fewest elements that an array may have.
func (f *Field) minLen() int {
	if f.Shape == Fixed {
		return f.Len
	}
	return 0
}
