package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// message stands for a named map type of another package.
type message map[string]any

func TestPathsReachFieldsAndItems(t *testing.T) {
	v := ValueOf(message{
		"poses":  []message{{"frame": "map"}, {"frame": "odom"}},
		"ranges": []float32{0.2}, "names": []string{"a", "b"}, "data": []byte{7}, "flags": []bool{true},
		"mixed": []any{int8(-1), map[string]any{"x": float32(0.1)}}, "values": []Value{IntValue(3)},
		"left": message{"sec": int32(1), "nanosec": uint32(5e8)},
	})
	for path, want := range map[string]any{
		"poses[1].frame": "odom", "ranges[0]": 0.2, "names[1]": "b", "data[0]": int64(7), "flags[0]": true,
		"mixed[0]": int64(-1), "mixed[1].x": 0.1, "values[0]": int64(3), "left": 1.5, "left.sec": int64(1),
	} {
		got, err := v.At(path)
		require.NoError(t, err, path)
		assert.Equal(t, want, got.Any(), path)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = v.At(path) }), path)
	}
	for path, want := range map[string]string{
		"pose": `did you mean "poses"?`, "poses[2]": "no item [2]", "poses[x]": "not a whole number",
		"data[0].x": "has no fields", "left[0]": "is not a list", "poses[": "has no fields",
	} {
		_, err := v.At(path)
		assert.ErrorContains(t, err, want, path)
	}
}

func TestAppendLeavesOtherListsAlone(t *testing.T) {
	add := func(list Value, i int64) Value {
		longer, err := list.Append(IntValue(i))
		require.NoError(t, err)
		return longer
	}
	spare := append(make([]any, 0, 8), int64(1))
	base := add(ValueOf(spare), 2)
	left, right := add(base, 3), add(base, 4)
	assert.Nil(t, spare[:2][1])
	assert.Equal(t, []any{int64(1), int64(2)}, base.Any())
	assert.Equal(t, []any{int64(1), int64(2), int64(3)}, left.Any())
	assert.Equal(t, []any{int64(1), int64(2), int64(4)}, right.Any())
}
