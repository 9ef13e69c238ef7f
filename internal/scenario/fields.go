package scenario

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/yamlfile"
)

// fields is the part of a message that a scenario spells out: to send, or to compare with.
type fields []field

type field struct {
	path  string
	value any
	// length says that value is an array of blank messages, which the fields after it fill.
	length bool
}

// fields reads e as a message of a type. Keys may be nested, or paths such as pose.position.x.
func (r *reader) fields(e entry, typ *rosmsg.Type) fields {
	if e.Value == nil || !r.admits(e, typ.Weight()) {
		return nil
	}
	return r.fieldsAt("", e, typ)
}

func (r *reader) fieldsAt(path string, e entry, typ *rosmsg.Type) (all fields) {
	f, err := typ.Field(path)
	if err != nil {
		r.Errorf(e.Line, "%v", err)
		return nil
	}
	var weight int64
	if f.Type != nil && e.Value.Kind == yaml.SequenceNode {
		weight = int64(len(e.Value.Content)) * f.Type.Weight()
	}
	if strings.Contains(e.Name, "[") && strings.HasSuffix(path, e.Name) { // an index that the file spells out
		weight += typ.WeightTo(path)
	}
	if !r.admits(e, weight) {
		return nil
	}
	single := f.Shape == rosmsg.Single
	switch kind := e.Value.Kind; {
	case yamlfile.IsBlank(e.Value):
		r.Errorf(e.Line, "%s has no value", e.Name)
	case kind == yaml.MappingNode && single && f.Type != nil:
		if short, ok := r.bearing(path, e, f.Type); ok {
			return short
		}
		for _, inner := range r.Mapping(e) {
			all = append(all, r.fieldsAt(join(path, inner.Name), inner, typ)...)
		}
	case kind == yaml.SequenceNode && !single && f.Type != nil:
		blanks := make([]rosmsg.Message, len(e.Value.Content))
		all = fields{{path, blanks, true}}
		for i, item := range yamlfile.List(e, "an item of "+e.Name) {
			blanks[i] = f.Type.Zero()
			all = append(all, r.fieldsAt(fmt.Sprintf("%s[%d]", path, i), item, typ)...)
		}
	case kind != yaml.ScalarNode && single && f.Type == nil:
		r.Errorf(e.Line, "%s takes one plain value, of type %v", e.Name, f)
	default:
		return r.literal(path, e, f, typ)
	}
	return all
}

// literal reads a value that is written in one piece.
func (r *reader) literal(path string, e entry, f *rosmsg.Field, typ *rosmsg.Type) fields {
	text := e.Value.Value
	if e.Value.Kind != yaml.ScalarNode {
		text = yamlfile.Flow(e.Value)
	}
	if f.Shape == rosmsg.Single && f.Type != nil {
		switch name := f.Type.Name; {
		case name == scanType:
			return scan(path, r.number(e), 0)
		case name == batteryType:
			return r.fieldsAt(join(path, "percentage"), e, typ)
		case name == "geometry_msgs/msg/PoseStamped":
			return under(path, r.pose(e, text, ""))
		case name == "geometry_msgs/msg/Pose":
			return under(path, r.pose(e, text, "pose."))
		case len(f.Type.Fields) == 1:
			return r.fieldsAt(join(path, f.Type.Fields[0].Name), e, typ)
		}
	}
	value, err := f.Parse(text)
	if err != nil {
		r.Errorf(e.Line, "%s: %v", e.Name, err)
	}
	r.admits(e, rosmsg.Weight(value))
	return fields{{path: path, value: value}}
}

func (r *reader) number(e entry) float64 {
	text := r.text(e)
	n, err := literal.ParseNumber(text)
	x := n.Float()
	if (err != nil || math.IsNaN(x)) && text != "" {
		r.Errorf(e.Line, "%s is %.80q, which is not a number such as 0.5", e.Name, text)
	}
	return x
}

// pose reads a pose as a tree's ports do, and returns what it spells out of the part of a PoseStamped under prefix.
func (r *reader) pose(e entry, text, prefix string) (all fields) {
	m, err := rosmsg.ParsePose(text)
	if err != nil {
		r.Errorf(e.Line, "%s: %v", e.Name, err)
		return nil
	}
	paths := []string{"pose.position.x", "pose.position.y", "pose.orientation.z", "pose.orientation.w"}
	if m["header"] != nil {
		paths = append(paths, "pose.position.z", "pose.orientation.x", "pose.orientation.y", "header.frame_id")
	}
	for _, path := range paths {
		if inner, ok := strings.CutPrefix(path, prefix); ok {
			value, _ := m.Get(path)
			all = append(all, field{path: inner, value: value})
		}
	}
	return all
}

const scanType, batteryType = "sensor_msgs/msg/LaserScan", "sensor_msgs/msg/BatteryState"

