package bt

import "iter"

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
