package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

func TestRosPublish(t *testing.T) {
	r := leaftest.New(t)
	got := listen(r, "cmd", "geometry_msgs/TwistStamped")
	r.Set("v", 0.4)
	r.Load(`<RosPublish topic="cmd" type="geometry_msgs/TwistStamped" message.twist.linear.x="{v}" message.header.frame_id="base"/>`)
	r.Run(time.Second)
	*got = nil
	for i := range 2 {
		now := r.Loop.Now()
		r.Tick()
		r.Expect(bt.Success, "published on /cmd")
		r.Run(time.Second)
		require.Len(t, *got, i+1)
		assert.Equal(t, 0.4, (*got)[i].Float("twist.linear.x"))
		assert.WithinDuration(t, now, (*got)[i].Time("header.stamp"), 0)
	}
	r.Set("v", "fast")
	r.Tick()
	r.Expect(bt.Failure, `{v}: expected a number`)
}

func TestAnEarlyMessageWaitsForASubscriber(t *testing.T) {
	const say = `<RosPublish topic="say" type="std_msgs/String" message.data="hi"/>`
	r := leaftest.New(t)
	r.Start(say)
	r.Run(500 * time.Millisecond)
	r.Expect(bt.Running, "waiting for a subscriber on /say")
	got := listen(r, "say", "std_msgs/String")
	r.Run(100 * time.Millisecond)
	assert.Equal(t, []msg{{"data": "hi"}}, *got)

	r = leaftest.New(t)
	r.Start(say)
	r.Run(1100 * time.Millisecond)
	r.Expect(bt.Success, "published")
}

func TestALatchedMessageReachesALateSubscriber(t *testing.T) {
	r := leaftest.New(t)
	r.Start(`<RosPublish topic="mode" type="std_msgs/String" message.data="auto" latched="true"/>`)
	r.Run(time.Minute)
	var got msg
	_, err := r.Robot.Subscribe("mode", "std_msgs/String", ros.Latched, func(m msg) { got = m })
	require.NoError(t, err)
	r.Run(leaftest.Moment)
	assert.Equal(t, msg{"data": "auto"}, got)
}
