package rosmsg

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
)

func TestDefaultsThatAnArrayRepeatsAreBounded(t *testing.T) {
	for name, inner := range map[string]string{
		"a text":           "string s " + strings.Repeat("x", 10_000),
		"a sequence":       "float64[] a [" + strings.Repeat("1,", 2000) + "]",
		"texts in arrays":  "string[2] a [x, " + strings.Repeat("x", 10_000) + "]",
		"nested messages":  "std_msgs/Empty[50] a",
		"texts left empty": "string[700] a",
	} {
		r := NewRegistry(nil)
		require.NoError(t, r.Define("p/U", inner))
		require.NoError(t, r.Define("p/T", "U[20000] many"))
		_, err := r.Message("p/T")
		assert.EqualError(t, err, "p/msg/T.msg: p/msg/T is too large: with many its default takes over 128 MiB of memory, which is the limit", name)
	}
}

func TestALiteralOfLargeDefaultsIsBounded(t *testing.T) {
	r := NewRegistry(nil)
	require.NoError(t, r.Define("p/Image", "uint8[1000000] data"))
	require.NoError(t, r.Define("p/Album", "Image[] images"))
	require.NoError(t, r.Define("p/T", "Album[] albums"))
	typ, err := r.Message("p/T")
	require.NoError(t, err)
	for name, text := range map[string]string{
		"in one array":    "[{images: [" + strings.Repeat("{},", 1000) + "]}]",
		"in several":      "[{images: [{}, {}, {}]}, {images: [" + strings.Repeat("{},", 132) + "]}]",
		"in quoted parts": "{images: '{};{};{}'};{images: '" + strings.Repeat("{};", 132) + "'}",
	} {
		assert.Less(t, alloctest.Bytes(func() { _, err = typ.Fields[0].Parse(text) }), 8<<20, name)
		assert.ErrorContains(t, err, "of p/msg/Image, the literal takes over 128 MiB of memory, which is the limit", name)
	}
}

func TestWeightIsNearWhatAMessageTakes(t *testing.T) {
	typ := define(t, "geometry_msgs/PoseStamped[5000] poses\nfloat32[1000000] ranges\nstring[] names [a, bc]\ngeometry_msgs/Point[] points")
	var m Message
	allocated := alloctest.Bytes(func() { m = typ.Zero() })
	assert.Equal(t, typ.Weight(), Weight(m))
	assert.InEpsilon(t, allocated, typ.Weight(), 0.5)
	assert.Equal(t, 10*standard(t, "geometry_msgs/Point").Weight(), typ.WeightTo("points[9].x"))
	assert.Zero(t, typ.WeightTo("poses[9].pose"))
}
