package bt

import "iter"

// KeyField is what a Check knows of the value behind a key and a port's declaration cannot say, such as the field of a message.
type KeyField struct {
	Key string
	// Type is set for a key that the node reads. Types of one name take the same values.
	Type *Type
	// Constants is set for a key that the node writes. It lists those that may stand for the value, or for a part of it.
	Constants func() []Constants
	Number    bool // what the node writes is always one
}

// Constants are the named values of one type.
type Constants struct {
	Of     string
	Values map[string]Value
}

// Cases is what a Check says of a node that compares a key with the values of its other ports.
type Cases struct {
	Key   string
	Ports []string
	// Constants are those of the fields that the key's value can come from. The loader finds them.
	Constants []Constants
}

// Named yields the values that a name stands for. It has several if the key is written from types that differ on it.
func (c *Cases) Named(name string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, set := range c.Constants {
			if v, ok := set.Values[name]; ok && !yield(v) {
				return
			}
		}
	}
}