// bearing reads a scan that is written as {nearest: 0.3, bearing: 1.57}.
func (r *reader) bearing(path string, e entry, typ *rosmsg.Type) (_ fields, ok bool) {
	const frameKey = "header.frame_id"
	for _, inner := range r.Mapping(e) {
		if typ.Name == scanType && (inner.Name == "nearest" || inner.Name == "bearing") {
			keys := r.Record(e, "nearest", "bearing", frameKey)
			if !keys.Has("nearest") {
				r.Errorf(e.Line, "%s needs nearest: with its bearing", e.Name)
			}
			all := scan(path, r.number(keys["nearest"]), r.number(keys["bearing"]))
			if keys.Has(frameKey) {
				all = append(all, field{path: join(path, frameKey), value: r.text(keys[frameKey])})
			}
			return all, true
		}
	}
	return nil, false
}

// scan is a full circle with a reading for each degree, which sees one thing.
func scan(path string, nearest, bearing float64) fields {
	const rays, step = 360, 2 * math.Pi / 360
	ranges := make([]float32, rays)
	for i := range ranges {
		ranges[i] = float32(math.Inf(1))
	}
	ray := int(math.Round(math.Remainder(bearing, 2*math.Pi)/step)) + rays/2
	ranges[max(ray, 0)%rays] = float32(nearest)
	return under(path, fields{
		{path: "angle_min", value: -math.Pi}, {path: "angle_max", value: math.Pi - step}, {path: "angle_increment", value: step},
		{path: "range_max", value: 1000.0}, {path: "ranges", value: ranges},
	})
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func under(path string, all fields) fields {
	for i := range all {
		all[i].path = join(path, all[i].path)
	}
	return all
}

// message reads e as a message to send, on top of base.
func (r *reader) message(e entry, typ *rosmsg.Type, base rosmsg.Message) (m rosmsg.Message, encoded []byte) {
	before := len(r.Errors)
	given := r.fields(e, typ)
	return r.fill(e, typ, base, given, len(r.Errors) > before)
}

// fill makes the message of some fields. If those had an error, it adds no other.
func (r *reader) fill(e entry, typ *rosmsg.Type, base rosmsg.Message, given fields, erred bool) (m rosmsg.Message, encoded []byte) {
	if r.weight > maxWeight {
		return nil, nil
	}
	m = typ.Zero()
	m.Set("", base)
	for _, f := range given {
		m.Set(f.path, f.value)
	}
	encoded, err := typ.Encode(m)
	if err != nil && !erred {
		r.Errorf(e.Line, "%s: %v", e.Name, err)
	}
	return m, encoded
}

// differ says how m differs from the fields, or returns "".
func (all fields) differ(m rosmsg.Message, tolerance float64) string {
	for _, f := range all {
		got, ok := m.Get(f.path)
		switch {
		case !ok:
			return "no " + f.path
		case f.length && len(m.List(f.path)) != len(f.value.([]rosmsg.Message)):
			return fmt.Sprintf("%d items in %s, not %d", len(m.List(f.path)), f.path, len(f.value.([]rosmsg.Message)))
		case !f.length && !alike(reflect.ValueOf(got), reflect.ValueOf(f.value), tolerance):
			return fmt.Sprintf("%s %s, not %s", cmp.Or(f.path, "the value"), shown(got), shown(f.value))
		}
	}
	return ""
}

// alike compares two values of one field, numbers to within a tolerance.
func alike(a, b reflect.Value, tolerance float64) bool {
	switch {
	case a.CanFloat() && b.CanFloat():
		x, y := a.Float(), b.Float()
		return x == y || math.Abs(x-y) <= tolerance || math.IsNaN(x) && math.IsNaN(y)
	case a.Kind() == reflect.Slice && b.Kind() == reflect.Slice && a.Len() == b.Len():
		for i := range a.Len() {
			if !alike(a.Index(i), b.Index(i), tolerance) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
}

func shown(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%.80q", v)
	case float64:
		return strconv.FormatFloat(v, 'g', 8, 64)
	}
	return fmt.Sprintf("%.200s", fmt.Sprint(value))
}

// brief gives the fields of m that are not at their defaults, as paths.
func brief(m rosmsg.Message, typ *rosmsg.Type) string {
	var parts []string
	var walk func(path string, m, zero rosmsg.Message, typ *rosmsg.Type)
	walk = func(path string, m, zero rosmsg.Message, typ *rosmsg.Type) {
		for _, f := range typ.Fields {
			switch {
			case f.Name == "stamp":
			case f.Type != nil && f.Shape == rosmsg.Single:
				walk(join(path, f.Name), m.Sub(f.Name), zero.Sub(f.Name), f.Type)
			case !alike(reflect.ValueOf(m[f.Name]), reflect.ValueOf(zero[f.Name]), 0):
				parts = append(parts, join(path, f.Name)+": "+shown(m[f.Name]))
			}
		}
	}
	walk("", m, typ.Zero(), typ)
	return "{" + cmp.Or(strings.Join(parts, ", "), "all defaults") + "}"
}
