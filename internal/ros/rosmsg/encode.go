package rosmsg

import "fmt"

// Encode writes m as a CDR payload, header included. A field that is missing
// or nil takes its default. Any Go number will do if the field can hold it,
// any slice or array for an array, a map[string]any for a Message, and a
// time.Time or time.Duration for its builtin_interfaces type. An unknown field
// or a value past its range or bound is an error that names the path.
func (t *Type) Encode(m Message) ([]byte, error) {
	if t.layouts != nil {
		return t.encodeInAnyLayout(m)
	}
	w := NewWriter()
	if err := t.encode(w, m); err != nil {
		return nil, fmt.Errorf("encoding %s: %w", t.Name, err)
	}
	return w.Bytes(), nil
}

func (t *Type) encode(w *Writer, v any) error {
	m, err := t.message(v)
	if err != nil {
		return err
	}
	if len(t.Fields) == 0 {
		w.Uint8(0)
	}
	for _, f := range t.Fields {
		if err := f.encode(w, m[f.Name]); err != nil {
			return inField(f.Name, err)
		}
	}
	return nil
}

func (f *Field) encode(w *Writer, v any) error {
	if optional, ok := v.(IfDefined); ok {
		v = optional.Value
	}
	if f.Kind == KindMessage && f.Shape == Single {
		return f.Type.encode(w, v)
	}
	if v == nil {
		v = f.Zero()
	}
	if f.Shape != Single {
		return f.encodeArray(w, v)
	}
	v, err := f.scalar(v)
	if err == nil {
		primitives[f.Kind].write(w, v)
	}
	return err
}

func (f *Field) encodeArray(w *Writer, v any) error {
	array, err := f.array(v)
	if err != nil {
		return err
	}
	if f.Shape == Sequence {
		w.Count(array.Len())
	}
	if f.Kind != KindMessage && primitives[f.Kind].isSlice(v) {
		primitives[f.Kind].writeSlice(w, v)
		return f.checkText(v)
	}
	for i := range array.Len() {
		if err := f.elem.encode(w, array.Index(i).Interface()); err != nil {
			return inElement(i, err)
		}
	}
	return nil
}
