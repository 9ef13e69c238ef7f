package bind

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// This file finds what the names in an expression stand for.

// outside returns the key or the literal behind a name that is not the message's.
func outside(e *bt.Element, name string) (bt.Binding, bool) {
	if strings.HasPrefix(name, "@") {
		return bt.Binding{Key: name}, true
	}
	return e.Binding(VarPrefix + name)
}

// lookUp finds what a path stands for: a field, a constant, or with neither, a value from outside.
func lookUp(e *bt.Element, typ *rosmsg.Type, path script.Path) (field *rosmsg.Field, constant any, err error) {
	_, isVar := e.Binding(VarPrefix + path.Text)
	if _, ok := outside(e, path.Root); ok || isVar {
		return nil, nil, nil
	}
	name := strings.ReplaceAll(path.Text, script.EachItem, "[0]")
	// A nested message's constant is named through its field, as in status.STATUS_FIX.
	dot := strings.LastIndexByte(name, '.')
	if owner, err := typ.Field(name[:max(dot, 0)]); err == nil && owner.Type != nil {
		if constant, ok := owner.Type.Constant(name[dot+1:]); ok {
			return nil, constant, nil
		}
	}
	switch field, err = typ.Field(name); {
	case err != nil:
		constant, err = nestedConstant(typ, name, err)
		return nil, constant, err
	case field.Shape == rosmsg.Single && (path.Use == script.UseList || path.Use == script.UseLength && !field.Kind.IsText()):
		return nil, nil, fmt.Errorf("%s is a %s, not an array", name, field)
	case path.Use == script.UseScalar && field.Shape != rosmsg.Single:
		return nil, nil, fmt.Errorf("%s is a %s; name one number, bool or string in it, or test each as in any(x in %s: x == 7)", name, field, name)
	case path.Use == script.UseScalar && !isScalar(field):
		return nil, nil, fmt.Errorf("%s is a %s; name one number, bool or string in it", name, field)
	}
	return field, nil, nil
}

// nestedConstant finds a name among the constants of the messages within typ. If there is none, it returns notFound.
func nestedConstant(typ *rosmsg.Type, name string, notFound error) (constant any, _ error) {
	whole, _ := typ.Field("")
	var found bt.Value
	for _, set := range constantsOf(whole) {
		if v, has := set.Values[name]; has && !found.IsNone() && !script.Equal(v, found) {
			return nil, fmt.Errorf("%s has several values in this message; put its field's name before it, as in status.%[1]s", name)
		} else if has {
			found = v
		}
	}
	if found.IsNone() {
		return nil, notFound
	}
	return found.Any(), nil
}

// CheckExpression reports the names in a port's expression that stand for nothing.
func CheckExpression(c *bt.Check, port string, typ *rosmsg.Type) {
	program, ok := bt.Literal[*script.Program](c.Element, port)
	if !ok || typ == nil {
		return
	}
	reported := map[string]bool{} // an array and its items have the same fault
	for _, path := range program.Paths() {
		if _, _, err := lookUp(c.Element, typ, path); err != nil && !reported[err.Error()] {
			c.Errorf("port %q of %s: %v", port, c.Spec.Name, err)
			reported[err.Error()] = true
		}
	}
	for _, name := range program.Reads() {
		if strings.HasPrefix(name, "@") {
			c.Reads = append(c.Reads, name)
		}
	}
	isNumber := func(path string) bool {
		field, _, _ := lookUp(c.Element, typ, script.Path{Root: rootOf(path), Text: path})
		return field != nil && !field.Kind.IsText()
	}
	for _, need := range program.Needs(isNumber) {
		root := rootOf(need.Path)
		switch b, ok := outside(c.Element, root); {
		case b.Key != "":
			c.Fields = append(c.Fields, bt.FieldFor(b.Key+need.Path[len(root):], need))
		case ok && need.Path == root && !need.Optional:
			if err := bt.FieldFor("", need).Type.CheckText(b.Text); err != nil {
				c.Warnf("port %q of %s: %v", b.Name, c.Spec.Name, err)
			}
		}
	}
}

func rootOf(path string) string {
	if end := strings.IndexAny(path, ".["); end > 0 {
		return path[:end]
	}
	return path
}
