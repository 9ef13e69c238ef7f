package statefile_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

func roundTrip(t *testing.T, v bt.Value) bt.Value {
	data, err := statefile.Encode(&statefile.State{Supplied: statefile.Keys{{Name: "k", Value: v}}})
	require.NoError(t, err)
	s, err := statefile.Decode(data)
	require.NoError(t, err)
	return s.Supplied[0].Value
}

func TestAValueComesBackWithItsType(t *testing.T) {
	stamp := rosmsg.Message{"sec": int32(1700000000), "nanosec": uint32(123456789)}
	grown, err := script.ListValue(script.IntValue(1)).Append(script.StringValue("a"))
	require.NoError(t, err)
	for _, x := range []any{
		nil, true, "", "a <\"é\">\n", "\xff\x00", int64(math.MinInt64), uint64(math.MaxUint64), 3.0, 0.1, math.Inf(-1), math.NaN(), math.Copysign(0, -1),
		literal.Bare("0042"), literal.Bare("3.10"), literal.Bare("dock"), script.PartValue(stamp), stamp, grown, script.ListValue(),
		[]any{nil, literal.Bare("1"), "1", literal.Record{"message": []any{}}}, []int{1, 2}, []string{"a", "\xfe"}, []bool{true},
		[]byte{0, 255}, []int8{-1}, []uint64{math.MaxUint64}, []float32{0.2, float32(math.Inf(1))},
		rosmsg.Message{"f": float32(0.1), "u": uint8(7), "list": []rosmsg.Message{{"stamp": stamp}, {}}},
	} {
		v := script.ValueOf(x)
		back := roundTrip(t, v)
		assert.Equal(t, v.Kind(), back.Kind(), "%#v", x)
		assert.Equal(t, fmt.Sprintf("%T %#[1]v", v.Exact()), fmt.Sprintf("%T %#[1]v", back.Exact()))
	}
}

func TestEveryMessageCanBeStored(t *testing.T) {
	types := rosmsg.FromEnv()
	for _, name := range []string{"sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/BatteryState", "sensor_msgs/msg/Imu", "nav_msgs/msg/OccupancyGrid", "rcl_interfaces/msg/ParameterValue"} {
		typ, err := types.Message(name)
		require.NoError(t, err)
		want, err := typ.Encode(typ.Zero())
		require.NoError(t, err)
		got, err := typ.Encode(roundTrip(t, script.ValueOf(typ.Zero())).Any().(rosmsg.Message))
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	data, err := os.ReadFile("../testdata/state_v1/state.json")
	require.NoError(t, err)
	whole, err := statefile.Decode(data)
	require.NoError(t, err)
	again, err := statefile.Encode(whole)
	require.NoError(t, err)
	require.Equal(t, string(data), string(again))
	for i := 0; i < len(data)-1; i += 3 {
		_, err := statefile.Decode(data[:i])
		require.Error(t, err, "cut at %d", i)
		data[i] ^= 1
		_, err = statefile.Decode(data)
		require.Error(t, err, "changed at %d", i)
		data[i] ^= 1
	}
}

func TestTheFileOnDisk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "state.json")
	f, err := statefile.Open(path)
	require.NoError(t, err)
	_, err = statefile.Open(path)
	require.ErrorContains(t, err, "another executor uses")
	_, err = statefile.Open(dir)
	require.ErrorContains(t, err, "is a folder")

	read := func() []byte {
		data, err := f.Read()
		require.NoError(t, err)
		return data
	}
	assert.Nil(t, read())
	require.NoError(t, f.Write([]byte{}))
	assert.NotNil(t, read(), "an empty file is a damaged one")
	require.NoError(t, f.Write([]byte("old")))
	aside, err := f.SetAside()
	require.NoError(t, err)
	assert.Nil(t, read())
	require.NoError(t, f.Write([]byte("new")))
	require.NoError(t, f.Write(nil))
	require.NoError(t, f.Write(nil))

	for _, name := range []string{".state.json4815162342123456789", ".state.json1"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	require.NoError(t, f.Close())
	f, err = statefile.Open(path)
	require.NoError(t, err)
	defer f.Close()
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	assert.Equal(t, []string{filepath.Join(dir, ".state.json1"), path + ".lock", aside}, left)
}
