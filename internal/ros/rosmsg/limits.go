package rosmsg

import (
	"fmt"
	"reflect"
)

// The limits, all far above real use.
const (
	maxText   = 1 << 20   // bytes of a definition, or of a literal that is not a plain string
	maxFields = 4096      // fields and constants of one message
	maxDepth  = 32        // messages inside messages
	maxValues = 1 << 20   // elements that a path can reach
	maxSize   = 64 << 20  // bytes of a type's shortest encoding
	maxWeight = 128 << 20 // bytes of memory for a type's default, or for the messages in a literal's arrays
)

// What a Message takes in memory, apart from its texts, arrays and nested messages.
const messageWeight, fieldWeight = 300, 64

var errTooDeep = fmt.Errorf("messages are nested over %d deep", maxDepth)

// measure completes a type whose nested types are complete, and holds it to the limits.
func (t *Type) measure() error {
	size, weight := int64(0), int64(messageWeight)
	for _, f := range t.Fields {
		fieldSize, contents := f.cost()
		if size += fieldSize; size > maxSize {
			return fmt.Errorf("%s is too large: with %s it takes over %d bytes", t.Name, f.Name, maxSize)
		}
		if weight += fieldWeight + contents; weight > maxWeight {
			return fmt.Errorf("%s is too large: with %s its default takes over %d MiB of memory, which is the limit", t.Name, f.Name, maxWeight>>20)
		}
		if f.Type != nil {
			t.depth = max(t.depth, f.Type.depth)
		}
	}
	t.minSize, t.weight = max(size, 1), weight
	if t.depth++; t.depth > maxDepth {
		return errTooDeep
	}
	return nil
}

// cost is the fewest bytes that f takes on the wire, without padding, and the weight of its default.
func (f *Field) cost() (size, weight int64) {
	switch {
	case f.Shape == Sequence:
		size = 4
	case f.Shape == Fixed:
		size, _ = f.elem.cost()
		size, weight = size*int64(f.Len), f.elemWeight()*int64(f.Len)
	case f.Kind == KindMessage:
		size, weight = f.Type.minSize, f.Type.weight
	default:
		size = int64(primitives[f.Kind].minSize())
	}
	if f.preset != nil {
		weight = Weight(f.preset)
	}
	return size, weight
}

// elemWeight is that of each default element of an array.
func (f *Field) elemWeight() int64 {
	if f.Kind == KindMessage {
		return f.Type.weight
	}
	return int64(reflect.TypeOf(primitives[f.Kind].zero()).Size())
}

// Weight estimates the bytes of memory that a value takes, if it is as Decode would give it.
func Weight(v any) (weight int64) {
	switch v := v.(type) {
	case string:
		return int64(len(v))
	case Message:
		weight = messageWeight
		for _, value := range v {
			weight += fieldWeight + Weight(value)
		}
		return weight
	case []Message:
		for _, m := range v {
			weight += Weight(m)
		}
		return weight
	case []string:
		for _, text := range v {
			weight += int64(len(text))
		}
	}
	if array, ok := asArray(v); ok {
		weight += int64(array.Len()) * int64(array.Type().Elem().Size())
	}
	return weight
}

// Weight is that of t's default.
func (t *Type) Weight() int64 { return t.weight }

// WeightTo is the weight of the elements that arrays need for a path to be set in t's default. The path must be one of t's.
func (t *Type) WeightTo(path string) (weight int64) {
	for f := (&Field{Type: t}); path != ""; {
		var s step
		if s, path, _ = nextStep(path); s.name != "" {
			f = f.Type.field(s.name)
			continue
		}
		if f.Shape == Sequence {
			weight += int64(s.index+1) * f.elemWeight()
		}
		f = f.elem
	}
	return weight
}

// allowance is the weight that one literal may still add. A few characters can stand for a large
// message, since what they leave out takes its default. A nil allowance has no limit.
type allowance struct{ left int64 }

// spend is called before the elements of an array are made.
func (a *allowance) spend(f *Field, elements int) error {
	if a == nil || f.Shape != Sequence || f.Kind != KindMessage {
		return nil
	}
	if a.left -= int64(elements) * f.Type.weight; a.left < 0 {
		return fmt.Errorf("with these %d of %s, the literal takes over %d MiB of memory, which is the limit", elements, f.Type.Name, maxWeight>>20)
	}
	return nil
}
