package rosmsg

import "fmt"

// Decode reads a CDR payload, header included, in either byte order. The
// result has every field and shares no memory with the payload. Padding and
// spare bytes at the end are ignored, because Fast DDS leaves garbage in both.
func (t *Type) Decode(payload []byte) (Message, error) {
	if t.layouts != nil {
		layout, _ := t.layoutOf(payload)
		return t.layouts[layout].Decode(payload)
	}
	var m Message
	r := NewReader(payload)
	err := r.Err()
	if err == nil {
		m, err = t.decode(r)
	}
	if err != nil {
		return nil, fmt.Errorf("decoding %d bytes as %s: %w", len(payload), t.Name, err)
	}
	return m, nil
}

func (t *Type) decode(r *Reader) (Message, error) {
	if len(t.Fields) == 0 {
		r.Uint8()
	}
	m := make(Message, len(t.Fields))
	for _, f := range t.Fields {
		v, err := f.decode(r)
		if err != nil {
			return nil, inField(f.Name, err)
		}
		m[f.Name] = v
	}
	return m, r.Err()
}

func (f *Field) decode(r *Reader) (any, error) {
	if f.Shape != Single {
		return f.decodeArray(r)
	}
	if f.Kind == KindMessage {
		return f.Type.decode(r)
	}
	v := primitives[f.Kind].read(r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	return v, f.checkText(v)
}

func (f *Field) decodeArray(r *Reader) (any, error) {
	n := f.count(r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	if f.Kind != KindMessage {
		v := primitives[f.Kind].readSlice(r, n)
		if r.Err() != nil {
			return nil, r.Err()
		}
		return v, f.checkText(v)
	}
	list := make([]Message, n)
	for i := range list {
		var err error
		if list[i], err = f.Type.decode(r); err != nil {
			return nil, inElement(i, err)
		}
	}
	return list, nil
}
