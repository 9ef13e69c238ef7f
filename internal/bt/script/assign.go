package script

import "fmt"

const notAssignable = `only a name can be assigned to; to compare, write "=="`

func (s *Bound) assign(n *node) (Value, *fault) {
	if n.a.op != opName {
		return Value{}, n.faultf(notAssignable)
	}
	cell := n.a.cell
	if n.op != opCreate && !cell.Exists() {
		return Value{}, n.a.faultf(`%q does not exist; ":=" creates an entry`, n.a.value.text())
	}
	v, f := s.eval(n.b)
	if f == nil && n.op >= opAddTo {
		if cell.value.kind == None {
			return Value{}, (*fault)(n.a)
		}
		v, f = s.binary(n, n.op-opAddTo+opAdd, cell.value, v)
	}
	if f != nil {
		return Value{}, s.insist(f)
	}
	v, err := s.fit(v, cell)
	if err != nil {
		return Value{}, n.faultf("cannot assign to %q: %v", n.a.value.text(), err)
	}
	cell.Store(v)
	return v, nil
}

// fit returns v as the cell is to hold it. An entry keeps the type of what it holds.
func (s *Bound) fit(v Value, c *Cell) (Value, error) {
	held := c.value.kind
	switch {
	case v.kind == String && c.fixed.IsNumber():
		return v.Convert(c.fixed)
	case held == None, held == v.kind && !held.IsNumber():
		return v, nil
	case held.IsNumber() && v.kind.IsNumber():
		return fitNumber(v, c)
	case held.IsNumber():
		if number, ok := s.numberFor(v); ok {
			return number.asResult(), nil
		}
	case !v.kind.IsNumber():
		// A string may stand for an object, such as a pose: the port that reads it parses it.
		return v, nil
	}
	return Value{}, fmt.Errorf("it holds %s, which %s cannot replace", c.value.describe(), v.describe())
}

// fitNumber converts v to the kind of number that the cell holds. If that would change its value,
// a cell with no fixed type takes v as it is, and so does a bool take an int, as in BehaviorTree.CPP.
func fitNumber(v Value, c *Cell) (Value, error) {
	kind := c.value.kind
	if c.fixed == Bool {
		kind = Bool
	}
	fitted, err := v.Convert(kind)
	if err != nil && kind == Bool {
		fitted, err = v.Convert(Int)
	}
	switch {
	case c.fixed.IsNumber() && err != nil:
		return Value{}, fmt.Errorf("its type is %s, and %w", c.fixed, err)
	case err != nil, v.ref != nil && !c.fixed.IsNumber(): // a stamp keeps its fields
		return v, nil
	}
	return fitted, nil
}
