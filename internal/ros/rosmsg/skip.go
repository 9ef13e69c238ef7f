package rosmsg

// This file passes over values without making them. It refuses what decoding does.

// maxAlignment is that of the widest number.
const maxAlignment = 8

// extent is the size of a type that has no string and no sequence, padding included, for each offset at which it may start.
type extent [maxAlignment]int

// fixedExtent returns nil for a type whose size varies.
func (t *Type) fixedExtent() *extent {
	t.extentOnce.Do(func() {
		var e extent
		for start := range e {
			end := start
			for _, f := range t.Fields {
				if end = f.fixedEnd(end); end < 0 {
					return
				}
			}
			e[start] = max(end-start, 1) // a message with no fields is one byte
		}
		t.extent = &e
	})
	return t.extent
}

// fixedEnd returns where f ends if it starts at an offset, or -1 if that varies.
func (f *Field) fixedEnd(at int) int {
	if f.Shape == Sequence || f.Kind.IsText() {
		return -1
	}
	n := 1
	if f.Shape == Fixed {
		n = f.Len
	}
	if f.Kind != KindMessage {
		size := primitives[f.Kind].minSize()
		return (at+size-1)&^(size-1) + n*size
	}
	e := f.Type.fixedExtent()
	if e == nil {
		return -1
	}
	for range n {
		at += e[at%maxAlignment]
	}
	return at
}

func (f *Field) skip(r *Reader) {
	if f.Shape == Single {
		f.skipMany(r, 1)
	} else {
		f.elem.skipMany(r, f.count(r))
	}
}

// count reads an array's length, which is 0 after an error.
func (f *Field) count(r *Reader) int {
	size, _ := f.elem.cost()
	n := f.Len
	if f.Shape == Sequence {
		n = r.Count(int(size))
	}
	if !r.holds(uint64(n), int(size)) {
		return 0
	}
	if err := f.checkLen(n); err != nil {
		r.fail(err)
		return 0
	}
	return n
}

// skipMany passes over n values of f, which is no array.
func (f *Field) skipMany(r *Reader, n int) {
	switch {
	case n == 0:
	case f.Kind == KindMessage:
		f.Type.skipMany(r, n)
	case f.Kind == KindString && f.MaxText == 0:
		for ; n > 0 && r.err == nil; n-- {
			r.RawString()
		}
	case f.Kind.IsText():
		for ; n > 0 && r.err == nil; n-- {
			if _, err := f.decode(r); err != nil {
				r.fail(err)
			}
		}
	default:
		size := primitives[f.Kind].minSize()
		r.take(size, n*size)
	}
}

func (t *Type) skipMany(r *Reader, n int) {
	for e := t.fixedExtent(); n > 0 && r.err == nil; n-- {
		if e != nil {
			r.Raw(e[r.pos%maxAlignment])
			continue
		}
		for _, f := range t.Fields {
			f.skip(r)
		}
	}
}
