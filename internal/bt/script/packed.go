package script

// Packed is a list or a record that is read where it lies, such as one in a message's payload.
// at tells apart the many values that one Packed stands for, so that reaching one allocates nothing.
type Packed interface {
	// Len returns the number of items, and whether the value is a list.
	Len(at int) (int, bool)
	Item(at, i int) Value
	// Field returns none if there is no such field.
	Field(at int, name string) Value
}

// PackedValue returns a value for a condition to read. It must not get onto a blackboard.
func PackedValue(p Packed, at int) Value { return Value{kind: Other, bits: uint64(at), ref: p} }
