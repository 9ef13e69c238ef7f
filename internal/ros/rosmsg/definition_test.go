package rosmsg

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func tryDefine(text string) (*Type, error) {
	r := NewRegistry(nil)
	if err := r.Define("p/T", text); err != nil {
		return nil, err
	}
	return r.Message("p/T")
}

func define(t testing.TB, text string) *Type {
	typ, err := tryDefine(text)
	require.NoError(t, err)
	return typ
}

func standard(t testing.TB, name string) *Type {
	typ, err := Embedded().Message(name)
	require.NoError(t, err)
	return typ
}

func TestDefaultsAndConstants(t *testing.T) {
	typ := define(t, `
		uint8 MASK = 0x0F # comment
		string NAME=a b=c
		bool on True
		float64 gain -1.5e3
		string plain it's
		string quoted 'say \'hi\''
		string cut "a#b"
		string[] names ["a, b", 'c', d]
		int16[2] pair [1, -2]
		bool[<=2] none []
		time when
		std_msgs/msg/Bool[1] nested
		char[2] letters`)
	assert.Equal(t, []Constant{{"MASK", uint8(15)}, {"NAME", "a b=c"}}, typ.Constants)
	want := Message{
		"on": true, "gain": -1500.0, "plain": "it's", "quoted": "say 'hi'", "cut": `"a`,
		"names": []string{"a, b", "c", "d"}, "pair": []int16{1, -2}, "none": []bool{},
		"when": Span(0), "nested": []Message{{"data": false}}, "letters": []byte{0, 0},
	}
	assert.Equal(t, want, typ.Zero())

	typ.Zero().Set("pair[0]", int16(9))
	assert.Equal(t, want, typ.Zero(), "each Zero is a copy")
}

func TestDefinitionsAsPeopleSaveThem(t *testing.T) {
	const clean = "int32 a 1\nstring b \"é\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":            strings.ReplaceAll(clean, " ", " \t"),
		"no last newline": strings.TrimSpace(clean),
		"Latin-1 comment": "# 90\xb0 ---\n\n" + clean,
		"UTF-16":          utf16,
	} {
		assert.Equal(t, Message{"a": int32(1), "b": "é"}, define(t, text).Zero(), name)
	}
}

func TestBadDefinitions(t *testing.T) {
	var wide strings.Builder
	for i := range maxFields + 1 {
		fmt.Fprintf(&wide, "bool f%d\n", i)
	}
	for _, c := range [][2]string{
		{"\n\nint32", `p/msg/T.msg:3: expected a type and a name, got "int32"`},
		{"flaot32 x", `unknown type "flaot32"; did you mean "float32"?`},
		{"Header h", `did you mean "std_msgs/msg/Header"?`},
		{"int32 1x", `"1x" is not a name`},
		{"int32 x\nbool x", `:2: "x" is declared twice`},
		{"int32[ x", "expected a type such as"},
		{"int32<=3 x", "a bounded array is int32[<=3]"},
		{"int32[0] x", "not between 1 and"},
		{"int32[99999999999999999999] x", "not between 1 and"},
		{"int32[2000000000] x", "takes over 67108864 bytes"},
		{"std_msgs/Empty[2000000] x", "its default takes over 128 MiB of memory"},
		{"uint8 x 256", "x: 256 is out of range for uint8"},
		{"uint8 X=", "expected a number"},
		{"int8[2] x [1]", "exactly 2 elements"},
		{"int8[] x 1", "expected an array"},
		{"int8[] x [1, a]", "x[1]: expected a number"},
		{"string<=1 x ab", "at most 1 bytes"},
		{"int8[] X=[1]", "constant X must be a single"},
		{"std_msgs/Bool x true", "cannot have a default"},
		{"T[] children", "p/msg/T contains itself: p/msg/T -> p/msg/T"},
		{"bool a\n---", ":2: one --- too many"},
		{wide.String(), "at most 4096 fields"},
		{strings.Repeat("#", maxText+1), "over the limit"},
	} {
		_, err := tryDefine(c[0])
		assert.ErrorContains(t, err, c[1])
	}
	assert.ErrorContains(t, NewRegistry(nil).Define("p/action/A", "---"), "a --- line is missing")
}

func TestLargeFixedImagesLoad(t *testing.T) {
	assert.Equal(t, "uint8[8388608]", define(t, "uint8[8388608] data").Fields[0].String())
}

func TestNestingLimits(t *testing.T) {
	chain := func(levels int, fields string) *Registry {
		r := NewRegistry(nil)
		require.NoError(t, r.Define("p/T1", ""))
		for i := 2; i <= levels; i++ {
			require.NoError(t, r.Define(fmt.Sprint("p/T", i), fmt.Sprintf(fields, i-1)))
		}
		return r
	}
	r := chain(100, "T%d next")
	_, err := r.Message("p/T100")
	assert.ErrorIs(t, err, errTooDeep)
	_, err = r.Message("p/T32")
	assert.NoError(t, err)
	_, err = r.Message("p/T33")
	assert.ErrorIs(t, err, errTooDeep, "also when the inner types are cached")

	_, err = chain(30, "T%[1]d a\nT%[1]d b").Message("p/T30")
	assert.ErrorContains(t, err, "too large")
}

func TestAWideStringThatIsNotUTF8IsRefusedRatherThanChanged(t *testing.T) {
	const latin1, want = "gro\xdf", `expected text in UTF-8, got "gro\xdf"`
	_, err := tryDefine("wstring w '" + latin1 + "'")
	assert.EqualError(t, err, "p/msg/T.msg:1: w: "+want)

	typ := define(t, "wstring w\nwstring[] list")
	_, err = typ.Fields[0].Parse(latin1)
	assert.EqualError(t, err, want)
	_, err = typ.Encode(Message{"list": []string{"groß", latin1}})
	assert.ErrorContains(t, err, "list[1]: "+want)
}
