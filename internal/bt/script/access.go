package script

// This file runs the operators that make lists and reach into values.

// field is x.name.
func (s *Bound) field(n *node, x Value, name string) (Value, *fault) {
	x, err := s.texts.open(x, asRecord)
	if err != nil {
		return Value{}, n.faultf("no field %q: %v", name, err)
	}
	field, found := x.Field(name)
	if !found {
		return Value{}, n.faultFrom(x.noField(name))
	}
	return field, nil
}

// index is x[i], where i is a whole number or the name of a field.
func (s *Bound) index(n *node, x, i Value) (Value, *fault) {
	if _, isNumber := i.asNumber(); i.kind == String && !isNumber || i.kind == String && x.isRecord() {
		return s.field(n, x, i.text())
	}
	index, err := i.AsInt()
	if err != nil {
		return Value{}, n.faultf("an index counts items, but %v", err)
	}
	list, length, f := s.asList(n, x)
	if f != nil {
		return Value{}, f
	}
	place, exists := placeOf(index, length)
	if !exists {
		return Value{}, s.lack(n, index, length)
	}
	return list.Item(place), nil
}

// list evaluates n, which must give a list or the text of one.
func (s *Bound) list(n *node) (list Value, length int, _ *fault) {
	v, f := s.eval(n)
	if f != nil {
		return Value{}, 0, f
	}
	return s.asList(n, v)
}

func (s *Bound) asList(n *node, v Value) (list Value, length int, _ *fault) {
	list, err := s.texts.open(v, asList)
	length, isList := list.Len()
	if err == nil && !isList {
		err = list.notAList()
	}
	return list, length, n.faultFrom(err)
}

// makeList is [a, b].
func (s *Bound) makeList(n *node) (Value, *fault) {
	list := ListValue()
	for argument := n.a; argument != nil; argument = argument.c {
		item, f := s.eval(argument.a)
		if f == nil {
			list, f = s.append(argument.a, list, item)
		}
		if f != nil {
			return Value{}, f
		}
	}
	return list, nil
}

func (s *Bound) append(n *node, list, item Value) (Value, *fault) {
	length, _ := list.Len()
	if f := s.spend(n, length+sizeOf(item.Exact())); f != nil {
		return Value{}, f
	}
	longer, err := list.Append(item)
	return longer, n.faultFrom(err)
}

// concatenate is + of two lists.
func (s *Bound) concatenate(n *node, x, y Value) (Value, *fault) {
	_, isList := x.Len()
	length, isOther := y.Len()
	if !isList || !isOther {
		return Value{}, n.mismatch(x, y)
	}
	var f *fault
	for i := 0; i < length && f == nil; i++ {
		x, f = s.append(n, x, y.Item(i))
	}
	return x, f
}
