package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

// Draft is the message that a leaf's ports spell. It is made anew only after a write to one of their keys.
type Draft struct {
	Message rosmsg.Message
	Err     error
	Writes  uint64 // to all its keys, when it was made

	typ    *rosmsg.Type
	board  *bt.Blackboard
	frame  *bt.Reader[string]
	fields []boundField
	framed bool // the leaf was given a frame
	made   bool
	sent   bool // since it was made
	gist   Gist // zero until it is asked for
}

// Draft binds the input ports of a part.
func (l *Loader) Draft(part string, typ *rosmsg.Type) *Draft {
	d := &Draft{typ: typ, board: l.Node.Blackboard(), frame: bt.Input[string](l.Config, "frame"), fields: l.fields(part, typ)}
	frame, _ := l.Binding("frame")
	d.framed = frame.Given || frame.Text != defaultFrame
	// A field is set after the message that it is part of, whatever their order in the file.
	slices.SortStableFunc(d.fields, func(a, b boundField) int { return cmp.Compare(len(a.path), len(b.path)) })
	return d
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

// Give sets the whole message, or with nil takes it away, for a draft whose one port is a literal for that. what names it in errors.
func (d *Draft) Give(what string, message any) {
	d.fields[0].Text = what
	d.fields[0].cell.Store(script.ValueOf(message))
}

// Refresh brings Message and Err up to date, and reports whether they now say something else.
func (d *Draft) Refresh() (changed bool) {
	writes := d.frame.Version() + Outputs(d.fields).Writes()
	if d.made && writes == d.Writes {
		return false
	}
	old := d.Message
	d.made, d.sent, d.Writes, d.gist = true, false, writes, Gist{}
	d.Message, d.Err = d.compose()
	return !Same(old, d.Message)
}

// Gist returns that of Message.
func (d *Draft) Gist() Gist {
	if d.gist == (Gist{}) {
		d.gist = GistOf(d.Message)
	}
	return d.gist
}

func (d *Draft) compose() (rosmsg.Message, error) {
	frame, err := d.frame.Get()
	if err != nil {
		return nil, err
	}
	m, places := d.typ.Zero(), geometry{chosen: d.framed}
	for _, f := range d.fields {
		value := f.cell.Get()
		switch {
		case value.IsNone() && f.Port.Tolerant:
			continue
		case value.IsNone():
			return nil, fmt.Errorf("{%s} has %w", f.Key, d.board.NoValue(f.Key))
		case f.Port.Type == absolute:
			value = withoutSign(value)
		}
		given := valueFor(f.field, value)
		v, err := convert(f.field, given, ruleFor(d.typ, f.Binding, value))
		if err == nil {
			err = places.note(f.path, f.field, given, d.board.FrameAround(f.Key))
		}
		if err != nil {
			return nil, fmt.Errorf("%.60s: %w", cmp.Or(braced(f.Key), f.Text), err)
		}
		if strings.HasSuffix(f.Name, ifDefinedMark) {
			v = rosmsg.IfDefined{Value: v}
		}
		m.Set(f.path, v)
	}
	places.complete(m, d.typ, "", frame)
	return m, nil
}

// absolute marks the port of a field that takes a number without its sign.
var absolute = bt.NewType("any", func(v bt.Value) (bt.Value, error) { return withoutSign(v), nil })

func withoutSign(v bt.Value) bt.Value {
	if text, negative := strings.CutPrefix(strings.TrimSpace(v.String()), "-"); negative {
		return script.StringValue(text)
	}
	return v
}

func braced(key string) string {
	if key == "" {
		return ""
	}
	return "{" + key + "}"
}

// valueFor returns a key's value as a field is to take it: a number with the spelling that it was given,
// and seconds as the stamp that they were read from.
func valueFor(f *rosmsg.Field, v bt.Value) any {
	exact := v.Exact()
	if _, spelt := exact.(literal.Bare); spelt || f.Type != nil {
		return exact
	}
	return v.Any()
}
