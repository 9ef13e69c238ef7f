package rosmsg

// Below these, passing over a value again costs less than remembering where it ends.
const (
	fewElements = 8
	fewBytes    = 512
)

// Cursor reads the values of one field where they lie in a payload, so that going over a long array decodes nothing.
// at is where a value starts. Cursors that come from one another are for one goroutine.
type Cursor struct {
	*Field
	r      *Reader
	inner  []*Cursor       // for each of a message's fields, or for an array's elements
	ends   map[int]int     // of long values, by their starts
	starts map[int][]int32 // of the elements of long arrays of messages or strings, by the array's start
}

// Cursor returns one for the whole message, which is at 0. It keeps the payload.
func (v *View) Cursor() *Cursor {
	return &Cursor{Field: &Field{Kind: KindMessage, Type: v.typ}, r: NewReader(v.payload)}
}

// Reader returns one that stands at a value. It is good until a cursor is used again.
func (c *Cursor) Reader(at int) *Reader {
	c.r.pos = at
	return c.r
}

// Decode returns a value as Type.Decode would.
func (c *Cursor) Decode(at int) any {
	value, _ := c.decode(c.Reader(at)) // the payload has been checked
	return value
}

// Count returns the length of an array.
func (c *Cursor) Count(at int) int {
	if c.Shape == Fixed {
		return c.Len
	}
	return int(c.Reader(at).Uint32())
}

// Member finds a field of a message. The cursor is nil if there is none.
func (c *Cursor) Member(at int, name string) (*Cursor, int) {
	if c.Shape != Single || c.Kind != KindMessage {
		return nil, 0
	}
	if c.inner == nil {
		for _, f := range c.Type.Fields {
			c.inner = append(c.inner, &Cursor{Field: f, r: c.r})
		}
	}
	for _, member := range c.inner {
		if member.Name == name {
			return member, at
		}
		at = member.end(at)
	}
	return nil, 0
}

// Element finds one of the Count elements of an array.
func (c *Cursor) Element(at, i int) (*Cursor, int) {
	if c.inner == nil {
		c.inner = []*Cursor{{Field: c.elem, r: c.r}}
	}
	element, n, r := c.inner[0], c.Count(at), c.Reader(at)
	if c.Shape == Sequence {
		r.Uint32()
	}
	switch {
	case c.Kind != KindMessage && !c.Kind.IsText():
		c.elem.skipMany(r, i)
	case i < fewElements:
		for range i {
			r.pos = element.end(r.pos)
		}
	default:
		if c.starts[at] == nil {
			c.index(at, n, r)
		}
		r.pos = int(c.starts[at][i])
	}
	return element, r.pos
}

// index notes where the n elements start that r stands before.
func (c *Cursor) index(at, n int, r *Reader) {
	starts := make([]int32, n)
	for i := range starts {
		starts[i] = int32(r.pos)
		c.elem.skip(r)
	}
	if c.starts == nil {
		c.starts = map[int][]int32{}
	}
	c.starts[at] = starts
}

// end returns where a value ends.
func (c *Cursor) end(at int) int {
	if end, known := c.ends[at]; known {
		return end
	}
	r := c.Reader(at)
	if c.skip(r); r.pos-at > fewBytes {
		if c.ends == nil {
			c.ends = map[int]int{}
		}
		c.ends[at] = r.pos
	}
	return r.pos
}
