//go:build cgo

package fastdds

import (
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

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

func TestCollectFindsHeldSamplesWhileAnotherArrives(t *testing.T) {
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
	topic := ros.Topic{Name: "/feedback", Type: "std_msgs/msg/String", QoS: ros.QoS{Depth: 32}}
	p, err := robot.Advertise(topic)
	require.NoError(t, err)
	collected := 0
	endpoint, err := node.Subscribe(topic, func(ros.Sample) { collected++ })
	require.NoError(t, err)
	s := endpoint.(*subscription)
	s.Hold(true)
	require.Eventually(t, func() bool { return p.Subscribers() == 1 }, time.Minute, time.Millisecond)
	var sent atomic.Bool
	go func() {
		defer sent.Store(true)
		for range 1500 {
			assert.NoError(t, p.Publish([]byte{0, 1, 0, 0, 0, 0, 0, 0}))
			time.Sleep(50 * time.Microsecond)
		}
	}()
	// changes spins until the list's head does.
	changes := func(from unsafe.Pointer) (to unsafe.Pointer) {
		for to = from; to == from && !sent.Load(); {
			to = atomic.LoadPointer(s.held.address())
		}
		return to
	}
	missed := 0
	for !sent.Load() {
		time.Sleep(20 * time.Millisecond) // a longer list takes longer to trim
		changes(changes(nil))
		before := collected
		if s.Collect(); collected == before && !sent.Load() {
			missed++
		}
	}
	assert.Zero(t, missed)
	assert.Positive(t, collected)
}
