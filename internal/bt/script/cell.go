package script

import "fmt"

// Cell is one blackboard entry. The zero Cell is an entry that does not exist yet:
// it is empty, has no fixed type, and a script needs := to write to it.
type Cell struct {
	value    Value
	version  uint64
	created  uint64 // version when the entry was last unset
	fixed    Kind
	declared bool

	beforeAnswers *Value // see SetAnswer
	watches       *watch // see AfterWrite
}

// Get returns the value, which is none while the cell is empty.
func (c *Cell) Get() Value { return c.value }

// Version changes on every write, also of the same value. It is 0 until the first.
func (c *Cell) Version() uint64 { return c.version }

// Writes counts the writes since the entry was created, so Unset starts it again.
func (c *Cell) Writes() uint64 { return c.version - c.created }

// Declared reports whether Declare made the entry, or has been called on it since.
func (c *Cell) Declared() bool { return c.declared }

// Type returns the fixed type, or None if there is none.
func (c *Cell) Type() Kind { return c.fixed }

// Exists reports whether the cell holds a value or has been declared.
func (c *Cell) Exists() bool { return c.declared || c.value.kind != None }

// Declare makes the entry exist, as a port that names it does, and fixes its type
// unless kind is None. It fails if another type is fixed already. The value stays as it is.
func (c *Cell) Declare(kind Kind) error {
	if kind != None {
		if c.fixed != None && c.fixed != kind {
			return fmt.Errorf("its type is %s, not %s", c.fixed, kind)
		}
		c.fixed = kind
	}
	c.declared = true
	return nil
}

// Set writes v, converted to the fixed type if there is one. On error nothing changes.
func (c *Cell) Set(v Value) error {
	v, err := v.Convert(c.fixed)
	if err != nil {
		return fmt.Errorf("its type is %s, and %w", c.fixed, err)
	}
	c.Store(v)
	return nil
}

// SetTyped is Set as the host does it: an int, double or bool also fixes the type
// of a cell that has none. A string does not.
func (c *Cell) SetTyped(v Value) error {
	if c.fixed == None && v.kind.IsNumber() {
		c.fixed = v.kind
	}
	return c.Set(v)
}

// Store writes v as it is, whatever the fixed type.
func (c *Cell) Store(v Value) {
	c.value, c.beforeAnswers = v, nil
	c.version++
	c.tell()
}

// Copy returns the cell as it is now, for Restore.
func (c *Cell) Copy() Cell {
	return Cell{value: c.value.Shared(), fixed: c.fixed, declared: c.declared}
}

// Restore puts a Copy back. That counts as a write.
func (c *Cell) Restore(saved *Cell) {
	c.fixed, c.declared = saved.fixed, saved.declared
	c.Store(saved.value)
}

// Unset removes the entry with its value and its type. That counts as a write.
func (c *Cell) Unset() {
	*c = Cell{version: c.version + 1, created: c.version + 1, watches: c.watches}
	c.tell()
}
