package bind_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

func TestMessagesHaveOneGistIfTheyAreTheSame(t *testing.T) {
	type m = rosmsg.Message
	messages := []m{
		nil, {}, {"x": 0.0}, {"x": math.Copysign(0, -1)}, {"x": math.NaN()}, {"x": 1.0}, {"y": 1.0}, {"x": "1"}, {"x": true}, {"x": int32(2)},
		{"x": 1.0, "y": 2.0}, {"x": 2.0, "y": 1.0}, {"x": []float64{1, 2}}, {"x": []float64{12}}, {"x": []string{"a,b"}}, {"x": []string{"a", "b"}},
		{"x": []m{{"y": 1.0}}}, {"x": m{"y": 1.0}}, {"stamp": int32(1)}, {"stamp": int32(2)},
		{"frame_id": "map", "stamp": int32(1)}, {"frame_id": "map", "stamp": int32(2)}, {"frame_id": "odom", "stamp": int32(1)},
	}
	for _, a := range messages {
		for _, b := range messages {
			assert.Equal(t, bind.Same(a, b), bind.GistOf(a) == bind.GistOf(b), "%v and %v", a, b)
		}
	}
}
