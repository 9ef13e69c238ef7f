package rosmsg

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Hash returns the type's RIHS01 hash (REP 2011), which endpoints announce from Iron on. It covers
// the names and types of the fields, at every depth, and leaves out defaults and constants.
func (t *Type) Hash() string {
	t.hashOnce.Do(func() { t.hash = t.digest() })
	return t.hash
}

func (t *Type) digest() string {
	nested := map[string]*Type{}
	t.collect(nested)
	var references []string
	for _, name := range slices.Sorted(maps.Keys(nested)) {
		references = append(references, nested[name].description())
	}
	text := fmt.Sprintf(`{"type_description": %s, "referenced_type_descriptions": [%s]}`, t.description(), strings.Join(references, ", "))
	return fmt.Sprintf("RIHS01_%x", sha256.Sum256([]byte(text)))
}

func (t *Type) collect(nested map[string]*Type) {
	for _, f := range t.Fields {
		if f.Type != nil && nested[f.Type.Name] == nil {
			nested[f.Type.Name] = f.Type
			f.Type.collect(nested)
		}
	}
}

// description is JSON, in the very spacing and order that is hashed. No name needs escaping.
func (t *Type) description() string {
	fields := t.Fields
	if len(fields) == 0 {
		fields = []*Field{{Name: "structure_needs_at_least_one_member", Kind: KindUint8}}
	}
	described := make([]string, len(fields))
	for i, f := range fields {
		nested := ""
		if f.Type != nil {
			nested = f.Type.Name
		}
		described[i] = fmt.Sprintf(`{"name": "%s", "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": "%s"}}`,
			f.Name, f.typeID(), f.Len, f.MaxText, nested)
	}
	return fmt.Sprintf(`{"type_name": "%s", "fields": [%s]}`, t.Name, strings.Join(described, ", "))
}

// typeIDs are those of type_description_interfaces/msg/FieldType.
var typeIDs = [...]int{
	KindMessage: 1, KindInt8: 2, KindUint8: 3, KindChar: 3, KindInt16: 4, KindUint16: 5, KindInt32: 6, KindUint32: 7,
	KindInt64: 8, KindUint64: 9, KindFloat32: 10, KindFloat64: 11, KindBool: 15, KindByte: 16, KindString: 17, KindWString: 18,
}

func (f *Field) typeID() int {
	const boundedText, array, boundedSequence, sequence = 4, 48, 96, 144
	id := typeIDs[f.Kind]
	if f.MaxText > 0 {
		id += boundedText
	}
	switch {
	case f.Shape == Single:
		return id
	case f.Shape == Fixed:
		return id + array
	case f.Len > 0:
		return id + boundedSequence
	}
	return id + sequence
}
