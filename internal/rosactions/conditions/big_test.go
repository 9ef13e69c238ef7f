package conditions_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/inputs"
)

const pathType = "nav_msgs/Path"

func pathTo(x float64, poses int) msg {
	return msg{"header": msg{"frame_id": "map"}, "poses": append(slices.Repeat([]msg{{}}, poses-1), msg{"pose": msg{"position": msg{"x": x}}})}
}

func TestAConditionDecodesOnlyItsFieldOfALongPath(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<RosCondition topic="plan" type="nav_msgs/Path" expression="poses[1999].pose.position.x > 1"/>`)
	w := r.Writer("plan", pathType)
	data, err := w.Type.Encode(pathTo(2, 2000))
	require.NoError(t, err)
	assert.Less(t, testing.AllocsPerRun(2, func() {
		require.NoError(t, w.Publish(data))
		r.Run(time.Millisecond)
	}), 200.0)
	r.Expect(bt.Success, "poses[1999].pose.position.x = 2")

	require.NoError(t, w.Publish(data[:len(data)-1]))
	r.Run(leaftest.Moment)
	r.Expect(bt.Failure, "cannot be decoded")
}

func TestBigAndSmallMessagesKeepTheirOrder(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<RosSubscribe topic="plan" type="nav_msgs/Path" message.poses="{poses}"/>`)
	for _, lengths := range [][2]int{{500, 1}, {1, 500}, {500, 501}} {
		r.Publish("plan", pathType, pathTo(1, lengths[0]), pathTo(1, lengths[1]))
		assert.Len(t, r.Get("poses"), lengths[1])
	}
	assert.Contains(t, r.Finding("input /plan").Message, "bytes")
}

func TestAnInputThatCannotBeKeptUpWithIsReported(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<RosCondition topic="points" type="sensor_msgs/PointCloud2" expression="width == 5"/>`)
	var burst []msg
	for width := range 6 {
		burst = append(burst, msg{"width": width, "data": make([]byte, 3<<20)})
	}
	r.Publish("points", "sensor_msgs/PointCloud2", burst...)
	r.Expect(bt.Success, "width = 5")
	r.Run(time.Second)
	finding := r.Finding("input /points")
	assert.Equal(t, inputs.Warn, finding.Level)
	assert.Contains(t, finding.Message, "/points comes faster than it can be read")
	assert.Contains(t, r.Logged.String(), "dropped unread")
	r.Run(10 * time.Second)
	assert.Equal(t, inputs.OK, r.Finding("input /points").Level)
}

func TestABigResultReachesItsLeaf(t *testing.T) {
	r := leaftest.New(t)
	r.Serve("plan", "nav2_msgs/ComputePathToPose").Ending(ros.GoalSucceeded, time.Second, msg{"path": pathTo(3, 500)})
	r.Start(`<RosAction action="plan" type="nav2_msgs/ComputePathToPose" result.path.poses="{poses}"/>`)
	r.Run(2 * time.Second)
	assert.Len(t, r.Get("poses"), 500)
}
