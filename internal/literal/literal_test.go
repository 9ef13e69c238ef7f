package literal_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/literal"
)

type bare = literal.Bare

func TestWholeNumbersAreExact(t *testing.T) {
	for text, want := range map[string]any{
		"0042": int64(42), " -7 ": int64(-7), "+1e3": int64(1000), "0x1F": int64(31), "-0": int64(0), "json:5": int64(5), "5.": int64(5),
		"-9223372036854775808":    int64(math.MinInt64),
		"1800000000000000001.0":   int64(1800000000000000001),
		"1.800000000000000001e18": int64(1800000000000000001),
		"18446744073709551615":    uint64(math.MaxUint64),
		"18446744073709551616":    0x1p64,
		"-9223372036854775809":    -0x1p63,
		"9007199254740992.5":      0x1p53,
		".5":                      0.5,
		"-.INF":                   math.Inf(-1),
	} {
		n, err := literal.ParseNumber(text)
		require.NoError(t, err, text)
		var got any = n.Float()
		if i, ok := n.Int(); ok {
			got = i
		} else if u, ok := n.Uint(); ok {
			got = u
		}
		assert.Equal(t, want, got, text)
	}
}

func TestWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{"", "-", ".", "1,5", "1_000", "1 000", "1e", "e3", "0x", "0x1p3", "--1", "1.2.3", "info", "2x"} {
		_, err := literal.ParseNumber(text)
		assert.ErrorIs(t, err, literal.ErrNotNumber, text)
		assert.Zero(t, testing.AllocsPerRun(1, func() { _, _ = literal.ParseNumber(text) }), text)
	}
	_, err := literal.ParseNumber("1e999")
	assert.ErrorIs(t, err, literal.ErrRange)
}

func TestBools(t *testing.T) {
	for text, want := range map[string]any{"TRUE": true, " 1 ": true, "json:false": false, "0.0": false, "yes": nil, "2": nil, "": nil} {
		if got, ok := literal.ParseBool(text); assert.Equal(t, want != nil, ok, text) && ok {
			assert.Equal(t, want, got, text)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{"1.5": 1500 * time.Millisecond, "1e-3": time.Millisecond, "200 ms": 200 * time.Millisecond, "1 min 30 sec": 90 * time.Second} {
		got, err := literal.ParseDuration(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "nan", "1,5", "1 5s", "soon"} {
		_, err := literal.ParseDuration(text)
		assert.ErrorContains(t, err, "expected seconds", text)
	}
}

func TestLists(t *testing.T) {
	const nav2 = "0;map;1;2;0;0;0;0;1"
	for text, want := range map[string][]any{
		" ":                     nil,
		"a; b;c;":               {bare("a"), bare("b"), bare("c")},
		`a;"b;c";'d|e'`:         {bare("a"), "b;c", "d|e"},
		"1;0;0|2;3;0":           {bare("1;0;0"), bare("2;3;0")},
		"1;0;0|":                {bare("1;0;0")},
		nav2 + ";" + nav2:       {bare(nav2), bare(nav2)},
		"{x: 1;2};{x: 3}":       {bare("{x: 1;2}"), bare("{x: 3}")},
		`[007, "007", 1;2;0]`:   {bare("007"), "007", bare("1;2;0")},
		`json:[3.10, true, ""]`: {bare("3.10"), bare("true"), ""},
	} {
		got, err := literal.ParseList(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	poses, _ := literal.ParsePoseList("1;0;0")
	assert.Equal(t, []any{bare("1;0;0")}, poses)
	flat, _ := literal.ParseFlatList("a|b;c")
	assert.Equal(t, []any{bare("a|b"), bare("c")}, flat)

	for text, want := range map[string]string{
		"[1, 2": "cannot read", "json:[1] 2": "more after", "json:5": "is not a list", strings.Repeat("1;", literal.MaxSize): "over the limit",
	} {
		_, err := literal.ParseList(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestRecords(t *testing.T) {
	for _, text := range []string{`{x: 1, s: "😀"}`, `{"x":1,"s":"😀","__type":"T"}`, ` json: {"__type": "T", "x": 1, "s": "\ud83d\ude00"}`} {
		got, err := literal.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, literal.Record{"x": bare("1"), "s": "😀"}, got, text)
	}
	for text, want := range map[string]bool{
		"{x: 1}": true, "{ x:1 }": true, `{"job id": 4}`: true, "{'a-b': 4}": true, "{größe: 1}": true, "json:{}": true,
		"{key}": false, "{@key}": false, "{ns::key}": false, "{a.b}": false, "x: 1": false,
	} {
		assert.Equal(t, want, literal.IsRecord(text), text)
	}
}
