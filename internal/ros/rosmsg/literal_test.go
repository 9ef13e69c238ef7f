package rosmsg

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func field(t testing.TB, typ *Type, path string) *Field {
	f, err := typ.Field(path)
	require.NoError(t, err)
	return f
}

func TestField(t *testing.T) {
	typ := define(t, mixed)
	for path, want := range map[string]string{
		"": "p/msg/T", "names": "string<=8[]", "names[7]": "string<=8", "few": "int16[<=2]", "pair": "uint8[2]",
		"points[3]": "geometry_msgs/msg/Point", "points[0].x": "float64", "pose.orientation.w": "float64",
	} {
		assert.Equal(t, want, field(t, typ, path).String())
	}
	assert.Equal(t, 1.0, field(t, typ, "pose.orientation.w").Zero())
	assert.Equal(t, typ.Constants, field(t, typ, "pair").Elem().Constants())

	for path, want := range map[string]string{
		"pose.Position": `did you mean "position"?`,
		"points.x":      "choose an element, as in points[0]",
		"pose[0]":       "pose is a geometry_msgs/msg/Pose, not an array",
		"pair[2]":       "has no element 2",
		"real.x":        `real is a float64 and has no field "x"`,
	} {
		_, err := typ.Field(path)
		assert.ErrorContains(t, err, want)
	}
	for _, path := range []string{".pose", "pose.", "[0]", "few[", "few[]", "few[-1]", "points[0]x", "floats[99999999]"} {
		_, err := typ.Field(path)
		assert.ErrorContains(t, err, "is not a field path", path)
	}
}

