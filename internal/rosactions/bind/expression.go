package bind

import (
	"cmp"
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// VarPrefix begins the name of a port that gives an expression a value.
const VarPrefix = "var."

// The type of a port that holds an expression, and the ports for its values.
var (
	ExpressionType = bt.TextType("expression", script.CompileFields)
	VarPort        = bt.Port{Name: VarPrefix + "*", Doc: "A value that expressions can use: var.limit=\"{max}\" gives them the name limit."}
)

// Expression is a script over the fields of a message. Its other names are
// the message's constants, the leaf's var.* ports, and @keys.
type Expression struct {
	text   string
	bound  *script.Bound
	fields []expressionField
	values []expressionValue
}

type expressionField struct {
	source
	cell *script.Cell
}

type expressionValue struct {
	name       string
	from, cell *script.Cell
	version    uint64
}

// nameIn finds what a name in an expression stands for: a field, a constant, or with neither, a value from outside.
func nameIn(e *bt.Element, typ *rosmsg.Type, name string) (field *rosmsg.Field, constant any, err error) {
	if _, isVar := e.Binding(VarPrefix + name); isVar || strings.HasPrefix(name, "@") {
		return nil, nil, nil
	}
	// A nested message's constant is named through its field, as in status.STATUS_FIX.
	dot := strings.LastIndexByte(name, '.')
	if owner, err := typ.Field(name[:max(dot, 0)]); err == nil && owner.Type != nil {
		if constant, ok := owner.Type.Constant(name[dot+1:]); ok {
			return nil, constant, nil
		}
	}
	if field, err = typ.Field(name); err != nil {
		return nil, nil, err
	}
	if field.Shape != rosmsg.Single || field.Type != nil && !(source{field: field}).isDuration() {
		return nil, nil, fmt.Errorf("%s is a %s; name one number, bool or string in it", name, field)
	}
	return field, nil, nil
}

// CheckExpression reports the names in a port's expression that stand for nothing.
func CheckExpression(c *bt.Check, port string, typ *rosmsg.Type) {
	program, ok := bt.Literal[*script.Program](c.Element, port)
	if !ok || typ == nil {
		return
	}
	for _, name := range program.Reads() {
		if _, _, err := nameIn(c.Element, typ, name); err != nil {
			c.Errorf("port %q of %s: %v", port, c.Spec.Name, err)
		} else if strings.HasPrefix(name, "@") {
			c.Reads = append(c.Reads, name)
		}
	}
}

// Expression binds a port's expression. It returns nil if the port is left out.
func (l *Loader) Expression(port string, typ *rosmsg.Type) *Expression {
	program := Load[*script.Program](l, port)
	if program == nil {
		return nil
	}
	x, cells := &Expression{text: program.String()}, map[string]*script.Cell{}
	for _, name := range program.Reads() {
		cell := &script.Cell{}
		cells[name] = cell
		switch field, constant, err := nameIn(l.Element, typ, name); {
		case err != nil:
			l.Err = err
		case field != nil:
			x.fields = append(x.fields, expressionField{source{name, field}, cell})
		case constant != nil:
			cell.Store(script.ValueOf(constant))
		default:
			b, isVar := l.Binding(VarPrefix + name)
			if !isVar {
				b.Key = name
			}
			x.values = append(x.values, expressionValue{name: b.Key, from: cellOf(l.Config, b), cell: cell})
		}
	}
	x.bound = program.Bind(func(name string) *script.Cell { return cells[name] }, nil)
	return x
}

// Refresh takes up the values from outside the message, and reports whether any was written.
func (x *Expression) Refresh() (changed bool, err error) {
	for i := range x.values {
		v := &x.values[i]
		if v.from.Get().IsNone() {
			return changed, fmt.Errorf("{%s} has %w", v.name, bt.ErrNoValue)
		}
		if v.version != v.from.Version() {
			v.version, changed = v.from.Version(), true
			v.cell.Store(v.from.Get())
		}
	}
	return changed, nil
}

// String returns the text with the values from outside, as of the last Refresh. It is "" for a nil expression.
func (x *Expression) String() string {
	if x == nil {
		return ""
	}
	text := x.text
	for _, v := range x.values {
		text += ", " + v.cell.Get().String()
	}
	return text
}

// AppendPaths adds the fields that it reads. A nil expression reads none.
func (x *Expression) AppendPaths(paths []string) []string {
	if x == nil {
		return paths
	}
	for _, f := range x.fields {
		paths = append(paths, f.path)
	}
	return paths
}

// Test evaluates the expression for a message.
func (x *Expression) Test(m rosmsg.Values) (bool, error) {
	for _, f := range x.fields {
		f.cell.Store(f.value(m))
	}
	return x.bound.Test()
}

// Show lists the fields that the expression reads, as m has them.
func (x *Expression) Show(m rosmsg.Values) string {
	shown := make([]string, len(x.fields))
	for i, f := range x.fields {
		shown[i] = f.path + " = " + Clip(f.value(m).String())
	}
	return strings.Join(shown, ", ")
}

// Explain says what the expression came to, and with which fields.
func (x *Expression) Explain(m rosmsg.Values, holds bool) string {
	return fmt.Sprintf("%s is %v with %s", x.text, holds, x.Show(m))
}

// Refuses returns why a server's answer does not satisfy the expression, or "". A nil expression refuses nothing.
func (x *Expression) Refuses(m rosmsg.Values) string {
	if x == nil {
		return ""
	}
	_, missing := x.Refresh()
	switch holds, err := x.Test(m); {
	case missing != nil || err != nil:
		return cmp.Or(missing, err).Error()
	case !holds:
		return x.Explain(m, false)
	}
	return ""
}

// Clip shortens a value that is to be shown on a line.
func Clip(text string) string {
	const most = 100
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}
