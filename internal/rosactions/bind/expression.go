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
	VarPort        = CommonPorts.Port(VarPrefix + "*")
)

// Expression is a script over the fields of a message. Its other names are
// the message's constants, the leaf's var.* ports, and @keys.
type Expression struct {
	program   *script.Program
	board     *bt.Blackboard
	fields    []string // the paths of single values
	arrays    []string // the paths of arrays that it goes over
	constants map[string]script.Value
	values    []expressionValue
	changes   uint64 // of the values

	onLoop, aside *evaluator // the second is made when it is first needed
	foreseen      verdict
}

type expressionValue struct {
	name, key string
	from      *script.Cell
	version   uint64
}

// verdict is what an expression came to for a message, after so many changes of its values.
type verdict struct {
	view    *rosmsg.View
	changes uint64
	holds   bool
	err     error
}

// Expression binds a port's expression. It returns nil if the port is left out.
func (l *Loader) Expression(port string, typ *rosmsg.Type) *Expression {
	program := Load[*script.Program](l, port)
	if program == nil {
		return nil
	}
	x, seen := &Expression{program: program, board: l.Node.Blackboard(), constants: map[string]script.Value{}}, map[string]bool{}
	for _, path := range program.Paths() {
		field, constant, err := lookUp(l.Element, typ, path)
		name := path.Text
		b, isVar := outside(l.Element, name)
		if field == nil && constant == nil && (!isVar || name[0] == '@') {
			name = path.Root
			b, _ = outside(l.Element, name)
		}
		switch {
		case l.Failed(err), seen[name]:
		case constant != nil:
			x.constants[name] = script.ValueOf(constant)
		case field == nil:
			x.values = append(x.values, expressionValue{name: name, key: b.Key, from: cellOf(l.Config, b)})
		case strings.Contains(name, script.EachItem):
		case isScalar(field):
			x.fields = append(x.fields, name)
		case field.Shape != rosmsg.Single:
			x.arrays = append(x.arrays, name)
		}
		seen[name] = true
	}
	x.onLoop = x.newEvaluator()
	return x
}

// Refresh takes up the values from outside the message, and reports whether any was written.
func (x *Expression) Refresh() (changed bool, err error) {
	for i := range x.values {
		v, cell := &x.values[i], &x.onLoop.values[i]
		now := v.from.Get()
		if now.IsNone() {
			return changed, fmt.Errorf("{%s} has %w", v.key, x.board.NoValue(v.key))
		}
		if v.version != v.from.Version() {
			if !script.Identical(now, cell.Get()) {
				x.changes++
			}
			v.version, changed = v.from.Version(), true
			cell.Store(now)
		}
	}
	return changed, nil
}

// String returns the text with the values from outside, as of the last Refresh. It is "" for a nil expression.
func (x *Expression) String() string {
	if x == nil {
		return ""
	}
	text := x.program.String()
	for i := range x.onLoop.values {
		text += ", " + x.onLoop.values[i].Get().Brief()
	}
	return text
}

// AppendPaths adds the fields that it reads. A nil expression reads none.
func (x *Expression) AppendPaths(paths []string) []string {
	if x == nil {
		return paths
	}
	return append(paths, x.fields...)
}

// Test evaluates the expression for a message.
func (x *Expression) Test(m rosmsg.Values) (bool, error) {
	if v := x.foreseen; v.view != nil && m == rosmsg.Values(v.view) && v.changes == x.changes {
		return v.holds, v.err
	}
	return x.onLoop.test(m)
}

// Foresee adds work that tests a big message away from the loop, with the values as of the last Refresh, and what then
// hands the result to Test. It adds none if the expression is nil or quickly tested. One may be under way at a time.
func (x *Expression) Foresee(add func(work func(*rosmsg.View), done func())) {
	if x == nil || len(x.onLoop.roots) == 0 {
		return
	}
	if x.aside == nil {
		x.aside = x.newEvaluator()
	}
	for i := range x.values {
		x.aside.values[i].Store(x.onLoop.values[i].Get().Shared())
	}
	v := verdict{changes: x.changes}
	add(func(view *rosmsg.View) {
		v.view = view
		v.holds, v.err = x.aside.test(view)
	}, func() { x.foreseen = v })
}

// Show lists the fields that the expression reads, as m has them, and the lengths of its arrays.
func (x *Expression) Show(m rosmsg.Values) string {
	var shown []string
	for _, path := range x.fields {
		if v := valueIn(m, path); v.IsNone() {
			shown = append(shown, "no "+path)
		} else {
			shown = append(shown, path+" = "+Clip(v.String()))
		}
	}
	for _, path := range x.arrays {
		length, noted := m.Get(lengthOf(path))
		if !noted {
			length, _ = valueIn(m, path).Len()
		}
		shown = append(shown, fmt.Sprint(lengthOf(path), " = ", length))
	}
	return strings.Join(shown, ", ")
}

// Explain says what the expression came to, and with which fields.
func (x *Expression) Explain(m rosmsg.Values, holds bool) string {
	text := fmt.Sprintf("%s is %v", x.program, holds)
	if shown := x.Show(m); shown != "" {
		text += " with " + shown
	}
	return text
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