var atOneTwo = Message{"position": Message{"x": 1.0, "y": 2.0, "z": 0.0}, "orientation": Message{"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0}}

var goodLiterals = []struct {
	path, text string
	want       any
}{
	{"flag", " False ", false},
	{"flag", "TRUE", true},
	{"flag", "1", true},
	{"mode", "FAST", uint8(2)},
	{"mode", "010", uint8(10)},
	{"mode", "0xFF", uint8(255)},
	{"mode", "+1e2", uint8(100)},
	{"long", "-9223372036854775808", int64(math.MinInt64)},
	{"huge", "18446744073709551615", uint64(math.MaxUint64)},
	{"ratio", ".1", float32(0.1)},
	{"real", "-.inf", math.Inf(-1)},
	{"real", "SLOW", 1.0},
	{"text", ` "a; b" `, ` "a; b" `},
	{"text", "HOME", "dock 1"},
	{"text", "FAST", "FAST"},
	{"pair", "[SLOW, 3]", []byte{1, 3}},
	{"floats", "1; 2.5;", []float32{1, 2.5}},
	{"floats", "7", []float32{7}},
	{"floats", "", []float32{}},
	{"floats", "[]", []float32{}},
	{"names", `[no, 007, null, HOME, "HOME"]`, []string{"no", "007", "null", "dock 1", "HOME"}},
	{"names", `it's;"a;b";;c`, []string{"it's", "a;b", "", "c"}},
	{"pose.orientation", "{z: 0.5}", Message{"x": 0.0, "y": 0.0, "z": 0.5, "w": 1.0}},
	{"pose.position", "{x:1,y:-2}", Message{"x": 1.0, "y": -2.0, "z": 0.0}},
	{"pose.position", `{"x":1}`, Message{"x": 1.0, "y": 0.0, "z": 0.0}},
	{"pose.position", "x: 1", Message{"x": 1.0, "y": 0.0, "z": 0.0}},
	{"points", "{x: 1};{y: 2}", []Message{{"x": 1.0, "y": 0.0, "z": 0.0}, {"x": 0.0, "y": 2.0, "z": 0.0}}},
	{"points", "[{z: 1}]", []Message{{"x": 0.0, "y": 0.0, "z": 1.0}}},
	{"points", `json:[{"__type": "geometry_msgs::msg::Point", "z": 1, "y": null}]`, []Message{{"x": 0.0, "y": 0.0, "z": 1.0}}},
	{"points", "{x: 1}|{y: 2}", []Message{{"x": 1.0, "y": 0.0, "z": 0.0}, {"x": 0.0, "y": 2.0, "z": 0.0}}},
	{"names", `json:["a;b", "HOME"]`, []string{"a;b", "HOME"}},
	{"names", "a|b;c", []string{"a|b", "c"}},
	{"long", "1800000000000000001.0", int64(1800000000000000001)},
	{"real", "0x10", 16.0},
	{"pose", "1;2;0", atOneTwo},
	{"pose", "json:[1, 2, 0]", atOneTwo},
	{"pose", "{header: {frame_id: map}, pose: 1;2;0}", atOneTwo},
	{"span", "json:1.5", Span(1500 * time.Millisecond)},
	{"span", "1.5", Span(1500 * time.Millisecond)},
	{"span", "1e-3", Span(time.Millisecond)},
	{"span", "200ms", Span(200 * time.Millisecond)},
	{"span", "{sec: 3}", Span(3 * time.Second)},
	{"stamp", "1700000000.000000001", Stamp(time.Unix(1_700_000_000, 1))},
}

func TestParse(t *testing.T) {
	typ := define(t, mixed)
	for _, c := range goodLiterals {
		got, err := field(t, typ, c.path).Parse(c.text)
		if assert.NoError(t, err, c.text) {
			assert.Equal(t, c.want, got, c.text)
		}
	}
}

func TestParseErrors(t *testing.T) {
	typ := define(t, mixed)
	for _, c := range [][3]string{
		{"flag", "yes", `expected true or false, got "yes"`},
		{"mode", "FASTT", `did you mean "FAST"?`},
		{"mode", "300", "out of range for uint8"},
		{"mode", "1.5", "not a whole number"},
		{"mode", "", "expected a number"},
		{"long", "-9223372036854775809", "out of range"},
		{"huge", "18446744073709551616", "out of range"},
		{"real", "1e999", "out of range"},
		{"real", "1,5", `expected a number, got "1,5"`},
		{"short", "abcd", "at most 3 bytes"},
		{"floats", "1, 2", "write an array as [a, b] or a;b"},
		{"floats", "1;;2", "[1]: expected a number"},
		{"floats", "[1, 2", "cannot read"},
		{"floats", "[1] [2]", "cannot read"},
		{"floats", strings.Repeat("[", 20_000), "cannot read"},
		{"floats", strings.Repeat(" ", maxText+1), "over the limit"},
		{"names", "[&a x, *a]", "anchors"},
		{"names", "[!a b]", "tags"},
		{"pair", "1", "exactly 2 elements"},
		{"pose.position", "1;2;3", "written like {x: ...}"},
		{"pose", "1;2", "is not a pose"},
		{"pose", "", "is not a pose"},
		{"floats", "json:[1, 2", "as JSON"},
		{"pose", "{position: {x: one}}", `position.x: expected a number, got "one"`},
		{"pose.position", "{x: 1, x: 2}", `"x" is given twice`},
		{"pose.position", "{x}", `"x" has no value`},
		{"span", "soon", "expected seconds"},
		{"span", "3000000000", `"3000000000" is out of range`},
		{"span", "inf", `"inf" is out of range`},
		{"span", "-900000h", `"-900000h" is out of range`},
	} {
		_, err := field(t, typ, c[0]).Parse(c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestConvert(t *testing.T) {
	typ := define(t, mixed)
	for _, c := range []struct {
		path     string
		in, want any
	}{
		{"mode", "FAST", uint8(2)},
		{"mode", 3.0, uint8(3)},
		{"text", int64(7), "7"},
		{"span", 2, Span(2 * time.Second)},
		{"few", []any{"1", 2}, []int16{1, 2}},
		{"names", []any{"HOME"}, []string{"HOME"}},
		{"pose.position", Message{"x": "1.5"}, Message{"x": 1.5, "y": 0.0, "z": 0.0}},
	} {
		got, err := field(t, typ, c.path).Convert(c.in)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
	_, err := field(t, typ, "pose").Convert(nil)
	assert.ErrorContains(t, err, "got no value")

	onBlackboard := []float32{1}
	got, err := field(t, typ, "floats").Convert(onBlackboard)
	require.NoError(t, err)
	got.([]float32)[0] = 2
	assert.Equal(t, []float32{1}, onBlackboard)
}
