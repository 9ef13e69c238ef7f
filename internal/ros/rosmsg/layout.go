package rosmsg

import (
	"cmp"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
)

// A payload names its layout in the first of the two option bytes of the CDR header, which ROS leaves
// zero. The high bits name the earliest layout that holds all but its IfDefined values.
const (
	layoutByte = 2
	layoutBits = 4
)

// IfDefined is a field's value that Encode leaves out of a layout which lacks the field.
type IfDefined struct{ Value any }

func (v IfDefined) String() string { return fmt.Sprint(v.Value) }

// Layouts returns the forms that an embedded type has in Humble, Jazzy and Kilted, up to the last that changes
// its definition, or nil if they are the same or the type is installed. Such a type stands for any: it has Humble's Fields, and
// paths and literals may also name the later ones. Encode takes the first layout that holds all of the message,
// and marks the payload so that Decode gives that layout's fields.
func (t *Type) Layouts() []*Type { return t.layouts }

// Always reports whether every layout has the field at path.
func (t *Type) Always(path string) bool {
	return !slices.ContainsFunc(t.layouts, func(layout *Type) bool {
		_, err := layout.Field(path)
		return err != nil
	})
}

// Mark notes, in a payload that a peer sent, that it is in the nth of the Layouts.
func Mark(payload []byte, n int) {
	if len(payload) > layoutByte {
		payload[layoutByte] = byte(n)
	}
}

func (t *Type) layoutOf(payload []byte) (layout, earliest int) {
	if len(payload) <= layoutByte {
		return 0, 0
	}
	mark := int(payload[layoutByte])
	return min(mark%(1<<layoutBits), len(t.layouts)-1), mark >> layoutBits
}

// Recast returns a payload from Encode as a peer with the nth of the Layouts must get it.
// It fails if that layout lacks a field whose value was not IfDefined.
func (t *Type) Recast(payload []byte, n int) ([]byte, error) {
	layout, earliest := t.layoutOf(payload)
	if n == 0 && layout == 0 {
		return payload, nil
	}
	m, err := t.Decode(payload)
	if err != nil {
		return nil, err
	}
	if n >= earliest {
		t.layouts[n].prune(m)
	} else {
		t.layouts[layout].dropDefaults(m) // so that the error names a field that was set
	}
	return t.layouts[n].Encode(m)
}

// dropDefaults deletes the values that say nothing from a decoded message, as deep as its single messages go.
func (t *Type) dropDefaults(m Message) {
	for _, f := range t.Fields {
		if nested, ok := m[f.Name].(Message); ok {
			f.Type.dropDefaults(nested)
		} else if reflect.DeepEqual(m[f.Name], f.Zero()) {
			delete(m, f.Name)
		}
	}
}

// prune deletes the fields that t lacks from a decoded message, and wraps an array of poses where t has Goals in its place.
func (t *Type) prune(m Message) {
	for name, value := range m {
		f := t.field(name)
		if f == nil {
			delete(m, name)
			continue
		}
		if f.Type == nil {
			continue
		}
		nested, isList := value.([]Message)
		if one, _ := value.(Message); !isList {
			nested = []Message{one}
		} else if f.Shape == Single && f.Type.PoseList() != nil {
			m[name], nested = f.Type.around(nested), nil
		}
		for _, item := range nested {
			f.Type.prune(item)
		}
	}
}

func (t *Type) encodeInAnyLayout(m Message) (_ []byte, first error) {
	for earliest, layout := range t.layouts {
		payload, err := layout.Encode(m)
		if first = cmp.Or(first, err); err != nil {
			continue
		}
		n := earliest
		if last := len(t.layouts) - 1; n < last && holdsIfDefined(m) {
			if whole, err := t.layouts[last].Encode(m); err == nil {
				payload, n = whole, last
			}
		}
		Mark(payload, earliest<<layoutBits|n)
		return payload, nil
	}
	return nil, first
}

func holdsIfDefined(m Message) bool {
	for _, value := range m {
		switch v := value.(type) {
		case IfDefined:
			return true
		case Message:
			if holdsIfDefined(v) {
				return true
			}
		case []Message:
			if slices.ContainsFunc(v, holdsIfDefined) {
				return true
			}
		}
	}
	return false
}

// addLayouts gives the types of a definition that has just been read their forms in each release.
func (r *Registry) addLayouts(n typeName, origin string) error {
	if r.releases == nil {
		return nil
	}
	var parts []*Type
	_, defined := r.defined[n.definition()]
	count := 0 // of the releases, up to the last that changes it
	for i := 1; i < len(releases) && !defined; i++ {
		if _, err := fs.Stat(releases[i].files, origin); err == nil { // which only an embedded file's origin can name
			count = i + 1
		}
	}
	for _, suffix := range partSuffixes[n.folder] {
		t := r.messages[n.definition()+suffix]
		parts = append(parts, t)
		for _, f := range t.Fields {
			if f.Type != nil {
				count = max(count, len(f.Type.layouts))
			}
		}
	}
	if count == 0 {
		return nil
	}
	for _, t := range parts {
		var layouts []*Type
		for _, release := range r.releases[:count] {
			layout, err := find(release, release.messages, t.Name, n.folder)
			if err != nil {
				return fmt.Errorf("%s: %w", origin, err)
			}
			layouts = append(layouts, layout)
		}
		t.standFor(layouts)
	}
	return nil
}

// partSuffixes names every message that each kind of file gives rise to.
var partSuffixes = map[string][]string{
	msgFolder:    sectionSuffixes[msgFolder],
	srvFolder:    sectionSuffixes[srvFolder],
	actionFolder: strings.Fields("_Goal _Result _Feedback _SendGoal_Request _SendGoal_Response _GetResult_Request _GetResult_Response _FeedbackMessage"),
}

// sameFields is much cheaper than to compare hashes, most of which are never needed.
func (t *Type) sameFields(other *Type) bool {
	return slices.EqualFunc(t.Fields, other.Fields, func(a, b *Field) bool {
		return a.Name == b.Name && a.Kind == b.Kind && a.Shape == b.Shape && a.Len == b.Len && a.MaxText == b.MaxText &&
			(a.Type == nil || a.Type.Name == b.Type.Name && a.Type.sameFields(b.Type))
	})
}

func (t *Type) standFor(layouts []*Type) {
	for _, layout := range layouts[1:] {
		if !layout.sameFields(t) {
			t.layouts = layouts
		}
		for _, f := range layout.Fields {
			if t.field(f.Name) == nil {
				t.later = append(t.later, f)
			}
		}
		for _, c := range layout.Constants {
			if _, known := t.Constant(c.Name); !known {
				t.Constants = append(t.Constants, c)
			}
		}
	}
}
