package builtin

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var blackboardSpecs = []bt.Spec{
	{
		Name: "SetBlackboard", Kind: bt.KindAction, Instant: true, Check: checkSetBlackboard, New: newSetBlackboard,
		Doc: "Writes a literal, or the value of another key, to a key. In format 4 it fails if that other key has no value.",
		Ports: []bt.Port{
			{Name: "value", Required: true, Doc: "What to write."},
			{Name: "output_key", Type: bt.String, Required: true, Doc: "The key to write, without braces."},
		},
		Returns: func(e *bt.Element, usual bt.Results) bt.Results {
			if value, _ := e.Binding("value"); value.Key == "" {
				return bt.Only(bt.Success)
			}
			return usual
		},
	},
	{
		Name: "UnsetBlackboard", Kind: bt.KindAction, Only: bt.Format4, Instant: true, Returns: always(bt.Success), New: newUnsetBlackboard,
		Check: func(c *bt.Check) { c.WritesAny = isKey(c.Element, "key") },
		Doc:   "Removes a key of this tree's own blackboard. It does not remove a remapped key or an @key.",
		Ports: []bt.Port{input("key", bt.String, "", "The key to remove, without braces.")},
	},
}

func checkSetBlackboard(c *bt.Check) {
	b, _ := c.Binding("output_key")
	if c.WritesAny = b.Key != ""; c.WritesAny {
		c.Warnf(`SetBlackboard writes to the key whose name is stored in {%s}; to write {%[1]s} itself, use output_key=%[1]q`, b.Key)
		c.Writes = append(c.Writes, b.Key) // one warning is enough
	} else {
		c.Writes = append(c.Writes, b.Text)
	}
}

// namedCell is the cell of the key whose name a port holds.
type namedCell struct {
	port *bt.Reader[string]
	key  string
	cell *script.Cell
}

func (c *namedCell) get(n *bt.Node) *script.Cell {
	if key := c.port.Must(n); c.cell == nil || key != c.key {
		c.key, c.cell = key, n.Blackboard().Cell(key)
	}
	return c.cell
}

// isOwn reports whether the key is the node's blackboard's own, and not a way to another one's.
func (c *namedCell) isOwn(n *bt.Node) bool {
	owner, _ := n.Blackboard().Owner(c.key)
	return owner == n.Blackboard() && !strings.HasPrefix(c.key, "@")
}

func newUnsetBlackboard(c *bt.Config) (bt.Behavior, error) {
	target := namedCell{port: bt.Input[string](c, "key")}
	return bt.Func(func(n *bt.Node) bt.Status {
		if cell := target.get(n); target.isOwn(n) {
			cell.Unset()
		}
		return bt.Success
	}), nil
}

func newSetBlackboard(c *bt.Config) (bt.Behavior, error) {
	target := namedCell{port: bt.Input[string](c, "output_key")}
	b, _ := c.Binding("value")
	source := &script.Cell{}
	if b.Key != "" {
		source = c.Node.Blackboard().Cell(b.Key)
	} else {
		_ = source.Declare(script.String) // a new cell takes any type
		source.Store(script.StringValue(b.Text))
	}
	empty := fmt.Sprintf("{%s} has no value", b.Key)

	return bt.Func(func(n *bt.Node) bt.Status {
		var err error
		switch cell := target.get(n); {
		case c.Format == bt.Format3:
			err = copy3(cell, source, b.Key == "", target.isOwn(n))
		case !source.Exists():
			err = fmt.Errorf("{%s} does not exist", b.Key)
		case source.Get().IsNone():
			return n.Fail(empty)
		default:
			err = copy4(cell, source)
		}
		if err != nil {
			n.Abort(fmt.Errorf("cannot write {%s}: %w", target.key, err))
		}
		return bt.Success
	}), nil
}

// copy4 gives a new key the type of its source. To a key with a fixed type only text is converted.
func copy4(to, from *script.Cell) error {
	if !to.Exists() {
		_ = to.Declare(from.Type()) // it has no type to clash with
	}
	v := from.Get()
	if to.Type() != script.None && v.Kind() != to.Type() && v.Kind() != script.String {
		return fmt.Errorf("its type is %s, not %s", to.Type(), v.Kind())
	}
	return store(to, v)
}

// copy3 copies another key's value as it is. It converts a literal only for a key that a port has typed.
func copy3(to, from *script.Cell, literal, own bool) error {
	switch {
	case !literal || !own && !to.Declared():
		to.Store(from.Get())
		return nil
	case to.Type().IsNumber() && !to.Declared():
		return fmt.Errorf("its type is %s, and format 3 does not convert text for a key that was set from outside", to.Type())
	}
	return store(to, from.Get())
}

func store(to *script.Cell, v bt.Value) error {
	v, err := convert(v, to.Type())
	if err != nil {
		return fmt.Errorf("its type is %s, and %w", to.Type(), err)
	}
	to.Store(v)
	return nil
}
