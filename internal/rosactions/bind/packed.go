package bind

import (
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// packed lets an expression go over the arrays of a payload without decoding them.
type packed struct{ cursor *rosmsg.Cursor }

func (p packed) Len(at int) (int, bool) {
	if p.cursor.Shape == rosmsg.Single {
		return 0, false
	}
	return p.cursor.Count(at), true
}

func (p packed) Item(at, i int) script.Value { return valueAt(p.cursor.Element(at, i)) }

func (p packed) Field(at int, name string) script.Value { return valueAt(p.cursor.Member(at, name)) }

// valueAt reads the common numbers itself, since Decode allocates for each.
func valueAt(c *rosmsg.Cursor, at int) script.Value {
	switch {
	case c == nil:
		return script.Value{}
	case !isScalar(c.Field):
		return script.PackedValue(packed{c}, at)
	case c.Kind == rosmsg.KindFloat64:
		return script.DoubleValue(c.Reader(at).Float64())
	case c.Kind == rosmsg.KindFloat32:
		return script.Float32Value(c.Reader(at).Float32())
	case c.Kind == rosmsg.KindInt32:
		return script.IntValue(int64(c.Reader(at).Int32()))
	}
	return script.PartValue(c.Decode(at))
}

// isScalar reports whether a script sees a field as a number, a bool or a string. A time is its seconds.
func isScalar(f *rosmsg.Field) bool { return f.Shape == rosmsg.Single && (f.Type == nil || f.IsTime()) }
