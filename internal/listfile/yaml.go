package listfile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/literal"
	"bt_executor/internal/yamlfile"
)

func (r *reader) readYAML(data []byte) {
	documents := r.Documents(data, MaxSize)
	switch {
	case len(r.Errors) > 0:
		return
	case len(documents) == 0:
		r.Errorf(1, "the file is empty; write [] for a list with no items")
		return
	case len(documents) > 1:
		r.Errorf(documents[1].Line, "a second document starts here; a file holds one list")
		return
	}
	top := yamlfile.Entry{Name: "the file", Line: documents[0].Content[0].Line, Value: documents[0].Content[0]}
	if top.Value.Kind == yaml.MappingNode { // the list has a name, and perhaps a title beside it
		entries := r.Mapping(top)
		for _, e := range entries {
			if slices.Contains(frameColumns, columnName(e.Name)) {
				r.frame = e.Value.Value
			}
		}
		lists := slices.DeleteFunc(entries, func(e yamlfile.Entry) bool { return e.Value.Kind != yaml.SequenceNode })
		if len(lists) == 1 {
			top = lists[0]
		}
	}
	if top.Value.Kind != yaml.SequenceNode {
		r.Errorf(top.Line, "the file must hold one list, with a dash and a space before each item")
		return
	}
	r.columnsLine = top.Line
	known := map[string]bool{}
	for _, e := range yamlfile.List(top, "an item") {
		if yamlfile.IsBlank(e.Value) {
			r.Errorf(e.Line, "this item is empty; the file may be half saved")
		}
		if !r.add(e.Line, r.yamlItem(e, known), max(1, len(e.Value.Content)/2)) {
			return
		}
	}
}

// yamlItem names the fields of an item as columns, and notes those that are new.
func (r *reader) yamlItem(e yamlfile.Entry, known map[string]bool) any {
	if e.Value.Kind != yaml.MappingNode {
		return r.yamlValue(e)
	}
	row := literal.Record{}
	for _, field := range r.Mapping(e) {
		name := columnName(field.Name)
		if row[name] != nil {
			r.Errorf(field.Line, "%.80q is given twice", name)
		}
		if row[name] = r.yamlValue(field); !known[name] {
			known[name], r.columns = true, append(r.columns, name)
		}
	}
	return row
}

func (r *reader) yamlValue(e yamlfile.Entry) any {
	switch n := e.Value; {
	case n.Kind == yaml.MappingNode:
		record := literal.Record{}
		for _, field := range r.Mapping(e) {
			record[field.Name] = r.yamlValue(field)
		}
		return record
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range yamlfile.List(e, "an item") {
			items = append(items, r.yamlValue(item))
		}
		return items
	case yamlfile.IsBlank(n) && isNumber(e.Name): // of {x: 1,5}
		r.Errorf(e.Line, "%.40q stands alone; between braces, write decimals with a point", e.Name)
	case n.Style != 0:
		return n.Value
	}
	return literal.Bare(e.Value.Value)
}
