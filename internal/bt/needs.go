package bt

import (
	"slices"

	"bt_executor/internal/bt/script"
)

// KeyField is what a Check knows of the value behind a key and a port's declaration cannot say, such as the field of a message.
type KeyField struct {
	Key string
	// Type is set for a key that the node reads. Types of one name take the same values.
	Type *Type
	// Optional says that the node may run without reading it.
	Optional bool
	// Constants is set for a key that the node writes. It lists those that may stand for the value, or for a part of it.
	Constants func() []Constants
	Number    bool // what the node writes is always one
}

var (
	scriptNumber = NewType("number", func(v Value) (Value, error) { return v, script.CheckNumber(v) })
	scriptTruth  = NewType("condition", Value.AsBool)
)

// FieldFor returns what a script needs of a key.
func FieldFor(key string, need script.Need) KeyField {
	field := KeyField{Key: key, Type: Any, Optional: need.Optional}
	if need.Number {
		field.Type = scriptNumber
	} else if need.Truth {
		field.Type = scriptTruth
	}
	return field
}

// Needs returns all that is known of how an element reads keys: through its ports, the fields behind them, and its scripts.
func (e *Element) Needs() []KeyField {
	needs := slices.DeleteFunc(slices.Clone(e.Fields), func(f KeyField) bool { return f.Type == nil })
	for _, b := range e.Bindings {
		if b.Key != "" && b.Port.Dir != Out {
			needs = append(needs, KeyField{Key: b.Key, Type: b.Port.Type.orAny(), Optional: b.Port.Tolerant})
		}
	}
	for _, p := range e.scripts {
		for _, need := range p.Needs(nil) {
			needs = append(needs, FieldFor(need.Path, need))
		}
	}
	return needs
}
