package bind

import (
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// evaluator runs an Expression, on one goroutine at a time.
type evaluator struct {
	bound  *script.Bound
	fields []namedCell   // single values that are decoded by their paths
	roots  []namedCell   // fields that the expression goes into by itself
	values []script.Cell // for the Expression's
	arrays []string      // those whose lengths explain a result
}

type namedCell struct {
	path string
	cell *script.Cell
}

func (x *Expression) newEvaluator() *evaluator {
	e := &evaluator{values: make([]script.Cell, len(x.values)), arrays: x.arrays}
	cells := map[string]*script.Cell{}
	for i, v := range x.values {
		cells[v.name] = &e.values[i]
	}
	for path, constant := range x.constants {
		cells[path] = &script.Cell{}
		cells[path].Store(constant)
	}
	add := func(list *[]namedCell, path string) *script.Cell {
		if cells[path] == nil {
			cells[path] = &script.Cell{}
			*list = append(*list, namedCell{path, cells[path]})
		}
		return cells[path]
	}
	for _, path := range x.fields {
		add(&e.fields, path)
	}
	e.bound = x.program.BindPaths(func(root string) *script.Cell { return add(&e.roots, root) }, cells)
	return e
}

func (e *evaluator) test(m rosmsg.Values) (bool, error) {
	for _, f := range e.fields {
		f.cell.Store(valueIn(m, f.path))
	}
	if len(e.roots) == 0 {
		return e.bound.Test()
	}
	whole := script.ValueOf(m)
	if view, ok := m.(*rosmsg.View); ok {
		whole = script.PackedValue(packed{view.Cursor()}, 0)
		for _, path := range e.arrays {
			array, _ := whole.At(path)
			view.Read[lengthOf(path)], _ = array.Len() // for Show, which may be asked when the payload is gone
		}
	}
	for _, root := range e.roots {
		field, _ := whole.Field(root.path)
		root.cell.Store(field)
	}
	holds, err := e.bound.Test()
	for _, root := range e.roots {
		root.cell.Unset() // which would keep the payload in memory
	}
	return holds, err
}

func valueIn(m rosmsg.Values, path string) script.Value {
	v, _ := m.Get(path)
	return script.PartValue(v)
}

func lengthOf(path string) string { return "len(" + path + ")" }
