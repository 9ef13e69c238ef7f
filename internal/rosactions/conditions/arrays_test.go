package conditions_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
)

// watch loads a condition that succeeds on bad data, so that a failure means no match.
func watch(t *testing.T, typ, expression string) *leaftest.Rig {
	r := leaftest.New(t)
	r.Set("limit", 1.0)
	r.Set("home", "2;0;0")
	r.Load(`<RosCondition topic="in" type="` + typ + `" expression="` + expression + `" var.limit="{limit}" var.ids="7;9" on_no_data="success"/>`)
	return r
}

func TestAnEmptyArrayIsNoMatch(t *testing.T) {
	const typ = "std_msgs/Int32MultiArray"
	for expression, why := range map[string]string{
		"data[0] == 7": "is false with no data[0]", "data[-1] == 7": "is false", "data[len(data) - 1] == 7": "len(data) = 0",
		"any(c in data: c == 7)": "len(data) = 0", "any(c in data: any(id in ids: id == c))": "is false", "max(data) == 7": "is false",
	} {
		r := watch(t, typ, expression)
		r.Publish("in", typ, msg{"data": []int32{}})
		r.Tick()
		r.Expect(bt.Failure, why)
		r.Publish("in", typ, msg{"data": []int32{7, 2, 7}})
		r.Tick()
		r.Expect(bt.Success, "is true")
	}
}

func TestItemsHaveFieldsArraysAndConstants(t *testing.T) {
	const typ = "diagnostic_msgs/DiagnosticArray"
	statuses := slices.Repeat([]msg{{"name": "wheel", "values": []msg{{"key": "a"}}}}, 20)
	statuses[12] = msg{"name": "lidar", "level": 2, "values": []msg{{"key": "rate"}, {"key": "heat", "value": "91"}}}
	for expression, want := range map[string]bt.Status{
		"any(s in status: s.level == s.ERROR && s.name == 'lidar')":               bt.Success,
		"all(s in status: s.level == s.OK)":                                       bt.Failure,
		"any(s in status: any(v in s.values: v.key == 'heat' && v.value > 90))":   bt.Success,
		"any(s in status: s.values[1].key == 'rate')":                             bt.Failure,
		"status[11 + 1].values[-2].key == 'rate' && header.stamp == 1.5":          bt.Success,
		"join(v in status[12].values: v.key) == 'rate, heat' && @home.position.x": bt.Success,
	} {
		r := watch(t, typ, expression)
		r.Publish("in", typ, msg{"header": msg{"stamp": 1500 * time.Millisecond}, "status": statuses})
		r.Tick()
		r.Expect(want, map[bt.Status]string{bt.Success: "is true", bt.Failure: "is false"}[want])
	}
}

func TestAScanMayHaveSomeNaNs(t *testing.T) {
	const typ = "sensor_msgs/LaserScan"
	r := watch(t, typ, "any(r in ranges: r < 0.2)")
	ranges := slices.Repeat([]float32{float32(math.NaN())}, 4000)
	r.Publish("in", typ, msg{"ranges": ranges})
	r.Tick()
	r.Expect(bt.Success, "every item is compared with NaN")
	ranges[5], ranges[3999] = float32(math.Inf(1)), 0.2
	r.Publish("in", typ, msg{"ranges": ranges})
	r.Run(time.Second)
	r.Tick()
	r.Tick()
	r.Expect(bt.Failure, "is false with len(ranges) = 4000")
}

func TestABigArrayIsNotDecoded(t *testing.T) {
	image := make([]byte, 4<<20)
	image[len(image)-1] = 2
	for _, c := range []struct {
		typ, expression string
		message         msg
	}{
		{pathType, "any(p in poses: p.pose.position.x - poses[-2].pose.position.x > limit)", pathTo(2, 10_000)},
		{"sensor_msgs/Image", "len(data) > 0 && any(b in data: b > limit)", msg{"data": image}},
	} {
		r := watch(t, c.typ, c.expression)
		w := r.Writer("in", c.typ)
		data, err := w.Type.Encode(c.message)
		require.NoError(t, err)
		assert.Less(t, alloctest.Bytes(func() {
			require.NoError(t, w.Publish(data))
			r.Run(time.Millisecond)
		}), 4*len(data), "the transport's copies, and little else")
		r.Tick()
		r.Expect(bt.Success, "is true")
		r.Set("limit", 3.0)
		r.Tick()
		r.Expect(bt.Failure, "is false")
	}
}
