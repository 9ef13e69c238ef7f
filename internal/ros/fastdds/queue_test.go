//go:build cgo

package fastdds

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/transporttest"
)

func TestAFloodedReaderLosesOnlyItsOwnSamples(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED: needs real DDS")
	}
	domain := transporttest.Domain(t)
	dial := func(name string) ros.Transport {
		tr, err := Dial(ros.Identity{Name: name, Namespace: "/", Domain: domain, Localhost: true})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, tr.Close()) })
		return tr
	}
	robot, node := dial("robot"), dial("node")
	connect := func(name string, receive func(ros.Sample)) ros.Publisher {
		topic := ros.Topic{Name: name, Type: "std_msgs/msg/String", QoS: ros.QoS{Depth: 100}}
		p, err := robot.Advertise(topic)
		require.NoError(t, err)
		_, err = node.Subscribe(topic, receive)
		require.NoError(t, err)
		require.Eventually(t, func() bool { return p.Subscribers() == 1 }, time.Minute, time.Millisecond)
		return p
	}
	delivered := func(p ros.Publisher, size int) {
		require.NoError(t, p.Publish(append([]byte{0, 1, 0, 0}, make([]byte, size)...)))
		require.Eventually(t, robot.(*transport).settled, time.Minute, time.Millisecond)
	}
	stalled, resume := make(chan struct{}), make(chan struct{})
	clouds, stops := make(chan ros.Sample, 100), make(chan ros.Sample, 1)
	stall := connect("/stall", func(ros.Sample) { close(stalled); <-resume })
	cloud, stop := connect("/cloud", func(s ros.Sample) { clouds <- s }), connect("/stop", func(s ros.Sample) { stops <- s })

	delivered(stall, 4)
	<-stalled
	const sent, kept = 20, 16
	for range sent {
		delivered(cloud, 1<<20)
	}
	delivered(stop, 4)
	close(resume)
	<-stops
	require.Len(t, clouds, kept)
	for range kept {
		assert.Zero(t, (<-clouds).Lost)
	}
	delivered(cloud, 4)
	assert.Equal(t, sent-kept, (<-clouds).Lost)
}
