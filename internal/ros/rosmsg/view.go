package rosmsg

// Values gives a message's fields by path, as a Message, a View and an Excerpt do.
type Values interface {
	Get(path string) (any, bool)
}

// Excerpt is some of a message's fields, by their whole paths. One that the message lacks is nil.
type Excerpt map[string]any

// Get returns the value at path, and whether there is one.
func (e Excerpt) Get(path string) (any, bool) { return e[path], e[path] != nil }

// View decodes the fields of a payload that are asked for, and no others.
type View struct {
	// Read is what has been asked for so far. Unlike the View, it does not keep the payload in memory.
	Read Excerpt

	typ     *Type
	payload []byte
	starts  []int // of each field
}

// View checks a whole payload, and fails as Decode would. It keeps the payload.
func (t *Type) View(payload []byte) (*View, error) {
	if t.layouts != nil {
		layout, _ := t.layoutOf(payload)
		t = t.layouts[layout]
	}
	v := &View{Read: Excerpt{}, typ: t, payload: payload, starts: make([]int, len(t.Fields))}
	r := NewReader(payload)
	if len(t.Fields) == 0 {
		r.Uint8()
	}
	for i, f := range t.Fields {
		v.starts[i] = r.pos
		f.skip(r)
	}
	if r.Err() != nil {
		_, err := t.Decode(payload) // which names the place
		return nil, err
	}
	return v, nil
}

// Get returns what the decoded Message's Get would. The caller must not change it.
func (v *View) Get(path string) (any, bool) {
	if _, known := v.Read[path]; !known {
		v.Read[path] = v.find(path)
	}
	return v.Read.Get(path)
}

func (v *View) find(path string) any {
	r, f := NewReader(v.payload), &Field{Kind: KindMessage, Type: v.typ}
	for starts := v.starts; path != ""; starts = nil {
		s, rest, ok := nextStep(path)
		if !ok {
			return nil
		}
		if path = rest; s.name == "" {
			f = f.seekElement(r, s.index)
		} else {
			f = f.seekField(r, s.name, starts)
		}
		if f == nil {
			return nil
		}
	}
	value, _ := f.decode(r) // the payload has been checked
	return value
}

// seekField moves from the start of f to that of one of its fields, and returns it or nil. starts may be nil.
func (f *Field) seekField(r *Reader, name string, starts []int) *Field {
	if f.Shape != Single || f.Kind != KindMessage {
		return nil
	}
	for i, inner := range f.Type.Fields {
		if starts != nil {
			r.pos = starts[i]
		}
		if inner.Name == name {
			return inner
		}
		if starts == nil {
			inner.skip(r)
		}
	}
	return nil
}

// seekElement is seekField for an array.
func (f *Field) seekElement(r *Reader, index int) *Field {
	if f.Shape == Single || index >= f.count(r) {
		return nil
	}
	f.elem.skipMany(r, index)
	return f.elem
}
