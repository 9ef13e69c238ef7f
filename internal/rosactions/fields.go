package rosactions

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// This file maps ports to the fields of a message. A part, such as "goal", has
// the port goal for the whole message, and the family goal.* for its fields.

const defaultFrame = "map"

var (
	typePort  = bt.Port{Name: "type", Type: bt.String, Required: true, Doc: "The ROS type, as package/Name or in full. It must be a literal."}
	framePort = bt.Port{Name: "frame", Type: bt.String, Default: defaultFrame, Doc: "The frame of a pose that names none."}
)

func partPorts(part string, dir bt.Direction, when string) []bt.Port {
	if dir == bt.Out {
		return []bt.Port{
			{Name: part, Dir: dir, Doc: fmt.Sprintf("The whole %s, written %s.", part, when)},
			{Name: part + ".*", Dir: dir, Doc: fmt.Sprintf("One field of the %s, by its path. A Duration is written as seconds.", part)},
		}
	}
	return []bt.Port{
		{Name: part, Doc: fmt.Sprintf("The whole %s, as a key or as YAML.", part)},
		{Name: part + ".*", Doc: fmt.Sprintf("One field of the %s, by its path, with .0 for the first element of an array. Fields left out have their defaults.", part)},
	}
}

// ifDefinedMark ends the name of a port whose field a peer may lack. No attribute's name can have it.
const ifDefinedMark = "?"

// fieldPath returns the path that a port names in a part.
func fieldPath(port, part string) (path string, ok bool) {
	if port == part {
		return "", true
	}
	path, ok = strings.CutPrefix(strings.TrimSuffix(port, ifDefinedMark), part+".")
	return dottedIndex.ReplaceAllString(path, "[$1]"), ok
}

// dottedIndex matches the .0 of poses.0.header, since an attribute's name cannot have brackets.
var dottedIndex = regexp.MustCompile(`\.(\d+)\b`)

// parts returns the message types behind a generic leaf's parts, given its type port.
type parts func(typeName string) (map[string]*rosmsg.Type, error)

// messageLiteral matches what stands between the braces of {x: 1}, which is no key.
var messageLiteral = regexp.MustCompile(`^\s*["']?\w+["']?\s*:[^:]`)

// unkeyLiterals undoes the loader's reading of such text as a key.
func unkeyLiterals(e *bt.Element) {
	for i, b := range e.Bindings {
		if b.Port.Dir == bt.In && messageLiteral.MatchString(b.Key) {
			e.Bindings[i].Key = ""
		}
	}
}

// checkFields reports an unknown type or field and a bad literal. It returns nil if the type is not known.
func checkFields(c *bt.Check, resolve parts) map[string]*rosmsg.Type {
	unkeyLiterals(c.Element)
	typeName, bound := c.Binding("type")
	if !bound {
		return nil
	}
	if typeName.Key != "" {
		c.Errorf("%s: the type must be written out, not taken from {%s}", c.Spec.Name, typeName.Key)
		return nil
	}
	types, err := resolve(typeName.Text)
	if err != nil {
		c.Errorf("%s: %v", c.Spec.Name, err)
		return nil
	}
	for _, b := range c.Bindings {
		f, err := fieldOf(types, b.Name)
		if f != nil && b.Port.Dir == bt.In && b.Key == "" {
			_, err = convert(f, b.Text, defaultFrame)
		}
		if err != nil {
			c.Errorf("port %q of %s: %v", b.Name, c.Spec.Name, err)
		}
	}
	return types
}

// fieldOf returns the field that a port names, or nil if it belongs to no part.
func fieldOf(types map[string]*rosmsg.Type, port string) (*rosmsg.Field, error) {
	part, _, _ := strings.Cut(port, ".")
	if types[part] == nil {
		return nil, nil
	}
	path, _ := fieldPath(port, part)
	f, err := types[part].Field(path)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "[0]", ".0")) // its advice must suit an attribute
	}
	return f, nil
}

// draft is the message that a leaf's ports spell. It is made anew only after a write to one of their keys.
type draft struct {
	typ    *rosmsg.Type
	frame  *bt.Reader[string]
	fields []draftField

	made    bool
	writes  uint64 // to all its keys, when it was made
	message rosmsg.Message
	err     error
}

type draftField struct {
	path, label string
	field       *rosmsg.Field
	cell        *script.Cell
	ifDefined   bool
}

func newDraft(c *bt.Config, part string, typ *rosmsg.Type) (*draft, error) {
	d := &draft{typ: typ, frame: bt.Input[string](c, "frame")}
	for _, b := range c.Bindings {
		if path, ok := fieldPath(b.Name, part); ok {
			field, err := typ.Field(path)
			if err != nil {
				return nil, err
			}
			label := fmt.Sprintf("port %q", b.Name)
			if b.Key != "" {
				label = "{" + b.Key + "}"
			}
			d.fields = append(d.fields, draftField{path, label, field, cellOf(c, b), strings.HasSuffix(b.Name, ifDefinedMark)})
		}
	}
	// A field is set after the message that it is part of, whatever their order in the file.
	slices.SortStableFunc(d.fields, func(a, b draftField) int { return cmp.Compare(len(a.path), len(b.path)) })
	return d, nil
}

