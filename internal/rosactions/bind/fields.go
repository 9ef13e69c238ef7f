package bind

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// This file maps ports to the fields of a message. A part, such as "goal", has
// the port goal for the whole message, and the family goal.* for its fields.

// PartPorts declares the ports of a part. when says when an output is written.
func PartPorts(part string, dir bt.Direction, when string) []bt.Port {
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

// IsGeneric reports whether a leaf takes any type by name.
func IsGeneric(s *bt.Spec) bool {
	port := s.Port(TypePort.Name)
	return port != nil && port.Doc == TypePort.Doc && port.Required
}

// Parts holds the messages behind a generic leaf's ports, by the name of the part.
type Parts map[string]*rosmsg.Type

// PartsOf returns the parts that a generic leaf has ports for, given its type.
func PartsOf(types *rosmsg.Registry, leaf *bt.Spec, typeName string) (parts Parts, err error) {
	switch {
	case leaf.Port("goal") != nil:
		var action *rosmsg.Action
		if action, err = types.Action(typeName); err == nil {
			parts = Parts{"goal": action.Goal, "result": action.Result, "feedback": action.Feedback}
		}
	case leaf.Port("request") != nil:
		var service *rosmsg.Service
		if service, err = types.Service(typeName); err == nil {
			parts = Parts{"request": service.Request, "response": service.Response}
		}
	default:
		parts = Parts{}
		parts["message"], err = types.Message(typeName)
	}
	return parts, err
}

// CheckFields reports an unknown type or field and a bad literal. It returns nil if the type is not known.
func CheckFields(c *bt.Check, types *rosmsg.Registry) Parts {
	typeName, bound := c.Binding("type")
	if !bound {
		return nil
	}
	if typeName.Key != "" {
		c.Errorf("%s: the type must be written out, not taken from {%s}", c.Spec.Name, typeName.Key)
		return nil
	}
	parts, err := PartsOf(types, c.Spec, typeName.Text)
	if err != nil {
		c.Errorf("%s: %v", c.Spec.Name, err)
		return nil
	}
	for part, typ := range parts {
		if port := c.Spec.Port(part); port != nil && port.Dir == bt.In {
			c.ExtraWeight += typ.Weight()
		}
	}
	for _, b := range c.Bindings {
		f, err := parts.Field(b.Name)
		if f != nil && b.Key != "" {
			noteField(c, parts, b, f)
		}
		if f != nil && b.Port.Dir == bt.In {
			err = weighField(c, parts, b, f)
		}
		if err != nil {
			c.Errorf("port %q of %s: %v", b.Name, c.Spec.Name, err)
		}
	}
	return parts
}

// weighField counts what an input port adds to its message, and checks its literal.
func weighField(c *bt.Check, parts Parts, b bt.Binding, f *rosmsg.Field) error {
	part, _, _ := strings.Cut(b.Name, ".")
	path, _ := fieldPath(b.Name, part)
	if c.ExtraWeight += parts[part].WeightTo(path); b.Key != "" {
		return nil
	}
	v, err := convert(f, b.Text, ruleFor(parts[part], b, script.StringValue(b.Text)))
	if path, x := finiteNumbers.breach(f, v); !isFinite(x) && !isSensors(parts[part]) {
		c.Warnf("port %q of %s: %v is published in %s; see that its subscribers expect that", b.Name, c.Spec.Name, x, strings.TrimPrefix(f.Name+path, "."))
	}
	c.ExtraWeight += rosmsg.Weight(v)
	return err
}

// noteField tells the loader of the field behind a key.
func noteField(c *bt.Check, parts Parts, b bt.Binding, f *rosmsg.Field) {
	const weight = 200
	part, _, _ := strings.Cut(b.Name, ".")
	field, whole := bt.KeyField{Key: b.Key}, parts[part]
	if b.Port.Dir == bt.In {
		field.Type = bt.NewType(whole.Name+" "+b.Name, func(v bt.Value) (any, error) { return convert(f, valueFor(f, v), ruleFor(whole, b, v)) })
	} else {
		field.Constants = func() []bt.Constants { return constantsOf(f) }
		field.Number = f.Shape == rosmsg.Single && f.Type == nil && !f.Kind.IsText()
	}
	c.Fields, c.ExtraWeight = append(c.Fields, field), c.ExtraWeight+weight
}

// Field returns the field that a port names, or nil if it belongs to no part.
func (p Parts) Field(port string) (*rosmsg.Field, error) {
	part, _, _ := strings.Cut(port, ".")
	if p[part] == nil {
		return nil, nil
	}
	path, _ := fieldPath(port, part)
	f, err := p[part].Field(path)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "[0]", ".0")) // its advice must suit an attribute
	}
	return f, nil
}

// Always reports whether every ROS release has the field that a port names.
func (p Parts) Always(port string) bool {
	part, _, _ := strings.Cut(port, ".")
	path, _ := fieldPath(port, part)
	return p[part].Always(path)
}

// boundField is a field with the port that stands for it.
type boundField struct {
	source
	bt.Binding
	cell  *script.Cell
	later bool // only some releases have the field
}

func (l *Loader) fields(part string, typ *rosmsg.Type) (fields []boundField) {
	for _, b := range l.Bindings {
		if path, ok := fieldPath(b.Name, part); ok && (b.Key != "" || b.Port.Dir == bt.In) {
			if field, err := typ.Field(path); !l.Failed(err) {
				fields = append(fields, boundField{source{path, field}, b, cellOf(l.Config, b), !typ.Always(path)})
			}
		}
	}
	return fields
}
