package script_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/script"
)

func TestValueOf(t *testing.T) {
	for _, c := range []struct {
		in, out any
		shown   string
	}{
		{nil, nil, "none "},
		{int8(-3), int64(-3), "int -3"},
		{uint32(7), int64(7), "int 7"},
		{uint64(math.MaxUint64), uint64(math.MaxUint64), "int 18446744073709551615"},
		{float32(0.2), 0.2, "double 0.2"},
		{true, true, "bool true"},
		{"a b", "a b", "string a b"},
		{script.IntValue(2), int64(2), "int 2"},
		{pose{1, 2}, pose{1, 2}, "object {1 2}"},
	} {
		assert.Equal(t, c.out, script.ValueOf(c.in).Any())
		assert.Equal(t, c.shown, show(script.ValueOf(c.in)))
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		in   any
		to   script.Kind
		want any // nil: refused
	}{
		{2.0, script.Int, int64(2)},
		{" 9007199254740993 ", script.Int, int64(9007199254740993)},
		{"1e3", script.Int, int64(1000)},
		{2.5, script.Int, nil},
		{math.NaN(), script.Int, nil},
		{float64(1 << 63), script.Int, nil},
		{"-inf", script.Double, math.Inf(-1)},
		{"1,5", script.Double, nil},
		{"1_000", script.Double, nil},
		{"", script.Double, nil},
		{nil, script.Double, nil},
		{"True", script.Bool, true},
		{0.0, script.Bool, false},
		{2, script.Bool, nil},
		{"yes", script.Bool, nil},
		{1.5, script.String, "1.5"},
		{true, script.String, "1"},
		{pose{}, script.String, nil},
		{"1;2;0", script.Other, "1;2;0"},
	} {
		got, err := script.ValueOf(c.in).Convert(c.to)
		if c.want == nil {
			assert.Error(t, err, "%v to %s", c.in, c.to)
		} else if assert.NoError(t, err) {
			assert.Equal(t, c.want, got.Any())
		}
	}
}

func TestCell(t *testing.T) {
	var c script.Cell
	assert.False(t, c.Exists())

	require.NoError(t, c.SetTyped(script.StringValue("a")))
	assert.Equal(t, script.None, c.Type(), "a string fixes no type")
	require.NoError(t, c.SetTyped(script.IntValue(1)))
	assert.Equal(t, script.Int, c.Type())

	require.NoError(t, c.Set(script.StringValue("1")))
	assert.EqualValues(t, 3, c.Version(), "writing the same value counts")
	require.ErrorContains(t, c.Set(script.DoubleValue(1.5)), "its type is int")
	require.ErrorContains(t, c.Declare(script.Double), "its type is int, not double")
	assert.Equal(t, script.IntValue(1), c.Get())

	c.Unset()
	assert.False(t, c.Exists())
	assert.EqualValues(t, 4, c.Version())
	require.NoError(t, c.Declare(script.Double))
	assert.True(t, c.Exists())
	assert.True(t, c.Get().IsNone())
}

func TestBriefSpellsOnlyTheStartOfALongList(t *testing.T) {
	assert.Equal(t, "[1 2 3]", script.ValueOf([]int{1, 2, 3}).Brief())
	assert.Equal(t, "1.5", script.DoubleValue(1.5).Brief())
	assert.Regexp(t, `^\[(0 ){512}\.\.\. 999488 more\]$`, script.ValueOf(make([]byte, 1_000_000)).Brief())
}