// cellOf returns a binding's key, or a cell of its own that holds its literal.
func cellOf(c *bt.Config, b bt.Binding) *script.Cell {
	if b.Key != "" {
		return c.Node.Blackboard().Cell(b.Key)
	}
	cell := &script.Cell{}
	cell.Store(script.StringValue(b.Text))
	return cell
}

// refresh brings message and err up to date, and reports whether they now say something else.
func (d *draft) refresh() (changed bool) {
	writes := d.frame.Version()
	for i := range d.fields {
		writes += d.fields[i].cell.Version()
	}
	if d.made && writes == d.writes {
		return false
	}
	old := d.message
	d.made, d.writes = true, writes
	d.message, d.err = d.compose()
	return !same(old, d.message)
}

func (d *draft) compose() (rosmsg.Message, error) {
	frame, err := d.frame.Get()
	if err != nil {
		return nil, err
	}
	m := d.typ.Zero()
	for _, f := range d.fields {
		if f.cell.Get().IsNone() {
			return nil, fmt.Errorf("%s has %w", f.label, bt.ErrNoValue)
		}
		v, err := convert(f.field, f.cell.Get().Any(), frame)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.label, err)
		}
		if f.ifDefined {
			v = rosmsg.IfDefined{Value: v}
		}
		m.Set(f.path, v)
	}
	return m, nil
}

// same reports whether two values say the same, apart from the stamps in their headers.
func same(a, b any) bool {
	switch x := a.(type) {
	case rosmsg.Message:
		y, ok := b.(rosmsg.Message)
		if !ok || len(x) != len(y) || (x == nil) != (y == nil) {
			return false
		}
		_, header := x["frame_id"]
		for name, value := range x {
			if (!header || name != "stamp") && !same(value, y[name]) {
				return false
			}
		}
		return true
	case float32, float64:
		return a == b || a != a && b != b //nolint:staticcheck // only NaN differs from itself
	case []rosmsg.Message, []float32, []float64, []any:
		xs, ys := reflect.ValueOf(a), reflect.ValueOf(b)
		if ys.Kind() != reflect.Slice || xs.Len() != ys.Len() {
			return false
		}
		for i := range xs.Len() {
			if !same(xs.Index(i).Interface(), ys.Index(i).Interface()) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(a, b)
}

// outputs are the keys that take the fields of one part.
type outputs []output

type output struct {
	source
	key   string
	cell  *script.Cell
	later bool // only some releases have the field
}

func newOutputs(c *bt.Config, part string, typ *rosmsg.Type) (outputs, error) {
	var list outputs
	for _, b := range c.Bindings {
		if path, ok := fieldPath(b.Name, part); ok && b.Key != "" {
			field, err := typ.Field(path)
			if err != nil {
				return nil, err
			}
			list = append(list, output{source{path, field}, b.Key, cellOf(c, b), !typ.Always(path)})
		}
	}
	return list, nil
}

// differ reports whether writing m would change a key.
func (list outputs) differ(m rosmsg.Message) bool {
	return slices.ContainsFunc(list, func(o output) bool {
		v := o.value(m)
		return (!o.later || !v.IsNone()) && !same(o.cell.Get().Any(), v.Any())
	})
}

// write copies the fields of m. The key of an array element that m lacks is unset;
// that of a field which the sender's ROS release lacks is left alone.
func (list outputs) write(m rosmsg.Message) error {
	for _, o := range list {
		if v := o.value(m); v.IsNone() {
			if !o.later {
				o.cell.Store(v)
			}
		} else if err := o.cell.Set(v); err != nil {
			return fmt.Errorf("cannot write {%s}: %w", o.key, err)
		}
	}
	return nil
}

func (list outputs) writes() (count uint64) {
	for _, o := range list {
		count += o.cell.Version()
	}
	return count
}

// source is a field to be read from messages.
type source struct {
	path  string
	field *rosmsg.Field
}

func (s source) isDuration() bool {
	return s.field.Shape == rosmsg.Single && s.field.Type != nil && s.field.Type.Name == "builtin_interfaces/msg/Duration"
}

// value returns the field as a blackboard holds it. A float32 becomes the double that prints
// the same, so that a reading of 0.2 is not greater than the 0.2 in a script.
func (s source) value(m rosmsg.Message) bt.Value {
	v, _ := m.Get(s.path)
	if f, ok := v.(float32); ok {
		var text [32]byte
		widened, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], float64(f), 'g', -1, 32)), 64)
		return script.DoubleValue(widened)
	}
	if v != nil && s.isDuration() {
		return script.DoubleValue(m.Duration(s.path).Seconds())
	}
	return script.ValueOf(v)
}
